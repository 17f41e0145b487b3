//! Finds the topics that a word or a pasted line names, however it spells them.

use super::rule_sets;
use super::topic::{HASHCAT_UNKNOWN_NAME, Topic};
use crate::opencl::all_queries;
use crate::opencl::errors::{CUDA_ERRORS, OPENCL_ERRORS};
use crate::text::{self, pattern};

/// What a program may leave off the start of a name that it prints.
const DROPPED_BY_PROGRAMS: [&str; 2] = ["", "cl_"];
/// What a person may leave off.
const DROPPED_BY_PEOPLE: [&str; 3] = ["", "cl_", "cl_device_"];

const SUGGESTIONS: usize = 4;
/// No name is longer, and the time to measure a distance grows with the text.
const MAX_COMPARED_BYTES: usize = 80;

/// Every name that has a topic.
pub struct Index {
    entries: Vec<Entry>,
}

struct Entry {
    name: &'static str,
    /// The name as `normalize` gives it.
    normalized: String,
    topic: Topic,
}

impl Index {
    pub fn new() -> Index {
        let mut entries = Vec::new();
        let mut add = |name: &'static str, topic| {
            entries.push(Entry {
                name,
                normalized: normalize(name),
                topic,
            });
        };
        for error in OPENCL_ERRORS {
            add(error.name, Topic::OpenClError(error));
        }
        for error in CUDA_ERRORS {
            add(error.name, Topic::CudaError(error));
        }
        add(HASHCAT_UNKNOWN_NAME, Topic::HashcatUnknown);
        for query in all_queries() {
            for name in query.names() {
                add(name, Topic::Query(query));
            }
        }
        for rule in rule_sets().into_iter().flat_map(|set| set.rules) {
            add(rule.id, Topic::Rule(rule));
        }
        Index { entries }
    }

    /// The topic that the whole text names: by its name, its number, or its label in clinfo.
    pub fn topic_called(&self, text: &str) -> Option<Topic> {
        self.by_name(text, &DROPPED_BY_PEOPLE)
            .or_else(|| by_decimal(text))
            .or_else(|| by_hexadecimal(text))
            .or_else(|| by_label(text))
    }

    /// The codes in a pasted line and then its names, each topic once.
    pub fn topics_within(&self, line: &str) -> Vec<Topic> {
        let by_code = codes_within(line).filter_map(Topic::of_code);
        let by_name =
            compound_words(line).filter_map(|word| self.by_name(word, &DROPPED_BY_PROGRAMS));
        let mut topics: Vec<Topic> = Vec::new();
        for topic in by_code.chain(by_name) {
            if !topics.iter().any(|known| known.title() == topic.title()) {
                topics.push(topic);
            }
        }
        topics
    }

    /// The names that were most likely meant: those that hold the text, then those spelt like it.
    pub fn nearest_names(&self, text: &str) -> Vec<&'static str> {
        let word = normalize(text::prefix(text, MAX_COMPARED_BYTES));
        let mut entries: Vec<&Entry> = self.entries.iter().collect();
        entries.sort_by_cached_key(|entry| {
            let lacks_word = !entry.normalized.contains(&word);
            (lacks_word, edit_distance(&entry.normalized, &word))
        });
        let nearest = entries.iter().take(SUGGESTIONS);
        nearest.map(|entry| entry.name).collect()
    }

    fn by_name(&self, word: &str, dropped_prefixes: &[&str]) -> Option<Topic> {
        let word = normalize(word);
        for prefix in dropped_prefixes {
            let whole = format!("{prefix}{word}");
            if let Some(entry) = self.entries.iter().find(|entry| entry.normalized == whole) {
                return Some(entry.topic);
            }
        }
        None
    }
}

/// In lower case, with underscores between its words.
fn normalize(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

/// The fewest slips that turn a name into the word, with or without the name's prefix.
fn edit_distance(name: &str, word: &str) -> Option<usize> {
    DROPPED_BY_PEOPLE
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix))
        .map(|shortened| strsim::damerau_levenshtein(shortened, word))
        .min()
}

fn by_decimal(text: &str) -> Option<Topic> {
    let code = match text.parse::<i32>() {
        Ok(code) => code,
        // A program may print a negative code as an unsigned number.
        Err(_) => text.parse::<u32>().ok()?.cast_signed(),
    };
    Topic::of_code(code)
}

/// The query with this value, or else the error.
fn by_hexadecimal(text: &str) -> Option<Topic> {
    let value = u32::from_str_radix(text.strip_prefix("0x")?, 16).ok()?;
    match all_queries().find(|query| query.value == value) {
        Some(query) => Some(Topic::Query(query)),
        None => Topic::of_code(value.cast_signed()),
    }
}

fn by_label(text: &str) -> Option<Topic> {
    let query = all_queries().find(|query| query.label.trim().eq_ignore_ascii_case(text))?;
    Some(Topic::Query(query))
}

/// The numbers in a line that may be error codes. A positive one is far more often a line number,
/// so it counts only after a word such as `error` or the name of a call.
fn codes_within(line: &str) -> impl Iterator<Item = i32> {
    let code = pattern!(
        r"(?x)
          (?: ^ | [^\w.-] ) (?<negative> -[0-9]+ ) \b
        | (?i: error | code | status | returned | failed | cl[a-z]+ (?:\(\))? ) [\ :=(\#]+
          (?<positive> [0-9]+ ) \b"
    );
    code.captures_iter(line).filter_map(|found| {
        let number = found.name("negative").or(found.name("positive"))?;
        number.as_str().parse().ok()
    })
}

/// The words that have an underscore or a hyphen in them. A plain one would only be prose.
fn compound_words(line: &str) -> impl Iterator<Item = &str> {
    let word = pattern!(r"[A-Za-z]+(?:[_-][A-Za-z0-9]+)+");
    word.find_iter(line).map(|found| found.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_found_under_each_of_its_spellings() {
        let index = Index::new();
        let title = |text| index.topic_called(text).unwrap().title();
        for text in ["-5", "4294967291", "0xfffffffb", "out of resources"] {
            assert_eq!(title(text), "CL_OUT_OF_RESOURCES (-5)");
        }
        for text in ["0x1010", "max-mem-alloc-size", "Max memory allocation"] {
            assert_eq!(title(text), "CL_DEVICE_MAX_MEM_ALLOC_SIZE (0x1010)");
        }
    }

    #[test]
    fn line_numbers_and_versions_are_no_codes() {
        let line = "rocm-6 main.c:46: clFinish() 700, then (-36) and error #999";
        assert_eq!(codes_within(line).collect::<Vec<_>>(), [700, -36, 999]);
    }
}
