//! Runs a program once, as it is, and gives what it met: for `doctor -- PROGRAM`.
//!
//! Three witnesses are heard. The auditor sees each process's libraries and variables, the layer
//! sees the calls where the loader has layers, and the relay sees what is printed. The program
//! keeps its own loader, variables and standard input.

mod calls;
mod drivers;
mod output;
mod terminal;
mod watchdog;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use super::audit::{Audit, Auditor, Listing, Process};
use super::layer::Layer;
use super::process::{Aftermath, Referee, Stop, Supervision};
use super::trace::{self, Wanted, fate};
use crate::files::{KEEPER_VARIABLE, PRIVATE_PREFIX, private_folder};
use crate::host::nesting::Role;
use crate::probe::ending_of;
use crate::report::Ending;
use crate::text::{joined, prefix};
use calls::Tally;
pub use calls::{Call, Calls, Wording};
use fate::Fate;
use output::Relay;
use watchdog::{LayersCalls, Watchdog};

/// All that was seen of one run.
#[derive(Clone, Default)]
pub struct Observation {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub end: End,
    /// Since 1970. For a program that was interrupted, it is when that happened.
    pub ended_at: Duration,
    /// The process whose use of OpenCL is to be judged, if any had to do with a loader.
    pub process: Option<Process>,
    /// That process is a child of the one that the user started.
    pub is_wrapper: bool,
    /// Where the program failed, a process near its end that did not get as far as `main`.
    pub unstarted: Option<Process>,
    /// The auditor could not get into the program, or into one of its children.
    pub is_unwatched: bool,
    /// The auditor's log was full before the end.
    pub is_cut: bool,
    /// A process of the program's was still running when it ended.
    pub is_outlived: bool,
    pub calls: Calls,
    /// The beginning and the end of what it printed.
    pub output: String,
}

/// How a program ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum End {
    #[default]
    Succeeded,
    /// By itself, with this status.
    Failed(i32),
    /// Of this signal, for a fault of its own or of a library's.
    Crashed(String),
    /// Of this signal, which came from outside and not by way of clscope.
    Killed(String),
    /// The user ended it, whatever status it then gave.
    Interrupted,
    /// clscope killed it, since a driver had held it for longer than the timeout.
    Stuck,
}

/// Runs a program, given with its arguments, to its end. `timeout` is how long a driver may take to
/// list its devices or to make a context. `say` tells the user why clscope waits.
///
/// If other clscope commands stood before the program, the folder with their files comes too. It is
/// to be kept for as long as workers take the program's place.
pub fn observe(
    words: &[OsString],
    timeout: Duration,
    wording: Wording,
    say: fn(&str),
) -> Result<(Observation, Option<TempDir>)> {
    let mut folder = private_folder()?;
    let mut layer = Layer::for_own_loader(folder.path(), Role::Doctor)?;
    let mut auditor = Auditor::install(layer.secret_folder(), &words[0])?;
    let secret = layer.secret_folder().to_string_lossy().into_owned();
    layer.add_variables(auditor.variables());
    layer.add_variables([(KEEPER_VARIABLE, Some(folder.path().into()))]);
    let open_calls = LayersCalls::default();
    let mut watchdog = Watchdog::new(timeout, open_calls.clone(), auditor.open_log()?);
    let aftermath = Arc::new(OnceLock::new());
    let referee = Referee {
        finds_stuck: Box::new(move |pause, phase| watchdog.finds_stuck(pause, phase)),
        say,
        aftermath: Arc::clone(&aftermath),
    };
    let (relay, output) = Relay::start()?;
    let program = layer.start_supervised(words, Supervision { output, referee })?;
    let child = program.child;

    let mut tally = Tally::new(wording);
    let verdict = trace::follow_closely(program, Wanted::All, |lines, open| {
        lines.iter().for_each(|line| tally.add(line));
        open_calls.update(open);
    })?;
    let aftermath = aftermath.get().cloned().unwrap_or_default();
    if aftermath.is_outlived {
        // The janitor removes it after its last user.
        folder.disable_cleanup(true);
    }
    let testimony = Testimony {
        calls: tally.finish(&verdict, aftermath.ended_at),
        output: relay.finish(),
        audit: auditor.read()?,
        status: verdict.status,
        first_process: verdict.process,
        child,
        aftermath,
        secret,
    };
    // Nothing would remove it if clscope were interrupted, so it stays only where it is needed.
    let folder = holds_folders_of_others(folder.path()).then_some(folder);
    Ok((testimony.weigh(words), folder))
}

fn holds_folders_of_others(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|one| {
        one.file_name()
            .to_string_lossy()
            .starts_with(PRIVATE_PREFIX)
    })
}

/// What the witnesses say of a run, each by itself.
struct Testimony {
    calls: Calls,
    output: String,
    audit: Audit,
    status: ExitStatus,
    first_process: u32,
    /// The process that clscope started. It is the program's first, unless it is a clscope too.
    child: u32,
    aftermath: Aftermath,
    /// The folder of clscope's libraries. A line that names it is not the program's own.
    secret: String,
}

impl Testimony {
    fn weigh(self, words: &[OsString]) -> Observation {
        let processes = &self.audit.processes;
        let passed_over = failure_passed_over(processes).filter(|_| self.status.success());
        let process = passed_over.or_else(|| process_to_judge(processes, &self.calls));
        let is_wrapper = process.is_some_and(|one| one.id != self.first_process);
        let end = match self.aftermath.stop {
            Stop::Stuck => End::Stuck,
            Stop::Interrupted => End::Interrupted,
            Stop::ByItself => End::of(self.status, is_wrapper),
        };
        let is_unwatched = self.is_unwatched();
        let own_lines = self
            .output
            .lines()
            .filter(|line| !line.contains(&self.secret));
        let mut calls = self.calls;
        if end.is_failure() {
            calls.excuse(|id| is_child_that_ended_well(processes, id, self.first_process));
        }
        Observation {
            words: Vec::from_iter(words.iter().map(|word| word.to_string_lossy().into_owned())),
            ended_at: self.aftermath.ended_at,
            process: process.cloned(),
            unstarted: unstarted(processes).filter(|_| end.is_failure()).cloned(),
            end,
            is_wrapper,
            is_unwatched,
            is_cut: self.audit.is_cut,
            is_outlived: self.aftermath.is_outlived,
            calls,
            output: joined(own_lines, "\n"),
        }
    }

    fn is_unwatched(&self) -> bool {
        let seen = |id| self.audit.processes.iter().rfind(|one| one.id == id);
        let first = seen(self.first_process).and(seen(self.child));
        // As `env -i` and a launcher do, it may have gone on to a file that the auditor is not in.
        let last_name = self.aftermath.last_name.as_ref();
        let is_first_watched = first.is_some_and(|first| {
            first.has_exited || last_name.is_none_or(|name| *name == first.name)
        });
        // The linker complains of an auditor that does not fit a process, such as one of 32 bits.
        let is_complaint =
            |line: &str| line.contains(&self.secret) && line.contains("audit interface");
        !is_first_watched || self.output.lines().any(is_complaint)
    }
}

fn is_child_that_ended_well(processes: &[Process], id: u32, first_process: u32) -> bool {
    let process = processes.iter().rfind(|one| one.id == id);
    id != first_process && process.is_some_and(|one| one.status == Some(0) && one.has_exited)
}

/// One that got no platform and failed, under a script that went on. It does not count if the
/// script ran the same file again, as one does that tries one setting after another.
fn failure_passed_over(processes: &[Process]) -> Option<&Process> {
    let has_failed = |one: &Process| {
        matches!(one.listing, Listing::Failed(_)) && one.status.is_some_and(|status| status != 0)
    };
    let failed = processes.iter().rfind(|one| has_failed(one))?;
    let mut users = processes.iter().filter(|one| one.has_called_loader());
    let last_try = users.rfind(|one| one.file == failed.file)?;
    has_failed(last_try).then_some(failed)
}

/// The one in which something went wrong, or else the last that used OpenCL: a script asks clinfo
/// first, and then starts the real program.
fn process_to_judge<'a>(processes: &'a [Process], calls: &Calls) -> Option<&'a Process> {
    let last_that = |holds: &dyn Fn(&Process) -> bool| processes.iter().rfind(|one| holds(one));
    let is_cut_off = |process: &Process| {
        let mut unfinished = calls.unfinished.iter();
        matches!(process.listing, Listing::Unfinished(_))
            || unfinished.any(|call| call.process == process.id && process.loader().is_some())
    };
    last_that(&is_cut_off)
        .or_else(|| last_that(&|one| one.has_called_loader() || one.lacks_loader()))
        .or_else(|| last_that(&|one| one.loader().is_some()))
}

/// A script may tidy up after the process that could not start.
fn unstarted(processes: &[Process]) -> Option<&Process> {
    let latest_first = processes.iter().rev();
    let mut since_last_use = latest_first.take_while(|one| !one.has_called_loader());
    since_last_use.find(|one| !one.has_started)
}

impl End {
    /// A wrapper, such as a shell, tells of its child's signal by its status.
    fn of(status: ExitStatus, is_wrapper: bool) -> End {
        let relayed = fate::relayed_by(status).filter(|child| Fate::of(*child).is_crash());
        let status = relayed.filter(|_| is_wrapper).unwrap_or(status);
        match ending_of(status) {
            Ending::Crashed(signal) if Fate::of(status).is_crash() => End::Crashed(signal),
            Ending::Crashed(signal) => End::Killed(signal),
            Ending::Exited(code) if code != 0 => End::Failed(code),
            _ => End::Succeeded,
        }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self, End::Succeeded | End::Interrupted)
    }
}

/// As it follows "the program".
impl std::fmt::Display for End {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            End::Succeeded => write!(f, "ended with status 0"),
            End::Failed(status) => write!(f, "ended with status {status}"),
            End::Crashed(signal) => write!(f, "crashed with {signal}"),
            End::Killed(signal) => write!(f, "was ended by {signal}"),
            End::Interrupted => write!(f, "was interrupted"),
            End::Stuck => write!(f, "did not go on, so clscope ended it"),
        }
    }
}

impl Observation {
    /// The last few lines that it printed.
    pub fn last_words(&self) -> Vec<&str> {
        const LINES: usize = 3;
        const MAX_LINE_BYTES: usize = 300;
        let lines = self.output.rsplit(['\n', '\r']).map(str::trim);
        let said = lines.filter(|line| !line.is_empty()).take(LINES);
        let mut last = Vec::from_iter(said.map(|line| prefix(line, MAX_LINE_BYTES)));
        last.reverse();
        last
    }

    /// Whether it is known to have called OpenCL, or to have looked for a loader in vain.
    pub fn has_used_opencl(&self) -> bool {
        let mut process = self.process.iter();
        self.calls.count > 0 || process.any(|one| one.has_called_loader() || one.lacks_loader())
    }

    /// Whether it may have done so unseen.
    pub fn may_have_used_opencl(&self) -> bool {
        let mut process = self.process.iter();
        self.is_unwatched || process.any(|one| one.listing == Listing::Unseen)
    }

    pub fn listing(&self) -> Listing {
        self.process
            .as_ref()
            .map_or(Listing::Unseen, |one| one.listing)
    }
}
