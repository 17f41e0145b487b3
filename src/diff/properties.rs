//! What differs between two sets of answers.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::pairing::folded;
use crate::layout::amd;
use crate::opencl::{Query, Version};
use crate::report::{Answers, Value};

/// Parts of the names of queries that tell one card from its twin, or that change from minute to minute.
const IGNORED: [&str; 12] = [
    "_UUID",
    "_LUID",
    "_NODE_MASK",
    "_PCI_BUS_",
    "_PCI_SLOT_",
    "_PCI_DOMAIN_",
    "_TOPOLOGY_AMD",
    "_FREE_MEMORY",
    "_TEMPERATURE",
    "_TIMER_OFFSET",
    "_DEVICE_P2P_DEVICES",
    "_REFERENCE_COUNT",
];

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Change {
    Value {
        property: &'static str,
        before: Side,
        after: Side,
    },
    List {
        property: &'static str,
        gained: Vec<String>,
        lost: Vec<String>,
    },
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Side {
    Value(Value),
    Failed { error: i32 },
}

fn is_compared(query: &str) -> bool {
    !IGNORED.iter().any(|part| query.contains(part))
}

/// Equal for answers that cannot differ.
pub fn fingerprint(answers: &Answers) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (name, value) in answers
        .properties
        .iter()
        .filter(|(name, _)| is_compared(name))
    {
        (name, value).hash(&mut hasher);
    }
    answers
        .errors
        .iter()
        .filter(|(name, _)| is_compared(name))
        .for_each(|error| error.hash(&mut hasher));
    hasher.finish()
}

/// `has_short_rows`: one side is from AMD's tool, which shows only some bits of a field.
pub fn changes(
    queries: &[Query],
    before: &Answers,
    after: &Answers,
    has_short_rows: bool,
) -> Vec<Change> {
    let side = |answers: &Answers, name: &str| {
        answers.get(name).cloned().map(Side::Value).or_else(|| {
            answers
                .errors
                .get(name)
                .map(|code| Side::Failed { error: *code })
        })
    };
    let change = |query: &Query| {
        let property = query.name;
        if before
            .get(property)
            .is_some_and(|old| after.get(property) == Some(old))
            || !is_compared(property)
        {
            return None;
        }
        if let Some((old, new)) = items(query, before, after).zip(items(query, after, before)) {
            let only = |these: &BTreeSet<String>, those| these.difference(those).cloned().collect();
            return (old != new).then(|| Change::List {
                property,
                gained: only(&new, &old),
                lost: only(&old, &new),
            });
        }
        let (old, new) = (side(before, property)?, side(after, property)?);
        let is_same = match (&old, &new) {
            (Side::Value(Value::Text(old)), Side::Value(Value::Text(new))) => {
                // hashcat prints an AMD card's product name as its name.
                let is_board = |name: &str, other: &Answers| {
                    property == "CL_DEVICE_NAME"
                        && other.text("CL_DEVICE_BOARD_NAME_AMD") == Some(name)
                };
                folded(old) == folded(new) || is_board(old, after) || is_board(new, before)
            }
            (Side::Value(Value::Number(old)), Side::Value(Value::Number(new))) => {
                let step = [before, after]
                    .iter()
                    .filter_map(|answers| answers.rounded.get(property))
                    .max()
                    .map_or(1, |step| *step);
                let shown = Some(amd::shown_bits(property))
                    .filter(|bits| has_short_rows && *bits != 0)
                    .unwrap_or(!0);
                // Most tools leave out whether a device is the default one.
                let shown = if property == "CL_DEVICE_TYPE" {
                    0x1e
                } else {
                    shown
                };
                (old & shown).abs_diff(new & shown) < step
            }
            (Side::Value(Value::Numbers(old)), Side::Value(Value::Numbers(new)))
                if has_short_rows =>
            {
                old.iter().zip(new).all(|(old, new)| old == new)
            }
            _ => old == new,
        };
        (!is_same).then_some(Change::Value {
            property,
            before: old,
            after: new,
        })
    };
    queries.iter().filter_map(change).collect()
}

/// A value whose order does not matter, as a set.
fn items(query: &Query, answers: &Answers, other: &Answers) -> Option<BTreeSet<String>> {
    Some(match answers.get(query.name)? {
        Value::Text(text) if query.name.ends_with("_EXTENSIONS") => {
            text.split_whitespace().map(String::from).collect()
        }
        Value::Texts(texts) => texts.iter().cloned().collect(),
        Value::NameVersions(items) => {
            // An extension that came or went is in the plain list already.
            let theirs: Option<BTreeSet<_>> = other
                .extensions()
                .filter(|_| answers.extensions().is_some())
                .map(Iterator::collect);
            let is_new_here = |name: &str| {
                query.name.contains("EXTENSIONS")
                    && theirs.as_ref().is_some_and(|theirs| !theirs.contains(name))
            };
            items
                .iter()
                .filter(|item| !is_new_here(&item.name))
                .map(|item| format!("{} {}", item.name, Version::unpack(item.version)))
                .collect()
        }
        Value::Numbers(none) if none.is_empty() && !query.kind.is_number_list() => BTreeSet::new(),
        _ => return None,
    })
}
