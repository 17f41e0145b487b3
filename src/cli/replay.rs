use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::{DONE, input, terminal};
use crate::probe::vendors_folder::VendorsFolder;
use crate::program::process::{Running, ensure_supported, shell_status};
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
    #[arg(long, value_name = "CALL=ACTION", value_parser = fault::parse, help = "Plant a fault, such as clCreateContext=-5", long_help = fault::HELP)]
    fault: Vec<Fault>,
    /// Run nothing and fill in nothing; write the driver as this .icd file, with its library beside it
    #[arg(long, value_name = "FILE.icd", conflicts_with = "program")]
    install: Option<PathBuf>,
    /// The program and its arguments
    #[arg(last = true, required_unless_present = "install")]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let mut report = input::load(&arguments.report)?;
    if let Some(file) = &arguments.install {
        let file = std::path::absolute(file)?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        return replay::install(
            &report,
            arguments.fault,
            file.parent().unwrap_or(&file),
            &name,
        )
        .map(|()| DONE);
    }
    ensure_supported("replay")?;
    let filled = filling::fill(&mut report);
    if filled > 0 {
        let name = input::name_of(&arguments.report);
        terminal::say(&format!(
            "filled in {} that {name} lacks, with the specification's minimums",
            counted(filled, "value")
        ));
    }
    let folder = VendorsFolder::naming(&[])?;
    replay::install(&report, arguments.fault, folder.path(), "replay")?;
    let mut variables = folder.variables();
    variables.extend([
        ("OCL_ICD_PLATFORM_SORT", Some("none".into())),
        ("OCL_ICD_DEFAULT_PLATFORM", None),
    ]);
    Running::start(&arguments.program, variables, folder.path())?
        .wait()
        .map(shell_status)
}
