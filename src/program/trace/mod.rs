//! Follows the calls of a running program, and says which one failed and why.
//!
//! Each call becomes a `Line` as it returns, and a failed one gets a `Cause` where the evidence
//! shows one. When the program has ended, a `Verdict` sums up. Memory does not grow with the calls.

pub mod causes;
pub mod line;
pub mod output;
pub mod suspects;
pub mod verdict;

use std::collections::BTreeMap;

use anyhow::Result;

use super::layer::{News, OpenCalls, RecordedCall, WatchedProgram};
use super::ledger::{Launch, Ledger};
use crate::calls::constants::*;
use crate::calls::{Function, Kind};
use crate::record::Record;
pub use line::Line;
pub use verdict::Verdict;

/// Distinct failures that are kept for the end: the first ones, and the last.
const MAX_FAILURES: usize = 8;

/// Hands the program's calls to `write` in batches until it has ended, and then judges the run.
pub fn follow(mut program: WatchedProgram, mut write: impl FnMut(&[Line])) -> Result<Verdict> {
    let mut tracer = Tracer::default();
    let status = loop {
        match program.wait_for_news()? {
            News::Records(records) => {
                let lines: Vec<Line> = records
                    .filter_map(|record| tracer.take_in(record))
                    .collect();
                write(&lines);
            }
            News::Ended(status) => break status,
        }
    };
    let unfinished = tracer.take_unfinished();
    write(&unfinished);
    Ok(verdict::judge(tracer, unfinished, status))
}

/// How many calls a program made, and how they went.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub calls: u64,
    pub failed: u64,
    /// The failures that only told the program what the machine lacks.
    pub probing: u64,
}

/// A failed call, and its repeats with the same code and cause.
pub struct Failure {
    pub line: Line,
    pub times: u64,
    /// The launches that were in flight, if the error may be theirs.
    suspects: Vec<Launch>,
}

/// What is kept of a run while it lasts.
#[derive(Default)]
struct Tracer {
    open_calls: OpenCalls,
    /// By process.
    ledgers: BTreeMap<u32, Ledger>,
    /// The time of the first record.
    origin: Option<u64>,
    counts: Counts,
    failures: Vec<Failure>,
    /// The last search for devices, if it found none.
    empty_search: Option<Line>,
    has_made_context: bool,
}

impl Tracer {
    /// Gives the line of the call that the record ends, if it ends one.
    fn take_in(&mut self, record: Record) -> Option<Line> {
        self.origin.get_or_insert(record.nanoseconds);
        let call = self.open_calls.take_in(record)?;
        Some(self.note(&call))
    }

    /// The lines of the calls that never returned.
    fn take_unfinished(&mut self) -> Vec<Line> {
        let calls = self.open_calls.take_all();
        calls.iter().map(|call| self.note(call)).collect()
    }

    fn note(&mut self, call: &RecordedCall) -> Line {
        let ledger = self.ledgers.entry(call.thread.process).or_default();
        ledger.note_beginnings(call);
        let mut line = Line::of(call, ledger, self.origin.unwrap_or(0));
        ledger.note_endings(call);

        self.counts.calls += 1;
        if is_probing(call) {
            self.counts.failed += 1;
            self.counts.probing += 1;
        } else if call.has_failed() {
            self.counts.failed += 1;
            line.cause = causes::explain(call, ledger).map(Box::new);
            let mut suspects = Vec::new();
            if line.cause.is_none() && causes::may_come_from_a_kernel(call) {
                suspects = ledger.launches_in_flight();
            }
            self.remember(&line, suspects);
        }

        if is_search(call) {
            self.empty_search = is_probing(call).then(|| line.clone());
        }
        if call.signature.result == Kind::Context && call.has_succeeded() {
            self.has_made_context = true;
        }
        line
    }

    fn remember(&mut self, line: &Line, suspects: Vec<Launch>) {
        let mut known = self.failures.iter_mut();
        if let Some(failure) = known.find(|failure| failure.line.fails_like(line)) {
            failure.times += 1;
            return;
        }
        self.failures.truncate(MAX_FAILURES - 1);
        self.failures.push(Failure {
            line: line.clone(),
            times: 1,
            suspects,
        });
    }
}

/// Whether the call looks for platforms or devices.
fn is_search(call: &RecordedCall) -> bool {
    matches!(
        call.function(),
        Function::clGetPlatformIDs | Function::clGetDeviceIDs | Function::clCreateContextFromType
    )
}

/// Whether the call failed in a way that healthy programs provoke, to learn what a machine has.
fn is_probing(call: &RecordedCall) -> bool {
    if is_search(call) {
        return matches!(
            call.code(),
            Some(CL_DEVICE_NOT_FOUND | CL_INVALID_DEVICE_TYPE | CL_PLATFORM_NOT_FOUND_KHR)
        );
    }
    let asks_for_property = matches!(
        call.function(),
        Function::clGetPlatformInfo | Function::clGetDeviceInfo | Function::clGetKernelArgInfo
    );
    asks_for_property && call.has_failed()
}

#[cfg(test)]
mod tests;
