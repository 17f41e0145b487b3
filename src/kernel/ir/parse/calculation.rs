//! Parses the instructions that only floats and vectors have.

use std::rc::Rc;

use super::Parser;
use crate::kernel::ir::cursor::Cursor;
use crate::kernel::ir::types::{Type, begins_type};
use crate::kernel::ir::{
    Calculation, FloatComparison, FloatConversion, FloatOperator, Formula, Operand, Operation,
    TypedOperand,
};

impl<'a> Parser<'_, 'a> {
    /// What follows `%name = opcode`. `None` for an opcode that is not known.
    pub(super) fn float_or_vector_operation(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        if let Some(operator) = operator(opcode) {
            return self.of_two(Formula::Floats(operator), cursor);
        }
        if let Some(conversion) = conversion(opcode) {
            let (from, operand) = self.type_and_value(cursor)?;
            let to = self.ty(cursor)?;
            let formula = Formula::Convert { conversion, to };
            return Some(calculation(formula, &from, [operand]));
        }
        match opcode {
            "fcmp" => {
                // The condition is the last word before the type, after flags such as `fast`.
                let mut condition = cursor.next();
                while !condition.is_empty() && !begins_type(cursor.peek()) {
                    condition = cursor.next();
                }
                self.float_comparison(condition, cursor)
            }
            "fneg" => self.of_typed(Formula::Negate, 1, cursor),
            "freeze" => self.of_typed(Formula::Freeze, 1, cursor),
            "extractelement" => self.of_typed(Formula::Extract, 2, cursor),
            "insertelement" => self.of_typed(Formula::Insert, 3, cursor),
            "shufflevector" => self.of_typed(Formula::Shuffle, 3, cursor),
            "extractvalue" => {
                let (ty, value) = self.type_and_value(cursor)?;
                let formula = Formula::Field(cursor.number()? as usize);
                Some(calculation(formula, &ty, [value]))
            }
            "insertvalue" => self.of_typed(Formula::SetField, 2, cursor),
            _ => None,
        }
    }

    /// What follows `fcmp condition`.
    pub(super) fn float_comparison(
        &mut self,
        condition: &str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        self.of_two(Formula::CompareFloats(comparison(condition)?), cursor)
    }

    /// `float %a, %b`
    fn of_two(&mut self, formula: Formula, cursor: &mut Cursor<'a>) -> Option<Operation<'a>> {
        let (ty, first) = self.type_and_value(cursor)?;
        let operands = [first, self.second_operand(cursor)?];
        Some(calculation(formula, &ty, operands))
    }

    /// So many operands, each with its type.
    fn of_typed(
        &mut self,
        formula: Formula,
        count: usize,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        let mut operands = Vec::new();
        for _ in 0..count {
            let (ty, value) = self.type_and_value(cursor)?;
            operands.push(TypedOperand { ty, value });
        }
        Some(Operation::Calculation(Calculation { formula, operands }))
    }
}

/// A calculation whose operands all have one type.
pub(super) fn calculation<'a>(
    formula: Formula,
    ty: &Rc<Type>,
    values: impl IntoIterator<Item = Operand<'a>>,
) -> Operation<'a> {
    let typed = values.into_iter().map(|value| TypedOperand {
        ty: ty.clone(),
        value,
    });
    Operation::Calculation(Calculation {
        formula,
        operands: typed.collect(),
    })
}

fn operator(opcode: &str) -> Option<FloatOperator> {
    Some(match opcode {
        "fadd" => FloatOperator::Add,
        "fsub" => FloatOperator::Subtract,
        "fmul" => FloatOperator::Multiply,
        "fdiv" => FloatOperator::Divide,
        "frem" => FloatOperator::Remainder,
        _ => return None,
    })
}

fn conversion(opcode: &str) -> Option<FloatConversion> {
    Some(match opcode {
        "fptrunc" | "fpext" => FloatConversion::Resize,
        "fptosi" => FloatConversion::ToInteger { is_signed: true },
        "fptoui" => FloatConversion::ToInteger { is_signed: false },
        "sitofp" => FloatConversion::FromInteger { is_signed: true },
        "uitofp" => FloatConversion::FromInteger { is_signed: false },
        _ => return None,
    })
}

/// The first letter says whether it holds only for ordered operands, or for unordered ones too.
fn comparison(condition: &str) -> Option<FloatComparison> {
    let (if_less, if_equal, if_greater) = match condition {
        "oeq" | "ueq" => (false, true, false),
        "one" | "une" => (true, false, true),
        "olt" | "ult" => (true, false, false),
        "ole" | "ule" => (true, true, false),
        "ogt" | "ugt" => (false, false, true),
        "oge" | "uge" => (false, true, true),
        "ord" => (true, true, true),
        "uno" => (false, false, false),
        _ => return None,
    };
    Some(FloatComparison {
        if_less,
        if_equal,
        if_greater,
        if_unordered: condition.starts_with('u'),
    })
}
