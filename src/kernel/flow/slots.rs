//! Finds the values that an engine can keep outside memory.
//!
//! Without optimisation, every variable is an `alloca` that is loaded and stored. If nothing else
//! is done with its address, no pointer can reach it, and it needs only a numbered slot. A phi gets
//! a slot too, which is set on the way into its block.

use crate::kernel::ir::{Body, Operand, Operation, Register};

/// The number of a slot, counted from 0 in each function.
pub type Slot = usize;

/// The slots of one function.
pub struct Slots {
    by_register: Vec<Option<(Slot, Holder)>>,
    count: usize,
}

/// What a slot stands for.
#[derive(Clone, Copy)]
enum Holder {
    Variable { size: i64 },
    Phi,
}

impl Slots {
    pub(super) fn of(body: &Body) -> Slots {
        let mut holders = vec![None; body.register_names.len()];
        for instruction in body.instructions() {
            holders[instruction.result] = match &instruction.operation {
                Operation::Alloca { ty, .. } if !ty.is_aggregate() => {
                    Some(Holder::Variable { size: ty.size })
                }
                Operation::Phi(_) => Some(Holder::Phi),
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
        Slots { by_register, count }
    }

    pub fn count(&self) -> usize {
        self.count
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
