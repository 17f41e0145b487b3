//! `clscope sanitize`: runs a program, and reports the faults in its launches when it has ended.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;

use super::steps::StepLimit;
use super::targets::Targets;
use super::{BAD_INPUT, DONE, FOUND, layer, terminal};
use crate::files::{ensure_writable_folder, private_folder};
use crate::host::nesting::Role;
use crate::kernel::clang::Clang;
use crate::print::sanitize as print;
use crate::program::process::{ensure_supported, shell_status};
use crate::program::sanitize::{self, News, Options, Outcome};
use crate::program::trace::output::Target;

#[derive(clap::Args)]
#[command(after_help = "\
The real device computes, and clscope executes a sample of the same
launches beside it, which needs clang 14 or later. Objects that are used
after their release, or that pile up, are reported too.

Examples:
  clscope sanitize -- ./my-program
  clscope sanitize --all --kernel 'blur*' -- python3 blur.py
  clscope sanitize --save faults --sarif -o faults.sarif -- ./my-tests

To silence a finding, end its line with // clscope: allow(data-race)
The exit status is the program's, but 1 in place of 0 if a finding has
severity `error`.")]
pub struct Arguments {
    /// Execute every group of every launch, in place of a sample
    #[arg(long)]
    all: bool,
    /// Execute only the kernels of this name, in which * stands for any text; may be repeated
    #[arg(long, value_name = "NAME")]
    kernel: Vec<glob::Pattern>,
    /// Write each faulty launch into this folder, for `check --launch`
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Write the report to this file [default: standard error]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Report in JSON
    #[arg(long)]
    json: bool,
    /// Report in SARIF, for code review systems
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    #[command(flatten)]
    step_limit: StepLimit,
    /// Leave the program its XDG_CACHE_HOME, though cached binaries cannot be checked
    #[arg(long)]
    keep_caches: bool,
    /// Fail clCreateProgramWithBinary, so that a program with its own cache builds from source
    #[arg(long)]
    refuse_binaries: bool,
    /// The clang to run [default: clang, or the newest clang-NN]
    #[arg(long, value_name = "PROGRAM")]
    clang: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    ensure_supported("sanitize")?;
    let clang = Clang::find(arguments.clang.as_deref())?;
    let mut targets = Targets::for_program(&arguments.program[0]);
    let target = targets.open("-o", arguments.output.as_deref())?;
    if let Some(folder) = &arguments.save {
        ensure_writable_folder(folder)?;
    }
    let folder = private_folder()?;
    let mut layer = layer::install(folder.path(), Role::Sanitize)?;
    if arguments.refuse_binaries {
        layer.refuse_binaries();
    }
    let options = Options {
        executes_all: arguments.all,
        budget: arguments.step_limit.budget(),
        kernels: arguments.kernel.clone(),
        save_folder: arguments.save.clone(),
        keeps_caches: arguments.keep_caches,
    };
    let words = &arguments.program;
    let outcome = sanitize::run(layer, folder.path(), words, clang, &options, &tell)?;
    let is_delivered = deliver(&outcome, &options, &arguments, target);
    Ok(match shell_status(outcome.ending.command_status) {
        DONE if outcome.has_error() => FOUND,
        DONE if !is_delivered => BAD_INPUT,
        status => status,
    })
}

/// A program may run for hours, so whoever watches it hears of a finding at once.
fn tell(news: News) {
    match news {
        News::Found(finding) if io::stderr().is_terminal() => {
            terminal::say(&print::early_word(finding));
        }
        News::Found(_) => {}
        News::MayBeEndless(kernel) => terminal::say(&format!(
            "`{kernel}` may be endless; if the program now hangs, Ctrl-C shows the report"
        )),
        News::NotSaved(error) => terminal::say(&format!("a faulty launch is not saved: {error:#}")),
    }
}

/// Returns whether the report went where it was to go. If not, standard error has it.
fn deliver(
    outcome: &Outcome,
    options: &Options,
    arguments: &Arguments,
    target: Option<Target>,
) -> bool {
    let report = if arguments.json {
        print::json(outcome, options)
    } else if arguments.sarif {
        print::sarif(outcome, options)
    } else {
        print::text(outcome, options)
    };
    let Some(target) = target else {
        terminal::show_beside_program(&report);
        return true;
    };
    let plain = anstream::adapter::strip_str(&report).to_string();
    let written = target.replace(plain.as_bytes());
    match &written {
        Ok(()) => terminal::say(&print::headline(outcome)),
        Err(error) => {
            terminal::show_beside_program(&report);
            terminal::say(&format!("{error:#}"));
        }
    }
    written.is_ok()
}
