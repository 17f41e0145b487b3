//! The value of each operand, and what each instruction does to the state.

use super::access::read_as;
use super::memory::{Object, ObjectKey};
use super::state::{State, Value};
use super::{Evaluator, Frame};
use crate::kernel::event::MemoryObject;
use crate::kernel::flow::Slot;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{Address, GlobalIndex, Instruction, Operand, Operation, Register};

impl<'a> Evaluator<'_, 'a> {
    /// The instruction's result, or `None` if control does not come back from it.
    pub(super) fn execute(
        &mut self,
        frame: &Frame<'_, 'a>,
        state: &mut State<'a>,
        instruction: &Instruction<'a>,
    ) -> Option<Value<'a>> {
        let slots = &frame.code.flow.slots;
        let Instruction { result, node, .. } = *instruction;
        Some(match &instruction.operation {
            Operation::Alloca { .. } if slots.of_register(result).is_some() => Value::UNKNOWN,
            Operation::Alloca { ty, align } => self.allocate(frame, result, ty, *align),
            Operation::Load(from) => match slots.at_address(&from.address) {
                Some(slot) => load_variable(state, slot, &from.ty),
                None => {
                    let address = self.operand(frame, state, &from.address);
                    self.load(state, from, &address, node)
                }
            },
            Operation::Store { value, to } => {
                let value = self.operand(frame, state, value);
                if let Some(slot) = slots.at_address(&to.address) {
                    state.assign(slot, value);
                } else {
                    let address = self.operand(frame, state, &to.address);
                    self.store(state, to, &address, value, node);
                }
                Value::UNKNOWN
            }
            Operation::Address(address) => self.address(frame, state, address),
            Operation::Arithmetic {
                operator,
                bits,
                operands: [a, b],
            } => {
                let a = self.operand(frame, state, a);
                let b = self.operand(frame, state, b);
                state.arithmetic(*operator, &a, &b, *bits)
            }
            Operation::Compare {
                comparison,
                operands: [a, b],
            } => {
                let has_literal =
                    matches!(a, Operand::Integer(_)) || matches!(b, Operand::Integer(_));
                let a = self.operand(frame, state, a);
                let b = self.operand(frame, state, b);
                state.compare(*comparison, &a, &b, has_literal)
            }
            Operation::Cast { cast, operand } => {
                state.cast(*cast, &self.operand(frame, state, operand))
            }
            Operation::Select { operands, .. } => {
                let values = self.operands(frame, state, operands);
                state.select(&values[0], &values[1], &values[2])
            }
            Operation::Phi { .. } => state.slot(slots.of_register(result)?),
            Operation::Call(call) => self.call(frame, state, call, node)?,
            Operation::Calculation(_) => {
                let operands = instruction.operation.value_operands();
                state.unknown_from(&self.operands(frame, state, operands))
            }
        })
    }

    pub(super) fn operand(
        &mut self,
        frame: &Frame<'_, 'a>,
        state: &State<'a>,
        operand: &Operand<'a>,
    ) -> Value<'a> {
        match operand {
            Operand::Register(register) => frame.registers[*register].clone(),
            Operand::Integer(value) => Value::Number((*value).into()),
            Operand::Address(address) => self.address(frame, state, address),
            Operand::Global(index) => self.global(*index),
            Operand::Computed(operation) => {
                let mut inputs = self.operands(frame, state, operation.value_operands());
                for input in &mut inputs {
                    if matches!(input, Value::Pointer(_)) {
                        *input = state.address_as_integer(input);
                    }
                }
                state.unknown_from(&inputs)
            }
            _ => Value::UNKNOWN,
        }
    }

    fn operands<'o>(
        &mut self,
        frame: &Frame<'_, 'a>,
        state: &State<'a>,
        operands: impl IntoIterator<Item = &'o Operand<'a>>,
    ) -> Vec<Value<'a>>
    where
        'a: 'o,
    {
        let mut values = Vec::new();
        for operand in operands {
            values.push(self.operand(frame, state, operand));
        }
        values
    }

    fn global(&mut self, index: GlobalIndex) -> Value<'a> {
        if let Some(object) = self.objects.find(ObjectKey::Global(index)) {
            return Value::pointer_to(object);
        }
        let Some(global) = self.module.global(index) else {
            return Value::UNKNOWN;
        };
        let key = ObjectKey::Global(index);
        Value::pointer_to(self.objects.find_or_add(key, || Object::of_global(&global)))
    }

    fn address(
        &mut self,
        frame: &Frame<'_, 'a>,
        state: &State<'a>,
        address: &Address<'a>,
    ) -> Value<'a> {
        let base = self.operand(frame, state, &address.base);
        let indices = self.operands(frame, state, &address.indices);
        if let Value::Pointer(base) = &base {
            let object = &self.objects[base.object].description;
            if let Some(pointer) = state.step_into(base, object, address, &indices) {
                return pointer.into();
            }
        }
        state.unknown_from(indices.iter().chain([&base]))
    }

    /// The address of a variable that lives in memory.
    fn allocate(
        &mut self,
        frame: &Frame<'_, 'a>,
        register: Register,
        ty: &Type,
        align: i64,
    ) -> Value<'a> {
        let body = &frame.code.body;
        let key = ObjectKey::Register(frame.function, register);
        let owner = Some(self.depth());
        let object = self.objects.find_or_add(key, || {
            let description = MemoryObject {
                ir_name: body.register_names[register],
                declaration: body.variables.get(&register).copied(),
                size: Some(ty.size),
                align,
                residence: None,
            };
            Object::new(description, owner)
        });
        // An earlier call of the function may have been at another depth.
        self.objects[object].owner = owner;
        self.variables.push(object);
        Value::pointer_to(object)
    }
}

fn load_variable<'a>(state: &State<'a>, slot: Slot, ty: &Type) -> Value<'a> {
    let value = match state.slots.get(slot) {
        Some(contents) if ty.is_integer() => contents.integer(state, ty.bits()),
        _ => state.slot(slot),
    };
    read_as(state, value, ty)
}
