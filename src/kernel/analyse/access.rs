//! Loads and stores through pointers: the event that each gives, and its effect on the state.

use super::Evaluator;
use super::contents::Contents;
use super::memory::Cell;
use super::offsets::SymbolicOffsets;
use super::pointer::Pointer;
use super::state::{State, Value};
use super::symbol::{Roots, Taint};
use crate::kernel::event::{Access, Direction, Event, Position, Syntax, Transfer};
use crate::kernel::ir::MemoryOperand;
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::{Shape, Type};

impl<'a> Evaluator<'_, 'a> {
    /// Tells the observer of an access, if the address is in a known object.
    pub(super) fn emit_access(
        &mut self,
        state: &mut State<'a>,
        address: &Value<'a>,
        transfer: Transfer,
        node: Node,
    ) {
        let Value::Pointer(pointer) = address else {
            return;
        };
        if self.is_rehearsing {
            return;
        }
        let object = &self.objects[pointer.object];
        state.lower_ceilings(pointer, &object.description, transfer.size);
        let access = Access {
            transfer,
            object: &object.description,
            part: pointer.window.as_ref().map(|window| window.part),
            is_packed: pointer.is_packed,
            offsets: &SymbolicOffsets {
                state,
                pointer,
                object,
                launch: &self.launch,
            },
            spread: None,
        };
        let stack = &self.stack;
        let position = Position { node, stack };
        self.observer.observe(Event::Access(access), position);
    }

    /// `address` is the value of the operand's address.
    pub(super) fn load(
        &mut self,
        state: &mut State<'a>,
        from: &MemoryOperand,
        address: &Value<'a>,
        node: Node,
    ) -> Value<'a> {
        self.emit_access(state, address, dereference(from, Direction::Read), node);
        // Data is a new unknown, and differs between work-items if its address does.
        let varies = state.taint(address).varies;
        let Value::Pointer(pointer) = address else {
            return Value::fresh(varies);
        };
        let object = &self.objects[pointer.object];
        let size = from.ty.size;
        let known = state.recall(pointer, object, size);
        let is_new = known.is_none();
        let contents = known.unwrap_or_else(|| {
            let roots = if from.ty.is_integer() {
                self.places.read(pointer, state)
            } else {
                Roots::NONE
            };
            Contents::from(Value::Unknown(Taint { varies, roots }))
        });

        // A private integer gets a symbol, so that a branch on one load narrows the next.
        let is_whole_integer =
            from.ty.is_integer() && pointer.room(&object.description) == Some(size);
        if !object.is_private() || !is_whole_integer {
            return read_as(state, contents.value(), &from.ty);
        }
        let value = contents.integer(state, from.ty.bits());
        if is_new && pointer.offset.constant().is_some() {
            let cell = Cell {
                size,
                contents,
                is_written: false,
            };
            state.remember(pointer, cell);
        }
        read_as(state, value, &from.ty)
    }

    /// `address` is the value of the operand's address.
    pub(super) fn store(
        &mut self,
        state: &mut State<'a>,
        to: &MemoryOperand,
        address: &Value<'a>,
        value: Value<'a>,
        node: Node,
    ) {
        self.emit_access(state, address, dereference(to, Direction::Write), node);
        if let Some(pointer) = self.begin_write(state, address) {
            state.remember(pointer, Cell::written(to.ty.size, value));
        }
    }

    /// Takes in a write of unknown values. `size` is absent if it is not known either.
    pub(super) fn clobber(
        &mut self,
        state: &mut State<'a>,
        address: &Value<'a>,
        size: Option<i64>,
    ) {
        if let Some(pointer) = self.begin_write(state, address) {
            state.forget(pointer, size);
        }
    }

    /// Notes which objects a write changes. Returns the pointer if it leads into a private object,
    /// whose cells are then for the caller to bring up to date.
    fn begin_write<'v>(
        &mut self,
        state: &mut State<'a>,
        address: &'v Value<'a>,
    ) -> Option<&'v Pointer<'a>> {
        let Value::Pointer(pointer) = address else {
            // It may point anywhere.
            self.written.may_be_anywhere = true;
            state.memory.clear();
            return None;
        };
        if !self.objects[pointer.object].is_private() {
            return None;
        }
        self.written.objects.insert(pointer.object);
        Some(pointer)
    }
}

fn dereference<'m>(memory: &'m MemoryOperand, direction: Direction) -> Transfer<'m> {
    Transfer {
        direction,
        size: memory.ty.size,
        align: memory.align,
        syntax: Syntax::Dereference(&memory.ty),
    }
}

/// A value that is read as another type than it was written as keeps only its taint.
pub fn read_as<'a>(state: &State<'a>, value: Value<'a>, ty: &Type) -> Value<'a> {
    match (&value, &ty.shape) {
        (Value::Pointer(_), Shape::Pointer) => value,
        (Value::Number(_) | Value::Test(_), Shape::Integer { .. }) => value,
        _ => Value::Unknown(state.taint(&value)),
    }
}
