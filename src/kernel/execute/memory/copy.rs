//! Copies and fills of any length, each made of loads and stores of a vector's length.

use std::ops::Range;

use super::access::{Access, Shape};
use super::bounds::Located;
use super::bytes::bits_of;
use super::{GroupMemory, STEPS_OF_MOVED_SCALAR};
use crate::kernel::event::Direction;
use crate::kernel::execute::address::{ObjectId, advance};
use crate::kernel::execute::incident::{Incidents, Obstacle};
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::place::Place;
use crate::kernel::execute::register::{Column, Input, Register};

const WORD_BYTES: u64 = 4;
const CHUNK_BYTES: u64 = WORD_BYTES * Shape::MAX_ELEMENTS as u64;

/// An asynchronous copy, whose elements belong to no one work-item.
pub struct GroupCopy {
    pub to: u64,
    pub from: u64,
    pub element_bytes: u64,
    /// The bytes of an element that may rightly be unset.
    pub padding: Range<u64>,
    pub count: u64,
    /// In elements.
    pub to_stride: u64,
    pub from_stride: u64,
    /// What `wait_for_copies` names it by. Copies may share one.
    pub event: u64,
    pub place: Place,
}

impl GroupMemory<'_> {
    /// Copies a struct or an array, with its unset bits. `padding` lists the bytes that may rightly
    /// be unset when they reach global memory. If it is not known, all may.
    pub fn copy(
        &mut self,
        to: Access,
        from: Access,
        padding: Option<&[Range<u64>]>,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        self.copy_what_fits(to, from, padding, incidents).map(drop)
    }

    /// False if either side lay outside for every lane.
    fn copy_what_fits(
        &mut self,
        to: Access,
        from: Access,
        mut padding: Option<&[Range<u64>]>,
        incidents: &mut Incidents,
    ) -> Result<bool, Obstacle> {
        if to.size == 0 {
            return Ok(false);
        }
        let source = self.shared.objects.locate(from, Direction::Read, incidents);
        let target = self.shared.objects.locate(to, Direction::Write, incidents);
        if source.is_empty() && target.is_empty() {
            return Ok(false);
        }
        let mut registers = std::mem::take(&mut self.in_transit);
        registers.resize_with(Shape::MAX_ELEMENTS, Register::default);
        for (start, shape) in chunks(to.size, moves_up_within_object(to, from)) {
            let registers = &mut registers[..shape.count.into()];
            self.read(&source, start, shape, registers, incidents)?;
            let mut values = [Input::constant(0); Shape::MAX_ELEMENTS];
            for (value, register) in values.iter_mut().zip(&*registers) {
                *value = register.read();
            }
            let values = &values[..registers.len()];
            if let Some(gaps) = padding {
                let width = shape.width();
                let must_be_set = |element| bits_outside(gaps, start + element * width, width);
                if self.check_set(&target, values, must_be_set, incidents) {
                    // One copy is one fault.
                    padding = None;
                }
            }
            self.write(&target, start, shape, values, incidents)?;
            self.charge(to.lanes, STEPS_OF_MOVED_SCALAR * u64::from(shape.count));
        }
        self.in_transit = registers;
        Ok(!source.is_empty() && !target.is_empty())
    }

    pub fn fill(
        &mut self,
        to: Access,
        byte: Input,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        if to.size == 0 {
            return Ok(());
        }
        let target = self.shared.objects.locate(to, Direction::Write, incidents);
        if target.is_empty() {
            return Ok(());
        }
        self.check_set(&target, &[byte], |_| bits_of(1), incidents);
        let word = repeated(byte, to.lanes);
        let values = [word.read(); Shape::MAX_ELEMENTS];
        for (start, shape) in chunks(to.size, false) {
            let values = &values[..shape.count.into()];
            self.write(&target, start, shape, values, incidents)?;
            self.charge(to.lanes, STEPS_OF_MOVED_SCALAR * u64::from(shape.count));
        }
        Ok(())
    }

    /// Until it is waited for, any access to what it writes is a race, and so is a write to what it
    /// reads.
    pub fn copy_for_group(
        &mut self,
        copy: &GroupCopy,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        self.races.clock.enter_copy();
        let result = self.copy_all_elements(copy, incidents);
        self.races.clock.leave_copy(copy.event);
        result
    }

    pub fn wait_for_copies(&mut self, event: u64) {
        self.races.clock.wait_for(event);
    }

    fn copy_all_elements(
        &mut self,
        copy: &GroupCopy,
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        for first in (0..copy.count).step_by(self.lanes) {
            let end = copy.count.min(first.saturating_add(self.lanes as u64));
            let fits = self.copy_elements(copy, first..end, incidents)?;
            if !fits && end < copy.count {
                // The rest may be endless, and lies outside too. Its last shows how far it reaches.
                self.copy_elements(copy, copy.count - 1..copy.count, incidents)?;
                break;
            }
        }
        Ok(())
    }

    /// Gives each lane one element.
    fn copy_elements(
        &mut self,
        copy: &GroupCopy,
        elements: Range<u64>,
        incidents: &mut Incidents,
    ) -> Result<bool, Obstacle> {
        let count = (elements.end - elements.start) as usize;
        let lanes = &Lanes::all(self.lanes).filtered(|lane| lane < count);
        let addresses = |start: u64, stride: u64| {
            let distance =
                |index: u64| index.saturating_mul(stride.saturating_mul(copy.element_bytes));
            let address = |index| advance(start, distance(index).min(i64::MAX as u64));
            let mut addresses: Vec<u64> = elements.clone().map(address).collect();
            addresses.resize(lanes.group_size(), start);
            addresses
        };
        let to = addresses(copy.to, copy.to_stride);
        let from = addresses(copy.from, copy.from_stride);
        let access = |addresses| Access {
            addresses: Column::Each(addresses),
            lanes,
            place: copy.place,
            size: copy.element_bytes,
            align: copy.element_bytes.next_power_of_two(),
        };
        let padding = std::slice::from_ref(&copy.padding);
        self.copy_what_fits(access(&to), access(&from), Some(padding), incidents)
    }
}

impl Located<'_> {
    fn is_empty(&self) -> bool {
        matches!(self, Located::Apart(_, shares) if shares.is_empty())
    }
}

/// Cuts so many bytes into vectors, and gives the offset and the shape of each.
fn chunks(size: u64, backwards: bool) -> impl Iterator<Item = (usize, Shape)> {
    let in_words = size - size % WORD_BYTES;
    let of_words = in_words.div_ceil(CHUNK_BYTES);
    let count = of_words + u64::from(in_words < size);
    (0..count).map(move |turn| {
        let index = if backwards { count - 1 - turn } else { turn };
        if index == of_words {
            let bytes = (size - in_words) as usize;
            return (in_words as usize, Shape::new(1, bytes, 1));
        }
        let start = index * CHUNK_BYTES;
        let words = (CHUNK_BYTES.min(in_words - start) / WORD_BYTES) as usize;
        (start as usize, Shape::new(WORD_BYTES, words, 1))
    })
}

/// Such a copy must begin at its end, or it may overwrite what it has yet to read.
fn moves_up_within_object(to: Access, from: Access) -> bool {
    let [to, from] = [to, from].map(|side| side.addresses.get(side.lanes.first()));
    ObjectId::at(to) == ObjectId::at(from) && to > from
}

/// The bits of the scalar at an offset that lie in none of the gaps, which are in rising order.
fn bits_outside(gaps: &[Range<u64>], offset: usize, width: usize) -> u64 {
    let is_in_gap = |byte: u64| {
        let next = gaps.partition_point(|gap| gap.end <= byte);
        gaps.get(next).is_some_and(|gap| gap.contains(&byte))
    };
    let outside = (0..width).filter(|byte| !is_in_gap((offset + byte) as u64));
    outside.fold(0, |bits, byte| bits | bits_of(1) << (8 * byte))
}

/// A word in which each byte is the given one.
fn repeated(byte: Input, lanes: &Lanes) -> Register {
    let repeat = |bits: u64| (bits & bits_of(1)) * 0x0101_0101;
    let mut word = Register::default();
    if let Column::Same(byte) = byte.column {
        word.write_same(repeat(byte));
    } else {
        let words = word.write_each(lanes.group_size());
        (lanes.iter()).for_each(|lane| words[lane] = repeat(byte.get(lane)));
    }
    if byte.unset.is_some() {
        for lane in lanes.iter() {
            let mut unset = byte.unset_at(lane);
            unset.bits = repeat(unset.bits);
            word.mark_unset(lane, unset, lanes.group_size());
        }
    }
    word
}
