//! `clscope run`: starts a program with the fixes that work, and with what is broken, empty or
//! unwanted hidden.

use std::ffi::OsString;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;

use super::input::Timeout;
use super::{BAD_INPUT, terminal};
use crate::doctor::{self, Case};
use crate::finding::Finding;
use crate::host::Surroundings;
use crate::print;
use crate::probe::Prober;
use crate::program::process::{ensure_supported, run_with_drivers, shell_status};
use crate::program::run::catalogue;
use crate::program::run::choice::Wishes;
use crate::program::run::device_pattern::DevicePattern;
use crate::program::run::environment::{Assignment, Environment};
use crate::program::run::examination::{Examination, Request};
use crate::program::run::library::SharedLibrary;
use crate::program::run::repair::{Rules, repair};
use crate::program::run::start::Start;
use crate::report::Report;

#[derive(clap::Args)]
#[command(after_help = "\
Drivers that crash, have no device or cannot make a context are hidden.
A fix that `doctor` would suggest is applied if it is seen to give a
working device. Nothing on the machine changes. For a fault that only
the program shows, `clscope doctor -- PROGRAM` gives the flags.

Examples:
  clscope run -- john --list=opencl-devices
  clscope run --only nvidia -- hashcat -b
  clscope run --device 0:1 --device 0:2 -- darktable
  clscope run --preload libstdc++.so.6 -- python3 script.py")]
pub struct Arguments {
    /// Only this device: P:D as in the overview, a PCI address, or part of the name of a device,
    /// platform or driver file, in any case; may be repeated
    #[arg(long, value_name = "D", value_parser = DevicePattern::parse)]
    device: Vec<DevicePattern>,
    /// Only platforms whose name, .icd file or library holds this text, in any case; may be
    /// repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Hide the platforms whose name, .icd file or library holds this text; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    hide: Vec<String>,
    /// Load this library before the program's own copy of it; may be repeated
    #[arg(long, value_name = "LIBRARY", value_parser = SharedLibrary::find)]
    preload: Vec<SharedLibrary>,
    /// Use this libOpenCL, even if the program brings its own
    #[arg(long, value_name = "FILE", value_parser = SharedLibrary::find_loader)]
    loader: Option<SharedLibrary>,
    /// Set a variable for the program and its drivers; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = Assignment::parse)]
    env: Vec<Assignment>,
    #[command(flatten)]
    timeout: Timeout,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

const RULES: Rules = Rules {
    settings_to_try: doctor::settings_to_try,
    findings,
};

fn findings(report: &Report) -> Vec<Finding> {
    let diagnoses = doctor::diagnose(&Case::of_report(report));
    doctor::flatten(&diagnoses).into_iter().cloned().collect()
}

pub fn run(arguments: Arguments, outer: Timeout) -> Result<u8> {
    ensure_supported("run")?;
    let timeout = arguments.timeout.or(outer);
    let libraries = arguments.preload.iter().chain(&arguments.loader);
    for line in libraries.filter_map(print::run::other_copy) {
        terminal::say(&line);
    }
    let request = &Request {
        words: arguments.program,
        environment: Environment::with(&arguments.env, &arguments.preload),
        loader: arguments.loader,
        wishes: Wishes {
            only: arguments.only,
            hide: arguments.hide,
            devices: None,
        },
        devices: arguments.device,
    };
    let mut as_found = probing(timeout, |prober| Examination::as_found(prober, request))?;
    let repaired = probing(timeout, |prober| {
        repair(prober, request, &RULES, &mut as_found)
    })?;
    let as_found = &as_found;
    let machine = repaired.as_ref().unwrap_or(as_found);

    let mut wishes = request.wishes.clone();
    if !request.devices.is_empty() {
        let overview = probing(timeout, |prober| as_found.overview(prober, request))?;
        match catalogue::matching(&request.devices, &overview, machine) {
            Ok(entries) => wishes.devices = Some(entries),
            Err(no_match) => {
                terminal::say_in_lines(&print::run::no_match(&no_match));
                return Ok(BAD_INPUT);
            }
        }
    }
    // The lines wait until the progress line is gone, and come before any error.
    let mut lines = Vec::new();
    let prepared = probing(timeout, |prober| {
        let start = Start {
            prober,
            request,
            as_found,
            machine,
            wishes: &wishes,
            choices: &machine.choose(&wishes),
        };
        start.prepare(&mut |news| lines.extend(print::run::news(&start, news)))
    });
    for line in &lines {
        terminal::say(line);
    }
    let (environment, folder) = prepared?;
    let status = run_with_drivers(&request.words, environment.into_changes(), folder)?;
    Ok(shell_status(status))
}

/// Each step sets the surroundings for itself.
fn probing<T>(timeout: Timeout, step: impl FnOnce(&Prober) -> T) -> T {
    timeout.probing(Surroundings::unwatched(), step)
}
