//! `convert_T`, with or without `_sat` and a rounding mode.
//!
//! Each device has its own result for a float that an integer cannot hold, unless `_sat` is asked
//! for. Here it always saturates, as on GPUs.

use super::overload::{Integer, Number, Overload};
use super::{Precision, Rounding};
use crate::kernel::execute::compute::Computation;
use crate::kernel::execute::lower::{convert, extend_sign, truncate};
use crate::kernel::ir::FloatConversion;

pub const TYPES: [(&str, Number); 11] = [
    ("char", Number::Integer(Integer::signed(8))),
    ("uchar", Number::Integer(Integer::unsigned(8))),
    ("short", Number::Integer(Integer::signed(16))),
    ("ushort", Number::Integer(Integer::unsigned(16))),
    ("int", Number::Integer(Integer::signed(32))),
    ("uint", Number::Integer(Integer::unsigned(32))),
    ("long", Number::Integer(Integer::signed(64))),
    ("ulong", Number::Integer(Integer::unsigned(64))),
    ("half", Number::Float(Precision::Half)),
    ("float", Number::Float(Precision::Single)),
    ("double", Number::Float(Precision::Double)),
];

pub fn computation(name: &str, overload: &Overload) -> Option<Computation> {
    let (name, rounding) = Rounding::split_from(name.strip_prefix("convert_")?);
    let saturated = name.strip_suffix("_sat");
    let to = type_named(saturated.unwrap_or(name).trim_end_matches(char::is_numeric))?;
    let &[from] = &overload.types[..] else {
        return None;
    };
    if to.bits() != overload.result_bits {
        return None;
    }
    let computation = match (from, to) {
        (Number::Integer(from), Number::Integer(to)) if saturated.is_some() => {
            Computation::unary(move |word: u64| to.wrapped(to.saturate(from.value(word))))
        }
        (Number::Integer(from), Number::Integer(to)) => resize_integer(from, to.bits),
        (Number::Float(from), Number::Integer(to)) => {
            float_to_integer(from, to, rounding.unwrap_or(Rounding::TowardZero))
        }
        (Number::Integer(from), Number::Float(to)) => {
            integer_to_float(from, to, rounding.unwrap_or(Rounding::NearestEven))
        }
        (Number::Float(from), Number::Float(to)) => {
            resize_float(from, to, rounding.unwrap_or(Rounding::NearestEven))
        }
    };
    Some(computation.within(to.bits()))
}

pub fn type_named(name: &str) -> Option<Number> {
    let (_, number) = TYPES.into_iter().find(|(known, _)| *known == name)?;
    Some(number)
}

fn resize_integer(from: Integer, to_bits: u32) -> Computation {
    if from.is_signed && from.bits < to_bits {
        extend_sign(from.bits, to_bits)
    } else {
        truncate(from.bits.min(to_bits))
    }
}

/// A NaN gives 0.
fn float_to_integer(from: Precision, to: Integer, rounding: Rounding) -> Computation {
    let is_signed = to.is_signed;
    let cast = |bits| convert(FloatConversion::ToInteger { is_signed }, bits, to.bits);
    if rounding == Rounding::TowardZero {
        return cast(from.bits());
    }
    let of_double = cast(64);
    Computation::unary(move |word: u64| {
        of_double.of(&[rounding.to_whole(from.value(word)).to_bits()])
    })
}

fn integer_to_float(from: Integer, to: Precision, rounding: Rounding) -> Computation {
    let is_signed = from.is_signed;
    let nearest = convert(
        FloatConversion::FromInteger { is_signed },
        from.bits,
        to.bits(),
    );
    if rounding == Rounding::NearestEven {
        return nearest;
    }
    Computation::per_lane(move |words| {
        let word = nearest.of(words);
        let error = (to.value(word) as i128).cmp(&from.value(words[0]));
        to.redirected(word, error, rounding)
    })
}

fn resize_float(from: Precision, to: Precision, rounding: Rounding) -> Computation {
    if rounding == Rounding::NearestEven {
        Computation::unary(move |word: u64| to.nearest(from.value(word)))
    } else {
        Computation::per_lane(move |words| to.rounded(from.value(words[0]), rounding))
    }
}
