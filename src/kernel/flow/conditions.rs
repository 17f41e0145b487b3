//! Turns a loop's `i < n && i < 16` into two branches, each of which can narrow its operands.
//!
//! Clang does that for an `if`. For a loop it gathers the parts into one truth value with a phi,
//! and branches on that. A condition that reads memory or calls stays so: it may end the loop at a
//! sentinel, long before its count.

use std::collections::HashSet;

use crate::kernel::ir::{BlockId, Body, Operand, Operation, Register, Terminator};

/// The end of `a && b && …`, in a block of its own.
struct Conjunction {
    /// The parts that jump here when they are false.
    early_parts: Vec<BlockId>,
    last_part: BlockId,
    last_outcome: Register,
    if_true: BlockId,
    if_false: BlockId,
}

/// Returns the blocks that end with a part of such a condition.
pub fn split_conjunctions(body: &mut Body) -> HashSet<BlockId> {
    let mut parts = HashSet::new();
    for end in 0..body.blocks.len() {
        let Some(conjunction) = conjunction_ending_at(body, end) else {
            continue;
        };
        for &part in &conjunction.early_parts {
            if let Terminator::Branch { if_false, .. } = &mut body.blocks[part].terminator {
                *if_false = conjunction.if_false;
            }
        }
        let node = body.blocks[end].terminator_node;
        let last_part = &mut body.blocks[conjunction.last_part];
        last_part.terminator_node = node;
        last_part.terminator = Terminator::Branch {
            condition: Operand::Register(conjunction.last_outcome),
            if_true: conjunction.if_true,
            if_false: conjunction.if_false,
        };
        parts.extend(conjunction.early_parts);
        parts.insert(conjunction.last_part);
    }
    parts
}

fn conjunction_ending_at(body: &Body, end: BlockId) -> Option<Conjunction> {
    let [only] = &body.blocks[end].instructions[..] else {
        return None;
    };
    let Operation::Phi { sources, .. } = &only.operation else {
        return None;
    };
    let Terminator::Branch {
        condition: Operand::Register(condition),
        if_true,
        if_false,
    } = body.blocks[end].terminator
    else {
        return None;
    };
    // A phi further on would have to be told of the new ways to it.
    let leads_to_phi = [if_true, if_false].map(|target| body.blocks[target].begins_with_phi());
    if condition != only.result || leads_to_phi.contains(&true) {
        return None;
    }

    let mut early_parts = Vec::new();
    let mut last = None;
    for source in sources {
        match (&source.value, &body.blocks[source.from].terminator) {
            _ if !only_counts(body, source.from) => return None,
            (Operand::Integer(0), Terminator::Branch { if_false, .. }) if *if_false == end => {
                early_parts.push(source.from);
            }
            (Operand::Register(outcome), Terminator::Jump(_)) if last.is_none() => {
                last = Some((source.from, *outcome));
            }
            _ => return None,
        }
    }
    let (last_part, last_outcome) = last?;
    Some(Conjunction {
        early_parts,
        last_part,
        last_outcome,
        if_true,
        if_false,
    })
}

/// Whether the block only asks if one sum of variables is less than another.
fn only_counts(body: &Body, block: BlockId) -> bool {
    let instructions = body.blocks[block].instructions.iter();
    let mut operations = instructions.map(|instruction| &instruction.operation);
    let ends_with_order = matches!(
        operations.next_back(),
        Some(Operation::Compare { comparison, .. }) if !comparison.predicate.is_equality()
    );
    ends_with_order
        && operations.all(|operation| match operation {
            Operation::Load(from) => from.ty.is_integer(),
            Operation::Arithmetic { .. } | Operation::Cast { .. } => true,
            _ => false,
        })
}
