//! Values of several items: numbers, named values, bit fields, versions and queue families.

use regex::Captures;

use super::Notation;
use super::scalars::{group_number, is_word_character, number};
use crate::layout::amd::{READ_ONLY_CACHE, SCRATCHPAD};
use crate::layout::clinfo::{as_clinfo_spells, other_names};
use crate::opencl::names::{self, Names};
use crate::report::{NameVersion, QueueFamily, Value};
use crate::text::pattern;

/// The items that were read from a list that is not printed as empty. If there are none, the list
/// could not be read, and is unknown.
pub fn list<T>(items: Vec<T>, variant: fn(Vec<T>) -> Value) -> Option<Value> {
    if items.is_empty() {
        return None;
    }
    Some(variant(items))
}

/// A list of texts, which may be empty.
pub fn strings(texts: Vec<String>) -> Value {
    Value::list(texts, Value::Texts)
}

/// The numbers with which the text starts: `8x8x4`, `8, 16`, `[ 0x10 | 0x20 ]`, `2048 (2KiB)`.
pub fn numbers(text: &str) -> Vec<u64> {
    let size_in_brackets = pattern!(r"\([0-9.,]+ ?[KMGTPE]iB\)");
    let leading_list = pattern!(r"^[\[ ]*(?:(?:0x[0-9a-f]+|[0-9]+)[ ,x|/]*)*");
    let text = size_in_brackets.replace_all(text, "");
    let list = leading_list.find(&text).map_or("", |list| list.as_str());
    // Only a list in square brackets has hexadecimal items. `0x0x0` is a size.
    let item = if list.starts_with('[') {
        pattern!("0x[0-9a-f]+|[0-9]+")
    } else {
        pattern!("[0-9]+")
    };
    let items = item.find_iter(list);
    items.filter_map(|item| number(item.as_str())).collect()
}

/// The mask whose bits have these positions: `0-3, 16`.
pub fn bit_positions(text: &str) -> u64 {
    const HIGHEST: u64 = 63;
    let mut mask = 0;
    for item in text.split(',') {
        let Some(first) = number(item) else { break };
        let last = item.split_once('-').and_then(|(_, last)| number(last));
        for position in first..=last.unwrap_or(first).min(HIGHEST) {
            mask |= 1 << position;
        }
    }
    mask
}

/// The one enumerated value with which the text starts.
pub fn enumerated(names: &Names, text: &str) -> Option<u64> {
    for own in [SCRATCHPAD, READ_ONLY_CACHE] {
        if text.starts_with(own.word) {
            return Some(own.value);
        }
    }
    named_values(names, text).first().copied()
}

/// The bits that the text names. An empty text has none. They are unknown if it names none, or if
/// the list goes on with a word that is not known.
pub fn bit_field(names: &Names, text: &str) -> Option<u64> {
    if text.is_empty() {
        return Some(0);
    }
    let (bits, rest) = leading_values(names, text);
    // darktable puts a remark after a device's type.
    let may_go_on = std::ptr::eq(names, &names::DEVICE_TYPE);
    if pattern!(r"^ ?[,|] ?\w").is_match(rest) && !may_go_on {
        return None;
    }
    bits.into_iter().reduce(|bits, bit| bits | bit)
}

/// Sets of values, in the driver's form, which closes each with 0.
pub fn groups(names: &Names, text: &str) -> Vec<u64> {
    let mut values = Vec::new();
    for group in text.split([',', '|']).filter(|group| !group.is_empty()) {
        values.extend(named_values(names, group));
        values.push(0);
    }
    values
}

/// The values with which the text starts, each given by its label, its symbol or its number.
pub fn named_values(names: &Names, text: &str) -> Vec<u64> {
    let (values, _) = leading_values(names, text);
    values
}

/// The same, with the text that follows the last of them.
fn leading_values<'t>(names: &Names, mut rest: &'t str) -> (Vec<u64>, &'t str) {
    let mut values = Vec::new();
    loop {
        let text = rest.trim_start_matches([' ', ',', '|', '"', '[']);
        let Some(item) = known_item(names, text).or_else(|| unknown_item(text)) else {
            return (values, rest);
        };
        if let Some(value) = item.value {
            values.push(value);
        }
        rest = &text[item.length..];
    }
}

/// The item with which a text starts.
struct Item {
    /// In bytes of the text.
    length: usize,
    /// Absent for a number that is too large.
    value: Option<u64>,
}

/// One name may begin another, so the longest wins.
fn known_item(names: &Names, text: &str) -> Option<Item> {
    let mut longest: Option<Item> = None;
    for name in names.items.iter().chain(other_names(names)) {
        let misspelt = [name.label, name.symbol].map(as_clinfo_spells);
        for word in [name.label, name.symbol].into_iter().chain(misspelt) {
            if let Some(after) = text.strip_prefix(word).map(after_run_on)
                && !after.starts_with(is_word_character)
                && longest
                    .as_ref()
                    .is_none_or(|item| text.len() - after.len() >= item.length)
            {
                longest = Some(Item {
                    length: text.len() - after.len(),
                    value: Some(name.value),
                });
            }
        }
    }
    longest
}

/// In clinfo 3.0.25, one symbol of the float atomics runs on into those of the next bits.
fn after_run_on(after_symbol: &str) -> &str {
    if after_symbol.starts_with("CL_UNKNOWN_FP_ATOMIC_BIT_") {
        after_symbol.trim_start_matches(is_word_character)
    } else {
        after_symbol
    }
}

/// A value for which the tool had no name: `0x77`, `by <unknown> (0x77)` or `unknown (bit 9)`.
fn unknown_item(text: &str) -> Option<Item> {
    let unknown = pattern!(concat!(
        r"^(?:(?:by )?<unknown> \()?(?<number>0x[0-9a-f]+|0\b)\)?",
        r"|^unknown \(bit (?<position>[0-9]{1,2})\)"
    ));
    let found = unknown.captures(text)?;
    let value = match group_number(&found, "position") {
        Some(position) => 1u64.checked_shl(position as u32),
        None => group_number(&found, "number"),
    };
    let length = found[0].len();
    Some(Item { length, value })
}

/// Items such as `cl_khr_icd 0x400000 (1.0.0)`, or `cl_khr_icd:0x400000` in the raw layout.
pub fn name_versions(text: &str, notation: Notation) -> Vec<NameVersion> {
    let item = match notation {
        // A name of 65 characters or more runs into its version, so the space is optional.
        Notation::Human => pattern!(
            r"(?<name>OpenCL C|[^ :]+?) ?(?<version>0x[0-9a-f]+|0) \([0-9]+\.[0-9]+\.[0-9]+\)"
        ),
        Notation::Raw => pattern!(r"(?<name>OpenCL C|[^ :]+):(?<version>0x[0-9a-f]+|0)(?:[ `]|$)"),
    };
    let mut items = Vec::new();
    for found in item.captures_iter(text) {
        if let Some(version) = group_number(&found, "version") {
            let name = found["name"].to_owned();
            items.push(NameVersion { name, version });
        }
    }
    items
}

/// Intel's queue families: `ccs (4) Queue properties … Capabilities …`, or `ccs:4:…:…` in the raw
/// layout.
pub fn queue_families(text: &str) -> Vec<QueueFamily> {
    let up_to_capabilities = pattern!(concat!(
        r"(?<name>[^ :]+)",
        r"(?: \((?<count>[0-9]+)\) Queue properties ?(?<properties>[^:]*?) ?Capabilities",
        r"|:(?<raw_count>[0-9]+):(?<raw_properties>[^:]*):)"
    ));
    let heads = up_to_capabilities.captures_iter(text);
    heads.filter_map(|head| queue_family(&head, text)).collect()
}

fn queue_family(head: &Captures, text: &str) -> Option<QueueFamily> {
    let count = head.name("count").or(head.name("raw_count"))?;
    let properties = head.name("properties").or(head.name("raw_properties"))?;
    let capabilities = &text[head.get_match().end()..];
    Some(QueueFamily {
        name: head["name"].to_owned(),
        count: number(count.as_str())?,
        properties: bit_field(&names::QUEUE, properties.as_str()).unwrap_or(0),
        capabilities: bit_field(&names::QUEUE_FAMILY_INTEL, capabilities).unwrap_or(0),
    })
}
