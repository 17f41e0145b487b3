//! Damage to characters: the escapes of mail, JSON and HTML, and what editors and terminals add.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use quoted_printable::ParseMode;
use regex::Captures;

use super::{apply, replace_all};
use crate::opencl::queries::CL_PLATFORM_NAME;
use crate::read::scan::SOFT_BREAK;
use crate::text::pattern;

/// The source of a mail.
pub fn from_quoted_printable(text: &str) -> Cow<'_, str> {
    if is_quoted_printable(text)
        && let Ok(bytes) = quoted_printable::decode(text, ParseMode::Robust)
    {
        return String::from_utf8_lossy(&bytes).into_owned().into();
    }
    text.into()
}

fn is_quoted_printable(text: &str) -> bool {
    /// The encoding breaks a long line with `=` at column 76, or sooner to keep an escape whole.
    const BROKEN_LINE_BYTES: RangeInclusive<usize> = 73..=76;
    const MAX_MAIL_LINE_BYTES: usize = 78;

    // A space at the end of a line, `=`, a no-break space, two tabs, or CR LF.
    let usual_escape = pattern!(r"=20\r?\n|=3D[0-9A-Z=a-z]|=C2=A0|=09=09|=0D=0A");
    if usual_escape.is_match(text) {
        return true;
    }
    let is_broken = |line: &str| {
        line.ends_with('=') && !line.ends_with("==") && BROKEN_LINE_BYTES.contains(&line.len())
    };
    text.contains('=')
        && text.lines().any(is_broken)
        && text.lines().all(|line| line.len() <= MAX_MAIL_LINE_BYTES)
}

/// Output inside a JSON string, as in the log of a service.
pub fn from_string_literals(text: &str) -> Cow<'_, str> {
    if !has_escaped_lines(text) {
        return text.into();
    }
    let string_literal = pattern!(r#""(?:[^"\\\n]|\\.)*""#);
    let unescaped = string_literal.replace_all(text, unescape_if_multiline);
    if unescaped != text {
        return unescaped;
    }
    // The quotes around the string were not copied.
    text.replace("\\r", "")
        .replace("\\n", "\n")
        .replace("\\t", "\t")
        .replace("\\\"", "\"")
        .into()
}

/// Whether `\n` stands for a good part of the line breaks. In clinfo's JSON and in a snapshot,
/// which have queries as keys, it belongs to a value.
fn has_escaped_lines(text: &str) -> bool {
    let escaped_breaks = text.matches("\\n").count();
    escaped_breaks >= 2
        && escaped_breaks >= text.lines().count() / 4
        && !text.contains(&format!("\"{}\"", CL_PLATFORM_NAME.name))
}

fn unescape_if_multiline(literal: &Captures) -> String {
    match serde_json::from_str::<String>(&literal[0]) {
        Ok(content) if content.contains('\n') => format!("\n{content}\n"),
        _ => literal[0].to_owned(),
    }
}

/// HTML and a forum's BBCode. Only known tags go, since listings have angle brackets of their own.
pub fn from_markup(text: &str) -> Cow<'_, str> {
    let tag_that_breaks_the_line = pattern!(concat!(
        r"(?i)(?:<br\s*/?>",
        r"|</?(?:p|div|pre|tr|li|details|summary|blockquote)(?: [^<>\n]*)?>",
        r"|\[/?(?:code|quote|pre)(?:=[^\[\]<\n]*)?\]",
        r")\r?\n?"
    ));
    let inline_tag = pattern!(r"(?i)</?(?:code|span|font|b|i|tt|em|strong|a)(?: [^<>\n]*)?>");
    let text = replace_all(text.into(), tag_that_breaks_the_line, "\n");
    let text = replace_all(text, inline_tag, "");
    apply(text, html_escape::decode_html_entities)
}

/// Removes colours and invisible characters, and gives line breaks, spaces and quotes their ASCII
/// form.
pub fn plain_characters(text: &str) -> Cow<'_, str> {
    let terminal_escape = pattern!(r"\x1b\[[0-9;?]*[A-Za-z]");
    let other_line_break = pattern!(r"\r+\n?|\x0c");
    let text = replace_all(text.into(), terminal_escape, "");
    let text = replace_all(text, other_line_break, "\n");
    if text.is_ascii() && !text.contains([SOFT_BREAK, '\0']) {
        return text;
    }
    let text: String = text.chars().filter_map(plain_form).collect();
    // A run of undecodable bytes is padding, made of another encoding's no-break spaces.
    let undecodable_run = pattern!("\u{fffd}[\u{fffd} ]+");
    replace_all(text.replace('…', "...").into(), undecodable_run, "  ")
}

fn plain_form(character: char) -> Option<char> {
    match character {
        // Characters without width, and the soft hyphen.
        '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{ad}' => None,
        '\0' | SOFT_BREAK => None,
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        // Unicode's line separator and "next line".
        '\u{2028}' | '\u{85}' => Some('\n'),
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => Some(character),
    }
}
