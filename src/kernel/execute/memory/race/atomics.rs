//! The order that atomics make between work-items.
//!
//! An atomic write *releases* what its work-item did before, and what its group did before a
//! barrier. An atomic whose result is used *acquires* the releases to its word. In place of a vector
//! clock, a work-item keeps only the ticket of the latest release that it has acquired, and is taken
//! to come after all with an earlier ticket. That covers every chain of atomics, however long, and
//! errs only towards order.
//!
//! There are two series of tickets: one of a group's own, and one of the launch for atomics on
//! global memory. So an atomic on local memory never orders two groups.

use std::collections::HashMap;

use super::clock::{Clock, Time};
use super::releases::{Release, Releases, Ticket};
use super::visit::Mark;
use crate::kernel::execute::memory::access::Batch;
use crate::kernel::execute::memory::ledger::Ledger;

/// Words share so many slots. Two in one slot order each other's work-items.
const SLOTS_OF_GROUP: usize = 1 << 10;
const SLOTS_OF_LAUNCH: usize = 1 << 13;

/// What an atomic step did.
pub struct AtomicStep<'a> {
    pub batch: Batch<'a>,
    /// Tells the memory that holds the words from any other.
    pub holder: usize,
    /// The lanes that wrote, in rising order.
    pub writers: &'a [u16],
    pub acquires: bool,
}

/// The atomics on global memory, of all groups.
#[derive(Default)]
pub struct LaunchOrder {
    steps: u64,
    /// Empty until the first atomic.
    slots: Vec<LaunchSlot>,
    by_group: HashMap<u64, Releases>,
}

#[derive(Clone, Copy, Default)]
struct LaunchSlot {
    latest: Ticket,
    /// The group that has `latest`.
    group: u64,
    latest_of_others: Ticket,
}

/// The atomics of the group that is being executed.
#[derive(Default)]
pub struct GroupOrder {
    /// By lane. Empty until the first atomic, as is `slots`.
    known: Vec<Known>,
    slots: Vec<Known>,
    releases: Releases,
    /// How many lanes took the last atomic step.
    last_lanes: usize,
}

/// The latest releases that a work-item has acquired, or that a word passes on.
#[derive(Clone, Copy, Default)]
struct Known {
    in_group: Ticket,
    in_launch: Ticket,
}

impl GroupOrder {
    pub fn begin_group(&mut self) {
        self.known.clear();
        self.slots.clear();
        self.releases = Releases::default();
    }

    /// What one work-item has acquired, all have.
    #[inline]
    pub fn pass_barrier(&mut self) {
        let all = self.known.iter().copied().reduce(Known::join);
        self.known.fill(all.unwrap_or_default());
    }

    pub fn has_atomics(&self) -> bool {
        !self.known.is_empty()
    }

    /// Takes in a step, after which the clock has ticked. `launch` is present for global memory.
    pub fn add(
        &mut self,
        step: &AtomicStep,
        clock: &Clock,
        mut launch: Option<&mut LaunchOrder>,
        ledger: &Ledger,
    ) {
        let lanes = step.batch.access.lanes;
        self.known.resize(lanes.group_size(), Known::default());
        self.slots.resize(SLOTS_OF_GROUP, Known::default());
        self.last_lanes = lanes.count();
        if !step.writers.is_empty() {
            self.release(step, clock, launch.as_deref_mut(), ledger);
        }
        let mut writers = step.writers.iter().peekable();
        for lane in lanes.iter() {
            let word = step.word_of(lane);
            let (known, slot) = (
                &mut self.known[lane],
                &mut self.slots[word % SLOTS_OF_GROUP],
            );
            if step.acquires {
                *known = known.join(*slot);
                if let Some(launch) = &launch {
                    known.in_launch = known.in_launch.max(launch.acquire(word, clock.group));
                }
            }
            if writers.next_if_eq(&&(lane as u16)).is_some() {
                *slot = slot.join(*known);
                slot.in_group = Ticket::new(clock.now.into(), lane);
                if let Some(launch) = &mut launch {
                    launch.stamp(word, clock.group, lane);
                }
            }
        }
    }

    fn release(
        &mut self,
        step: &AtomicStep,
        clock: &Clock,
        launch: Option<&mut LaunchOrder>,
        ledger: &Ledger,
    ) {
        let are_all = step.writers.len() == self.known.len();
        let release = Release {
            step: clock.now.into(),
            lanes: (!are_all).then(|| step.writers.into()),
            own_before: clock.now,
            all_before: clock.met_at,
        };
        if let Some(launch) = launch {
            // The writers also hand on what they have acquired from their own group.
            let known = (step.writers.iter()).map(|lane| self.known[usize::from(*lane)].in_group);
            let acquired_at = known.max().unwrap_or_default().step() as Time;
            let mut release = release.clone();
            release.all_before = release.all_before.max(acquired_at);
            launch.release(clock.group, release, ledger);
        }
        self.releases.add(release);
    }

    /// Whether atomics order an earlier access before that of a lane of the batch.
    pub fn orders(
        &self,
        earlier: Mark,
        lane: usize,
        batch: Batch,
        clock: &Clock,
        launch: &LaunchOrder,
    ) -> bool {
        let Some(mut known) = self.known.get(lane).copied() else {
            return false;
        };
        let group = clock.work_item(earlier.actor).group;
        let (other, time) = (clock.lane_of(earlier.actor), earlier.moment.time);
        if group == clock.group {
            if other.is_none() {
                // Only a wait ends a copy.
                return false;
            }
            if known.in_group.step() == u64::from(clock.now) && self.ignores_last_step(batch) {
                known.in_group = known.in_group.before_its_step();
            }
            if self.releases.hand_on(other, time, known.in_group) {
                return true;
            }
        }
        let releases = launch.by_group.get(&group);
        releases.is_some_and(|releases| releases.hand_on(other, time, known.in_launch))
    }

    /// If all lanes of the last atomic step go on to the same address, its results have chosen
    /// neither who comes here nor where to. Their order in that step was then mere chance.
    fn ignores_last_step(&self, batch: Batch) -> bool {
        batch.shared_offset().is_some() && batch.access.lanes.count() >= self.last_lanes
    }
}

impl LaunchOrder {
    /// Begins a step, whose writes are then stamped.
    fn release(&mut self, group: u64, mut release: Release, ledger: &Ledger) {
        self.slots.resize(SLOTS_OF_LAUNCH, LaunchSlot::default());
        self.steps += 1;
        release.step = self.steps;
        let releases = self.by_group.entry(group).or_insert_with(|| {
            // A hash table may be half empty.
            ledger.add(2 * size_of::<(u64, Releases)>());
            Releases::default()
        });
        ledger.remove(releases.bytes());
        releases.add(release);
        ledger.add(releases.bytes());
    }

    fn stamp(&mut self, word: usize, group: u64, lane: usize) {
        let slot = &mut self.slots[word % SLOTS_OF_LAUNCH];
        if slot.group != group {
            (slot.group, slot.latest_of_others) = (group, slot.latest);
        }
        slot.latest = Ticket::new(self.steps, lane);
    }

    /// The latest release to a word by another group.
    fn acquire(&self, word: usize, group: u64) -> Ticket {
        match self.slots.get(word % SLOTS_OF_LAUNCH) {
            Some(slot) if slot.group == group => slot.latest_of_others,
            Some(slot) => slot.latest,
            None => Ticket::default(),
        }
    }
}

impl AtomicStep<'_> {
    /// A number for the lane's word. Neighbours differ, and so do the first words of two holders.
    fn word_of(&self, lane: usize) -> usize {
        const SPACING: usize = 389;
        ((self.batch.offset(lane) / 4) as usize).wrapping_add(self.holder * SPACING)
    }
}

impl Known {
    fn join(self, other: Known) -> Known {
        Known {
            in_group: self.in_group.max(other.in_group),
            in_launch: self.in_launch.max(other.in_launch),
        }
    }
}
