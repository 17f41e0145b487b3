//! The least piece of global memory that is held.

use std::ops::Range;

use crate::kernel::execute::memory::bytes::{put, word_at};
use crate::kernel::execute::memory::race::Shadow;
use crate::kernel::execute::word::low_bits;

/// Small, so that a word which is far from all others costs little.
pub const LINE_BYTES: usize = 256;

pub struct Line {
    /// Until it is fetched, only those that were written mean something.
    pub bytes: [u8; LINE_BYTES],
    pub is_fetched: bool,
    /// Some byte was unset when the launch began.
    pub has_gaps: bool,
    set_before: ByteSet,
    written: ByteSet,
    pub shadow: Shadow,
}

/// A bit for each byte of a line.
#[derive(Clone, Copy, Default, PartialEq)]
struct ByteSet([u64; LINE_BYTES / 64]);

impl Line {
    /// `set` lists the bytes that were set when the launch began.
    pub fn new(set: impl Iterator<Item = Range<usize>>) -> Line {
        let mut set_before = ByteSet::default();
        set.for_each(|span| set_before.insert(span));
        Line {
            bytes: [0; LINE_BYTES],
            // What nothing has set is not worth fetching.
            is_fetched: set_before.is_empty(),
            has_gaps: set_before.0.iter().any(|bits| *bits != u64::MAX),
            set_before,
            written: ByteSet::default(),
            shadow: Shadow::new(LINE_BYTES),
        }
    }

    /// Takes the bytes that it held when the launch began, where none has been written since.
    pub fn underlay(&mut self, mut original: [u8; LINE_BYTES]) {
        for span in self.written() {
            original[span.clone()].copy_from_slice(&self.bytes[span]);
        }
        self.bytes = original;
        self.is_fetched = true;
    }

    /// A word, and its unset bits.
    #[inline(always)]
    pub fn read(&self, offset: usize, width: usize) -> (u64, u64) {
        let word = word_at(&self.bytes, offset, width);
        if self.has_gaps {
            (word, self.unset_bits(offset, width))
        } else {
            (word, 0)
        }
    }

    fn unset_bits(&self, offset: usize, width: usize) -> u64 {
        let is_set = |byte| self.written.contains(byte) || self.set_before.contains(byte);
        let unset = (0..width).filter(|byte| !is_set(offset + byte));
        unset.fold(0, |bits, byte| bits | 0xff << (8 * byte))
    }

    #[inline(always)]
    pub fn write(&mut self, offset: usize, new: &[u8]) {
        put(&mut self.bytes, offset, new);
        self.written.insert(offset..offset + new.len());
    }

    /// In rising order.
    pub fn written(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = self.written.next(end, true);
            end = self.written.next(start, false);
            (start < end).then_some(start..end)
        })
    }

    /// It holds nothing that another fetch would not give.
    pub fn is_dispensable(&self) -> bool {
        self.written.is_empty() && self.shadow.is_blank()
    }
}

impl ByteSet {
    fn is_empty(&self) -> bool {
        *self == ByteSet::default()
    }

    #[inline(always)]
    fn contains(&self, byte: usize) -> bool {
        self.0[byte / 64] >> (byte % 64) & 1 != 0
    }

    #[inline(always)]
    fn insert(&mut self, Range { mut start, end }: Range<usize>) {
        while start < end {
            let length = (end - start).min(64 - start % 64);
            self.0[start / 64] |= low_bits(length as u32) << (start % 64);
            start += length;
        }
    }

    /// The first byte from `start` on that is a member, or that is none; or the end of the line.
    fn next(&self, mut start: usize, is_member: bool) -> usize {
        while let Some(bits) = self.0.get(start / 64) {
            let wanted = if is_member { *bits } else { !bits } >> (start % 64);
            if wanted != 0 {
                return start + wanted.trailing_zeros() as usize;
            }
            start = (start + 1).next_multiple_of(64);
        }
        LINE_BYTES
    }
}
