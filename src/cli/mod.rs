//! Arguments, exit statuses and the terminal. One file a command.

mod check;
mod diff;
mod doctor;
mod explain;
mod generate;
mod info;
mod input;
mod overview;
mod replay;
mod run;
mod snapshot;
mod terminal;
mod tips;
mod trace;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::probe;
use crate::program::process::NotStarted;

const DONE: u8 = 0;
/// An error was found, or a difference.
const FOUND: u8 = 1;
const BAD_INPUT: u8 = 2;
const NOT_STARTED: u8 = 127;

const EXAMPLES: &str = "\
Examples:
  clscope                          What OpenCL does this machine have?
  clscope doctor                   Why does it not work, and what is the fix?
  clscope doctor --from paste.txt  The same for a stranger's report
  clscope snapshot -o gpu.json     One file to attach to a bug report
  clscope trace -- ./my-program    Which call failed, and why?
  clscope check blur.cl            Does this kernel leave its arrays?

Exit status: 0 done, 1 an error or a difference was found, 2 bad input.
run, replay and trace give the program's status, or 127 if it cannot be started.";

/// Says what OpenCL a machine has, why it does not work, and what to do about it.
///
/// With no command, prints a one-screen overview.
#[derive(Parser)]
#[command(name = "clscope", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    source: input::Source,
}

#[derive(Subcommand)]
enum Command {
    /// Print every property, with clinfo's flags and layouts
    Info(info::Arguments),
    /// Write the whole report as JSON
    Snapshot(snapshot::Arguments),
    /// Show what differs between reports; with many, which machines are the odd ones out
    Diff(diff::Arguments),
    /// Find why OpenCL does not work, and how to fix it
    Doctor(doctor::Arguments),
    /// Say what an error code, a property or a finding means
    Explain(explain::Arguments),
    /// Find faults in kernel source, without running it
    Check(check::Arguments),
    /// Run a program that sees a reported machine instead of this one
    Replay(replay::Arguments),
    /// Run a program that sees only the drivers that work
    Run(run::Arguments),
    /// Run a program, log its OpenCL calls, and explain the one that failed
    Trace(trace::Arguments),
    /// Print shell completions or the man page
    Generate(generate::Arguments),
}

pub fn main() -> ExitCode {
    match run(std::env::args_os().collect()) {
        Ok(status) => status.into(),
        Err(error) if error.chain().any(is_closed_pipe) => DONE.into(),
        Err(error) => {
            terminal::say(&format!("{error:#}"));
            if error.is::<NotStarted>() {
                NOT_STARTED.into()
            } else {
                BAD_INPUT.into()
            }
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

fn run(mut arguments: Vec<OsString>) -> Result<u8> {
    let program = Path::new(arguments.first().map_or("".as_ref(), OsString::as_os_str));
    if let [_, marker, request] = &arguments[..]
        && marker == probe::WORKER_ARGUMENT
    {
        return probe::worker_main(&request.to_string_lossy()).map(|()| DONE);
    }
    if program
        .file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().contains("clinfo"))
    {
        return info::run_as_clinfo(program, &arguments[1..]);
    }
    check::protect_file_names(&mut arguments);
    let Cli { command, source } =
        Cli::try_parse_from(&arguments).unwrap_or_else(|error| tips::add(error, &arguments).exit());
    let takes_a_report = matches!(
        command,
        None | Some(Command::Info(_) | Command::Snapshot(_) | Command::Doctor(_))
    );
    if source.from.is_some() && !takes_a_report {
        terminal::say("--from is ignored: only the overview, info, snapshot and doctor take it");
    }
    match command {
        None => overview::run(&source),
        Some(Command::Info(arguments)) => info::run(arguments, source),
        Some(Command::Snapshot(arguments)) => snapshot::run(arguments, source),
        Some(Command::Diff(arguments)) => diff::run(arguments),
        Some(Command::Doctor(arguments)) => doctor::run(arguments, source),
        Some(Command::Explain(arguments)) => explain::run(arguments),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Replay(arguments)) => replay::run(arguments),
        Some(Command::Run(arguments)) => run::run(arguments, source.timeout),
        Some(Command::Trace(arguments)) => trace::run(arguments),
        Some(Command::Generate(arguments)) => generate::run(arguments),
    }
}
