//! A finding about a kernel, with the places in the source that it points to.

use super::ir::debug::Location;
use crate::finding::{About, Finding, Severity};

/// What a compiler would show of a finding: a line, a label under it, and other lines that matter.
#[derive(Clone)]
pub struct Diagnostic {
    /// Its evidence and its place are filled in by `complete_finding`.
    pub finding: Finding,
    pub location: Location,
    /// What is said under the line itself.
    pub label: Option<String>,
    /// Declarations and branches that bear on it.
    pub related: Vec<Remark>,
    /// From the kernel inwards.
    pub callers: Vec<Caller>,
}

/// Words about one place.
#[derive(Clone)]
pub struct Remark {
    pub location: Location,
    pub text: String,
}

/// One function of a call chain.
#[derive(Clone)]
pub struct Caller {
    pub function: String,
    /// Absent for the kernel.
    pub called_at: Option<Location>,
}

impl Diagnostic {
    pub(super) fn new(
        about: &About,
        severity: Severity,
        message: impl Into<String>,
        location: Location,
    ) -> Diagnostic {
        let mut finding = Finding::new(severity, message);
        finding.id = about.id;
        Diagnostic {
            finding,
            location,
            label: None,
            related: Vec::new(),
            callers: Vec::new(),
        }
    }

    pub(super) fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.label = Some(label.into());
        self
    }

    /// Points to another place as well, if that is known.
    pub(super) fn remark(
        mut self,
        location: Option<Location>,
        text: impl Into<String>,
    ) -> Diagnostic {
        if let Some(location) = location {
            let text = text.into();
            self.related.push(Remark { location, text });
        }
        self
    }

    pub(super) fn advise(mut self, advice: impl Into<String>) -> Diagnostic {
        self.finding = self.finding.advise(advice);
        self
    }

    /// How the kernel gets to the place, if that is in another function.
    pub fn call_chain(&self) -> Option<String> {
        if self.callers.len() <= 1 {
            return None;
        }
        let links: Vec<String> = self.callers.iter().map(Caller::describe).collect();
        Some(format!("call chain: {}", links.join(" -> ")))
    }

    /// Every place that it names.
    pub(super) fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let related = self.related.iter_mut().map(|remark| &mut remark.location);
        let calls = self
            .callers
            .iter_mut()
            .flat_map(|caller| &mut caller.called_at);
        related.chain(calls).chain([&mut self.location])
    }

    /// Writes the label and the places into the finding, so that its JSON stands alone.
    pub(super) fn complete_finding(&mut self) {
        let mut evidence = Vec::new();
        if let Some(label) = &self.label {
            evidence.push(label.clone());
        }
        for Remark { location, text } in &self.related {
            evidence.push(format!("{}: {text}", file_and_line(location)));
        }
        if let Some(chain) = self.call_chain() {
            evidence.push(chain);
        }
        let Location { file, line, column } = &self.location;
        self.finding.evidence = evidence;
        self.finding.file = Some(file.to_string_lossy().into_owned());
        self.finding.line = (*line > 0).then_some(*line);
        self.finding.column = (*column > 0).then_some(*column);
    }
}

impl Caller {
    fn describe(&self) -> String {
        match &self.called_at {
            Some(call) => format!("{} (called at {})", self.function, file_and_line(call)),
            None => format!("kernel {}", self.function),
        }
    }
}

fn file_and_line(location: &Location) -> String {
    format!("{}:{}", location.file.display(), location.line)
}
