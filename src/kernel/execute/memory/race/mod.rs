//! Finds data races in local and global memory.
//!
//! Two accesses *race* if they share a byte, one writes, not both are atomic, two work-items make
//! them, and nothing orders them. A barrier orders the accesses of its group to the memory that its
//! flags name, and `atomics` says what atomics order. An asynchronous copy counts as a work-item of
//! its own, which only the wait for it orders before later accesses.
//!
//! Each access leaves a *mark* in the `shadow` of its bytes, which says who made it, where, and at
//! what time on the group's `clock`. It is first compared with the marks that are there. The order
//! in which this engine happens to run lanes and groups plays no part in that. Of each kind of
//! access a byte keeps two marks, which are enough to show that there is a race, though not every
//! pair of places that take part in it.
//!
//! It reports no false race, and it can miss one: where atomics order the two sides only by the
//! chance of this execution, or seem to because they are followed coarsely. In a launch without
//! atomics, it finds a race wherever the executed groups have one.

mod atomics;
mod clock;
mod releases;
mod shadow;
mod visit;

use std::sync::{Mutex, MutexGuard};

use atomics::GroupOrder;
pub use atomics::{AtomicStep, LaunchOrder};
use clock::Clock;
pub use clock::Space;
pub use shadow::{Kind, Shadow, WITNESSES};
use visit::Suspect;
pub use visit::{Moment, Visit};

use super::Fences;
use super::access::Batch;
use super::ledger::Ledger;
use crate::kernel::execute::address::offset_of;
use crate::kernel::execute::incident::{Fault, Incidents, RaceSide, Touch};
use crate::kernel::execute::place::Place;

/// Watches the groups of one thread.
pub struct Races<'g> {
    pub clock: Clock,
    max_lanes: usize,
    order: GroupOrder,
    launch_order: &'g Mutex<LaunchOrder>,
    ledger: &'g Ledger,
    /// Those of the step that is being taken.
    suspects: Vec<Suspect>,
}

/// The races of one step with one earlier place.
struct Tally<'s> {
    example: &'s Suspect,
    lanes: usize,
    last_lane: usize,
}

impl<'g> Races<'g> {
    pub fn new(max_lanes: usize, launch_order: &'g Mutex<LaunchOrder>, ledger: &'g Ledger) -> Self {
        Races {
            clock: Clock::new(0, max_lanes),
            max_lanes,
            order: GroupOrder::default(),
            launch_order,
            ledger,
            suspects: Vec::new(),
        }
    }

    pub fn begin_group(&mut self, number: u64) {
        self.clock = Clock::new(number, self.max_lanes);
        self.order.begin_group();
        self.suspects.clear();
    }

    #[inline]
    pub fn pass_barrier(&mut self, fences: Fences) {
        self.clock.pass_barrier(fences);
        self.order.pass_barrier();
    }

    /// Begins a batch of accesses, which `report` or `end_atomic_step` ends.
    #[inline(always)]
    pub fn visit(&mut self, space: Space, place: Place) -> Visit<'_> {
        let time = self.clock.now;
        Visit {
            moment: Moment { place, time },
            is_copy: self.clock.is_copying,
            ledger: self.ledger,
            clock: &self.clock,
            space,
            fenced_at: self.clock.fenced_at(space),
            suspects: &mut self.suspects,
        }
    }

    /// Records the races of the batch. No page may be locked.
    #[inline(always)]
    pub fn report(&mut self, batch: Batch, incidents: &mut Incidents) {
        if !self.suspects.is_empty() {
            let launch_order = self.order.has_atomics().then(|| self.lock_launch_order());
            self.judge(batch, launch_order.as_deref(), incidents);
        }
    }

    /// It is held throughout an atomic step on global memory, so that tickets have the order in
    /// which the words were changed.
    pub fn lock_launch_order(&self) -> MutexGuard<'g, LaunchOrder> {
        self.launch_order.lock().expect("no worker panics")
    }

    /// The step's own accesses are judged before it acquires anything. So it does not excuse a plain
    /// access to its own word.
    pub fn end_atomic_step(
        &mut self,
        step: &AtomicStep,
        launch_order: Option<&mut LaunchOrder>,
        incidents: &mut Incidents,
    ) {
        match &launch_order {
            Some(locked) => self.judge(step.batch, Some(locked), incidents),
            None => self.report(step.batch, incidents),
        }
        self.clock.tick();
        self.order.add(step, &self.clock, launch_order, self.ledger);
    }

    /// `launch_order` may be absent if the group has made no atomic step.
    fn judge(&mut self, batch: Batch, launch: Option<&LaunchOrder>, incidents: &mut Incidents) {
        let is_ordered = |suspect: &Suspect| {
            let (earlier, lane) = (suspect.earlier, suspect.lane);
            let by_atomics = |launch| self.order.orders(earlier, lane, batch, &self.clock, launch);
            self.is_copy_after_sole_lane(suspect, batch) || launch.is_some_and(by_atomics)
        };
        let mut tallies: Vec<Tally> = Vec::new();
        for suspect in self.suspects.iter().filter(|suspect| !is_ordered(suspect)) {
            let place = suspect.earlier.moment.place;
            let mut known = tallies.iter_mut();
            match known.find(|tally| tally.example.earlier.moment.place == place) {
                Some(tally) => tally.add(suspect),
                None => tallies.push(Tally {
                    example: suspect,
                    lanes: 1,
                    last_lane: suspect.lane,
                }),
            }
        }
        for Tally { example, lanes, .. } in tallies {
            let witness = self.clock.work_item(self.clock.actor(example.lane));
            let fault = self.fault(example, batch);
            incidents.record(batch.access.place, witness.lane, lanes, fault);
        }
        self.suspects.clear();
    }

    /// A group of one work-item needs no barrier before it begins a copy.
    fn is_copy_after_sole_lane(&self, suspect: &Suspect, batch: Batch) -> bool {
        let (clock, earlier) = (&self.clock, suspect.earlier.actor);
        let is_own_lane =
            clock.are_of_one_group(earlier, clock.actor(0)) && !clock.is_copy(earlier);
        clock.is_copying && batch.access.lanes.group_size() == 1 && is_own_lane
    }

    fn fault(&self, suspect: &Suspect, batch: Batch) -> Fault {
        Fault::Race {
            touch: Touch {
                object: batch.object,
                direction: suspect.kind.direction(),
                offset: offset_of(batch.access.addresses.get(suspect.lane)),
                size: batch.access.size,
            },
            is_atomic: suspect.kind.is_atomic(),
            earlier: RaceSide {
                place: suspect.earlier.moment.place,
                item: self.clock.work_item(suspect.earlier.actor),
                direction: suspect.earlier_kind.direction(),
                is_atomic: suspect.earlier_kind.is_atomic(),
            },
            is_same_value: suspect.is_same_value,
        }
    }
}

impl<'s> Tally<'s> {
    fn add(&mut self, suspect: &'s Suspect) {
        self.lanes += usize::from(suspect.lane != self.last_lane);
        self.last_lane = suspect.lane;
        if self.example.is_same_value && !suspect.is_same_value {
            self.example = suspect;
        }
    }
}
