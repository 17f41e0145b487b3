//! Blocks, branches and loops.

use std::rc::Rc;

use super::memory::Pointer;
use super::number::{Origin, Range, Taint};
use super::state::{Guard, State, Value, symbol};
use super::{Frame, Machine};
use crate::kernel::flow::{Loop, Step};
use crate::kernel::ir::{Operand, Operation, Predicate, Terminator};

/// A loop is unrolled for this many trips or steps, whichever ends first; for more where work-items are followed exactly.
const UNROLLED_TRIPS: usize = 70;
const UNROLLED_STEPS: u64 = 12_000;
const EXACT_FACTOR: usize = 32;
/// Deeper loops would overflow the stack; clang's own limit on brackets is 256.
const MAX_LOOP_DEPTH: usize = 64;

impl<'a> Machine<'_, 'a> {
    /// Runs the blocks of a function or of one trip through the loop at `header`.
    pub(super) fn run_region(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        blocks: &[usize],
        header: Option<usize>,
    ) {
        let flow = &frame.code.flow;
        for &block in blocks {
            if frame.waiting[block].is_none() || self.is_exhausted() {
                continue;
            }
            match flow.loops.get(&block).filter(|_| header != Some(block)) {
                Some(inner) if inner.parent == header => self.run_loop(frame, block, inner),
                None if flow.innermost[block] == header => self.run_block(frame, block),
                _ => {}
            }
        }
    }

    fn run_loop(&mut self, frame: &mut Frame<'_, 'a>, header: usize, found: &Loop) {
        let flow = &frame.code.flow;
        if std::iter::successors(found.parent, |outer| flow.loops[outer].parent).count()
            > MAX_LOOP_DEPTH
        {
            self.gaps.insert((
                frame.code.body.blocks[header].node,
                format!("loops nested over {MAX_LOOP_DEPTH} deep"),
            ));
            return;
        }
        let (was_repeating, start, depth) = (frame.is_repeating, self.steps, self.stack.len());
        let factor = if self.group_size.is_some() {
            EXACT_FACTOR
        } else {
            1
        };
        for trip in 0.. {
            let Some(state) = frame.waiting[header].as_ref() else {
                break;
            };
            // The loop's own test was left open, so further trips would never settle it.
            let is_own_test = |guard: &Guard| {
                guard.site.0 == depth
                    && guard.taint.roots != super::number::LANES
                    && is_loop_test(frame, header, guard.site.1)
            };
            let is_open = trip > 0 && state.guards.iter().any(is_own_test);
            if is_open
                || trip >= UNROLLED_TRIPS * factor
                || self.steps - start > UNROLLED_STEPS * factor as u64
            {
                self.summarise(frame, header, found);
                break;
            }
            frame.is_repeating = was_repeating || trip > 0;
            self.run_region(frame, &found.blocks, Some(header));
        }
        frame.is_repeating = was_repeating;
    }

    /// Runs one trip that stands for all that remain.
    fn summarise(&mut self, frame: &mut Frame<'_, 'a>, header: usize, found: &Loop) {
        let Some(mut state) = frame.waiting[header].take() else {
            return;
        };
        let trips = symbol(Origin::Counter, Range::FROM_ZERO, Taint::default());
        let mut assigned: Vec<_> = found.assigned.iter().collect();
        assigned.sort_by_key(|(slot, _)| **slot);
        for (slot, step) in assigned {
            let amount = |Step { factor, variable }: Step| match variable
                .map(|variable| &state.slots[variable])
            {
                Some(Value::Number(number)) => number.constant()?.checked_mul(factor),
                Some(_) => None,
                None => Some(factor),
            };
            state.slots[*slot] = match (&state.slots[*slot], step.and_then(amount)) {
                (Value::Number(number), Some(amount)) => Value::Number(number.plus(amount, &trips)),
                (Value::Pointer(pointer), Some(amount)) => Value::Pointer(Rc::new(Pointer {
                    offset: pointer.offset.plus(amount, &trips),
                    ..Pointer::clone(pointer)
                })),
                (value, _) => Value::Unknown(state.taint(value) | state.taint_of(&trips)),
            };
        }
        if found.writes_memory {
            state.memory.clear();
        }
        // The first trip's test said nothing of the counter.
        let depth = self.stack.len();
        state
            .guards
            .iter_mut()
            .filter(|guard| guard.site.0 == depth && is_loop_test(frame, header, guard.site.1))
            .for_each(|guard| {
                (guard.doubt, guard.counts_to_data) = (
                    Default::default(),
                    guard.taint.roots != super::number::LANES,
                )
            });
        frame.waiting[header] = Some(state);
        let was_repeating = std::mem::replace(&mut frame.is_repeating, false);
        self.run_region(frame, &found.blocks, Some(header));
        (frame.waiting[header], frame.is_repeating) = (None, was_repeating);
    }

    fn run_block(&mut self, frame: &mut Frame<'_, 'a>, number: usize) {
        let (block, depth) = (&frame.code.body.blocks[number], self.stack.len());
        let Some(mut state) = frame.waiting[number].take() else {
            return;
        };
        state
            .guards
            .retain(|guard| guard.site.0 != depth || guard.until != Some(number));
        self.steps += (block.instructions.len() as u64 + 1) * self.step_cost;
        for instruction in &block.instructions {
            match self.execute(frame, &mut state, instruction) {
                Some(value) => frame.registers[instruction.result] = value,
                None => return,
            }
        }
        let guard = |side| Guard {
            counts_to_data: false,
            site: (depth, number),
            side,
            until: frame.code.flow.meeting[number],
            node: block.node,
            ..Guard::default()
        };
        let mut exits = Vec::new();
        match &block.terminator {
            Terminator::Jump(target) => exits.push((*target, Some(state))),
            Terminator::Branch(condition, targets) => {
                match self.operand(frame, &state, condition) {
                    Value::Number(known) if known.constant().is_some() => exits.push((
                        targets[usize::from(known.constant() == Some(0))],
                        Some(state),
                    )),
                    condition => {
                        exits.push((
                            targets[0],
                            state
                                .clone()
                                .given(&condition, true, guard(0), frame.is_repeating),
                        ));
                        exits.push((
                            targets[1],
                            state.given(&condition, false, guard(1), frame.is_repeating),
                        ));
                    }
                }
            }
            Terminator::Switch {
                value,
                bits,
                default,
                cases,
            } => {
                let value = Value::Number(state.number(&self.operand(frame, &state, value), *bits));
                let mut rest = Some(state);
                for (side, (case, target)) in cases.iter().enumerate() {
                    let Some(state) = rest.take() else { break };
                    let is_case = state.compare(
                        Predicate::Equal,
                        true,
                        *bits,
                        [&value, &Value::Number((*case).into())],
                        true,
                    );
                    if !matches!(&is_case, Value::Number(known) if known.constant() == Some(0)) {
                        exits.push((
                            *target,
                            state
                                .clone()
                                .given(&is_case, true, guard(side), frame.is_repeating),
                        ));
                    }
                    rest = state.given(&is_case, false, guard(cases.len()), frame.is_repeating);
                }
                exits.push((*default, rest));
            }
            Terminator::Return(value) => {
                state.slots = vec![self.operand(frame, &state, value)];
                join(&mut frame.returned, state);
            }
            Terminator::Unreachable => {}
        }
        for (target, state) in exits {
            state
                .into_iter()
                .for_each(|state| self.pass(frame, number, target, state));
        }
    }

    fn pass(&mut self, frame: &mut Frame<'_, 'a>, from: usize, to: usize, mut state: State<'a>) {
        for instruction in &frame.code.body.blocks[to].instructions {
            let (Operation::Phi(sources), Some(slot)) = (
                &instruction.operation,
                frame.code.flow.slots[instruction.result],
            ) else {
                break;
            };
            let source = sources
                .iter()
                .find(|(block, _)| *block == from)
                .map_or(&Operand::Unknown, |(_, value)| value);
            state.slots[slot] = self.operand(frame, &state, source);
        }
        self.steps += (state.slots.len() + state.memory.len()) as u64 / 8
            * u64::from(frame.waiting[to].is_some());
        join(&mut frame.waiting[to], state);
    }
}

/// The header's test of a `for` or `while`, or the last test of a `do`.
fn is_loop_test(frame: &Frame, header: usize, block: usize) -> bool {
    let (flow, successors) = (
        &frame.code.flow,
        frame.code.body.blocks[block].terminator.successors(),
    );
    let is_inside = |block: usize| {
        std::iter::successors(flow.innermost[block], |inner| flow.loops[inner].parent)
            .any(|outer| outer == header)
    };
    let is_condition = block == header
        || successors.contains(&header)
        || matches!(
            frame.code.body.blocks[block]
                .instructions
                .first()
                .map(|first| &first.operation),
            Some(Operation::Phi(_))
        );
    is_inside(block) && is_condition && successors.iter().any(|target| !is_inside(*target))
}

fn join<'a>(waiting: &mut Option<State<'a>>, state: State<'a>) {
    match waiting {
        Some(known) => known.merge(state),
        None => *waiting = Some(state),
    }
}
