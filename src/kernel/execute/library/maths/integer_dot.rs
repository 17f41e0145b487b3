//! The dot products of `cl_khr_integer_dot_product` and `cl_arm_integer_dot_product`.

use super::overload::{Integer, Number, Overload};
use crate::kernel::execute::compute::Computation;
use crate::kernel::execute::lower::{Emitter, Term, regroup};

/// What is done with the product.
#[derive(Clone, Copy, PartialEq)]
enum Sum {
    Returned,
    Added,
    AddedWithSaturation,
}

pub fn expand(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let (name, packing) = match name.split_once("_4x8packed_") {
        Some((name, packing)) => (name, Some(packing)),
        None => (name, None),
    };
    let sum = match (name, overload.operands.len()) {
        ("dot" | "arm_dot", 2) => Sum::Returned,
        ("arm_dot_acc", 3) => Sum::Added,
        ("dot_acc_sat" | "arm_dot_acc_sat", 3) => Sum::AddedWithSaturation,
        _ => return None,
    };
    let (a_type, a) = factor(overload, 0, packing, emit)?;
    let (b_type, b) = factor(overload, 1, packing, emit)?;
    let length = a.words.len();
    if b.words.len() != length || a_type.bits.max(b_type.bits) > 16 || overload.result_bits != 32 {
        return None;
    }
    let mut inputs = [&a.words[..], &b.words[..]].concat();
    if sum != Sum::Returned {
        inputs.push(overload.operands[2].scalar()?);
    }

    let result = Integer {
        bits: 32,
        is_signed: a_type.is_signed || b_type.is_signed,
    };
    let computation = Computation::per_lane(move |words| {
        let product = |i: usize| a_type.value(words[i]) * b_type.value(words[length + i]);
        let addend = words.get(2 * length).map_or(0, |word| result.value(*word));
        let total = (0..length).map(product).sum::<i128>() + addend;
        match sum {
            Sum::Returned | Sum::Added => result.wrapped(total),
            Sum::AddedWithSaturation => result.wrapped(result.saturate(total)),
        }
    });
    Some(emit.compute(computation.within(32), &inputs).into())
}

/// The elements of an operand. A `packing` such as `su_int` has a letter for the sign of each.
fn factor(
    overload: &Overload,
    index: usize,
    packing: Option<&str>,
    emit: &mut Emitter,
) -> Option<(Integer, Term)> {
    let Number::Integer(ty) = overload.types[index] else {
        return None;
    };
    let operand = overload.operands[index].clone();
    let Some(packing) = packing else {
        return Some((ty, operand));
    };
    let is_signed = packing.as_bytes().get(index) == Some(&b's');
    let bytes = regroup(emit, operand, ty.bits, 8).ok()?;
    Some((Integer { bits: 8, is_signed }, bytes))
}
