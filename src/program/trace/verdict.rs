//! What a whole trace shows, given how the program ended.

use std::process::ExitStatus;

use super::suspects::{self, Inspection};
use super::{Counts, Failure, Line, Tracer};
use crate::probe::ending_of;
use crate::program::layer::Gaps;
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
    pub gaps: Gaps,
    /// The drivers' functions that the program got by address. Calls to them are not seen.
    pub fetched_functions: Vec<String>,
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
    /// The program failed, and its last call asked in vain for a property.
    EndedAfterRefusal(Line),
    /// The program ended well in spite of the failures that follow.
    FailuresMayBeExpected,
    Failure(Failure),
    /// The failure before this is how a driver reports a fault of one of these launches.
    LateFault(Vec<Launch>),
    NeverReturned(Line),
    /// The program crashed while it was in no OpenCL call. `has_aborted` says by SIGABRT.
    CrashedOutsideCalls {
        has_aborted: bool,
    },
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

/// `unfinished` are the calls that were not seen to return.
pub(super) fn judge(mut tracer: Tracer, unfinished: Vec<Line>, status: ExitStatus) -> Verdict {
    let ending = ending_of(status);
    let fate = Fate::of(&ending);
    if fate == Fate::Succeeded {
        tracer.failures.pass_over_last_queries();
    }
    tracer.counts.passed_over = tracer.failures.passed_over;
    let mut verdict = Verdict {
        status,
        ending,
        counts: tracer.counts,
        gaps: tracer.gaps,
        fetched_functions: tracer.fetched_functions.into_iter().collect(),
        remarks: Vec::new(),
        suspects: Vec::new(),
        inspections: Vec::new(),
    };
    if tracer.counts.calls == 0 {
        return verdict;
    }

    // A call that failed is a fact. What did not happen is known only where no call is missing.
    let has_every_call = !tracer.gaps.are_among_records();
    if has_every_call
        && matches!(fate, Fate::Failed | Fate::Crashed)
        && !tracer.has_made_context
        && let Some(search) = tracer.empty_search
    {
        verdict.remarks.push(Remark::FoundNoDevice(search));
    }
    let failures = tracer.failures.into_list();
    if fate == Fate::Succeeded && !failures.is_empty() {
        verdict.remarks.push(Remark::FailuresMayBeExpected);
    }
    for failure in failures {
        verdict.add_failure(failure);
    }
    if has_every_call {
        if matches!(fate, Fate::Failed | Fate::Crashed) {
            verdict
                .remarks
                .extend(tracer.last_refusal.map(Remark::EndedAfterRefusal));
        }
        let ledgers = tracer.ledgers.values();
        let launches = ledgers.flat_map(Ledger::launches_in_flight).collect();
        verdict.add_what_was_under_way(fate, unfinished, launches);
    }
    verdict.inspect_suspects();
    verdict
}

impl Verdict {
    fn add_what_was_under_way(&mut self, fate: Fate, unfinished: Vec<Line>, launches: Vec<Launch>) {
        if fate == Fate::Crashed && unfinished.is_empty() {
            let has_aborted =
                matches!(&self.ending, Ending::Crashed(signal) if signal == "SIGABRT");
            self.remarks
                .push(Remark::CrashedOutsideCalls { has_aborted });
        }
        let was_cut_short =
            fate == Fate::Crashed || (fate != Fate::Succeeded && !unfinished.is_empty());
        let never_returned = unfinished.into_iter().filter(|line| !line.is_end_unknown);
        self.remarks
            .extend(never_returned.map(Remark::NeverReturned));
        if was_cut_short && self.suspects.is_empty() {
            if fate != Fate::Interrupted {
                self.suspects = launches.clone();
            }
            self.remarks.push(Remark::InFlight(launches));
        }
    }

    /// After an abort nothing points at a kernel, so a clean source is not worth a word.
    fn inspect_suspects(&mut self) {
        self.inspections = suspects::inspect(&self.suspects);
        let has_remark = |is_it: fn(&Remark) -> bool| self.remarks.iter().any(is_it);
        if has_remark(|remark| matches!(remark, Remark::CrashedOutsideCalls { has_aborted: true }))
            && !has_remark(|remark| matches!(remark, Remark::LateFault(_)))
        {
            self.inspections.retain(|inspection| !inspection.is_clean());
        }
    }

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
