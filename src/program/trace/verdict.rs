//! What a whole trace shows, given how the program ended.

use std::process::ExitStatus;

use super::causes::Cause;
use super::fate::{self, Fate};
use super::suspects::{self, Inspection};
use super::{Counts, End, Failure, Line, Tracer};
use crate::probe::ending_of;
use crate::program::layer::Gaps;
use crate::program::ledger::Launch;
use crate::program::lifetimes::{ObjectFinding, Sequel};
use crate::program::sites::Sites;
use crate::report::Ending;

/// The summary of one run of a program.
pub struct Verdict {
    pub status: ExitStatus,
    /// It differs from `status` where another clscope command has started the program.
    pub command_status: ExitStatus,
    /// It is false if that command stopped at an error before it had started the program.
    pub was_started: bool,
    /// The id of the program's first process.
    pub process: u32,
    pub ending: Ending,
    /// The time of the first call, since 1970.
    pub origin_ns: u64,
    pub counts: Counts,
    pub gaps: Gaps,
    pub blind_spots: BlindSpots,
    /// What is to be said of the lives of its objects, the gravest first.
    pub objects: Vec<ObjectFinding>,
    /// Names the callers of the lines in the remarks.
    pub sites: Sites,
    /// In the order in which they are to be read.
    pub remarks: Vec<Remark>,
    /// The launches that may have made the program fail.
    pub suspects: Vec<Launch>,
    /// What `check` makes of the suspects' sources.
    pub inspections: Vec<Inspection>,
}

/// Where the program may have made calls that the layer could not see. `Gaps` are known to exist.
pub struct BlindSpots {
    /// The drivers' functions that the program got by address.
    pub fetched_functions: Vec<String>,
    /// Any program can start a process without the layer. It is worth a word of a wrapper, whose
    /// work is to start others, and of a program that has failed for no reason that was seen.
    pub unwatched_processes: bool,
    /// A process that has not loaded OpenCL outlives the program.
    pub lingering_process: bool,
}

impl BlindSpots {
    pub fn is_empty(&self) -> bool {
        self.fetched_functions.is_empty() && !self.unwatched_processes && !self.lingering_process
    }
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
    /// A wrapper's status is a shell's word for this ending of a child, which itself is not seen.
    MayRelay(Ending),
    /// The program aborted while it was in no OpenCL call.
    AbortedOutsideCalls,
    /// The program faulted while it was in no OpenCL call.
    FaultedOutsideCalls {
        has_kernel_in_flight: bool,
    },
    /// These launches, if any, were under way when the program ended.
    InFlight(Vec<Launch>),
    /// The program failed, and no call did but queries that it went on from. This was the last.
    WentOnFrom(Line),
}

pub(super) fn judge(mut tracer: Tracer, end: End) -> Verdict {
    let fate = Fate::of(end.status);
    if fate == Fate::Succeeded {
        tracer.failures.pass_over_last_queries();
    }
    tracer.counts.passed_over = tracer.failures.passed_over;
    let mut verdict = Verdict {
        status: end.status,
        command_status: end.command_status,
        was_started: end.was_started,
        process: end.process,
        ending: ending_of(end.status),
        origin_ns: tracer.origin.unwrap_or(0),
        counts: tracer.counts,
        gaps: tracer.gaps,
        blind_spots: BlindSpots {
            fetched_functions: tracer.fetched_functions.iter().cloned().collect(),
            unwatched_processes: false,
            lingering_process: end.has_left_a_process && !tracer.gaps.is_outlived,
        },
        objects: std::mem::take(&mut tracer.objects),
        sites: std::mem::take(&mut tracer.sites),
        remarks: Vec::new(),
        suspects: Vec::new(),
        inspections: Vec::new(),
    };
    if tracer.counts.calls == 0 {
        return verdict;
    }

    // A call that failed is a fact. What did not happen is known only where no call is missing.
    let has_every_call = !tracer.gaps.are_among_records();
    let seeks_reason = has_every_call && fate.is_own_failure();
    if seeks_reason && !tracer.has_made_context {
        verdict
            .remarks
            .extend(tracer.empty_search.take().map(Remark::FoundNoDevice));
    }
    let failures = std::mem::take(&mut tracer.failures).into_list();
    let is_mistake = |it: &Failure| matches!(it.line.cause.as_deref(), Some(Cause::Released(_)));
    if fate == Fate::Succeeded && !failures.iter().all(is_mistake) {
        verdict.remarks.push(Remark::FailuresMayBeExpected);
    }
    for failure in failures {
        verdict.add_failure(failure);
    }
    if seeks_reason {
        verdict
            .remarks
            .extend(tracer.last_refusal.take().map(Remark::EndedAfterRefusal));
    }
    let has_named_a_failure = !verdict.remarks.is_empty();

    let is_wrapper = !tracer.ledgers.contains_key(&end.process);
    if has_every_call {
        verdict.add_what_was_under_way(UnderWay::at(end, &tracer, is_wrapper));
    }
    let is_unexplained = has_every_call && fate != Fate::Succeeded && verdict.remarks.is_empty();
    verdict.blind_spots.unwatched_processes = is_wrapper || is_unexplained;
    if seeks_reason && !has_named_a_failure {
        verdict
            .remarks
            .extend(tracer.last_failed_query.map(Remark::WentOnFrom));
    }
    verdict.inspect_suspects();
    verdict
}

/// What the program, or the child of a wrapper, was doing as it ended.
struct UnderWay {
    fate: Fate,
    /// The child's ending, where `fate` is read from a wrapper's status.
    relayed: Option<Ending>,
    calls: Vec<Line>,
    launches: Vec<Launch>,
}

impl UnderWay {
    /// A wrapper, such as a shell or `timeout`, is a program that makes no calls of its own.
    fn at(end: End, tracer: &Tracer, is_wrapper: bool) -> UnderWay {
        let relayed = fate::relayed_by(end.status).filter(|_| is_wrapper);
        // No process is ended by another's kernel, and a script's status is its last command's.
        let only_process = match relayed {
            _ if !end.unfinished.is_empty() => None,
            Some(_) => Some(tracer.last_caller),
            None => (!is_wrapper).then_some(end.process),
        };
        let launches: Vec<Launch> = tracer
            .ledgers
            .iter()
            .filter(|(process, _)| only_process.is_none_or(|only| only == **process))
            .flat_map(|(_, ledger)| ledger.launches_in_flight())
            .collect();
        // With nothing under way, the signal may have struck a child that never used OpenCL.
        let relayed = relayed.filter(|_| !launches.is_empty() || !end.unfinished.is_empty());
        UnderWay {
            fate: Fate::of(relayed.unwrap_or(end.status)),
            relayed: relayed.map(ending_of),
            calls: end.unfinished,
            launches,
        }
    }
}

impl Verdict {
    fn add_what_was_under_way(&mut self, under_way: UnderWay) {
        let UnderWay {
            fate,
            relayed,
            calls,
            launches,
        } = under_way;
        let is_in_a_call = !calls.is_empty();
        let was_cut_short = fate.is_crash() || (fate != Fate::Succeeded && is_in_a_call);
        if was_cut_short {
            self.remarks.extend(relayed.map(Remark::MayRelay));
        }
        let never_returned = calls.into_iter().filter(|line| !line.is_end_unknown);
        self.remarks
            .extend(never_returned.map(Remark::NeverReturned));
        if self.has_sequel(|sequel| matches!(sequel, Sequel::NeverReturned(_))) {
            return;
        }
        let blames_host = !is_in_a_call && !self.has_sequel(|it| it == Sequel::LaterCrash);

        // The likelier culprit comes first: the host for an abort, and a kernel for a fault.
        if fate == Fate::Aborted && blames_host {
            self.remarks.push(Remark::AbortedOutsideCalls);
        }
        let has_kernel_in_flight = !launches.is_empty();
        if was_cut_short && self.suspects.is_empty() {
            if fate != Fate::Interrupted {
                self.suspects = launches.clone();
            }
            self.remarks.push(Remark::InFlight(launches));
        }
        if fate == Fate::Faulted && blames_host {
            self.remarks.push(Remark::FaultedOutsideCalls {
                has_kernel_in_flight,
            });
        }
    }

    /// Whether this came of something that the program did with its objects.
    fn has_sequel(&self, is_it: fn(Sequel) -> bool) -> bool {
        self.objects.iter().any(|found| is_it(found.sequel))
    }

    /// After an abort nothing points at a kernel, so a clean source is not worth a word.
    fn inspect_suspects(&mut self) {
        self.inspections = suspects::inspect(&self.suspects);
        let has_remark = |is_it: fn(&Remark) -> bool| self.remarks.iter().any(is_it);
        if has_remark(|remark| matches!(remark, Remark::AbortedOutsideCalls))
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
