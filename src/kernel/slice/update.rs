//! Recognises the two halves of `x[i] += 1`, however it is spelt, and of a compare-and-swap.

use std::collections::BTreeSet;

use super::{FrameId, Point, Slicer, Source};
use crate::kernel::event::{Change, Update};
use crate::kernel::ir::{Callee, Formula, Operand, Operation, Operator};

/// How many values are looked at between a store and the load that it is made from.
const MAX_VALUES: usize = 16;

impl Slicer<'_, '_> {
    /// The update of which this instruction is the load or the store.
    pub fn update_at(&mut self, access: Point) -> Option<Update> {
        let code = self.code(access.frame);
        if !matches!(code.operation(access.spot)?, Operation::Load(_)) {
            return self.update_ending_at(access).map(|(_, update)| update);
        }
        let mut later = code.operations().filter(|(spot, _)| *spot > access.spot);
        later.find_map(|(spot, _)| {
            let (load, update) = self.update_ending_at(Point { spot, ..access })?;
            (load == access).then_some(update)
        })
    }

    /// Whether this is a plain load of a word for which its function goes on to make a
    /// compare-and-swap.
    pub fn is_guess_for_swap(&mut self, load: Point) -> bool {
        let (frame, code) = (load.frame, self.code(load.frame));
        let Some(Operation::Load(from)) = code.operation(load.spot) else {
            return false;
        };
        code.operations().any(|(spot, operation)| {
            swapped_word(operation).is_some_and(|word| {
                self.are_equal((frame, &from.address), (frame, word))
                    && code.leads(load.spot, spot, &BTreeSet::new())
            })
        })
    }

    /// Whether this is the load with which clang begins `v.x = 1`. The source reads nothing there.
    pub fn is_load_to_set_elements(&self, load: Point) -> bool {
        let code = self.code(load.frame);
        let Some(Operation::Load(from)) = code.operation(load.spot) else {
            return false;
        };
        let later = code.body.blocks[load.spot.block].instructions[load.spot.index + 1..].iter();
        let is_rearranging = |operation: &&Operation| {
            matches!(operation, Operation::Calculation(it)
                if matches!(it.formula, Formula::Insert | Formula::Shuffle | Formula::Extract))
        };
        let mut operations = later.map(|instruction| &instruction.operation);
        let Some(Operation::Store { to, .. }) = operations.find(|it| !is_rearranging(it)) else {
            return false;
        };
        self.source(load.frame, &from.address) == self.source(load.frame, &to.address)
    }

    /// If a store's value is made from a load at its own address: that load, and what is done.
    fn update_ending_at(&mut self, store: Point) -> Option<(Point, Update)> {
        let excerpt = self.excerpt(store);
        let Operation::Store { value, to } = excerpt.operation()? else {
            return None;
        };
        if excerpt.code.plain_variable(&to.address).is_some() {
            return None;
        }
        let mut pending = vec![(self.origin(store.frame, value), None)];
        for next in 0..MAX_VALUES {
            let (Source::Result(point), change) = *pending.get(next)? else {
                continue;
            };
            let step = self.excerpt(point);
            let operation = step.operation()?;
            if let Operation::Load(from) = operation
                && !self.is_load_to_set_elements(point)
                && self.are_equal((point.frame, &from.address), (store.frame, &to.address))
            {
                let is_integer = to.ty.is_integer();
                return Some((point, Update { change, is_integer }));
            }
            let change = change_made_by(operation).filter(|_| next == 0);
            for operand in operation.value_operands() {
                pending.push((self.origin(point.frame, operand), change));
            }
        }
        None
    }

    /// Whether two values are computed in the same way from the same variables.
    fn are_equal(&mut self, one: (FrameId, &Operand), other: (FrameId, &Operand)) -> bool {
        let (one, other) = (self.origin(one.0, one.1), self.origin(other.0, other.1));
        if one == other {
            return one != Source::Unknown;
        }
        let (Source::Result(one), Source::Result(other)) = (one, other) else {
            return false;
        };
        let answer = self.nested(|slicer| {
            let excerpts = (slicer.excerpt(one), slicer.excerpt(other));
            let (first, second) = (excerpts.0.operation()?, excerpts.1.operation()?);
            let mut pairs = inputs(first).into_iter().zip(inputs(second));
            let is_equal = is_same_kind(first, second)
                && pairs.all(|(a, b)| slicer.are_equal((one.frame, a), (other.frame, b)));
            Some(is_equal)
        });
        answer.unwrap_or(false)
    }
}

/// The address, if the operation is a compare-and-swap.
fn swapped_word<'o, 'a>(operation: &'o Operation<'a>) -> Option<&'o Operand<'a>> {
    let Operation::Call(call) = operation else {
        return None;
    };
    let Callee::External(external) = &call.callee else {
        return None;
    };
    let is_swap =
        external.name.ends_with("_cmpxchg") || external.name.contains("_compare_exchange_");
    let word = call.arguments.first().filter(|_| is_swap)?;
    Some(&word.value)
}

fn inputs<'o, 'a>(operation: &'o Operation<'a>) -> Vec<&'o Operand<'a>> {
    match operation {
        Operation::Load(from) => vec![&from.address],
        other => other.value_operands(),
    }
}

fn is_same_kind(one: &Operation, other: &Operation) -> bool {
    use Operation::{Address, Arithmetic, Call, Load};

    match (one, other) {
        (Arithmetic { operator: a, .. }, Arithmetic { operator: b, .. }) => a == b,
        (Address(a), Address(b)) => a.indices.len() == b.indices.len(),
        (Call(a), Call(b)) => match (&a.callee, &b.callee) {
            (Callee::External(a), Callee::External(b)) => a.name == b.name,
            _ => false,
        },
        (Load(_), Load(_)) => true,
        _ => false,
    }
}

fn change_made_by(operation: &Operation) -> Option<Change> {
    match operation {
        Operation::Arithmetic { operator, .. } => match operator {
            Operator::Add => Some(Change::Add),
            Operator::Subtract => Some(Change::Subtract),
            Operator::And => Some(Change::And),
            Operator::Or => Some(Change::Or),
            Operator::Xor => Some(Change::Xor),
            _ => None,
        },
        Operation::Call(call) => match &call.callee {
            Callee::External(external) if external.name == "min" => Some(Change::Min),
            Callee::External(external) if external.name == "max" => Some(Change::Max),
            _ => None,
        },
        _ => None,
    }
}
