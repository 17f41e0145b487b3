//! `clscope profile`: runs a program, and says where its time went when it has ended.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::targets::Targets;
use super::{layer, terminal};
use crate::files::private_folder;
use crate::host::nesting::Role;
use crate::print::profile::{self as print, Layout, TimelineWriter};
use crate::print::width::Width;
use crate::program::process::{ensure_supported, shell_status};
use crate::program::profile::timeline::{Outline, Rows};
use crate::program::profile::{self, Profile, Span};
use crate::program::trace::output::{Target, Timeline};

#[derive(clap::Args)]
#[command(after_help = "\
The program needs no change, and its queues need not have profiling on.

Examples:
  clscope profile -- ./my-program
  clscope profile --html profile.html -- python3 blur.py
  clscope profile --json -o profile.json --timeline timeline.json -- clpeak

The exit status is the program's.")]
pub struct Arguments {
    /// Write the report to this file [default: standard error]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Report in JSON
    #[arg(long)]
    json: bool,
    /// Also write a page with all the tables and a timeline to zoom
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write every call and command, for ui.perfetto.dev
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Give so many kernels a row of the text, and half as many builds
    #[arg(long, value_name = "N", default_value_t = Layout::default().rows)]
    top: usize,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    ensure_supported("profile")?;
    let mut targets = Targets::for_program(&arguments.program[0]);
    let report = targets.open("-o", arguments.output.as_deref())?;
    let page = targets.open("--html", arguments.html.as_deref())?;
    let timeline = targets.open("--timeline", arguments.timeline.as_deref())?;
    let folder = private_folder()?;
    let timeline = timeline.map(|target| Timeline::open(target, folder.path()));
    let mut pictures = Pictures {
        rows: Rows::default(),
        timeline: timeline.transpose()?.map(TimelineWriter::new),
        page: page.map(|target| (target, Outline::default())),
    };
    let program = layer::install(folder.path(), Role::Profile)?.start(&arguments.program)?;
    let profile = match pictures.are_wanted() {
        true => profile::follow(program, Some(&mut |span| pictures.add(span)))?,
        false => profile::follow(program, None)?,
    };
    deliver(&profile, &arguments, report);
    pictures.save(&profile, &arguments.program);
    Ok(shell_status(profile.command_status))
}

/// The files that show what happened when.
struct Pictures {
    rows: Rows,
    timeline: Option<TimelineWriter>,
    page: Option<(Target, Outline)>,
}

impl Pictures {
    fn are_wanted(&self) -> bool {
        self.timeline.is_some() || self.page.is_some()
    }

    fn add(&mut self, span: Span) {
        let slice = self.rows.place(span);
        if let Some(timeline) = &mut self.timeline {
            timeline.add(&slice);
        }
        if let Some((_, outline)) = &mut self.page {
            outline.add(slice);
        }
    }

    /// One that cannot be written costs neither the other nor the program's status.
    fn save(self, profile: &Profile, command: &[OsString]) {
        let page = self.page.map(|(target, outline)| {
            target.replace(print::html(command, profile, &outline).as_bytes())
        });
        let timeline = self.timeline.map(|timeline| timeline.close(profile));
        for error in page.into_iter().chain(timeline).filter_map(Result::err) {
            terminal::say(&format!("{error:#}"));
        }
    }
}

/// A report that cannot be written to its file goes to standard error. The status stays the
/// program's.
fn deliver(profile: &Profile, arguments: &Arguments, target: Option<Target>) {
    let report = |width| {
        if arguments.json {
            return print::json(profile);
        }
        let rows = arguments.top;
        print::text(profile, Layout { width, rows })
    };
    let show = || terminal::show_beside_program(&report(terminal::width_beside_program()));
    let Some(target) = target else {
        return show();
    };
    let plain = anstream::adapter::strip_str(&report(Width::Unknown)).to_string();
    match target.replace(plain.as_bytes()) {
        Ok(()) => terminal::say(&print::headline(profile)),
        Err(error) => {
            show();
            terminal::say(&format!("{error:#}"));
        }
    }
}
