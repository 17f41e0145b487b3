//! The atomic functions of OpenCL C 1.2, and those of C11.
//!
//! Each is indivisible and takes effect at once, which every order and scope allows, so those
//! arguments are not read. A weak exchange never fails without cause.

use std::slice::from_ref;

use super::BuiltinCall;
use super::combine::Combiner;
use crate::kernel::builtins::{AtomicOperation, AtomicUpdate};
use crate::kernel::event::Direction;
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::group::{At, POINTER_WORDS, Pointer};
use crate::kernel::execute::incident::Usage;
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::memory::{Atomic, Shape};
use crate::kernel::execute::plan::Value;

/// The object of one call.
#[derive(Clone, Copy)]
struct Target {
    pointer: Pointer<Value>,
    /// 4 or 8 bytes.
    size: u64,
    is_result_used: bool,
}

/// What becomes of the word in memory.
#[derive(Clone, Copy)]
enum Change {
    Keep,
    Replace(Value),
    ReplaceIfEqual { expected: Value, new: Value },
    Combine(Combiner, Value),
}

pub fn expand(operation: AtomicOperation, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let scalar = call.type_of_first().filter(|scalar| scalar.bytes() >= 4)?;
    let target = Target {
        pointer: call.pointer(0)?,
        size: scalar.bytes().into(),
        is_result_used: call.is_result_used,
    };
    let update = match operation {
        AtomicOperation::Load => return Some(target.apply(Change::Keep, emit).into()),
        AtomicOperation::CompareExchange => return compare_exchange(target, call, emit),
        AtomicOperation::Update(update) => update,
    };
    let combine = |combination, operand| {
        let combiner = Combiner {
            combination,
            scalar,
        };
        Change::Combine(combiner, operand)
    };
    let change = match update {
        AtomicUpdate::Initialise => {
            emit.store(target.pointer, target.shape(), &[call.scalar(1)?]);
            return Some(Term::default());
        }
        AtomicUpdate::Exchange => Change::Replace(call.scalar(1)?),
        AtomicUpdate::ExchangeIfEqual => Change::ReplaceIfEqual {
            expected: call.scalar(1)?,
            new: call.scalar(2)?,
        },
        AtomicUpdate::Combine(combination) => combine(combination, call.scalar(1)?),
        AtomicUpdate::Count(combination) => combine(combination, Value::Constant(1)),
        AtomicUpdate::SetFlag => Change::Replace(Value::Constant(1)),
        AtomicUpdate::ClearFlag => Change::Replace(Value::Constant(0)),
        AtomicUpdate::Unknown => return None,
    };
    let mut old = target.apply(change, emit);
    if update == AtomicUpdate::SetFlag {
        old = emit.compute(Computation::unary(|flag: bool| flag).within(1), &[old]);
    }
    let is_void = call.returns.size == 0;
    Some(if is_void { Term::default() } else { old.into() })
}

/// `(object, expected, new)`. Where it fails, it stores what it found through the second pointer.
fn compare_exchange(mut target: Target, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let (home_of_expected, new) = (call.pointer(1)?, call.scalar(2)?);
    let shape = target.shape();
    let expected = emit.load(home_of_expected, shape).scalar()?;
    // A kernel that ignores the result may still read what was found.
    target.is_result_used = true;
    let found = target.apply(Change::ReplaceIfEqual { expected, new }, emit);
    let equality = Computation::binary(|found: u64, expected: u64| found == expected);
    let equality = equality.spreading(Spread::Equality).within(1);
    let has_succeeded = emit.compute(equality, &[found, expected]);

    let inputs = [&home_of_expected.words()[..], &[found, has_succeeded]].concat();
    emit.run(&inputs, 0, move |group, at, inputs, _| {
        let (found, has_succeeded) = (inputs[POINTER_WORDS], inputs[POINTER_WORDS + 1]);
        let lanes = &at.lanes.filtered(|lane| has_succeeded.get(lane) == 0);
        if lanes.is_empty() {
            return Ok(());
        }
        let failed = At { lanes, ..at };
        group.store(failed, Pointer::of(inputs), shape, from_ref(&found))
    });
    Some(has_succeeded.into())
}

impl Target {
    fn shape(self) -> Shape {
        Shape::new(self.size, 1, self.size)
    }

    /// Gives the word that the object held.
    fn apply(self, change: Change, emit: &mut Emitter) -> Value {
        let unused = Value::Constant(0);
        let (operands, direction) = match change {
            Change::Keep => ([unused; 2], Direction::Read),
            Change::Replace(new) | Change::Combine(_, new) => ([new, unused], Direction::Write),
            Change::ReplaceIfEqual { expected, new } => ([new, expected], Direction::Write),
        };
        let inputs = [&self.pointer.words()[..], &operands].concat();
        emit.ask(&inputs, move |group, at, inputs, outputs| {
            let (operand, expected) = (inputs[POINTER_WORDS], inputs[POINTER_WORDS + 1]);
            group.require_set(at, expected, Usage::Branch);
            let update = |lane: usize, old: u64| match change {
                Change::Keep => None,
                Change::ReplaceIfEqual { .. } if old != expected.get(lane) => None,
                Change::Replace(_) | Change::ReplaceIfEqual { .. } => Some(operand.get(lane)),
                Change::Combine(combiner, _) => Some(combiner.of(old, operand.get(lane))),
            };
            let kind = Atomic {
                direction,
                is_result_used: self.is_result_used,
                depends_on_old: !matches!(change, Change::Replace(_)),
                operand: (direction == Direction::Write).then_some(operand),
            };
            let access = group.access(at, Pointer::of(inputs), self.size, self.size, direction);
            let (memory, incidents) = (&mut group.memory, &mut group.incidents);
            memory.atomic(access, kind, &update, &mut outputs[0], incidents)
        })
    }
}
