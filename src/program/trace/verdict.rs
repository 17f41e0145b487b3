//! What a whole trace shows, given how the program ended.

use std::process::ExitStatus;

use super::suspects::{self, Inspection};
use super::{Counts, Failure, Line, Tracer};
use crate::probe::ending_of;
use crate::program::ledger::{Launch, Ledger};
use crate::report::Ending;

/// Signals that a fault raises, unlike those that a user sends.
const FAULT_SIGNALS: [&str; 6] = [
    "SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP",
];

/// The summary of one run of a program.
pub struct Verdict {
    pub status: ExitStatus,
    pub ending: Ending,
    pub counts: Counts,
    /// In the order in which they are to be read.
    pub remarks: Vec<Remark>,
    /// The launches that may have made the program fail.
    pub suspects: Vec<Launch>,
    /// What `check` makes of the suspects' sources.
    pub inspections: Vec<Inspection>,
}

/// One thing that is worth saying about a run.
pub enum Remark {
    /// The program failed with no context made, and this was its last search for devices.
    FoundNoDevice(Line),
    /// The program ended well in spite of the failures that follow.
    FailuresMayBeExpected,
    Failure(Failure),
    /// The failure before this is how a driver reports a fault of one of these launches.
    LateFault(Vec<Launch>),
    NeverReturned(Line),
    /// These launches, if any, were under way when the program ended.
    InFlight(Vec<Launch>),
}

/// How a program ended, as far as it bears on the blame.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Succeeded,
    /// It exited by itself, with another status than 0.
    Failed,
    Crashed,
    /// A signal from outside ended it, so nothing in it need be at fault.
    Interrupted,
}

impl Fate {
    fn of(ending: &Ending) -> Fate {
        match ending {
            Ending::Exited(0) => Fate::Succeeded,
            Ending::Crashed(signal) if FAULT_SIGNALS.contains(&signal.as_str()) => Fate::Crashed,
            Ending::Crashed(_) => Fate::Interrupted,
            _ => Fate::Failed,
        }
    }
}

/// `unfinished` are the calls that never returned.
pub(super) fn judge(tracer: Tracer, unfinished: Vec<Line>, status: ExitStatus) -> Verdict {
    let mut verdict = Verdict {
        status,
        ending: ending_of(status),
        counts: tracer.counts,
        remarks: Vec::new(),
        suspects: Vec::new(),
        inspections: Vec::new(),
    };
    if tracer.counts.calls == 0 {
        return verdict;
    }
    let fate = Fate::of(&verdict.ending);

    if matches!(fate, Fate::Failed | Fate::Crashed)
        && !tracer.has_made_context
        && let Some(search) = tracer.empty_search
    {
        verdict.remarks.push(Remark::FoundNoDevice(search));
    }
    if fate == Fate::Succeeded && !tracer.failures.is_empty() {
        verdict.remarks.push(Remark::FailuresMayBeExpected);
    }
    for failure in tracer.failures {
        verdict.add_failure(failure);
    }

    let was_cut_short =
        fate == Fate::Crashed || (fate != Fate::Succeeded && !unfinished.is_empty());
    for line in unfinished {
        verdict.remarks.push(Remark::NeverReturned(line));
    }
    if was_cut_short && verdict.suspects.is_empty() {
        let ledgers = tracer.ledgers.values();
        let launches: Vec<Launch> = ledgers.flat_map(Ledger::launches_in_flight).collect();
        if fate != Fate::Interrupted {
            verdict.suspects = launches.clone();
        }
        verdict.remarks.push(Remark::InFlight(launches));
    }

    verdict.inspections = suspects::inspect(&verdict.suspects);
    verdict
}

impl Verdict {
    /// Only the first late error names suspects, since later ones follow from it.
    fn add_failure(&mut self, failure: Failure) {
        let suspects = failure.suspects.clone();
        self.remarks.push(Remark::Failure(failure));
        if self.suspects.is_empty() && !suspects.is_empty() {
            self.remarks.push(Remark::LateFault(suspects.clone()));
            self.suspects = suspects;
        }
    }
}
