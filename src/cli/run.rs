//! `clscope run`: starts a program with the broken, empty and unwanted drivers hidden.

use std::ffi::OsString;

use anyhow::{Result, ensure};

use super::input::Timeout;
use super::terminal;
use crate::host::{DEFAULT_PLATFORM_VARIABLE, FILENAMES_VARIABLE, ProgramView};
use crate::print;
use crate::probe::Plan;
use crate::probe::vendors_folder::VendorsFolder;
use crate::program::process::{ensure_supported, run_with_drivers, shell_status};
use crate::program::run::numbering::Numbering;
use crate::program::run::{Changes, Choice, choose};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope run -- john --list=opencl-devices
  clscope run --only nvidia -- hashcat -b")]
pub struct Arguments {
    /// Only platforms whose name, .icd file or library holds this text, in any case; may be
    /// repeated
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
    let view = ProgramView::of(&arguments.program[0]);
    let mut drivers = view.drivers();
    let timeout = arguments.timeout.or(outer);
    let reports = timeout.probing(view.surroundings.clone(), |prober| {
        prober.each_alone(&Plan::every_call(), &mut drivers)
    })?;

    let choices = choose(&drivers, &reports, &arguments.only);
    let changes = Changes::of(&view, &choices);
    for line in print::run::choices(&choices, &changes) {
        terminal::say(&line);
    }
    ensure!(
        choices.iter().any(Choice::is_kept) || arguments.only.is_empty(),
        "no working platform matches --only {}; `clscope info -l` gives the names",
        arguments.only.join(", ")
    );
    if let Some(summary) = print::run::summary(&view, &choices, &changes) {
        terminal::say(&summary);
    }
    let numbering = timeout.probing(view.surroundings.clone(), |prober| {
        Numbering::find(prober, &choices)
    })?;
    if let Some(line) = print::run::new_numbers(&numbering) {
        terminal::say(&line);
    }

    let folder = VendorsFolder::holding(changes.icd_files.as_deref().unwrap_or_default())?;
    let mut variables = Vec::new();
    if changes.icd_files.is_some() {
        for other in view.other_vendors_folders() {
            terminal::say(&print::run::bypassed_folder(&other));
        }
        variables.push(folder.variable());
    }
    if let Some(libraries) = &changes.listed_libraries {
        let list = (!libraries.is_empty()).then(|| libraries.join(":").into());
        variables.push((FILENAMES_VARIABLE, list));
    }
    if let Some(value) = view.surroundings.variable(DEFAULT_PLATFORM_VARIABLE)
        && let Some(platform) = numbering.displaced_default(&value)
    {
        terminal::say(&print::run::displaced_default(platform));
        variables.push(platform.as_default());
    }
    let status = run_with_drivers(&arguments.program, variables, folder)?;
    Ok(shell_status(status))
}
