//! The functions that choose among elements or bits. What they do not choose may be unset.

use super::overload::{Number, Overload};
use super::relational::sign_of;
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::plan::Value;

pub fn expand(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let bits = overload.result_bits;
    if overload.types.iter().any(|ty| ty.bits() != bits) {
        return None;
    }
    match (name, &overload.types[..]) {
        ("bitselect", [_, _, _]) => overload.each_element(emit, |emit, inputs| {
            let blend = Computation::ternary(|a: u64, b: u64, mask: u64| (a & !mask) | (b & mask));
            Some(emit.compute(blend.spreading(Spread::Steered).within(bits), inputs))
        }),
        ("select", [_, _, Number::Integer(_)]) => select(overload, emit),
        ("shuffle", [_, Number::Integer(_)]) | ("shuffle2", [_, _, Number::Integer(_)]) => {
            shuffle(overload, emit)
        }
        _ => None,
    }
}

/// A scalar condition holds if it is not 0, and a vector's element if its highest bit is 1.
fn select(overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    overload.each_element(emit, |emit, inputs| {
        let &[if_false, if_true, mut condition] = inputs else {
            return None;
        };
        if overload.length > 1 {
            condition = emit.compute(sign_of(overload.result_bits), &[condition]);
        }
        Some(emit.choose(condition, if_true, if_false))
    })
}

/// Only as many bits of an index are read as it takes to number the elements.
fn shuffle(overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let all = overload.all_elements();
    let (elements, indices) = all.split_at(all.len() - overload.operands.last()?.words.len());
    let count = elements.len();
    if !count.is_power_of_two() {
        return None;
    }
    let chosen = |index: &Value| {
        let low_bits = Computation::unary(move |index: u64| index & (count as u64 - 1));
        match emit.compute(low_bits.spreading(Spread::Moved), &[*index]) {
            Value::Constant(index) => elements[index as usize],
            index => {
                let pick = Computation::per_lane(move |words| words[words[count] as usize % count]);
                let pick = pick.spreading(Spread::Steered).within(overload.result_bits);
                emit.compute(pick, &[elements, &[index]].concat())
            }
        }
    };
    Some(indices.iter().map(chosen).collect())
}
