//! The verdict on a traced program, as paragraphs without colours. `was_synchronous` says that the
//! run had `--sync`, which is then not advised.

use anstream::adapter::strip_str;
use serde_json::json;

use super::call::{call_text, code_name};
use super::foreign::{block, inline, quoted};
use super::{NEVER_STARTED, cause, gaps};
use crate::calls::constants::CL_SUCCESS;
use crate::opencl::errors;
use crate::print::{kernel_faults, objects};
use crate::program::ledger::Launch;
use crate::program::process::shell_status;
use crate::program::sites::Sites;
use crate::program::trace::suspects::{Inspected, Inspection};
use crate::program::trace::verdict::{Remark, Verdict};
use crate::program::trace::{Counts, Failure, Line};
use crate::report::Ending;
use crate::text::escape;
use crate::text::units::counted;

const SANITIZE_ADVICE: &str = "If a kernel is at fault, `clscope sanitize -- PROGRAM` finds the \
    line, with the buffers and arguments of the real launch.";

/// The verdict for a person.
pub fn text_verdict(verdict: &Verdict, was_synchronous: bool) -> String {
    paragraphs(verdict, was_synchronous).join("\n")
}

/// The last line of a JSON log.
pub fn json_verdict(verdict: &Verdict, was_synchronous: bool) -> String {
    let kernels: Vec<&str> = verdict.suspects.iter().map(kernel_name).collect();
    let (alarms, notes): (Vec<_>, Vec<_>) = verdict.objects.iter().partition(|it| it.is_alarm());
    let mut findings = Vec::from_iter(alarms.iter().map(|found| &found.finding));
    for inspection in &verdict.inspections {
        if let Inspected::Checked(checked) = &inspection.outcome {
            findings.extend(checked.faults.iter().map(|fault| &fault.finding));
        }
    }
    findings.extend(notes.iter().map(|found| &found.finding));
    escape::json(&json!({"summary": {
        "calls": verdict.counts.calls,
        "failed": verdict.counts.failed,
        "complete": is_complete(verdict),
        "lost_calls": verdict.gaps.lost.calls,
        "lost_results": verdict.gaps.lost.results,
        "untraced_functions": verdict.blind_spots.fetched_functions,
        "status": shell_status(verdict.status),
        "explanation": paragraphs(verdict, was_synchronous),
        "kernels_in_flight": kernels,
        "findings": findings,
    }}))
}

/// It shows nothing, and says whether the timeline is whole.
pub fn last_timeline_event(verdict: &Verdict) -> String {
    let args = json!({"complete": is_complete(verdict)});
    escape::json(
        &json!({"name": "trace_end", "ph": "M", "pid": 0, "tid": 0, "ts": 0, "args": args}),
    )
}

/// With no call at all, nothing shows that the layer was ever loaded.
fn is_complete(verdict: &Verdict) -> bool {
    verdict.gaps.is_empty() && verdict.blind_spots.is_empty() && verdict.counts.calls > 0
}

fn paragraphs(verdict: &Verdict, was_synchronous: bool) -> Vec<String> {
    if !verdict.was_started && verdict.counts.calls == 0 {
        return vec![NEVER_STARTED.into()];
    }
    let mut paragraphs = vec![format!(
        "{} The program {}.",
        tally(verdict),
        how_it_ended(&verdict.ending)
    )];
    let (alarms, notes): (Vec<_>, Vec<_>) = verdict.objects.iter().partition(|it| it.is_alarm());
    for found in alarms {
        paragraphs.push(strip_str(&objects::text(&found.finding)).to_string());
    }
    for item in &verdict.remarks {
        paragraphs.push(remark(item, &verdict.sites, was_synchronous));
    }
    paragraphs.extend(verdict.inspections.iter().map(inspection));
    if !verdict.suspects.is_empty() {
        paragraphs.push(SANITIZE_ADVICE.into());
    }
    paragraphs.extend(notes.iter().map(|note| objects::line(&note.finding)));
    paragraphs.extend(gaps::describe_blind_spots(&verdict.blind_spots));
    paragraphs.extend(gaps::describe(&verdict.gaps));
    paragraphs
}

fn tally(verdict: &Verdict) -> String {
    let counts = verdict.counts;
    let calls = counted(counts.calls as usize, "OpenCL call");
    if !verdict.gaps.is_empty() {
        return match counts.failed {
            0 => format!("The trace is incomplete: it has {calls}, and may lack one that failed."),
            failed => format!("The trace is incomplete: it has {calls}, of which {failed} failed."),
        };
    }
    if counts.calls == 0 {
        return "No OpenCL call was seen, which does not show that none failed. The program made \
            none, or its loader found no driver, or it brings a loader without layers. \
            `clscope doctor` checks the drivers."
            .into();
    }
    let covers_all = is_complete(verdict) && verdict.status.success();
    format!("{calls}; {}.", failures(counts, covers_all))
}

/// Unless `covers_all`, good news is given only of the calls that were seen.
fn failures(counts: Counts, covers_all: bool) -> String {
    let of_these = if covers_all { "" } else { " of these" };
    let failed = counts.failed;
    let excused = counts.probing + counts.passed_over;
    let excuse = match (counts.probing, counts.passed_over) {
        (_, 0) => "while it looked for devices and their properties",
        (0, _) => "in queries that it went on from",
        _ => "while it looked for devices, or in queries that it went on from",
    };
    if failed == 0 && counts.failed_waits > 0 {
        format!("none{of_these} failed, but a wait that --sync added did")
    } else if failed == 0 {
        format!("none{of_these} failed")
    } else if excused == 0 {
        format!("{failed} failed")
    } else if excused == failed {
        format!("{failed}{of_these} failed, only {excuse}")
    } else {
        format!("{failed} failed, {excused} of them {excuse}")
    }
}

fn how_it_ended(ending: &Ending) -> String {
    match ending {
        Ending::Crashed(signal) => format!("was ended by {signal}"),
        Ending::Exited(status) => format!("ended with status {status}"),
        hung => hung.to_string(),
    }
}

fn remark(remark: &Remark, sites: &Sites, was_synchronous: bool) -> String {
    match remark {
        Remark::FoundNoDevice(search) => format!(
            "It made no context, and its last search for devices gave {}:\n  in {}\n\
             If another platform has a device, `clscope run` hides the empty ones.",
            search.code().map(code_name).unwrap_or_default(),
            call_text(search)
        ),
        Remark::EndedAfterRefusal(query) => format!(
            "Its last query gave {}, and it did not go on:\n  in {}",
            query.code().map(code_name).unwrap_or_default(),
            call_text(query)
        ),
        Remark::FailuresMayBeExpected => {
            "The program may have expected these failures, since it ended well:".into()
        }
        Remark::Failure(Failure { line, times: 1, .. }) => failure(line) + &caller(line, sites),
        Remark::Failure(Failure { line, times, .. }) => {
            format!("{}, {times} times{}", failure(line), caller(line, sites))
        }
        Remark::LateFault(launches) => format!(
            "A kernel's fault is reported late, like this. {}",
            in_flight(launches, was_synchronous)
        ),
        Remark::NeverReturned(line) => {
            format!("Never returned: {}{}", call_text(line), caller(line, sites))
        }
        Remark::MayRelay(ending) => format!(
            "A shell gives that status for a child that {}. \
             How its children ended is not seen, only what was left under way:",
            how_it_ended(ending)
        ),
        Remark::AbortedOutsideCalls => {
            "It was in no OpenCL call, so the host may be at fault: an assertion or an uncaught \
             exception aborts like this. A driver's thread that aborts usually prints why."
                .into()
        }
        Remark::FaultedOutsideCalls {
            has_kernel_in_flight: true,
        } => "On a CPU device a kernel's fault ends a program like this, outside any OpenCL call. \
             So does a fault in the host's own code."
            .into(),
        Remark::FaultedOutsideCalls {
            has_kernel_in_flight: false,
        } => "It was in no OpenCL call, so the host's own code may be at fault.".into(),
        Remark::InFlight(launches) => in_flight(launches, was_synchronous),
        Remark::WentOnFrom(query) => format!(
            "It went on from a failed {}, so the reason for its status may lie elsewhere.",
            query.function.name()
        ),
    }
}

/// A further line that names the call's caller, or nothing if that is not known.
fn caller(line: &Line, sites: &Sites) -> String {
    let location = sites.locate(line.site);
    location.map_or(String::new(), |it| {
        format!("\n  called from {}", inline(&it.to_string()))
    })
}

fn failure(line: &Line) -> String {
    format!("{}\n  in {}", explanation(line), call_text(line))
}

/// The cause where one was shown, and otherwise what the code usually means.
fn explanation(line: &Line) -> String {
    let error = match line.code() {
        // A function that has no code fails with a null address.
        Some(CL_SUCCESS) => "NULL".into(),
        code => code.map(code_name).unwrap_or_default(),
    };
    if let Some(cause) = line.cause.as_deref().map(cause::describe) {
        let full_stop = if cause.contains('\n') { "" } else { "." };
        return format!("{error}: {cause}{full_stop}");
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
    quoted(kernel_name(launch))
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
            let faults = strip_str(&kernel_faults::print(checked)).to_string();
            let faults = faults.trim_end();
            format!("`check` on the program that holds {kernel}:\n\n{faults}")
        }
        Inspected::NoSource => {
            format!("{kernel} was not checked: its program was not made from source")
        }
        Inspected::Failed(error) => format!(
            "{kernel} was not checked:\n{}",
            block(&format!("{error:#}"))
        ),
    }
}
