//! `clscope trace`: logs a program's calls as it runs, and explains its failures when it has ended.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::targets::Targets;
use super::{layer, terminal};
use crate::files::private_folder;
use crate::host::nesting::Role;
use crate::print::trace as print;
use crate::program::process::{ensure_supported, shell_status};
use crate::program::trace::output::{Log, Timeline};
use crate::program::trace::{self, Line, Verdict, Wanted};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope trace --errors -- ./my-program
  clscope trace --sync -o calls.log -- python3 blur.py
  clscope trace -o /dev/null --timeline calls.json -- clpeak")]
pub struct Arguments {
    /// Write the log to this file as it grows [default: standard error]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Log JSON lines
    #[arg(long)]
    json: bool,
    /// Log only the calls that fail
    #[arg(long)]
    errors: bool,
    /// Wait after each launch, to pin down the kernel that faults
    #[arg(long)]
    sync: bool,
    /// Also write the calls in the Chrome trace format, for Perfetto
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    ensure_supported("trace")?;
    let folder = private_folder()?;
    let mut targets = Targets::for_program(&arguments.program[0]);
    let log_target = targets.open_log("-o", arguments.output.as_deref())?;
    let timeline = targets
        .open("--timeline", arguments.timeline.as_deref())?
        .map(|target| Timeline::open(target, folder.path()))
        .transpose()?;
    let role = match arguments.sync {
        true => Role::TraceWithSync,
        false => Role::Trace,
    };
    let program = layer::install(folder.path(), role)?.start(&arguments.program)?;
    let wanted = if arguments.errors && timeline.is_none() {
        Wanted::Unsuccessful
    } else {
        Wanted::All
    };
    let mut outputs = Outputs {
        options: &arguments,
        log: Log::begin(log_target),
        timeline,
    };
    let verdict = trace::follow(program, wanted, |lines| outputs.write(lines))?;
    outputs.conclude(&verdict);
    Ok(shell_status(verdict.command_status))
}

/// Where the options send the calls and the verdict.
struct Outputs<'a> {
    options: &'a Arguments,
    log: Log,
    timeline: Option<Timeline>,
}

impl Outputs<'_> {
    fn write(&mut self, lines: &[Line]) {
        let is_logged = |line: &&Line| !(self.options.errors && line.has_succeeded());
        let format = if self.options.json {
            print::json_line
        } else {
            print::text_line
        };
        self.log.write(lines.iter().filter(is_logged).map(format));
        if let Some(timeline) = &mut self.timeline {
            timeline.write(lines.iter().map(print::timeline_event));
        }
    }

    /// The verdict ends the log. It is also said, unless that would break up JSON lines.
    fn conclude(mut self, verdict: &Verdict) {
        let logs_to_file = self.options.output.is_some();
        let text = print::text_verdict(verdict, self.options.sync);
        if self.options.json {
            self.log
                .write([print::json_verdict(verdict, self.options.sync)]);
        } else if logs_to_file {
            self.log.write([text.clone()]);
        }
        warn_if_failed(self.log.close());
        if let Some(timeline) = self.timeline {
            warn_if_failed(timeline.close(&print::last_timeline_event(verdict)));
        }
        if logs_to_file || !self.options.json {
            terminal::say_in_lines(&text);
        }
    }
}

/// A file that could not be written does not change the status, which is the program's.
fn warn_if_failed(closed: Result<()>) {
    if let Err(error) = closed {
        terminal::say(&format!("{error:#}"));
    }
}
