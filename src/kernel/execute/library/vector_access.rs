//! `vloadN`, `vstoreN` and their forms for halves, which become plain loads and stores.

use super::maths::Rounding;
use super::{BuiltinCall, halves};
use crate::kernel::builtins::{VectorAccess, VectorLayout};
use crate::kernel::event::Direction;
use crate::kernel::execute::group::Pointer;
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::memory::Shape;
use crate::kernel::execute::plan::Value;
use crate::kernel::ir::types::Type;

pub fn expand(access: VectorAccess, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    match access.direction {
        Direction::Read => load(access, call, emit),
        Direction::Write => store(access, call, emit),
    }
}

fn load(access: VectorAccess, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let (pointer, shape) = locate(access, call.returns, call, emit)?;
    let mut vector = emit.load(pointer, shape);
    if access.layout != VectorLayout::Elements {
        for element in &mut vector.words {
            *element = emit.compute(halves::widening(), &[*element]);
        }
    }
    Some(vector)
}

fn store(access: VectorAccess, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let vector = call.arguments.first()?;
    let (pointer, shape) = locate(access, vector.ty, call, emit)?;
    let mut elements = vector.term.words.clone();
    if access.layout != VectorLayout::Elements {
        let (_, rounding) = Rounding::split_from(call.external.name);
        let rounding = rounding.unwrap_or(Rounding::NearestEven);
        for element in &mut elements {
            let narrowing = halves::narrowing(vector.ty.element().size, rounding)?;
            *element = emit.compute(narrowing, &[*element]);
        }
    }
    emit.store(pointer, shape, &elements);
    Some(Term::default())
}

/// Where the last two arguments, an offset and a base, put a vector of this type.
fn locate(
    access: VectorAccess,
    vector: &Type,
    call: &BuiltinCall,
    emit: &mut Emitter,
) -> Option<(Pointer<Value>, Shape)> {
    let size_in_value = vector.element().size;
    let is_known = matches!(access.length, 1..=4 | 8 | 16)
        && matches!(size_in_value, 1 | 2 | 4 | 8)
        && vector.length() as i64 == access.length
        && !vector.is_pointer();
    if !is_known {
        return None;
    }
    let footprint = access.footprint(size_in_value);
    let last_but_one = call.arguments.len().checked_sub(2)?;
    let (offset, base) = (call.scalar(last_but_one)?, call.pointer(last_but_one + 1)?);
    let pointer = emit.offset(base, offset, 64, footprint.stride as u64);
    let (element_size, align) = (footprint.element_size as u64, footprint.align as u64);
    Some((pointer, Shape::new(element_size, vector.length(), align)))
}
