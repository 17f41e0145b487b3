//! Takes a command's output out of the result in which Ansible prints it.
//!
//! The output is one string or a list of lines, and often both, side by side. They are written in
//! JSON, in YAML or as Python's literals:
//!
//! ```text
//! "stdout": "first\n  second",        stdout: |-
//! "stdout_lines": [                     first
//!     "first",                            second
//!     "  second"                      stdout_lines:
//! ]                                   - first
//!                                     - '  second'
//! ```
//!
//! No parser for those languages would do, since a paste is seldom a whole document.

use std::borrow::Cow;

use crate::text::pattern;

/// What a key's value holds.
struct Output {
    text: String,
    is_list: bool,
    /// How many bytes the value takes as it is written.
    length: usize,
}

/// Puts each output in place of its key and value, as a paragraph of its own.
pub fn unwrapped(text: &str) -> Cow<'_, str> {
    let key = pattern!(
        r#"(?xm)
          ["'](?<quoted>[\w.\[\]-]{1,80})["']\ ?:\s*(?<start>u?["'\[])
        | ^(?<indent>\ *(?:-\ )?)(?<bare>(?:[\w.]*\.)?(?:stdout|stderr)(?:_lines)?|msg):
        | \A\s*(?<only_list>\[)"#
    );
    // There, a list of strings is a value: of names, of flags, or of a log's lines.
    let is_report_in_json = pattern!(r#"[^\\]"(?:platforms|CL_\w+)"\s*:"#).is_match(text);
    let mut plain = String::new();
    let mut copied = 0;
    let mut searched = 0;
    let mut last_string: Option<String> = None;
    while let Some(found) = key.captures_at(text, searched) {
        let start = found.name("start").or(found.name("only_list"));
        searched = start.map_or(found.get_match().end(), |start| start.end());
        let value_start = start.map_or(searched, |start| start.start());
        let value = &text[value_start..];
        let name = found.name("quoted").map_or("", |name| name.as_str());
        let output = match found.name("indent") {
            Some(indent) => in_yaml(value, indent.len()),
            None if name.ends_with("stdout") || name.ends_with("stderr") => string(value),
            None if is_report_in_json => None,
            None if name == "msg" => list(value).or_else(|| string(value)),
            None => list(value),
        };
        let Some(output) = output else { continue };

        plain += &text[copied..found.get_match().start()];
        copied = value_start + output.length;
        searched = copied;
        let string_before = last_string.take();
        if output.is_list && string_before.is_some_and(|string| repeats(&output.text, &string)) {
            continue;
        }
        plain += "\n\n";
        plain += &output.text;
        // A text that ends inside the output must still show that.
        if copied < text.len() || text.ends_with([']', '"', '\'']) {
            plain += "\n\n";
        }
        last_string = (!output.is_list).then_some(output.text);
    }
    if copied == 0 {
        return text.into();
    }
    (plain + &text[copied..]).into()
}

/// Whether the lines of a list, which may be cut off, are those of the string.
fn repeats(lines: &str, string: &str) -> bool {
    fn visible(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|character| !character.is_whitespace())
    }
    let mut of_string = visible(string);
    visible(lines).all(|character| of_string.next() == Some(character))
}

/// The string literal of JSON or Python with which the text starts. It may lack its end.
fn string(text: &str) -> Option<Output> {
    let literal =
        pattern!(r#"(?s)^u?(?:"(?:(?:[^"\\]|\\.)*)(?:"|\\?$)|'(?:(?:[^'\\]|\\.)*)(?:'|\\?$))"#);
    let end = literal.find(text)?.end();
    let (_, from_quote) = text[..end].split_at(usize::from(text.starts_with('u')));
    let (quote, content) = from_quote.split_at(1);
    Some(Output {
        text: unescaped(content.strip_suffix(quote).unwrap_or(content)),
        is_list: false,
        length: end,
    })
}

/// The list of string literals with which the text starts. It may lack its end.
fn list(text: &str) -> Option<Output> {
    let mut rest = text.strip_prefix('[')?;
    let mut lines = String::new();
    let mut count = 0;
    while let Some(line) = string(after_gap(rest)) {
        if count > 0 {
            lines.push('\n');
        }
        lines += &line.text;
        count += 1;
        rest = &after_gap(rest)[line.length..];
    }
    if count == 0 {
        return None;
    }
    let rest = after_gap(rest).strip_prefix(']').unwrap_or(rest);
    Some(Output {
        text: lines,
        is_list: true,
        length: text.len() - rest.len(),
    })
}

/// A mail's quote marks and a terminal's colours may stand between the items of a list.
fn after_gap(text: &str) -> &str {
    let gap = pattern!(r"^(?:[\s,>]|\x1b\[[0-9;]*m)*");
    &text[gap.find(text).map_or(0, |gap| gap.end())..]
}

/// The value after a key that is indented this far: the rest of its line, and those under it.
fn in_yaml(text: &str, key_indent: usize) -> Option<Output> {
    let (beside_key, below) = text.split_once('\n').unwrap_or((text, ""));
    let header = beside_key.trim();
    let belongs = |line: &&str| {
        let is_item = header.is_empty() && line.trim_start().starts_with('-');
        let least = if is_item { key_indent } else { key_indent + 1 };
        line.trim().is_empty() || indent_of(line) >= least
    };
    let is_block = pattern!(r"^\|[0-9+-]{0,2}$").is_match(header);
    let is_list = header.is_empty() && below.trim_start().starts_with("- ");
    if !is_block && !is_list && !header.starts_with('"') {
        return None;
    }
    let lines = below.split_inclusive('\n').take_while(belongs);
    let length = text.len() - below.len() + lines.map(str::len).sum::<usize>();
    let below = &text[text.len() - below.len()..length];
    let output = if is_block {
        textwrap::dedent(below)
    } else if is_list {
        yaml_items(below)
    } else {
        yaml_scalar(text[..length].trim())
    };
    Some(Output {
        text: output,
        is_list,
        length,
    })
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Each item on a line. A long one goes on over lines that are indented further.
fn yaml_items(list: &str) -> String {
    let bullet = format!("\n{}-", " ".repeat(indent_of(list)));
    let first = list.trim_start().trim_start_matches('-');
    let mut lines = String::new();
    for item in first.split(&bullet) {
        lines += &yaml_scalar(item.trim());
        lines.push('\n');
    }
    lines
}

fn yaml_scalar(written: &str) -> String {
    let escaped_break = pattern!(r"\\\r?\n *");
    let folded_break = pattern!(r" *\r?\n *");
    let joined = escaped_break.replace_all(written, "");
    let joined = folded_break.replace_all(&joined, " ");
    if let Some(content) = joined.strip_prefix('\'') {
        let content = content.strip_suffix('\'').unwrap_or(content);
        return content.replace("''", "'");
    }
    match string(&joined) {
        Some(quoted) => quoted.text,
        None => joined.into_owned(),
    }
}

/// Undoes the escapes of the three languages, which agree in those that a listing needs.
fn unescaped(content: &str) -> String {
    let mut text = String::with_capacity(content.len());
    let mut rest = content;
    while let Some((plain, escape)) = rest.split_once('\\') {
        text += plain;
        let mut characters = escape.chars();
        let letter = characters.next();
        rest = characters.as_str();
        let mut code = |digits: usize| {
            let (hex, after) = rest.split_at_checked(digits)?;
            rest = after;
            char::from_u32(u32::from_str_radix(hex, 16).ok()?)
        };
        text.extend(match letter {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('e') => Some('\x1b'),
            Some('x') => code(2),
            Some('u') => code(4),
            other => other,
        });
    }
    text + rest
}
