//! Keeps the messages in and around a paste that report trouble, for `doctor` to judge.

use super::scan::flatten;
use crate::symptom;
use crate::text::prefix;

const MAX_LINES: usize = 40;
/// A paste that lost its line ends is one long line.
const MAX_LINE_BYTES: usize = 240;

/// Each known message once, from its start to the end of its line.
pub fn lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut end_of_last = 0;
    for found in symptom::finder().find_iter(text) {
        if found.start() < end_of_last {
            continue;
        }
        let rest = prefix(&text[found.start()..], MAX_LINE_BYTES);
        let message = rest.split('\n').next().unwrap_or_default();
        let line = flatten(message);
        if lines.contains(&line) {
            continue;
        }
        lines.push(line);
        end_of_last = found.start() + message.len();
        if lines.len() == MAX_LINES {
            break;
        }
    }
    lines
}
