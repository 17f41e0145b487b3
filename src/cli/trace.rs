use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::terminal;
use crate::check::clang::Clang;
use crate::check::{Checker, STACK_BYTES};
use crate::launch::program::{Running, ensure_supported, shell_status};
use crate::launch::vendors::private_folder;
use crate::print::{escape, kernel_faults};
use crate::probe::ending_of;
use crate::trace::verdict::{self, Verdict};
use crate::trace::{Line, Source, Tracer, formats, layer};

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

/// Writes whole lines, so that they do not mix with the program's. A failure waits until the program has ended.
struct Log {
    file: Option<(File, PathBuf)>,
    pending: String,
    error: Option<std::io::Error>,
}

impl Log {
    /// An earlier log is kept until `begin`, in case the program does not start.
    fn open(path: Option<&PathBuf>) -> Result<Log> {
        let open = |path: &PathBuf| {
            let file = File::options().append(true).create(true).open(path);
            file.map(|file| (file, path.clone())).with_context(|| format!("cannot write {}", path.display()))
        };
        Ok(Log { file: path.map(open).transpose()?, pending: String::new(), error: None })
    }

    fn begin(&mut self) {
        // A terminal or a pipe has no length.
        let _ = self.file.as_ref().map(|(file, _)| file.set_len(0));
    }

    fn add(&mut self, line: &str) {
        self.pending.extend([line.trim_end(), "\n"]);
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.pending);
        match &mut self.file {
            Some((file, _)) => self.error = self.error.take().or(file.write_all(text.as_bytes()).err()),
            None => drop(std::io::stderr().write_all(text.as_bytes())),
        }
    }

    fn close(mut self) {
        self.flush();
        if let Some((error, (_, path))) = self.error.zip(self.file) {
            terminal::say(&format!("cannot write {}: {error}", path.display()));
        }
    }
}

struct Outputs<'a> {
    arguments: &'a Arguments,
    log: Log,
    timeline: Option<Log>,
}

impl Outputs<'_> {
    fn add(&mut self, line: &Line) {
        if !self.arguments.errors || line.code != Some(0) {
            self.log.add(&if self.arguments.json { escape::json(line) } else { formats::text(line) });
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.add(&format!("{},", formats::timeline_event(line).trim_end()));
        }
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Log> {
        self.timeline.iter_mut().chain([&mut self.log])
    }
}

pub fn run(arguments: Arguments) -> Result<u8> {
    ensure_supported("trace")?;
    let timeline = arguments.timeline.as_ref().map(|path| Log::open(Some(path))).transpose()?;
    let mut outputs = Outputs { arguments: &arguments, log: Log::open(arguments.output.as_ref())?, timeline };
    let folder = private_folder()?;
    let (variables, mut records) = layer::install(folder.path(), arguments.sync, terminal::say)?;
    let program = Running::start(&arguments.program, variables, folder.path())?;
    outputs.all().for_each(Log::begin);
    outputs.timeline.iter_mut().for_each(|timeline| timeline.add(r#"{"traceEvents":["#));

    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(program.wait()));
    let (mut tracer, mut status) = (Tracer::default(), None);
    let status = loop {
        let had_news = records.read_some(|record| tracer.take(record).iter().for_each(|line| outputs.add(line)))?;
        outputs.all().for_each(Log::flush);
        match status {
            _ if had_news => {}
            Some(status) => break status,
            None => status = ended.recv_timeout(POLL).ok().transpose()?,
        }
    };
    let unfinished = tracer.unfinished();
    unfinished.iter().for_each(|line| outputs.add(line));
    outputs.all().for_each(Log::flush);

    let mut verdict = verdict::judge(&tracer, &unfinished, &ending_of(status), arguments.sync);
    let findings = check_suspects(&mut verdict);
    let (Outputs { mut log, timeline, .. }, text) = (outputs, verdict.paragraphs.join("\n"));
    if arguments.json {
        let kernels: Vec<_> = verdict.suspects.iter().map(|launch| &launch.kernel).collect();
        log.add(&escape::json(&json!({"summary": {
            "calls": verdict.calls, "failed": verdict.failed, "status": shell_status(status),
            "explanation": verdict.paragraphs, "kernels_in_flight": kernels, "findings": findings,
        }})));
    } else if arguments.output.is_some() {
        log.add(&text);
    }
    log.close();
    if let Some(mut timeline) = timeline {
        timeline.add(r#"{"name":"trace_end","ph":"M","pid":0,"tid":0,"ts":0,"args":{}}]}"#);
        timeline.close();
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
    let (name, text) = (format!("{}.cl", source.program), String::from_utf8_lossy(&source.text));
    let flags: Vec<OsString> = shlex::split(&source.options).unwrap_or_default().into_iter().map(Into::into).collect();
    let checker = Checker { clang: Clang::find(None)?, flags: &flags, target: None };
    let check = || checker.check_text(Path::new(&name), text.trim_end_matches('\0'), false);
    let checked = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, check)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    findings.extend(checked.faults.iter().map(|fault| json!(fault.finding)));
    Ok(anstream::adapter::strip_str(&kernel_faults::print(&checked)).to_string())
}
