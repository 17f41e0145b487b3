//! Works out numbers and addresses that follow from a work-item's ids and the launch alone.
//!
//! Casts are taken to keep their value, so a formula is to be held against what was seen.

use std::array::from_fn;

use super::pointer::{Derivation, address_operands};
use super::{FrameId, KERNEL, Point, Slicer, Source};
use crate::kernel::builtins::{Builtin, IntegerFunction, LaunchQuery};
use crate::kernel::event::{Direction, IdFormula};
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::Shape;
use crate::kernel::ir::{Address, Call, Callee, Operand, Operation, Operator};
use crate::kernel::launch::Argument;

impl Slicer<'_, '_> {
    /// The offset in its object at which an access of so many bytes begins.
    pub fn offset_of(
        &mut self,
        access: Point,
        direction: Direction,
        size: i64,
    ) -> Option<IdFormula> {
        let derivation = self.derivation_at(access, direction)?;
        let offset = self.offset_from_base(&derivation)?;
        let excerpt = self.excerpt(access);
        let operation = excerpt.operation()?;
        let Operation::Call(Call {
            callee: Callee::External(external),
            ..
        }) = operation
        else {
            return Some(offset);
        };
        match external.builtin {
            Builtin::VectorAccess(_) => {
                let operands = address_operands(operation, direction);
                let vectors = self.formula(access.frame, operands.get(1)?)?;
                offset.plus(vectors.times(size)?)
            }
            Builtin::Atomic { .. } | Builtin::CopyOrFill => Some(offset),
            _ => None,
        }
    }

    /// The formula for the offsets of all these writes. `None` unless they share one.
    pub fn common_offset(&mut self, writes: &[Point]) -> Option<IdFormula> {
        let mut offsets = writes.iter().map(|write| {
            let is_store = matches!(self.excerpt(*write).operation()?, Operation::Store { .. });
            let derivation = self.derivation_at(*write, Direction::Write)?;
            self.offset_from_base(&derivation).filter(|_| is_store)
        });
        let first = offsets.next()??;
        let is_shared = offsets.all(|offset| offset == Some(first));
        // With no effort left, the writes may not be all.
        (is_shared && self.spend(1)).then_some(first)
    }

    /// For each dimension, the kernel's first variable that holds the global id and nothing else.
    pub fn id_variables(&mut self) -> [Option<Node>; 3] {
        let code = self.code(KERNEL);
        let ids: [_; 3] = from_fn(|axis| self.launch_query(LaunchQuery::GlobalId, axis));
        let mut variables = [None; 3];
        for (_, operation) in code.operations() {
            if let Operation::Store { value, to } = operation
                && to.ty.is_integer()
                && let Some(variable) = code.plain_variable(&to.address)
                && code.only_store(variable).is_some()
                && let Some(formula) = self.formula(KERNEL, value)
                && let Some(axis) = ids.iter().position(|id| *id == Some(formula))
            {
                variables[axis] = variables[axis].or(code.body.variables.get(&variable).copied());
            }
        }
        variables
    }

    pub(super) fn offset_from_base(&mut self, derivation: &Derivation) -> Option<IdFormula> {
        match derivation.base {
            Source::Argument(_) => {}
            Source::Global { is_at_start, .. } if is_at_start => {}
            Source::Result(point) if self.is_variable(point) => {}
            _ => return None,
        }
        let mut offset = IdFormula::default();
        for step in &derivation.steps {
            let excerpt = self.excerpt(*step);
            if let Some(Operation::Address(address)) = excerpt.operation() {
                offset = offset.plus(self.displacement(step.frame, address)?)?;
            }
        }
        Some(offset)
    }

    pub(super) fn is_variable(&self, point: Point) -> bool {
        let excerpt = self.excerpt(point);
        matches!(excerpt.operation(), Some(Operation::Alloca { .. }))
    }

    fn displacement(&mut self, frame: FrameId, address: &Address) -> Option<IdFormula> {
        let (first, inner) = address.indices.split_first()?;
        let mut ty = &address.pointee;
        let mut offset = self.formula(frame, first)?.times(ty.size)?;
        for index in inner {
            let index = self.formula(frame, index)?;
            let step;
            (step, ty) = match &ty.shape {
                Shape::Array { element } | Shape::Vector { element, .. } => {
                    (index.times(element.size)?, element)
                }
                Shape::Struct(fields) => {
                    let field = fields.get(usize::try_from(index.as_constant()?).ok()?)?;
                    (IdFormula::from(field.offset), &field.ty)
                }
                _ => return None,
            };
            offset = offset.plus(step)?;
        }
        Some(offset)
    }

    pub(super) fn formula(&mut self, frame: FrameId, operand: &Operand) -> Option<IdFormula> {
        self.nested(|slicer| match slicer.origin(frame, operand) {
            Source::Integer(value) => Some(value.into()),
            Source::Argument(index) => match slicer.launch.arguments.get(index)? {
                Argument::Value(bytes) => signed(bytes).map(IdFormula::from),
                _ => None,
            },
            Source::Result(point) => slicer.formula_of_result(point),
            Source::Global { .. } | Source::Unknown => None,
        })
    }

    fn formula_of_result(&mut self, point: Point) -> Option<IdFormula> {
        let excerpt = self.excerpt(point);
        match excerpt.operation()? {
            Operation::Arithmetic {
                operator,
                operands: [a, b],
                ..
            } => {
                let a = self.formula(point.frame, a)?;
                combine(*operator, a, self.formula(point.frame, b)?)
            }
            Operation::Load(from) if from.ty.is_integer() => {
                let input = self.field_loaded_by(point)?;
                signed(input.bytes(self.launch)?).map(IdFormula::from)
            }
            Operation::Call(call) => self.formula_of_call(point.frame, call),
            _ => None,
        }
    }

    fn formula_of_call(&mut self, frame: FrameId, call: &Call) -> Option<IdFormula> {
        let Callee::External(external) = &call.callee else {
            return None;
        };
        let mut argument = |index: usize| self.formula(frame, &call.arguments.get(index)?.value);
        match external.builtin {
            Builtin::Dimensional(query) => {
                let axis = usize::try_from(argument(0)?.as_constant()?).ok()?;
                self.launch_query(query, axis)
            }
            Builtin::Integer {
                function: IntegerFunction::Mul24,
                ..
            } => combine(Operator::Multiply, argument(0)?, argument(1)?),
            Builtin::Integer {
                function: IntegerFunction::Mad24,
                ..
            } => combine(Operator::Multiply, argument(0)?, argument(1)?)?.plus(argument(2)?),
            _ => None,
        }
    }

    fn launch_query(&self, query: LaunchQuery, axis: usize) -> Option<IdFormula> {
        let grid = &self.launch.grid;
        let along = |sizes: [u64; 3]| i64::try_from(*sizes.get(axis)?).ok();
        let group_size = along(grid.local)?;
        let mut formula = IdFormula::default();
        match query {
            LaunchQuery::LocalId => formula.local[axis] = 1,
            LaunchQuery::GroupId => formula.group[axis] = 1,
            LaunchQuery::GlobalId => {
                formula.local[axis] = 1;
                formula.group[axis] = group_size;
                formula.constant = along(grid.offset)?;
            }
            LaunchQuery::LocalSize | LaunchQuery::EnqueuedLocalSize => {
                formula.constant = group_size;
            }
            LaunchQuery::GlobalSize => formula.constant = along(grid.global)?,
            LaunchQuery::Other("get_num_groups") => formula.constant = along(grid.groups_along())?,
            LaunchQuery::Other("get_global_offset") => formula.constant = along(grid.offset)?,
            _ => return None,
        }
        Some(formula)
    }
}

fn combine(operator: Operator, a: IdFormula, b: IdFormula) -> Option<IdFormula> {
    match operator {
        Operator::Add => a.plus(b),
        Operator::Subtract => a.plus(b.times(-1)?),
        Operator::Multiply => match a.as_constant() {
            Some(factor) => b.times(factor),
            None => a.times(b.as_constant()?),
        },
        Operator::ShiftLeft => a.times(2_i64.checked_pow(b.as_constant()?.try_into().ok()?)?),
        Operator::Divide { .. } => Some(a.as_constant()?.checked_div(b.as_constant()?)?.into()),
        // Clang masks the count of a shift.
        Operator::And => Some((a.as_constant()? & b.as_constant()?).into()),
        _ => None,
    }
}

fn signed(bytes: &[u8]) -> Option<i64> {
    let is_negative = *bytes.last()? >= 0x80;
    let mut extended = [if is_negative { 0xff } else { 0 }; 8];
    extended.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(i64::from_le_bytes(extended))
}
