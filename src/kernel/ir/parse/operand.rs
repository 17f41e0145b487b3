//! Parses the types and values that instructions take, and skips the attributes around them.

use std::rc::Rc;

use half::f16;

use super::{Parser, Purpose};
use crate::kernel::ir::cursor::Cursor;
use crate::kernel::ir::debug::unquote;
use crate::kernel::ir::types::{Type, begins_type};
use crate::kernel::ir::{Address, Operand};

/// How deeply constant expressions may nest.
const MAX_NESTING: usize = 32;

impl<'a> Parser<'_, 'a> {
    /// A type, after any flags and attributes.
    pub(super) fn ty(&self, cursor: &mut Cursor<'a>) -> Option<Rc<Type>> {
        while !begins_type(cursor.peek()) {
            match cursor.next() {
                "" => return None,
                "(" => cursor.close_bracket()?,
                _ => {}
            }
        }
        self.module.types.parse(cursor)
    }

    /// `i32 %x`, and the comma after it.
    pub(super) fn type_and_value(
        &mut self,
        cursor: &mut Cursor<'a>,
    ) -> Option<(Rc<Type>, Operand<'a>)> {
        let ty = self.ty(cursor)?;
        let value = self.operand(cursor)?;
        cursor.eat(",");
        Some((ty, value))
    }

    /// `type_and_value`, where the type does not matter.
    pub(super) fn typed_value(&mut self, cursor: &mut Cursor<'a>) -> Option<Operand<'a>> {
        let (_, value) = self.type_and_value(cursor)?;
        Some(value)
    }

    /// A value of the same type as the one before it. Only a constant expression repeats the type.
    pub(super) fn second_operand(&mut self, cursor: &mut Cursor<'a>) -> Option<Operand<'a>> {
        if self.nesting > 0 {
            self.typed_value(cursor)
        } else {
            self.operand(cursor)
        }
    }

    /// A value, after any attributes.
    pub(super) fn operand(&mut self, cursor: &mut Cursor<'a>) -> Option<Operand<'a>> {
        if self.nesting >= MAX_NESTING {
            return None;
        }
        loop {
            let token = cursor.next();
            match token {
                "" | "," | ")" => return None,
                "true" => return Some(Operand::Integer(1)),
                "false" | "null" => return Some(Operand::Integer(0)),
                "undef" | "poison" | "zeroinitializer" => return Some(Operand::Zero),
                _ if begins_compound_constant(token) => {
                    self.nesting += 1;
                    let value = self.compound_constant(token, cursor);
                    self.nesting -= 1;
                    return value;
                }
                _ if token.starts_with("c\"") => return Some(Operand::Bytes(unquote(token))),
                _ if token.starts_with('%') => {
                    return Some(Operand::Register(self.register(token)));
                }
                _ if token.starts_with('@') => return Some(self.global(token)),
                _ if token.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
                    return Some(number(token).unwrap_or(Operand::Unknown));
                }
                // The rest are attributes, such as `noundef`, `align 4` and `byval(%struct.s)`.
                "align" => {
                    let _alignment = cursor.next();
                }
                "(" => cursor.close_bracket()?,
                _ => {}
            }
        }
    }

    /// The operands of a `getelementptr` whose result is called `name`.
    pub(super) fn address(
        &mut self,
        name: &'a str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Address<'a>> {
        let pointee = self.ty(cursor)?;
        cursor.expect(",")?;
        let base = self.typed_value(cursor)?;
        let mut indices = Vec::new();
        let mut index_bits = Vec::new();
        while begins_type(cursor.peek()) {
            let (ty, index) = self.type_and_value(cursor)?;
            indices.push(index);
            index_bits.push(ty.bits());
        }
        Some(Address {
            pointee,
            base,
            indices,
            index_bits,
            name,
        })
    }

    /// A constant that holds others: a list in brackets, or `opcode (…)`.
    fn compound_constant(&mut self, first: &str, cursor: &mut Cursor<'a>) -> Option<Operand<'a>> {
        match first {
            "<" if cursor.eat("{") => {
                let packed_struct = self.elements(cursor, "}")?;
                cursor.expect(">")?;
                Some(packed_struct)
            }
            "<" => self.elements(cursor, ">"),
            "[" => self.elements(cursor, "]"),
            "{" => self.elements(cursor, "}"),
            opcode => self.constant_expression(opcode, cursor),
        }
    }

    fn elements(&mut self, cursor: &mut Cursor<'a>, closing: &str) -> Option<Operand<'a>> {
        let mut elements = Vec::new();
        while !cursor.eat(closing) {
            elements.push(self.typed_value(cursor)?);
        }
        Some(Operand::Elements(elements))
    }

    fn constant_expression(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operand<'a>> {
        let first_word = cursor.peek();
        cursor.skip_past("(")?;
        let constant = match opcode {
            "getelementptr" => Operand::Address(Box::new(self.address("", cursor)?)),
            // Clang 14 also writes `as_uchar4(1)` as a cast, which does change the value's form.
            "bitcast" | "addrspacecast" if self.is_at_pointer(*cursor) => {
                self.typed_value(cursor)?
            }
            "splat" => Operand::Splat(Box::new(self.typed_value(cursor)?)),
            "icmp" => Operand::Computed(Box::new(self.comparison(first_word, cursor)?)),
            "fcmp" => Operand::Computed(Box::new(self.float_comparison(first_word, cursor)?)),
            _ => Operand::Computed(Box::new(self.operation(opcode, "", cursor)?)),
        };
        cursor.close_bracket()?;
        Some(constant)
    }

    /// Whether a pointer's type is next. Clang 14 writes a function's as `void (i32)*`.
    fn is_at_pointer(&self, mut cursor: Cursor<'a>) -> bool {
        self.ty(&mut cursor).is_some_and(|ty| ty.is_pointer()) || cursor.peek() == "("
    }

    /// `@name`, which is unknown if it names a function. Only a block holds a function's address,
    /// and clang calls that function by its name, so for an execution null will do.
    fn global(&mut self, symbol: &str) -> Operand<'a> {
        let Some(&index) = self.module.global_indices.get(symbol) else {
            return match self.purpose {
                Purpose::Analysis => Operand::Unknown,
                Purpose::Execution => Operand::Zero,
            };
        };
        self.body.globals.insert(index);
        Operand::Global(index)
    }
}

/// Clang 14 folds any operation on an address into a constant, and later ones ever fewer.
#[rustfmt::skip]
fn begins_compound_constant(token: &str) -> bool {
    matches!(
        token,
        "<" | "[" | "{" | "getelementptr" | "splat" | "select" | "icmp" | "fcmp"
            | "bitcast" | "addrspacecast" | "ptrtoint" | "ptrtoaddr" | "inttoptr"
            | "trunc" | "zext" | "sext" | "fptrunc" | "fpext"
            | "sitofp" | "uitofp" | "fptosi" | "fptoui"
            | "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem"
            | "shl" | "lshr" | "ashr" | "and" | "or" | "xor"
            | "fneg" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem"
            | "extractelement" | "insertelement" | "shufflevector"
    )
}

/// LLVM writes a float in decimal, or as the bits of a double, or after `0xH` as those of a half.
fn number(token: &str) -> Option<Operand<'static>> {
    if let Ok(integer) = token.parse() {
        return Some(Operand::Integer(integer));
    }
    if let Ok(integer) = token.parse::<i128>() {
        let words = [integer as u64, (integer >> 64) as u64];
        return Some(Operand::WideInteger(words));
    }
    let float = if let Some(digits) = token.strip_prefix("0xH") {
        f16::from_bits(u16::from_str_radix(digits, 16).ok()?).to_f64()
    } else if let Some(digits) = token.strip_prefix("0x") {
        f64::from_bits(u64::from_str_radix(digits, 16).ok()?)
    } else if token.contains('.') {
        token.parse().ok()?
    } else {
        return None;
    };
    Some(Operand::Float(float))
}
