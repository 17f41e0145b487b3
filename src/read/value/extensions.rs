//! Lists of extensions. They are the longest values, so wrapping often splits a name in them.

/// How the name of an extension begins.
const PREFIXES: [&str; 3] = ["cl_", "cles_", "__"];

/// What a word is to the list.
enum WordRole {
    BeginsName,
    /// As the first word, it is taken for a name whose start is missing.
    ContinuesName,
    /// Prose begins here.
    EndsList,
}

/// The list with which a flattened text starts. Names that were split are joined again, as in
/// `cl_khr_d3d10_ sharing c l_khr_icd`.
pub fn mended(text: &str) -> String {
    let mut names: Vec<String> = Vec::new();
    let words = text.split(' ').map(|word| word.trim_end_matches('`'));
    let mut words = words.peekable();
    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or_default();
        let last_name = names.last().map(String::as_str);
        match (role_of(word, last_name, next), names.last_mut()) {
            (WordRole::EndsList, _) => break,
            (WordRole::ContinuesName, Some(last_name)) => last_name.push_str(word),
            _ => names.push(word.to_owned()),
        }
    }
    names.join(" ")
}

/// `next` is empty for the last word.
fn role_of(word: &str, last_name: Option<&str>, next: &str) -> WordRole {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if !word.bytes().all(is_name_byte) {
        return WordRole::EndsList;
    }
    if has_prefix(word) {
        return WordRole::BeginsName;
    }
    let is_unfinished = |name: &str| !has_prefix(name) || name.ends_with('_');
    if last_name.is_some_and(is_unfinished) {
        return WordRole::ContinuesName;
    }
    // The split fell inside the prefix.
    if word.len() < "cl_".len() && has_prefix(&format!("{word}{next}")) {
        return WordRole::BeginsName;
    }
    if word.contains('_') {
        return WordRole::ContinuesName;
    }
    // A plain word is the end of a name only if the list ends or goes on after it.
    let is_lower_case = !word.contains(char::is_uppercase);
    let is_within_list = next.is_empty() || next.starts_with('c');
    if last_name.is_some() && is_lower_case && is_within_list {
        return WordRole::ContinuesName;
    }
    WordRole::EndsList
}

fn has_prefix(word: &str) -> bool {
    PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}
