//! Findings for crashes and hangs, which differ only in a verb.

use super::Case;
use super::advice::{apply, hide};
use super::case::at_most;
use super::family::Family;
use crate::finding::{Finding, Severity};
use crate::report::{Fault, Setting, Stage};

impl Case<'_> {
    /// One for each driver with such faults.
    pub fn fault_findings(&self, is_meant: fn(&Fault) -> bool, verb: &str) -> Vec<Finding> {
        let mut faults: Vec<_> = self
            .report
            .faults
            .iter()
            .filter(|fault| is_meant(fault))
            .collect();
        faults.sort_by_key(|fault| &fault.library);
        faults
            .chunk_by(|a, b| a.library == b.library)
            .map(|faults| self.finding_for(faults, verb))
            .collect()
    }

    fn finding_for(&self, faults: &[&Fault], verb: &str) -> Finding {
        let first = faults[0];
        let (severity, meaning) = match first.call.stage {
            Stage::Exit => (
                Severity::Warning,
                "Work gets done, but programs do not end cleanly.",
            ),
            Stage::Loading | Stage::Listing => (
                Severity::Error,
                "Every OpenCL program loads every driver, so this takes the other platforms with it.",
            ),
            _ => (
                Severity::Error,
                "A program that makes this call does not get past it.",
            ),
        };
        let culprit = first
            .library
            .as_ref()
            .map_or("OpenCL".into(), |library| format!("the driver {library}"));
        let finding = Finding::new(severity, format!("{culprit} {verb} in {}", first.call))
            .saw_all(at_most(faults.iter().map(ToString::to_string)))
            .saw_all(first.log.iter().map(|line| format!("logged: {line}")))
            .means(meaning);
        let layers = self.host().map_or(&[][..], |host| &host.layers);
        match (&first.library, &first.registration) {
            (Some(library), source) => finding
                .advise("Update or reinstall that driver.")
                .fix_all(source.iter().flat_map(|source| hide(self, source)))
                .about(Family::of_library(library).topics()),
            // No driver was named, and a fault this late hides no platform.
            (None, _)
                if !matches!(
                    first.call.stage,
                    Stage::Loading | Stage::Listing | Stage::Exit
                ) =>
            {
                finding
                    .advise("Update or reinstall that device's driver, and the loader.")
                    .about(["one call"])
            }
            (None, _) if !layers.is_empty() => finding
                .saw(format!(
                    "each driver passes alone, and these layers are active: {}",
                    layers.join(", ")
                ))
                .advise("Switch the layers off, here and in /etc/OpenCL/layers:")
                .fix_all(apply(self, &Setting::default().unset("OPENCL_LAYERS"))),
            (None, _) => finding
                .saw("no driver shows the fault alone")
                .advise("Give each program one driver:")
                .command("clscope run --only NAME -- PROGRAM"),
        }
    }
}
