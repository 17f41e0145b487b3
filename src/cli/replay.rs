//! `clscope replay`: starts a program on the devices of a report, in place of this machine's.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{DONE, input, terminal};
use crate::host::DEFAULT_PLATFORM_VARIABLE;
use crate::program::caches;
use crate::program::process::{ensure_supported, shell_status};
use crate::program::replay::{self, DriverFiles, fault, filling, settings};
use crate::report::Report;
use crate::script::Fault;
use crate::text::units::counted;
use crate::text::{escape, joined};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope replay paste.txt -- hashcat -I
  clscope replay gpu.json --fault clCreateContext=-5 -- ./my-program")]
pub struct Arguments {
    /// A snapshot or a pasted report
    report: PathBuf,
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
    /// The program and its arguments
    #[arg(last = true, required_unless_present = "install")]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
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
    fill_and_tell(&mut report, &input::name_of(&arguments.report));
    if std::env::var_os(DEFAULT_PLATFORM_VARIABLE).is_some() {
        terminal::say(&format!(
            "unsetting {DEFAULT_PLATFORM_VARIABLE}; the report's first platform is the default"
        ));
    }
    tell_of_own_files(&arguments.program);
    let status = replay::run(&report, arguments.fault, &arguments.program)?;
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
            terminal::say("darktable gets a copy of its settings and library, for this run only");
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
