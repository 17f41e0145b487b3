//! `check`'s findings, as a compiler shows them.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::finding::Severity;
use crate::kernel::Checked;
use crate::kernel::ir::debug::Location;
use crate::kernel::rules::Fault;
use crate::text::escape::terminal;

/// The line's text, without its indentation or a closing comment.
fn span(source: &str, place: &Location) -> Option<Range<usize>> {
    let mut lines = source.split_inclusive('\n');
    let start: usize = lines
        .by_ref()
        .take(place.line.checked_sub(1)? as usize)
        .map(str::len)
        .sum();
    let line = lines.next()?;
    let code = line.split("//").next().unwrap_or(line).trim_end();
    Some(start + code.len() - code.trim_start().len()..start + code.len())
}

fn render(fault: &Fault, checked: &Checked) -> String {
    let level = match fault.finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(
        level
            .primary_title(terminal(&fault.finding.message))
            .id(fault.finding.id),
    );
    let related = fault
        .related
        .iter()
        .map(|(place, label)| (AnnotationKind::Context, place, label));
    let marks: Vec<_> = [(AnnotationKind::Primary, &fault.location, &fault.label)]
        .into_iter()
        .chain(related)
        .collect();
    let mut files: Vec<_> = marks.iter().map(|(_, place, _)| &place.file).collect();
    files.dedup();
    for file in files {
        // Line by line, so that the spans are those of the escaped text.
        let source: String = checked
            .sources
            .text(file)
            .lines()
            .map(|line| crate::text::escape::terminal_lines(line).into_owned() + "\n")
            .collect();
        let own = marks.iter().filter(|(_, place, _)| place.file == *file);
        let annotations: Vec<_> = own
            .filter_map(|(kind, place, label)| {
                Some(
                    kind.span(span(&source, place)?)
                        .label(terminal(label).into_owned()),
                )
            })
            .collect();
        let path = terminal(&file.to_string_lossy()).into_owned();
        group = match annotations.is_empty() {
            true => group.element(annotate_snippets::Origin::path(path)),
            false => group.element(Snippet::source(source).path(path).annotations(annotations)),
        };
    }
    let notes = fault
        .call_chain()
        .map(|chain| Level::NOTE.message(terminal(&chain).into_owned()));
    let helps = fault
        .finding
        .fix
        .iter()
        .map(|advice| Level::HELP.message(terminal(&advice.to_string()).into_owned()));
    Renderer::styled().render(&[group.elements(notes.into_iter().chain(helps))])
}

pub fn print(checked: &Checked) -> String {
    checked
        .faults
        .iter()
        .map(|fault| render(fault, checked) + "\n\n")
        .collect()
}
