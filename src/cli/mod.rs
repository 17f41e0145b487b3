//! Arguments, exit statuses and the terminal. One file a command.

mod bench;
mod check;
mod clinfo;
mod diff;
mod doctor;
mod explain;
mod generate;
mod groups;
mod image_formats;
mod info;
mod input;
mod layer;
mod overview;
mod profile;
mod replay;
mod run;
mod sanitize;
mod snapshot;
mod steps;
mod targets;
mod terminal;
mod tips;
mod trace;
mod warnings;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::probe;
use crate::program::process::{NotStarted, Note};

// The exit statuses.
const DONE: u8 = 0;
/// An error was found, or a difference.
const FOUND: u8 = 1;
/// Bad usage, or input that cannot be read.
const BAD_INPUT: u8 = 2;
/// The user's program cannot be started. Shells give the same.
const NOT_STARTED: u8 = 127;

const EXAMPLES: &str = "\
Examples:
  clscope                         This machine's devices, on one screen
  clscope doctor -- ./my-program  Start here if a program fails
  clscope doctor --from log.txt   Or here, with only its error message
  clscope help doctor             A command's options and examples

Exit status: 0 done, 1 an error or a difference was found, 2 bad input.
run, replay, trace, profile and sanitize give the program's status,
128 + N after signal N, or 127 if it cannot be started.";

/// Says what OpenCL a machine has, why it does not work, and what to do about it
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
    /// Find why OpenCL or a program fails, and how to fix it
    Doctor(doctor::Arguments),
    /// Run a program with the fixes that work, or on chosen devices
    Run(run::Arguments),
    /// Log a program's OpenCL calls, and explain the one that failed
    Trace(trace::Arguments),
    /// Say what an error code, a message, a property or a finding means
    Explain(explain::Arguments),
    /// Find races, overruns and unset values in a program's launches
    Sanitize(sanitize::Arguments),
    /// Find faults in kernel source, with no program and no driver
    Check(check::Arguments),
    /// Say where a program's time goes: kernels, transfers and builds
    Profile(profile::Arguments),
    /// Measure each device, and say whether it is as fast as it should be
    Bench(bench::Arguments),
    /// Print every property, with clinfo's flags and layouts
    Info(info::Arguments),
    /// Write the whole report as JSON, to keep or to send
    Snapshot(snapshot::Arguments),
    /// Show what differs between reports, or which machine is the odd one
    Diff(diff::Arguments),
    /// Run a program with a reported machine's devices and limits
    Replay(replay::Arguments),
    /// Print shell completions or the man page
    Generate(generate::Arguments),
}

impl Command {
    /// Whether `--from` means anything to it.
    fn takes_a_report(&self) -> bool {
        matches!(
            self,
            Command::Info(_) | Command::Snapshot(_) | Command::Doctor(_)
        )
    }
}

/// Runs clscope with the arguments of this process.
pub fn main() -> ExitCode {
    probe::child_signal::keep_statuses();
    let status = match run(std::env::args_os().collect()) {
        Ok(status) => status,
        // The reader has seen enough, as `head` does.
        Err(error) if is_closed_pipe(&error) => DONE,
        Err(error) => {
            terminal::say(&format!("{error:#}"));
            Note::leave_if_missing();
            if error.is::<NotStarted>() {
                NOT_STARTED
            } else {
                BAD_INPUT
            }
        }
    };
    status.into()
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut io_errors = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    io_errors.any(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// Chooses what this process is: a worker, clinfo, or clscope itself.
fn run(mut arguments: Vec<OsString>) -> Result<u8> {
    match &arguments[..] {
        [_, marker, task, orders] if marker == probe::WORKER_ARGUMENT => {
            let Err(error) = probe::worker_main(&task.to_string_lossy(), &orders.to_string_lossy());
            Err(error)
        }
        [program, words @ ..] if clinfo::is_its_name(Path::new(program)) => {
            clinfo::run(Path::new(program), words)
        }
        // The commonest use has nothing to parse, and need not wait for the parser to be built.
        [_] => overview::run(&input::Source::default()),
        _ => {
            check::protect_file_names(&mut arguments);
            match parse(&arguments) {
                Ok(cli) => run_command(cli),
                Err(error) => tips::add(error, &arguments).exit(),
            }
        }
    }
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let mut clscope = groups::in_help(Cli::command());
    let matches = clscope.try_get_matches_from_mut(arguments)?;
    Cli::from_arg_matches(&matches).map_err(|error| error.format(&mut clscope))
}

fn run_command(Cli { command, source }: Cli) -> Result<u8> {
    let Some(command) = command else {
        return overview::run(&source);
    };
    if source.from.is_some() && !command.takes_a_report() {
        terminal::say("--from is ignored: only the overview, info, snapshot and doctor take it");
    }
    match command {
        Command::Info(arguments) => info::run(arguments, source),
        Command::Snapshot(arguments) => snapshot::run(arguments, source),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Doctor(arguments) => doctor::run(arguments, source),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Replay(arguments) => replay::run(arguments, source.timeout),
        Command::Run(arguments) => run::run(arguments, source.timeout),
        Command::Trace(arguments) => trace::run(arguments),
        Command::Sanitize(arguments) => sanitize::run(arguments),
        Command::Profile(arguments) => profile::run(arguments),
        Command::Bench(arguments) => bench::run(arguments, source.timeout),
        Command::Generate(arguments) => generate::run(arguments),
    }
}
