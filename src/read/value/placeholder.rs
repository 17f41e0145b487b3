//! What clinfo prints in place of a value when a query fails:
//!
//! ```text
//! <printDeviceInfo:12: get CL_DRIVER_VERSION size : error -30>
//! ```

use crate::layout::clinfo::{KERNEL_STEPS, asks_size_first};
use crate::opencl::{self, Query};
use crate::read::scan::Field;
use crate::report::{Answer, Step};
use crate::text::pattern;

/// How much of a driver's chatter may stand between a label and its placeholder.
const MAX_DISTANCE: usize = 400;

/// A failure that stands in a row.
pub struct Placeholder {
    /// The query that failed. On a merged row, it may be any of the members.
    pub query: &'static Query,
    pub answer: Answer,
}

impl Placeholder {
    pub fn in_field<L>(row_query: &'static Query, field: &Field<L>) -> Option<Placeholder> {
        // Few fields have one, and the others need not be flattened.
        if !field.rest.contains('<') {
            return None;
        }
        placeholder(row_query, &field.all())
    }
}

/// The first placeholder in the flattened text of a query's row.
pub fn placeholder(row_query: &'static Query, text: &str) -> Option<Placeholder> {
    let placeholder = pattern!(concat!(
        r"<\w+: ?[0-9]+: ?(?<action>[^<>]*?) ?: ",
        r"(?:error (?<code>-?[0-9]+)|(?<reason>(?:the driver|size mismatch)[^<>]*))",
        r"(?:>|$)"
    ));
    let found = placeholder.captures(text)?;
    let action = &found["action"];
    let query = match action.split(' ').find_map(opencl::query) {
        Some(named) if named.label == row_query.label => named,
        // After a listing's last row, it is in another listing.
        _ if found.get_match().start() > MAX_DISTANCE => return None,
        _ => row_query,
    };
    let answer = match found.name("code") {
        // Without the closing bracket, the code may have lost digits.
        Some(_) if !found[0].ends_with('>') => return None,
        Some(code) => Answer::Error {
            code: code.as_str().parse().ok()?,
            step: failed_step(query, action),
        },
        None => Answer::Unanswered(found["reason"].to_owned().into()),
    };
    Some(Placeholder { query, answer })
}

/// Where the query failed, if not at its first call.
fn failed_step(query: &Query, action: &str) -> Option<Step> {
    if let Some(known) = KERNEL_STEPS.iter().find(|known| known.words == action) {
        return Some(known.step);
    }
    let asked_for_value = action.strip_prefix("get ") == Some(query.name);
    (asked_for_value && asks_size_first(query)).then_some(Step::Value)
}
