//! Keeps text from a driver, a paste or a path from acting on whatever shows it.
//!
//! There is one function for each place where such text may land. None drops a character: each is
//! written in a form that the place shows and does not obey.

use std::borrow::Cow;

use serde::Serialize;

use super::pattern;

/// The characters that Markdown acts on, with those by which forums link to people and issues.
const MARKUP: &str = r"\`*_[]<>|#&!~@$";

/// For one line of a terminal.
pub fn terminal(text: &str) -> Cow<'_, str> {
    escape_where(text, is_active, as_in_rust)
}

/// For several lines of a terminal: line ends and tabs stay.
pub fn terminal_lines(text: &str) -> Cow<'_, str> {
    escape_where(text, |c| is_active(c) && c != '\n' && c != '\t', as_in_rust)
}

/// JSON on one line, which is also safe for a terminal.
pub fn json(value: &(impl Serialize + ?Sized)) -> String {
    harden_json(&serde_json::to_string(value).expect("plain data"))
}

/// Indented JSON with a final newline, which is also safe for a terminal.
pub fn pretty_json(value: &impl Serialize) -> String {
    harden_json(&serde_json::to_string_pretty(value).expect("plain data")) + "\n"
}

/// For one cell or line of Markdown, where a forum would also make a link of a bare address.
pub fn markdown(text: &str) -> String {
    let one_line = terminal(text);
    escape_where(&one_line, |c| MARKUP.contains(c), |c| format!("\\{c}"))
        .replace("://", r":\/\/")
        .replace("www.", r"www\.")
}

/// As code in a line of Markdown, which only a longer run of backticks than its own can end.
pub fn markdown_code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", terminal(text))
}

/// One word of a suggested command.
pub fn shell(word: &str) -> String {
    let quoted = |text| {
        let visible = terminal(text);
        shlex::try_quote(&visible)
            .expect("NUL was escaped")
            .into_owned()
    };
    match word.strip_prefix("~/") {
        // A shell expands the `~` only outside quotes.
        Some(below_home) => format!("~/{}", quoted(below_home)),
        None => quoted(word),
    }
}

/// For a line that holds foreign text and stands among clscope's own, which are told by how they
/// begin: a command, a fix that was tried, or a warning.
pub fn prose(line: &str) -> Cow<'_, str> {
    // Whatever is not seen on the screen may stand before and after the mark.
    let own_start = pattern!(r"^[^\w!-~]*(\$[^\w!-~]|(?:checked|tried|clscope):)");
    match own_start.captures(line).and_then(|found| found.get(1)) {
        Some(mark) => {
            let (before, from_mark) = line.split_at(mark.start());
            format!("{before}\\{from_mark}").into()
        }
        None => line.into(),
    }
}

/// Whether a terminal or a browser would obey the character, and not show it.
fn is_active(c: char) -> bool {
    let ends_line = matches!(c, '\u{2028}' | '\u{2029}');
    let sets_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_byte_order_mark = c == '\u{feff}';
    c.is_control() || ends_line || sets_direction || is_byte_order_mark
}

/// `\n` or `\u{1b}`
fn as_in_rust(c: char) -> String {
    c.escape_default().to_string()
}

/// JSON leaves the active characters above ASCII as they are. Its only newlines are its layout.
fn harden_json(json: &str) -> String {
    let as_in_json = |c| format!("\\u{:04x}", c as u32);
    escape_where(json, |c| is_active(c) && c != '\n', as_in_json).into_owned()
}

fn escape_where(
    text: &str,
    needs_escape: impl Fn(char) -> bool,
    escape: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) {
            escaped += &escape(c);
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn active_characters_are_shown_and_not_obeyed() {
        let text = "é\x1b[2J\u{202e}\n";
        assert_eq!(terminal(text), r"é\u{1b}[2J\u{202e}\n");
        assert_eq!(terminal_lines(text), "é\\u{1b}[2J\\u{202e}\n");
        assert_eq!(json(text), r#""é\u001b[2J\u202e\n""#);
    }

    #[test]
    fn prose_does_not_begin_as_clscopes_own_lines_do() {
        for line in [
            "$ id",
            "  $ id",
            "\u{200b}$\u{a0}id",
            "checked: 1",
            "clscope: x",
        ] {
            let escaped = prose(line);
            assert!(
                escaped.contains("\\$") || escaped.starts_with('\\'),
                "{line:?}"
            );
            assert_eq!(escaped.replace('\\', ""), line);
        }
        for line in ["$HOME is unset", "it costs 5 $ a day", "clscope doctor"] {
            assert_eq!(prose(line), line);
        }
    }

    #[test]
    fn code_cannot_end_its_span() {
        assert_eq!(markdown_code("id"), "`id`");
        assert_eq!(markdown_code("a``\n`"), "``` a``\\n` ```");
    }

    #[test]
    fn a_word_is_quoted_and_its_home_folder_is_not() {
        assert_eq!(shell("a;b"), "'a;b'");
        assert_eq!(shell("~/my lib.so"), "~/'my lib.so'");
    }
}
