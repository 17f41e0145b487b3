//! Parses LLVM's atomic instructions, which clang makes of `__sync_*` and its kin. Each becomes a
//! call of the built-in of OpenCL C that does the same, so an engine needs nothing more for them.

use std::rc::Rc;

use super::Parser;
use super::calculation::calculation;
use crate::kernel::builtins::External;
use crate::kernel::ir::cursor::Cursor;
use crate::kernel::ir::types::{Shape, Type};
use crate::kernel::ir::{
    Argument, Call, Callee, Comparison, Formula, Operand, Operation, Predicate,
};

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`
const ALL_FENCES: i64 = 3;

/// The mangled names of a built-in for objects of 4 and of 8 bytes, which have these two types.
macro_rules! overloads {
    ($name:literal, $narrow:literal, $wide:literal) => {
        [
            concat!("_Z", $name, "P", $narrow),
            concat!("_Z", $name, "P", $wide),
        ]
    };
}

type Overloads = [&'static str; 2];

/// By the operations of `atomicrmw`.
const UPDATES: [(&str, Overloads); 14] = [
    ("xchg", overloads!("9atom_xchg", "j", "m")),
    ("add", overloads!("8atom_add", "j", "m")),
    ("sub", overloads!("8atom_sub", "j", "m")),
    ("and", overloads!("8atom_and", "j", "m")),
    ("or", overloads!("7atom_or", "j", "m")),
    ("xor", overloads!("8atom_xor", "j", "m")),
    ("min", overloads!("8atom_min", "i", "l")),
    ("max", overloads!("8atom_max", "i", "l")),
    ("umin", overloads!("8atom_min", "j", "m")),
    ("umax", overloads!("8atom_max", "j", "m")),
    ("fadd", overloads!("16atomic_fetch_add", "f", "d")),
    ("fsub", overloads!("16atomic_fetch_sub", "f", "d")),
    ("fmin", overloads!("16atomic_fetch_min", "f", "d")),
    ("fmax", overloads!("16atomic_fetch_max", "f", "d")),
];
const COMPARE_EXCHANGE: Overloads = overloads!("12atom_cmpxchg", "j", "m");
const LOAD: Overloads = overloads!("11atomic_load", "j", "m");
const STORE: Overloads = overloads!("12atomic_store", "j", "m");

impl<'a> Parser<'_, 'a> {
    /// What follows `%name = opcode`. `None` for any other instruction, and for an atomic one that
    /// no built-in matches.
    pub(super) fn atomic_operation(
        &mut self,
        opcode: &str,
        name: &'a str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        match opcode {
            "atomicrmw" => {
                cursor.eat("volatile");
                let operation = cursor.next();
                let (_, symbols) = UPDATES.iter().find(|(known, _)| *known == operation)?;
                let arguments = vec![self.argument(cursor)?, self.argument(cursor)?];
                let ty = arguments[1].ty.clone();
                Some(call(overload_for(&ty, symbols)?, ty, arguments))
            }
            // Its result is a pair, whose register here holds only the old value.
            "cmpxchg" => {
                let object = self.argument(cursor)?;
                self.expected_values.insert(name, *cursor);
                let arguments = vec![object, self.argument(cursor)?, self.argument(cursor)?];
                let ty = arguments[1].ty.clone();
                Some(call(overload_for(&ty, &COMPARE_EXCHANGE)?, ty, arguments))
            }
            "load" => {
                let ty = self.ty(cursor)?;
                let arguments = vec![self.argument(cursor)?];
                Some(call(overload_for(&ty, &LOAD)?, ty, arguments))
            }
            "store" => {
                let (value, object) = (self.argument(cursor)?, self.argument(cursor)?);
                let symbol = overload_for(&value.ty, &STORE)?;
                Some(call(symbol, self.type_named("void")?, vec![object, value]))
            }
            "fence" => {
                let flags = Argument {
                    value: Operand::Integer(ALL_FENCES),
                    ty: self.type_named("i32")?,
                    align: 1,
                };
                Some(call("_Z9mem_fencej", self.type_named("void")?, vec![flags]))
            }
            _ => None,
        }
    }

    /// What follows `extractvalue`, if that takes a part of what `cmpxchg` gave.
    pub(super) fn part_of_exchange(&mut self, mut cursor: Cursor<'a>) -> Option<Operation<'a>> {
        let _pair = self.ty(&mut cursor)?;
        let name = cursor.peek().strip_prefix('%')?;
        let mut expected = *self.expected_values.get(name)?;
        let (ty, expected) = self.type_and_value(&mut expected)?;
        let old = self.operand(&mut cursor)?;
        cursor.expect(",")?;
        if cursor.number()? == 0 {
            return Some(calculation(Formula::Freeze, &ty, [old]));
        }
        let comparison = Comparison {
            predicate: Predicate::Equal,
            is_signed: false,
            bits: ty.bits(),
        };
        Some(Operation::Compare {
            comparison,
            operands: [old, expected],
        })
    }

    fn type_named(&self, name: &'static str) -> Option<Rc<Type>> {
        self.ty(&mut Cursor(name))
    }
}

/// Whether the instruction is one for `atomic_operation`. The cursor stands after the opcode.
pub(super) fn is_atomic(opcode: &str, cursor: Cursor) -> bool {
    matches!(opcode, "atomicrmw" | "cmpxchg" | "fence") || cursor.peek() == "atomic"
}

fn overload_for(ty: &Type, [narrow, wide]: &Overloads) -> Option<&'static str> {
    match (&ty.shape, ty.size) {
        (Shape::Integer { .. } | Shape::Float, 4) => Some(narrow),
        (Shape::Integer { .. } | Shape::Float, 8) => Some(wide),
        _ => None,
    }
}

fn call<'a>(symbol: &'a str, returns: Rc<Type>, arguments: Vec<Argument<'a>>) -> Operation<'a> {
    Operation::Call(Call {
        callee: Callee::External(External::identify(symbol)),
        returns,
        arguments,
    })
}
