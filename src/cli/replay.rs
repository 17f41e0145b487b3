//! `clscope replay`: starts a program on the devices of a report, in place of this machine's.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::input::Timeout;
use super::{BAD_INPUT, DONE, input, terminal, warnings};
use crate::host::{DEFAULT_PLATFORM_VARIABLE, Surroundings};
use crate::print;
use crate::probe::Plan;
use crate::program::caches;
use crate::program::process::{ensure_supported, shell_status};
use crate::program::replay::imitation::prepare;
use crate::program::replay::{self, DriverFiles, fault, filling, settings};
use crate::program::run::device_pattern::{DevicePattern, matching};
use crate::report::Report;
use crate::script::Fault;
use crate::text::units::counted;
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
    tell_of_missing_parts(&report, &name);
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
        let prepared = prepare(&mut report, &machine, real)?;
        for line in print::replay::opening(&name, &real, &prepared.devices) {
            terminal::say(&line);
        }
        imitation = Some(prepared.imitation);
    }
    fill_and_tell(&mut report, &name);
    if std::env::var_os(DEFAULT_PLATFORM_VARIABLE).is_some() {
        terminal::say(&format!(
            "unsetting {DEFAULT_PLATFORM_VARIABLE}; the report's first platform is the default"
        ));
    }
    tell_of_own_files(&arguments.program);
    let status = replay::run(
        &report,
        imitation.as_ref(),
        arguments.fault,
        &arguments.program,
        terminal::say,
    )?;
    Ok(shell_status(status))
}

/// Fills in what the report of this name lacks, and says which of the guesses may matter.
fn fill_and_tell(report: &mut Report, name: &str) {
    let gaps = filling::Gaps::of(report);
    let filled = filling::fill(report);
    if filled > 0 {
        let values = counted(filled, "value");
        let mut line = format!("filled in {values} that {name} lacks, as usual for such a device");
        if !gaps.decisive.is_empty() {
            line += "; guesses that a program may decide by: ";
            line += &gaps.decisive.join(", ");
        }
        terminal::say(&line);
    }
}

fn tell_of_missing_parts(report: &Report, name: &str) {
    let gaps = filling::Gaps::of(report);
    if gaps.lacks_platforms {
        terminal::say(&format!(
            "{name} does not get as far as a platform, so the program finds none"
        ));
    }
    if !gaps.without_devices.is_empty() {
        terminal::say(&format!(
            "{name} does not list the devices of {}; each \"{}\" is made up",
            gaps.without_devices.join(", "),
            filling::STAND_IN
        ));
    }
    if let Some(query) = gaps.unfinished {
        terminal::say(&format!(
            "{name} ends within {query}; what looks cut off there is guessed"
        ));
    }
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

/// Says which of the user's caches and settings cannot be kept from the program, and which it gets
/// only as a copy.
fn tell_of_own_files(program: &[OsString]) {
    for cache in caches::exposed_to(program) {
        terminal::say(&format!(
            "{} keeps kernels in {}, which replay cannot hide: it may load your own, and store \
             ones that your device cannot run; move them aside for this run",
            cache.keeper,
            cache.folder.display()
        ));
    }
    match settings::of_darktable_in(program) {
        Some(settings::Darktable::Copied { too_large }) => {
            terminal::say(
                "darktable gets a copy of its settings and library, for this run only; \
                 any new folder of settings that the command makes goes with it",
            );
            for file in too_large {
                let file = file.display();
                terminal::say(&format!(
                    "{file} is too large to copy, so it starts without"
                ));
            }
        }
        Some(settings::Darktable::Exposed(folder)) => terminal::say(&format!(
            "darktable will store what it thinks of the replayed devices in {}, and may switch \
             OpenCL off there; give --configdir a copy, if those are your own settings",
            folder.display()
        )),
        None => {}
    }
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
