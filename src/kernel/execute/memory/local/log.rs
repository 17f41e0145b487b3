//! The accesses to a local object since the last barrier, while they plainly cannot race.
//!
//! Between two barriers most kernels only read an object, or give each work-item bytes of its own.
//! Such accesses are just listed, which is far cheaper than marking them in the shadow. They go
//! there only if one follows that may race with them.

use std::ops::Range;

use crate::kernel::execute::memory::access::{Batch, Shape};
use crate::kernel::execute::memory::race::{Kind, Moment, Shadow, Visit, WITNESSES};
use crate::kernel::execute::register::Column;
use crate::kernel::execute::simd::vectorised;

/// A log takes no more once it holds so many accesses.
const MAX_ACCESSES: usize = 1 << 17;
/// Nor beyond so many steps if one writes, since each is then compared with all before it.
const MAX_STEPS_WITH_WRITES: usize = 32;

#[derive(Default)]
pub struct Log {
    steps: Vec<LoggedStep>,
    /// Of each access: those of one step after those of the other.
    offsets: Vec<u32>,
    lanes: Vec<u16>,
    has_writes: bool,
}

struct LoggedStep {
    kind: Kind,
    moment: Moment,
    shape: Shape,
    /// Its part of `offsets` and of `lanes`.
    accesses: Range<usize>,
}

impl Log {
    /// Lists a plain read or write. False if it may race, and so has to be marked in the shadow.
    #[inline(always)]
    pub fn try_add(&mut self, kind: Kind, batch: Batch, shape: Shape, moment: Moment) -> bool {
        let start = self.offsets.len();
        self.list(batch);
        let step = LoggedStep {
            kind,
            moment,
            shape,
            accesses: start..self.offsets.len(),
        };
        let has_writes = self.has_writes || kind == Kind::Write;
        if start >= MAX_ACCESSES || (has_writes && !self.is_harmless(&step)) {
            self.offsets.truncate(start);
            self.lanes.truncate(start);
            return false;
        }
        self.has_writes = has_writes;
        self.steps.push(step);
        true
    }

    /// Where all lanes have one address, a few stand for the rest.
    #[inline(always)]
    fn list(&mut self, batch: Batch) {
        let lanes = batch.access.lanes;
        let members = match batch.access.addresses {
            Column::Same(_) => &lanes.members()[..lanes.count().min(WITNESSES)],
            Column::Each(_) => lanes.members(),
        };
        self.lanes.extend_from_slice(members);
        match (batch.access.addresses, lanes.as_range()) {
            (Column::Each(addresses), Some(range)) => {
                add_offsets(&mut self.offsets, &addresses[range], batch.base);
            }
            _ => {
                let offset = |lane: &u16| batch.offset(usize::from(*lane)) as u32;
                self.offsets.extend(members.iter().map(offset));
            }
        }
    }

    fn is_harmless(&self, step: &LoggedStep) -> bool {
        if self.steps.len() >= MAX_STEPS_WITH_WRITES {
            return false;
        }
        let offsets = &self.offsets[step.accesses.clone()];
        if step.kind == Kind::Write && !rise_by_at_least(offsets, step.shape.bytes() as u32) {
            return false;
        }
        let bytes = self.extent(step);
        self.steps.iter().all(|other| {
            let both_read = step.kind == Kind::Read && other.kind == Kind::Read;
            let lies_apart = || {
                let others = self.extent(other);
                others.end <= bytes.start || bytes.end <= others.start
            };
            both_read || self.have_the_same_owners(step, other) || lies_apart()
        })
    }

    /// Whether each lane touches the same bytes in both.
    fn have_the_same_owners(&self, one: &LoggedStep, other: &LoggedStep) -> bool {
        let (ones, others) = (one.accesses.clone(), other.accesses.clone());
        one.shape.bytes() == other.shape.bytes()
            && self.offsets[ones.clone()] == self.offsets[others.clone()]
            && self.lanes[ones] == self.lanes[others]
    }

    /// From the first byte that a step touches to its last.
    fn extent(&self, step: &LoggedStep) -> Range<u32> {
        let (least, greatest) = least_and_greatest(&self.offsets[step.accesses.clone()]);
        least..greatest + step.shape.bytes() as u32
    }

    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
        self.offsets.clear();
        self.lanes.clear();
        self.has_writes = false;
    }

    /// Marks the accesses as they were made, and forgets them.
    pub fn move_to(&mut self, shadow: &mut Shadow, visit: &mut Visit) {
        for step in &self.steps {
            let width = step.shape.width();
            let mut visit = visit.of_earlier_step(step.moment);
            for access in step.accesses.clone() {
                let (offset, lane) = (self.offsets[access] as usize, self.lanes[access].into());
                for run in step.shape.runs() {
                    let span = offset + run.start * width..offset + run.end * width;
                    shadow.touch(span, step.kind, lane, &mut visit, |_| false);
                }
            }
        }
        self.clear();
    }
}

vectorised! {
    fn add_offsets(offsets: &mut Vec<u32>, addresses: &[u64], base: u64) {
        let start = offsets.len();
        offsets.resize(start + addresses.len(), 0);
        for (offset, address) in offsets[start..].iter_mut().zip(addresses) {
            *offset = address.wrapping_sub(base) as u32;
        }
    }
}

vectorised! {
    fn rise_by_at_least(offsets: &[u32], step: u32) -> bool {
        let mut do_all = true;
        for (offset, next) in offsets.iter().zip(&offsets[1..]) {
            do_all &= offset + step <= *next;
        }
        do_all
    }
}

vectorised! {
    fn least_and_greatest(offsets: &[u32]) -> (u32, u32) {
        let (mut least, mut greatest) = (u32::MAX, 0);
        for offset in offsets {
            (least, greatest) = (least.min(*offset), greatest.max(*offset));
        }
        (least, greatest)
    }
}
