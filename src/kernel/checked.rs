//! The findings for one source, in the form and the order in which they are shown.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::diagnostic::Diagnostic;
use super::examiner::Findings;
use super::rules::not_checked;
use super::{Location, Sources};
use crate::finding::Severity;

/// What was found in one source file.
pub struct Checked {
    /// In the order of the source.
    pub faults: Vec<Diagnostic>,
    /// How many more were silenced by a comment.
    pub allowed: usize,
    /// How many the file holds.
    pub kernels: usize,
    /// The text of every file that a fault names.
    pub sources: Sources,
}

impl Checked {
    /// A note that belongs to no line: "not checked: {what}", and the remedy.
    pub fn not_checked(what: &str, remedy: &str) -> Checked {
        let note = not_checked::without_place(what, remedy);
        Checked::of_one(note, Sources::new(Path::new(""), ""))
    }

    /// How many of its findings have this severity, as the text shows them.
    pub fn count(&self, severity: Severity) -> usize {
        let shown = self.faults.iter().filter(|fault| !fault.is_folded());
        let severities = shown.map(|fault| fault.finding.severity);
        severities.filter(|found| *found == severity).count()
    }

    /// Adds what a launch of one of its kernels found. That replaces what was found without it on
    /// the same line, and a launch that was executed whole also settles what was left open there.
    pub fn join_launch(mut self, found: Findings, kernel: &str, is_whole: bool) -> Checked {
        let (mut faults, mut allowed) = (Vec::new(), 0);
        for one in found.finish() {
            faults.extend(one.faults);
            allowed += one.allowed;
        }
        for fault in faults.iter_mut().filter(|fault| fault.has_place()) {
            fault.name_files(&mut self.sources);
        }
        let met: HashSet<_> = faults.iter().flat_map(lines_of).collect();
        let stays = |fault: &Diagnostic| {
            let is_settled = is_whole && fault.open_for == [kernel];
            !is_settled && !lines_of(fault).any(|line| met.contains(&line))
        };
        self.faults.retain(stays);
        self.faults.extend(faults);
        // Both may have met what one comment allows.
        self.allowed = self.allowed.max(allowed);
        self.sort();
        self
    }

    pub(super) fn new(file: &Path, text: &str) -> Checked {
        Checked::without_faults(Sources::new(file, text))
    }

    /// The diagnostic is complete, and names its files as `sources` does.
    pub(super) fn of_one(diagnostic: Diagnostic, sources: Sources) -> Checked {
        let mut checked = Checked::without_faults(sources);
        checked.faults.push(diagnostic);
        checked.set_allowed_aside();
        checked
    }

    /// Puts the faults into the form and the order in which they are shown.
    pub(super) fn finish(&mut self) {
        for fault in &mut self.faults {
            fault.name_files(&mut self.sources);
            fault.complete_finding();
        }
        self.sort();

        // A rule reports a line once, at its worst. What has no label is told apart by its message.
        let mut seen = HashSet::new();
        self.faults.retain(|fault| {
            let Location { file, line, .. } = &fault.location;
            let message = match fault.label {
                Some(_) => None,
                None => Some(fault.finding.message.clone()),
            };
            seen.insert((file.clone(), *line, fault.finding.id, message))
        });
        self.set_allowed_aside();
    }

    fn without_faults(sources: Sources) -> Checked {
        Checked {
            faults: Vec::new(),
            allowed: 0,
            kernels: 0,
            sources,
        }
    }

    fn sort(&mut self) {
        self.faults.sort_by_cached_key(|fault| {
            let Location { file, line, .. } = &fault.location;
            (file.clone(), *line, Reverse(fault.finding.severity))
        });
    }

    fn set_allowed_aside(&mut self) {
        let allowed = self
            .faults
            .extract_if(.., |it| it.is_allowed(&self.sources));
        self.allowed = allowed.count();
    }
}

/// The lines that a finding speaks for, each with its id.
fn lines_of(fault: &Diagnostic) -> impl Iterator<Item = (&'static str, PathBuf, u32)> {
    let places = [&fault.location].into_iter().chain(&fault.covers);
    places.map(|place| (fault.finding.id, place.file.clone(), place.line))
}
