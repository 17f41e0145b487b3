//! One thread's own copies of lines, for a region that nothing has written.
//!
//! Most of what kernels read is such input. From a copy it is read with no lock, and leaves no mark.

use super::Cursor;
use super::line::LINE_BYTES;
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::memory::access::Batch;
use crate::kernel::execute::memory::bytes::{for_width, word_at};
use crate::kernel::execute::register::{Column, Register};

/// So many lines of a region fit into a core's own cache.
const MAX_SLOTS: u64 = 1024;
const NO_LINE: u64 = u64::MAX;

/// A line's number decides its slot. It has none until it is first used.
#[derive(Default)]
pub struct Copies {
    numbers: Vec<u64>,
    lines: Vec<[u8; LINE_BYTES]>,
}

impl Copies {
    /// Reads each lane's scalar. False if one may be unset, or lies in two lines.
    #[inline(always)]
    pub(super) fn load(
        &mut self,
        cursor: &mut Cursor,
        batch: Batch,
        width: usize,
        into: &mut Register,
    ) -> Result<bool, Obstacle> {
        if self.numbers.is_empty() {
            self.make_room(cursor);
        }
        for_width!(width, WIDTH => self.gather::<WIDTH>(cursor, batch, into))
    }

    #[cold]
    fn make_room(&mut self, cursor: &Cursor) {
        let lines = cursor.region.size.div_ceil(LINE_BYTES as u64);
        let slots = lines.min(MAX_SLOTS).next_power_of_two() as usize;
        cursor.ledger.add(slots * LINE_BYTES);
        self.numbers = vec![NO_LINE; slots];
        self.lines = vec![[0; LINE_BYTES]; slots];
    }

    fn gather<const WIDTH: usize>(
        &mut self,
        cursor: &mut Cursor,
        batch: Batch,
        into: &mut Register,
    ) -> Result<bool, Obstacle> {
        let lanes = batch.access.lanes;
        let addresses = match batch.access.addresses {
            Column::Each(addresses) => addresses,
            Column::Same(address) => {
                let word = self.read::<WIDTH>(cursor, address.wrapping_sub(batch.base))?;
                return Ok(word.map(|word| into.write_same(word)).is_some());
            }
        };
        let words = into.write_each(lanes.group_size());
        for lane in lanes.iter() {
            match self.read::<WIDTH>(cursor, addresses[lane].wrapping_sub(batch.base))? {
                Some(word) => words[lane] = word,
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn read<const WIDTH: usize>(
        &mut self,
        cursor: &mut Cursor,
        offset: u64,
    ) -> Result<Option<u64>, Obstacle> {
        let (number, start) = (offset / LINE_BYTES as u64, offset as usize % LINE_BYTES);
        // With the upper bits mixed in, the lines of a matrix's column get different slots.
        let slot = (number ^ (number / MAX_SLOTS)) as usize & (self.numbers.len() - 1);
        let is_held = self.numbers[slot] == number || self.copy(cursor, number, slot)?;
        let is_readable = is_held && start + WIDTH <= LINE_BYTES;
        Ok(is_readable.then(|| word_at(&self.lines[slot], start, WIDTH)))
    }

    /// False for a line that has unset bytes.
    #[cold]
    fn copy(&mut self, cursor: &mut Cursor, number: u64, slot: usize) -> Result<bool, Obstacle> {
        let line = cursor.fetched_line(number * LINE_BYTES as u64)?;
        if !line.has_gaps {
            (self.numbers[slot], self.lines[slot]) = (number, line.bytes);
        }
        Ok(!line.has_gaps)
    }
}
