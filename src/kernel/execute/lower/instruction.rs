//! Lowers the instructions that do not end a block.

use super::function::{Lowerer, Variable};
use super::pointer::pointer_in;
use super::term::{words_in, words_in_memory};
use super::{Lowering, Term, arithmetic, unsupported};
use crate::kernel::execute::memory::Shape;
use crate::kernel::execute::plan::{RegisterId, Value};
use crate::kernel::ir::types::{self, Type};
use crate::kernel::ir::{
    Cast, Comparison, Conversion, Instruction, MemoryOperand, Operand, Operation,
};

impl<'a> Lowerer<'_, '_, 'a> {
    /// Gives its result, which is empty if it has none.
    pub(super) fn instruction(&mut self, instruction: &Instruction<'a>) -> Lowering<Term> {
        let result = instruction.result;
        match &instruction.operation {
            Operation::Alloca { ty, align } => self.allocate(result, ty, *align),
            Operation::Load(from) => self.load(from),
            Operation::Store { value, to } => self.store(value, to).map(|()| Term::default()),
            Operation::Phi { ty, .. } => {
                let registers = self.registers_of_phi(result, ty)?;
                Ok(registers.iter().map(|phi| self.emit.read(*phi)).collect())
            }
            Operation::Call(call) => self.call(call, self.used.contains(&result)),
            operation => self.expression(operation),
        }
    }

    /// An operation without effects, which may also stand in the place of a constant.
    pub(super) fn expression(&mut self, operation: &Operation<'a>) -> Lowering<Term> {
        match operation {
            Operation::Address(address) => self.address(address),
            Operation::Arithmetic {
                operator,
                bits,
                operands: [a, b],
            } => {
                let inputs = [self.word(a, *bits)?, self.word(b, *bits)?];
                let computation = arithmetic::integers(*operator, *bits);
                Ok(self.emit.compute(computation, &inputs).into())
            }
            Operation::Compare {
                comparison,
                operands,
            } => self.compare(*comparison, operands),
            Operation::Cast { cast, operand } => self.cast(*cast, operand),
            Operation::Select { ty, operands } => self.select(ty, operands),
            Operation::Calculation(calculation) => self.calculation(calculation),
            _ => Err(unsupported("an instruction in the place of a constant")),
        }
    }

    fn load(&mut self, from: &MemoryOperand<'a>) -> Lowering<Term> {
        if let Some(registers) = self.registers_at(&from.address) {
            // The fourth element of a vector of three is padding.
            let mut read = |index: usize| match registers.get(index) {
                Some(register) => self.emit.read(*register),
                None => Value::Constant(0),
            };
            return Ok((0..words_in(&from.ty)?).map(&mut read).collect());
        }
        let address = self.untyped_term(&from.address)?;
        let shape = shape_of(from, &address)?;
        let loaded = self.emit.load(pointer_in(&address)?, shape);
        if from.ty.is_pointer() {
            return Ok(Term::address(loaded.words[0]));
        }
        Ok(loaded)
    }

    fn store(&mut self, value: &Operand<'a>, to: &MemoryOperand<'a>) -> Lowering<()> {
        let term = self.term(value, &to.ty)?;
        if let Some(registers) = self.registers_at(&to.address) {
            self.assign_all(&registers, &term);
            return Ok(());
        }
        let address = self.untyped_term(&to.address)?;
        let shape = shape_of(to, &address)?;
        let values = &term.words[..shape.count.into()];
        self.emit.store(pointer_in(&address)?, shape, values);
        Ok(())
    }

    /// The registers of the variable at this address, if it lives in registers.
    fn registers_at(&self, address: &Operand) -> Option<Vec<RegisterId>> {
        let Operand::Register(register) = address else {
            return None;
        };
        match self.variables.get(register)? {
            Variable::InRegisters { registers, .. } => Some(registers.clone()),
            Variable::InMemory(_) => None,
        }
    }

    fn compare(&mut self, comparison: Comparison, [a, b]: &[Operand<'a>; 2]) -> Lowering<Term> {
        let is_pointer = |operand: &Operand| match operand {
            Operand::Register(register) => self
                .term_of_register(*register)
                .is_ok_and(|term| term.pointer().is_some()),
            _ => false,
        };
        self.planner.plan.inspects_addresses |= is_pointer(a) && is_pointer(b);
        let bits = comparison.bits;
        let inputs = [self.word(a, bits)?, self.word(b, bits)?];
        let test = arithmetic::compare_integers(comparison);
        Ok(self.emit.compute(test, &inputs).into())
    }

    fn cast(&mut self, cast: Cast, operand: &Operand<'a>) -> Lowering<Term> {
        let word = self.word(operand, cast.from_bits)?;
        let computation = match cast.conversion {
            Conversion::Reinterpret if matches!(operand, Operand::Integer(_)) => {
                return Ok(Term::address(word));
            }
            Conversion::Reinterpret => {
                let term = self.untyped_term(operand)?;
                return Ok(term.scalar().map_or(term, Term::address));
            }
            // The bits above are zeros already, but may have been marked as unset.
            Conversion::ZeroExtend => arithmetic::truncate(cast.from_bits),
            Conversion::SignExtend => arithmetic::extend_sign(cast.from_bits, cast.to_bits),
            Conversion::Truncate => arithmetic::truncate(cast.to_bits),
            Conversion::PointerToInteger => {
                self.planner.plan.inspects_addresses = true;
                arithmetic::truncate(cast.to_bits)
            }
        };
        Ok(self.emit.compute(computation, &[word]).into())
    }

    fn select(&mut self, ty: &Type, operands: &[Operand<'a>; 3]) -> Lowering<Term> {
        let [condition, if_true, if_false] = operands;
        let conditions = match condition {
            Operand::Integer(_) => self.word(condition, 1)?.into(),
            _ => self.untyped_term(condition)?,
        };
        let (if_true, if_false) = (self.term(if_true, ty)?, self.term(if_false, ty)?);
        let mut result = Term::default();
        for (index, (yes, no)) in if_true.words.into_iter().zip(if_false.words).enumerate() {
            let condition = conditions.element(index);
            let condition =
                condition.ok_or_else(|| unsupported("a condition that is too short"))?;
            result.words.push(self.emit.choose(condition, yes, no));
        }
        Ok(result)
    }
}

/// Clang lowers an access's alignment to what it can prove, but after a cast a device's compiler may
/// assume the type's own. What is accessed as it was declared, such as a packed field, needs no more
/// than clang states. The rule on alignment excuses the typedefs that ask for less.
fn shape_of(memory: &MemoryOperand, address: &Term) -> Lowering<Shape> {
    let align = match &address.pointee {
        Some(declared) if begins_with(declared, &memory.ty) => memory.align as u64,
        _ => memory.align.max(memory.ty.align) as u64,
    };
    if words_in(&memory.ty)? == 0 || !align.is_power_of_two() {
        return Err(unsupported("an access of no size, or of an odd alignment"));
    }
    let (count, bytes) = words_in_memory(&memory.ty);
    Ok(Shape::new(bytes as u64, count, align))
}

/// Whether the first scalar or vector within a type is laid out as this one is.
fn begins_with(outer: &Type, first: &Type) -> bool {
    match &outer.shape {
        types::Shape::Array { element } => begins_with(element, first),
        types::Shape::Struct(fields) => {
            (fields.first()).is_some_and(|field| begins_with(&field.ty, first))
        }
        _ => outer.size == first.size && outer.element().size == first.element().size,
    }
}
