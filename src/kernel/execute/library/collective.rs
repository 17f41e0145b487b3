//! The work-group functions: votes, broadcasts, reductions and scans.
//!
//! Values are combined in the order of the work-items. The functions order no memory, since the
//! specification promises that only of a barrier.

use super::BuiltinCall;
use super::barrier::agreed;
use super::combine::Combiner;
use crate::kernel::builtins::{Collective, Combination};
use crate::kernel::execute::group::At;
use crate::kernel::execute::incident::Usage;
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::register::{Input, Register, Unset};
use crate::kernel::execute::word::low_bits;

/// What some work-items' values come to.
#[derive(Clone, Copy)]
struct Total {
    word: u64,
    unset: Unset,
    /// One set value has decided a vote, whatever the others are.
    is_decided: bool,
}

pub fn expand(function: Collective, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let combination = match function {
        Collective::Broadcast => return broadcast(call, emit),
        Collective::Reduce(combination)
        | Collective::InclusiveScan(combination)
        | Collective::ExclusiveScan(combination) => combination,
    };
    let combiner = Combiner {
        combination,
        scalar: call.type_of_first()?,
    };
    Some(
        emit.run(&[call.scalar(0)?], 1, move |group, at, inputs, outputs| {
            group.require_whole(at);
            combine_all(function, combiner, at, inputs[0], &mut outputs[0]);
            Ok(())
        }),
    )
}

/// `(value, local ids)`. An id outside the group gives an undefined value, for which 0 stands.
fn broadcast(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let arguments = (0..call.arguments.len()).map(|index| call.scalar(index));
    let inputs: Vec<_> = arguments.collect::<Option<_>>()?;
    if !(2..=4).contains(&inputs.len()) {
        return None;
    }
    Some(emit.run(&inputs, 1, |group, at, inputs, outputs| {
        let is_whole = group.require_whole(at);
        let mut id = [0; 3];
        for (axis, given) in inputs[1..].iter().enumerate() {
            id[axis] = agreed(group, at, axis + 1, *given, Usage::Address);
        }
        let size = group.shape.size;
        if !is_whole || (0..3).any(|axis| id[axis] >= size[axis]) {
            outputs[0].write_same(0);
            return Ok(());
        }
        let source = ((id[2] * size[1] + id[1]) * size[0] + id[0]) as usize;
        let (word, unset) = (inputs[0].get(source), inputs[0].unset_at(source));
        give_all(word, unset, at, &mut outputs[0]);
        Ok(())
    }))
}

fn combine_all(
    function: Collective,
    combiner: Combiner,
    at: At,
    values: Input,
    output: &mut Register,
) {
    let mut total = Total {
        word: combiner.identity(),
        unset: Unset::default(),
        is_decided: false,
    };
    let mut scanned = Vec::new();
    for lane in at.lanes.iter() {
        let before = total;
        total.take_in(combiner, values.get(lane), values.unset_at(lane));
        match function {
            Collective::InclusiveScan(_) => scanned.push((lane, total)),
            Collective::ExclusiveScan(_) => scanned.push((lane, before)),
            Collective::Reduce(_) | Collective::Broadcast => {}
        }
    }
    if !function.is_scan() {
        return give_all(total.word, total.unset, at, output);
    }
    let words = output.write_each(at.lanes.group_size());
    for (lane, total) in &scanned {
        words[*lane] = total.word;
    }
    for (lane, total) in scanned {
        output.mark_unset(lane, total.unset, at.lanes.group_size());
    }
}

fn give_all(word: u64, unset: Unset, at: At, output: &mut Register) {
    output.write_same(word);
    for lane in at.lanes.iter() {
        output.mark_unset(lane, unset, at.lanes.group_size());
    }
}

impl Total {
    fn take_in(&mut self, combiner: Combiner, word: u64, unset: Unset) {
        self.word = combiner.of(self.word, word);
        self.is_decided |= match combiner.combination {
            Combination::LogicalAnd => word | unset.bits == 0,
            Combination::LogicalOr => word & !unset.bits != 0,
            _ => false,
        };
        if self.is_decided {
            self.unset.bits = 0;
        } else if self.unset.bits == 0 && unset.bits != 0 {
            let bits = low_bits(combiner.bits());
            self.unset = Unset { bits, ..unset };
        }
    }
}
