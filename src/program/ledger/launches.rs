//! Which launches are in flight: enqueued, and not known to have ended.
//!
//! Launches are numbered from 1. A call that waits ends those before it on its queue, and those
//! behind the events that it lists. Chains of events are not followed, so on an out-of-order queue
//! a launch may be held in flight too long, but is never ended too early.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Ledger;
use super::object::{Details, Source};
use crate::calls::parameters::{EVENT_LIST, WAIT_COUNT, WAIT_LIST};
use crate::calls::{Function, Kind};
use crate::program::layer::RecordedCall;

/// A run of a kernel.
#[derive(Clone)]
pub struct Launch {
    /// Absent if no recorded call made the kernel.
    pub function: Option<Rc<str>>,
    /// Absent for a program that was made from a binary.
    pub source: Option<Rc<Source>>,
    number: u64,
}

/// The launches of one process.
#[derive(Default)]
pub(super) struct Launches {
    count: u64,
    /// Only the latest of each lane, so that a program that never waits takes no more memory.
    in_flight: BTreeMap<Lane, Launch>,
}

/// The launches of one function on one queue.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    queue: u64,
    function: Option<Rc<str>>,
}

/// Launches on one queue that have ended when some command has.
pub(super) struct Ended {
    queue: u64,
    numbers: RangeInclusive<u64>,
}

impl Launches {
    pub fn count(&self) -> u64 {
        self.count
    }

    fn end(&mut self, ended: &Ended) {
        self.in_flight.retain(|lane, launch| {
            lane.queue != ended.queue || !ended.numbers.contains(&launch.number)
        });
    }
}

impl Ledger {
    /// The oldest first, and each function once for each queue.
    pub fn launches_in_flight(&self) -> Vec<Launch> {
        let mut launches: Vec<Launch> = self.launches.in_flight.values().cloned().collect();
        launches.sort_by_key(|launch| launch.number);
        launches
    }

    pub(super) fn begin_launch(&mut self, call: &RecordedCall) {
        self.launches.count += 1;
        let kernel = call
            .first(Kind::Kernel)
            .and_then(|handle| self.kernel(handle));
        let launch = Launch {
            function: kernel.and_then(|kernel| kernel.function.clone()),
            source: kernel.and_then(|kernel| kernel.source.clone()),
            number: self.launches.count,
        };
        let lane = Lane {
            queue: call.first(Kind::Queue).unwrap_or(0),
            function: launch.function.clone(),
        };
        self.launches.in_flight.insert(lane, launch);
    }

    /// Ends the launches that a successful call has waited for.
    pub(super) fn end_launches(&mut self, call: &RecordedCall) {
        if !blocks(call) {
            return;
        }
        if call.signature.takes(Kind::Queue) {
            self.launches.end(&self.ended_with(call));
        }
        for list in [EVENT_LIST, WAIT_LIST] {
            for handle in call.numbers_behind(list) {
                if let Some(event) = self.live.get(&(Kind::Event, *handle))
                    && let Details::Event(ended) = &event.details
                {
                    self.launches.end(ended);
                }
            }
        }
    }

    /// The launches that have ended when this call's command has.
    pub(super) fn ended_with(&self, call: &RecordedCall) -> Ended {
        let queue = call.first(Kind::Queue).unwrap_or(0);
        let latest = self.launches.count;
        let numbers = match self.details(Kind::Queue, queue) {
            Some(Details::OutOfOrderQueue { .. }) if call.signature.is_launch() => latest..=latest,
            Some(Details::OutOfOrderQueue {
                launches_before_barrier,
            }) if !waits_for_whole_queue(call) => 1..=*launches_before_barrier,
            _ => 1..=latest,
        };
        Ended { queue, numbers }
    }
}

/// Whether the call returns only when what it waits for has ended.
fn blocks(call: &RecordedCall) -> bool {
    match call.function() {
        Function::clFinish | Function::clWaitForEvents => true,
        _ => call.first(Kind::Blocking).is_some_and(|flag| flag != 0),
    }
}

/// Whether the call's command comes after all earlier ones, even on an out-of-order queue.
fn waits_for_whole_queue(call: &RecordedCall) -> bool {
    match call.function() {
        Function::clFinish | Function::clEnqueueMarker | Function::clEnqueueBarrier => true,
        Function::clEnqueueMarkerWithWaitList | Function::clEnqueueBarrierWithWaitList => {
            call.argument(WAIT_COUNT) == Some(0)
        }
        _ => false,
    }
}

/// Whether all later commands of the queue come after all earlier ones.
pub(super) fn is_full_barrier(call: &RecordedCall) -> bool {
    let is_barrier = matches!(
        call.function(),
        Function::clEnqueueBarrier | Function::clEnqueueBarrierWithWaitList
    );
    is_barrier && waits_for_whole_queue(call)
}
