//! The values in clinfo's JSON. Each function takes the flattened text that follows a key.

use super::Field;
use crate::opencl::{Kind, Query, Version};
use crate::read::scan::flatten;
use crate::read::value::{self, Notation};
use crate::report::{Answer, NameVersion, QueueFamily, Value};
use crate::text::pattern;

/// The string literal with which the text starts, with its quotes.
fn string_literal(text: &str) -> Option<&str> {
    Some(pattern!(r#"^"(?:[^"\\]|\\.)*""#).find(text)?.as_str())
}

/// The text without the string with which it may start.
pub fn after_string(text: &str) -> &str {
    &text[string_literal(text).map_or(0, str::len)..]
}

/// The string with which the text starts. One that is no valid JSON is taken as it stands.
pub fn string(text: &str) -> Option<String> {
    let literal = string_literal(text)?;
    match serde_json::from_str::<String>(literal) {
        Ok(unescaped) => Some(flatten(&unescaped)),
        Err(_) => Some(flatten(literal.trim_matches('"'))),
    }
}

/// The strings of the list with which the text starts.
pub fn strings(text: &str) -> Vec<String> {
    let mut strings = Vec::new();
    let mut rest = text.strip_prefix('[').unwrap_or_default();
    loop {
        rest = rest.trim_start_matches([' ', ',']);
        let Some(string) = string(rest) else {
            return strings;
        };
        strings.push(string);
        rest = after_string(rest);
    }
}

/// The answer to a query. A failure is a string, whatever the query's type.
pub fn answer(query: &'static Query, field: &Field, text: &str) -> Option<Answer> {
    let Some(string) = string(text) else {
        return unquoted_value(query, field, text).map(Answer::of);
    };
    match value::placeholder(query, &string) {
        Some(failure) => Some(failure.answer),
        None => value::typed(query, &string, Notation::Raw).map(Answer::of),
    }
}

fn unquoted_value(query: &Query, field: &Field, text: &str) -> Option<Value> {
    match query.kind {
        Kind::NameVersions => list(name_versions(text)?, text, Value::NameVersions),
        Kind::QueueFamilies => list(queue_families(text)?, text, Value::QueueFamilies),
        Kind::Strings => Some(value::strings(strings(text))),
        _ if text.starts_with('{') => raw_member(text).map(Value::from),
        _ if text.starts_with('[') => array(query, text),
        // The text ends inside the value.
        _ if field.is_open_ended() && !text.contains([',', '}']) => None,
        Kind::Text => None,
        _ => value::typed(query, text, Notation::Raw),
    }
}

/// A list without items is empty only if it is written so.
fn list<T>(items: Vec<T>, text: &str, variant: fn(Vec<T>) -> Value) -> Option<Value> {
    if items.is_empty() && pattern!(r"^[\[{] ?[\]}]").is_match(text) {
        return Some(Value::EMPTY_LIST);
    }
    value::list(items, variant)
}

/// An array of numbers or names. Tools that pass JSON on may have turned `8` into `8.0`.
fn array(query: &Query, text: &str) -> Option<Value> {
    let (items, _) = text.split_once(']')?;
    let quote_or_zero_fraction = pattern!(r#""|\.0+\b"#);
    let items = quote_or_zero_fraction.replace_all(items, "");
    value::typed(query, items.trim_end_matches(['[', ' ']), Notation::Raw)
}

/// The number in `{ "raw" : 4, …`, as a version or a bit field has it. Some releases put spaces
/// inside the key's quotes.
fn raw_member(text: &str) -> Option<u64> {
    let member = pattern!(r#"" ?raw ?" ?: ?"?(?<number>[0-9]+)(?:\.0+)?[ ,}"]"#);
    value::group_number(&member.captures(text)?, "number")
}

/// Members such as `"cl_khr_icd" : { "raw" : 4194304, … }`. If one cannot be read, none counts.
fn name_versions(text: &str) -> Option<Vec<NameVersion>> {
    let member = pattern!(r#""(?<key>[^"]*)" ?: ?(?<object>\{[^{}]*\})"#);
    let mut items = Vec::new();
    for found in member.captures_iter(text) {
        let version = raw_member(&found["object"])?;
        // clscope appends the version to a key that would not be unique.
        let suffix = format!(" {}", Version::unpack(version));
        let name = found["key"].trim_end_matches(&suffix).to_owned();
        items.push(NameVersion { name, version });
    }
    Some(items)
}

/// Members whose objects hold a count and two bit fields. If one cannot be read, none counts.
fn queue_families(text: &str) -> Option<Vec<QueueFamily>> {
    let member = pattern!(r#""(?<key>[^"]*)" ?: ?\{(?<body>(?:[^{}]*\{[^{}]*\}){2}[^{}]*)\}"#);
    let mut families = Vec::new();
    for found in member.captures_iter(text) {
        let body = &found["body"];
        let (_, count) = body.split_once(r#""count""#)?;
        // clinfo spells this key "proprerties".
        let (_, properties) = body.split_once(r#""propre"#)?;
        let (_, capabilities) = body.split_once(r#""capabilities""#)?;
        families.push(QueueFamily {
            name: found["key"].to_owned(),
            count: value::number(count.trim_start_matches([' ', ':', '"']))?,
            properties: raw_member(properties)?,
            capabilities: raw_member(capabilities)?,
        });
    }
    Some(families)
}
