//! A call whose operands are all scalars or vectors, with the types that say how to read them.

use smallvec::SmallVec;

use super::Precision;
use crate::kernel::execute::library::Given;
use crate::kernel::execute::lower::{Emitter, Term, bits_of};
use crate::kernel::execute::plan::Value;
use crate::kernel::execute::word::{low_bits, signed};
use crate::kernel::ir::types::{Shape, Type};

/// What tells one overload of a function from the others, and its operands.
pub struct Overload<'c> {
    pub operands: Vec<&'c Term>,
    /// One for each operand.
    pub types: Vec<Number>,
    /// The width of an element of the result. Its sign is in neither the IR nor the mangled name.
    pub result_bits: u32,
    /// How many elements the result has.
    pub length: usize,
}

/// The type of a scalar, or of a vector's element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(Integer),
    Float(Precision),
}

/// An integer type. An `i128` holds the values of them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    /// 1 to 64.
    pub bits: u32,
    pub is_signed: bool,
}

impl<'c> Overload<'c> {
    /// `None` if an argument is not made of numbers. An intrinsic's integers count as unsigned.
    pub fn new(arguments: &'c [Given], returns: &Type) -> Option<Overload<'c>> {
        Some(Overload {
            operands: arguments.iter().map(|given| &given.term).collect(),
            types: arguments.iter().map(Number::of).collect::<Option<_>>()?,
            result_bits: bits_of(returns),
            length: returns.length(),
        })
    }

    /// The type that all operands have, if the result is as wide.
    pub fn shared_type(&self) -> Option<Number> {
        let first = *self.types.first()?;
        let is_shared = self.types.iter().all(|ty| *ty == first);
        (is_shared && first.bits() == self.result_bits).then_some(first)
    }

    /// Makes each element of the result from that element of each operand.
    pub fn each_element(
        &self,
        emit: &mut Emitter,
        make: impl Fn(&mut Emitter, &[Value]) -> Option<Value>,
    ) -> Option<Term> {
        let mut result = Term::default();
        for index in 0..self.length {
            let inputs = self.operands.iter().map(|operand| operand.element(index));
            let inputs: SmallVec<[Value; 4]> = inputs.collect::<Option<_>>()?;
            result.words.push(make(emit, &inputs)?);
        }
        Some(result)
    }

    /// The elements of all operands, one operand after the other.
    pub fn all_elements(&self) -> Vec<Value> {
        let operands = self.operands.iter();
        operands.flat_map(|term| term.words.clone()).collect()
    }
}

impl Number {
    fn of(given: &Given) -> Option<Number> {
        let bits = bits_of(given.ty);
        match given.ty.element().shape {
            Shape::Float => Precision::of_bits(bits).map(Number::Float),
            Shape::Integer {
                bits: 8 | 16 | 32 | 64,
            } => {
                let scalar = given.spelt.and_then(|spelt| spelt.scalar);
                let is_signed = scalar.is_some_and(|scalar| scalar.is_signed_integer());
                Some(Number::Integer(Integer { bits, is_signed }))
            }
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Number::Integer(integer) => integer.bits,
            Number::Float(precision) => precision.bits(),
        }
    }
}

impl Integer {
    pub const fn signed(bits: u32) -> Integer {
        let is_signed = true;
        Integer { bits, is_signed }
    }

    pub const fn unsigned(bits: u32) -> Integer {
        let is_signed = false;
        Integer { bits, is_signed }
    }

    /// The value that a register's word holds.
    #[inline(always)]
    pub fn value(self, word: u64) -> i128 {
        if self.is_signed {
            signed(word, self.bits).into()
        } else {
            (word & low_bits(self.bits)).into()
        }
    }

    /// The word of the value's lowest bits.
    #[inline(always)]
    pub fn wrapped(self, value: i128) -> u64 {
        value as u64 & low_bits(self.bits)
    }

    /// The nearest value that the type holds.
    #[inline(always)]
    pub fn saturate(self, value: i128) -> i128 {
        let greatest = i128::from(low_bits(self.bits) >> u32::from(self.is_signed));
        let least = if self.is_signed { -greatest - 1 } else { 0 };
        value.clamp(least, greatest)
    }
}
