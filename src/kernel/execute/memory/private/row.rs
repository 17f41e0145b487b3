//! Four bytes of a private variable, for all lanes.

use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::register::{Column, Origin};
use crate::kernel::execute::simd::vectorised;

pub const ROW_BYTES: usize = 4;

#[derive(Clone, Default)]
pub struct Row {
    pub words: Strip<u32>,
    /// The bits that nothing has set.
    pub unset: Strip<u32>,
    /// Of the last unset value that was stored here, or the default.
    pub origins: Strip<Origin>,
}

/// One item for each lane, held once while all have the same.
#[derive(Clone, Default)]
pub struct Strip<T> {
    same: T,
    /// Empty while `same` stands for all.
    each: Vec<T>,
}

/// The part of a scalar that lies in one row.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub row: usize,
    /// Its bits of the row.
    mask: u32,
    shift_in_row: u32,
    shift_in_scalar: u32,
}

impl Row {
    #[inline]
    pub fn unset_all(&mut self) {
        self.words.fill(0);
        self.unset.fill(u32::MAX);
        self.origins.fill(Origin::default());
    }

    pub fn unset_lanes(&mut self, lanes: &Lanes) {
        self.words.fill_lanes(0, lanes);
        self.unset.fill_lanes(u32::MAX, lanes);
        self.origins.fill_lanes(Origin::default(), lanes);
    }
}

impl<T: Copy + PartialEq> Strip<T> {
    #[inline(always)]
    pub fn same(&self) -> Option<T> {
        self.each.is_empty().then_some(self.same)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        self.each.get(lane).copied().unwrap_or(self.same)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, item: T, group_size: usize) {
        if self.same() != Some(item) {
            self.spread(group_size)[lane] = item;
        }
    }

    #[inline(always)]
    fn fill(&mut self, item: T) {
        self.same = item;
        self.each.clear();
    }

    fn fill_lanes(&mut self, item: T, lanes: &Lanes) {
        if self.same() != Some(item) {
            let each = self.spread(lanes.group_size());
            lanes.iter().for_each(|lane| each[lane] = item);
        }
    }

    #[inline(always)]
    fn spread(&mut self, group_size: usize) -> &mut [T] {
        if self.each.is_empty() {
            self.each.resize(group_size, self.same);
        }
        &mut self.each
    }
}

impl Strip<u32> {
    /// Puts the fragment into each lane's scalar.
    #[inline(always)]
    pub fn load(&self, fragment: Fragment, scalars: &mut [u64]) {
        match self.same() {
            Some(word) => (scalars.iter_mut()).for_each(|to| *to = fragment.join(*to, word)),
            None => load_all(fragment, &self.each, scalars),
        }
    }

    /// Takes the fragment from each active lane's scalar. `are_alone` says that what the other
    /// lanes hold does not matter.
    #[inline(always)]
    pub fn store(&mut self, fragment: Fragment, scalars: Column, lanes: &Lanes, are_alone: bool) {
        if let Column::Same(scalar) = scalars {
            let word = fragment.insert(self.same, scalar);
            let leaves_all_equal = self.each.is_empty() || fragment.mask == u32::MAX;
            if (are_alone && leaves_all_equal) || self.same() == Some(word) {
                return self.fill(word);
            }
        }
        let words = self.spread(lanes.group_size());
        match (scalars, lanes.as_range()) {
            (Column::Each(scalars), Some(range)) => {
                store_all(fragment, &scalars[range.clone()], &mut words[range]);
            }
            _ => {
                for lane in lanes.iter() {
                    words[lane] = fragment.insert(words[lane], scalars.get(lane));
                }
            }
        }
    }
}

vectorised! {
    fn load_all(fragment: Fragment, words: &[u32], scalars: &mut [u64]) {
        for (scalar, word) in scalars.iter_mut().zip(words) {
            *scalar = fragment.join(*scalar, *word);
        }
    }
}

vectorised! {
    fn store_all(fragment: Fragment, scalars: &[u64], words: &mut [u32]) {
        for (word, scalar) in words.iter_mut().zip(scalars) {
            *word = fragment.insert(*word, *scalar);
        }
    }
}

impl Fragment {
    /// Those of the scalar of `width` bytes at an offset in its variable.
    #[inline(always)]
    pub fn all(offset: u64, width: usize) -> impl Iterator<Item = Fragment> + Clone {
        let (start, end) = (offset as usize, offset as usize + width);
        (start / ROW_BYTES..end.div_ceil(ROW_BYTES)).map(move |row| {
            let from = start.max(row * ROW_BYTES);
            let length = end.min((row + 1) * ROW_BYTES) - from;
            let shift_in_row = 8 * (from % ROW_BYTES) as u32;
            Fragment {
                row,
                mask: u32::MAX >> (8 * (ROW_BYTES - length)) << shift_in_row,
                shift_in_row,
                shift_in_scalar: 8 * (from - start) as u32,
            }
        })
    }

    /// Its bits of a row's word, where they belong in the scalar.
    #[inline(always)]
    pub fn extract(self, word: u32) -> u64 {
        u64::from((word & self.mask) >> self.shift_in_row) << self.shift_in_scalar
    }

    /// A scalar, with its bits taken from a row's word. The first fragment clears the rest.
    #[inline(always)]
    fn join(self, scalar: u64, word: u32) -> u64 {
        let kept = if self.shift_in_scalar == 0 { 0 } else { scalar };
        kept | self.extract(word)
    }

    /// A row's word, with its bits taken from the scalar.
    #[inline(always)]
    pub fn insert(self, word: u32, scalar: u64) -> u32 {
        let bits = ((scalar >> self.shift_in_scalar) as u32) << self.shift_in_row;
        word & !self.mask | bits & self.mask
    }
}
