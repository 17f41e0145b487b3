//! The verdict on a traced program, as paragraphs without colours. `was_synchronous` says that the
//! run had `--sync`, which is then not advised.

use serde_json::json;

use super::call::{call_text, code_name};
use super::cause;
use crate::opencl::errors;
use crate::print::kernel_faults;
use crate::program::ledger::Launch;
use crate::program::process::shell_status;
use crate::program::trace::suspects::{Inspected, Inspection};
use crate::program::trace::verdict::{Remark, Verdict};
use crate::program::trace::{Counts, Failure, Line};
use crate::report::Ending;
use crate::text::escape;
use crate::text::units::counted;

/// The verdict for a person.
pub fn text_verdict(verdict: &Verdict, was_synchronous: bool) -> String {
    paragraphs(verdict, was_synchronous).join("\n")
}

/// The last line of a JSON log.
pub fn json_verdict(verdict: &Verdict, was_synchronous: bool) -> String {
    let kernels: Vec<&str> = verdict.suspects.iter().map(kernel_name).collect();
    let mut findings = Vec::new();
    for inspection in &verdict.inspections {
        if let Inspected::Checked(checked) = &inspection.outcome {
            findings.extend(checked.faults.iter().map(|fault| &fault.finding));
        }
    }
    escape::json(&json!({"summary": {
        "calls": verdict.counts.calls,
        "failed": verdict.counts.failed,
        "status": shell_status(verdict.status),
        "explanation": paragraphs(verdict, was_synchronous),
        "kernels_in_flight": kernels,
        "findings": findings,
    }}))
}

fn paragraphs(verdict: &Verdict, was_synchronous: bool) -> Vec<String> {
    let mut paragraphs = vec![format!(
        "{} {}",
        tally(verdict.counts),
        ending(&verdict.ending)
    )];
    for item in &verdict.remarks {
        paragraphs.push(remark(item, was_synchronous));
    }
    paragraphs.extend(verdict.inspections.iter().map(inspection));
    paragraphs
}

fn tally(counts: Counts) -> String {
    const LOOKING: &str = "while it looked for devices and their properties";
    if counts.calls == 0 {
        return "No OpenCL call was seen, which does not show that none failed. The program made \
            none, or its loader found no driver, or it brings a loader without layers. \
            `clscope doctor` checks the drivers."
            .into();
    }
    let calls = counted(counts.calls as usize, "OpenCL call");
    let Counts {
        failed, probing, ..
    } = counts;
    if failed == 0 {
        format!("{calls}; none failed.")
    } else if probing == 0 {
        format!("{calls}; {failed} failed.")
    } else if probing == failed {
        format!("{calls}; {failed} failed, only {LOOKING}.")
    } else {
        format!("{calls}; {failed} failed, {probing} of them {LOOKING}.")
    }
}

fn ending(ending: &Ending) -> String {
    match ending {
        Ending::Crashed(signal) => format!("The program was ended by {signal}."),
        Ending::Exited(status) => format!("The program ended with status {status}."),
        hung => format!("The program {hung}."),
    }
}

fn remark(remark: &Remark, was_synchronous: bool) -> String {
    match remark {
        Remark::FoundNoDevice(search) => format!(
            "It made no context, and its last search for devices gave {}:\n  in {}\n\
             If another platform has a device, `clscope run` hides the empty ones.",
            search.code().map(code_name).unwrap_or_default(),
            call_text(search)
        ),
        Remark::FailuresMayBeExpected => {
            "The program may have expected these failures, since it ended well:".into()
        }
        Remark::Failure(Failure { line, times: 1, .. }) => failure(line),
        Remark::Failure(Failure { line, times, .. }) => format!("{}, {times} times", failure(line)),
        Remark::LateFault(launches) => format!(
            "A kernel's fault is reported late, like this. {}",
            in_flight(launches, was_synchronous)
        ),
        Remark::NeverReturned(line) => format!("Never returned: {}", call_text(line)),
        Remark::InFlight(launches) => in_flight(launches, was_synchronous),
    }
}

fn failure(line: &Line) -> String {
    format!("{}\n  in {}", explanation(line), call_text(line))
}

/// The cause where one was shown, and otherwise what the code usually means.
fn explanation(line: &Line) -> String {
    let error = line.code().map(code_name).unwrap_or_default();
    if let Some(cause) = line.cause.as_deref().map(cause::describe) {
        if cause.contains('\n') {
            return format!("{error}: {}", escape::terminal_lines(&cause));
        }
        return format!("{error}: {}.", escape::terminal(&cause));
    }
    let function = line.function.name();
    match line.code().and_then(errors::opencl_error) {
        Some(known) => format!("{error} from {function}. In general: {}", known.causes),
        None => format!("{error} from {function}, which OpenCL does not define."),
    }
}

fn kernel_name(launch: &Launch) -> &str {
    launch.function.as_deref().unwrap_or("(unnamed)")
}

fn quoted_kernel(launch: &Launch) -> String {
    format!("`{}`", escape::terminal(kernel_name(launch)))
}

fn in_flight(launches: &[Launch], was_synchronous: bool) -> String {
    let names: Vec<String> = launches.iter().map(quoted_kernel).collect();
    let names = names.join(", ");
    match launches {
        [] => "No kernel was in flight.".into(),
        [_] => format!("Kernel in flight: {names}."),
        _ if was_synchronous => format!("Kernels in flight: {names}."),
        _ => format!("Kernels in flight: {names}. Run again with --sync to pin down the one."),
    }
}

fn inspection(Inspection { launch, outcome }: &Inspection) -> String {
    let kernel = quoted_kernel(launch);
    match outcome {
        Inspected::Checked(checked) if checked.faults.is_empty() => format!(
            "`check` finds no fault in the source of {kernel}; \
             it cannot see an index that leaves a buffer."
        ),
        Inspected::Checked(checked) => {
            let faults = anstream::adapter::strip_str(&kernel_faults::print(checked)).to_string();
            let faults = faults.trim_end();
            format!("`check` on the program that holds {kernel}:\n\n{faults}")
        }
        Inspected::NoSource => {
            format!("{kernel} was not checked: its program was not made from source")
        }
        Inspected::Failed(error) => format!(
            "{kernel} was not checked: {}",
            escape::terminal_lines(&format!("{error:#}"))
        ),
    }
}
