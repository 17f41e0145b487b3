//! What a pointer was made from, and which instructions write to an object.

use super::{FrameId, KERNEL, Point, Slicer, Source};
use crate::kernel::builtins::Builtin;
use crate::kernel::event::Direction;
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::{Shape, Type};
use crate::kernel::ir::{Callee, Operand, Operation};

/// How a pointer was made.
pub(super) struct Derivation {
    /// An argument, a global or an `alloca`, if it could be followed so far.
    pub base: Source,
    /// The `getelementptr`s that moved it, from the last to the first.
    pub steps: Vec<Point>,
}

/// The operands that decide where an instruction reads or writes. The pointer or image is first.
pub fn address_operands<'o, 'a>(
    operation: &'o Operation<'a>,
    direction: Direction,
) -> Vec<&'o Operand<'a>> {
    let call = match operation {
        Operation::Load(memory) | Operation::Store { to: memory, .. } => {
            return vec![&memory.address];
        }
        Operation::Call(call) => call,
        _ => return Vec::new(),
    };
    let Callee::External(external) = &call.callee else {
        return Vec::new();
    };
    let mut arguments = call.arguments.iter();
    let Some(pointer) = arguments.position(|argument| argument.ty.is_pointer()) else {
        return Vec::new();
    };
    let side = usize::from(direction == Direction::Read);
    let indices = match external.builtin {
        Builtin::VectorAccess(_) => vec![pointer, pointer.saturating_sub(1)],
        Builtin::CopyOrFill => vec![side],
        // The count follows the pointers, and then a stride or the event.
        Builtin::AsyncCopy { .. } => vec![side, 2, 3],
        // A sampler may stand before the coordinates of a read.
        _ if external.name.starts_with("read_image") => vec![0, 1, 2],
        _ if external.name.starts_with("write_image") => vec![0, 1],
        _ => vec![pointer],
    };
    let arguments = indices.into_iter().filter_map(|at| call.arguments.get(at));
    arguments.map(|argument| &argument.value).collect()
}

impl Slicer<'_, '_> {
    /// The kernel's argument from which the pointer of an access was made.
    pub fn argument_behind(&mut self, access: Point, direction: Direction) -> Option<usize> {
        match self.derivation_at(access, direction)?.base {
            Source::Argument(index) => Some(index),
            _ => None,
        }
    }

    /// Whether the pointer of an access was made from a field of a packed struct.
    pub fn is_in_packed_struct(&mut self, access: Point, direction: Direction) -> bool {
        let Some(derivation) = self.derivation_at(access, direction) else {
            return false;
        };
        derivation.steps.into_iter().any(|step| {
            let excerpt = self.excerpt(step);
            matches!(excerpt.operation(), Some(Operation::Address(it)) if is_packed(&it.pointee))
        })
    }

    /// The address of the variable with this declaration, in a function that is active at `near`.
    pub fn variable(&self, declaration: Node, near: Point) -> Option<Source> {
        for Point { frame, .. } in self.outwards(near) {
            let body = &self.frames[frame].code.body;
            let mut variables = body.variables.iter();
            if let Some((register, _)) = variables.find(|(_, node)| **node == declaration) {
                return Some(self.source(frame, &Operand::Register(*register)));
            }
            let is_declared = |index| {
                let global = self.module.global(index);
                global.is_some_and(|global| global.node == declaration)
            };
            if let Some(index) = body.globals.iter().copied().find(|it| is_declared(*it)) {
                return Some(self.source(frame, &Operand::Global(index)));
            }
        }
        None
    }

    /// The stores and copies to an object, in its own function and in those that it is passed to.
    /// Atomic functions are left out, since they need a value to begin with.
    pub fn writes_to(&mut self, object: Source) -> Vec<Point> {
        let mut writes = Vec::new();
        let mut frames = vec![match object {
            Source::Result(variable) => variable.frame,
            _ => KERNEL,
        }];
        while let Some(frame) = frames.pop() {
            for (spot, operation) in self.code(frame).operations() {
                if !self.spend(1) {
                    return writes;
                }
                let point = Point { frame, spot };
                let mut points_into_it = |pointer: &Operand| {
                    let base = self.derivation(frame, pointer).base;
                    is_same_object(base, object)
                };
                if is_write(operation) {
                    let operands = address_operands(operation, Direction::Write);
                    if operands.first().is_some_and(|to| points_into_it(to)) {
                        writes.push(point);
                    }
                } else if let Operation::Call(call) = operation {
                    let mut pointers = call.arguments.iter().filter(|it| it.ty.is_pointer());
                    if pointers.any(|argument| points_into_it(&argument.value)) {
                        frames.extend(self.enter(point));
                    }
                }
            }
        }
        writes
    }

    pub(super) fn derivation_at(
        &mut self,
        access: Point,
        direction: Direction,
    ) -> Option<Derivation> {
        let excerpt = self.excerpt(access);
        let operands = address_operands(excerpt.operation()?, direction);
        Some(self.derivation(access.frame, operands.first()?))
    }

    pub(super) fn derivation(&mut self, frame: FrameId, pointer: &Operand) -> Derivation {
        let mut base = self.origin(frame, pointer);
        let mut steps = Vec::new();
        while let Source::Result(step) = base
            && self.spend(1)
        {
            let excerpt = self.excerpt(step);
            let Some(Operation::Address(address)) = excerpt.operation() else {
                break;
            };
            steps.push(step);
            base = self.origin(step.frame, &address.base);
        }
        Derivation { base, steps }
    }
}

fn is_write(operation: &Operation) -> bool {
    let Operation::Call(call) = operation else {
        return matches!(operation, Operation::Store { .. });
    };
    let Callee::External(external) = &call.callee else {
        return false;
    };
    match external.builtin {
        Builtin::VectorAccess(access) => access.direction == Direction::Write,
        Builtin::CopyOrFill | Builtin::AsyncCopy { .. } => true,
        _ => false,
    }
}

fn is_same_object(one: Source, other: Source) -> bool {
    match (one, other) {
        (Source::Global { index: one, .. }, Source::Global { index: other, .. }) => one == other,
        _ => one == other,
    }
}

/// Whether it is a struct, or an array of structs, with less alignment than one of its fields.
fn is_packed(ty: &Type) -> bool {
    match &ty.shape {
        Shape::Struct(fields) => fields.iter().any(|field| field.ty.align > ty.align),
        Shape::Array { element } => is_packed(element),
        _ => false,
    }
}
