//! `clscope snapshot`: the whole report as JSON.

use std::path::PathBuf;

use anyhow::Result;

use super::input::Source;
use super::{DONE, terminal};
use crate::doctor::examine::examine;
use crate::files;
use crate::probe::Plan;
use crate::report::{Report, privacy};
use crate::text::escape::pretty_json;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope snapshot --anonymous -o gpu.json    One file to attach to a bug report
  clscope snapshot --from paste.txt           A pasted report as JSON")]
pub struct Arguments {
    /// Write to this file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also blank UUIDs and serial numbers; user and host names are always left out
    #[arg(long)]
    anonymous: bool,
    /// Print the format's JSON Schema instead
    #[arg(long, conflicts_with_all = ["anonymous", "from"])]
    schema: bool,
    #[command(flatten)]
    source: Source,
}

pub fn run(arguments: Arguments, outer: Source) -> Result<u8> {
    let json = if arguments.schema {
        pretty_json(&schemars::schema_for!(Report))
    } else {
        let mut report = whole_report(&arguments.source.or(outer))?;
        if arguments.anonymous {
            report = privacy::remove_identities(report);
        }
        pretty_json(&report)
    };
    match arguments.output {
        Some(path) if path.as_os_str() != "-" => files::write_atomically(&path, json.as_bytes())?,
        _ => terminal::show_plain(&json)?,
    }
    Ok(DONE)
}

/// All that `info` prints and all that `doctor` judges, except that no kernel is run.
fn whole_report(source: &Source) -> Result<Report> {
    let plan = Plan {
        build_kernel: true,
        null_calls: true,
        ..Plan::default()
    };
    let report = source.load_or_probe(|prober| examine(prober, &plan))?;
    Ok(source.without_personal_names(report))
}
