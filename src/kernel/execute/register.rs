//! Registers. Each holds one scalar for every work-item of a group, and knows which of its bits
//! nothing has set.
//!
//! A value that all share is held once, and a register with no unset bit holds nothing about them,
//! so the usual cases cost least. What a register holds for a lane that is not active means nothing.

use super::address::ObjectId;
use super::lanes::Lanes;
use super::place::Place;

/// One word for each lane.
#[derive(Clone, Copy)]
pub enum Column<'r> {
    Same(u64),
    /// As long as the group is large.
    Each(&'r [u64]),
}

/// What a step reads of a register or a constant.
#[derive(Clone, Copy)]
pub struct Input<'r> {
    pub column: Column<'r>,
    /// By lane. Absent if every bit is set; if present, every active lane's may still be.
    pub unset: Option<&'r [Unset]>,
}

/// The bits of one work-item's value that nothing has set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Unset {
    pub bits: u64,
    /// It means nothing if no bit is unset.
    pub origin: Origin,
}

/// Where an unset value comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The variable or the buffer that nothing had written.
    pub object: ObjectId,
    /// The first load of it. Absent for a variable that lives in a register.
    pub read_at: Option<Place>,
}

pub struct Register {
    /// Present if all lanes hold this. `each` is then only kept for its room.
    same: Option<u64>,
    each: Vec<u64>,
    /// Empty if every bit is set.
    unset: Vec<Unset>,
}

impl Column<'_> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> u64 {
        match self {
            Column::Same(word) => word,
            Column::Each(words) => words[lane],
        }
    }
}

impl Input<'_> {
    pub fn constant(word: u64) -> Input<'static> {
        Input {
            column: Column::Same(word),
            unset: None,
        }
    }

    #[inline(always)]
    pub fn get(self, lane: usize) -> u64 {
        self.column.get(lane)
    }

    /// Whether all lanes have one word.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        matches!(self.column, Column::Same(_))
    }

    #[inline(always)]
    pub fn unset_at(self, lane: usize) -> Unset {
        self.unset.map_or(Unset::default(), |unset| unset[lane])
    }
}

/// So a register can always be read, even after a call that gave a function too few arguments.
impl Default for Register {
    fn default() -> Register {
        Register {
            same: Some(0),
            each: Vec::new(),
            unset: Vec::new(),
        }
    }
}

impl Register {
    #[inline(always)]
    pub fn read(&self) -> Input<'_> {
        Input {
            column: match self.same {
                Some(word) => Column::Same(word),
                None => Column::Each(&self.each),
            },
            unset: (!self.unset.is_empty()).then_some(&self.unset),
        }
    }

    /// Gives all lanes this word, with every bit set.
    #[inline(always)]
    pub fn write_same(&mut self, word: u64) {
        self.same = Some(word);
        self.unset.clear();
    }

    /// The room for a word for each lane, which the caller fills. Every bit counts as set.
    #[inline(always)]
    pub fn write_each(&mut self, group_size: usize) -> &mut [u64] {
        self.same = None;
        self.unset.clear();
        if self.each.len() != group_size {
            self.resize(group_size);
        }
        &mut self.each
    }

    #[cold]
    fn resize(&mut self, group_size: usize) {
        self.each.resize(group_size, 0);
    }

    /// Gives all lanes a value that nothing has set.
    pub fn write_unset(&mut self, unset: Unset, group_size: usize) {
        self.write_same(0);
        self.unset.resize(group_size, unset);
    }

    /// Marks bits of a lane's word as unset, after the words were written.
    pub fn mark_unset(&mut self, lane: usize, unset: Unset, group_size: usize) {
        if unset.bits != 0 {
            self.unset.resize(group_size, Unset::default());
            self.unset[lane] = unset;
        }
    }

    /// Takes on another's contents in all lanes.
    pub fn copy(&mut self, source: Input) {
        match source.column {
            Column::Same(word) => self.write_same(word),
            Column::Each(words) => self.write_each(words.len()).copy_from_slice(words),
        }
        if let Some(unset) = source.unset {
            self.unset.extend_from_slice(unset);
        }
    }

    /// The same, from one whose contents are no longer needed.
    #[inline(always)]
    pub fn take_from(&mut self, source: &mut Register) {
        self.same = source.same;
        if source.same.is_none() {
            std::mem::swap(&mut self.each, &mut source.each);
            source.same = Some(0);
        }
        if !(self.unset.is_empty() && source.unset.is_empty()) {
            std::mem::swap(&mut self.unset, &mut source.unset);
        }
    }

    /// Takes on another's contents in these lanes, and keeps its own in the rest.
    pub fn copy_lanes(&mut self, source: Input, lanes: &Lanes) {
        let is_unchanged = matches!(source.column, Column::Same(word) if self.same == Some(word));
        if !is_unchanged {
            if let Some(word) = self.same.take() {
                self.each.clear();
                self.each.resize(lanes.group_size(), word);
            }
            self.each.resize(lanes.group_size(), 0);
            match (source.column, lanes.as_range()) {
                (Column::Same(word), Some(range)) => self.each[range].fill(word),
                (Column::Each(words), Some(range)) => {
                    self.each[range.clone()].copy_from_slice(&words[range]);
                }
                (column, None) => {
                    (lanes.iter()).for_each(|lane| self.each[lane] = column.get(lane))
                }
            }
        }
        if source.unset.is_some() || !self.unset.is_empty() {
            self.copy_unset_lanes(source, lanes);
        }
    }

    fn copy_unset_lanes(&mut self, source: Input, lanes: &Lanes) {
        self.unset.resize(lanes.group_size(), Unset::default());
        for lane in lanes.iter() {
            self.unset[lane] = source.unset_at(lane);
        }
        if self.unset.iter().all(|unset| unset.bits == 0) {
            self.unset.clear();
        }
    }
}
