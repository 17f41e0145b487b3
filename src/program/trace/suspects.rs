//! Runs `check` on the source of the kernels that may have made a program fail.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use crate::kernel::clang::Clang;
use crate::kernel::{Checked, Checker};
use crate::program::ledger::{Launch, Source};

/// What came of looking at the program behind one launch.
pub struct Inspection {
    pub launch: Launch,
    pub outcome: Inspected,
}

/// Whether the program could be checked.
pub enum Inspected {
    Checked(Checked),
    /// It was made from a binary, or by no recorded call.
    NoSource,
    /// There is no clang, or it does not compile the source.
    Failed(anyhow::Error),
}

/// Each source is checked once, for the first launch that has it.
pub fn inspect(suspects: &[Launch]) -> Vec<Inspection> {
    let mut inspections: Vec<Inspection> = Vec::new();
    for launch in suspects {
        let has_same_source = |earlier: &Inspection| earlier.launch.source == launch.source;
        let outcome = match &launch.source {
            None => Inspected::NoSource,
            Some(_) if inspections.iter().any(has_same_source) => continue,
            Some(source) => check(source).map_or_else(Inspected::Failed, Inspected::Checked),
        };
        let launch = launch.clone();
        inspections.push(Inspection { launch, outcome });
    }
    inspections
}

/// Checks the source under its build's options, as a file named after its program.
fn check(source: &Source) -> Result<Checked> {
    let options = shlex::split(&source.options).unwrap_or_default();
    let flags: Vec<OsString> = options.into_iter().map(OsString::from).collect();
    let checker = Checker {
        clang: Clang::find(None)?,
        flags: &flags,
        target: None,
    };
    let file = format!("{}.cl", source.program);
    let text = String::from_utf8_lossy(&source.text);
    let is_on_disk = false;
    checker.check_text(Path::new(&file), text.trim_end_matches('\0'), is_on_disk)
}
