//! Finds the values that an engine can keep outside memory.
//!
//! Without optimisation, every variable is an `alloca` that is loaded and stored. If nothing else
//! is done with its address, no pointer can reach it, and it needs only a numbered slot. A phi gets
//! a slot too, which is set on the way into its block.

use std::collections::{BTreeSet, HashMap};

use super::graph::Dominators;
use crate::kernel::ir::{BlockId, Body, Operand, Operation, Register};

/// The number of a slot, counted from 0 in each function.
pub type Slot = usize;

/// The slots of one function.
pub struct Slots {
    by_register: Vec<Option<(Slot, Holder)>>,
    /// The variables that may be read where some path has not assigned them. Any other is of no
    /// interest until it is assigned, nor after a path that has not assigned it joins in.
    pub maybe_unassigned: BTreeSet<Slot>,
}

/// What a slot stands for.
#[derive(Clone, Copy)]
enum Holder {
    Variable { size: i64 },
    Phi,
}

impl Slots {
    pub fn of(body: &Body, order: &[BlockId], dominators: &Dominators) -> Slots {
        let mut holders = vec![None; body.register_names.len()];
        for instruction in body.instructions() {
            holders[instruction.result] = match &instruction.operation {
                Operation::Alloca { ty, .. } if !ty.is_aggregate() => {
                    Some(Holder::Variable { size: ty.size })
                }
                Operation::Phi { .. } => Some(Holder::Phi),
                _ => None,
            };
        }
        for instruction in body.instructions() {
            drop_exposed_variables(&instruction.operation, &mut holders);
        }

        let mut by_register = vec![None; holders.len()];
        let mut count = 0;
        for (register, holder) in holders.into_iter().enumerate() {
            if let Some(holder) = holder {
                by_register[register] = Some((count, holder));
                count += 1;
            }
        }
        let mut slots = Slots {
            by_register,
            maybe_unassigned: BTreeSet::new(),
        };
        slots.find_unassigned(body, order, dominators);
        slots
    }

    /// A variable is sure to be assigned where its first store dominates the load.
    fn find_unassigned(&mut self, body: &Body, order: &[BlockId], dominators: &Dominators) {
        let mut first_stores = HashMap::new();
        for &block in order {
            for instruction in &body.blocks[block].instructions {
                if let Operation::Store { to, .. } = &instruction.operation
                    && let Some(slot) = self.at_address(&to.address)
                {
                    first_stores.entry(slot).or_insert(block);
                }
                if let Operation::Load(from) = &instruction.operation
                    && let Some(slot) = self.at_address(&from.address)
                {
                    let first_store = first_stores.get(&slot);
                    if !first_store.is_some_and(|store| dominators.dominates(*store, block)) {
                        self.maybe_unassigned.insert(slot);
                    }
                }
            }
        }
    }

    /// The slot of the `alloca` or the phi that defines this register.
    pub fn of_register(&self, register: Register) -> Option<Slot> {
        self.by_register[register].map(|(slot, _)| slot)
    }

    /// The slot of the variable whose address this is.
    pub fn at_address(&self, address: &Operand) -> Option<Slot> {
        let Operand::Register(register) = address else {
            return None;
        };
        match self.by_register[*register] {
            Some((slot, Holder::Variable { .. })) => Some(slot),
            _ => None,
        }
    }
}

/// Leaves in memory the variables whose address the operation passes on or casts.
fn drop_exposed_variables(operation: &Operation, holders: &mut [Option<Holder>]) {
    // With opaque pointers, a cast leaves no instruction, only an access of another size.
    if let Operation::Load(memory) | Operation::Store { to: memory, .. } = operation
        && let Operand::Register(register) = memory.address
        && let Some(Holder::Variable { size }) = holders[register]
        && size != memory.ty.size
    {
        holders[register] = None;
    }
    for operand in operation.value_operands() {
        if let Operand::Register(register) = *operand
            && let Some(Holder::Variable { .. }) = holders[register]
        {
            holders[register] = None;
        }
    }
}
