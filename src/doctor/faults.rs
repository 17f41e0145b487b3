//! The findings of `icd-crashes` and `icd-hangs`, which differ only in a verb.

use super::evidence::first_few;
use super::trials::{Goal, Trials};
use super::{Case, advice, removal};
use crate::finding::{DriverName, Finding, Severity, Subject};
use crate::report::{Ending, Fault, Setting, Stage};

/// How a call failed to return.
#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    /// The process was killed by a signal, or the driver ended it.
    Crash,
    Hang,
}

impl FaultKind {
    fn of(fault: &Fault) -> FaultKind {
        match fault.ending {
            Ending::Hung(_) => FaultKind::Hang,
            Ending::Crashed(_) | Ending::Exited(_) => FaultKind::Crash,
        }
    }

    fn verb(self) -> &'static str {
        match self {
            FaultKind::Crash => "crashes",
            FaultKind::Hang => "hangs",
        }
    }
}

/// One finding for each driver with faults of this kind, and one for those that have no culprit.
pub fn findings(case: &Case, trials: &mut Trials, kind: FaultKind) -> Vec<Finding> {
    let all = case.report.faults.iter();
    let mut faults: Vec<&Fault> = all.filter(|fault| FaultKind::of(fault) == kind).collect();
    faults.sort_by_key(|fault| &fault.library);
    let mut findings = Vec::new();
    for of_one_driver in faults.chunk_by(|a, b| a.library == b.library) {
        let finding = describe(of_one_driver, kind);
        findings.push(add_fix(finding, of_one_driver[0], case, trials));
    }
    findings
}

fn describe(faults: &[&Fault], kind: FaultKind) -> Finding {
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
    let culprit = match &first.library {
        Some(library) => format!("the driver {library}"),
        None => "OpenCL".into(),
    };
    let message = format!("{culprit} {} in {}", kind.verb(), first.call);
    Finding::new(severity, message)
        .saw_all(first_few(faults.iter().map(ToString::to_string)))
        .saw_all(first.log.iter().map(|line| format!("logged: {line}")))
        .means(meaning)
}

fn add_fix(finding: Finding, fault: &Fault, case: &Case, trials: &mut Trials) -> Finding {
    let is_while_listing = matches!(fault.call.stage, Stage::Loading | Stage::Listing);
    let goal = if is_while_listing {
        Goal::Listing
    } else {
        Goal::BeyondListing
    };
    if fault.library.is_some() {
        let culprit = DriverName {
            registration: fault.registration.clone(),
            library: fault.library.clone(),
        };
        let finding = finding
            .concerning(Subject::Driver(culprit))
            .advise("Update or reinstall that driver.");
        return match &fault.registration {
            Some(source) => finding.fix_all(removal::hide(case, trials, source, goal)),
            None => finding,
        };
    }

    let finding = if is_while_listing {
        finding.saw("no driver shows the fault alone")
    } else {
        finding
            .concerning(Subject::LateCall)
            .saw("the fault could not be traced to one driver")
    };
    match case.host() {
        Some(host) if !host.layers.is_empty() => {
            let without_layers = Setting::default().unset("OPENCL_LAYERS");
            let advice = if host.is_linux() {
                "Switch the layers off, here and in /etc/OpenCL/layers:"
            } else {
                "Switch the layers off."
            };
            finding
                .saw(format!(
                    "these layers are active: {}",
                    host.layers.join(", ")
                ))
                .advise(advice)
                .fix_all(advice::assignments(case, &without_layers))
                .fix_all(trials.result_for(&without_layers, goal))
        }
        _ => finding
            .advise("Update the drivers and the loader.")
            .fix_all(advice::run_with_only(
                case,
                "Until then, give each program one driver:",
                "NAME",
            )),
    }
}
