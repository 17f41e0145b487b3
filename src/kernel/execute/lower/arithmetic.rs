//! What the IR's operators, comparisons and conversions compute for one scalar.
//!
//! Where the IR leaves a result undefined, as for a division by 0, it is what devices commonly give.

use half::f16;

use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::word::{Word, low_bits, signed};
use crate::kernel::ir::{
    Comparison, FloatComparison, FloatConversion, FloatOperator, Operator, Predicate,
};

pub fn integers(operator: Operator, bits: u32) -> Computation {
    fn of(bits: u32, f: impl Fn(u64, u64) -> u64 + Send + Sync + 'static) -> Computation {
        let width = low_bits(bits);
        Computation::binary(move |a, b| f(a, b) & width).within(bits)
    }
    let as_signed = move |word| signed(word, bits);
    let greatest_count = bits.next_power_of_two() - 1;
    let count = move |word: u64| word as u32 & greatest_count;
    match operator {
        Operator::Add => of(bits, u64::wrapping_add).spreading(Spread::Upward),
        Operator::Subtract => of(bits, u64::wrapping_sub).spreading(Spread::Upward),
        Operator::Multiply => of(bits, u64::wrapping_mul).spreading(Spread::Product),
        Operator::Divide { is_signed: false } => of(bits, |a, b| a.checked_div(b).unwrap_or(0)),
        Operator::Remainder { is_signed: false } => of(bits, |a, b| a.checked_rem(b).unwrap_or(0)),
        Operator::Divide { is_signed: true } => of(bits, move |a, b| {
            as_signed(a).checked_div(as_signed(b)).unwrap_or(0) as u64
        }),
        Operator::Remainder { is_signed: true } => of(bits, move |a, b| {
            as_signed(a).checked_rem(as_signed(b)).unwrap_or(0) as u64
        }),
        Operator::ShiftLeft => of(bits, move |a, b| a << count(b)).spreading(Spread::Steered),
        Operator::ShiftRight { is_signed: false } => {
            let width = low_bits(bits);
            of(bits, move |a, b| (a & width) >> count(b)).spreading(Spread::Steered)
        }
        Operator::ShiftRight { is_signed: true } => {
            of(bits, move |a, b| (as_signed(a) >> count(b)) as u64).spreading(Spread::Steered)
        }
        Operator::And => of(bits, |a, b| a & b).spreading(Spread::And),
        Operator::Or => of(bits, |a, b| a | b).spreading(Spread::Or),
        Operator::Xor => of(bits, |a, b| a ^ b).spreading(Spread::InPlace),
    }
}

pub fn compare_integers(comparison: Comparison) -> Computation {
    // With its sign bit turned over, a signed integer is ordered as an unsigned one.
    let sign = u64::from(comparison.is_signed) << (comparison.bits - 1);
    let test = match comparison.predicate {
        Predicate::Equal => Computation::binary(|a: u64, b: u64| a == b),
        Predicate::Unequal => Computation::binary(|a: u64, b: u64| a != b),
        Predicate::Less => Computation::binary(move |a: u64, b: u64| a ^ sign < b ^ sign),
        Predicate::AtMost => Computation::binary(move |a: u64, b: u64| a ^ sign <= b ^ sign),
        Predicate::Greater => Computation::binary(move |a: u64, b: u64| a ^ sign > b ^ sign),
        Predicate::AtLeast => Computation::binary(move |a: u64, b: u64| a ^ sign >= b ^ sign),
    };
    if comparison.predicate.is_equality() {
        test.spreading(Spread::Equality).within(1)
    } else {
        test.within(1)
    }
}

/// Keeps the lowest bits of an integer.
pub fn truncate(bits: u32) -> Computation {
    let width = low_bits(bits);
    Computation::unary(move |word: u64| word & width).spreading(Spread::Moved)
}

pub fn extend_sign(from_bits: u32, to_bits: u32) -> Computation {
    let (sign, from, to) = (1 << (from_bits - 1), low_bits(from_bits), low_bits(to_bits));
    let extend = move |word: u64| ((word & from) ^ sign).wrapping_sub(sign) & to;
    Computation::unary(extend).spreading(Spread::Moved)
}

pub fn floats(operator: FloatOperator, bits: u32) -> Computation {
    macro_rules! in_any_precision {
        ($operator:tt) => {
            match bits {
                16 => Computation::binary(|a: f16, b: f16| a $operator b),
                32 => Computation::binary(|a: f32, b: f32| a $operator b),
                _ => Computation::binary(|a: f64, b: f64| a $operator b),
            }
        };
    }
    let computation = match operator {
        FloatOperator::Add => in_any_precision!(+),
        FloatOperator::Subtract => in_any_precision!(-),
        FloatOperator::Multiply => in_any_precision!(*),
        FloatOperator::Divide => in_any_precision!(/),
        FloatOperator::Remainder => in_any_precision!(%),
    };
    computation.within(bits)
}

pub fn negate(bits: u32) -> Computation {
    let sign = 1u64 << (bits - 1);
    Computation::unary(move |word: u64| word ^ sign).spreading(Spread::InPlace)
}

pub fn compare_floats(comparison: FloatComparison, bits: u32) -> Computation {
    fn of<F: Word + PartialOrd>(answers: FloatComparison) -> Computation {
        Computation::binary(move |a: F, b: F| {
            let (is_less, is_equal, is_greater) = (a < b, a == b, a > b);
            let is_unordered = !(is_less | is_equal | is_greater);
            (is_less & answers.if_less)
                | (is_equal & answers.if_equal)
                | (is_greater & answers.if_greater)
                | (is_unordered & answers.if_unordered)
        })
    }
    let test = match bits {
        16 => of::<f16>(comparison),
        32 => of::<f32>(comparison),
        _ => of::<f64>(comparison),
    };
    test.within(1)
}

/// A float that is out of an integer's range gives the nearest that it can hold, as on GPUs.
pub fn convert(conversion: FloatConversion, from_bits: u32, to_bits: u32) -> Computation {
    let width = low_bits(to_bits);
    let computation = match conversion {
        FloatConversion::Resize => {
            Computation::unary(move |word| float_word(float_value(word, from_bits), to_bits))
        }
        FloatConversion::ToInteger { is_signed: true } => {
            let greatest = (width >> 1) as i64;
            Computation::unary(move |word| {
                (float_value(word, from_bits) as i64).clamp(-greatest - 1, greatest) as u64 & width
            })
        }
        FloatConversion::ToInteger { is_signed: false } => {
            Computation::unary(move |word| (float_value(word, from_bits) as u64).min(width))
        }
        // Going through a double would round a long twice.
        FloatConversion::FromInteger { is_signed: true } if to_bits == 32 => {
            Computation::unary(move |word| signed(word, from_bits) as f32)
        }
        FloatConversion::FromInteger { is_signed: false } if to_bits == 32 => {
            Computation::unary(|word: u64| word as f32)
        }
        FloatConversion::FromInteger { is_signed: true } => {
            Computation::unary(move |word| float_word(signed(word, from_bits) as f64, to_bits))
        }
        FloatConversion::FromInteger { is_signed: false } => {
            Computation::unary(move |word: u64| float_word(word as f64, to_bits))
        }
    };
    computation.within(to_bits)
}

#[inline(always)]
pub fn float_value(word: u64, bits: u32) -> f64 {
    match bits {
        16 => f16::from_word(word).to_f64(),
        32 => f32::from_word(word).into(),
        _ => f64::from_word(word),
    }
}

/// The nearest float of so many bits.
#[inline(always)]
pub fn float_word(value: f64, bits: u32) -> u64 {
    match bits {
        16 => f16::from_f64(value).to_word(),
        32 => (value as f32).to_word(),
        _ => value.to_word(),
    }
}
