//! Atomic functions, as far as memory takes part in them.

use super::access::{Access, Batch};
use super::bytes::{Change, Scalar, bits_of};
use super::objects::Holder;
use super::race::{AtomicStep, Space};
use super::{GroupMemory, STEPS_OF_ATOMIC};
use crate::kernel::event::Direction;
use crate::kernel::execute::incident::{Incidents, Obstacle};
use crate::kernel::execute::register::{Input, Register, Unset};

/// What memory must know of an atomic function, besides its arithmetic.
#[derive(Clone, Copy)]
pub struct Atomic<'a> {
    /// One that may write counts as a write.
    pub direction: Direction,
    /// The kernel uses the old value. Only then can it have waited for another work-item.
    pub is_result_used: bool,
    /// The new word is made from the old one, and so is unset if that is.
    pub depends_on_old: bool,
    /// What the new word is made with, for its unset bits.
    pub operand: Option<Input<'a>>,
}

impl GroupMemory<'_> {
    /// For one lane after the other, reads the word of 4 or 8 bytes into `old` and writes what
    /// `update` makes of the lane and that word, as one indivisible act. `None` leaves the word.
    pub fn atomic(
        &mut self,
        access: Access,
        kind: Atomic,
        update: &dyn Fn(usize, u64) -> Option<u64>,
        old: &mut Register,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        let (objects, group_size) = (&self.shared.objects, access.lanes.group_size());
        let located = objects.locate(access, kind.direction, incidents);
        let old_words = old.write_each(group_size);
        old_words.fill(0);
        let mut unset_results = Vec::new();
        objects.for_each_batch(&located, |holder, batch| {
            let mut unset_stores = Vec::new();
            let change = &mut |lane, found: Scalar| {
                old_words[lane] = found.word;
                let new = update(lane, found.word).map(|word| Scalar {
                    word,
                    unset: kind.unset_of_new(lane, found.unset, access.size as usize),
                });
                match (holder, new) {
                    // The store is reported, so the result need not be.
                    (Holder::Global(_), Some(new)) if new.unset.bits != 0 => {
                        unset_stores.push((lane, new.unset.origin));
                    }
                    _ if found.unset.bits != 0 => unset_results.push((lane, found.unset)),
                    _ => {}
                }
                new
            };
            self.modify(holder, batch, change, kind.is_result_used, incidents)?;
            super::report_unset_stores(batch, unset_stores.into_iter(), incidents);
            Ok(())
        })?;
        for (lane, unset) in unset_results {
            old.mark_unset(lane, unset, group_size);
        }
        Ok(())
    }

    fn modify(
        &mut self,
        holder: Holder,
        batch: Batch,
        change: Change,
        acquires: bool,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        let mut writers = Vec::with_capacity(batch.access.lanes.count());
        let change = &mut |lane, found| change(lane, found).inspect(|_| writers.push(lane as u16));
        let (shared, place) = (self.shared, batch.access.place);
        let (holder, mut launch_order) = match holder {
            Holder::Private(index) => {
                self.private(index)?.modify(batch, change);
                return Ok(());
            }
            Holder::Local(index) => {
                let (object, mut visit) = self.local(index, place)?;
                object.modify(batch, change, &mut visit);
                (shared.objects.regions.len() + index, None)
            }
            Holder::Global(index) => {
                let launch_order = self.races.lock_launch_order();
                let visit = &mut self.races.visit(Space::Global, place);
                shared.cursor(index).modify(batch, change, visit)?;
                (index, Some(launch_order))
            }
        };
        self.charge(batch.access.lanes, STEPS_OF_ATOMIC);
        let step = AtomicStep {
            batch,
            holder,
            writers: &writers,
            acquires,
        };
        (self.races).end_atomic_step(&step, launch_order.as_deref_mut(), incidents);
        shared.keep_to_limit()
    }
}

impl Atomic<'_> {
    /// One unset bit may reach all others, as by a carry or a comparison.
    fn unset_of_new(self, lane: usize, old: Unset, width: usize) -> Unset {
        let operand = self.operand.map(|operand| operand.unset_at(lane));
        if !self.depends_on_old {
            let mut stored = operand.unwrap_or_default();
            stored.bits &= bits_of(width);
            return stored;
        }
        let mut causes = [old].into_iter().chain(operand);
        let cause = causes.find(|cause| cause.bits & bits_of(width) != 0);
        cause.map_or(Unset::default(), |cause| Unset {
            bits: bits_of(width),
            ..cause
        })
    }
}
