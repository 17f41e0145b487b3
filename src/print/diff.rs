//! Differences, for people.

use std::fmt::Write;

use super::clinfo::value::{self, Words};
use super::style::{ERROR, FAINT, GOOD, STRONG, paint};
use crate::diff::fleet::Group;
use crate::diff::{Change, Difference, Side};
use crate::opencl::{errors, query};
use crate::text::escape::terminal;
use crate::text::units::counted;

const NAMES_SHOWN: usize = 6;

pub fn differences(found: &[Difference], indent: &str) -> String {
    let mut text = String::new();
    // The eight GPUs of a server change alike.
    for alike in found
        .chunk_by(|a, b| a.subject == b.subject && !a.changes.is_empty() && a.changes == b.changes)
    {
        let Difference {
            subject,
            before,
            after,
            changes,
        } = &alike[0];
        let subject = format!("{subject:?}");
        let heading = match (before, after) {
            (Some(gone), None) => paint(ERROR, &format!("- {subject} {gone} is missing")),
            (None, Some(new)) => paint(GOOD, &format!("+ {subject} {new} is new")),
            (Some(old), Some(new)) if old != new => {
                paint(STRONG, &format!("{subject} {old} → {new}"))
            }
            _ => paint(
                STRONG,
                &format!("{subject} {}", before.as_deref().unwrap_or_default()),
            ),
        };
        let others = if alike.len() > 1 {
            format!(", and {} more alike", alike.len() - 1)
        } else {
            String::new()
        };
        let _ = writeln!(text, "{indent}{heading}{others}");
        changes
            .iter()
            .for_each(|found| change(&mut text, found, indent));
    }
    text
}

fn change(text: &mut String, change: &Change, indent: &str) {
    match change {
        Change::Value {
            property,
            before,
            after,
        } => {
            let side = |side: &Side| match (side, query(property)) {
                (Side::Value(known), Some(query)) => Some(value::text(query, known, Words::Human))
                    .filter(|text| !text.is_empty())
                    .unwrap_or("(none)".into()),
                (Side::Value(known), None) => format!("{known:?}"),
                (Side::Failed { error }, _) => format!("fails with {}", errors::describe(*error)),
            };
            let _ = writeln!(
                text,
                "{indent}  {property}: {} → {}",
                terminal(side(before).trim()),
                terminal(side(after).trim())
            );
        }
        Change::List {
            property,
            gained,
            lost,
        } => {
            let _ = writeln!(text, "{indent}  {property}:");
            let lines = gained
                .iter()
                .map(|item| paint(GOOD, &format!("+ {item}")))
                .chain(lost.iter().map(|item| paint(ERROR, &format!("- {item}"))));
            lines.for_each(|line| _ = writeln!(text, "{indent}    {line}"));
        }
    }
}

pub fn groups(groups: &[Group]) -> String {
    let mut text = String::new();
    for (index, group) in groups.iter().enumerate() {
        let count = counted(group.reports.len(), "machine");
        // Every odd machine is named, since those are what the user came for.
        let (heading, shown) = match (index, groups.len()) {
            (0, 1) => (format!("{count}, all identical:"), NAMES_SHOWN),
            (0, _) => (format!("{count} in the largest group:"), NAMES_SHOWN),
            _ => (format!("{count} unlike it:"), usize::MAX),
        };
        let names = group
            .reports
            .iter()
            .take(shown)
            .cloned()
            .collect::<Vec<_>>()
            .join(", ");
        let more = group
            .reports
            .len()
            .checked_sub(shown)
            .filter(|more| *more > 0)
            .map_or(String::new(), |more| {
                paint(FAINT, &format!(" and {more} more"))
            });
        let _ = writeln!(
            text,
            "{}{} {}{more}",
            if index > 0 { "\n" } else { "" },
            paint(STRONG, &heading),
            terminal(&names)
        );
        text += &differences(&group.differences, "  ");
    }
    text
}
