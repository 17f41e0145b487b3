//! clscope under the name `clinfo`. It is `clscope info`, with clinfo's exit statuses and its
//! tolerance of unknown flags, so that scripts written for clinfo keep working.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Arg, Args, Command, FromArgMatches};

use super::info::{self, Arguments, CLINFO_VERSION};
use super::{DONE, is_closed_pipe, terminal};
use crate::report::Report;

/// clinfo's status for every kind of failure.
const FAILED: u8 = 1;
/// clinfo's limit on `--device`, and on `--prop`.
const MAX_SELECTIONS: usize = 256;

/// What a command line asks for.
enum Request {
    Help(String),
    Version,
    Report(Arguments),
}

/// Whether a program of this name is expected to be clinfo.
pub fn is_its_name(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default();
    name.to_string_lossy().to_lowercase().contains("clinfo")
}

pub fn run(program: &Path, words: &[OsString]) -> Result<u8> {
    match answer(program, words) {
        Ok(status) => Ok(status),
        Err(error) if is_closed_pipe(&error) => {
            // clinfo dies of the signal.
            #[cfg(unix)]
            signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGPIPE)?;
            Err(error)
        }
        Err(error) => {
            terminal::say(&format!("{error:#}"));
            Ok(FAILED)
        }
    }
}

fn answer(program: &Path, words: &[OsString]) -> Result<u8> {
    match parse(program, words)? {
        Request::Help(help) => terminal::show_plain(&format!("{CLINFO_VERSION}{help}"))?,
        Request::Version => terminal::show_plain(CLINFO_VERSION)?,
        Request::Report(arguments) => {
            if has_failed_listing(&info::show(&arguments)?) {
                return Ok(FAILED);
            }
        }
    }
    Ok(DONE)
}

fn has_failed_listing(report: &Report) -> bool {
    let mut platforms = report.platforms.iter();
    report.platforms_error.is_some() || platforms.any(|platform| platform.devices_error.is_some())
}

/// Keeps the whole words that clinfo or `info` knows, and hands them to the parser of `info`.
fn parse(program: &Path, words: &[OsString]) -> Result<Request> {
    let command = Command::new("clinfo");
    let command = command.about("Shows every property of every OpenCL platform and device");
    let mut command = Arguments::augment_args(command);

    let mut kept: Vec<OsString> = vec!["clinfo".into()];
    // As clinfo does, for a link with a name such as `clinfo-raw`.
    if program.to_string_lossy().contains("raw") {
        kept.push("--raw".into());
    }
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        match &*text {
            "-h" | "-?" | "--help" => return Ok(Request::Help(command.render_help().to_string())),
            "-v" | "--version" => return Ok(Request::Version),
            _ => {}
        }
        match find_flag(&command, &text) {
            Some(flag) if flag.get_action().takes_values() => {
                let value = words.next();
                let value = value.with_context(|| format!("{text} needs a value"))?;
                kept.push(joined(flag, value));
            }
            Some(_) => kept.push(word.clone()),
            // As in `-d0:1`.
            None if text.starts_with("-d") => kept.push(word.clone()),
            None => terminal::relay(&format!("ignoring unknown command-line parameter {text}")),
        }
    }

    let matches = command.try_get_matches_from_mut(kept).map_err(first_line)?;
    let arguments = Arguments::from_arg_matches(&matches)?;
    ensure!(
        arguments.selection_count() <= MAX_SELECTIONS,
        "more than {MAX_SELECTIONS} selections"
    );
    Ok(Request::Report(arguments))
}

/// The flag that the word spells in full, in its long or its short form.
fn find_flag<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|flag| {
        let long = flag.get_long().map(|long| format!("--{long}"));
        let short = flag.get_short().map(|short| format!("-{short}"));
        long.as_deref() == Some(word) || short.as_deref() == Some(word)
    })
}

/// `--flag=value`, in which a value that begins with a dash is still a value.
fn joined(flag: &Arg, value: &OsString) -> OsString {
    let mut word = OsString::from(format!("--{}=", flag.get_long().unwrap_or_default()));
    word.push(value);
    word
}

/// The error without clap's advice on usage, which is not clinfo's.
fn first_line(error: clap::Error) -> anyhow::Error {
    anyhow!("{}", error.to_string().lines().next().unwrap_or_default())
}
