//! `doctor`'s findings, for people.

use super::style::{self, FAINT, GOOD, NUMBER, STRONG, paint};
use crate::doctor::Diagnosis;
use crate::doctor::coverage::Coverage;
use crate::finding::{Finding, Fix, Severity, TrialResult};
use crate::text::escape::{prompt, terminal};
use crate::text::units::counted;
use crate::text::wrapped;

const WIDTH: usize = 100;
/// The columns that a section's label takes, with the spaces around it.
const INDENT: usize = 10;

/// Each root cause with its evidence and fix, then the verdict and what it covers.
pub fn diagnoses(all: &[Diagnosis], coverage: &Coverage) -> String {
    let mut text = String::new();
    for diagnosis in all {
        text += &finding(&diagnosis.root, &diagnosis.consequences);
    }
    let count = |severity| {
        let roots = all.iter().map(|diagnosis| &diagnosis.root);
        roots.filter(|root| root.severity == severity).count()
    };
    if count(Severity::Note) == all.len() {
        text += &format!("{}\n", paint(GOOD, "No problem found."));
        text += &list("Tested:", &coverage.tested);
    } else {
        let errors = counted(count(Severity::Error), "error");
        let warnings = counted(count(Severity::Warning), "warning");
        text += &format!("{errors}, {warnings}.\n");
    }
    text += &list("Not checked:", &coverage.not_checked);
    text += &list("Ask the reporter for:", &coverage.ask);
    text
}

/// One finding in full, and its consequences by their headlines.
pub fn finding(root: &Finding, consequences: &[Finding]) -> String {
    let consequences: Vec<String> = consequences
        .iter()
        .map(|consequence| format!("{} [{}]", consequence.message, consequence.id))
        .collect();
    let mut text = headline(root) + "\n";
    text += &section("seen", &prose_lines(&root.evidence));
    text += &section("means", &prose_lines(root.meaning.as_slice()));
    text += &section("causes", &prose_lines(&consequences));
    text += &section("fix", &fix_lines(&root.fix));
    text + "\n"
}

/// The overview's line on what is wrong and, where nothing works, what to do. `command` is the one
/// that says more.
pub fn hint(all: &[Diagnosis], command: &str, has_devices: bool) -> String {
    let roots = all.iter().map(|diagnosis| &diagnosis.root);
    let mut problems = roots.filter(|root| root.severity > Severity::Note);
    let Some(gravest) = problems.next() else {
        return String::new();
    };
    let more = match problems.count() {
        0 => String::new(),
        count => format!(", and {count} more"),
    };
    let mut text = format!(
        "\n{}{more}; see `{}`\n",
        headline(gravest),
        terminal(command)
    );
    if !has_devices {
        text += &section("fix", &fix_lines(&gravest.fix));
    }
    text
}

fn headline(finding: &Finding) -> String {
    let style = match finding.severity {
        Severity::Error => style::ERROR,
        Severity::Warning => style::WARNING,
        Severity::Note => NUMBER,
    };
    let tag = format!("{}[{}]", finding.severity.name(), finding.id);
    format!(
        "{}: {}",
        paint(style, &tag),
        paint(STRONG, &finding.message)
    )
}

/// Wrapping may bring any word to the start of a line, where a `$` would pass for a command.
fn prose_lines(paragraphs: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in paragraphs {
        for line in wrapped(&terminal(paragraph), WIDTH - INDENT) {
            lines.push(prompt(&line).into_owned());
        }
    }
    lines
}

fn fix_lines(fixes: &[Fix]) -> Vec<String> {
    let mut lines = Vec::new();
    for fix in fixes {
        let text = fix.to_string();
        match fix {
            // A command is never wrapped, so that it can be copied.
            Fix::Command(_) => lines.push(format!("  {}", paint(NUMBER, &text))),
            Fix::Tried(TrialResult::Devices(_)) => lines.push(paint(GOOD, &text)),
            Fix::Advice(_) | Fix::Tried(TrialResult::CrashedOrHung) => {
                lines.extend(prose_lines(&[text]))
            }
        }
    }
    lines
}

/// The lines in a column, with the label beside the first. Nothing, if there are none.
fn section(label: &str, lines: &[String]) -> String {
    let mut margin = paint(FAINT, &format!("{:INDENT$}", format!("  {label}")));
    let mut text = String::new();
    for line in lines {
        text += &format!("{margin}{line}\n");
        margin = " ".repeat(INDENT);
    }
    text
}

fn list(heading: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut text = paint(STRONG, heading) + "\n";
    for item in items {
        text += &format!("  - {}\n", terminal(item));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_brings_no_foreign_prompt_to_the_start_of_a_line() {
        let padded = format!("the driver a{}$ echo wrapped #", " ".repeat(WIDTH));
        let forged = Finding::new(Severity::Note, "")
            .saw(&padded)
            .advise(&padded);
        let text = finding(&forged.command("id"), &[]);
        let text = anstream::adapter::strip_str(&text).to_string();
        let lines = text.lines().map(str::trim);
        let commands: Vec<_> = lines.filter(|line| line.starts_with('$')).collect();
        assert_eq!(commands, ["$ id"]);
    }
}
