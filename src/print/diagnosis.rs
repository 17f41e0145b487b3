//! `doctor`'s findings, for people.

use std::fmt::Write;

use super::style::{self, FAINT, GOOD, NUMBER, STRONG, paint};
use crate::doctor::Diagnosis;
use crate::doctor::coverage::Coverage;
use crate::finding::{Finding, Fix, Severity, TrialResult};
use crate::text::escape::{prompt, terminal};
use crate::text::units::counted;
use crate::text::wrapped;

const WIDTH: usize = 100;
const INDENT: usize = 10;

fn headline(finding: &Finding) -> String {
    let style = match finding.severity {
        Severity::Error => style::ERROR,
        Severity::Warning => style::WARNING,
        Severity::Note => NUMBER,
    };
    format!(
        "{}: {}",
        paint(
            style,
            &format!("{}[{}]", finding.severity.name(), finding.id)
        ),
        paint(STRONG, &finding.message)
    )
}

/// Wrapping may bring any word to the start of a line, where a `$` would pass for a command.
fn prose_lines(paragraphs: &[String]) -> Vec<String> {
    let lines = paragraphs
        .iter()
        .flat_map(|prose| wrapped(&terminal(prose), WIDTH - INDENT));
    lines.map(|line| prompt(&line).into_owned()).collect()
}

/// A command is never wrapped, so that it can be copied.
fn fix_lines(fixes: &[Fix]) -> Vec<String> {
    let lines = |fix: &Fix| match fix {
        Fix::Command(_) => vec![format!("  {}", paint(NUMBER, &fix.to_string()))],
        Fix::Tried(TrialResult::Devices(_)) => vec![paint(GOOD, &fix.to_string())],
        Fix::Advice(_) | Fix::Tried(TrialResult::CrashedOrHung) => prose_lines(&[fix.to_string()]),
    };
    fixes.iter().flat_map(lines).collect()
}

fn section(text: &mut String, label: &str, lines: Vec<String>) {
    for (index, line) in lines.iter().enumerate() {
        let label = if index == 0 {
            paint(FAINT, &format!("  {label:<0$}", INDENT - 2))
        } else {
            " ".repeat(INDENT)
        };
        let _ = writeln!(text, "{label}{line}");
    }
}

fn list(text: &mut String, heading: &str, items: &[String]) {
    if !items.is_empty() {
        let _ = writeln!(text, "{}", paint(STRONG, heading));
        items
            .iter()
            .for_each(|item| _ = writeln!(text, "  - {}", terminal(item)));
    }
}

pub fn diagnoses(all: &[Diagnosis], coverage: &Coverage) -> String {
    let mut text = String::new();
    let count = |severity| {
        all.iter()
            .filter(|diagnosis| diagnosis.root.severity == severity)
            .count()
    };
    let is_clear = count(Severity::Note) == all.len();
    for Diagnosis { root, consequences } in all {
        let _ = writeln!(text, "{}", headline(root));
        section(&mut text, "seen", prose_lines(&root.evidence));
        section(&mut text, "means", prose_lines(root.meaning.as_slice()));
        section(
            &mut text,
            "causes",
            prose_lines(
                &consequences
                    .iter()
                    .map(|effect| format!("{} [{}]", effect.message, effect.id))
                    .collect::<Vec<_>>(),
            ),
        );
        section(&mut text, "fix", fix_lines(&root.fix));
        text.push('\n');
    }
    if is_clear {
        let _ = writeln!(text, "{}", paint(GOOD, "No problem found."));
        list(&mut text, "Tested:", &coverage.tested);
    } else {
        let _ = writeln!(
            text,
            "{}, {}.",
            counted(count(Severity::Error), "error"),
            counted(count(Severity::Warning), "warning")
        );
    }
    list(&mut text, "Not checked:", &coverage.not_checked);
    list(&mut text, "Ask the reporter for:", &coverage.ask);
    text
}

/// The overview's line on what is wrong and, where nothing works, what to do.
pub fn hint(all: &[Diagnosis], command: &str, has_devices: bool) -> String {
    let Some(first) = all
        .first()
        .filter(|first| first.root.severity > Severity::Note)
    else {
        return String::new();
    };
    let more = all
        .iter()
        .skip(1)
        .filter(|other| other.root.severity > Severity::Note)
        .count();
    let more = if more > 0 {
        format!(", and {more} more")
    } else {
        String::new()
    };
    let mut text = format!(
        "\n{}{more}; see `{}`\n",
        headline(&first.root),
        terminal(command)
    );
    if !has_devices {
        section(&mut text, "fix", fix_lines(&first.root.fix));
    }
    text
}
