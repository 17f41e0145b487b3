//! clscope's own JSON, as it was written or as it was pasted:
//!
//! ```text
//! {"format": 1, "platforms": [{"properties": {"CL_PLATFORM_NAME": "Acme"}, "devices": []}]}
//! ```
//!
//! A text that is no snapshot gives `None`. One that is, and cannot be read, gives an error.

use anyhow::{Result, bail};
use serde::Deserialize;

use super::limits::{Tally, check_json};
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

/// A snapshot that is part of a text.
pub struct Embedded {
    pub report: Report,
    /// The text before it and after it.
    pub around: String,
}

/// Reads a text that is a snapshot and nothing else.
pub fn clean(json: &str) -> Result<Option<Report>> {
    if !json.trim_start().starts_with('{') {
        return Ok(None);
    }
    let header = || serde_json::from_str::<Header>(json).ok();
    if let Err(too_large) = check_json(json) {
        // Other JSON may be as large as it likes, since it is not parsed.
        return header().map_or(Ok(None), |_| Err(too_large));
    }
    let parsed = serde_json::from_str::<Report>(json);
    let format = match &parsed {
        Ok(report) => report.format,
        Err(_) => match header() {
            Some(header) => header.format,
            None => return Ok(None),
        },
    };
    accept(parsed, format).map(Some)
}

const SNAPSHOT_IN_PAGE: &str = r#"id="clscope-snapshot">"#;

/// Reads the snapshot that clscope's HTML page holds.
pub fn in_page(text: &str) -> Result<Option<Embedded>> {
    let Some((up_to_json, from_json)) = text.split_once(SNAPSHOT_IN_PAGE) else {
        return Ok(None);
    };
    let Some((json, after_json)) = from_json.split_once("</script>") else {
        return Ok(None);
    };
    let Some(report) = clean(json)? else {
        return Ok(None);
    };
    // The page's own tables have clinfo's labels.
    let (before, _) = up_to_json.rsplit_once("<!DOCTYPE").unwrap_or_default();
    let (_, after) = after_json.split_once("</html>").unwrap_or_default();
    let around = format!("{before}\n\n{after}");
    Ok(Some(Embedded { report, around }))
}

/// Reads a snapshot with other text around it, or with its lines wrapped.
pub fn pasted(text: &str) -> Result<Option<Embedded>> {
    if !text.contains("format") && !text.contains(SOFT_BREAK) {
        return Ok(None);
    }
    let joined = text.replace(SOFT_BREAK, "");
    let Some((start, format)) = opening(&joined) else {
        return Ok(None);
    };
    // Wrapping may have broken a string, in which JSON allows no line break.
    let json = joined[start..].replace(['\n', '\t'], " ");
    check_json(&json)?;
    // Unlike `from_str`, this does not mind text after the value.
    let mut values = serde_json::Deserializer::from_str(&json).into_iter::<Report>();
    let report = accept(values.next().expect("an object opens here"), format)?;
    let after = &joined[start + values.byte_offset()..];
    let around = format!("{}\n\n{after}", &joined[..start]);
    Ok(Some(Embedded { report, around }))
}

/// Whether the text holds a snapshot, be it damaged or cut off.
pub fn is_in(text: &str) -> bool {
    opening(text).is_some()
}

/// Where the first snapshot begins, and its format.
fn opening(text: &str) -> Option<(usize, u64)> {
    // A tool that sorts keys puts `drivers` or `faults` first.
    let opening = pattern!(
        r#"(?x)\{\s*(?:
            "format"\s*:\s*(?<format>[^,\s]{1,24})\s*,\s*"(?:source|platforms|host|loader|log)"
          | "drivers"\s*:\s*\[\s*\{\s*"(?:alone|library)"
          | "faults"\s*:\s*\[\s*\{\s*"call"
        )"#
    );
    let found = opening.captures(text)?;
    let format = value::group_number(&found, "format").unwrap_or(FORMAT);
    Some((found.get_match().start(), format))
}

/// The format is judged first, since a newer one explains any error in parsing.
fn accept(parsed: serde_json::Result<Report>, format: u64) -> Result<Report> {
    judge_format(format)?;
    let mut report = match parsed {
        Ok(report) => report,
        Err(error) if error.is_eof() => bail!("the snapshot is cut off; ask for the whole file"),
        Err(error) => bail!("the snapshot is damaged: {error}"),
    };
    judge_format(report.format)?;
    report.answers_mut().for_each(normalise);
    Tally::of(&report).check()?;
    Ok(report)
}

fn judge_format(format: u64) -> Result<()> {
    if format > FORMAT {
        bail!("this snapshot has format {format}, and a newer clscope is needed to read it");
    }
    if format == 0 {
        bail!("no snapshot has format 0");
    }
    Ok(())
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
