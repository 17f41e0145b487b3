//! Lowers calls: of the kernel's own functions, of built-ins, and of those with which clang copies
//! and clears structs.

use super::calculation::scalar;
use super::function::Lowerer;
use super::pointer::pointer_in;
use super::term::words_in;
use super::{Lowering, Term, unsupported};
use crate::kernel::builtins::{Builtin, External};
use crate::kernel::event::Direction;
use crate::kernel::execute::group::{At, Group, POINTER_WORDS, Pointer};
use crate::kernel::execute::incident::{Obstacle, Usage};
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::library::{self, BuiltinCall, Given};
use crate::kernel::execute::plan::{Action, Value};
use crate::kernel::execute::register::{Column, Input};
use crate::kernel::ir::types::{MAX_SIZE, Shape};
use crate::kernel::ir::{Call, Callee, FunctionId};

/// Beyond this size, a struct's padding is not worked out, and none of its bytes is reported.
const MAX_BYTES_WITH_KNOWN_PADDING: i64 = 1 << 20;

impl<'a> Lowerer<'_, '_, 'a> {
    pub(super) fn call(&mut self, call: &Call<'a>, is_result_used: bool) -> Lowering<Term> {
        let mut terms = Vec::new();
        for argument in &call.arguments {
            terms.push(self.term(&argument.value, &argument.ty)?);
        }
        match &call.callee {
            Callee::Defined(function) => self.call_function(call, *function, &terms),
            Callee::External(external) if !external.is_standard => {
                Err(Obstacle::Undefined(external.name.to_owned()))
            }
            Callee::External(external) if external.builtin == Builtin::CopyOrFill => {
                self.copy_or_fill(call, &terms).map(|()| Term::default())
            }
            Callee::External(external) => self.call_builtin(call, external, terms, is_result_used),
        }
    }

    fn call_function(
        &mut self,
        call: &Call,
        function: FunctionId,
        terms: &[Term],
    ) -> Lowering<Term> {
        let inputs: Vec<Value> = terms.iter().flat_map(|term| term.words.clone()).collect();
        let action = Action::Call(self.planner.function_index(function));
        Ok(self.emit.step(action, &inputs, words_in(&call.returns)?))
    }

    fn call_builtin(
        &mut self,
        call: &Call,
        external: &External,
        terms: Vec<Term>,
        is_result_used: bool,
    ) -> Lowering<Term> {
        let mut spelt = external.parameters().into_iter();
        let arguments = call.arguments.iter().zip(terms);
        let arguments = arguments.map(|(argument, term)| Given {
            term,
            ty: &argument.ty,
            spelt: spelt.next(),
        });
        let builtin = BuiltinCall {
            external,
            arguments: arguments.collect(),
            returns: &call.returns,
            is_result_used,
        };
        let words = match &call.returns.shape {
            // Only an intrinsic gives a struct in registers, and each field is a scalar.
            Shape::Struct(fields) => fields.len(),
            _ => words_in(&call.returns)?,
        };
        let result = library::expand(&builtin, &mut self.emit);
        let result = result.filter(|result| result.words.len() == words);
        result.ok_or_else(|| Obstacle::UnknownBuiltin(external.name.to_owned()))
    }

    /// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
    fn copy_or_fill(&mut self, call: &Call, terms: &[Term]) -> Lowering<()> {
        let [to, from, size, ..] = terms else {
            return Err(unsupported("a copy with too few arguments"));
        };
        let size = scalar(size)?;
        let aligns = [0, 1].map(|index| (call.arguments[index].align as u64).next_power_of_two());
        match from.scalar() {
            Some(byte) => self.fill(to, byte, size, aligns[0]),
            None => self.copy(to, from, size, aligns),
        }
    }

    pub(super) fn copy(
        &mut self,
        to: &Term,
        from: &Term,
        size: Value,
        [to_align, from_align]: [u64; 2],
    ) -> Lowering<()> {
        let mut types = to.pointee.iter().chain(&from.pointee);
        let ty = types.find(|ty| Value::Constant(ty.size as u64) == size);
        let ty = ty.filter(|ty| ty.size <= MAX_BYTES_WITH_KNOWN_PADDING);
        let padding = ty.map(|ty| self.planner.module.padding(ty));
        let (to, from) = (pointer_in(to)?.words(), pointer_in(from)?.words());
        let inputs = [&[size][..], &to, &from].concat();
        self.emit.run(&inputs, 0, move |group, at, inputs, _| {
            let (size, pointers) = (inputs[0], &inputs[1..]);
            let (to, from) = (
                Pointer::of(pointers),
                Pointer::of(&pointers[POINTER_WORDS..]),
            );
            by_size(group, at, size, |group, at, size| {
                let from = group.access(at, from, size, from_align, Direction::Read);
                let to = group.access(at, to, size, to_align, Direction::Write);
                let incidents = &mut group.incidents;
                group.memory.copy(to, from, padding.as_deref(), incidents)
            })
        });
        Ok(())
    }

    fn fill(&mut self, to: &Term, byte: Value, size: Value, align: u64) -> Lowering<()> {
        let inputs = [&[size, byte][..], &pointer_in(to)?.words()].concat();
        self.emit.run(&inputs, 0, move |group, at, inputs, _| {
            let (size, byte, to) = (inputs[0], inputs[1], Pointer::of(&inputs[2..]));
            by_size(group, at, size, |group, at, size| {
                let to = group.access(at, to, size, align, Direction::Write);
                group.memory.fill(to, byte, &mut group.incidents)
            })
        });
        Ok(())
    }
}

/// Does the work once for each set of work-items that move as many bytes, unless they move none.
fn by_size(
    group: &mut Group,
    at: At,
    size: Input,
    work: impl Fn(&mut Group, At, u64) -> Result<(), Obstacle>,
) -> Result<(), Obstacle> {
    group.require_set(at, size, Usage::Address);
    // No object is as large as the limit, which keeps sums of offsets from overflowing.
    let size_of = |lane| size.get(lane).min(MAX_SIZE as u64);
    let mut serve = |lanes: &Lanes| match size_of(lanes.first()) {
        0 => Ok(()),
        size => work(group, At { lanes, ..at }, size),
    };
    match size.column {
        Column::Same(_) => serve(at.lanes),
        Column::Each(_) => {
            let sets = at.lanes.sorted_by(|lane| size_of(lane) as usize);
            sets.iter().try_for_each(|(_, lanes)| serve(lanes))
        }
    }
}
