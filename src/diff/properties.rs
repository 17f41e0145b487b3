//! What differs between the answers of two devices, platforms or loaders.
//!
//! A query is compared only if both sides have a value or an error for it, and only as exactly as
//! the coarser side shows it.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::precision::{Precision, is_varying_size};
use super::single_spaced;
use crate::opencl::queries::*;
use crate::opencl::{self, Query, Version};
use crate::report::{Answers, NameVersion, Value};

const NOT_COMPARED: [&Query; 16] = [
    // These tell a card from its twin.
    CL_DEVICE_UUID_KHR.query(),
    CL_DRIVER_UUID_KHR.query(),
    CL_DEVICE_LUID_VALID_KHR.query(),
    CL_DEVICE_LUID_KHR.query(),
    CL_DEVICE_NODE_MASK_KHR.query(),
    CL_DEVICE_PCI_BUS_INFO_KHR.query(),
    CL_DEVICE_PCI_BUS_ID_NV.query(),
    CL_DEVICE_PCI_SLOT_ID_NV.query(),
    CL_DEVICE_PCI_DOMAIN_ID_NV.query(),
    CL_DEVICE_TOPOLOGY_AMD.query(),
    // These change from one run to the next.
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD.query(),
    CL_DEVICE_CORE_TEMPERATURE_ALTERA.query(),
    CL_DEVICE_PROFILING_TIMER_OFFSET_AMD.query(),
    CL_DEVICE_P2P_DEVICES_AMD.query(),
    CL_DEVICE_REFERENCE_COUNT.query(),
    CL_DEVICE_REFERENCE_COUNT_EXT.query(),
];

/// How one property differs. `property` is the name of its query, or else `image_formats`.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Change {
    Value {
        property: &'static str,
        before: Side,
        after: Side,
    },
    /// A list whose order does not matter, such as that of extensions.
    List {
        property: &'static str,
        gained: Vec<String>,
        lost: Vec<String>,
    },
}

/// What one of the two reports says of a property.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Side {
    Value(Value),
    Failed { error: i32 },
}

/// The changes in these queries, in their order.
pub fn changes(
    queries: &[Query],
    before: &Answers,
    after: &Answers,
    precision: Precision,
) -> Vec<Change> {
    let sides = Sides {
        before,
        after,
        precision,
    };
    queries
        .iter()
        .filter_map(|query| sides.change(query))
        .collect()
}

/// A hash of all that is compared. Answers with the same one have no `changes`.
pub fn fingerprint(answers: &Answers) -> u64 {
    hash_of(answers, |_, _| true)
}

/// The same without the sizes in which twin cards differ.
pub fn rough_fingerprint(answers: &Answers) -> u64 {
    hash_of(answers, |name, value| match (opencl::query(name), value) {
        (Some(query), Value::Number(size)) => !is_varying_size(query, *size),
        _ => true,
    })
}

fn hash_of(answers: &Answers, includes: fn(&str, &Value) -> bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (name, value) in &answers.properties {
        if is_compared(name) && includes(name, value) {
            (name, value).hash(&mut hasher);
        }
    }
    for (name, code) in &answers.errors {
        if is_compared(name) {
            (name, code).hash(&mut hasher);
        }
    }
    hasher.finish()
}

fn is_compared(query_name: &str) -> bool {
    let is_named = |query: &&Query| query.names().any(|name| name == query_name);
    !NOT_COMPARED.iter().any(is_named)
}

/// The two sets of answers that are being compared.
struct Sides<'a> {
    before: &'a Answers,
    after: &'a Answers,
    precision: Precision,
}

impl Sides<'_> {
    fn change(&self, query: &Query) -> Option<Change> {
        let old_value = self.before.get(query);
        let is_identical = old_value.is_some() && old_value == self.after.get(query);
        if is_identical || !is_compared(query.name) {
            return None;
        }
        if let Some(old) = as_set(query, self.before, self.after)
            && let Some(new) = as_set(query, self.after, self.before)
        {
            return list_change(query, &old, &new);
        }
        let before = Side::of(self.before, query)?;
        let after = Side::of(self.after, query)?;
        let is_same = match (&before, &after) {
            (Side::Value(old), Side::Value(new)) => self.is_same_value(query, old, new),
            _ => before == after,
        };
        if is_same {
            return None;
        }
        Some(Change::Value {
            property: query.name,
            before,
            after,
        })
    }

    fn is_same_value(&self, query: &Query, old: &Value, new: &Value) -> bool {
        match (old, new) {
            (Value::Text(old), Value::Text(new)) => self.is_same_text(query, old, new),
            (Value::Number(old), Value::Number(new)) => {
                let rounding = self.before.rounding(query).max(self.after.rounding(query));
                self.precision.is_same_number(query, *old, *new, rounding)
            }
            (Value::Numbers(old), Value::Numbers(new)) => self.precision.is_same_list(old, new),
            (Value::QueueFamilies(old), Value::QueueFamilies(new)) => {
                self.precision.are_same_families(old, new)
            }
            _ => old == new,
        }
    }

    fn is_same_text(&self, query: &Query, old: &str, new: &str) -> bool {
        if single_spaced(old) == single_spaced(new) {
            return true;
        }
        // hashcat gives an AMD card's product name as its name.
        query == CL_DEVICE_NAME
            && (self.after.text(CL_DEVICE_BOARD_NAME_AMD) == Some(old)
                || self.before.text(CL_DEVICE_BOARD_NAME_AMD) == Some(new))
    }
}

impl Side {
    /// `None` where the report does not know.
    fn of(answers: &Answers, query: &Query) -> Option<Side> {
        match answers.get(query) {
            Some(value) => Some(Side::Value(value.clone())),
            None => answers.error(query).map(|error| Side::Failed { error }),
        }
    }
}

fn list_change(query: &Query, old: &BTreeSet<String>, new: &BTreeSet<String>) -> Option<Change> {
    if old == new {
        return None;
    }
    Some(Change::List {
        property: query.name,
        gained: new.difference(old).cloned().collect(),
        lost: old.difference(new).cloned().collect(),
    })
}

/// The items of an answer that is a list whose order does not matter. `other` is the other side.
fn as_set(query: &Query, answers: &Answers, other: &Answers) -> Option<BTreeSet<String>> {
    match answers.get(query)? {
        Value::Text(names) if query.lists_extensions() => {
            Some(names.split_whitespace().map(String::from).collect())
        }
        Value::Texts(texts) => Some(texts.iter().cloned().collect()),
        Value::NameVersions(items) if query.lists_extension_versions() => {
            Some(shared_extension_versions(items, answers, other))
        }
        Value::NameVersions(items) => Some(items.iter().map(with_version).collect()),
        // An empty list of anything is stored as one of numbers.
        Value::Numbers(numbers) if numbers.is_empty() && !query.kind.is_number_list() => {
            Some(BTreeSet::new())
        }
        _ => None,
    }
}

/// Leaves out the extensions that the other side lacks, which the plain lists already show.
fn shared_extension_versions(
    items: &[NameVersion],
    answers: &Answers,
    other: &Answers,
) -> BTreeSet<String> {
    let (Some(_), Some(others_extensions)) = (answers.extensions(), other.extensions()) else {
        return items.iter().map(with_version).collect();
    };
    let others_extensions: BTreeSet<&str> = others_extensions.collect();
    let is_shared = |item: &&NameVersion| others_extensions.contains(item.name.as_str());
    items.iter().filter(is_shared).map(with_version).collect()
}

/// `cl_khr_fp64 1.0.0`
fn with_version(item: &NameVersion) -> String {
    format!("{} {}", item.name, Version::unpack(item.version))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::precision::Tolerance;
    use crate::opencl::Key;
    use crate::opencl::names::{CPU, GPU};
    use crate::report::Report;

    const SNAPSHOT: Option<&str> = None;

    /// The first value is from a snapshot, and the second from this dialect.
    fn differ<T: Into<Value>>(query: Key<T>, old: T, new: T, dialect: Option<&str>) -> bool {
        let [before, after] = [old, new].map(|value| {
            let mut answers = Answers::default();
            answers.set(query, value);
            answers
        });
        let mut paste = Report::default();
        paste.source.dialect = dialect.map(String::from);
        let precision = Precision::of(&Report::default(), &paste, Tolerance::None);
        !changes(DEVICE_QUERIES, &before, &after, precision).is_empty()
    }

    #[test]
    fn what_amds_tool_does_not_show_is_not_compared_with_it() {
        const DENORMALS: u64 = 1;
        const SOFT_FLOAT: u64 = 1 << 6;
        let config = CL_DEVICE_SINGLE_FP_CONFIG;
        assert!(differ(config, SOFT_FLOAT, 0, SNAPSHOT));
        assert!(!differ(config, SOFT_FLOAT, 0, Some("amd")));
        assert!(differ(config, DENORMALS, 0, Some("amd")));

        let sizes = CL_DEVICE_MAX_WORK_ITEM_SIZES;
        assert!(differ(sizes, vec![8; 4], vec![8; 3], SNAPSHOT));
        assert!(!differ(sizes, vec![8; 4], vec![8; 3], Some("amd")));
    }

    #[test]
    fn a_bit_is_compared_if_each_side_shows_it_or_would() {
        const CORRECT_ROUNDING: u64 = 1 << 7;
        let double = CL_DEVICE_DOUBLE_FP_CONFIG;
        assert!(!differ(double, CORRECT_ROUNDING, 0, Some("clinfo")));
        assert!(!differ(double, CORRECT_ROUNDING, 0, Some("clinfo-raw")));
        assert!(differ(double, CORRECT_ROUNDING, 0, Some("clinfo-json")));
        assert!(differ(double, 0, CORRECT_ROUNDING, Some("clinfo")));
        let single = CL_DEVICE_SINGLE_FP_CONFIG;
        assert!(differ(single, CORRECT_ROUNDING, 0, Some("clinfo")));
    }

    #[test]
    fn a_cards_slot_and_its_being_the_default_are_no_difference() {
        const DEFAULT: u64 = 1;
        assert!(!differ(CL_DEVICE_PCI_BUS_ID_NV, 1, 2, SNAPSHOT));
        assert!(!differ(CL_DEVICE_TYPE, GPU, GPU | DEFAULT, SNAPSHOT));
        assert!(differ(CL_DEVICE_TYPE, GPU, CPU, SNAPSHOT));
    }

    #[test]
    fn a_tool_that_names_one_kind_says_nothing_of_the_others() {
        assert!(differ(CL_DEVICE_TYPE, GPU | CPU, CPU, Some("clinfo")));
        assert!(!differ(CL_DEVICE_TYPE, GPU | CPU, CPU, Some("hashcat")));
        assert!(differ(CL_DEVICE_TYPE, GPU, CPU, Some("hashcat")));
    }
}
