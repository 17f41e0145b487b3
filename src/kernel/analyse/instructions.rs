//! What each instruction does to the state.

use std::rc::Rc;

use super::memory::{Object, Pointer};
use super::number::{Exact, Number, Taint};
use super::state::{Guard, State, Value};
use super::{Access, Frame, Machine, Means};
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::{Shape, Type};
use crate::kernel::ir::{Address, Instruction, Operand, Operation};
use crate::kernel::rules;

impl<'a> Machine<'_, 'a> {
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
            Operand::Global(number) => match self.object_ids.get(&(None, *number)) {
                Some(object) => Value::Pointer(Pointer::to(*object)),
                None => {
                    self.module
                        .global(*number)
                        .map_or(Value::Unknown(Taint::default()), |global| {
                            let size = Some(global.kind.size).filter(|size| *size > 0);
                            self.pointer_to((None, *number), || Object {
                                name: global.name,
                                node: global.node,
                                size,
                                align: global.align,
                                owner: None,
                                table: global.table(),
                            })
                        })
                }
            },
            Operand::Unknown => Value::Unknown(Taint::default()),
        }
    }

    fn address(
        &mut self,
        frame: &Frame<'_, 'a>,
        state: &State<'a>,
        address: &Address<'a>,
    ) -> Value<'a> {
        let base = self.operand(frame, state, &address.base);
        let indices: Vec<_> = address
            .indices
            .iter()
            .map(|index| self.operand(frame, state, index))
            .collect();
        let followed = if let Value::Pointer(base) = &base {
            state.step_into(base, address, &indices, &self.objects[base.object])
        } else {
            None
        };
        followed.map_or_else(
            || unknown_from(state, indices.iter().chain([&base])),
            |pointer| Value::Pointer(Rc::new(pointer)),
        )
    }

    /// The instruction's result; `None` if control does not come back from it.
    pub(super) fn execute(
        &mut self,
        frame: &Frame<'_, 'a>,
        state: &mut State<'a>,
        instruction: &Instruction<'a>,
    ) -> Option<Value<'a>> {
        let (flow, node, nothing) = (
            &frame.code.flow,
            instruction.node,
            Value::Unknown(Taint::default()),
        );
        let variable = |address: &Operand| match address {
            Operand::Register(register) => flow.variable(*register),
            _ => None,
        };
        Some(match &instruction.operation {
            Operation::Alloca { .. } if flow.slots[instruction.result].is_some() => nothing,
            Operation::Alloca { kind, align } => {
                let (body, owner) = (&frame.code.body, Some(self.stack.len()));
                let (name, node) = (
                    body.register_names[instruction.result],
                    body.variables
                        .get(&instruction.result)
                        .copied()
                        .unwrap_or(0),
                );
                let object = || Object {
                    name,
                    node,
                    size: Some(kind.size),
                    align: *align,
                    owner,
                    table: None,
                };
                let pointer = self.pointer_to((Some(frame.function), instruction.result), object);
                if let Value::Pointer(pointer) = &pointer {
                    self.objects[pointer.object].owner = owner;
                }
                pointer
            }
            Operation::Load {
                kind,
                address,
                align,
            } => match variable(address) {
                Some(slot) => {
                    // From here on, every use of the variable is the same unknown.
                    if kind.is_integer() && matches!(state.slots[slot], Value::Unknown(_)) {
                        state.slots[slot] =
                            Value::Number(state.number(&state.slots[slot], kind.bits()));
                    }
                    as_type(state, state.slots[slot].clone(), kind)
                }
                None => {
                    let address = self.operand(frame, state, address);
                    self.load(state, &address, kind, *align, node)
                }
            },
            Operation::Store {
                kind,
                value,
                address,
                align,
            } => {
                let value = self.operand(frame, state, value);
                match variable(address) {
                    Some(slot) => state.slots[slot] = value,
                    None => {
                        let address = self.operand(frame, state, address);
                        self.check(
                            state,
                            &address,
                            (kind.size, *align),
                            true,
                            Means::Pointer(kind),
                            node,
                        );
                        self.write(state, &address, Some(kind.size), Some(value));
                    }
                }
                nothing
            }
            Operation::Address(address) => self.address(frame, state, address),
            Operation::Arithmetic {
                operator,
                bits,
                operands,
            } => {
                let [a, b] = operands
                    .each_ref()
                    .map(|operand| self.operand(frame, state, operand));
                state.arithmetic(*operator, &a, &b, *bits)
            }
            Operation::Compare {
                predicate,
                is_signed,
                bits,
                operands,
            } => {
                let sides = operands
                    .each_ref()
                    .map(|operand| self.operand(frame, state, operand));
                state.compare(
                    *predicate,
                    *is_signed,
                    *bits,
                    sides.each_ref(),
                    operands
                        .iter()
                        .any(|operand| matches!(operand, Operand::Integer(_))),
                )
            }
            Operation::Cast {
                cast,
                from,
                to,
                operand,
            } => {
                let value = self.operand(frame, state, operand);
                state.cast(*cast, &value, *from, *to)
            }
            Operation::Select(operands) => {
                let [condition, a, b] = operands
                    .each_ref()
                    .map(|operand| self.operand(frame, state, operand));
                select(state, &condition, a, b)
            }
            Operation::Phi(_) => state.slots[flow.slots[instruction.result]?].clone(),
            Operation::Call {
                name,
                function,
                kind,
                arguments,
            } => {
                let values = arguments
                    .iter()
                    .map(|(operand, ..)| self.operand(frame, state, operand))
                    .collect();
                match function {
                    Some(function) => self.call(*function, values, state, node)?,
                    None => self.builtin(name, kind, arguments, &values, state, node),
                }
            }
            Operation::Other(operands) => {
                let values: Vec<_> = operands
                    .iter()
                    .map(|operand| self.operand(frame, state, operand))
                    .collect();
                unknown_from(state, &values)
            }
        })
    }

    pub(super) fn check(
        &mut self,
        state: &State<'a>,
        address: &Value<'a>,
        (size, align): (i64, i64),
        is_write: bool,
        by: Means,
        node: Node,
    ) {
        let Value::Pointer(pointer) = address else {
            return;
        };
        // Clang lowers an access to the alignment that it can prove. Other compilers trust the type.
        let align = match by {
            Means::Pointer(kind) if !pointer.is_packed && !self.module.has_aligned_typedef => {
                align.max(kind.natural_alignment())
            }
            _ => align,
        };
        for judge in rules::ON_ACCESS {
            let fault = judge(
                &Access {
                    pointer,
                    object: &self.objects[pointer.object],
                    state,
                    size,
                    align,
                    is_write,
                    by,
                },
                self.module,
            );
            self.report(node, fault);
        }
    }

    fn load(
        &mut self,
        state: &mut State<'a>,
        address: &Value<'a>,
        kind: &Type,
        align: i64,
        node: Node,
    ) -> Value<'a> {
        self.check(
            state,
            address,
            (kind.size, align),
            false,
            Means::Pointer(kind),
            node,
        );
        // Data is a new unknown, and differs between work-items if its address does.
        let unknown = Value::Unknown(Taint {
            varies: state.taint(address).varies,
            roots: 0,
        });
        let Value::Pointer(pointer) = address else {
            return unknown;
        };
        let object = &self.objects[pointer.object];
        let known = object
            .read_table(&pointer.offset, kind.size, state)
            .map(Value::Number)
            .or_else(|| state.recall(pointer, kind.size));
        let is_field = object.owner.is_some()
            && pointer
                .window
                .as_ref()
                .map(|window| window.size)
                .or(object.size)
                == Some(kind.size)
            && kind.is_integer();
        match as_type(state, known.unwrap_or(unknown), kind) {
            unknown @ Value::Unknown(_) if is_field => {
                let value = Value::Number(state.number(&unknown, kind.bits()));
                state.remember(pointer, kind.size, value.clone());
                value
            }
            value => value,
        }
    }

    pub(super) fn write(
        &mut self,
        state: &mut State<'a>,
        address: &Value<'a>,
        size: Option<i64>,
        value: Option<Value<'a>>,
    ) {
        match address {
            Value::Pointer(pointer) if self.objects[pointer.object].owner.is_some() => {
                if self.written.last() != Some(&pointer.object) {
                    self.written.push(pointer.object);
                }
                match size.zip(value) {
                    Some((size, value)) => state.remember(pointer, size, value),
                    None => state.forget(pointer, size),
                }
            }
            Value::Pointer(_) => {}
            // It may point anywhere.
            _ => {
                self.written.extend(state.memory.keys());
                state.memory.clear();
            }
        }
    }
}

pub(super) fn unknown_from<'v, 'a: 'v>(
    state: &State<'a>,
    inputs: impl IntoIterator<Item = &'v Value<'a>>,
) -> Value<'a> {
    Value::Unknown(
        inputs
            .into_iter()
            .fold(Taint::default(), |taint, value| taint | state.taint(value)),
    )
}

/// Memory may be read as another type than it was written as.
fn as_type<'a>(state: &State<'a>, value: Value<'a>, kind: &Type) -> Value<'a> {
    match (&value, &kind.shape) {
        (Value::Pointer(_), Shape::Pointer)
        | (Value::Number(_) | Value::Test(_), Shape::Integer(_)) => value,
        _ => Value::Unknown(state.taint(&value)),
    }
}

pub(super) fn select<'a>(
    state: &State<'a>,
    condition: &Value<'a>,
    a: Value<'a>,
    b: Value<'a>,
) -> Value<'a> {
    if let Value::Number(Number {
        exact: Exact::Same(known),
        terms,
    }) = condition
        && terms.is_empty()
    {
        return if *known != 0 { a } else { b };
    }
    let side = |is_true: bool, value: &Value<'a>| {
        let bare = State {
            slots: vec![value.clone()],
            ranges: state.ranges.clone(),
            guards: state.guards.clone(),
            active: state.active.clone(),
            ..State::default()
        };
        bare.given(
            condition,
            is_true,
            Guard {
                site: (usize::MAX, 0),
                side: is_true.into(),
                ..Guard::default()
            },
            false,
        )
    };
    let merged = [side(true, &a), side(false, &b)]
        .into_iter()
        .flatten()
        .reduce(|mut first, second| {
            first.merge(second);
            first
        });
    merged.and_then(|mut state| state.slots.pop()).unwrap_or(a)
}
