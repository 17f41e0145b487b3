//! The work-group that is being executed, and the checks that every step on it shares.

use super::address::{ObjectId, offset_of};
use super::incident::{Fault, Incidents, Obstacle, Touch, Usage};
use super::lanes::Lanes;
use super::memory::{Access, GroupMemory, Shape};
use super::place::Place;
use super::plan::Plan;
use super::register::{Column, Input, Register};
use super::survey::{Survey, are_within};
use crate::kernel::event::Direction;
use crate::kernel::launch::{GroupShape, Launch};

/// A pointer takes so many registers: see `Pointer`.
pub const POINTER_WORDS: usize = 3;

/// What a step sees of its group, besides registers.
pub struct Group<'g> {
    pub plan: &'g Plan,
    pub launch: &'g Launch,
    pub shape: GroupShape,
    pub memory: GroupMemory<'g>,
    pub incidents: Incidents,
    /// The branches whose work-items have not all met again, from the outermost inwards.
    pub(super) partings: Vec<Parting>,
}

/// A branch at which work-items went different ways.
pub(super) struct Parting {
    pub place: Place,
    /// How many came to it.
    pub lanes: usize,
}

/// Which work-items take a step, and where.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub lanes: &'a Lanes,
    pub place: Place,
}

/// A step that needs more than registers. It writes every output, and an error stops the group.
pub trait Routine:
    Fn(&mut Group, At, &[Input], &mut [Register]) -> Result<(), Obstacle> + Send + Sync
{
}

impl<F> Routine for F where
    F: Fn(&mut Group, At, &[Input], &mut [Register]) -> Result<(), Obstacle> + Send + Sync
{
}

/// An address, and the field or row that it may not leave. A pointer that has been through memory
/// keeps only its address.
#[derive(Clone, Copy)]
pub struct Pointer<T> {
    pub address: T,
    /// An index into `Plan::parts`, or 0.
    pub part: T,
    /// The address at which the part begins.
    pub part_start: T,
}

impl<T: Copy> Pointer<T> {
    /// The pointer with which the words begin.
    #[inline(always)]
    pub fn of(words: &[T]) -> Pointer<T> {
        Pointer {
            address: words[0],
            part: words[1],
            part_start: words[2],
        }
    }

    pub fn words(self) -> [T; POINTER_WORDS] {
        [self.address, self.part, self.part_start]
    }
}

impl Group<'_> {
    /// Gives one output for each element of the shape.
    #[inline]
    pub fn load(
        &mut self,
        at: At,
        pointer: Pointer<Input>,
        shape: Shape,
        into: &mut [Register],
    ) -> Result<(), Obstacle> {
        let access = self.access(at, pointer, shape.bytes(), shape.align, Direction::Read);
        self.memory.load(access, shape, into, &mut self.incidents)
    }

    #[inline]
    pub fn store(
        &mut self,
        at: At,
        pointer: Pointer<Input>,
        shape: Shape,
        values: &[Input],
    ) -> Result<(), Obstacle> {
        let access = self.access(at, pointer, shape.bytes(), shape.align, Direction::Write);
        self.memory
            .store(access, shape, values, &mut self.incidents)
    }

    /// Checks what only the pointer knows. Memory checks the rest.
    #[inline]
    pub fn access<'a>(
        &mut self,
        at: At<'a>,
        pointer: Pointer<Input<'a>>,
        size: u64,
        align: u64,
        direction: Direction,
    ) -> Access<'a> {
        self.require_set(at, pointer.address, Usage::Address);
        if !self.surely_stays_in_part(pointer, at.lanes, size) {
            self.check_parts(at, pointer, size, direction);
        }
        Access {
            addresses: pointer.address.column,
            lanes: at.lanes,
            place: at.place,
            size,
            align,
        }
    }

    /// Reports the work-items for which some bit of the value is unset.
    #[inline]
    pub fn require_set(&mut self, at: At, value: Input, usage: Usage) {
        let Some(unset) = value.unset else {
            return;
        };
        let mut faulty = at.lanes.iter().filter(|lane| unset[*lane].bits != 0);
        if let Some(first) = faulty.next() {
            let origin = unset[first].origin;
            let fault = Fault::UnsetValue { origin, usage };
            self.incidents
                .record(at.place, first, 1 + faulty.count(), fault);
        }
    }

    /// Reports a call that needs the whole group and has not got it. True if it has.
    pub fn require_whole(&mut self, at: At) -> bool {
        if !at.lanes.is_whole_group() {
            let fault = Fault::Divergence {
                present: at.lanes.count(),
                parted_at: self.partings.last().map(|parting| parting.place),
            };
            self.incidents
                .record(at.place, at.lanes.first(), at.lanes.count(), fault);
        }
        at.lanes.is_whole_group()
    }

    /// So many work-items run together, so every branch that parted no more than these is over.
    #[inline]
    pub(super) fn forget_partings_undone_by(&mut self, together: &Lanes) {
        let is_over = |parting: &mut Parting| parting.lanes <= together.count();
        while self.partings.pop_if(is_over).is_some() {}
    }

    /// The quick test, which looks at the lanes between the active ones too.
    #[inline]
    fn surely_stays_in_part(&self, pointer: Pointer<Input>, lanes: &Lanes, size: u64) -> bool {
        use Column::{Each, Same};

        let Same(part) = pointer.part.column else {
            return false;
        };
        if part == 0 {
            return true;
        }
        let Some(last) = (self.plan.part(part)).and_then(|part| part.size.checked_sub(size)) else {
            return false;
        };
        match (pointer.address.column, pointer.part_start.column) {
            (Same(address), Same(start)) => address.wrapping_sub(start) <= last,
            (Each(addresses), Same(start)) => {
                Survey::of(&addresses[lanes.span()], start, last).are_all_inside()
            }
            (Each(addresses), Each(starts)) => {
                are_within(&addresses[lanes.span()], &starts[lanes.span()], last)
            }
            (Same(_), Each(_)) => false,
        }
    }

    fn check_parts(&mut self, at: At, pointer: Pointer<Input>, size: u64, direction: Direction) {
        let plan = self.plan;
        let mut faults = at.lanes.iter().filter_map(|lane| {
            let part = pointer.part.get(lane);
            let room = plan.part(part)?.size;
            let address = pointer.address.get(lane);
            let offset_in_part = address.wrapping_sub(pointer.part_start.get(lane)) as i64;
            if offset_in_part >= 0 && offset_in_part as u64 + size <= room {
                return None;
            }
            let touch = Touch {
                object: ObjectId::at(address),
                direction,
                offset: offset_of(address),
                size,
            };
            let fault = Fault::OutsidePart {
                touch,
                part: part as usize,
                offset_in_part,
            };
            Some((lane, fault))
        });
        if let Some((lane, fault)) = faults.next() {
            self.incidents
                .record(at.place, lane, 1 + faults.count(), fault);
        }
    }
}
