//! One value in clinfo's words, on one line. Nothing here is escaped: that is for the caller, who
//! knows where the text lands.

use chrono::{DateTime, Local};

use crate::layout::clinfo::{
    KERNEL_STEPS, as_clinfo_spells, asks_size_first, bits_of_precision, is_grouped,
};
use crate::opencl::names::{self, Name, Names, Unknown};
use crate::opencl::queries::*;
use crate::opencl::{KERNEL_MULTIPLE, Kind, Query, Scope, Unit, Version};
use crate::report::{Answers, NameVersion, QueueFamily, Step, Value};
use crate::text::joined;
use crate::text::units;

/// The vocabulary in which a value is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Words {
    /// `Yes`, `GPU`, `2048 (2KiB)`
    Human,
    /// `CL_TRUE`, `CL_DEVICE_TYPE_GPU`, `2048`
    Symbols,
}

impl Words {
    fn between_numbers(self) -> &'static str {
        match self {
            Words::Human => ", ",
            Words::Symbols => " ",
        }
    }

    fn between_names(self) -> &'static str {
        match self {
            Words::Human => ", ",
            Words::Symbols => " | ",
        }
    }
}

/// The answer to the query, or the placeholder of its failure. Empty if the query is unknown.
pub fn of(query: &Query, answers: &Answers, words: Words) -> String {
    match answers.get(query) {
        Some(value) => text(query, value, words),
        None => placeholder(query, answers, words).unwrap_or_default(),
    }
}

/// A value of the query. It may have any type, since a snapshot can hold anything.
pub fn text(query: &Query, value: &Value, words: Words) -> String {
    let is_address = matches!(query.kind, Kind::PciBusInfo | Kind::TopologyAmd);
    match value {
        Value::Text(address) if is_address && !address.is_empty() => format!("PCI-E, {address}"),
        Value::Text(text) => text.clone(),
        Value::Bool(flag) if words == Words::Human => yes_or_no(*flag).into(),
        Value::Bool(true) => "CL_TRUE".into(),
        Value::Bool(false) => "CL_FALSE".into(),
        Value::Number(value) => number(query, *value, words),
        Value::Numbers(values) => numbers(query, values, words),
        Value::Texts(texts) => texts.join(" "),
        Value::NameVersions(items) => {
            let items = items.iter().map(|item| name_version(item, words));
            joined(items, words.between_numbers())
        }
        Value::QueueFamilies(families) => joined(
            families.iter().map(|family| queue_family(family, words)),
            " ",
        ),
        Value::Other(json) => json.as_str().to_owned(),
    }
}

fn number(query: &Query, value: u64, words: Words) -> String {
    let is_human = words == Words::Human;
    match query.kind {
        Kind::Version if is_human => format!("{} ({})", hex(value), Version::unpack(value)),
        Kind::Version => hex(value),
        Kind::Flags(names) => {
            flags(names, value & bits_of_precision(query), words).join(words.between_names())
        }
        Kind::Enum(names) => enumerated(names, value, words),
        _ if is_human || query.unit == Unit::Hex => with_unit(value, query.unit),
        _ => value.to_string(),
    }
}

fn numbers(query: &Query, values: &[u64], words: Words) -> String {
    if let Some(names) = query.kind.names() {
        return named_values(names, values, words);
    }
    let is_human = words == Words::Human;
    match query.kind {
        // The driver gave another type of topology than a PCI address.
        Kind::TopologyAmd => {
            let (topology_type, data) = values.split_first().unwrap_or((&0, &[]));
            format!("<unknown ({topology_type}): {}>", joined(data, " "))
        }
        Kind::Handles if !values.is_empty() => {
            let handles = values.iter().copied().map(hex);
            format!("[ {} ]", joined(handles, words.between_names()))
        }
        _ if is_human && query.unit == Unit::Kibibytes => joined(
            values.iter().map(|value| with_unit(*value, query.unit)),
            " ",
        ),
        _ if is_human && query == CL_DEVICE_MAX_WORK_ITEM_SIZES => joined(values, "x"),
        _ => joined(values, words.between_numbers()),
    }
}

fn named_values(names: &Names, values: &[u64], words: Words) -> String {
    let named = |value: &u64| enumerated(names, *value, words);
    if !is_grouped(names) {
        return joined(values.iter().map(named), words.between_names());
    }
    let groups = values
        .split(|value| *value == 0)
        .filter(|group| !group.is_empty())
        .map(|group| joined(group.iter().map(named), " "));
    joined(groups, words.between_names())
}

fn name_version(item: &NameVersion, words: Words) -> String {
    match words {
        Words::Human => format!("{} {}", item.name, Version::unpack(item.version)),
        Words::Symbols => format!("{}:{}", item.name, hex(item.version)),
    }
}

fn queue_family(family: &QueueFamily, words: Words) -> String {
    let separator = words.between_names();
    let properties = flags(&names::QUEUE, family.properties, words).join(separator);
    let capabilities =
        flags(&names::QUEUE_FAMILY_INTEL, family.capabilities, words).join(separator);
    format!(
        "{}:{}:{properties}:{capabilities}",
        family.name, family.count
    )
}

fn with_unit(number: u64, unit: Unit) -> String {
    const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;
    match unit {
        Unit::Plain => number.to_string(),
        Unit::Hex => hex(number),
        Unit::Memory => format!("{number}{}", units::clinfo_suffix(number as f64)),
        Unit::Kibibytes => format!("{number}{}", units::clinfo_suffix(number as f64 * 1024.0)),
        Unit::Bits => format!("{number} bits ({} bytes)", number / 8),
        Unit::BitPositions => {
            let positions =
                (0..u64::BITS as usize).filter(|position| number & (1 << position) != 0);
            units::ranges(positions, ", ")
        }
        Unit::Suffix(suffix) => format!("{number}{suffix}"),
        Unit::Epoch => {
            let seconds = (number / NANOSECONDS_PER_SECOND) as i64;
            let time = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
            let local = time.with_timezone(&Local).format("%a %b %e %T %Y");
            format!("{number}ns ({local})")
        }
    }
}

/// The name of an enumerated value, or its number if it has none.
pub fn enumerated(names: &Names, value: u64, words: Words) -> String {
    if let Some(name) = names.of(value) {
        return spelling(names, name, words);
    }
    match names.unknown {
        Unknown::Hex => hex(value),
        Unknown::Marked => format!("<unknown> ({})", hex(value)),
        Unknown::MarkedBy => format!("by <unknown> ({})", hex(value)),
    }
}

/// The names of the bits that are set, and then one number for those that have no name.
pub fn flags(names: &Names, bits: u64, words: Words) -> Vec<String> {
    let named = names.set_in(bits);
    let mut flags: Vec<String> = named.map(|name| spelling(names, name, words)).collect();
    let unnamed = names.unnamed_in(bits);
    if unnamed != 0 {
        flags.push(hex(unnamed));
    }
    flags
}

fn spelling(names: &Names, name: &Name, words: Words) -> String {
    let word = match words {
        Words::Human => name.label,
        Words::Symbols => name.symbol,
    };
    // Of the two handles called "Opaque Win32", clinfo misspells only the one for memory.
    if std::ptr::eq(names, &names::SEMAPHORE_HANDLE) {
        word.into()
    } else {
        as_clinfo_spells(word).into()
    }
}

/// What stands in place of the value if the query failed. It names the function and the line in
/// clinfo that would have met the failure: `<printDeviceInfo:0: get CL_DEVICE_NAME : error -5>`.
pub fn placeholder(query: &Query, answers: &Answers, words: Words) -> Option<String> {
    let function = match query.scope {
        Scope::Platform => "gatherPlatformInfo",
        Scope::Device if query == KERNEL_MULTIPLE => "getWGsizes",
        Scope::Device => "printDeviceInfo",
        Scope::Loader => "oclIcdProps",
    };
    let row = match words {
        Words::Human => query.human_row,
        Words::Symbols => query.raw_row,
    };
    if let Some(reason) = answers.unanswered.get(query.name) {
        return Some(format!("<{function}:{row}: get {} : {reason}>", query.name));
    }
    let code = answers.error(query)?;
    let step = answers.error_step(query);
    let place = match KERNEL_STEPS.iter().find(|known| Some(known.step) == step) {
        Some(known) => format!("{}: {}", known.line, known.words),
        None => format!("{row}: {}", failed_action(query, step)),
    };
    Some(format!("<{function}:{place} : error {code}>"))
}

/// Whether clinfo was asking for the value or for its size, in its words.
fn failed_action(query: &Query, step: Option<Step>) -> String {
    if step == Some(Step::Value) || !asks_size_first(query) {
        format!("get {}", query.name)
    } else if query.kind.is_list() && query.scope != Scope::Platform {
        format!("get number of {}", query.name)
    } else {
        format!("get {} size", query.name)
    }
}

/// As C's `%#x`, which gives 0 no prefix.
pub fn hex(number: u64) -> String {
    if number == 0 {
        "0".into()
    } else {
        format!("{number:#x}")
    }
}

pub fn yes_or_no(flag: bool) -> &'static str {
    if flag { "Yes" } else { "No" }
}
