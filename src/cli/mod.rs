//! Arguments, exit statuses and the terminal. One file a command.

mod check;
mod diff;
mod doctor;
mod explain;
mod info;
mod input;
mod overview;
mod replay;
mod snapshot;
mod terminal;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::probe;

const DONE: u8 = 0;
/// An error was found, or a difference.
const FOUND: u8 = 1;
const BAD_INPUT: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  clscope                          What OpenCL does this machine have?
  clscope snapshot -o gpu.json     One file to attach to a bug report";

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
}

pub fn main() -> ExitCode {
    match run(std::env::args_os().collect()) {
        Ok(status) => status.into(),
        Err(error) if error.chain().any(is_closed_pipe) => DONE.into(),
        Err(error) => {
            terminal::say(&format!("{error:#}"));
            BAD_INPUT.into()
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

fn run(mut arguments: Vec<OsString>) -> Result<u8> {
    let program = Path::new(arguments.first().map_or("".as_ref(), OsString::as_os_str));
    if let [_, marker, request] = &arguments[..]
        && marker == probe::WORKER_ARGUMENT
    {
        return probe::worker_main(&request.to_string_lossy()).map(|()| DONE);
    }
    if program.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("clinfo")) {
        return info::run_as_clinfo(program, &arguments[1..]);
    }
    check::protect_file_names(&mut arguments);
    let Cli { command, source } = Cli::parse_from(arguments);
    match command {
        None => overview::run(&source),
        Some(Command::Info(arguments)) => info::run(arguments, source),
        Some(Command::Snapshot(arguments)) => snapshot::run(arguments, source),
        Some(Command::Diff(arguments)) => diff::run(arguments),
        Some(Command::Doctor(arguments)) => doctor::run(arguments, source),
        Some(Command::Explain(arguments)) => explain::run(arguments),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Replay(arguments)) => replay::run(arguments),
    }
}
