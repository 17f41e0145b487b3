//! How much was executed, what was not, and how the program ended. Nothing skipped is called clean.

use crate::finding::Severity;
use crate::kernel::build::NO_FILE_PREFIX;
use crate::print::trace::{NEVER_STARTED, code_name, describe_gaps};
use crate::probe::ending_of;
use crate::program::capture::Ending;
use crate::program::sanitize::{Coverage, Options, Outcome, Tally};
use crate::report::Ending as End;
use crate::text::units::counted;
use crate::text::{escape, joined};

/// The sum of the findings, in one line.
pub fn headline(outcome: &Outcome) -> String {
    let errors = outcome.count_in_objects(Severity::Error);
    let warnings = outcome.count_in_objects(Severity::Warning);
    let of_launches = headline_of_launches(outcome);
    if errors + warnings == 0 {
        return of_launches;
    }
    let (errors, warnings) = (counted(errors, "error"), counted(warnings, "warning"));
    format!("Objects: {errors}, {warnings}. Kernels: {of_launches}")
}

/// "1 error, 0 warnings in 8 of 40 launches, 64 of 4096 groups."
fn headline_of_launches(outcome: &Outcome) -> String {
    let total = &outcome.coverage.total;
    let errors = outcome.count_in_launches(Severity::Error);
    let warnings = outcome.count_in_launches(Severity::Warning);
    match (total.launches, outcome.coverage.launches_never_run) {
        (0, 0) => return "Nothing was checked: no launch was seen.".into(),
        (0, _) => return "Nothing was checked: no launch ran.".into(),
        _ => {}
    }
    let extent = format!(
        "{} of {}, {} of {}",
        total.launches_checked,
        launches(total.launches),
        total.groups_checked,
        groups(total.groups)
    );
    if total.groups_checked == 0 && errors + warnings == 0 {
        return format!("Nothing was checked: {extent}.");
    }
    let mut headline = format!(
        "{}, {} in {extent}",
        counted(errors, "error"),
        counted(warnings, "warning")
    );
    let allowed = outcome.checked.iter().map(|program| program.allowed).sum();
    if allowed > 0 {
        headline += &format!("; {} allowed by a comment", counted(allowed, "finding"));
    }
    headline + "."
}

/// A row for each kernel and an empty line, or nothing if there is none.
pub fn table(coverage: &Coverage) -> String {
    if coverage.kernels.is_empty() {
        return String::new();
    }
    let mut rows = vec![["Kernel", "Launches checked", "Groups checked"].map(String::from)];
    for kernel in &coverage.kernels {
        let tally = &kernel.tally;
        rows.push([
            escape::terminal(&kernel.name).into_owned(),
            format!("{} of {}", tally.launches_checked, tally.launches),
            format!("{} of {}", tally.groups_checked, tally.groups),
        ]);
    }
    let [first, second, third] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or(0)
    });
    let line = |[name, launches, groups]: &[String; 3]| {
        format!("{name:first$}  {launches:>second$}  {groups:>third$}\n")
    };
    rows.iter().map(line).collect::<String>() + "\n"
}

/// Whether every group that the program launched is known to have been checked, with no note.
pub fn is_complete(outcome: &Outcome) -> bool {
    let total = &outcome.coverage.total;
    total.launches > 0
        && total.groups_checked == total.groups
        && outcome.count_in_launches(Severity::Note) == 0
        && unseen(&outcome.ending).is_empty()
}

/// The sentences that follow the headline. Foreign text in them is not yet escaped.
pub fn remarks(outcome: &Outcome, options: &Options) -> Vec<String> {
    let Outcome {
        coverage, ending, ..
    } = outcome;
    if !ending.was_started && !ending.was_layer_loaded {
        return vec![NEVER_STARTED.into()];
    }
    let mut remarks = omissions(&coverage.total, options);
    // A released object may have ended the program as it launched, or before.
    let has_misuse = outcome.count_in_objects(Severity::Error) > 0;
    if coverage.total.launches + coverage.launches_never_run == 0 && !has_misuse {
        remarks.push(why_no_launch(ending).into());
    }
    remarks.extend(unseen(ending));
    remarks.extend(failures(outcome));
    remarks.extend(how_it_ended(outcome));
    if options.save_folder.is_none() && has_fault_in_no_file(outcome) {
        remarks.push(
            "A <source …> is text that the program gave the driver; --save DIR writes it to a file."
                .into(),
        );
    }
    remarks
}

fn has_fault_in_no_file(outcome: &Outcome) -> bool {
    let faults = outcome.checked.iter().flat_map(|program| &program.faults);
    let mut files = faults
        .filter(|fault| fault.finding.severity != Severity::Note)
        .filter_map(|fault| fault.finding.file.as_ref());
    files.any(|file| file.starts_with(NO_FILE_PREFIX))
}

fn omissions(total: &Tally, options: &Options) -> Vec<String> {
    let on_left_out = if options.executes_all {
        "a signal cut the execution short"
    } else {
        "--all executes every one"
    };
    let on_not_chosen = if total.groups_not_chosen == total.groups {
        "--kernel matches none of the kernels that were launched"
    } else {
        "--kernel names other kernels"
    };
    let by_cause = [
        (total.groups_left_out, "Left out", on_left_out),
        (total.groups_not_chosen, "Not chosen", on_not_chosen),
        (
            total.groups_not_executable,
            "Not executable",
            "the notes say why",
        ),
    ];
    let sentence = |(count, label, hint)| format!("{label}: {}; {hint}.", groups(count));
    let occurred = by_cause.into_iter().filter(|(count, _, _)| *count > 0);
    occurred.map(sentence).collect()
}

fn why_no_launch(ending: &Ending) -> &'static str {
    if ending.was_layer_loaded {
        "The program used OpenCL, but launched no kernel. If it fell back to its own code, \
         `clscope doctor -- PROGRAM` says why."
    } else {
        "No OpenCL call was seen. The program made none, or its loader found no driver, or it \
         brings a loader without layers, or it dropped OPENCL_LAYERS. `clscope doctor -- PROGRAM` \
         tells which."
    }
}

/// Where there may have been more launches.
fn unseen(ending: &Ending) -> Vec<String> {
    let mut remarks = describe_gaps(&ending.gaps);
    if ending.has_left_a_process && !ending.gaps.is_outlived {
        remarks.push("Not seen: any launches of a process that outlived the program.".into());
    }
    if !ending.unseen_launchers.is_empty() {
        remarks.push(format!(
            "Not seen: any launches through the functions that the program fetched by address: {}.",
            joined(&ending.unseen_launchers, ", ")
        ));
    }
    remarks
}

fn failures(outcome: &Outcome) -> Vec<String> {
    let mut remarks = Vec::new();
    let never_run = outcome.coverage.launches_never_run;
    if never_run > 0 {
        remarks.push(format!(
            "Not counted: {} that the driver refused or never ran.",
            launches(never_run)
        ));
    }
    if let Some(failure) = &outcome.ending.first_failure {
        let of_kernel = failure.kernel.as_ref().map(|name| format!(" of `{name}`"));
        remarks.push(format!(
            "{}{} failed with {}; `clscope trace --errors -- PROGRAM` explains failed calls.",
            failure.function.name(),
            of_kernel.unwrap_or_default(),
            code_name(failure.code)
        ));
    }
    remarks
}

fn how_it_ended(outcome: &Outcome) -> Option<String> {
    match ending_of(outcome.ending.status) {
        End::Exited(0) | End::Hung(_) => None,
        End::Exited(status) => Some(format!("The program ended with status {status}.")),
        End::Crashed(signal) => Some(format!("The program was ended by {signal}.")),
    }
}

pub(super) fn launches(count: u64) -> String {
    counted(count as usize, "launch")
}

fn groups(count: u64) -> String {
    counted(count as usize, "group")
}
