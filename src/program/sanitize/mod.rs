//! Executes a program's launches beside its device, only to watch them.
//!
//! ```text
//! capture -> schedule -> programs -> arguments -> groups -> kernel::Examiner -> Outcome
//! ```
//!
//! `sanitizer` takes each launch along that way. Whatever it leaves out is counted in `Coverage`,
//! and whatever it cannot execute has a `Hindrance`. Bytes that either may have written count as
//! set, so that leaving out makes no false finding.

mod arguments;
mod by_object;
mod coverage;
mod faults;
mod groups;
mod hindrance;
mod interruption;
mod programs;
mod sanitizer;
mod schedule;
mod variables;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::caches;
use super::capture::{self, Ending};
use super::layer::Layer;
use crate::finding::{Finding, Severity};
use crate::kernel::Checked;
use crate::kernel::clang::Clang;
use crate::kernel::execute::Budget;
pub use coverage::{Coverage, Tally};
pub use hindrance::{Hindered, Hindrance};
use sanitizer::Sanitizer;

/// What the user has asked for.
pub struct Options {
    /// Every group of every launch is executed, in place of a sample.
    pub executes_all: bool,
    /// For a whole launch.
    pub budget: Budget,
    /// Only kernels whose names match one of these are executed, unless there is none.
    pub kernels: Vec<glob::Pattern>,
    /// Where faulty launches are saved.
    pub save_folder: Option<PathBuf>,
    /// The program may load binaries from its kernel cache.
    pub keeps_caches: bool,
}

/// What is worth saying while the program still runs.
pub enum News<'a> {
    Found(&'a Finding),
    /// A launch of this kernel has outrun the limit of steps, and the driver is about to get it.
    MayBeEndless(&'a str),
    NotSaved(&'a anyhow::Error),
}

/// What came of a whole run.
pub struct Outcome {
    /// One for each finding of the launches that were executed.
    pub checked: Vec<Checked>,
    /// One for each kernel and cause, in the order in which they were met.
    pub hindered: Vec<Hindered>,
    pub coverage: Coverage,
    /// What to do about a binary that the program has loaded, if its cache was to be hidden.
    pub remedy_for_binary: Option<String>,
    pub ending: Ending,
}

/// Runs a program, given with its arguments, to its end. `folder` is the layer's private one.
pub fn run(
    mut layer: Layer,
    folder: &Path,
    words: &[OsString],
    clang: Clang,
    options: &Options,
    tell: &dyn Fn(News),
) -> Result<Outcome> {
    if !options.keeps_caches {
        layer.add_variables(caches::hide(folder)?);
    }
    let mut sanitizer = Sanitizer::new(clang, options, tell);
    let ending = capture::run(layer, words, &mut sanitizer)?;
    let (checked, hindered, coverage) = sanitizer.finish();
    Ok(Outcome {
        checked,
        hindered,
        coverage,
        remedy_for_binary: (!options.keeps_caches).then(|| caches::remedy_for_binary(words)),
        ending,
    })
}

impl Options {
    fn chooses(&self, kernel: &str) -> bool {
        self.kernels.is_empty() || self.kernels.iter().any(|name| name.matches(kernel))
    }
}

impl Outcome {
    /// How many findings of executed launches have this severity.
    pub fn count_in_launches(&self, severity: Severity) -> usize {
        self.checked.iter().map(|found| found.count(severity)).sum()
    }

    /// How many findings about the program's objects have it.
    pub fn count_in_objects(&self, severity: Severity) -> usize {
        let objects = self.ending.objects.iter();
        objects.filter(|it| it.finding.severity == severity).count()
    }

    pub fn has_error(&self) -> bool {
        self.count_in_launches(Severity::Error) + self.count_in_objects(Severity::Error) > 0
    }
}
