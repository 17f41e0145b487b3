//! `check`'s findings as SARIF 2.1.0, for code review systems.

use serde_json::{Value, json};

use crate::kernel::ir::debug::Location;
use crate::kernel::rules::{ALL, Fault};

fn uri(file: &std::path::Path) -> String {
    let path = file
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let escaped: String = path.bytes().map(escape).collect();
    if file.is_absolute() {
        format!("file:///{}", escaped.trim_start_matches('/'))
    } else {
        escaped
    }
}

fn location(place: &Location) -> Value {
    json!({"artifactLocation": {"uri": uri(&place.file)}, "region": {"startLine": place.line.max(1), "startColumn": place.column.max(1)}})
}

fn result(fault: &Fault) -> Value {
    let finding = &fault.finding;
    let fixes: Vec<_> = finding.fix.iter().map(ToString::to_string).collect();
    let parts = std::iter::once(&finding.message)
        .chain(&finding.evidence)
        .chain(&fixes);
    // In a SARIF message, square brackets would make a link.
    let text = |text: &str| json!({"text": text.replace('[', "\\[").replace(']', "\\]")});
    let related = fault
        .related
        .iter()
        .enumerate()
        .map(|(id, (place, label))| json!({"id": id, "physicalLocation": location(place), "message": text(label)}));
    json!({
        "ruleId": finding.id,
        "level": finding.severity,
        "message": text(&parts.cloned().collect::<Vec<_>>().join("\n")),
        "locations": [{"physicalLocation": location(&fault.location)}],
        "relatedLocations": related.collect::<Vec<_>>(),
    })
}

pub fn print(faults: &[&Fault], notices: &[String], is_complete: bool) -> String {
    let rules = ALL.map(|about| json!({"id": about.id, "shortDescription": {"text": about.summary}, "fullDescription": {"text": about.details}}));
    let notices: Vec<_> = notices
        .iter()
        .map(|text| json!({"level": "note", "message": {"text": text}}))
        .collect();
    crate::text::escape::pretty_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "clscope", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": is_complete, "toolExecutionNotifications": notices}],
            "results": faults.iter().map(|fault| result(fault)).collect::<Vec<_>>(),
        }],
    }))
}
