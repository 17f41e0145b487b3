//! Keeps a finding's evidence short enough to read. Rules judge everything, and shorten last.

use crate::symptom::LogLine;

/// The first few lines, and how many more there are.
pub fn first_few(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    const SHOWN: usize = 8;
    let mut lines: Vec<String> = lines.into_iter().collect();
    if lines.len() > SHOWN {
        let more = lines.len() - SHOWN;
        lines.truncate(SHOWN);
        lines.push(format!("and {more} more"));
    }
    lines
}

/// The first few lines of a log, as evidence.
pub fn quoted(lines: &[&LogLine]) -> Vec<String> {
    const SHOWN: usize = 4;
    lines.iter().take(SHOWN).map(|line| quote(line)).collect()
}

pub fn quote(line: &LogLine) -> String {
    format!("logged: {}", line.text.trim())
}
