//! From a printed value to a value of its query's type.
//!
//! What cannot be read, or may have been cut short, is left unknown and never guessed.

mod extensions;
mod lists;
mod pci;
mod placeholder;
mod scalars;

pub use lists::{list, strings};
pub use pci::{pci_address, set_nvidia_address, set_pci_address};
pub use placeholder::{Placeholder, placeholder};
pub use scalars::{Rounded, error_code, flag, group_number, number, size};

use super::scan::Field;
use crate::layout::clinfo::{NOT_APPLICABLE, is_grouped};
use crate::opencl::queries::*;
use crate::opencl::{Kind, Query, Unit};
use crate::report::{Answer, Answers, Value};
use crate::text::pattern;

/// How a layout writes numbers, where the text alone does not show it.
#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// Each number is the driver's own.
    Raw,
    /// As in clinfo's human layout, which lists the positions of a mask's bits: `0-3, 16`.
    Human,
}

/// The answer to the query in a field: a value, or the failure that stands in its place.
pub fn answer<L>(query: &'static Query, field: &Field<L>, notation: Notation) -> Option<Answer> {
    if let Some(failure) = Placeholder::in_field(query, field) {
        return Some(failure.answer);
    }
    let text = match query.kind {
        Kind::QueueFamilies | Kind::NameVersions => field.list(),
        Kind::Text if !query.lists_extensions() => field.text(),
        _ => field.block(),
    };
    if field.is_open_ended() && would_mislead_if_cut(query, &text) {
        return None;
    }
    typed(query, &text, notation).map(Answer::of)
}

/// A name that lost its end is still of use. A number that lost digits, or a bit field that lost
/// names, is simply wrong.
fn would_mislead_if_cut(query: &Query, text: &str) -> bool {
    if text.is_empty() || text.starts_with('<') {
        return true;
    }
    match query.kind {
        Kind::Text => false,
        Kind::Flags(_) => true,
        _ => text != "0" && text.ends_with(|last: char| last.is_ascii_digit() || last == 'x'),
    }
}

/// The value with which a flattened text starts.
pub fn typed(query: &Query, text: &str, notation: Notation) -> Option<Value> {
    let text = if text.starts_with(NOT_APPLICABLE) {
        ""
    } else {
        text
    };
    let value = match query.kind {
        Kind::Text if query.lists_extensions() => extensions::mended(text).into(),
        Kind::Text => text.into(),
        Kind::Bool => flag(text)?.into(),
        Kind::Flags(names) => lists::bit_field(names, text)?.into(),
        Kind::Enum(names) => lists::enumerated(names, text)?.into(),
        Kind::Enums(names) if is_grouped(names) => lists::groups(names, text).into(),
        Kind::Enums(names) | Kind::Properties(names) | Kind::ExtProperties(names) => {
            lists::named_values(names, text).into()
        }
        Kind::NameVersions | Kind::QueueFamilies if text.is_empty() => Value::EMPTY_LIST,
        Kind::NameVersions => list(lists::name_versions(text, notation), Value::NameVersions)?,
        Kind::QueueFamilies => list(lists::queue_families(text), Value::QueueFamilies)?,
        Kind::Strings => strings(text.split_whitespace().map(String::from).collect()),
        Kind::Uuid | Kind::Luid => scalars::uuid(text)?.into(),
        Kind::PciBusInfo | Kind::TopologyAmd if text.is_empty() => "".into(),
        Kind::PciBusInfo | Kind::TopologyAmd => pci_address(text)?.to_string().into(),
        _ if notation == Notation::Human && query.unit == Unit::BitPositions => {
            lists::bit_positions(text).into()
        }
        kind if kind.is_number_list() && text.is_empty() => Value::EMPTY_LIST,
        kind if kind.is_number_list() => list(lists::numbers(text), Value::Numbers)?,
        _ => number(text)?.into(),
    };
    Some(value)
}

/// The specification puts a space after a version's number even where nothing follows, and
/// pasting drops it.
pub fn restore_version_spaces(answers: &mut Answers) {
    let bare_version = pattern!(r"^OpenCL (?:C )?[0-9]\.[0-9]$");
    for query in [
        CL_PLATFORM_VERSION,
        CL_DEVICE_VERSION,
        CL_DEVICE_OPENCL_C_VERSION,
    ] {
        if let Some(version) = answers.verbatim(query)
            && bare_version.is_match(version)
        {
            answers.set(query, format!("{version} "));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::units::MIB;

    fn raw(query: &Query, text: &str) -> Option<Value> {
        typed(query, text, Notation::Raw)
    }

    #[test]
    fn only_the_human_notation_lists_bit_positions() {
        let cores = &CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM;
        assert_eq!(typed(cores, "5, 8-9", Notation::Human), Some(0x320.into()));
        assert_eq!(raw(cores, "5"), Some(5.into()));
    }

    #[test]
    fn a_bit_field_is_read_from_labels_symbols_and_numbers() {
        for text in [
            "GPU, Default",
            "CL_DEVICE_TYPE_GPU | 0x1",
            "GPU unknown (bit 0)",
        ] {
            assert_eq!(raw(&CL_DEVICE_TYPE, text), Some(5.into()), "{text}");
        }
        assert_eq!(raw(&CL_DEVICE_TYPE, "(n/a)"), Some(0.into()));
        assert_eq!(raw(&CL_DEVICE_TYPE, "GPUs"), None);
    }

    #[test]
    fn in_a_list_of_sizes_0x_is_no_prefix() {
        let sizes = &CL_DEVICE_MAX_WORK_ITEM_SIZES;
        assert_eq!(raw(sizes, "0x10x2"), Some(vec![0, 10, 2].into()));
        assert_eq!(raw(sizes, "[ 0x10 2 ]"), Some(vec![16, 2].into()));
    }

    #[test]
    fn a_size_is_as_exact_as_its_last_digit() {
        let Rounded { bytes, step } = size("1,5 KiB").unwrap();
        assert_eq!([bytes, step], [1536, 103]);
        let Rounded { bytes, step } = size("48MB").unwrap();
        assert_eq!([bytes, step], [48 * MIB, MIB]);
    }
}
