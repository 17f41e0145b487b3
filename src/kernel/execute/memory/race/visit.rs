//! One step's dealings with the shadow: the marks that it leaves, and those that it may race with.

use super::clock::{Clock, Space, Time};
use super::shadow::{Kind, WITNESSES};
use crate::kernel::execute::memory::access::Batch;
use crate::kernel::execute::memory::ledger::Ledger;
use crate::kernel::execute::place::Place;

/// A step that races more often than this is not followed any further.
const MAX_SUSPECTS: usize = 1 << 18;

/// What is remembered of an access.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    /// Who made it, as `Clock::actor` numbers them.
    pub actor: u64,
    pub moment: Moment,
}

/// Where and when a group takes a step.
#[derive(Clone, Copy, PartialEq)]
pub struct Moment {
    pub place: Place,
    pub time: Time,
}

/// Two accesses that race unless atomics order them.
pub struct Suspect {
    pub lane: usize,
    pub kind: Kind,
    pub earlier: Mark,
    pub earlier_kind: Kind,
    pub is_same_value: bool,
}

pub struct Visit<'v> {
    pub moment: Moment,
    pub(super) is_copy: bool,
    pub(super) ledger: &'v Ledger,
    pub(super) clock: &'v Clock,
    pub(super) space: Space,
    /// The time of the last barrier that covers the space.
    pub(super) fenced_at: Time,
    /// Those of one lane follow each other.
    pub(super) suspects: &'v mut Vec<Suspect>,
}

impl Visit<'_> {
    /// For marking what work-items did in a step that was not marked at the time.
    pub fn of_earlier_step(&mut self, moment: Moment) -> Visit<'_> {
        Visit {
            moment,
            is_copy: false,
            suspects: self.suspects,
            ..*self
        }
    }

    /// The step is an asynchronous copy, whose lanes only number its elements.
    #[inline(always)]
    pub fn is_copy(&self) -> bool {
        self.is_copy
    }

    /// Calls `mark` for the lanes of a load. Where all read the same, a few stand for the rest,
    /// unless they race and must be counted.
    #[inline(always)]
    pub fn for_each_reader(&mut self, batch: Batch, mut mark: impl FnMut(&mut Self, usize)) {
        let lanes = batch.access.lanes;
        let suspects_before = self.suspects.len();
        let few_will_do = batch.shared_offset().is_some();
        for (done, lane) in lanes.iter().enumerate() {
            if done == WITNESSES && few_will_do && self.suspects.len() == suspects_before {
                break;
            }
            mark(self, lane);
        }
    }

    #[inline(always)]
    pub(super) fn mark(&self, lane: usize) -> Mark {
        Mark {
            actor: self.clock.actor_for(lane, self.is_copy),
            moment: self.moment,
        }
    }

    /// Whether the order of one work-item's own steps, a barrier or a wait for a copy lies between
    /// the two.
    #[inline(always)]
    pub(super) fn surely_precedes(&self, earlier: Mark, own: Mark) -> bool {
        if !self.clock.are_of_one_group(earlier.actor, own.actor) {
            // That group had other local memory.
            return self.space == Space::Local;
        }
        if self.clock.is_copy(earlier.actor) {
            return !self.clock.is_under_way(earlier.moment.time);
        }
        earlier.moment.time < self.fenced_at || earlier.actor == own.actor
    }

    /// Whether the marks are those of two groups that share the memory.
    #[inline(always)]
    pub(super) fn are_of_two_groups(&self, one: Mark, other: Mark) -> bool {
        self.space == Space::Global && !self.clock.are_of_one_group(one.actor, other.actor)
    }

    #[cold]
    pub(super) fn suspect(
        &mut self,
        lane: usize,
        kind: Kind,
        earlier: Mark,
        earlier_kind: Kind,
        is_same_value: bool,
    ) {
        let latest = self.suspects.iter_mut().rev();
        let mut of_lane = latest.take_while(|known| known.lane == lane);
        let is_same_pair =
            |known: &&mut Suspect| known.earlier == earlier && known.earlier_kind == earlier_kind;
        if let Some(known) = of_lane.find(is_same_pair) {
            known.is_same_value &= is_same_value;
        } else if self.suspects.len() < MAX_SUSPECTS {
            self.suspects.push(Suspect {
                lane,
                kind,
                earlier,
                earlier_kind,
                is_same_value,
            });
        }
    }
}
