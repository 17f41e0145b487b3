//! `clscope replay`: starts a program on the devices of a report, in place of this machine's.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::{DONE, input, terminal};
use crate::program::process::{ensure_supported, shell_status};
use crate::program::replay::{self, fault, filling};
use crate::script::Fault;
use crate::text::units::counted;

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
    /// The program and its arguments
    #[arg(last = true, required_unless_present = "install")]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let mut report = input::load(&arguments.report)?;
    if let Some(icd_file) = &arguments.install {
        replay::install(&report, arguments.fault, icd_file)?;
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
    let status = replay::run(&report, arguments.fault, &arguments.program)?;
    Ok(shell_status(status))
}
