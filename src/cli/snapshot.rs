//! `clscope snapshot`: the whole report as JSON.

use std::path::PathBuf;

use anyhow::Result;

use super::input::Source;
use super::{DONE, image_formats, terminal};
use crate::anonymous::anonymous;
use crate::doctor::examine::examine;
use crate::probe::Plan;
use crate::report::Report;
use crate::text::escape::pretty_json;
use crate::{files, host};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope snapshot --anonymous -o gpu.json    One file to attach to a bug report
  clscope snapshot --from paste.txt           A pasted report as JSON")]
pub struct Arguments {
    /// Write to this file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep only what is known to identify nobody; user and host names are always left out
    #[arg(long)]
    anonymous: bool,
    /// Also record each device's image formats, for `diff` and `replay`
    #[arg(long)]
    image_formats: bool,
    /// Print the format's JSON Schema instead
    #[arg(long, conflicts_with_all = ["anonymous", "from", "image_formats"])]
    schema: bool,
    #[command(flatten)]
    source: Source,
}

pub fn run(arguments: Arguments, outer: Source) -> Result<u8> {
    let json = if arguments.schema {
        pretty_json(&schemars::schema_for!(Report))
    } else {
        let source = arguments.source.or(outer);
        let report = whole_report(&source, arguments.image_formats)?;
        if arguments.image_formats {
            image_formats::warn_of_gaps(&report, &source);
        }
        pretty_json(&if arguments.anonymous {
            // A report in a file may well be this machine's.
            anonymous(report, &host::personal())
        } else {
            source.without_personal_names(report)
        })
    };
    match arguments.output {
        Some(path) if path.as_os_str() != "-" => files::write_atomically(&path, json.as_bytes())?,
        _ => terminal::show_plain(&json)?,
    }
    Ok(DONE)
}

/// All that `info` prints and all that `doctor` judges, except that no kernel is run.
fn whole_report(source: &Source, image_formats: bool) -> Result<Report> {
    let plan = Plan {
        build_kernel: true,
        null_calls: true,
        image_formats,
        ..Plan::default()
    };
    source.load_or_probe(|prober| examine(prober, &plan))
}
