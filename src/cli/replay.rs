//! `clscope replay`: starts a program on the devices of a report, in place of this machine's.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::input::Timeout;
use super::{BAD_INPUT, DONE, input, terminal, warnings};
use crate::host::{DEFAULT_PLATFORM_VARIABLE, Surroundings};
use crate::print;
use crate::probe::Plan;
use crate::program::caches;
use crate::program::process::{ensure_supported, shell_status};
use crate::program::replay::filling::Gaps;
use crate::program::replay::imitation::prepare;
use crate::program::replay::{self, DriverFiles, fault, filling, settings};
use crate::program::run::device_pattern::{DevicePattern, matching};
use crate::report::Report;
use crate::script::Fault;
use crate::text::{escape, joined};

#[derive(clap::Args)]
#[command(after_help = "\
Without --on, the program can list and prepare, and its first launch fails. With
it, launches run, and what the reported device would refuse is refused.

Examples:
  clscope replay paste.txt -- hashcat -I
  clscope replay paste.txt --on 0:0 -- ./my-program
  clscope replay gpu.json --fault clCreateContext=-5 -- ./my-program")]
pub struct Arguments {
    /// A snapshot or a pasted report
    report: PathBuf,
    /// Have this real device compute, under the reported limits: P:D as in the overview, a PCI
    /// address, or part of the name of a device, platform or driver file, in any case
    #[arg(long, value_name = "D", value_parser = DevicePattern::parse, conflicts_with = "install")]
    on: Option<DevicePattern>,
    /// Plant a fault, such as clCreateContext=-5
    #[arg(long, value_name = "CALL=ACTION", value_parser = fault::parse, long_help = fault::HELP)]
    fault: Vec<Fault>,
    /// Run nothing and fill in nothing; write the driver as this .icd file, with its library
    /// beside it
    #[arg(long, value_name = "FILE.icd", conflicts_with = "program")]
    install: Option<PathBuf>,
    /// Let --install replace files that clscope did not write
    #[arg(long, requires = "install", conflicts_with = "program")]
    force: bool,
    #[command(flatten)]
    timeout: Timeout,
    /// The program and its arguments
    #[arg(last = true, required_unless_present = "install")]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments, outer: Timeout) -> Result<u8> {
    let mut report = input::load(&arguments.report)?;
    if let Some(icd_file) = &arguments.install {
        let files = DriverFiles::named_after(icd_file)?;
        if !arguments.force {
            ensure_nothing_is_lost(&files)?;
        }
        replay::install(&report, arguments.fault, &files)?;
        return Ok(DONE);
    }
    ensure_supported("replay")?;
    let name = input::name_of(&arguments.report);
    say_each(print::replay::missing_parts(&name, &Gaps::of(&report)));
    let mut imitation = None;
    if let Some(pattern) = &arguments.on {
        let machine = survey(&report, arguments.timeout.or(outer))?;
        let real = match matching(std::slice::from_ref(pattern), &machine) {
            Ok(devices) => devices[0],
            Err(no_match) => {
                terminal::say_in_lines(&print::run::no_match(&no_match));
                return Ok(BAD_INPUT);
            }
        };
        let prepared = prepare(&mut report, &machine, real).context(name.clone())?;
        say_each(print::replay::opening(&name, &real, &prepared.devices));
        imitation = Some(prepared.imitation);
    }
    // What was borrowed from a real device is no longer a gap.
    let gaps = Gaps::of(&report);
    let filled = filling::fill(&mut report);
    say_each(print::replay::filled(&name, filled, &gaps));
    if std::env::var_os(DEFAULT_PLATFORM_VARIABLE).is_some() {
        terminal::say(&format!(
            "unsetting {DEFAULT_PLATFORM_VARIABLE}; the report's first platform is the default"
        ));
    }
    say_each(
        caches::exposed_to(&arguments.program)
            .iter()
            .map(print::replay::exposed_cache),
    );
    if let Some(darktable) = settings::of_darktable_in(&arguments.program) {
        say_each(print::replay::settings(&darktable));
    }
    let status = replay::run(
        &report,
        imitation.as_ref(),
        arguments.fault,
        &arguments.program,
        terminal::say,
    )?;
    Ok(shell_status(status))
}

fn say_each(lines: impl IntoIterator<Item = String>) {
    lines.into_iter().for_each(|line| terminal::say(&line));
}

/// Lists this machine's devices. Image formats take a context, so they are asked for only if the
/// report has some to compare.
fn survey(report: &Report, timeout: Timeout) -> Result<Report> {
    let plan = Plan {
        image_formats: report.devices().any(|it| it.image_formats.is_some()),
        ..Plan::default()
    };
    let machine = timeout.probing(Surroundings::unwatched(), |prober| prober.survey(&plan))?;
    warnings::warn_of_drivers(&machine);
    Ok(machine)
}

fn ensure_nothing_is_lost(files: &DriverFiles) -> Result<()> {
    let foreign = files.foreign();
    let paths = joined(foreign.iter().map(|path| path.display()), ", ");
    ensure!(
        foreign.is_empty(),
        "--install would replace what clscope did not write: {}; \
         choose another name, or add --force",
        escape::terminal(&paths)
    );
    Ok(())
}
