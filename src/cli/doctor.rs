//! `clscope doctor`

mod answer;
mod evidence;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::input::{Source, parse_seconds};
use super::terminal;
use crate::doctor::coverage::Coverage;
use crate::doctor::{self, Case, Complaint, Requirement};
use crate::finding::{Finding, Fix};
use crate::host::Surroundings;
use crate::print;
use crate::program::observe::{Wording, observe};
use crate::program::process::{NotStarted, ensure_supported};
use answer::{Answer, Form};
use evidence::Evidence;

/// Keeps these options out of the way of somebody who only wants a diagnosis.
const GATE: &str = "For scripts and schedulers";

#[derive(clap::Args, Clone)]
#[command(after_help = "\
Examples:
  clscope doctor                       Why does OpenCL not work here?
  clscope doctor -- ./my-program       Why does this program fail?
  clscope doctor --from log.txt        What is behind this message?
  sudo clscope doctor --pid 1234       Why does only the service fail?
  clscope doctor --require 'count>=2'  Can this machine take the job?
  clscope doctor --expect good.json    Has it lost a device?

A program is run once, with its output on standard error. End a window
or a service with Ctrl-C, and kill it with a second one. One that a
driver holds for --timeout, as it lists devices or makes a context,
is killed.

The exit status is 1 if a finding has severity `error`.")]
pub struct Arguments {
    /// Examine the files below this folder, such as an image or a chroot, and load no driver
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Judge with this process's environment, rights and files
    #[arg(long, value_name = "N")]
    pid: Option<u32>,
    /// Make no context and launch nothing, for a busy machine; a fault that only those show passes
    #[arg(long)]
    no_run: bool,
    /// Also fail on a device that this report has and the machine lacks, or has with less
    #[arg(long, value_name = "REPORT", help_heading = GATE)]
    expect: Option<PathBuf>,
    /// Also fail unless enough working devices meet all these terms, with commas between them:
    /// count>=2 (by default 1), type=gpu, vendor=nvidia, name=H200, memory>=16GiB, opencl>=2.0,
    /// fp64, fp16, images, an extension, or a numeric query as in CL_DEVICE_LOCAL_MEM_SIZE>=48KiB
    #[arg(long, value_name = "TERMS", help_heading = GATE)]
    require: Vec<Requirement>,
    /// End after this long at most, with an error that says what was slow
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = GATE)]
    deadline: Option<Duration>,
    #[command(flatten)]
    form: Form,
    #[command(flatten)]
    source: Source,
    /// Run this program with its arguments, and judge what it meets
    #[arg(last = true, conflicts_with_all = ["root", "pid", "expect", "require", "deadline", "from"])]
    program: Vec<OsString>,
}

pub fn run(mut arguments: Arguments, outer: Source) -> Result<u8> {
    arguments.source = arguments.source.or(outer);
    if !arguments.program.is_empty() {
        return judge_program(&arguments);
    }
    let is_second_hand = arguments.source.from.is_some();
    if let Some(flag) = arguments.flag_that_needs_devices() {
        ensure!(
            arguments.root.is_none() || is_second_hand,
            "--root lists no devices, so {flag} needs --from as well"
        );
    }
    let evidence = evidence::gather(&arguments)?;
    let requirement = Requirement::joined(&arguments.require);
    let case = case_of(&arguments, &evidence, requirement.as_ref())?;
    let diagnoses = doctor::diagnose(&case);
    let findings = doctor::flatten(&diagnoses);
    let coverage = if is_second_hand {
        Coverage::of_second_hand(&case, &findings)
    } else {
        Coverage::of(&case, &findings)
    };

    let status = arguments.form.deliver(&Answer {
        case: &case,
        complaint: Complaint::of(&case, &diagnoses),
        diagnoses: &diagnoses,
        coverage,
    })?;
    if evidence.has_other_root {
        warn_of_foreign_commands(&arguments, &findings);
    }
    Ok(status)
}

impl Arguments {
    fn flag_that_needs_devices(&self) -> Option<&'static str> {
        if self.expect.is_some() {
            Some("--expect")
        } else {
            (!self.require.is_empty()).then_some("--require")
        }
    }
}

fn case_of<'a>(
    arguments: &Arguments,
    evidence: &'a Evidence,
    requirement: Option<&'a Requirement>,
) -> Result<Case<'a>> {
    let report = &evidence.report;
    if let Some(overrun) = &evidence.overrun {
        let mut case = Case::of_image(report);
        case.overrun = Some(overrun);
        return Ok(case);
    }
    // No driver is asked from an image, or for a process that no worker can stand in for.
    if arguments.source.from.is_none() && report.source.clscope.is_none() {
        if let Some(flag) = arguments.flag_that_needs_devices() {
            bail!("no driver can be run as that process, so {flag} has no devices to compare");
        }
        return Ok(Case::of_image(report));
    }
    let mut case = Case::of_report(report);
    case.expected = evidence.expected.as_ref();
    case.requirement = requirement;
    Ok(case)
}

fn judge_program(arguments: &Arguments) -> Result<u8> {
    ensure_supported("doctor -- PROGRAM")?;
    ensure!(
        arguments.source.from.is_none(),
        "a program runs on this machine, so --from cannot stand beside one"
    );
    let wording = Wording {
        call: print::trace::call_text,
        cause: print::trace::describe_cause,
    };
    // The status that other commands have for this is no status of `doctor`'s.
    let as_bad_usage = |error: anyhow::Error| match error.downcast::<NotStarted>() {
        Ok(not_started) => anyhow!("{not_started}"),
        Err(other) => other,
    };
    let timeout = arguments.source.timeout;
    let limit = timeout.probing(Surroundings::unwatched(), |prober| prober.timeout);
    let (seen, _programs_files) =
        observe(&arguments.program, limit, wording, terminal::say).map_err(as_bad_usage)?;
    let (report, run) = timeout.probing(Surroundings::unwatched(), |prober| {
        doctor::program::examine_program(prober, seen, !arguments.no_run)
    })?;

    let mut case = Case::of_report(&report);
    case.program = Some(&run);
    let diagnoses = doctor::diagnose(&case);
    arguments.form.deliver(&Answer {
        case: &case,
        complaint: doctor::program::complaint(&case, &diagnoses),
        diagnoses: &diagnoses,
        coverage: Coverage::of(&case, &doctor::flatten(&diagnoses)),
    })
}

/// A fix for an image or a container names paths that this machine has too. Pasted into this shell,
/// it would change a driver that works.
fn warn_of_foreign_commands(arguments: &Arguments, findings: &[&Finding]) {
    let mut fixes = findings.iter().flat_map(|finding| &finding.fix);
    if !fixes.any(|fix| matches!(fix, Fix::Command(_))) {
        return;
    }
    let place = match &arguments.root {
        Some(root) => root.display().to_string(),
        None => "that process's container or sandbox".to_owned(),
    };
    terminal::say(&format!(
        "unless a fix says otherwise, its commands are to be run inside {place}, and not here"
    ));
}
