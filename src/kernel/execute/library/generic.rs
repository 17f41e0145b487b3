//! The functions that ask where a generic pointer points. Its address says so, since it carries its
//! object.

use super::BuiltinCall;
use super::barrier::{GLOBAL_FENCE, LOCAL_FENCE};
use crate::kernel::builtins::Space;
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::group::Group;
use crate::kernel::execute::incident::Usage;
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::plan::{Home, Value};
use crate::kernel::launch::Argument;

/// `to_global`, `to_local` and `to_private`.
pub fn to_space(wanted: Space, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let pointer = call.pointer(0)?;
    let is_there = by_space(pointer.address, emit, move |space| {
        u64::from(space == Some(wanted))
    });
    let or_null = |word| emit.choose(is_there, word, Value::Constant(0));
    Some(pointer.words().into_iter().map(or_null).collect())
}

/// `get_fence`
pub fn fence_of(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let flags = by_space(call.pointer(0)?.address, emit, |space| match space {
        Some(Space::Global) => GLOBAL_FENCE,
        Some(Space::Local) => LOCAL_FENCE,
        Some(Space::Private) | None => 0,
    });
    Some(flags.into())
}

/// `None` for an address that belongs to no object.
pub fn space_of(group: &Group, address: u64) -> Option<Space> {
    match group.plan.object(ObjectId::at(address))?.home {
        Home::Nowhere => None,
        Home::Private(_) => Some(Space::Private),
        Home::Local(_) => Some(Space::Local),
        Home::Program { .. } => Some(Space::Global),
        Home::Argument(index) => match group.launch.arguments.get(index)? {
            Argument::Buffer(_) | Argument::Image(_) => Some(Space::Global),
            Argument::Local { .. } => Some(Space::Local),
            Argument::Value(_) => Some(Space::Private),
            Argument::Null | Argument::Sampler(_) => None,
        },
    }
}

fn by_space(
    address: Value,
    emit: &mut Emitter,
    answer: impl Fn(Option<Space>) -> u64 + Send + Sync + 'static,
) -> Value {
    emit.ask(&[address], move |group, at, inputs, outputs| {
        group.require_set(at, inputs[0], Usage::Address);
        let words = outputs[0].write_each(at.lanes.group_size());
        for lane in at.lanes.iter() {
            words[lane] = answer(space_of(group, inputs[0].get(lane)));
        }
        Ok(())
    })
}
