//! The functions that test floats and signs. A true answer is 1 in a scalar and -1 in a vector.

use super::Precision;
use super::overload::{Number, Overload};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::lower::{Emitter, Term, compare_floats, extend_sign, integers};
use crate::kernel::ir::{FloatComparison, Operator};

// The classes of floats, numbered as `llvm.is.fpclass` numbers them.
const SIGNALLING_NAN: u64 = 1 << 0;
const QUIET_NAN: u64 = 1 << 1;
const INFINITE: Signed = Signed::at(2, 9);
const NORMAL: Signed = Signed::at(3, 8);
const SUBNORMAL: Signed = Signed::at(4, 7);
const ZERO: Signed = Signed::at(5, 6);

// The ways in which two floats can be related.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// A class that has a bit for each sign.
struct Signed {
    negative: u64,
    positive: u64,
}

pub fn expand(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    match (name, &overload.types[..]) {
        ("all", &[Number::Integer(ty)]) => join_signs(Operator::And, ty.bits, overload, emit),
        ("any", &[Number::Integer(ty)]) => join_signs(Operator::Or, ty.bits, overload, emit),
        (_, types) => overload.each_element(emit, |emit, inputs| {
            let answer = emit.compute(test(name, types)?, inputs);
            if overload.length == 1 {
                return Some(answer);
            }
            Some(emit.compute(extend_sign(1, overload.result_bits), &[answer]))
        }),
    }
}

/// Gives 1 or 0.
fn test(name: &str, types: &[Number]) -> Option<Computation> {
    match *types {
        [Number::Float(precision)] if name == "signbit" => Some(sign_of(precision.bits())),
        [Number::Float(precision)] => Some(is_in_classes(precision, classes(name)?)),
        [Number::Float(precision), other] if other == types[0] => {
            let relations = relations(name)?;
            let comparison = FloatComparison {
                if_less: relations & LESS != 0,
                if_equal: relations & EQUAL != 0,
                if_greater: relations & GREATER != 0,
                if_unordered: relations & UNORDERED != 0,
            };
            Some(compare_floats(comparison, precision.bits()))
        }
        _ => None,
    }
}

fn relations(name: &str) -> Option<u8> {
    Some(match name {
        "isequal" => EQUAL,
        "isgreater" => GREATER,
        "isgreaterequal" => GREATER | EQUAL,
        "isless" => LESS,
        "islessequal" => LESS | EQUAL,
        "islessgreater" => LESS | GREATER,
        "isnotequal" => LESS | GREATER | UNORDERED,
        "isordered" => LESS | EQUAL | GREATER,
        "isunordered" => UNORDERED,
        _ => return None,
    })
}

fn classes(name: &str) -> Option<u64> {
    Some(match name {
        "isfinite" => NORMAL.either() | SUBNORMAL.either() | ZERO.either(),
        "isinf" => INFINITE.either(),
        "isnan" => SIGNALLING_NAN | QUIET_NAN,
        "isnormal" => NORMAL.either(),
        _ => return None,
    })
}

pub fn is_in_classes(precision: Precision, classes: u64) -> Computation {
    Computation::unary(move |word: u64| class_of(precision, word) & classes != 0).within(1)
}

fn class_of(precision: Precision, word: u64) -> u64 {
    let magnitude = word & (precision.sign_bit() - 1);
    let class = if magnitude > precision.infinity() {
        let is_quiet = word & precision.quiet_bit() != 0;
        return if is_quiet { QUIET_NAN } else { SIGNALLING_NAN };
    } else if magnitude == precision.infinity() {
        INFINITE
    } else if magnitude & precision.infinity() != 0 {
        NORMAL
    } else if magnitude != 0 {
        SUBNORMAL
    } else {
        ZERO
    };
    if word & precision.sign_bit() == 0 {
        class.positive
    } else {
        class.negative
    }
}

/// The highest of so many bits. It is set even if those below it are not.
pub fn sign_of(bits: u32) -> Computation {
    Computation::unary(move |word: u64| (word >> (bits - 1)) & 1).spreading(Spread::Moved)
}

/// An element that settles the answer hides the unset ones.
fn join_signs(
    operator: Operator,
    bits: u32,
    overload: &Overload,
    emit: &mut Emitter,
) -> Option<Term> {
    let elements = overload.all_elements().into_iter();
    let joined = elements.reduce(|a, b| emit.compute(integers(operator, bits), &[a, b]))?;
    Some(emit.compute(sign_of(bits), &[joined]).into())
}

impl Signed {
    const fn at(negative_bit: u32, positive_bit: u32) -> Signed {
        Signed {
            negative: 1 << negative_bit,
            positive: 1 << positive_bit,
        }
    }

    fn either(&self) -> u64 {
        self.negative | self.positive
    }
}
