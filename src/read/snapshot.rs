//! clscope's own JSON, as it was written or as it was pasted:
//!
//! ```text
//! {"format": 1, "platforms": [{"properties": {"CL_PLATFORM_NAME": "Acme"}, "devices": []}]}
//! ```
//!
//! A text that is no snapshot gives `None`. One that is, and cannot be read, gives an error.

use anyhow::{Result, bail};
use serde::Deserialize;

use super::scan::SOFT_BREAK;
use super::value::{self, Notation};
use crate::opencl::{self, Kind, Query};
use crate::report::{Answers, FORMAT, Report, Value};
use crate::text::pattern;

/// What a snapshot has in every format.
#[derive(Deserialize)]
struct Header {
    format: u64,
}

/// Reads a file that is a snapshot and nothing else, or clscope's HTML page, which holds one.
pub fn clean(text: &str) -> Result<Option<Report>> {
    let json = json_in_page(text).unwrap_or(text);
    let parsed = serde_json::from_str::<Report>(json);
    let format = match &parsed {
        Ok(report) => report.format,
        Err(_) => match serde_json::from_str::<Header>(json) {
            Ok(header) => header.format,
            Err(_) => return Ok(None),
        },
    };
    accept(parsed, format).map(Some)
}

fn json_in_page(html: &str) -> Option<&str> {
    let (_, from_json) = html.split_once(r#"id="clscope-snapshot">"#)?;
    let (json, _) = from_json.split_once("</script>")?;
    Some(json)
}

/// Reads a snapshot with prose around it, or with its lines wrapped.
pub fn pasted(text: &str) -> Result<Option<Report>> {
    if !text.contains("format") && !text.contains(SOFT_BREAK) {
        return Ok(None);
    }
    let joined = text.replace(SOFT_BREAK, "");
    let opening =
        pattern!(r#"\{\s*"format"\s*:\s*(?<format>[^,\s]{1,24})\s*,\s*"(?:source|platforms)""#);
    let Some(found) = opening.captures(&joined) else {
        return Ok(None);
    };
    // Wrapping may have broken a string, in which JSON allows no line break.
    let json = joined[found.get_match().start()..].replace(['\n', '\t'], " ");
    // Unlike `from_str`, this does not mind text after the value.
    let parsed = Report::deserialize(&mut serde_json::Deserializer::from_str(&json));
    let format = found["format"].parse().unwrap_or(FORMAT);
    accept(parsed, format).map(Some)
}

/// The format is judged first, since a newer one explains any error in parsing.
fn accept(parsed: serde_json::Result<Report>, format: u64) -> Result<Report> {
    if format > FORMAT {
        bail!("this snapshot has format {format}, and a newer clscope is needed to read it");
    }
    if format == 0 {
        bail!("no snapshot has format 0");
    }
    let mut report = match parsed {
        Ok(report) => report,
        Err(error) if error.is_eof() => bail!("the snapshot is cut off; ask for the whole file"),
        Err(error) => bail!("the snapshot is damaged: {error}"),
    };
    report.answers_mut().for_each(normalise);
    Ok(report)
}

/// A snapshot that a person wrote may have an alias as a key, or a name such as `GPU` as a value.
fn normalise(answers: &mut Answers) {
    let mut corrections = Vec::new();
    for (key, written) in &answers.properties {
        let Some(query) = opencl::query(key) else {
            continue;
        };
        let typed = from_words(query, written);
        if typed.is_some() || key != query.name {
            let value = typed.unwrap_or_else(|| written.clone());
            corrections.push((key.clone(), query, value));
        }
    }
    for (key, query, value) in corrections {
        answers.properties.remove(&key);
        answers.set_value(query, value);
    }
}

/// The number or flag that is meant, where a text stands in place of one.
fn from_words(query: &Query, written: &Value) -> Option<Value> {
    match written {
        Value::Text(text) if query.kind.is_number() || matches!(query.kind, Kind::Bool) => {
            value::typed(query, text, Notation::Raw)
        }
        _ => None,
    }
}
