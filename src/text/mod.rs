//! Plain text: escaping, units, plurals, wrapping and cutting. It knows nothing of OpenCL.

pub mod escape;
pub mod units;

/// The longest start of a text that has at most `max_bytes` bytes and splits no character.
pub fn prefix(text: &str, max_bytes: usize) -> &str {
    let mut end = max_bytes.min(text.len());
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    &text[..end]
}

/// The lines of a paragraph, broken only between words and outside backticks, so that a path, a
/// name or a command can be copied. The text must have been escaped for a terminal.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    // No escaped text holds it, and textwrap gives it one column, as it would the space.
    const GLUE: &str = "\0";
    let command = pattern!(r"`[^` ][^`]{0,100}`");
    let glued = command.replace_all(text, |found: &regex::Captures| found[0].replace(' ', GLUE));
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let lines = textwrap::wrap(&glued, options);
    lines.iter().map(|line| line.replace(GLUE, " ")).collect()
}

/// A regular expression that is compiled once, when it is first used.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a fixed pattern"));
        &*PATTERN
    }};
}

pub(crate) use pattern;

/// The last part of a path, which may be from another system than this.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The items, with the separator between them.
pub fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// `A, B, C and 5 more`
pub fn first_names(names: &[impl AsRef<str>]) -> String {
    at_most(3, names)
}

/// The same with room for `most` names.
pub fn at_most(most: usize, names: &[impl AsRef<str>]) -> String {
    let shown = joined(names.iter().take(most).map(AsRef::as_ref), ", ");
    match names.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_stays_on_one_line() {
        assert_eq!(
            wrapped("Run `clscope trace -- PROGRAM` to see it.", 16),
            ["Run", "`clscope trace -- PROGRAM`", "to see it."]
        );
    }
}
