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

impl Inspection {
    pub fn is_clean(&self) -> bool {
        matches!(&self.outcome, Inspected::Checked(checked) if checked.faults.is_empty())
    }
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
    let flags = standard_options(&source.options);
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

/// Keeps the options that OpenCL defines. To clang, another may mean to write a file or load one.
fn standard_options(options: &str) -> Vec<OsString> {
    const TAKE_A_VALUE: [&str; 3] = ["-D", "-U", "-I"];
    let mut kept = Vec::new();
    let mut words = shlex::Shlex::new(options);
    while let Some(word) = words.next() {
        if TAKE_A_VALUE.contains(&word.as_str()) {
            kept.extend(words.next().map(|value| (word + &value).into()));
        } else if word.starts_with("-cl-") || TAKE_A_VALUE.iter().any(|flag| word.starts_with(flag))
        {
            kept.push(word.into());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clang_gets_only_the_standards_options() {
        let options = "-D A=1 -save-temps -I 'my lib' -o x -cl-std=CL2.0 @more -Xclang -load -DB";
        assert_eq!(
            standard_options(options),
            ["-DA=1", "-Imy lib", "-cl-std=CL2.0", "-DB"]
        );
    }
}
