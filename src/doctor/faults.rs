//! The findings of `icd-crashes` and `icd-hangs`, which differ only in a verb.

use super::evidence::first_few;
use super::trials::Trials;
use super::{Case, advice};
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
    if fault.library.is_some() {
        let culprit = DriverName {
            registration: fault.registration.clone(),
            library: fault.library.clone(),
        };
        let finding = finding
            .concerning(Subject::Driver(culprit))
            .advise("Update or reinstall that driver.");
        return match &fault.registration {
            Some(source) => finding.fix_all(advice::hide_driver(case, trials, source)),
            None => finding,
        };
    }
    if !matches!(
        fault.call.stage,
        Stage::Loading | Stage::Listing | Stage::Exit
    ) {
        return finding
            .concerning(Subject::LateCall)
            .advise("Update or reinstall that device's driver, and the loader.");
    }
    if let Some(host) = case.host()
        && !host.layers.is_empty()
    {
        let layers = host.layers.join(", ");
        let without_layers = Setting::default().unset("OPENCL_LAYERS");
        return finding
            .saw(format!(
                "each driver passes alone, and these layers are active: {layers}"
            ))
            .advise("Switch the layers off, here and in /etc/OpenCL/layers:")
            .fix_all(advice::set_variables(trials, &without_layers));
    }
    finding
        .saw("no driver shows the fault alone")
        .fix_all(advice::run_with_only(
            case,
            "Give each program one driver:",
            "NAME",
        ))
}
