//! Addresses as integers. A kernel looks at an address's low bits to choose between a wide access
//! and a narrow one, or to step to an aligned place.
//!
//! Whatever is computed from an address has its object's root, and a test of it may make any access
//! to that object aligned. Only a plain test, such as `(size_t)p & 3`, is understood well enough to
//! say that it does not.

use super::compare::Test;
use super::guard::Guard;
use super::memory::ObjectId;
use super::number::Number;
use super::pointer::Pointer;
use super::range::Range;
use super::state::{State, Value};
use super::symbol::{Origin, Roots, Symbol, Taint};
use crate::kernel::ir::Predicate;

/// What a symbol holds of an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AddressBits {
    object: ObjectId,
    /// Absent unless it is a constant.
    offset: Option<i64>,
    /// The symbol is the address's remainder by this. `None` is the whole address.
    modulus: Option<i64>,
}

/// The outcome of asking whether an address is a multiple of something.
#[derive(Clone, Copy, PartialEq)]
pub struct AlignmentTest {
    object: ObjectId,
    offset: Option<i64>,
    multiple: i64,
    is_aligned: bool,
}

fn with_bits(bits: AddressBits, range: Range, taint: Taint) -> Number {
    let mut symbol = Symbol::new(Origin::Derived, range, taint);
    symbol.address = Some(bits);
    symbol.into()
}

fn bits_of(number: &Number) -> Option<AddressBits> {
    number.as_symbol()?.address
}

impl<'a> State<'a> {
    pub fn address_as_integer(&self, value: &Value<'a>) -> Value<'a> {
        let Value::Pointer(pointer) = value else {
            return Value::Unknown(self.taint(value) | Taint::uniform(Roots::ADDRESSES));
        };
        let taint = self.taint(value) | Taint::uniform(Roots::of_address(pointer.object));
        let bits = AddressBits {
            object: pointer.object,
            offset: pointer.offset.constant(),
            modulus: None,
        };
        Value::Number(with_bits(bits, Range::ANY, taint))
    }

    /// `None` unless the number is a whole address.
    pub fn address_remainder(&self, number: &Number, modulus: i64) -> Option<Number> {
        let mut bits = bits_of(number).filter(|bits| bits.modulus.is_none())?;
        bits.modulus = Some(modulus);
        let range = Range::within(0, modulus - 1);
        Some(with_bits(bits, range, self.number_taint(number)))
    }

    /// `end - start`, which says nothing of where their object lies. `None` for other numbers.
    pub fn address_distance(&self, end: &Number, start: &Number) -> Option<Number> {
        let whole = |number| bits_of(number).filter(|bits| bits.modulus.is_none());
        if whole(end)?.object != whole(start)?.object {
            return None;
        }
        let mut taint = self.number_taint(end) | self.number_taint(start);
        taint.roots = taint.roots.without(Roots::ADDRESSES);
        Some(Number::derived(Range::ANY, taint))
    }

    /// The roots of the addresses that the branches in force have looked at.
    pub fn tested_addresses(&self) -> Roots {
        let roots = self.guards.iter().map(|guard| guard.taint.roots);
        roots.fold(Roots::NONE, |all, own| all | own.among(Roots::ADDRESSES))
    }

    /// Whether a look at an address may have made this pointer a multiple of `align`.
    pub fn may_have_aligned(&self, pointer: &Pointer, align: i64) -> bool {
        let may_ensure = |guard: &Guard| match guard.alignment {
            Some(test) => test.may_ensure(pointer, align),
            None => guard.taint.roots.overlap(Roots::of_address(pointer.object)),
        };
        let offset_roots = self.number_taint(&pointer.offset).roots;
        offset_roots.overlap(Roots::ADDRESSES) || self.guards.iter().any(may_ensure)
    }
}

impl AlignmentTest {
    /// `None` unless the test compares the remainder of an address with 0.
    pub fn of(test: &Test) -> Option<AlignmentTest> {
        if !test.predicate.is_equality() || test.right.constant() != Some(0) {
            return None;
        }
        let bits = bits_of(&test.left)?;
        Some(AlignmentTest {
            object: bits.object,
            offset: bits.offset,
            multiple: bits.modulus?,
            is_aligned: test.predicate == Predicate::Equal,
        })
    }

    fn may_ensure(self, pointer: &Pointer, align: i64) -> bool {
        if self.object != pointer.object {
            return false;
        }
        let offsets = self.offset.zip(pointer.offset.constant());
        let is_whole_steps_away =
            offsets.map(|(tested, used)| used.wrapping_sub(tested) % align == 0);
        if self.is_aligned {
            self.multiple % align == 0 && is_whole_steps_away != Some(false)
        } else {
            // One byte on from an odd address is an even one.
            is_whole_steps_away != Some(true)
        }
    }
}
