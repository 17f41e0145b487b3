//! What `sanitize` prints: the findings, the notes on what could not be executed, and how much was.

mod notes;
mod summary;

use serde_json::json;

use super::{kernel_faults, sarif};
use crate::finding::Finding;
use crate::kernel::Checked;
use crate::kernel::diagnostic::Diagnostic;
use crate::program::process::shell_status;
use crate::program::sanitize::{Options, Outcome};
use crate::text::{escape, joined};
pub use summary::headline;

/// For a person. It may hold colours.
pub fn text(outcome: &Outcome, options: &Options) -> String {
    let notes = notes::all(outcome);
    let checked = outcome.checked.iter().chain(&notes);
    let mut text: String = checked.map(kernel_faults::print).collect();
    text += &summary::table(&outcome.coverage);
    let remarks = summary::remarks(outcome, options);
    for line in [headline(outcome)].iter().chain(&remarks) {
        text += &format!("{}\n", escape::terminal(line));
    }
    text
}

pub fn json(outcome: &Outcome, options: &Options) -> String {
    let notes = notes::all(outcome);
    let faults = faults(outcome, &notes);
    let findings: Vec<&Finding> = faults.iter().map(|fault| &fault.finding).collect();
    escape::pretty_json(&json!({
        "findings": findings,
        "coverage": outcome.coverage,
        "complete": summary::is_complete(outcome),
        "remarks": summary::remarks(outcome, options),
        "status": shell_status(outcome.ending.status),
    }))
}

/// A note with no place becomes a notice, since review systems refuse a result that has none.
pub fn sarif(outcome: &Outcome, options: &Options) -> String {
    let notes = notes::all(outcome);
    let mut notices = vec![headline(outcome)];
    notices.extend(summary::remarks(outcome, options));
    let (placed, placeless): (Vec<_>, Vec<_>) = faults(outcome, &notes)
        .into_iter()
        .partition(|fault| fault.has_place());
    notices.extend(placeless.iter().map(|note| {
        let Finding { message, fix, .. } = &note.finding;
        format!("{message}\n{}", joined(fix, "\n"))
    }));
    let has_checked = outcome.coverage.total.groups_checked > 0;
    sarif::print(&placed, &notices, has_checked)
}

/// One line, for the moment at which it is found.
pub fn early_word(finding: &Finding) -> String {
    let place = finding.file.iter().cloned();
    let place = joined(place.chain(finding.line.map(|line| line.to_string())), ":");
    let severity = finding.severity.name();
    format!("{place}: {severity}[{}]: {}", finding.id, finding.message)
}

fn faults<'o>(outcome: &'o Outcome, notes: &'o [Checked]) -> Vec<&'o Diagnostic> {
    let checked = outcome.checked.iter().chain(notes);
    checked.flat_map(|program| &program.faults).collect()
}
