//! Colours. The output stream drops them where it is no terminal, or `NO_COLOR` is set.

use anstyle::{AnsiColor, Style};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const NUMBER: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

/// The text, escaped for a terminal, in a style.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", crate::text::escape::terminal(text))
}
