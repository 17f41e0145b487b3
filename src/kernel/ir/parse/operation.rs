//! Parses the instructions that do not end a block.

use super::calculation::calculation;
use super::{Parser, Purpose};
use crate::kernel::builtins::External;
use crate::kernel::ir::cursor::Cursor;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{
    Argument, Call, Callee, Cast, Comparison, Conversion, Formula, Incoming, MemoryOperand,
    Operation, Operator, Predicate,
};

impl<'a> Parser<'_, 'a> {
    /// What follows `%name = opcode`. `None` for an opcode that is not known.
    pub(super) fn operation(
        &mut self,
        opcode: &str,
        name: &'a str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        if let Some(operator) = operator(opcode) {
            return self.arithmetic(operator, cursor);
        }
        if let Some(conversion) = conversion(opcode) {
            return self.cast(conversion, cursor);
        }
        Some(match opcode {
            "alloca" => Operation::Alloca {
                ty: self.ty(cursor)?,
                align: cursor.alignment_after("align "),
            },
            "load" => Operation::Load(MemoryOperand {
                ty: self.ty(cursor)?,
                address: self.typed_value(cursor)?,
                align: cursor.alignment_after("align "),
            }),
            "store" => {
                let (ty, value) = self.type_and_value(cursor)?;
                let address = self.typed_value(cursor)?;
                let align = cursor.alignment_after("align ");
                let to = MemoryOperand { ty, address, align };
                Operation::Store { value, to }
            }
            "getelementptr" => Operation::Address(self.address(name, cursor)?),
            "icmp" => {
                cursor.eat("samesign");
                self.comparison(cursor.next(), cursor)?
            }
            "select" => {
                let condition = self.typed_value(cursor)?;
                let (ty, if_true) = self.type_and_value(cursor)?;
                let operands = [condition, if_true, self.typed_value(cursor)?];
                Operation::Select { ty, operands }
            }
            "phi" => Operation::Phi {
                ty: self.ty(cursor)?,
                sources: self.sources_of_phi(cursor)?,
            },
            "call" | "tail" | "notail" => Operation::Call(self.call(cursor)?),
            _ => self.float_or_vector_operation(opcode, cursor)?,
        })
    }

    fn arithmetic(&mut self, operator: Operator, cursor: &mut Cursor<'a>) -> Option<Operation<'a>> {
        let (ty, first) = self.type_and_value(cursor)?;
        let operands = [first, self.second_operand(cursor)?];
        if !ty.is_integer() {
            return Some(calculation(Formula::Integers(operator), &ty, operands));
        }
        Some(Operation::Arithmetic {
            operator,
            bits: ty.bits(),
            operands,
        })
    }

    fn cast(&mut self, conversion: Conversion, cursor: &mut Cursor<'a>) -> Option<Operation<'a>> {
        let (from, operand) = self.type_and_value(cursor)?;
        let to = self.ty(cursor)?;
        let is_kept = |ty: &Type| ty.is_integer() || ty.is_pointer();
        if !is_kept(&from) || !is_kept(&to) {
            let formula = Formula::Cast { conversion, to };
            return Some(calculation(formula, &from, [operand]));
        }
        let cast = Cast {
            conversion,
            from_bits: from.bits(),
            to_bits: to.bits(),
        };
        Some(Operation::Cast { cast, operand })
    }

    /// What follows `icmp condition`.
    pub(super) fn comparison(
        &mut self,
        condition: &str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        let predicate = match condition {
            "eq" => Predicate::Equal,
            "ne" => Predicate::Unequal,
            "slt" | "ult" => Predicate::Less,
            "sle" | "ule" => Predicate::AtMost,
            "sgt" | "ugt" => Predicate::Greater,
            "sge" | "uge" => Predicate::AtLeast,
            _ => return None,
        };
        let (ty, first) = self.type_and_value(cursor)?;
        let operands = [first, self.second_operand(cursor)?];
        let comparison = Comparison {
            predicate,
            is_signed: !condition.starts_with('u'),
            bits: ty.element().bits(),
        };
        if ty.is_vector() || ty.is_wide_integer() {
            let formula = Formula::CompareIntegers(comparison);
            return Some(calculation(formula, &ty, operands));
        }
        Some(Operation::Compare {
            comparison,
            operands,
        })
    }

    /// `[ %a, %then ], [ 0, %else ]`
    fn sources_of_phi(&mut self, cursor: &mut Cursor<'a>) -> Option<Vec<Incoming<'a>>> {
        let mut sources = Vec::new();
        while cursor.eat("[") {
            let value = self.operand(cursor)?;
            cursor.expect(",")?;
            let from = self.label(cursor)?;
            cursor.expect("]")?;
            cursor.eat(",");
            sources.push(Incoming { from, value });
        }
        sources.sort_by_key(|source| source.from);
        Some(sources)
    }

    fn call(&mut self, cursor: &mut Cursor<'a>) -> Option<Call<'a>> {
        let returns = self.ty(cursor)?;
        // A variadic function such as printf has its parameters' types here.
        if cursor.eat("(") {
            cursor.close_bracket()?;
        }
        let symbol = self.callee(cursor)?;
        let name = symbol.strip_prefix('@')?;
        cursor.expect("(")?;
        let mut arguments = Vec::new();
        while !cursor.eat(")") {
            arguments.push(self.argument(cursor)?);
        }
        let callee = match self.module.function_ids.get(symbol) {
            Some(&function) => {
                self.body.callees.insert(function);
                Callee::Defined(function)
            }
            None => Callee::External(External::identify(name)),
        };
        Some(Call {
            callee,
            returns,
            arguments,
        })
    }

    /// Clang 14 casts a function that is called as one of another type.
    fn callee(&self, cursor: &mut Cursor<'a>) -> Option<&'a str> {
        let mut symbol = cursor.next();
        if self.purpose == Purpose::Analysis {
            return Some(symbol);
        }
        if symbol == "bitcast" {
            cursor.expect("(")?;
            let start = *cursor;
            cursor.close_bracket()?;
            let cast = cursor.taken_since(start);
            symbol = Cursor(&cast[cast.find('@')?..]).next();
        }
        Some(self.module.behind_alias(symbol))
    }

    /// `ptr align 4 %p`, and the comma after it.
    pub(super) fn argument(&mut self, cursor: &mut Cursor<'a>) -> Option<Argument<'a>> {
        let start = *cursor;
        let (ty, value) = self.type_and_value(cursor)?;
        let align = Cursor(cursor.taken_since(start)).alignment_after(" align ");
        Some(Argument { value, ty, align })
    }
}

fn operator(opcode: &str) -> Option<Operator> {
    Some(match opcode {
        "add" => Operator::Add,
        "sub" => Operator::Subtract,
        "mul" => Operator::Multiply,
        "sdiv" => Operator::Divide { is_signed: true },
        "udiv" => Operator::Divide { is_signed: false },
        "srem" => Operator::Remainder { is_signed: true },
        "urem" => Operator::Remainder { is_signed: false },
        "shl" => Operator::ShiftLeft,
        "ashr" => Operator::ShiftRight { is_signed: true },
        "lshr" => Operator::ShiftRight { is_signed: false },
        "and" => Operator::And,
        "or" => Operator::Or,
        "xor" => Operator::Xor,
        _ => return None,
    })
}

fn conversion(opcode: &str) -> Option<Conversion> {
    Some(match opcode {
        "bitcast" | "addrspacecast" | "inttoptr" => Conversion::Reinterpret,
        "trunc" => Conversion::Truncate,
        "zext" => Conversion::ZeroExtend,
        "sext" => Conversion::SignExtend,
        "ptrtoint" | "ptrtoaddr" => Conversion::PointerToInteger,
        _ => return None,
    })
}
