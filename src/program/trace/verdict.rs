//! What a whole trace shows.

use super::{Failure, Launch, Line, Tracer, formats};
use crate::opencl::errors;
use crate::report::Ending;
use crate::text::escape;
use crate::text::units::counted;

/// Signals that a fault raises, unlike those that a user sends.
const FAULT_SIGNALS: [&str; 6] = [
    "SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP",
];

#[derive(Default)]
pub struct Verdict {
    pub calls: u64,
    pub failed: u64,
    pub paragraphs: Vec<String>,
    /// The kernels whose source is worth checking.
    pub suspects: Vec<Launch>,
}

fn in_flight(launches: &[Launch], was_synchronous: bool) -> String {
    let names: Vec<_> = launches
        .iter()
        .map(|launch| format!("`{}`", escape::terminal(&launch.kernel)))
        .collect();
    match &names[..] {
        [] => "No kernel was in flight.".into(),
        [one] => format!("Kernel in flight: {one}."),
        _ if was_synchronous => format!("Kernels in flight: {}.", names.join(", ")),
        _ => format!(
            "Kernels in flight: {}. Run again with --sync to pin down the one.",
            names.join(", ")
        ),
    }
}

fn describe(Failure { line, times, .. }: &Failure) -> String {
    let result = line.result.as_deref().unwrap_or_default();
    let headline = match (&line.cause, line.code.and_then(errors::opencl_error)) {
        (Some(cause), _) if cause.contains('\n') => {
            format!("{result}: {}", escape::terminal_lines(cause))
        }
        (Some(cause), _) => format!("{result}: {}.", escape::terminal(cause)),
        (None, Some(error)) => format!("{result} from {}. In general: {}", line.call, error.causes),
        (None, None) => format!("{result} from {}, which OpenCL does not define.", line.call),
    };
    format!(
        "{headline}\n  in {}{}",
        formats::call(line),
        if *times > 1 {
            format!(", {times} times")
        } else {
            String::new()
        }
    )
}

pub fn judge(
    tracer: &Tracer,
    unfinished: &[Line],
    ending: &Ending,
    was_synchronous: bool,
) -> Verdict {
    let mut verdict = Verdict {
        calls: tracer.calls,
        failed: tracer.failed,
        ..Verdict::default()
    };
    let Verdict {
        paragraphs,
        suspects,
        ..
    } = &mut verdict;
    let end = match ending {
        Ending::Crashed(signal) => format!("The program was ended by {signal}."),
        Ending::Exited(status) => format!("The program ended with status {status}."),
        hung => format!("The program {hung}."),
    };
    if tracer.calls == 0 {
        paragraphs.push(format!(
            "No OpenCL call was seen, which does not show that none failed. The program made none, or its loader found no \
             driver, or it brings a loader without layers. `clscope doctor` checks the drivers. {end}"
        ));
        return verdict;
    }
    let failed = match (tracer.failed, tracer.probing) {
        (0, _) => "none failed".into(),
        (failed, 0) => format!("{failed} failed"),
        (failed, probing) if failed == probing => {
            format!("{failed} failed, only while it looked for devices and their properties")
        }
        (failed, probing) => {
            format!(
                "{failed} failed, {probing} of them while it looked for devices and their properties"
            )
        }
    };
    paragraphs.push(format!(
        "{}; {failed}. {end}",
        counted(tracer.calls as usize, "OpenCL call")
    ));
    let has_succeeded = *ending == Ending::Exited(0);
    let has_crashed =
        matches!(ending, Ending::Crashed(signal) if FAULT_SIGNALS.contains(&signal.as_str()));
    let was_interrupted = matches!(ending, Ending::Crashed(_)) && !has_crashed;
    if let Some(search) = tracer
        .empty_search
        .as_ref()
        .filter(|_| !has_succeeded && !was_interrupted && !tracer.has_context)
    {
        paragraphs.push(format!(
            "It made no context, and its last search for devices gave {}:\n  in {}\n\
             If another platform has a device, `clscope run` hides the empty ones.",
            search.result.as_deref().unwrap_or_default(),
            formats::call(search)
        ));
    }
    if has_succeeded && !tracer.failures.is_empty() {
        paragraphs
            .push("The program may have expected these failures, since it ended well:".into());
    }
    for failure in &tracer.failures {
        paragraphs.push(describe(failure));
        if suspects.is_empty() && !failure.suspects.is_empty() {
            paragraphs.push(format!(
                "A kernel's fault is reported late, like this. {}",
                in_flight(&failure.suspects, was_synchronous)
            ));
            suspects.clone_from(&failure.suspects);
        }
    }
    paragraphs.extend(
        unfinished
            .iter()
            .map(|line| format!("Never returned: {}", formats::call(line))),
    );
    if suspects.is_empty() && (has_crashed || (!has_succeeded && !unfinished.is_empty())) {
        *suspects = tracer
            .processes
            .values()
            .flat_map(|objects| objects.in_flight())
            .collect();
        paragraphs.push(in_flight(suspects, was_synchronous));
        if was_interrupted {
            suspects.clear();
        }
    }
    verdict
}
