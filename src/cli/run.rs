//! `clscope run`: starts a program with the broken, empty and unwanted drivers hidden.

use std::ffi::OsString;

use anyhow::{Result, ensure};

use super::input::Timeout;
use super::terminal;
use crate::host::{self, Surroundings};
use crate::print;
use crate::probe::Plan;
use crate::probe::vendors_folder::VendorsFolder;
use crate::program::process::{Running, ensure_supported, shell_status};
use crate::program::run::{choose, kept_libraries};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope run -- john --list=opencl-devices
  clscope run --only nvidia -- hashcat -b")]
pub struct Arguments {
    /// Only platforms whose name holds this text, in any case; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    #[command(flatten)]
    timeout: Timeout,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments, outer: Timeout) -> Result<u8> {
    ensure_supported("run")?;
    let mut drivers = host::registered_drivers(&Surroundings::own());
    let timeout = arguments.timeout.or(outer);
    let reports = timeout.probing(Surroundings::own(), |prober| {
        prober.each_alone(&Plan::names_only(), &mut drivers)
    })?;

    let choices = choose(&drivers, &reports, &arguments.only);
    for line in print::run::choices(&choices) {
        terminal::say(&line);
    }
    let kept = kept_libraries(&choices);
    ensure!(
        !kept.is_empty() || arguments.only.is_empty(),
        "no platform with a device matches --only {}; `clscope info -l` gives the names",
        arguments.only.join(", ")
    );
    if let Some(summary) = print::run::summary(kept.len(), drivers.len()) {
        terminal::say(summary);
    }

    let folder = VendorsFolder::naming(&kept)?;
    let program = Running::start(&arguments.program, folder.variables(), folder.path())?;
    Ok(shell_status(program.wait()?))
}
