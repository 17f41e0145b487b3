//! Sets of a group's work-items.

use std::ops::Range;

/// The most work-items that a group may have.
pub const MAX_LANES: usize = 1 << 16;

/// Some of a group's work-items, by their numbers in the group.
#[derive(Clone, Debug, PartialEq)]
pub struct Lanes {
    /// In rising order.
    members: Vec<u16>,
    group_size: usize,
}

impl Lanes {
    /// `group_size` is at most `MAX_LANES`.
    pub fn all(group_size: usize) -> Lanes {
        Lanes {
            members: (0..group_size).map(|lane| lane as u16).collect(),
            group_size,
        }
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn group_size(&self) -> usize {
        self.group_size
    }

    pub fn is_whole_group(&self) -> bool {
        self.count() == self.group_size
    }

    /// The lowest. An instruction is never run for no work-item, so there is one.
    pub fn first(&self) -> usize {
        self.members[0].into()
    }

    /// In rising order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        self.members.iter().map(|lane| usize::from(*lane))
    }

    /// In rising order.
    pub fn members(&self) -> &[u16] {
        &self.members
    }

    /// From the lowest to the highest, with the others that lie between them.
    #[inline(always)]
    pub fn span(&self) -> Range<usize> {
        match self.members[..] {
            [] => 0..0,
            [first, ..] => first.into()..usize::from(self.members[self.count() - 1]) + 1,
        }
    }

    /// Present if no other lies between them, so that their words lie side by side.
    #[inline(always)]
    pub fn as_range(&self) -> Option<Range<usize>> {
        Some(self.span()).filter(|span| span.len() == self.count())
    }

    /// Those that pass the test, and the rest.
    pub fn parted(&self, test: impl Fn(usize) -> bool) -> (Lanes, Lanes) {
        let (mut passed, mut rest) = (self.clone(), self.clone());
        let mut count = 0;
        // Writing each lane to both sides spares a branch that cannot be foreseen.
        for (done, lane) in self.members.iter().enumerate() {
            (passed.members[count], rest.members[done - count]) = (*lane, *lane);
            count += usize::from(test(usize::from(*lane)));
        }
        passed.members.truncate(count);
        rest.members.truncate(self.count() - count);
        (passed, rest)
    }

    /// Those that pass the test.
    pub fn filtered(&self, mut test: impl FnMut(usize) -> bool) -> Lanes {
        let mut members = self.members.clone();
        members.retain(|lane| test(usize::from(*lane)));
        Lanes { members, ..*self }
    }

    /// The lanes in one set for each key that some lane has.
    pub fn sorted_by(&self, key_of: impl Fn(usize) -> usize) -> Vec<(usize, Lanes)> {
        let mut sets: Vec<(usize, Lanes)> = Vec::new();
        for lane in self.iter() {
            let key = key_of(lane);
            let index = sets.iter().position(|(known, _)| *known == key);
            let index = index.unwrap_or_else(|| {
                let members = Vec::with_capacity(self.count());
                sets.push((key, Lanes { members, ..*self }));
                sets.len() - 1
            });
            sets[index].1.members.push(lane as u16);
        }
        sets
    }

    /// Takes in others, of which it holds none.
    pub fn join(&mut self, others: Lanes) {
        let (mine, theirs) = (self.span(), others.span());
        let union = mine.start.min(theirs.start)..mine.end.max(theirs.end);
        if union.len() == self.count() + others.count() {
            self.members.clear();
            self.members.extend(union.map(|lane| lane as u16));
        } else {
            self.members.extend(others.members);
            // This sort finds the two runs, and merges them.
            self.members.sort();
        }
    }
}
