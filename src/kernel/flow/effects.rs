//! What one trip through a loop can change, and which variables it advances by a fixed step.

use std::collections::{BTreeMap, HashSet};

use super::slots::{Slot, Slots};
use crate::kernel::ir::{BlockId, Body, Conversion, Instruction, Operand, Operation, Operator};

/// How many instructions before a store are searched for the making of its value.
const LOOK_BACK: usize = 12;
/// A narrower integer may well wrap within a loop, so it is not taken to advance.
const MIN_COUNTER_BITS: u32 = 32;

/// All that a loop may change.
#[derive(Default)]
pub struct Effects {
    /// The variables that it assigns, each with its step if it has one.
    pub assigned: BTreeMap<Slot, Option<Step>>,
    pub writes_memory: bool,
}

/// What is added to a variable once on every trip. For a pointer it is in bytes.
#[derive(Clone, Copy)]
pub struct Step {
    pub factor: i64,
    /// A variable that the loop leaves alone, by which the factor is multiplied.
    pub times: Option<Slot>,
}

impl Effects {
    pub(super) fn of(
        body: &Body,
        slots: &Slots,
        blocks: &[BlockId],
        runs_once_a_trip: impl Fn(BlockId) -> bool,
    ) -> Effects {
        let mut effects = Effects::default();
        for &block in blocks {
            let instructions = &body.blocks[block].instructions;
            for (index, instruction) in instructions.iter().enumerate() {
                match &instruction.operation {
                    Operation::Store { value, to } => {
                        let Some(slot) = slots.at_address(&to.address) else {
                            effects.writes_memory = true;
                            continue;
                        };
                        let recent = &instructions[index.saturating_sub(LOOK_BACK)..index];
                        let mut step = Recent { recent, slots }.step(slot, value);
                        if step.is_some()
                            && (effects.assigned.contains_key(&slot) || !runs_once_a_trip(block))
                        {
                            step = None;
                        }
                        effects.assigned.insert(slot, step);
                    }
                    Operation::Call(call) => {
                        let mut arguments = call.arguments.iter();
                        effects.writes_memory |= arguments.any(|argument| argument.ty.is_pointer());
                    }
                    _ => {}
                }
            }
        }
        effects.drop_changing_steps();
        effects
    }

    /// `i += stride` is no fixed step if the loop assigns `stride` as well.
    fn drop_changing_steps(&mut self) {
        let changing: HashSet<Slot> = self.assigned.keys().copied().collect();
        for step in self.assigned.values_mut() {
            let variable = step.and_then(|step| step.times);
            if variable.is_some_and(|variable| changing.contains(&variable)) {
                *step = None;
            }
        }
    }
}

/// The instructions just before a store.
struct Recent<'r, 'a> {
    recent: &'r [Instruction<'a>],
    slots: &'r Slots,
}

impl<'a> Recent<'_, 'a> {
    /// Recognises `v += n`, `v -= n` and `p += n` in a store of `value` to the variable.
    fn step(&self, variable: Slot, value: &Operand) -> Option<Step> {
        let (before, amount, factor) = match self.source_of(value)? {
            Operation::Arithmetic {
                operator,
                operands: [before, amount],
                bits: MIN_COUNTER_BITS..,
            } => match operator {
                Operator::Add => (before, amount, 1),
                Operator::Subtract => (before, amount, -1),
                _ => return None,
            },
            Operation::Address(address) if address.indices.len() == 1 => {
                (&address.base, &address.indices[0], address.pointee.size)
            }
            _ => return None,
        };
        if self.variable_loaded_as(before)? != variable {
            return None;
        }
        Some(match amount {
            Operand::Integer(amount) => Step {
                factor: factor.checked_mul(*amount)?,
                times: None,
            },
            _ => Step {
                factor,
                times: Some(self.variable_loaded_as(amount)?),
            },
        })
    }

    fn variable_loaded_as(&self, value: &Operand) -> Option<Slot> {
        match self.source_of(value)? {
            Operation::Load(memory) => self.slots.at_address(&memory.address),
            _ => None,
        }
    }

    /// The operation that makes the value, seen through one cast between wide integers.
    fn source_of(&self, value: &Operand) -> Option<&Operation<'a>> {
        match self.definition_of(value)? {
            Operation::Cast { cast, operand }
                if cast.from_bits.min(cast.to_bits) >= MIN_COUNTER_BITS
                    && cast.conversion != Conversion::PointerToInteger =>
            {
                self.definition_of(operand)
            }
            other => Some(other),
        }
    }

    fn definition_of(&self, value: &Operand) -> Option<&Operation<'a>> {
        let Operand::Register(register) = value else {
            return None;
        };
        let mut earlier = self.recent.iter();
        let definition = earlier.rfind(|instruction| instruction.result == *register)?;
        Some(&definition.operation)
    }
}
