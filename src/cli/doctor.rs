use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::input::{self, Source};
use super::{DONE, FOUND, terminal};
use crate::doctor::coverage::{Coverage, coverage};
use crate::doctor::examine::{doctor_plan, examine};
use crate::doctor::{self, Case};
use crate::finding::{Finding, Severity};
use crate::host::{self, Surroundings};
use crate::print;
use crate::report::Report;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope doctor                                Why does OpenCL not work here?
  clscope doctor --from paste.txt               The same, for somebody's pasted report
  sudo clscope doctor --pid $(pidof -s boinc)   It works in a shell, but not in the service
  clscope doctor --no-run --expect good.json    A scheduler's health check

The exit status is 1 if a finding has severity `error`.")]
pub struct Arguments {
    /// Examine the files below this folder, such as an image or a chroot, and load no driver
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Build and launch nothing, for a busy machine
    #[arg(long)]
    no_run: bool,
    /// Also fail on a device that this report has and the machine lacks
    #[arg(long, value_name = "REPORT")]
    expect: Option<PathBuf>,
    /// Judge with this process's environment and groups
    #[arg(long, value_name = "N")]
    pid: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

#[derive(Serialize)]
struct Verdict<'a> {
    findings: Vec<&'a Finding>,
    #[serde(flatten)]
    coverage: &'a Coverage,
}

pub fn run(arguments: Arguments, outer: Source) -> Result<u8> {
    let source = arguments.source.or(outer);
    let expected = arguments.expect.as_deref().map(input::load).transpose()?;
    let surroundings = arguments
        .root
        .as_deref()
        .map_or(Ok(Surroundings::own()), Surroundings::below)?;
    let surroundings = match arguments.pid {
        Some(pid) => surroundings.of_process(pid)?,
        None => surroundings,
    };
    let is_image = arguments.root.is_some();
    anyhow::ensure!(
        !is_image || source.from.is_some() || expected.is_none(),
        "--root lists no devices, so --expect needs --from as well"
    );
    let report = match &source.from {
        Some(path) if is_image || arguments.pid.is_some() => Report {
            host: Some(host::facts(&surroundings, true)),
            trials: Vec::new(),
            ..input::load(path)?
        },
        Some(path) => input::load(path)?,
        None if is_image => Report {
            host: Some(host::facts(&surroundings, true)),
            ..Report::default()
        },
        None => source.timeout.probing(surroundings, |prober| {
            examine(prober, &doctor_plan(!arguments.no_run))
        })?,
    };
    let case = Case::new(
        &report,
        !is_image || source.from.is_some(),
        expected.as_ref(),
    );
    let (diagnoses, coverage) = (
        doctor::diagnose(&case),
        coverage(&case, source.from.is_some()),
    );
    let findings = doctor::flatten(&diagnoses);
    let status = if findings
        .iter()
        .any(|finding| finding.severity == Severity::Error)
    {
        FOUND
    } else {
        DONE
    };
    match arguments.json {
        true => terminal::show_plain(&crate::text::escape::pretty_json(&Verdict {
            findings,
            coverage: &coverage,
        }))?,
        false => terminal::show(&print::diagnosis::diagnoses(&diagnoses, &coverage))?,
    }
    Ok(status)
}
