//! Operands as terms, and the objects and first contents of globals.

use super::arithmetic::float_word;
use super::function::Lowerer;
use super::term::{bits_of, words_in, words_in_memory};
use super::{Lowering, Term, unsupported};
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::plan::{Home, Object, Room, Value};
use crate::kernel::execute::word::low_bits;
use crate::kernel::ir::debug::present;
use crate::kernel::ir::types::{Shape, Type};
use crate::kernel::ir::{Global, GlobalIndex, Operand};

/// The most bytes of a global that may be other than zero.
const MAX_INITIALISED_BYTES: usize = 256 << 20;
/// How long a chain of globals may be in which each holds the address of the next.
const MAX_CHAIN_OF_GLOBALS: usize = 64;

impl<'a> Lowerer<'_, '_, 'a> {
    /// It has as many words as the type.
    pub(super) fn term(&mut self, operand: &Operand<'a>, ty: &Type) -> Lowering<Term> {
        let count = words_in(ty)?;
        let term = match operand {
            Operand::Zero => std::iter::repeat_n(Value::Constant(0), count).collect(),
            Operand::Integer(_) if ty.is_pointer() => self.untyped_term(operand)?,
            Operand::Integer(value) if ty.is_wide_integer() => {
                let words = [*value, *value >> 63].map(|word| Value::Constant(word as u64));
                words.into_iter().collect()
            }
            Operand::WideInteger(words) => words.iter().copied().map(Value::Constant).collect(),
            Operand::Integer(value) => Value::Constant(*value as u64 & low_bits(ty.bits())).into(),
            Operand::Float(value) => Value::Constant(float_word(*value, bits_of(ty))).into(),
            Operand::Splat(element) => {
                let element = self.term(element, ty.element())?;
                (0..count).flat_map(|_| element.words.clone()).collect()
            }
            Operand::Elements(elements) => {
                let mut vector = Term::default();
                for element in elements {
                    vector.words.extend(self.term(element, ty.element())?.words);
                }
                vector
            }
            _ => self.untyped_term(operand)?,
        };
        if term.words.len() != count {
            return Err(unsupported("a value that does not fit its type"));
        }
        Ok(term)
    }

    /// The one word of an integer of so many bits, or the address of a pointer.
    pub(super) fn word(&mut self, operand: &Operand<'a>, bits: u32) -> Lowering<Value> {
        if let Operand::Integer(value) = operand {
            return Ok(Value::Constant(*value as u64 & low_bits(bits)));
        }
        let first = self.untyped_term(operand)?.words.first().copied();
        first.ok_or_else(|| unsupported("the use of a result that does not exist"))
    }

    /// A register's term, or else a pointer.
    pub(super) fn untyped_term(&mut self, operand: &Operand<'a>) -> Lowering<Term> {
        match operand {
            Operand::Register(register) => self.term_of_register(*register),
            Operand::Integer(_) | Operand::Zero => Ok(Term::address(Value::Constant(0))),
            Operand::Global(index) => {
                let mut term = Term::address(Value::Constant(self.global(*index)?.start()));
                term.pointee = self.planner.module.global(*index).map(|global| global.ty);
                Ok(term)
            }
            Operand::Address(address) => self.address(address),
            Operand::Computed(operation) => self.expression(operation),
            _ => Err(unsupported("a constant of an unknown form")),
        }
    }

    fn global(&mut self, index: GlobalIndex) -> Lowering<ObjectId> {
        if let Some(known) = self.planner.globals.get(&index) {
            return known.clone();
        }
        let global = self.planner.module.global(index);
        let global = global.ok_or_else(|| unsupported("a variable of an unknown type"))?;
        let id = self.planner.add_object(Object {
            home: Home::Nowhere,
            ir_name: global.name.to_owned(),
            declaration: present(global.node),
        })?;
        // Its initialiser may hold its own address.
        self.planner.globals.insert(index, Ok(id));
        self.planner.globals_in_progress += 1;
        let home = self.home_of(&global);
        self.planner.globals_in_progress -= 1;
        match home {
            Ok(home) => self.planner.plan.objects[id.index()].home = home,
            Err(obstacle) => _ = self.planner.globals.insert(index, Err(obstacle)),
        }
        self.planner.globals[&index].clone()
    }

    fn home_of(&mut self, global: &Global<'a>) -> Lowering<Home> {
        let room = Room {
            size: global.ty.size as u64,
            align: global.align as u64,
        };
        if global.is_local() {
            return Ok(Home::Local(room));
        }
        if self.planner.globals_in_progress > MAX_CHAIN_OF_GLOBALS {
            return Err(unsupported("a long chain of pointers among variables"));
        }
        let initialiser = self.planner.module.parse_initialiser(global);
        let initialiser = initialiser.ok_or_else(|| Obstacle::Undefined(global.name.to_owned()))?;
        let mut initial = Vec::new();
        self.write_constant(&initialiser, &global.ty, 0, &mut initial)?;
        initial.truncate(room.size as usize);
        Ok(Home::Program {
            room,
            initial,
            is_constant: global.is_constant(),
        })
    }

    /// `bytes` grows only as far as something is written.
    fn write_constant(
        &mut self,
        constant: &Operand<'a>,
        ty: &Type,
        offset: usize,
        bytes: &mut Vec<u8>,
    ) -> Lowering<()> {
        match (constant, &ty.shape) {
            (Operand::Zero, _) => {}
            (Operand::Bytes(text), _) => write_at(offset, text, bytes)?,
            (Operand::Elements(elements), Shape::Array { element }) => {
                for (index, value) in elements.iter().enumerate() {
                    let offset = offset.saturating_add(index.saturating_mul(element.size as usize));
                    self.write_constant(value, element, offset, bytes)?;
                }
            }
            (Operand::Elements(values), Shape::Struct(fields)) => {
                for (value, field) in values.iter().zip(fields) {
                    let offset = offset.saturating_add(field.offset as usize);
                    self.write_constant(value, &field.ty, offset, bytes)?;
                }
            }
            _ => {
                let (count, size) = words_in_memory(ty);
                let words = self.term(constant, ty)?.words;
                for (index, word) in words.into_iter().take(count).enumerate() {
                    let Value::Constant(word) = word else {
                        return Err(unsupported("an initialiser that is not constant"));
                    };
                    let offset = offset.saturating_add(index * size);
                    write_at(offset, &word.to_le_bytes()[..size], bytes)?;
                }
            }
        }
        Ok(())
    }
}

fn write_at(offset: usize, piece: &[u8], bytes: &mut Vec<u8>) -> Lowering<()> {
    let end = offset.saturating_add(piece.len());
    if end > MAX_INITIALISED_BYTES {
        return Err(Obstacle::OutOfMemory);
    }
    bytes.resize(bytes.len().max(end), 0);
    bytes[offset..end].copy_from_slice(piece);
    Ok(())
}
