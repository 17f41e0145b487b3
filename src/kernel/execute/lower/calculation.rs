//! Lowers the operations on floats and vectors. Taking vectors apart and putting them together
//! costs no step, since each element is a word of its own.

use super::function::Lowerer;
use super::term::{bits_of, words_in};
use super::{Emitter, Lowering, Term, arithmetic, bits, unreadable, unsupported, wide};
use crate::kernel::execute::compute::Computation;
use crate::kernel::execute::plan::Value;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{Calculation, Conversion, Formula, Operand};

impl<'a> Lowerer<'_, '_, 'a> {
    pub(super) fn calculation(&mut self, calculation: &Calculation<'a>) -> Lowering<Term> {
        if let Formula::Unread(line) = &calculation.formula {
            return Err(unreadable(line));
        }
        if let (Formula::Field(number), [whole]) = (&calculation.formula, &calculation.operands[..])
            && let Operand::Register(register) = whole.value
            && let Some(field) = self.term_of_register(register)?.words.get(*number)
        {
            return Ok((*field).into());
        }
        let mut terms = Vec::new();
        for operand in &calculation.operands {
            terms.push(self.term(&operand.value, &operand.ty)?);
        }
        let from = &calculation.operands[0].ty;
        if let Some(result) = wide::calculate(&calculation.formula, from, &terms, &mut self.emit) {
            return Ok(result);
        }
        let bits = bits_of(from);
        let emit = &mut self.emit;
        let mut for_each = |make: &dyn Fn() -> Computation| elementwise(emit, &terms, make);
        match (&calculation.formula, &terms[..]) {
            (Formula::Integers(operator), _) => for_each(&|| arithmetic::integers(*operator, bits)),
            (Formula::Floats(operator), _) => for_each(&|| arithmetic::floats(*operator, bits)),
            (Formula::Negate, _) => for_each(&|| arithmetic::negate(bits)),
            (Formula::CompareIntegers(test), _) => {
                for_each(&|| arithmetic::compare_integers(*test))
            }
            (Formula::CompareFloats(test), _) => {
                for_each(&|| arithmetic::compare_floats(*test, bits))
            }
            (Formula::Convert { conversion, to }, _) => {
                for_each(&|| arithmetic::convert(*conversion, bits, bits_of(to)))
            }
            (Formula::Cast { conversion, to }, [term]) => {
                cast_vector(&mut self.emit, term, *conversion, bits, to)
            }
            (Formula::Freeze, [term]) => Ok(term.clone()),
            (Formula::Extract, [vector, index]) => {
                Ok(extract(&mut self.emit, &vector.words, scalar(index)?).into())
            }
            (Formula::Insert, [vector, element, index]) => Ok(insert(
                &mut self.emit,
                vector,
                scalar(element)?,
                scalar(index)?,
            )),
            (Formula::Shuffle, [first, second, indices]) => {
                let both = [&first.words[..], &second.words[..]].concat();
                let indices = indices.words.iter();
                Ok(indices
                    .map(|index| extract(&mut self.emit, &both, *index))
                    .collect())
            }
            _ => Err(unsupported("an operation on a struct in a register")),
        }
    }
}

pub(super) fn scalar(term: &Term) -> Lowering<Value> {
    term.scalar()
        .ok_or_else(|| unsupported("a vector or a pointer in the place of a scalar"))
}

/// The terms have one type.
fn elementwise(
    emit: &mut Emitter,
    terms: &[Term],
    make: &dyn Fn() -> Computation,
) -> Lowering<Term> {
    let mut result = Term::default();
    for index in 0..terms[0].words.len() {
        let inputs: Vec<Value> = terms.iter().map(|term| term.words[index]).collect();
        result.words.push(emit.compute(make(), &inputs));
    }
    Ok(result)
}

fn cast_vector(
    emit: &mut Emitter,
    term: &Term,
    conversion: Conversion,
    from_bits: u32,
    to: &Type,
) -> Lowering<Term> {
    words_in(to)?;
    let to_bits = bits_of(to);
    let terms = std::slice::from_ref(term);
    match conversion {
        Conversion::Reinterpret => bits::regroup(emit, term.clone(), from_bits, to_bits),
        Conversion::ZeroExtend => elementwise(emit, terms, &|| arithmetic::truncate(from_bits)),
        Conversion::Truncate => elementwise(emit, terms, &|| arithmetic::truncate(to_bits)),
        Conversion::SignExtend => {
            elementwise(emit, terms, &|| arithmetic::extend_sign(from_bits, to_bits))
        }
        Conversion::PointerToInteger => Err(unsupported("a vector of pointers")),
    }
}

/// An index past the end gives 0.
fn extract(emit: &mut Emitter, elements: &[Value], index: Value) -> Value {
    let mut chosen = Value::Constant(0);
    for (position, element) in elements.iter().enumerate() {
        let is_this = is_index(emit, index, position);
        chosen = emit.choose(is_this, *element, chosen);
    }
    chosen
}

fn insert(emit: &mut Emitter, vector: &Term, element: Value, index: Value) -> Term {
    let mut result = Term::default();
    for (position, old) in vector.words.iter().enumerate() {
        let is_this = is_index(emit, index, position);
        result.words.push(emit.choose(is_this, element, *old));
    }
    result
}

fn is_index(emit: &mut Emitter, index: Value, position: usize) -> Value {
    match index {
        Value::Constant(index) => Value::Constant((index == position as u64).into()),
        Value::Register(_) => {
            let test = Computation::unary(move |index: u64| index == position as u64);
            emit.compute(test, &[index])
        }
    }
}
