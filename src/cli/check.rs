use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use serde_json::json;

use super::{BAD_INPUT, DONE, FOUND, input, terminal};
use crate::finding::Severity;
use crate::kernel::clang::Clang;
use crate::kernel::{Checked, Checker, target};
use crate::print::{kernel_faults, sarif};
use crate::probe::side_by_side;
use crate::text::escape;
use crate::text::units::counted;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope check blur.cl
  clscope check *.cl --target paste.txt -- -DTILE=16 -I include

To silence one finding, end its line with: // clscope: allow(out-of-bounds)
The exit status is 1 if a finding has severity `error`.")]
pub struct Arguments {
    /// OpenCL C source
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also check against the devices of this snapshot or pasted report
    #[arg(long, value_name = "REPORT")]
    target: Option<PathBuf>,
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

/// Keeps the name of an existing file that begins with a dash from being read as an option.
pub fn protect_file_names(arguments: &mut [OsString]) {
    let own = arguments
        .iter_mut()
        .skip_while(|word| *word != "check")
        .skip(1)
        .take_while(|word| *word != "--");
    for word in own.filter(|word| {
        word.to_string_lossy().starts_with('-') && std::path::Path::new(word).is_file()
    }) {
        *word = std::path::Path::new(".").join(&word).into();
    }
}

fn check_all(checker: &Checker, files: &[PathBuf]) -> Vec<Result<Checked>> {
    let bar = if files.len() > 1 {
        ProgressBar::new(files.len() as u64)
    } else {
        ProgressBar::hidden()
    };
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|index| *index < files.len());
        indices
            .map(|index| (index, checker.check(&files[index])))
            .inspect(|_| bar.inc(1))
            .collect::<Vec<_>>()
    };
    let count = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(files.len());
    let mut results: Vec<_> = side_by_side((0..count).map(|_| work))
        .into_iter()
        .flatten()
        .collect();
    bar.finish_and_clear();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let report = arguments.target.as_deref().map(input::load).transpose()?;
    if let Some((path, report)) = arguments.target.as_deref().zip(report.as_ref()) {
        ensure!(
            report.devices().next().is_some(),
            "{}: the target lists no device",
            input::name_of(path)
        );
        ensure!(
            target::kinds(Some(report)).len() <= target::MAX_KINDS,
            "{}: over {} kinds of device",
            input::name_of(path),
            target::MAX_KINDS
        );
    }
    let checker = Checker {
        clang: Clang::find(arguments.clang.as_deref())?,
        flags: &arguments.flags,
        target: report.as_ref(),
    };
    let (mut files, mut failures, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for (file, result) in arguments
        .files
        .iter()
        .zip(check_all(&checker, &arguments.files))
    {
        match result {
            Ok(mut checked) => {
                // A fault in a header is the same fault in every file that includes it.
                checked.faults.retain(|fault| {
                    seen.insert((fault.location.clone(), fault.finding.message.clone()))
                });
                files.push(checked);
            }
            Err(error) => {
                terminal::say(&format!("{error:#}"));
                failures.push(format!("{} could not be checked", file.display()));
            }
        }
    }
    let faults: Vec<_> = files.iter().flat_map(|checked| &checked.faults).collect();
    let count = |severity| {
        faults
            .iter()
            .filter(|fault| fault.finding.severity == severity)
            .count()
    };
    let skipped = [target::skipped(report.as_ref()), failures.clone()].concat();
    if arguments.json {
        let findings: Vec<_> = faults.iter().map(|fault| &fault.finding).collect();
        terminal::show_plain(&escape::pretty_json(
            &json!({"findings": findings, "not_checked": skipped}),
        ))?;
    } else if arguments.sarif {
        terminal::show_plain(&sarif::print(&faults, &skipped, failures.is_empty()))?;
    } else if !files.is_empty() {
        let kernels = counted(files.iter().map(|checked| checked.kernels).sum(), "kernel");
        let gaps = Some(count(Severity::Note))
            .filter(|gaps| *gaps > 0)
            .map_or(String::new(), |gaps| {
                format!("; {} not checked", counted(gaps, "part"))
            });
        let summary = format!(
            "{kernels} in {}: {}, {}{gaps}.\n",
            counted(files.len(), "file"),
            counted(count(Severity::Error), "error"),
            counted(count(Severity::Warning), "warning")
        );
        let notes = skipped
            .iter()
            .map(|note| format!("{}.\n", escape::terminal(note)));
        terminal::show(
            &files
                .iter()
                .map(kernel_faults::print)
                .chain([summary])
                .chain(notes)
                .collect::<String>(),
        )?;
    }
    Ok(if !failures.is_empty() {
        BAD_INPUT
    } else if count(Severity::Error) > 0 {
        FOUND
    } else {
        DONE
    })
}
