//! The reads of a local object that nothing has written since the last barrier.
//!
//! They can race only if a write follows before the next barrier, and in most kernels none does. So
//! they are just listed, which is far cheaper than marking them in the shadow.

use crate::kernel::execute::memory::access::{Batch, Shape};
use crate::kernel::execute::memory::race::{Kind, Moment, Shadow, Visit, WITNESSES};
use crate::kernel::execute::register::Column;

/// A longer log is moved to the shadow.
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct ReadLog {
    steps: Vec<LoggedStep>,
    /// Those of one step after those of the other.
    offsets: Vec<u32>,
    /// Likewise, for the steps that list their lanes.
    lanes: Vec<u16>,
}

struct LoggedStep {
    moment: Moment,
    shape: Shape,
    reads: usize,
    /// If not, the whole group took it.
    lists_lanes: bool,
}

impl ReadLog {
    #[inline(always)]
    pub fn add(&mut self, batch: Batch, shape: Shape, moment: Moment) {
        let lanes = batch.access.lanes;
        let (reads, lists_lanes) = match batch.access.addresses {
            Column::Each(addresses) if lanes.is_whole_group() => {
                let offset = |address: &u64| address.wrapping_sub(batch.base) as u32;
                self.offsets.extend(addresses.iter().map(offset));
                (addresses.len(), false)
            }
            Column::Each(_) => (lanes.count(), true),
            Column::Same(_) => (lanes.count().min(WITNESSES), true),
        };
        if lists_lanes {
            for lane in lanes.iter().take(reads) {
                self.offsets.push(batch.offset(lane) as u32);
                self.lanes.push(lane as u16);
            }
        }
        self.steps.push(LoggedStep {
            moment,
            shape,
            reads,
            lists_lanes,
        });
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        size_of_val(&self.offsets[..]) + size_of_val(&self.steps[..]) > MAX_BYTES
    }

    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
        self.offsets.clear();
        self.lanes.clear();
    }

    /// Marks the reads as they were made, and forgets them.
    pub fn move_to(&mut self, shadow: &mut Shadow, visit: &mut Visit) {
        let now = visit.moment;
        let (mut offsets, mut lanes) = (self.offsets.iter(), self.lanes.iter());
        for step in &self.steps {
            visit.moment = step.moment;
            let width = step.shape.width();
            for (index, offset) in offsets.by_ref().take(step.reads).enumerate() {
                let listed = step.lists_lanes.then(|| lanes.next()).flatten();
                let lane = listed.map_or(index, |lane| usize::from(*lane));
                let offset = *offset as usize;
                for run in step.shape.runs() {
                    let span = offset + run.start * width..offset + run.end * width;
                    shadow.touch(span, Kind::Read, lane, visit, |_| false);
                }
            }
        }
        visit.moment = now;
        self.clear();
    }
}
