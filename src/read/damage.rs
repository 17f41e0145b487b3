//! Undoes what mail, forums and terminals do to a paste. What is left, such as collapsed spaces and wrapped lines,
//! is of no account to the scanner.

use std::borrow::Cow;
use std::collections::HashMap;

use regex::Regex;

use crate::text::pattern;

/// Stands for a line break that may lie inside a word: it parts labels, and vanishes from values.
pub const SOFT_BREAK: char = '\u{1f}';
const MIN_WRAP_WIDTH: usize = 20;
/// Where only a line or two were wrapped, the width must be one that a terminal or an editor would have.
const USUAL_WIDTHS: [usize; 12] = [40, 50, 60, 64, 70, 72, 76, 78, 79, 80, 100, 120];

pub fn undo(text: &str) -> String {
    let steps: [fn(&str) -> Cow<str>; 7] = [
        from_quoted_printable,
        from_string_literals,
        from_markup,
        plain_characters,
        single_spaced,
        mark_hard_wraps,
        without_margins,
    ];
    let mut text = Cow::Borrowed(text);
    for step in steps {
        if let Cow::Owned(changed) = step(&text) {
            text = Cow::Owned(changed);
        }
    }
    text.into_owned()
}

fn replace<'a>(text: Cow<'a, str>, pattern: &Regex, with: &str) -> Cow<'a, str> {
    match pattern.replace_all(&text, with) {
        Cow::Owned(changed) => Cow::Owned(changed),
        Cow::Borrowed(_) => text,
    }
}

fn from_quoted_printable(text: &str) -> Cow<'_, str> {
    let soft_ends = || {
        text.lines()
            .filter(|line| {
                line.ends_with('=') && !line.ends_with("==") && (73..=76).contains(&line.len())
            })
            .count()
    };
    let is_encoded = pattern!(r"=20\r?\n|=3D[0-9A-Z=a-z]|=C2=A0|=09=09|=0D=0A").is_match(text)
        || (text.contains('=') && soft_ends() > 0 && text.lines().all(|line| line.len() <= 78));
    match is_encoded.then(|| quoted_printable::decode(text, quoted_printable::ParseMode::Robust)) {
        Some(Ok(bytes)) => String::from_utf8_lossy(&bytes).into_owned().into(),
        _ => text.into(),
    }
}

/// Output inside a JSON string, as Ansible prints it.
fn from_string_literals(text: &str) -> Cow<'_, str> {
    let escaped_breaks = text.matches("\\n").count();
    if escaped_breaks < 2
        || escaped_breaks < text.lines().count() / 4
        || text.contains("\"CL_PLATFORM_NAME\"")
    {
        return text.into();
    }
    let unescape = |found: &regex::Captures| match serde_json::from_str::<String>(&found[0]) {
        Ok(inner) if inner.contains('\n') => format!("\n{inner}\n"),
        _ => found[0].to_owned(),
    };
    match pattern!(r#""(?:[^"\\\n]|\\.)*""#).replace_all(text, unescape) {
        // The quotes around it were not copied.
        same if same == text => text
            .replace("\\r", "")
            .replace("\\n", "\n")
            .replace("\\t", "\t")
            .replace("\\\"", "\"")
            .into(),
        unescaped => unescaped,
    }
}

fn from_markup(text: &str) -> Cow<'_, str> {
    let text = replace(
        text.into(),
        pattern!(
            r"(?i)(?:<br\s*/?>|</?(?:p|div|pre|tr|li|details|summary|blockquote)(?: [^<>\n]*)?>|\[/?(?:code|quote|pre)(?:=[^\]\n]*)?\])\r?\n?"
        ),
        "\n",
    );
    let text = replace(
        text,
        pattern!(r"(?i)</?(?:code|span|font|b|i|tt|em|strong|a)(?: [^<>\n]*)?>"),
        "",
    );
    match html_escape::decode_html_entities(&text) {
        Cow::Owned(decoded) => decoded.into(),
        Cow::Borrowed(_) => text,
    }
}

fn plain_characters(text: &str) -> Cow<'_, str> {
    let text = replace(text.into(), pattern!(r"\x1b\[[0-9;?]*[A-Za-z]"), "");
    let text = replace(text, pattern!(r"\r+\n?|\x0c"), "\n");
    if text.is_ascii() && !text.contains([SOFT_BREAK, '\0']) {
        return text;
    }
    let plain = |c| match c {
        '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{ad}' | '\0' | SOFT_BREAK => None,
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '\u{2028}' | '\u{85}' => Some('\n'),
        c if c.is_whitespace() && !c.is_ascii() => Some(' '),
        c => Some(c),
    };
    let text: String = text.chars().filter_map(plain).collect();
    // A run of undecodable bytes is padding made of another encoding's no-break spaces.
    replace(
        text.replace('…', "...").into(),
        pattern!("\u{fffd}[\u{fffd} ]+"),
        "  ",
    )
}

fn is_blank(line: &str) -> bool {
    line.trim_matches([' ', '\t', '>']).is_empty()
}

/// Where nearly every line has a blank one after it, removes one of each.
fn single_spaced(text: &str) -> Cow<'_, str> {
    let pairs = || {
        text.lines()
            .zip(text.lines().skip(1))
            .filter(|(line, _)| !is_blank(line))
    };
    let spaced = pairs().filter(|(_, next)| is_blank(next)).count();
    if spaced < 2 || spaced * 10 < pairs().count() * 7 {
        return text.into();
    }
    let mut follows_text = false;
    let is_kept = |line: &&str| {
        let is_text = !is_blank(line.trim_end_matches('\n'));
        !std::mem::replace(&mut follows_text, is_text) || is_text
    };
    text.split_inclusive('\n')
        .filter(is_kept)
        .collect::<String>()
        .into()
}

fn characters(line: &str) -> usize {
    line.chars().count()
}

fn columns(line: &str) -> usize {
    line.chars().fold(0, |column, c| {
        if c == '\t' {
            column / 8 * 8 + 8
        } else {
            column + 1
        }
    })
}

/// The width at which a terminal broke lines: many have exactly that length, and hardly any more or slightly less.
fn wrap_width(text: &str, measure: fn(&str) -> usize) -> Option<(usize, usize)> {
    let is_indented =
        text.lines().filter(|line| line.starts_with(' ')).count() * 2 > text.lines().count();
    let continues = |next: &str| {
        let next = if next.starts_with('>') {
            next.trim_start_matches(['>', ' '])
        } else {
            next
        };
        next.starts_with(|c: char| {
            c.is_ascii_lowercase() || c.is_ascii_digit() || c == '(' || (is_indented && c != ' ')
        })
    };
    let mut counts: HashMap<usize, usize> = HashMap::new();
    let mut continued: HashMap<usize, usize> = HashMap::new();
    for (line, next) in text
        .lines()
        .zip(text.lines().skip(1))
        .filter(|(_, next)| !next.is_empty())
    {
        *counts.entry(measure(line)).or_default() += 1;
        *continued.entry(measure(line)).or_default() += usize::from(continues(next));
    }
    let mut widths: Vec<_> = counts
        .iter()
        .map(|(width, count)| (*width, *count))
        .filter(|(width, _)| *width >= MIN_WRAP_WIDTH)
        .collect();
    widths.sort_unstable_by(|a, b| b.cmp(a));
    let (total, mut longer) = (counts.values().sum(), 0);
    widths.into_iter().find(|&(width, count)| {
        let shorter: usize = (2..=4).filter_map(|less| counts.get(&(width - less))).sum();
        let is_peak = (count >= 6 && count * 8 > total)
            || if USUAL_WIDTHS.contains(&width) {
                count > shorter
            } else {
                count >= 2 && count > 2 * shorter
            };
        // A few longer lines are the prose around the paste.
        let is_edge = longer * 3 <= count.min(30);
        longer += count;
        // Wrapping between words continues shorter lines too.
        is_peak
            && is_edge
            && count
                > (2..MIN_WRAP_WIDTH)
                    .filter_map(|less| continued.get(&(width - less)))
                    .sum()
    })
}

/// A line of the full width may also end there.
fn stands_alone(line: &str, next: &str) -> bool {
    let is_message = pattern!(
        r"^(?:```|\[ *[0-9]+\.[0-9]+\]|[A-Za-z][\w-]{2,}(?: \w+)?: [A-Za-z]+:? [A-Za-z]+:? )"
    )
    .is_match(next)
        && !next.contains("HSTR");
    next.is_empty()
        || is_message
        || super::scan::is_prompt(next)
        || (next.starts_with("====") && !line.ends_with('='))
}

fn mark_hard_wraps(text: &str) -> Cow<'_, str> {
    let measures: [fn(&str) -> usize; 2] = [characters, columns];
    let found = measures[..1 + usize::from(text.contains('\t'))]
        .iter()
        .filter_map(|measure| Some((wrap_width(text, *measure)?, measure)));
    let Some(((width, _), measure)) = found.max_by_key(|((_, count), _)| *count) else {
        return text.into();
    };
    let mut marked = String::with_capacity(text.len());
    let mut lines = text.split('\n').peekable();
    while let Some(line) = lines.next() {
        marked += line;
        match lines.peek() {
            Some(next) if measure(line) == width && !stands_alone(line, next) => {
                marked.push(SOFT_BREAK)
            }
            Some(_) => marked.push('\n'),
            None => {}
        }
    }
    marked.into()
}

/// Quote marks, the time stamps of logs, and code fences.
fn without_margins(text: &str) -> Cow<'_, str> {
    let text = replace(text.into(), pattern!(r"(?m)^ {0,4}>(?: ?>)* ?"), "");
    let is_quoted = matches!(text, Cow::Owned(_));
    let text = if is_quoted {
        replace(text, pattern!(r"\x1f(?:> ?)+"), "\x1f")
    } else {
        text
    };
    let stamp = pattern!(
        r"(^|[\n\x1f])(?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.,]{8,18}Z? |\[[0-9TZ:. -]{8,30}\] |#[0-9]+ [0-9]+\.[0-9]+ |[A-Z][a-z]{2} [ 0-9][0-9] [0-9:]{8} \S+ \S+: )"
    );
    replace(
        replace(text, stamp, "$1"),
        pattern!(r"```[a-z]*|(?m:^~~~+[a-z]*$)"),
        "\n\n",
    )
}
