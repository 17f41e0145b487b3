//! One value in clinfo's words. Nothing is escaped yet.

use crate::layout::clinfo::{KERNEL_STEPS, as_clinfo_spells, is_grouped};
use crate::opencl::names::{self, Name, Names, Unknown};
use crate::opencl::{KERNEL_MULTIPLE, Kind, Query, Unit, Version};
use crate::report::{Answers, Step, Value};
use crate::text::units;

#[derive(Clone, Copy, PartialEq)]
pub enum Words {
    Human,
    Symbols,
}

/// C's `%#x`.
pub fn hex(number: u64) -> String {
    if number == 0 {
        "0".into()
    } else {
        format!("{number:#x}")
    }
}

pub fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

fn word(names: &Names, name: &Name, words: Words) -> String {
    let word = if words == Words::Human {
        name.label
    } else {
        name.symbol
    };
    // Of the two handles called "Opaque Win32", clinfo misspells the one for memory.
    if std::ptr::eq(names, &names::SEMAPHORE_HANDLE) {
        word.into()
    } else {
        as_clinfo_spells(word).into()
    }
}

pub fn item(names: &Names, value: u64, words: Words) -> String {
    names
        .of(value)
        .map(|name| word(names, name, words))
        .unwrap_or_else(|| match names.unknown {
            Unknown::Hex => hex(value),
            Unknown::Marked => format!("<unknown> ({})", hex(value)),
            Unknown::MarkedBy => format!("by <unknown> ({})", hex(value)),
        })
}

/// The bits that clinfo shows: for floating point, only those that the precision can have.
pub fn shown_bits(query: &Query) -> u64 {
    match query.name {
        "CL_DEVICE_SINGLE_FP_CONFIG" => 0xff,
        "CL_DEVICE_HALF_FP_CONFIG" | "CL_DEVICE_DOUBLE_FP_CONFIG" => 0x7f,
        _ => !0,
    }
}

pub fn flags(names: &Names, bits: u64, words: Words) -> Vec<String> {
    let unnamed = Some(names.unnamed_in(bits)).filter(|rest| *rest != 0);
    names
        .set_in(bits)
        .map(|name| word(names, name, words))
        .chain(unnamed.map(hex))
        .collect()
}

/// What stands in place of a value that is missing.
pub fn placeholder(query: &Query, answers: &Answers, words: Words) -> Option<String> {
    let step = answers.error_steps.get(query.name).copied();
    let is_platform = query.name.starts_with("CL_PLATFORM");
    let function = match query.name {
        name if name == KERNEL_MULTIPLE.name => "getWGsizes",
        name if name.starts_with("CL_ICDL") => "oclIcdProps",
        _ if is_platform => "gatherPlatformInfo",
        _ => "printDeviceInfo",
    };
    let row = u32::from(if words == Words::Human {
        query.human_row
    } else {
        query.raw_row
    });
    if let Some(reason) = answers.unanswered.get(query.name) {
        return Some(format!("<{function}:{row}: get {} : {reason}>", query.name));
    }
    let has_known_size = query.kind.has_fixed_size()
        || matches!(query.unit, Unit::Kibibytes)
        || matches!(query.kind, Kind::Handles);
    let (row, what) = match KERNEL_STEPS.iter().find(|(known, ..)| Some(*known) == step) {
        Some((_, line, what)) => (*line, what.to_string()),
        None if has_known_size || step == Some(Step::Value) => (row, format!("get {}", query.name)),
        None if query.kind.is_list() && !is_platform => {
            (row, format!("get number of {}", query.name))
        }
        None => (row, format!("get {} size", query.name)),
    };
    Some(format!(
        "<{function}:{row}: {what} : error {}>",
        answers.errors.get(query.name)?
    ))
}

/// The value on one line, or what stands in its place.
pub fn of(query: &Query, answers: &Answers, words: Words) -> String {
    match answers.get(query.name) {
        Some(value) => text(query, value, words),
        None => placeholder(query, answers, words).unwrap_or_default(),
    }
}

pub fn text(query: &Query, value: &Value, words: Words) -> String {
    let is_human = words == Words::Human;
    let (comma, bar) = if is_human { (", ", ", ") } else { (" ", " | ") };
    match (query.kind, value) {
        (Kind::PciBusInfo | Kind::TopologyAmd, Value::Text(address)) if !address.is_empty() => {
            format!("PCI-E, {address}")
        }
        (_, Value::Text(text)) => text.clone(),
        (_, Value::Bool(flag)) => [["CL_FALSE", "CL_TRUE"], ["No", "Yes"]][usize::from(is_human)]
            [usize::from(*flag)]
        .into(),
        (Kind::Version, Value::Number(packed)) if is_human => {
            format!("{} ({})", hex(*packed), Version::unpack(*packed))
        }
        (Kind::Version, Value::Number(packed)) => hex(*packed),
        (Kind::Flags(names), Value::Number(bits)) => {
            flags(names, bits & shown_bits(query), words).join(bar)
        }
        (Kind::Enum(names), Value::Number(value)) => item(names, *value, words),
        (_, Value::Number(number)) if query.unit == Unit::Hex => hex(*number),
        (_, Value::Number(number)) if is_human => with_unit(*number, query.unit),
        (_, Value::Number(number)) => number.to_string(),
        (Kind::TopologyAmd, Value::Numbers(raw)) => {
            format!(
                "<unknown ({}): {}>",
                raw.first().unwrap_or(&0),
                joined(raw.iter().skip(1), " ")
            )
        }
        (Kind::Handles, Value::Numbers(handles)) if !handles.is_empty() => {
            format!(
                "[ {} ]",
                joined(handles.iter().map(|handle| hex(*handle)), bar)
            )
        }
        (Kind::Enums(names), Value::Numbers(values)) if is_grouped(names) => {
            let group =
                |group: &[u64]| joined(group.iter().map(|value| item(names, *value, words)), " ");
            joined(
                values
                    .split(|value| *value == 0)
                    .filter(|group| !group.is_empty())
                    .map(group),
                bar,
            )
        }
        (kind, Value::Numbers(numbers)) => match kind.names() {
            Some(names) => joined(numbers.iter().map(|value| item(names, *value, words)), bar),
            None if is_human && query.unit == Unit::Kibibytes => joined(
                numbers.iter().map(|number| with_unit(*number, query.unit)),
                " ",
            ),
            None if is_human && query.name == "CL_DEVICE_MAX_WORK_ITEM_SIZES" => {
                joined(numbers, "x")
            }
            None => joined(numbers, comma),
        },
        (_, Value::Texts(texts)) => texts.join(" "),
        (_, Value::NameVersions(items)) if is_human => joined(
            items
                .iter()
                .map(|item| format!("{} {}", item.name, Version::unpack(item.version))),
            comma,
        ),
        (_, Value::NameVersions(items)) => joined(
            items
                .iter()
                .map(|item| format!("{}:{}", item.name, hex(item.version))),
            " ",
        ),
        (_, Value::QueueFamilies(families)) => {
            let list = |names, bits| flags(names, bits, words).join(bar);
            let family = |family: &crate::report::QueueFamily| {
                let (properties, capabilities) = (
                    list(&names::QUEUE, family.properties),
                    list(&names::QUEUE_FAMILY_INTEL, family.capabilities),
                );
                format!(
                    "{}:{}:{properties}:{capabilities}",
                    family.name, family.count
                )
            };
            joined(families.iter().map(family), " ")
        }
        (_, Value::Other(json)) => json.to_string(),
    }
}

fn with_unit(number: u64, unit: Unit) -> String {
    match unit {
        Unit::Plain | Unit::Hex => number.to_string(),
        Unit::Memory => format!("{number}{}", units::clinfo_suffix(number as f64)),
        Unit::Kibibytes => format!("{number}{}", units::clinfo_suffix(number as f64 * 1024.0)),
        Unit::Bits => format!("{number} bits ({} bytes)", number / 8),
        Unit::BitPositions => units::ranges((0..64).filter(|bit| number >> bit & 1 == 1), ", "),
        Unit::Suffix(suffix) => format!("{number}{suffix}"),
        Unit::Epoch => {
            let time = chrono::DateTime::from_timestamp((number / 1_000_000_000) as i64, 0)
                .unwrap_or_default();
            format!(
                "{number}ns ({})",
                time.with_timezone(&chrono::Local).format("%a %b %e %T %Y")
            )
        }
    }
}
