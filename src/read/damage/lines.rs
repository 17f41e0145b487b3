//! Damage that adds something to every line: a blank line after it, or a margin before it.

use std::borrow::Cow;

use super::{line_pairs, replace_all};
use crate::text::pattern;

/// Where nearly every line has a blank one after it, removes that one.
pub fn single_spaced(text: &str) -> Cow<'_, str> {
    if !is_double_spaced(text) {
        return text.into();
    }
    let mut single = String::new();
    let mut follows_text = false;
    for line in text.split_inclusive('\n') {
        let is_text = !is_blank(line.trim_end_matches('\n'));
        if is_text || !follows_text {
            single.push_str(line);
        }
        follows_text = is_text;
    }
    single.into()
}

fn is_double_spaced(text: &str) -> bool {
    const MIN_PERCENT: usize = 70;
    let mut text_lines = 0;
    let mut spaced_lines = 0;
    for (line, next) in line_pairs(text) {
        if !is_blank(line) {
            text_lines += 1;
            spaced_lines += usize::from(is_blank(next));
        }
    }
    spaced_lines >= 2 && spaced_lines * 100 >= text_lines * MIN_PERCENT
}

/// In a quoted mail, a blank line has its quote marks too.
fn is_blank(line: &str) -> bool {
    line.trim_matches([' ', '\t', '>']).is_empty()
}

/// Removes quote marks, the time stamps of logs, `grep`'s line numbers and code fences.
pub fn without_margins(text: &str) -> Cow<'_, str> {
    let quote_marks = pattern!(r"(?m)^ {0,4}>(?: ?>)* ?");
    let mut text = replace_all(text.into(), quote_marks, "");
    let was_quoted = matches!(text, Cow::Owned(_));
    if was_quoted {
        let quote_marks_after_soft_break = pattern!(r"\x1f(?:> ?)+");
        text = replace_all(text, quote_marks_after_soft_break, "\x1f");
    }
    let time_stamp = pattern!(
        r"(?x)(?<line_start>^|[\n\x1f])
        (?: [0-9]{4}-[0-9]{2}-[0-9]{2}[T\ ][0-9:.,]{8,18}Z?       # 2026-03-01T10:00:00.1Z
          | \[[0-9TZ:.\ -]{8,30}\]                                # [2026-03-01 10:00:00]
          | \#[0-9]+\ [0-9]+\.[0-9]+                              # a step of docker build
          | [A-Z][a-z]{2}\ [\ 0-9][0-9]\ [0-9:]{8}\ \S+\ \S+:     # syslog
        )\x20"
    );
    let text = replace_all(text, time_stamp, "$line_start");
    let line_number = pattern!(r"(?m)^[0-9]{1,5}[:-](?<row>  |Number of )");
    let text = replace_all(text, line_number, "$row");
    let code_fence = pattern!(r"```[a-z]*|(?m:^~~~+[a-z]*$)");
    replace_all(text, code_fence, "\n\n")
}
