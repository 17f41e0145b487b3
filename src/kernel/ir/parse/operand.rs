//! Parses the types and values that instructions take, and skips the attributes around them.

use std::rc::Rc;

use super::Parser;
use crate::kernel::ir::cursor::Cursor;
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
                "undef" | "poison" | "zeroinitializer" => return Some(Operand::Unknown),
                "<" | "[" | "{" => {
                    cursor.close_bracket()?;
                    return Some(Operand::Unknown);
                }
                "getelementptr" | "bitcast" | "addrspacecast" | "ptrtoint" | "inttoptr"
                | "splat" | "add" | "sub" | "and" | "icmp" | "trunc" | "zext" | "select"
                | "sext" | "or" | "xor" | "mul" | "urem" | "srem" | "shl" | "lshr" => {
                    self.nesting += 1;
                    let value = self.constant_expression(token, cursor);
                    self.nesting -= 1;
                    return value;
                }
                _ if token.starts_with('%') => {
                    return Some(Operand::Register(self.register(token)));
                }
                _ if token.starts_with('@') => return Some(self.global(token)),
                _ if token.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
                    return Some(token.parse().map_or(Operand::Unknown, Operand::Integer));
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
        while begins_type(cursor.peek()) {
            indices.push(self.typed_value(cursor)?);
        }
        Some(Address {
            pointee,
            base,
            indices,
            name,
        })
    }

    /// `opcode (…)` in the place of a value. Only addresses are kept.
    fn constant_expression(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operand<'a>> {
        cursor.skip_past("(")?;
        match opcode {
            "getelementptr" => {
                let address = self.address("", cursor)?;
                cursor.expect(")")?;
                Some(Operand::Address(Box::new(address)))
            }
            "bitcast" | "addrspacecast" => {
                let value = self.typed_value(cursor)?;
                cursor.close_bracket()?;
                Some(value)
            }
            _ => {
                let start = *cursor;
                cursor.close_bracket()?;
                let inside = cursor.taken_since(start);
                if opcode == "ptrtoint" || inside.contains("ptrtoint") {
                    return Some(Operand::FromAddresses(self.globals_in(Cursor(inside))));
                }
                Some(Operand::Unknown)
            }
        }
    }

    fn globals_in(&mut self, mut text: Cursor<'a>) -> Vec<Operand<'a>> {
        let tokens = std::iter::repeat_with(|| text.next()).take_while(|token| !token.is_empty());
        let symbols = tokens.filter(|token| token.starts_with('@'));
        symbols.map(|symbol| self.global(symbol)).collect()
    }

    /// `@name`, which is unknown if it names a function.
    fn global(&mut self, symbol: &str) -> Operand<'a> {
        let Some(&index) = self.module.global_indices.get(symbol) else {
            return Operand::Unknown;
        };
        self.body.globals.insert(index);
        Operand::Global(index)
    }
}
