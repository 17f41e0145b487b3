//! `check`'s findings, as a compiler shows them: the source line, underlined, with notes and help.
//! Everything that comes from the source is escaped for the terminal.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::finding::Severity;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::{Checked, Location, Sources};
use crate::text::escape;

/// A line to underline, and the words under it.
struct Underline<'d> {
    kind: AnnotationKind,
    location: &'d Location,
    label: &'d str,
}

/// Each finding, with an empty line after it.
pub fn print(checked: &Checked) -> String {
    let mut text = String::new();
    for fault in &checked.faults {
        text += &render(fault, &checked.sources);
        text += "\n\n";
    }
    text
}

fn render(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let finding = &diagnostic.finding;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(escaped(&finding.message));
    let mut group = Group::with_title(title.id(finding.id));

    let underlines = underlines(diagnostic);
    let mut files: Vec<_> = underlines.iter().map(|line| &line.location.file).collect();
    files.dedup();
    for file in files {
        group = group.element(excerpt(file, sources.text(file), &underlines));
    }
    if let Some(chain) = diagnostic.call_chain() {
        group = group.element(Level::NOTE.message(escaped(&chain)));
    }
    for fix in &finding.fix {
        group = group.element(Level::HELP.message(escaped(&fix.to_string())));
    }
    Renderer::styled().render(&[group])
}

/// The finding's own line first.
fn underlines(diagnostic: &Diagnostic) -> Vec<Underline<'_>> {
    let mut underlines = vec![Underline {
        kind: AnnotationKind::Primary,
        location: &diagnostic.location,
        label: diagnostic.label.as_deref().unwrap_or_default(),
    }];
    for remark in &diagnostic.related {
        underlines.push(Underline {
            kind: AnnotationKind::Context,
            location: &remark.location,
            label: &remark.text,
        });
    }
    underlines
}

/// The underlined lines of one file, or only its name if it has none of them.
fn excerpt(file: &Path, text: &str, underlines: &[Underline]) -> Element<'static> {
    // Escaping moves bytes, so it comes before the spans are measured.
    let mut source = String::new();
    for line in text.lines() {
        source += &escape::terminal_lines(line);
        source.push('\n');
    }
    let mut annotations = Vec::new();
    for underline in underlines {
        if underline.location.file == file
            && let Some(span) = code_on_line(&source, underline.location.line)
        {
            annotations.push(underline.kind.span(span).label(escaped(underline.label)));
        }
    }
    let path = escaped(&file.to_string_lossy());
    if annotations.is_empty() {
        return Origin::path(path).into();
    }
    let snippet = Snippet::source(source).path(path);
    snippet.annotations(annotations).into()
}

/// The bytes of a line, without its indentation or a closing comment.
fn code_on_line(source: &str, number: u32) -> Option<Range<usize>> {
    let lines_before = number.checked_sub(1)? as usize;
    let mut lines = source.split_inclusive('\n');
    let start: usize = lines.by_ref().take(lines_before).map(str::len).sum();
    let line = lines.next()?;
    let code = line.split_once("//").map_or(line, |(code, _)| code);
    let code = code.trim_end();
    let indentation = code.len() - code.trim_start().len();
    Some(start + indentation..start + code.len())
}

fn escaped(text: &str) -> String {
    escape::terminal(text).into_owned()
}
