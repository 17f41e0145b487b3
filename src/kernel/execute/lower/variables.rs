//! Decides where a function's variables live.
//!
//! Without optimisation, every variable is an `alloca` that is loaded and stored. If nothing else is
//! done with its address, no pointer can reach it, and it needs only registers.

use std::collections::HashMap;

use super::term::words_in;
use crate::kernel::flow::Dominators;
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{
    BlockId, Body, ENTRY_BLOCK, MemoryOperand, Operand, Operation, Register, Terminator,
};

/// A variable that needs no memory.
pub struct Promoted<'b> {
    ty: &'b Type,
    align: i64,
    first_store: Option<BlockId>,
    /// Some load of it can be reached without passing its first store.
    pub may_be_unset: bool,
}

/// By the registers of their `alloca`s.
pub fn promoted<'b>(body: &'b Body, dominators: &Dominators) -> HashMap<Register, Promoted<'b>> {
    let mut variables = HashMap::new();
    for instruction in body.instructions() {
        if let Operation::Alloca { ty, align } = &instruction.operation
            && words_in(ty).is_ok_and(|words| words > 0)
        {
            let variable = Promoted {
                ty,
                align: *align,
                first_store: None,
                may_be_unset: false,
            };
            variables.insert(instruction.result, variable);
        }
    }
    drop_escaping(body, &mut variables);
    follow_accesses(body, dominators, &mut variables);
    variables
}

fn drop_escaping(body: &Body, variables: &mut HashMap<Register, Promoted>) {
    for block in &body.blocks {
        let operations = block.instructions.iter();
        let used = operations.flat_map(|instruction| instruction.operation.value_operands());
        let returned = match &block.terminator {
            Terminator::Return(value) => Some(value),
            _ => None,
        };
        for operand in used.chain(returned) {
            if let Operand::Register(register) = operand {
                variables.remove(register);
            }
        }
    }
}

fn follow_accesses(
    body: &Body,
    dominators: &Dominators,
    variables: &mut HashMap<Register, Promoted>,
) {
    for (id, block) in body.blocks.iter().enumerate() {
        for instruction in &block.instructions {
            let (Operation::Load(memory) | Operation::Store { to: memory, .. }) =
                &instruction.operation
            else {
                continue;
            };
            let Operand::Register(register) = memory.address else {
                continue;
            };
            let Some(variable) = variables.get_mut(&register) else {
                continue;
            };
            if !variable.is_whole_of(memory) {
                variables.remove(&register);
            } else if matches!(instruction.operation, Operation::Store { .. }) {
                variable.first_store.get_or_insert(id);
            } else {
                let store = variable.first_store;
                variable.may_be_unset |= !store.is_some_and(|at| dominators.dominates(at, id));
            }
        }
    }
}

impl Promoted<'_> {
    /// Clang moves a vector of three as one of four, so their lengths may differ.
    fn is_whole_of(&self, access: &MemoryOperand) -> bool {
        words_in(&access.ty).is_ok()
            && access.ty.size == self.ty.size
            && access.ty.element().size == self.ty.element().size
            && access.ty.is_pointer() == self.ty.is_pointer()
            && access.align <= self.align
    }
}

/// The source's declaration of each parameter, by its register. A function begins by storing each
/// to a variable, and that is what is declared; only a struct is declared where it arrives.
pub fn declarations_of_parameters(body: &Body) -> HashMap<Register, Node> {
    let mut declarations = body.variables.clone();
    for instruction in &body.blocks[ENTRY_BLOCK].instructions {
        if let Operation::Store { value, to } = &instruction.operation
            && let (Operand::Register(value), Operand::Register(variable)) = (value, &to.address)
            && let Some(node) = body.variables.get(variable)
        {
            declarations.entry(*value).or_insert(*node);
        }
    }
    declarations
}
