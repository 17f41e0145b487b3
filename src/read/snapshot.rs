//! clscope's own JSON.

use anyhow::{Result, bail};
use serde::Deserialize;

use super::damage::SOFT_BREAK;
use super::value;
use crate::opencl::{Kind, query};
use crate::report::{Answers, FORMAT, Report, Value};
use crate::text::pattern;

/// A file that is a snapshot and nothing else, or clscope's HTML page, which holds one.
pub fn clean(text: &str) -> Result<Option<Report>> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let in_page = text
        .split_once(r#"id="clscope-snapshot">"#)
        .and_then(|(_, rest)| rest.split_once("</script>"));
    let text = in_page.map_or(text, |(json, _)| json);
    let parsed = serde_json::from_str::<Report>(text);
    let format = parsed
        .as_ref()
        .map(|report| report.format)
        .or_else(|_| serde_json::from_str(text).map(|header: Header| header.format));
    match (parsed, format) {
        (_, Err(_)) => Ok(None),
        (parsed, Ok(format)) => accept(parsed, format).map(Some),
    }
}

/// A snapshot with prose around it, or with its lines wrapped.
pub fn pasted(text: &str) -> Result<Option<Report>> {
    if !text.contains("format") && !text.contains(SOFT_BREAK) {
        return Ok(None);
    }
    let joined = text.replace(SOFT_BREAK, "");
    let Some(found) = pattern!(r#"\{\s*"format"\s*:\s*([^,\s]{1,24})\s*,\s*"(source|platforms)""#)
        .captures(&joined)
    else {
        return Ok(None);
    };
    let json = joined[found.get_match().start()..].replace(['\n', '\t'], " ");
    accept(
        Report::deserialize(&mut serde_json::Deserializer::from_str(&json)),
        found[1].parse().unwrap_or(FORMAT),
    )
    .map(Some)
}

fn accept(parsed: serde_json::Result<Report>, format: u64) -> Result<Report> {
    match parsed {
        _ if format > FORMAT => {
            bail!("this snapshot has format {format}, and a newer clscope is needed to read it")
        }
        _ if format == 0 => bail!("no snapshot has format 0"),
        Err(error) if error.is_eof() => bail!("the snapshot is cut off; ask for the whole file"),
        Err(error) => bail!("the snapshot is damaged: {error}"),
        Ok(mut report) => {
            report.answers_mut().for_each(normalise);
            Ok(report)
        }
    }
}

/// A snapshot that a person wrote may use an alias as a key, or a name such as `GPU` as a value.
fn normalise(answers: &mut Answers) {
    let changes = answers.properties.iter().filter_map(|(name, value)| {
        let query = query(name)?;
        let typed = match value {
            Value::Text(text) if query.kind.is_number() || matches!(query.kind, Kind::Bool) => {
                value::typed(query, text, false)
            }
            _ => None,
        };
        (typed.is_some() || query.name != name)
            .then(|| (name.clone(), query.name, typed.unwrap_or(value.clone())))
    });
    for (written, name, value) in changes.collect::<Vec<_>>() {
        answers.properties.remove(&written);
        answers.set_value(name, value);
    }
}
