//! Keeps text from a driver, a paste or a path from acting on whatever shows it.

use std::borrow::Cow;

/// Controls, and the marks that reverse the direction of text or end a line.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn replace(
    text: &str,
    needs: impl Fn(char) -> bool,
    escaped: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&needs) {
        return text.into();
    }
    text.chars()
        .map(|c| if needs(c) { escaped(c) } else { c.into() })
        .collect::<String>()
        .into()
}

/// For one line of a terminal.
pub fn terminal(text: &str) -> Cow<'_, str> {
    replace(text, is_active, |c| c.escape_default().to_string())
}

/// For several lines of a terminal.
pub fn terminal_lines(text: &str) -> Cow<'_, str> {
    replace(
        text,
        |c| is_active(c) && c != '\n' && c != '\t',
        |c| c.escape_default().to_string(),
    )
}

/// JSON leaves the controls above ASCII as they are, and a terminal would obey them.
fn harden_json(json: &str) -> String {
    replace(
        json,
        |c| is_active(c) && c != '\n',
        |c| format!("\\u{:04x}", c as u32),
    )
    .into_owned()
}

pub fn json(value: &(impl serde::Serialize + ?Sized)) -> String {
    harden_json(&serde_json::to_string(value).expect("plain data"))
}

pub fn pretty_json(value: &impl serde::Serialize) -> String {
    harden_json(&serde_json::to_string_pretty(value).expect("plain data")) + "\n"
}

/// For one cell or line of Markdown, where a forum would also act on mentions and bare addresses.
pub fn markdown(text: &str) -> String {
    let is_markup = |c: char| "\\`*_[]<>|#&!~@$".contains(c);
    replace(&terminal(text), is_markup, |c| format!("\\{c}"))
        .replace("://", ":\\/\\/")
        .replace("www.", "www\\.")
}

/// One word of a suggested command. A home folder's `~` stays outside the quotes, where a shell expands it.
pub fn shell(word: &str) -> String {
    let (home, rest) = word
        .strip_prefix("~/")
        .map_or(("", word), |rest| ("~/", rest));
    format!(
        "{home}{}",
        shlex::try_quote(&terminal(rest)).expect("NUL was escaped")
    )
}

/// For a line of prose that stands among commands, which begin with `$ `.
pub fn prompt(line: &str) -> Cow<'_, str> {
    match line.trim_start().strip_prefix('$') {
        Some(rest) if rest.starts_with(char::is_whitespace) => format!("\\${rest}").into(),
        _ => line.into(),
    }
}
