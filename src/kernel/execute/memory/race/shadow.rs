//! Remembers who touched each byte of a piece of memory.

use std::ops::Range;

use super::visit::{Mark, Visit};
use crate::kernel::event::Direction;

/// So many marks of each kind are kept for a byte. Whoever comes next differs from one of two.
pub const WITNESSES: usize = 2;
const PLANES: usize = Kind::ALL.len() * WITNESSES;
/// The largest granule is 16 bytes.
const MAX_GRANULE_BITS: u8 = 4;

/// A kind of access.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

/// The marks are kept by *granule*: the largest unit that every access so far has covered whole. A
/// finer access splits all granules, so the shadow is exact to the byte, and small for wide types.
pub struct Shadow {
    size: u32,
    granule_bits: u8,
    /// A bit for each plane whose marks can still race.
    live: u8,
    /// For each kind and witness, a mark for each granule. A plane is empty until it is needed.
    planes: [Box<[Option<Mark>]>; PLANES],
}

impl Kind {
    const ALL: [Kind; 4] = [Kind::Read, Kind::Write, Kind::AtomicRead, Kind::AtomicWrite];

    pub fn of_atomic(writes: bool) -> Kind {
        if writes {
            Kind::AtomicWrite
        } else {
            Kind::AtomicRead
        }
    }

    pub fn direction(self) -> Direction {
        match self {
            Kind::Read | Kind::AtomicRead => Direction::Read,
            Kind::Write | Kind::AtomicWrite => Direction::Write,
        }
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Kind::AtomicRead | Kind::AtomicWrite)
    }

    #[inline(always)]
    fn first_plane(self) -> usize {
        self as usize * WITNESSES
    }

    /// A bit for each of its planes.
    #[inline(always)]
    fn planes(self) -> u8 {
        ((1 << WITNESSES) - 1) << self.first_plane()
    }

    /// The planes of the kinds that it can race with.
    #[inline(always)]
    fn rival_planes(self) -> u8 {
        match self {
            Kind::Read => Kind::Write.planes() | Kind::AtomicWrite.planes(),
            Kind::Write => u8::MAX,
            Kind::AtomicRead => Kind::Write.planes(),
            Kind::AtomicWrite => Kind::Read.planes() | Kind::Write.planes(),
        }
    }
}

impl Shadow {
    pub fn new(size: usize) -> Shadow {
        Shadow {
            size: size as u32,
            granule_bits: MAX_GRANULE_BITS,
            live: 0,
            planes: Default::default(),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.live == 0
    }

    #[inline(always)]
    pub fn has_writes(&self) -> bool {
        self.live & Kind::Read.rival_planes() != 0
    }

    /// Says that every mark so far precedes every access to come, which saves looking at them.
    #[inline(always)]
    pub fn retire_marks(&mut self) {
        self.live = 0;
    }

    /// For a plain store of `new` at `start`. `memory` is what this shadows, before the store.
    #[inline(always)]
    pub fn touch_to_write(
        &mut self,
        memory: &[u8],
        start: usize,
        new: &[u8],
        lane: usize,
        visit: &mut Visit,
    ) {
        let keeps = |span: Range<usize>| new[span.start - start..span.end - start] == memory[span];
        self.touch(start..start + new.len(), Kind::Write, lane, visit, keeps);
    }

    /// Hands the marks that the access may race with to the visit, and leaves its own. `keeps` says
    /// whether it writes to some bytes what they hold already.
    #[inline(always)]
    pub fn touch(
        &mut self,
        span: Range<usize>,
        kind: Kind,
        lane: usize,
        visit: &mut Visit,
        keeps: impl Fn(Range<usize>) -> bool,
    ) {
        let ends = span.start | span.end;
        if ends & ((1 << self.granule_bits) - 1) != 0 {
            self.split_granules(ends.trailing_zeros() as u8, visit);
        }
        let (bits, own) = (self.granule_bits, visit.mark(lane));
        for granule in span.start >> bits..span.end >> bits {
            let mut rivals = self.live & kind.rival_planes();
            while rivals != 0 {
                let plane = rivals.trailing_zeros() as usize;
                rivals &= rivals - 1;
                if let Some(mark) = self.planes[plane][granule]
                    && !visit.surely_precedes(mark, own)
                {
                    let earlier_kind = Kind::ALL[plane / WITNESSES];
                    let is_same_value = earlier_kind == Kind::Write
                        && keeps(granule << bits..(granule + 1) << bits);
                    visit.suspect(lane, kind, mark, earlier_kind, is_same_value);
                }
            }
            self.remember(granule, kind, own, visit);
        }
    }

    /// Keeps two marks that do not precede each other, and if it can, those of two groups.
    #[inline(always)]
    fn remember(&mut self, granule: usize, kind: Kind, own: Mark, visit: &mut Visit) {
        let slot = self.slot(kind.first_plane(), granule, visit);
        let Some(first) = slot.filter(|first| !visit.surely_precedes(*first, own)) else {
            *slot = Some(own);
            return;
        };
        let slot = self.slot(kind.first_plane() + 1, granule, visit);
        let are_two_groups = slot.is_some_and(|second| visit.are_of_two_groups(first, second));
        // The latest write is worth keeping, since atomics may order the older ones. Data that all
        // groups read would wander between the cores' caches if each left its mark.
        let adds_nothing = kind == Kind::Read || !visit.are_of_two_groups(first, own);
        if !(are_two_groups && adds_nothing) {
            *slot = Some(own);
        }
    }

    #[inline(always)]
    fn slot(&mut self, plane: usize, granule: usize, visit: &mut Visit) -> &mut Option<Mark> {
        if self.live >> plane & 1 == 0 {
            self.revive(plane, visit);
        }
        &mut self.planes[plane][granule]
    }

    #[cold]
    fn revive(&mut self, plane: usize, visit: &mut Visit) {
        self.live |= 1 << plane;
        if self.planes[plane].is_empty() {
            self.planes[plane] = vec![None; self.granules()].into();
            visit.ledger.add(size_of_val(&*self.planes[plane]));
        }
    }

    #[cold]
    fn split_granules(&mut self, granule_bits: u8, visit: &mut Visit) {
        let finer_by = self.granule_bits - granule_bits;
        self.granule_bits = granule_bits;
        let granules = self.granules();
        for plane in self.planes.iter_mut().filter(|plane| !plane.is_empty()) {
            let before = size_of_val(&**plane);
            *plane = (0..granules).map(|new| plane[new >> finer_by]).collect();
            visit.ledger.add(size_of_val(&**plane) - before);
        }
    }

    fn granules(&self) -> usize {
        (self.size as usize).div_ceil(1 << self.granule_bits)
    }
}
