//! `clscope check`: checks source files side by side, and prints what was found in their order.

mod launch;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use serde_json::json;

use launch::Coverage;

use super::steps::StepLimit;
use super::{BAD_INPUT, DONE, FOUND, input, terminal};
use crate::finding::Severity;
use crate::kernel::clang::Clang;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::target::{MAX_CLASSES, device_classes};
use crate::kernel::{Checked, Checker, DoesNotCompile, rules};
use crate::print::{kernel_faults, sarif};
use crate::probe::side_by_side;
use crate::report::Report;
use crate::text::escape;
use crate::text::units::counted;

/// What `check` cannot find, so that a result without a fault is not taken for a proof.
const BEYOND_REACH: &str = "\
Not examined: data races, the sizes of buffers, and indices that the code does not bound.
Those need a launch: add --launch LAUNCH.json, or run `clscope sanitize -- PROGRAM`.";
/// The same, where a launch was executed.
const BEYOND_THE_LAUNCH: &str = "Other sizes, arguments or data may show faults that these do not.";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope check blur.cl
  clscope check *.cl --target paste.txt -- -DTILE=16 -I include
  clscope check blur.cl --launch launch.json

A launch names the kernel, its sizes and its arguments. Buffers are
sized in bytes, and hold zeros where they have no data.
`clscope sanitize --save` writes such files too.
  {\"kernel\": \"blur\", \"global\": [1024], \"local\": [64], \"args\": [
    {\"buffer\": 4096, \"data\": {\"float\": [1, 2]}},
    {\"local\": 256}, {\"int\": 1000}]}

To silence a finding, end its line with // clscope: allow(out-of-bounds)
The exit status is 1 if a finding has severity `error`.")]
#[command(mut_arg("max_steps", |option| option.requires("launch")))]
pub struct Arguments {
    /// OpenCL C source
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also check against the devices of this snapshot or pasted report
    #[arg(long, value_name = "REPORT")]
    target: Option<PathBuf>,
    /// Also execute the launch that this JSON file describes, with no driver
    #[arg(long, value_name = "LAUNCH")]
    launch: Option<PathBuf>,
    #[command(flatten)]
    step_limit: StepLimit,
    /// The clang to run [default: clang, or the newest clang-NN]
    #[arg(long, value_name = "PROGRAM")]
    clang: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print SARIF, for code review systems
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    /// The kernel's build options: -D, -I, -cl-std
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<OsString>,
}

/// What came of all the files.
#[derive(Default)]
struct Outcome {
    checked: Vec<Checked>,
    /// A sentence for each file that could not be checked.
    failures: Vec<String>,
    /// Present if a launch was executed.
    coverage: Option<Coverage>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    ensure!(
        arguments.launch.is_none() || arguments.files.len() == 1,
        "--launch takes one FILE, the one with the launch's kernel"
    );
    let target = arguments.target.as_deref().map(load_target).transpose()?;
    let checker = Checker {
        clang: Clang::find(arguments.clang.as_deref())?,
        flags: &arguments.flags,
        target: target.as_ref(),
    };
    let files = &arguments.files;
    let outcome = match &arguments.launch {
        None => Outcome::gather(files, check_side_by_side(&checker, files)),
        Some(path) => {
            let budget = arguments.step_limit.budget();
            Outcome::of_launch(files, launch::check(&checker, &files[0], path, budget))
        }
    };
    let is_complete = outcome.failures.is_empty();
    let mut not_checked = rules::skipped(target.as_ref());
    not_checked.extend_from_slice(&outcome.failures);
    not_checked.extend(outcome.coverage.as_ref().and_then(Coverage::gap));

    if arguments.json {
        let findings: Vec<_> = outcome.faults().map(|fault| &fault.finding).collect();
        let mut json = json!({"findings": findings, "not_checked": not_checked});
        if let Some(coverage) = &outcome.coverage {
            json["coverage"] = coverage.json();
        }
        terminal::show_plain(&escape::pretty_json(&json))?;
    } else if arguments.sarif {
        let faults: Vec<_> = outcome.faults().collect();
        terminal::show_plain(&sarif::print(&faults, &not_checked, is_complete))?;
    } else if !outcome.checked.is_empty() {
        terminal::show(&outcome.text(&not_checked))?;
    }

    if !is_complete {
        Ok(BAD_INPUT)
    } else if outcome.count(Severity::Error) > 0 {
        Ok(FOUND)
    } else {
        Ok(DONE)
    }
}

/// Keeps the name of an existing file that begins with a dash from being read as an option.
pub fn protect_file_names(arguments: &mut [OsString]) {
    let Some(command) = arguments.iter().position(|word| word == "check") else {
        return;
    };
    for word in &mut arguments[command + 1..] {
        if word == "--" {
            return;
        }
        if word.to_string_lossy().starts_with('-') && Path::new(word).is_file() {
            *word = Path::new(".").join(&word).into();
        }
    }
}

fn load_target(path: &Path) -> Result<Report> {
    let report = input::load(path)?;
    let name = input::name_of(path);
    ensure!(
        report.devices().next().is_some(),
        "{name}: the target lists no device"
    );
    ensure!(
        device_classes(Some(&report)).len() <= MAX_CLASSES,
        "{name}: over {MAX_CLASSES} kinds of device"
    );
    Ok(report)
}

/// One thread a core, each of which takes the next file. The results are in the order of `files`.
fn check_side_by_side(checker: &Checker, files: &[PathBuf]) -> Vec<Result<Checked>> {
    let progress = if files.len() > 1 {
        ProgressBar::new(files.len() as u64)
    } else {
        ProgressBar::hidden()
    };
    let next = AtomicUsize::new(0);
    let check_some = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(file) = files.get(index) else {
                return results;
            };
            results.push((index, checker.check(file)));
            progress.inc(1);
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let by_thread = side_by_side(vec![check_some; cores.min(files.len())]);
    progress.finish_and_clear();

    let mut results: Vec<_> = by_thread.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn say_why(error: &anyhow::Error) {
    match error.downcast_ref() {
        Some(DoesNotCompile { headline, errors }) => {
            terminal::say(&format!("{headline}:"));
            terminal::relay(errors);
        }
        None => terminal::say(&format!("{error:#}")),
    }
}

impl Outcome {
    /// Says on standard error why any file could not be checked.
    fn gather(files: &[PathBuf], results: Vec<Result<Checked>>) -> Outcome {
        let mut outcome = Outcome::default();
        let mut seen = HashSet::new();
        for (file, result) in files.iter().zip(results) {
            match result {
                Ok(mut checked) => {
                    // A fault in a header is the same fault in every file that includes it.
                    checked.faults.retain(|fault| {
                        seen.insert((fault.location.clone(), fault.finding.message.clone()))
                    });
                    outcome.checked.push(checked);
                }
                Err(error) => {
                    say_why(&error);
                    let failure = format!("{} could not be checked", file.display());
                    outcome.failures.push(failure);
                }
            }
        }
        outcome
    }

    fn of_launch(files: &[PathBuf], result: Result<(Checked, Coverage)>) -> Outcome {
        match result {
            Ok((checked, coverage)) => Outcome {
                checked: vec![checked],
                failures: Vec::new(),
                coverage: Some(coverage),
            },
            Err(error) => Outcome::gather(files, vec![Err(error)]),
        }
    }

    fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.checked.iter().flat_map(|file| &file.faults)
    }

    fn count(&self, severity: Severity) -> usize {
        self.checked.iter().map(|file| file.count(severity)).sum()
    }

    /// Only `not-checked` gives notes.
    fn gaps(&self) -> usize {
        self.count(Severity::Note)
    }

    /// The findings, the summary, and what was not checked.
    fn text(&self, not_checked: &[String]) -> String {
        let mut text: String = self.checked.iter().map(kernel_faults::print).collect();
        text += &format!("{}.\n", self.summary());
        text.extend(self.coverage.as_ref().map(Coverage::text));
        if self.count(Severity::Error) + self.count(Severity::Warning) == 0 {
            match &self.coverage {
                None => text += &format!("{BEYOND_REACH}\n"),
                Some(coverage) if coverage.is_whole() => text += &format!("{BEYOND_THE_LAUNCH}\n"),
                // `not_checked` says what was left out.
                Some(_) => {}
            }
        }
        for sentence in not_checked {
            text += &format!("{}.\n", escape::terminal(sentence));
        }
        if self.gaps() > 0 {
            let parts = counted(self.gaps(), "part");
            text += &format!("The notes above name {parts} that could not be checked.\n");
        }
        text
    }

    /// "3 kernels in 2 files: 1 error, 0 warnings; 1 part not checked"
    fn summary(&self) -> String {
        let kernels = self.checked.iter().map(|file| file.kernels).sum();
        let mut summary = format!(
            "{} in {}: {}, {}",
            counted(kernels, "kernel"),
            counted(self.checked.len(), "file"),
            counted(self.count(Severity::Error), "error"),
            counted(self.count(Severity::Warning), "warning")
        );
        let allowed = self.checked.iter().map(|file| file.allowed).sum();
        if allowed > 0 {
            summary += &format!("; {} allowed by a comment", counted(allowed, "finding"));
        }
        if self.gaps() > 0 {
            summary += &format!("; {} not checked", counted(self.gaps(), "part"));
        }
        summary
    }
}
