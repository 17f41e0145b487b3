//! `doctor`'s findings, for people.

use std::fmt::Write;

use super::style::{self, FAINT, GOOD, NUMBER, STRONG, paint};
use crate::doctor::Diagnosis;
use crate::doctor::coverage::Coverage;
use crate::finding::{Finding, PROMPT, Severity};
use crate::text::escape::terminal;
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

/// A command is never wrapped, so that it can be copied.
fn section(text: &mut String, label: &str, items: &[String]) {
    let lines = items.iter().flat_map(|item| match item {
        command if command.starts_with(PROMPT) => vec![format!("  {}", paint(NUMBER, command))],
        checked if checked.starts_with("checked: this gives") => vec![paint(GOOD, checked)],
        prose => wrapped(&terminal(prose), WIDTH - INDENT),
    });
    for (index, line) in lines.enumerate() {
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
        section(&mut text, "seen", &root.evidence);
        section(&mut text, "means", root.meaning.as_slice());
        section(
            &mut text,
            "causes",
            &consequences
                .iter()
                .map(|effect| format!("{} [{}]", effect.message, effect.id))
                .collect::<Vec<_>>(),
        );
        section(&mut text, "fix", &root.fix);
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
        section(&mut text, "fix", &first.root.fix);
    }
    text
}
