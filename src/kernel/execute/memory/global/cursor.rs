//! Makes one step's accesses to a region.

use std::ops::Range;
use std::sync::MutexGuard;

use super::line::{LINE_BYTES, Line};
use super::{Copies, LINES_PER_PAGE, PAGE_BYTES, Page, Region};
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::memory::access::{Batch, Shape};
use crate::kernel::execute::memory::bytes::{Change, Scalar, Staging};
use crate::kernel::execute::memory::ledger::Ledger;
use crate::kernel::execute::memory::race::{Kind, Visit};
use crate::kernel::execute::register::{Input, Origin, Register, Unset};

/// It keeps the last page locked, since the next lane is likely to want the same. It never holds
/// two, so threads cannot deadlock.
pub struct Cursor<'c> {
    pub(super) region: &'c Region<'c>,
    pub(super) ledger: &'c Ledger,
    page: Option<(u64, MutexGuard<'c, Page>)>,
}

impl<'c> Cursor<'c> {
    #[inline(always)]
    pub fn new(region: &'c Region<'c>, ledger: &'c Ledger) -> Cursor<'c> {
        Cursor {
            region,
            ledger,
            page: None,
        }
    }

    pub fn load(
        mut self,
        batch: Batch,
        shape: Shape,
        into: &mut [Register],
        visit: &mut Visit,
    ) -> Result<(), Obstacle> {
        let width = shape.width();
        for (element, register) in into.iter_mut().enumerate() {
            if shape.touches(element) {
                self.load_element(batch.skip(element * width), width, register)?;
            } else {
                register.write_same(0);
            }
        }
        self.mark_reads(batch, shape, visit);
        Ok(())
    }

    /// For a region that nothing has written.
    pub fn load_unmarked(
        mut self,
        batch: Batch,
        shape: Shape,
        into: &mut [Register],
        copies: &mut Copies,
    ) -> Result<(), Obstacle> {
        self.region.has_unmarked_reads.raise();
        let width = shape.width();
        for (element, register) in into.iter_mut().enumerate() {
            let batch = batch.skip(element * width);
            if !shape.touches(element) {
                register.write_same(0);
            } else if !copies.load(&mut self, batch, width, register)? {
                self.load_element(batch, width, register)?;
            }
        }
        Ok(())
    }

    fn load_element(
        &mut self,
        batch: Batch,
        width: usize,
        into: &mut Register,
    ) -> Result<(), Obstacle> {
        let lanes = batch.access.lanes;
        let mut unset_lanes = Vec::new();
        if let Some(offset) = batch.shared_offset() {
            let (word, bits) = self.read(offset, width)?;
            into.write_same(word);
            if bits != 0 {
                unset_lanes.extend(lanes.iter().map(|lane| (lane, bits)));
            }
        } else {
            let words = into.write_each(lanes.group_size());
            for lane in lanes.iter() {
                let (word, bits) = self.read(batch.offset(lane), width)?;
                words[lane] = word;
                if bits != 0 {
                    unset_lanes.push((lane, bits));
                }
            }
        }
        for (lane, bits) in unset_lanes {
            into.mark_unset(lane, unset(batch, bits), lanes.group_size());
        }
        Ok(())
    }

    fn mark_reads(&mut self, batch: Batch, shape: Shape, visit: &mut Visit) {
        for run in shape.runs() {
            let batch = batch.skip(run.start * shape.width());
            let length = run.len() * shape.width();
            visit.for_each_reader(batch, |visit, lane| {
                for (offset, piece) in pieces(batch.offset(lane), length) {
                    let span = in_line(offset)..in_line(offset) + piece.len();
                    let shadow = &mut self.line(offset).shadow;
                    shadow.touch(span, Kind::Read, lane, visit, |_| false);
                }
            });
        }
    }

    /// All that is stored counts as set.
    pub fn store(mut self, batch: Batch, shape: Shape, values: &[Input], visit: &mut Visit) {
        self.region.is_written.raise();
        let mut staging = Staging::new();
        for run in shape.runs() {
            let (batch, values) = (batch.skip(run.start * shape.width()), &values[run]);
            for lane in batch.access.lanes.iter() {
                let new = staging.lay_out(values, shape.width(), lane);
                for (offset, piece) in pieces(batch.offset(lane), new.len()) {
                    let (line, start, new) = (self.line(offset), in_line(offset), &new[piece]);
                    (line.shadow).touch_to_write(&line.bytes, start, new, lane, visit);
                    line.write(start, new);
                }
            }
        }
    }

    pub fn modify(
        mut self,
        batch: Batch,
        change: Change,
        visit: &mut Visit,
    ) -> Result<(), Obstacle> {
        self.region.is_written.raise();
        let width = batch.access.size as usize;
        for lane in batch.access.lanes.iter() {
            let offset = batch.offset(lane);
            let (word, bits) = self.read(offset, width)?;
            let unset = unset(batch, bits);
            let new = change(lane, Scalar { word, unset });
            let kind = Kind::of_atomic(new.is_some());
            for (offset, piece) in pieces(offset, width) {
                let (line, start) = (self.line(offset), in_line(offset));
                (line.shadow).touch(start..start + piece.len(), kind, lane, visit, |_| false);
                if let Some(new) = new {
                    line.write(start, &new.word.to_le_bytes()[piece]);
                }
            }
        }
        Ok(())
    }

    /// A word, and its unset bits.
    #[inline(always)]
    fn read(&mut self, offset: u64, width: usize) -> Result<(u64, u64), Obstacle> {
        if in_line(offset) + width <= LINE_BYTES {
            let line = self.line(offset);
            if line.is_fetched {
                return Ok(line.read(in_line(offset), width));
            }
        }
        self.fetch_and_read(offset, width)
    }

    #[cold]
    fn fetch_and_read(&mut self, offset: u64, width: usize) -> Result<(u64, u64), Obstacle> {
        let (mut word, mut unset_bits) = (0, 0);
        for (offset, piece) in pieces(offset, width) {
            let line = self.fetched_line(offset)?;
            let (part, bits) = line.read(in_line(offset), piece.len());
            word |= part << (8 * piece.start);
            unset_bits |= bits << (8 * piece.start);
        }
        Ok((word, unset_bits))
    }

    pub(super) fn fetched_line(&mut self, offset: u64) -> Result<&Line, Obstacle> {
        let (region, ledger) = (self.region, self.ledger);
        let line = self.line(offset);
        if !line.is_fetched {
            line.underlay(region.fetch(start_of_line(offset), ledger)?);
        }
        Ok(line)
    }

    #[inline(always)]
    fn line(&mut self, offset: u64) -> &mut Line {
        let (region, ledger) = (self.region, self.ledger);
        let number = offset / PAGE_BYTES;
        if self.page.as_ref().is_none_or(|(held, _)| *held != number) {
            self.turn_to(number);
        }
        let (_, page) = self.page.as_mut().expect("a page is locked");
        let slot = &mut page[(offset / LINE_BYTES as u64) as usize % LINES_PER_PAGE];
        if slot.is_none() {
            *slot = Some(region.new_line(start_of_line(offset), ledger));
        }
        slot.as_mut().expect("it has just been filled")
    }

    fn turn_to(&mut self, number: u64) {
        self.page = None;
        self.page = Some((number, self.region.lock_page(number, self.ledger)));
    }
}

/// No unset value is ever stored to global memory, so each has its origin there.
fn unset(batch: Batch, bits: u64) -> Unset {
    let origin = batch.origin(Origin::default());
    Unset { bits, origin }
}

#[inline(always)]
fn in_line(offset: u64) -> usize {
    (offset % LINE_BYTES as u64) as usize
}

fn start_of_line(offset: u64) -> u64 {
    offset - in_line(offset) as u64
}

/// Cuts an access at the ends of lines. Each piece is an offset, and a range of the access's bytes.
#[inline(always)]
fn pieces(offset: u64, length: usize) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (start, offset) = (done, offset + done as u64);
        done = length.min(start + LINE_BYTES - in_line(offset));
        (start < length).then_some((offset, start..done))
    })
}
