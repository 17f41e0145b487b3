use std::path::PathBuf;

use anyhow::Result;

use super::{DONE, input};
use crate::launch::{fault, replay};
use crate::script::Fault;

#[derive(clap::Args)]
pub struct Arguments {
    /// A snapshot or a pasted report
    report: PathBuf,
    #[arg(long, value_name = "CALL=ACTION", value_parser = fault::parse, help = "Plant a fault, such as clCreateContext=-5", long_help = fault::HELP)]
    fault: Vec<Fault>,
    /// Run nothing; write the driver as this .icd file, with its library beside it
    #[arg(long, value_name = "FILE.icd")]
    install: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let report = input::load(&arguments.report)?;
    let file = std::path::absolute(&arguments.install)?;
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    replay::install(&report, arguments.fault, file.parent().unwrap_or(&file), &name)?;
    Ok(DONE)
}
