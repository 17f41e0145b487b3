use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::terminal;
use crate::files::private_folder;
use crate::kernel::Checker;
use crate::kernel::clang::Clang;
use crate::print::kernel_faults;
use crate::probe::ending_of;
use crate::program::process::{Running, ensure_supported, shell_status};
use crate::program::trace::output::{Log, Timeline};
use crate::program::trace::verdict::{self, Verdict};
use crate::program::trace::{Line, Source, Tracer, formats, layer};
use crate::text::escape;

const POLL: Duration = Duration::from_millis(25);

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
    let mut log = Log::open(arguments.output.as_deref())?;
    let mut timeline = arguments
        .timeline
        .as_deref()
        .map(|path| Timeline::open(path, folder.path()))
        .transpose()?;
    let (variables, mut records) = layer::install(folder.path(), arguments.sync, terminal::say)?;
    let program = Running::start(&arguments.program, variables, folder.path())?;
    log.begin();
    let mut write = |lines: &[Line]| {
        let shown = lines
            .iter()
            .filter(|line| !arguments.errors || line.code != Some(0));
        log.write(shown.map(|line| {
            if arguments.json {
                escape::json(line)
            } else {
                formats::text(line)
            }
        }));
        timeline
            .iter_mut()
            .for_each(|timeline| timeline.write(lines));
    };

    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(program.wait()));
    let (mut tracer, mut status) = (Tracer::default(), None);
    let status = loop {
        let mut lines = Vec::new();
        let had_news = records.read_some(|record| lines.extend(tracer.take(record)))?;
        write(&lines);
        match status {
            _ if had_news => {}
            Some(status) => break status,
            None => status = ended.recv_timeout(POLL).ok().transpose()?,
        }
    };
    let unfinished = tracer.unfinished();
    write(&unfinished);

    let mut verdict = verdict::judge(&tracer, &unfinished, &ending_of(status), arguments.sync);
    let findings = check_suspects(&mut verdict);
    let text = verdict.paragraphs.join("\n");
    if arguments.json {
        let kernels: Vec<_> = verdict
            .suspects
            .iter()
            .map(|launch| &launch.kernel)
            .collect();
        log.write([escape::json(&json!({"summary": {
            "calls": verdict.calls, "failed": verdict.failed, "status": shell_status(status),
            "explanation": verdict.paragraphs, "kernels_in_flight": kernels, "findings": findings,
        }}))]);
    } else if arguments.output.is_some() {
        log.write([text.clone()]);
    }
    for error in [log.close(), timeline.map_or(Ok(()), Timeline::close)]
        .into_iter()
        .filter_map(Result::err)
    {
        terminal::say(&format!("{error:#}"));
    }
    if !arguments.json || arguments.output.is_some() {
        terminal::say(&text);
    }
    Ok(shell_status(status))
}

/// Adds what `check` finds in the suspects' source to the verdict, and returns the findings.
fn check_suspects(verdict: &mut Verdict) -> Vec<Value> {
    let (mut findings, mut done) = (Vec::new(), Vec::new());
    for launch in &verdict.suspects {
        let kernel = escape::terminal(&launch.kernel);
        let outcome = match &launch.source {
            Some(source) if done.contains(&source) => continue,
            Some(source) => check_source(source, &mut findings),
            None => Err(anyhow::anyhow!("its program was not made from source")),
        };
        done.extend(&launch.source);
        verdict.paragraphs.push(match outcome {
            Ok(text) if text.is_empty() => format!(
                "`check` finds no fault in the source of `{kernel}`; it cannot see an index that leaves a buffer."
            ),
            Ok(text) => format!("`check` on the program that holds `{kernel}`:\n\n{}", text.trim_end()),
            Err(error) => format!("`{kernel}` was not checked: {}", escape::terminal_lines(&format!("{error:#}"))),
        });
    }
    findings
}

fn check_source(source: &Source, findings: &mut Vec<Value>) -> Result<String> {
    let (name, text) = (
        format!("{}.cl", source.program),
        String::from_utf8_lossy(&source.text),
    );
    let flags: Vec<OsString> = shlex::split(&source.options)
        .unwrap_or_default()
        .into_iter()
        .map(Into::into)
        .collect();
    let checker = Checker {
        clang: Clang::find(None)?,
        flags: &flags,
        target: None,
    };
    let checked = checker.check_text(Path::new(&name), text.trim_end_matches('\0'), false)?;
    findings.extend(checked.faults.iter().map(|fault| json!(fault.finding)));
    Ok(anstream::adapter::strip_str(&kernel_faults::print(&checked)).to_string())
}
