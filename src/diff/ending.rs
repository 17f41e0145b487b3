//! The value in which a paste ends. It is unknown beyond what it shows, so the other report's is
//! compared only that far.

use std::borrow::Cow;
use std::collections::HashSet;

use super::single_spaced;
use crate::opencl::Query;
use crate::report::{Answers, Report, Value};

/// Where a report's text stops.
pub struct Ending<'a> {
    answers: &'a Answers,
    query: &'static Query,
}

impl<'a> Ending<'a> {
    pub fn of(report: &'a Report) -> Option<Ending<'a>> {
        let cut = report.cut()?;
        let (answers, query) = (cut.answers(report)?, cut.query);
        Some(Ending { answers, query })
    }

    pub fn is_in(&self, answers: &Answers) -> bool {
        std::ptr::eq(self.answers, answers)
    }

    /// Shortens the value on both sides to what `cut` shows for certain.
    pub fn even_out(&self, cut: &mut Cow<Answers>, whole: &mut Cow<Answers>) {
        let query = self.query;
        let (Some(shown), Some(full)) = (cut.get(query), whole.get(query)) else {
            return;
        };
        let (shown, full) = evened(query, shown.clone(), full.clone());
        cut.to_mut().set_value(query, shown);
        whole.to_mut().set_value(query, full);
    }
}

fn evened(query: &Query, shown: Value, full: Value) -> (Value, Value) {
    match (shown, full) {
        (Value::Text(shown), Value::Text(full)) if query.lists_extensions() => {
            let mut shown: Vec<&str> = shown.split_whitespace().collect();
            let mut full: Vec<&str> = full.split_whitespace().collect();
            // The cut may have fallen inside the last name.
            shown.pop_if(|last| {
                full.iter()
                    .any(|name| name != last && name.starts_with(*last))
            });
            drop_unreached(&mut full, &shown, |name| name);
            (shown.join(" ").into(), full.join(" ").into())
        }
        (Value::NameVersions(shown), Value::NameVersions(mut full)) => {
            drop_unreached(&mut full, &shown, |item| &item.name);
            // Items such as "OpenCL C" come once for each version.
            if full.starts_with(&shown) {
                full.truncate(shown.len());
            }
            (Value::NameVersions(shown), Value::NameVersions(full))
        }
        (shown, full) if is_start_of(&shown, &full) => (shown.clone(), shown),
        sides => sides,
    }
}

/// Drivers keep their lists in one order. So an item is absent only if a later one is shown.
fn drop_unreached<T>(full: &mut Vec<T>, shown: &[T], name: fn(&T) -> &str) {
    let shown: HashSet<&str> = shown.iter().map(name).collect();
    let last_shown = full.iter().rposition(|item| shown.contains(name(item)));
    full.truncate(last_shown.map_or(0, |at| at + 1));
}

fn is_start_of(shown: &Value, full: &Value) -> bool {
    match (shown, full) {
        (Value::Text(shown), Value::Text(full)) => {
            single_spaced(full).starts_with(&single_spaced(shown))
        }
        (Value::Texts(shown), Value::Texts(full)) => full.starts_with(shown),
        (Value::Numbers(shown), Value::Numbers(full)) => full.starts_with(shown),
        // The last family may lack some of its rows.
        (Value::QueueFamilies(shown), Value::QueueFamilies(full)) => {
            full.starts_with(&shown[..shown.len().saturating_sub(1)])
        }
        _ => false,
    }
}
