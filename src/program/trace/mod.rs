//! Follows the calls of a running program, and says which one failed and why.
//!
//! Each call becomes a `Line` as it returns, and a failed one gets a `Cause` where the evidence
//! shows one. When the program has ended, a `Verdict` sums up. Memory does not grow with the calls.

pub mod builds;
pub mod causes;
mod failures;
pub(super) mod fate;
pub mod line;
pub mod output;
pub mod suspects;
pub mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitStatus;

use anyhow::Result;

use super::layer::{Gaps, News, OpenCalls, RecordedCall, WatchedProgram};
use super::ledger::{Ledger, unwrapped_function};
use super::lifetimes::{Lifetimes, ObjectFinding, Run};
use super::sites::Sites;
use crate::calls::Kind;
use crate::record::{Caller, Record, Stage};
use causes::Cause;
pub use failures::Failure;
use failures::{Failures, is_probing, is_refused_query, is_search};
pub use line::Line;
pub use verdict::Verdict;

/// The calls that are worth a `Line`, which costs more than all else that is done with a call.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Wanted {
    #[default]
    All,
    /// Those that failed or never returned.
    Unsuccessful,
}

/// Hands the wanted calls to `write` in batches until the program has ended, and judges the run.
pub fn follow(
    program: WatchedProgram,
    wanted: Wanted,
    mut write: impl FnMut(&[Line]),
) -> Result<Verdict> {
    follow_closely(program, wanted, |lines, _| write(lines))
}

/// The same, where `write` also gets the calls that have begun and not returned.
pub fn follow_closely(
    mut program: WatchedProgram,
    wanted: Wanted,
    mut write: impl FnMut(&[Line], &OpenCalls),
) -> Result<Verdict> {
    let mut tracer = Tracer {
        wanted,
        ..Tracer::default()
    };
    let statuses = loop {
        match program.wait_for_news()? {
            News::Records { records, gaps } => {
                tracer.gaps = gaps;
                let lines: Vec<Line> = records
                    .filter_map(|record| tracer.take_in(record))
                    .collect();
                write(&lines, &tracer.open_calls);
            }
            News::Ended { statuses, gaps } => {
                tracer.gaps = gaps;
                break statuses;
            }
        }
    };
    let unfinished = tracer.conclude(statuses.of_program);
    write(&unfinished, &tracer.open_calls);
    let end = End {
        status: statuses.of_program,
        command_status: statuses.of_command,
        was_started: statuses.was_started,
        process: program.process,
        has_left_a_process: program.has_left_a_process(),
        unfinished,
    };
    Ok(verdict::judge(tracer, end))
}

/// How things stood when the program had ended.
struct End {
    status: ExitStatus,
    command_status: ExitStatus,
    was_started: bool,
    /// The id of its first process.
    process: u32,
    has_left_a_process: bool,
    /// The calls that were not seen to return.
    unfinished: Vec<Line>,
}

/// How many of the program's calls were seen, and how they went.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub calls: u64,
    pub failed: u64,
    /// The failures that only told the program what the machine lacks.
    pub probing: u64,
    /// The failures of other queries, which the program went on from.
    pub passed_over: u64,
    /// The waits of `--sync` that failed. They are not the program's, and are in no other count.
    pub failed_waits: u64,
}

/// What is kept of a run while it lasts.
#[derive(Default)]
struct Tracer {
    wanted: Wanted,
    open_calls: OpenCalls,
    sites: Sites,
    lifetimes: Lifetimes,
    /// Empty until the run is concluded.
    objects: Vec<ObjectFinding>,
    /// By process.
    ledgers: BTreeMap<u32, Ledger>,
    /// The time of the first record.
    origin: Option<u64>,
    gaps: Gaps,
    counts: Counts,
    failures: Failures,
    /// The last search for devices, if it found none.
    empty_search: Option<Line>,
    /// The last call but for releases, if it asked in vain for a property.
    last_refusal: Option<Line>,
    /// The last query that failed, other than a search.
    last_failed_query: Option<Line>,
    /// The process of the last call.
    last_caller: u32,
    has_made_context: bool,
    /// The drivers' functions that the program has got by address, and so calls past the layer.
    fetched_functions: BTreeSet<String>,
}

impl Tracer {
    /// Gives the line of the call that the record ends, if it ends one that is wanted.
    fn take_in(&mut self, record: Record) -> Option<Line> {
        self.origin.get_or_insert(record.nanoseconds);
        self.sites.take_in(&record);
        let thread = record.thread;
        let ledger = self.ledgers.entry(thread.process).or_default();
        if self.gaps.are_among_records() {
            ledger.lose_track();
        }
        if matches!(record.stage, Stage::Entered { .. }) {
            self.open_calls.take_in(record);
            self.lifetimes
                .enter(self.open_calls.innermost(thread)?, ledger);
            return None;
        }
        let call = self.open_calls.take_in(record)?;
        self.note(&call)
    }

    /// Judges the program's objects, and gives the lines of the calls that were not seen to return.
    fn conclude(&mut self, status: ExitStatus) -> Vec<Line> {
        let calls = self.open_calls.take_all();
        let mut lines: Vec<Line> = calls.iter().filter_map(|call| self.note(call)).collect();
        for line in &mut lines {
            line.is_end_unknown = !self.gaps.is_empty();
        }
        let run = Run {
            status,
            gaps: self.gaps,
            sites: &self.sites,
            unfinished: &calls,
        };
        let ledgers = self.ledgers.iter().map(|(id, ledger)| (*id, ledger));
        self.objects = std::mem::take(&mut self.lifetimes).conclude(ledgers, &run);
        lines
    }

    /// Gives the call's line, if it is wanted.
    fn note(&mut self, call: &RecordedCall) -> Option<Line> {
        let ledger = self.ledgers.get_mut(&call.thread.process)?;
        let is_wanted = self.wanted == Wanted::All || !call.has_succeeded();
        ledger.note_beginnings(call);
        let mut line = is_wanted.then(|| Line::of(call, ledger, self.origin.unwrap_or(0)));
        ledger.note_endings(call);
        let released = self.lifetimes.leave(call);

        self.failures.follow(call);
        if let Some(line) = &mut line
            && call.has_failed()
            && !is_probing(call)
        {
            let cause = causes::explain(call, ledger).or(released.map(Cause::Released));
            line.cause = cause.map(Box::new);
            let mut suspects = Vec::new();
            if line.cause.is_none() && causes::may_come_from_a_kernel(call) {
                suspects = ledger.launches_in_flight();
            }
            self.failures.add(call, line, suspects);
        }

        self.count(call);
        self.remember(call, line.as_ref());
        line
    }

    /// Keeps what the verdict may come to need of a call. One that failed has its line.
    fn remember(&mut self, call: &RecordedCall, line: Option<&Line>) {
        if is_search(call) {
            self.empty_search = line.filter(|_| is_probing(call)).cloned();
        }
        if !call.signature.is_release() {
            let is_refusal = is_probing(call) && !is_search(call);
            self.last_refusal = line.filter(|_| is_refusal).cloned();
        }
        if is_refused_query(call) && !is_search(call) {
            self.last_failed_query = line.cloned();
        }
        self.last_caller = call.thread.process;
        if call.signature.result == Kind::Context && call.has_succeeded() {
            self.has_made_context = true;
        }
        self.fetched_functions.extend(unwrapped_function(call));
    }

    fn count(&mut self, call: &RecordedCall) {
        let counts = &mut self.counts;
        match call.caller {
            Caller::Layer => counts.failed_waits += u64::from(call.has_failed()),
            Caller::Program => {
                counts.calls += 1;
                counts.failed += u64::from(call.has_failed());
                counts.probing += u64::from(is_probing(call));
            }
        }
    }
}

#[cfg(test)]
mod tests;
