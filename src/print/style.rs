//! Colours. The output stream drops them where it is no terminal, or `NO_COLOR` is set.

use anstyle::{AnsiColor, Style};

use crate::text::escape::terminal;

/// Names and headings.
pub const STRONG: Style = Style::new().bold();
/// What may be skipped.
pub const FAINT: Style = Style::new().dimmed();
/// The number by which a device is chosen, such as `1:0`.
pub const NUMBER: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

/// The text, escaped for a terminal, in a style.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", terminal(text))
}
