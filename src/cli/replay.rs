//! `clscope replay`: starts a program on the devices of a report, in place of this machine's.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{DONE, input, terminal};
use crate::host::DEFAULT_PLATFORM_VARIABLE;
use crate::program::process::{ensure_supported, shell_status};
use crate::program::replay::{self, DriverFiles, fault, filling};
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
    let filled = filling::fill(&mut report);
    if filled > 0 {
        terminal::say(&format!(
            "filled in {} that {} lacks, with the specification's minimums",
            counted(filled, "value"),
            input::name_of(&arguments.report)
        ));
    }
    if std::env::var_os(DEFAULT_PLATFORM_VARIABLE).is_some() {
        terminal::say(&format!(
            "unsetting {DEFAULT_PLATFORM_VARIABLE}; the report's first platform is the default"
        ));
    }
    let status = replay::run(&report, arguments.fault, &arguments.program)?;
    Ok(shell_status(status))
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
