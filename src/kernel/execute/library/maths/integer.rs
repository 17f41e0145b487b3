//! The integer functions.

use super::overload::{Integer, Number, Overload};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::lower::{Emitter, Term, integers};
use crate::kernel::execute::word::low_bits;
use crate::kernel::ir::Operator;

pub fn computation(name: &str, overload: &Overload) -> Option<Computation> {
    let computation = match (name, &overload.types[..], overload.shared_type()) {
        ("upsample", &[Number::Integer(high), Number::Integer(low)], _)
            if high.bits == low.bits && 2 * low.bits == overload.result_bits =>
        {
            upsample(low.bits)
        }
        (_, [_], Some(Number::Integer(ty))) => unary(name, ty)?,
        (_, [_, _], Some(Number::Integer(ty))) => binary(name, ty)?,
        (_, [_, _, _], Some(Number::Integer(ty))) => ternary(name, ty)?,
        _ => return None,
    };
    Some(computation.within(overload.result_bits))
}

/// `mad24` takes two steps, so that a factor of 0 hides an unset one as it does in `a * b + c`.
pub fn expand(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let ("mad24", Number::Integer(ty)) = (name, overload.shared_type()?) else {
        return None;
    };
    overload.each_element(emit, |emit, inputs| {
        let &[a, b, c] = inputs else { return None };
        let product = emit.compute(binary("mul24", ty)?, &[a, b]);
        Some(emit.compute(integers(Operator::Add, ty.bits), &[product, c]))
    })
}

fn unary(name: &str, ty: Integer) -> Option<Computation> {
    let bits = ty.bits;
    let moving = |f: fn(u64) -> u64| {
        Computation::unary(move |x: u64| f(x) >> (64 - bits)).spreading(Spread::Moved)
    };
    let counting = |f: fn(u64, u32) -> u32| Computation::unary(move |x: u64| f(x, bits));
    Some(match name {
        "abs" => Computation::unary(move |x: u64| ty.wrapped(ty.value(x).abs())),
        "bit_reverse" => moving(u64::reverse_bits),
        "bswap" => moving(u64::swap_bytes),
        "clz" => counting(|x, bits| (x << (64 - bits)).leading_zeros().min(bits)),
        "ctz" => counting(|x, bits| x.trailing_zeros().min(bits)),
        "popcount" => counting(|x, _| x.count_ones()),
        _ => return None,
    })
}

fn binary(name: &str, ty: Integer) -> Option<Computation> {
    let exact = |f: fn(Integer, i128, i128) -> i128| {
        Computation::binary(move |x: u64, y: u64| ty.wrapped(f(ty, ty.value(x), ty.value(y))))
    };
    let sign = sign_bit(ty);
    Some(match name {
        "abs_diff" => exact(|_, x, y| (x - y).abs()),
        "add_sat" => exact(|ty, x, y| ty.saturate(x + y)),
        "hadd" => exact(|_, x, y| (x + y) >> 1),
        "max" => Computation::binary(move |x: u64, y: u64| (x ^ sign).max(y ^ sign) ^ sign),
        "min" => Computation::binary(move |x: u64, y: u64| (x ^ sign).min(y ^ sign) ^ sign),
        // Each device has its own result for a factor of over 24 bits. This is a CPU's.
        "mul24" => integers(Operator::Multiply, ty.bits),
        "mul_hi" => exact(high_half_of_product),
        "rhadd" => exact(|_, x, y| (x + y + 1) >> 1),
        "rotate" => rotate(ty.bits),
        "sub_sat" => exact(|ty, x, y| ty.saturate(x - y)),
        _ => return None,
    })
}

fn ternary(name: &str, ty: Integer) -> Option<Computation> {
    let exact = |f: fn(Integer, i128, i128, i128) -> i128| {
        Computation::per_lane(move |x| {
            ty.wrapped(f(ty, ty.value(x[0]), ty.value(x[1]), ty.value(x[2])))
        })
    };
    let sign = sign_bit(ty);
    Some(match name {
        "clamp" => Computation::ternary(move |x: u64, least: u64, greatest: u64| {
            (x ^ sign).max(least ^ sign).min(greatest ^ sign) ^ sign
        }),
        "mad_hi" => exact(|ty, a, b, c| high_half_of_product(ty, a, b) + c),
        "mad_sat" => exact(|ty, a, b, c| ty.saturate(a.saturating_mul(b).saturating_add(c))),
        _ => return None,
    })
}

/// With this bit turned over, the words are in the order of their values.
fn sign_bit(ty: Integer) -> u64 {
    u64::from(ty.is_signed) << (ty.bits - 1)
}

/// The product of two `ulong`s can wrap, and still has the right 128 bits.
fn high_half_of_product(ty: Integer, x: i128, y: i128) -> i128 {
    x.wrapping_mul(y) >> ty.bits
}

fn rotate(bits: u32) -> Computation {
    let width = low_bits(bits);
    let computation = if bits == 32 {
        Computation::binary(u32::rotate_left)
    } else {
        Computation::binary(move |x: u64, count: u32| {
            let (left, right) = (count & (bits - 1), count.wrapping_neg() & (bits - 1));
            ((x << left) | ((x & width) >> right)) & width
        })
    };
    computation.spreading(Spread::Steered)
}

/// `bits` are those of each half.
fn upsample(bits: u32) -> Computation {
    let width = low_bits(bits);
    Computation::binary(move |high: u64, low: u64| ((high & width) << bits) | (low & width))
        .spreading(Spread::Moved)
}
