//! Barriers, and what every call that needs the whole group checks.

use super::BuiltinCall;
use crate::kernel::execute::group::{At, Group};
use crate::kernel::execute::incident::{Fault, Usage};
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::memory::Fences;
use crate::kernel::execute::register::{Column, Input};

/// `CLK_LOCAL_MEM_FENCE`
pub const LOCAL_FENCE: u64 = 1;
/// `CLK_GLOBAL_MEM_FENCE`
pub const GLOBAL_FENCE: u64 = 2;
/// `CLK_IMAGE_MEM_FENCE`. Pixels lie in global memory.
const IMAGE_FENCE: u64 = 4;

pub fn expand(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let mut inputs = vec![call.scalar(0)?];
    inputs.extend(call.scalar(1));
    Some(emit.run(&inputs, 0, |group, at, inputs, _| {
        if !group.require_whole(at) {
            return Ok(());
        }
        let flags = agreed(group, at, 0, inputs[0], Usage::Branch);
        if let Some(scope) = inputs.get(1) {
            agreed(group, at, 1, *scope, Usage::Branch);
        }
        let fences = Fences {
            local: flags & LOCAL_FENCE != 0,
            global: flags & (GLOBAL_FENCE | IMAGE_FENCE) != 0,
        };
        group.memory.barrier(fences);
        Ok(())
    }))
}

/// The first work-item's value of an argument on which the whole group must agree. It reports those
/// that have another, unless some are missing, which is the greater fault.
pub fn agreed(group: &mut Group, at: At, argument: usize, value: Input, usage: Usage) -> u64 {
    group.require_set(at, value, usage);
    let first = value.get(at.lanes.first());
    if let Column::Each(words) = value.column
        && at.lanes.is_whole_group()
    {
        let mut others = at.lanes.iter().filter(|lane| words[*lane] != first);
        if let Some(lane) = others.next() {
            let fault = Fault::Disagreement { argument };
            group
                .incidents
                .record(at.place, lane, 1 + others.count(), fault);
        }
    }
    first
}
