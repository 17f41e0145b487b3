//! All that a pointer can reach: private, local, constant and global memory.
//!
//! It holds the bytes, knows which of them nothing has set, and remembers who touched them. It
//! records an incident for each access that leaves its object, is misaligned, races, or stores an
//! unset value to global memory.

use std::ops::Range;

use super::address::ObjectId;
use super::incident::{Incidents, Obstacle};
use super::lanes::Lanes;
use super::place::Place;
use super::plan::Plan;
use super::register::{Column, Input, Register};
use crate::kernel::launch::{ByteRanges, GroupShape, Launch};

/// The memory that all groups of a launch share.
pub struct LaunchMemory<'l> {
    plan: &'l Plan,
    launch: &'l Launch,
}

/// The memory of the group that one thread executes.
pub struct GroupMemory<'g> {
    shared: &'g LaunchMemory<'g>,
}

/// The accesses that one step makes, one for each active lane. Their addresses may be any words.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub addresses: Column<'a>,
    pub lanes: &'a Lanes,
    pub place: Place,
    /// In bytes.
    pub size: u64,
    /// What the step takes for granted of the addresses: a power of two.
    pub align: u64,
}

/// The scalars that a load or a store moves, which lie side by side.
#[derive(Clone, Copy)]
pub struct Shape {
    /// 1, 2, 4 or 8.
    pub element_bytes: u8,
    /// 1 to 16.
    pub count: u8,
    /// A bit for each element that the source reads or writes. Clang moves a whole vector for `v.x`,
    /// so the others must lie in the object, but are not touched: a load gives zeros for them.
    pub touched: u16,
    pub align: u64,
}

/// The memory that a barrier or a fence orders.
#[derive(Clone, Copy)]
pub struct Fences {
    pub local: bool,
    pub global: bool,
}

/// An asynchronous copy, whose elements belong to no one work-item.
pub struct GroupCopy {
    pub to: u64,
    pub from: u64,
    pub element_bytes: u64,
    pub count: u64,
    /// In elements.
    pub to_stride: u64,
    pub from_stride: u64,
    /// What `wait_for_copies` names it by. Copies may share one.
    pub event: u64,
    pub place: Place,
}

impl Shape {
    pub fn new(element_bytes: u64, count: usize, align: u64) -> Shape {
        Shape {
            element_bytes: element_bytes as u8,
            count: count as u8,
            touched: u16::MAX >> (16 - count),
            align,
        }
    }

    #[inline(always)]
    pub fn bytes(self) -> u64 {
        u64::from(self.element_bytes) * u64::from(self.count)
    }
}

impl<'l> LaunchMemory<'l> {
    pub fn new(plan: &'l Plan, launch: &'l Launch) -> LaunchMemory<'l> {
        LaunchMemory { plan, launch }
    }

    pub fn for_thread(&self) -> GroupMemory<'_> {
        GroupMemory { shared: self }
    }

    /// The bytes of a storage that the executed groups have written.
    pub fn written(&self, storage: usize) -> ByteRanges {
        todo!()
    }

    /// All of a storage, with what was written to it.
    #[cfg(test)]
    pub fn contents(&self, storage: usize) -> Vec<u8> {
        todo!()
    }
}

impl GroupMemory<'_> {
    /// Local memory becomes unset.
    pub fn begin_group(&mut self, shape: GroupShape) -> Result<(), Obstacle> {
        todo!()
    }

    /// Also follows a group that was stopped.
    pub fn end_group(&mut self, incidents: &mut Incidents) {
        todo!()
    }

    /// A private variable becomes unset for these lanes. It is not accessed before the first such
    /// call in a group, unless a jump has passed its declaration.
    pub fn declare(&mut self, object: ObjectId, lanes: &Lanes) -> Result<(), Obstacle> {
        todo!()
    }

    /// Writes one register for each element.
    pub fn load(
        &mut self,
        access: Access,
        shape: Shape,
        into: &mut [Register],
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        todo!()
    }

    /// Takes one value for each element. Unset bits above an element's width mean nothing.
    pub fn store(
        &mut self,
        access: Access,
        shape: Shape,
        values: &[Input],
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        todo!()
    }

    /// Copies a struct or an array, with its unset bits. `padding` lists the bytes that may rightly
    /// be unset when they reach global memory. If it is not known, all may.
    pub fn copy(
        &mut self,
        to: Access,
        from: Access,
        padding: Option<&[Range<u64>]>,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        todo!()
    }

    pub fn fill(
        &mut self,
        to: Access,
        byte: Input,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        todo!()
    }

    /// For one lane after the other, reads the word of 4 or 8 bytes into `old` and writes what
    /// `update` makes of the lane and that word, as one indivisible act. `None` leaves the word.
    pub fn atomic(
        &mut self,
        access: Access,
        kind: Atomic,
        update: &dyn Fn(usize, u64) -> Option<u64>,
        old: &mut Register,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        todo!()
    }

    /// All work-items of the group have come to a barrier.
    pub fn barrier(&mut self, fences: Fences, incidents: &mut Incidents) {
        todo!()
    }

    /// Until it is waited for, any access to what it writes is a race, and so is a write to what it
    /// reads.
    pub fn copy_for_group(
        &mut self,
        copy: &GroupCopy,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        todo!()
    }

    pub fn wait_for_copies(&mut self, event: u64, incidents: &mut Incidents) {
        todo!()
    }
}

/// What memory must know of an atomic function, besides its arithmetic.
#[derive(Clone, Copy)]
pub struct Atomic<'a> {
    /// The kernel uses the old value. Only then can it have waited for another work-item.
    pub is_result_used: bool,
    /// The new word is made from the old one, and so is unset if that is.
    pub depends_on_old: bool,
    /// What the new word is made with, for its unset bits.
    pub operand: Option<Input<'a>>,
}
