//! The two forms in which a program's or a driver's words stand among clscope's own.

use crate::text::{escape, joined};

/// Within a sentence. It can neither end the line nor close the quotation.
pub fn quoted(text: &str) -> String {
    format!("`{}`", inline(text))
}

/// As `quoted`, for a plain name that reads better without the marks.
pub fn inline(text: &str) -> String {
    escape::terminal(text).replace('`', r"\u{60}")
}

/// On lines of its own, each behind a bar that none of clscope's has.
pub fn block(text: &str) -> String {
    let behind_bar = |line| {
        format!("  | {}", escape::terminal_lines(line))
            .trim_end()
            .to_owned()
    };
    joined(text.lines().map(behind_bar), "\n")
}
