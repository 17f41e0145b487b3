//! `clscope explain`: what an error code, a property or a finding means.

use anyhow::Result;

use super::{DONE, terminal};
use crate::explain;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope explain -5
  clscope explain cl_device_max_mem_alloc_size
  clscope explain empty-platform
  clscope explain 'clWaitForEvents(): CL_UNKNOWN_ERROR'")]
pub struct Arguments {
    /// An error's number or name, a whole error line, a property, or a finding's id
    #[arg(
        value_name = "WORD",
        allow_hyphen_values = true,
        required_unless_present = "findings"
    )]
    words: Vec<String>,
    /// List every finding, as Markdown
    #[arg(long, conflicts_with = "words")]
    findings: bool,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let text = if arguments.findings {
        explain::findings_page()
    } else {
        explain::explain(&arguments.words.join(" "))?
    };
    terminal::show(&text)?;
    Ok(DONE)
}
