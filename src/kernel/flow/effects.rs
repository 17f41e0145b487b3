//! What one trip through a loop can change, and which variables it advances by a fixed step.

use std::collections::{BTreeMap, HashSet};

use super::slots::{Slot, Slots};
use crate::kernel::ir::{
    BlockId, Body, Conversion, Instruction, Operand, Operation, Operator, Predicate,
};

/// How many instructions before a store are searched for the making of its value.
const LOOK_BACK: usize = 12;
/// A narrower integer may well wrap within a loop, so it is taken to advance only if the loop's own
/// condition counts it up to a limit.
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
    /// The variable is a `char` or a `short`.
    pub is_narrow: bool,
}

impl Effects {
    /// `blocks` begins with the header.
    pub(super) fn of(
        body: &Body,
        slots: &Slots,
        blocks: &[BlockId],
        runs_once_a_trip: impl Fn(BlockId) -> bool,
    ) -> Effects {
        let mut effects = Effects::default();
        let counted_up = variable_below_limit(&body.blocks[blocks[0]].instructions, slots);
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
                        let mut min_bits = MIN_COUNTER_BITS;
                        if counted_up == Some(slot) {
                            min_bits = min_bits.min(to.ty.bits());
                        }
                        let mut step = Recent {
                            recent,
                            slots,
                            min_bits,
                        }
                        .step(slot, value);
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

    /// Whether the block ends with a comparison of a variable that has a step, as `i == 7` and
    /// `++count > limit` do.
    pub(super) fn compares_counter(&self, instructions: &[Instruction], slots: &Slots) -> bool {
        let Some((last, before)) = instructions.split_last() else {
            return false;
        };
        let Operation::Compare { operands, .. } = &last.operation else {
            return false;
        };
        let recent = Recent {
            recent: &before[before.len().saturating_sub(LOOK_BACK)..],
            slots,
            min_bits: u8::BITS,
        };
        let has_step = |slot| self.assigned.get(&slot).is_some_and(Option::is_some);
        let is_counter = |value| recent.variable_loaded_as(value).is_some_and(has_step);
        operands
            .iter()
            .any(|operand| match recent.source_of(operand) {
                Some(Operation::Arithmetic { operands, .. }) => operands.iter().any(is_counter),
                _ => is_counter(operand),
            })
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

/// The `i` of a block that ends with `i < limit` or `i <= limit`.
fn variable_below_limit(instructions: &[Instruction], slots: &Slots) -> Option<Slot> {
    let (last, recent) = instructions.split_last()?;
    let Operation::Compare {
        comparison,
        operands: [left, _],
    } = &last.operation
    else {
        return None;
    };
    if !matches!(comparison.predicate, Predicate::Less | Predicate::AtMost) {
        return None;
    }
    let min_bits = u8::BITS;
    Recent {
        recent,
        slots,
        min_bits,
    }
    .variable_loaded_as(left)
}

/// The instructions just before a store or a comparison.
struct Recent<'r, 'a> {
    recent: &'r [Instruction<'a>],
    slots: &'r Slots,
    /// Narrower arithmetic and casts are not seen through.
    min_bits: u32,
}

impl<'a> Recent<'_, 'a> {
    /// Recognises `v += n`, `v -= n` and `p += n` in a store of `value` to the variable.
    fn step(&self, variable: Slot, value: &Operand) -> Option<Step> {
        let (before, amount, factor) = match self.source_of(value)? {
            Operation::Arithmetic {
                operator,
                operands: [before, amount],
                bits,
            } if *bits >= self.min_bits => match operator {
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
        let is_narrow = self.min_bits < MIN_COUNTER_BITS;
        let (factor, times) = match amount {
            Operand::Integer(amount) => (factor.checked_mul(*amount)?, None),
            _ => (factor, Some(self.variable_loaded_as(amount)?)),
        };
        if is_narrow && (factor <= 0 || times.is_some()) {
            return None;
        }
        Some(Step {
            factor,
            times,
            is_narrow,
        })
    }

    fn variable_loaded_as(&self, value: &Operand) -> Option<Slot> {
        match self.source_of(value)? {
            Operation::Load(memory) => self.slots.at_address(&memory.address),
            _ => None,
        }
    }

    /// The operation that makes the value, seen through one cast between integers.
    fn source_of(&self, value: &Operand) -> Option<&Operation<'a>> {
        match self.definition_of(value)? {
            Operation::Cast { cast, operand }
                if cast.from_bits.min(cast.to_bits) >= self.min_bits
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
