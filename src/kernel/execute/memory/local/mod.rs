//! A local variable or argument of the group that one thread executes.

mod log;

use log::Log;

use super::access::{Batch, Shape};
use super::bytes::{Change, Scalar, Staging, bits_of, for_width, put, word_at};
use super::ledger::Ledger;
use super::race::{Kind, Shadow, Visit};
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::register::{Column, Input, Origin, Register, Unset};

/// A GPU has a few hundred KiB of local memory, and a CPU's driver offers the size of a cache.
const MAX_BYTES: u64 = 32 << 20;
/// So many bytes share the origin of their unset bits.
const BYTES_PER_ORIGIN: usize = 4;

pub struct LocalObject {
    size: u64,
    /// The group whose values it holds.
    group: Option<u64>,
    /// Empty until it is first used.
    bytes: Vec<u8>,
    /// For each byte, the bits that nothing has set.
    unset: Vec<u8>,
    /// How many those are in all.
    unset_bits: u64,
    /// Of the unset values that were stored. Empty if none was.
    origins: Vec<Origin>,
    shadow: Shadow,
    log: Log,
}

impl LocalObject {
    pub fn new(size: u64) -> LocalObject {
        LocalObject {
            size,
            group: None,
            bytes: Vec::new(),
            unset: Vec::new(),
            unset_bits: 0,
            origins: Vec::new(),
            shadow: Shadow::new(size.min(MAX_BYTES) as usize),
            log: Log::default(),
        }
    }

    /// Comes before each use.
    #[inline(always)]
    pub fn enter(&mut self, group: u64, ledger: &Ledger) -> Result<(), Obstacle> {
        if self.group == Some(group) {
            return Ok(());
        }
        self.hand_to(group, ledger)
    }

    #[cold]
    fn hand_to(&mut self, group: u64, ledger: &Ledger) -> Result<(), Obstacle> {
        if self.size > MAX_BYTES {
            return Err(Obstacle::OutOfMemory);
        }
        if self.group.is_none() {
            ledger.claim(2 * self.size)?;
        }
        self.group = Some(group);
        self.bytes.clear();
        self.bytes.resize(self.size as usize, 0);
        self.unset.clear();
        self.unset.resize(self.size as usize, u8::MAX);
        self.unset_bits = 8 * self.size;
        self.origins.clear();
        self.log.clear();
        self.shadow.retire_marks();
        Ok(())
    }

    /// No access so far can race with one to come, except that of a copy which is under way.
    #[inline]
    pub fn pass_barrier(&mut self, is_copy_under_way: bool) {
        self.log.clear();
        if !is_copy_under_way {
            self.shadow.retire_marks();
        }
    }

    #[inline(always)]
    pub fn load(&mut self, batch: Batch, shape: Shape, into: &mut [Register], visit: &mut Visit) {
        self.note_reads(batch, shape, visit);
        let (lanes, width) = (batch.access.lanes, shape.width());
        for (element, register) in into.iter_mut().enumerate() {
            if !shape.touches(element) {
                register.write_same(0);
                continue;
            }
            let batch = batch.skip(element * width);
            for_width!(width, WIDTH => gather::<WIDTH>(&self.bytes, batch, register));
            if self.unset_bits != 0 && for_width!(width, WIDTH => self.is_any_unset::<WIDTH>(batch))
            {
                for lane in lanes.iter() {
                    let unset = self.unset_at(batch, lane, width);
                    register.mark_unset(lane, unset, lanes.group_size());
                }
            }
        }
    }

    #[inline(always)]
    fn note_reads(&mut self, batch: Batch, shape: Shape, visit: &mut Visit) {
        let may_be_logged = !self.shadow.has_writes() && !visit.is_copy();
        if !(may_be_logged && self.log.try_add(Kind::Read, batch, shape, visit.moment)) {
            self.mark_reads(batch, shape, visit);
        }
    }

    fn mark_reads(&mut self, batch: Batch, shape: Shape, visit: &mut Visit) {
        self.log.move_to(&mut self.shadow, visit);
        for run in shape.runs() {
            let batch = batch.skip(run.start * shape.width());
            let length = run.len() * shape.width();
            visit.for_each_reader(batch, |visit, lane| {
                let start = batch.offset(lane) as usize;
                (self.shadow).touch(start..start + length, Kind::Read, lane, visit, |_| false);
            });
        }
    }

    fn is_any_unset<const WIDTH: usize>(&self, batch: Batch) -> bool {
        let is_unset = |offset: u64| word_at(&self.unset, offset as usize, WIDTH) != 0;
        match batch.shared_offset() {
            Some(offset) => is_unset(offset),
            None => (batch.access.lanes.iter()).any(|lane| is_unset(batch.offset(lane))),
        }
    }

    fn unset_at(&self, batch: Batch, lane: usize, width: usize) -> Unset {
        let offset = batch.offset(lane) as usize;
        let bits = word_at(&self.unset, offset, width);
        let first_unset_byte = offset + bits.trailing_zeros() as usize / 8;
        let stored = self.origins.get(first_unset_byte / BYTES_PER_ORIGIN);
        let origin = batch.origin(stored.copied().unwrap_or_default());
        Unset { bits, origin }
    }

    pub fn store(&mut self, batch: Batch, shape: Shape, values: &[Input], visit: &mut Visit) {
        let may_be_logged = self.shadow.is_blank() && !visit.is_copy();
        let is_logged = may_be_logged && self.log.try_add(Kind::Write, batch, shape, visit.moment);
        if !is_logged {
            self.mark_and_write(batch, shape, values, visit);
        }
        for element in shape.runs().flatten() {
            let (batch, value) = (batch.skip(element * shape.width()), values[element]);
            for_width!(shape.width(), WIDTH => {
                if is_logged {
                    scatter::<WIDTH>(&mut self.bytes, batch, value.column);
                }
                if self.unset_bits != 0 || value.unset.is_some() {
                    for lane in batch.access.lanes.iter() {
                        self.set_unset(batch.offset(lane) as usize, WIDTH, value.unset_at(lane));
                    }
                }
            });
        }
    }

    /// One lane after the other, so that each is compared with what those before it wrote.
    fn mark_and_write(&mut self, batch: Batch, shape: Shape, values: &[Input], visit: &mut Visit) {
        self.log.move_to(&mut self.shadow, visit);
        let mut staging = Staging::new();
        for run in shape.runs() {
            let (batch, values) = (batch.skip(run.start * shape.width()), &values[run]);
            for lane in batch.access.lanes.iter() {
                let new = staging.lay_out(values, shape.width(), lane);
                let start = batch.offset(lane) as usize;
                (self.shadow).touch_to_write(&self.bytes, start, new, lane, visit);
                put(&mut self.bytes, start, new);
            }
        }
    }

    #[inline(always)]
    fn set_unset(&mut self, offset: usize, width: usize, unset: Unset) {
        let old = word_at(&self.unset, offset, width);
        let new = unset.bits & bits_of(width);
        if old != new {
            self.unset_bits += u64::from(new.count_ones());
            self.unset_bits -= u64::from(old.count_ones());
            put(&mut self.unset, offset, &new.to_le_bytes()[..width]);
        }
        if new != 0 {
            let count = self.bytes.len().div_ceil(BYTES_PER_ORIGIN);
            self.origins.resize(count, Origin::default());
            let covered = offset / BYTES_PER_ORIGIN..(offset + width).div_ceil(BYTES_PER_ORIGIN);
            self.origins[covered].fill(unset.origin);
        }
    }

    pub fn modify(&mut self, batch: Batch, change: Change, visit: &mut Visit) {
        self.log.move_to(&mut self.shadow, visit);
        let width = batch.access.size as usize;
        for lane in batch.access.lanes.iter() {
            let start = batch.offset(lane) as usize;
            let old = Scalar {
                word: word_at(&self.bytes, start, width),
                unset: self.unset_at(batch, lane, width),
            };
            let new = change(lane, old);
            let kind = Kind::of_atomic(new.is_some());
            (self.shadow).touch(start..start + width, kind, lane, visit, |_| false);
            if let Some(new) = new {
                put(&mut self.bytes, start, &new.word.to_le_bytes()[..width]);
                self.set_unset(start, width, new.unset);
            }
        }
    }
}

/// Reads each lane's scalar.
fn gather<const WIDTH: usize>(bytes: &[u8], batch: Batch, into: &mut Register) {
    let lanes = batch.access.lanes;
    let read = |address: u64| word_at(bytes, address.wrapping_sub(batch.base) as usize, WIDTH);
    let addresses = match batch.access.addresses {
        Column::Same(address) => return into.write_same(read(address)),
        Column::Each(addresses) => addresses,
    };
    let words = into.write_each(lanes.group_size());
    if let Some(range) = lanes.as_range() {
        for (word, address) in words[range.clone()].iter_mut().zip(&addresses[range]) {
            *word = read(*address);
        }
    } else {
        (lanes.iter()).for_each(|lane| words[lane] = read(addresses[lane]));
    }
}

/// Writes each lane's scalar.
fn scatter<const WIDTH: usize>(bytes: &mut [u8], batch: Batch, words: Column) {
    for lane in batch.access.lanes.iter() {
        let new = &words.get(lane).to_le_bytes()[..WIDTH];
        put(bytes, batch.offset(lane) as usize, new);
    }
}
