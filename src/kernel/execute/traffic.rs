//! Which of a group's work-items run next, when they have gone different ways through a function.
//!
//! Those at the earliest block always run, and the others wait at theirs. A block stands after those
//! that lead to it, so the two sides of a branch meet again right after it, and nobody goes on from
//! a loop until all have left it.

use super::lanes::Lanes;

/// The work-items of one call that are not running.
#[derive(Default)]
pub struct Waiting {
    /// Each block at most once, and the earliest last.
    by_block: Vec<(usize, Lanes)>,
}

impl Waiting {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_block.is_empty()
    }

    /// Whether work-items that go to this block are ahead of none, and meet none there.
    #[inline]
    pub fn are_all_after(&self, block: usize) -> bool {
        self.by_block.last().is_none_or(|(first, _)| block < *first)
    }

    pub fn add(&mut self, block: usize, lanes: Lanes) {
        match self.by_block.binary_search_by(|(at, _)| block.cmp(at)) {
            Ok(index) => self.by_block[index].1.join(lanes),
            Err(index) => self.by_block.insert(index, (block, lanes)),
        }
    }

    pub fn take_earliest(&mut self) -> Option<(usize, Lanes)> {
        self.by_block.pop()
    }
}
