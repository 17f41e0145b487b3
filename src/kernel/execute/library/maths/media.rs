//! The functions of `cl_amd_media_ops` and `cl_amd_media_ops2`. `amd_bfe` is with the bit fields.

use super::Precision;
use super::elementary::{fmax, fmin};
use super::formula::of_three;
use super::overload::{Integer, Number, Overload};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::lower::{Emitter, Term, regroup};
use crate::kernel::execute::word::Word;

const UINT: Number = Number::Integer(Integer::unsigned(32));
const ULONG: Number = Number::Integer(Integer::unsigned(64));
const FLOAT: Number = Number::Float(Precision::Single);

pub fn computation(name: &str, overload: &Overload) -> Option<Computation> {
    let name = name.strip_prefix("amd_")?;
    let computation = match (name, &overload.types[..], overload.result_bits) {
        ("bfm", [UINT, UINT], 32) => Computation::per_lane(|x| {
            let ones = (1u32 << (x[0] & 31)) - 1;
            (ones << (x[1] & 31)).into()
        }),
        ("bitalign", [UINT, UINT, UINT], 32) => align(1),
        ("bytealign", [UINT, UINT, UINT], 32) => align(8),
        ("lerp", [UINT, UINT, UINT], 32) => of_uints(lerp),
        ("max3", _, _) => ranked(overload, |a, b, c| fmax(fmax(a, b), c))?,
        ("median3", _, _) => ranked(overload, |a, b, c| fmax(fmin(a, b), fmin(fmax(a, b), c)))?,
        ("min3", _, _) => ranked(overload, |a, b, c| fmin(fmin(a, b), c))?,
        ("mqsad", [ULONG, UINT, ULONG], 64) => at_four_places(masked_byte_distance),
        ("msad", [UINT, UINT, UINT], 32) => {
            of_uints(|a, b, c| c.wrapping_add(masked_byte_distance(a, b)))
        }
        ("qsad", [ULONG, UINT, ULONG], 64) => at_four_places(byte_distance),
        ("sad", [UINT, UINT, UINT], 32) => of_uints(|a, b, c| c.wrapping_add(byte_distance(a, b))),
        ("sadd", [UINT, UINT, UINT], 32) => of_uints(|a, b, c| c.wrapping_add(a.abs_diff(b))),
        ("sadhi", [UINT, UINT, UINT], 32) => {
            of_uints(|a, b, c| c.wrapping_add(byte_distance(a, b) << 16))
        }
        ("sadw", [UINT, UINT, UINT], 32) => {
            of_uints(|a, b, c| c.wrapping_add(short_distance(a, b)))
        }
        _ => return None,
    };
    Some(computation.within(overload.result_bits))
}

pub fn expand(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let elements = overload.all_elements();
    let mut of_all = |f: fn(&[u64]) -> u32| {
        let computation = Computation::per_lane(move |words| f(words).into());
        Some(emit.compute(computation.within(32), &elements).into())
    };
    match (
        name,
        &overload.types[..],
        elements.len(),
        overload.result_bits,
    ) {
        ("amd_pack", [FLOAT], 4, 32) => of_all(|words| {
            u32::from_le_bytes([0, 1, 2, 3].map(|i| f32::from_word(words[i]) as u32 as u8))
        }),
        ("amd_sad4", [UINT, UINT, UINT], 9, 32) => of_all(|words| {
            let distances = (0..4).map(|i| byte_distance(words[i] as u32, words[4 + i] as u32));
            (words[8] as u32).wrapping_add(distances.sum())
        }),
        (_, [UINT], _, 32) => unpack(
            name.strip_prefix("amd_unpack")?.parse().ok()?,
            overload,
            emit,
        ),
        _ => None,
    }
}

/// One byte of each element, as a float.
fn unpack(byte: usize, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    overload.each_element(emit, |emit, inputs| {
        let bytes = regroup(emit, inputs[0].into(), 32, 8).ok()?;
        let to_float = Computation::per_lane(|words| f32::from(words[0] as u8).to_word());
        Some(emit.compute(to_float.within(32), &[*bytes.words.get(byte)?]))
    })
}

/// 32 of the bits of two words, from a place that is counted in steps of so many bits.
fn align(step: u32) -> Computation {
    let shift = move |high: u32, low: u32, place: u32| {
        let both = (u64::from(high) << 32) | u64::from(low);
        (both >> (place.wrapping_mul(step) & 31)) as u32
    };
    Computation::ternary(shift).spreading(Spread::Steered)
}

fn of_uints(f: fn(u32, u32, u32) -> u32) -> Computation {
    Computation::per_lane(move |x| f(x[0] as u32, x[1] as u32, x[2] as u32).into())
}

/// Picks one of three by their order. A double holds each of the 32-bit types exactly.
fn ranked(overload: &Overload, pick: fn(f64, f64, f64) -> f64) -> Option<Computation> {
    match (overload.shared_type()?, overload.operands.len()) {
        (Number::Float(precision), 3) => Some(of_three(precision, pick)),
        (Number::Integer(ty @ Integer { bits: ..=32, .. }), 3) => {
            Some(Computation::per_lane(move |words| {
                let [a, b, c] = [0, 1, 2].map(|i| ty.value(words[i]) as f64);
                ty.wrapped(pick(a, b, c) as i128)
            }))
        }
        _ => None,
    }
}

/// The mean of each pair of bytes, rounded up where the third operand's byte is odd.
fn lerp(a: u32, b: u32, rounding: u32) -> u32 {
    let [a, b, rounding] = [a, b, rounding].map(|word| word.to_le_bytes().map(u16::from));
    u32::from_le_bytes([0, 1, 2, 3].map(|i| ((a[i] + b[i] + (rounding[i] & 1)) >> 1) as u8))
}

fn byte_pairs(a: u32, b: u32) -> impl Iterator<Item = (u8, u8)> {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes())
}

fn byte_distance(a: u32, b: u32) -> u32 {
    byte_pairs(a, b)
        .map(|(a, b)| u32::from(a.abs_diff(b)))
        .sum()
}

/// Leaves out the places at which `b` has a 0.
fn masked_byte_distance(a: u32, b: u32) -> u32 {
    let pairs = byte_pairs(a, b).filter(|(_, b)| *b != 0);
    pairs.map(|(a, b)| u32::from(a.abs_diff(b))).sum()
}

fn short_distance(a: u32, b: u32) -> u32 {
    (a >> 16).abs_diff(b >> 16) + (a & 0xffff).abs_diff(b & 0xffff)
}

/// Slides the second operand along the first, and adds each distance to a short of the third.
fn at_four_places(distance: fn(u32, u32) -> u32) -> Computation {
    Computation::per_lane(move |x| {
        let sum_at = |place: u32| {
            let distance = distance((x[0] >> (8 * place)) as u32, x[1] as u32);
            let sum = ((x[2] >> (16 * place)) as u16).wrapping_add(distance as u16);
            u64::from(sum) << (16 * place)
        };
        (0..4).map(sum_at).sum()
    })
}
