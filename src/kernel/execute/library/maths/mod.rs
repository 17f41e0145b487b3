//! The built-ins that only compute, in every overload, and LLVM's intrinsics of that kind.
//!
//! Each family is a file, in which a function is a row. A result is within the specification's error
//! bound, so it may differ from a device's in its last bits. No input makes a formula panic, since
//! lanes that are not active hold any words.

mod bit_fields;
mod common;
mod conversion;
mod elementary;
mod formula;
mod geometric;
mod integer;
mod integer_dot;
mod intrinsic;
mod media;
mod overload;
mod precision;
mod real;
mod relational;
mod selection;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod two_results;

pub use precision::{Precision, Rounding};

use overload::Overload;

use super::BuiltinCall;
use crate::kernel::execute::compute::Computation;
use crate::kernel::execute::lower::{Emitter, Term};

/// Gives the one step that turns an element of each operand into an element of the result.
type SimpleFamily = fn(&str, &Overload) -> Option<Computation>;
/// Emits the steps for a whole call.
type CompoundFamily = fn(&str, &Overload, &mut Emitter) -> Option<Term>;

const SIMPLE_FAMILIES: [SimpleFamily; 5] = [
    real::computation,
    integer::computation,
    common::computation,
    conversion::computation,
    media::computation,
];
const COMPOUND_FAMILIES: [CompoundFamily; 7] = [
    selection::expand,
    relational::expand,
    geometric::expand,
    integer::expand,
    integer_dot::expand,
    bit_fields::expand,
    media::expand,
];

pub fn expand(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let name = call.external.name;
    if let Some(intrinsic) = name.strip_prefix("llvm.") {
        return intrinsic::expand(intrinsic, call, emit);
    }
    match &call.arguments[..] {
        [numbers @ .., last] if last.ty.is_pointer() => {
            let overload = Overload::new(numbers, call.returns)?;
            two_results::expand(name, &overload, last.term.pointer()?, emit)
        }
        numbers => expand_overload(name, &Overload::new(numbers, call.returns)?, emit),
    }
}

fn expand_overload(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let simple = |family: SimpleFamily, emit: &mut Emitter| {
        overload.each_element(emit, |emit, inputs| {
            Some(emit.compute(family(name, overload)?, inputs))
        })
    };
    let term = SIMPLE_FAMILIES
        .into_iter()
        .find_map(|family| simple(family, emit));
    term.or_else(|| {
        COMPOUND_FAMILIES
            .into_iter()
            .find_map(|family| family(name, overload, emit))
    })
}
