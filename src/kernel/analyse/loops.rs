//! Loops. One is unrolled while its own test is decided and the budget lasts. Then a single trip,
//! with a symbol for the count of trips, stands for all that remain.

use std::rc::Rc;

use super::compare::Test;
use super::guard::Guard;
use super::number::Number;
use super::range::Range;
use super::state::{State, Value};
use super::symbol::{Origin, Symbol, SymbolId, Taint, next_id};
use super::{Evaluator, Frame};
use crate::kernel::code::Code;
use crate::kernel::event::{Event, Gap};
use crate::kernel::flow::{Effects, Loop, MAX_LOOP_DEPTH, Step};
use crate::kernel::ir::{BlockId, Predicate, Terminator};

/// A loop is unrolled for this many trips or this many steps, whichever ends first.
const UNROLLED_TRIPS: u64 = 70;
const UNROLLED_STEPS: u64 = 12_000;
/// Where work-items are followed exactly, unrolling tells more, and goes on this many times longer.
const EXACT_FACTOR: u64 = 32;

/// A loop whose remaining trips are being run as one.
#[derive(Clone, Copy)]
pub struct Counting {
    header: BlockId,
    /// The symbol for the count of trips.
    counter: SymbolId,
}

/// The condition of such a loop, or a part of it.
#[derive(Clone, Copy)]
pub struct LoopTest {
    counter: SymbolId,
    /// The outcome with which the loop makes another trip.
    pub goes_on_if: bool,
}

impl<'a> Evaluator<'_, 'a> {
    /// Runs the loop from the state that waits at its header, and leaves states at its exits.
    pub(super) fn run_loop(&mut self, frame: &mut Frame<'_, 'a>, header: BlockId, shape: &Loop) {
        let code = frame.code;
        if shape.depth > MAX_LOOP_DEPTH {
            let limit = MAX_LOOP_DEPTH;
            let node = code.body.blocks[header].terminator_node;
            self.emit(Event::NotFollowed(Gap::LoopsTooDeep { limit }), node);
            return;
        }
        let factor = match self.launch.lanes() {
            Some(_) => EXACT_FACTOR,
            None => 1,
        };
        let last_step = self.steps + UNROLLED_STEPS * factor;
        let was_repeating = frame.is_repeating;
        let mut trips = 0;
        while let Some(state) = &frame.waiting[header]
            && !self.is_out_of_steps()
        {
            // If the loop's own test was left open, further trips would never settle it.
            let is_open_test = |guard: &Guard| {
                !guard.is_decided_by_lanes() && self.is_test_of_loop(guard, code, header)
            };
            let is_open = trips > 0 && state.guards.iter().any(is_open_test);
            if is_open || trips >= UNROLLED_TRIPS * factor || self.steps > last_step {
                self.run_remaining_trips(frame, header, shape);
                break;
            }
            frame.is_repeating = was_repeating || trips > 0;
            self.run_region(frame, &shape.blocks, Some(header));
            trips += 1;
        }
        frame.is_repeating = was_repeating;
    }

    /// Runs one trip that stands for all that remain.
    fn run_remaining_trips(&mut self, frame: &mut Frame<'_, 'a>, header: BlockId, shape: &Loop) {
        let code = frame.code;
        let Some(state) = &mut frame.waiting[header] else {
            return;
        };
        let trips = Symbol::new(Origin::Counter, Range::FROM_ZERO, Taint::NONE);
        let counter = trips.id;
        advance_by_trips(state, &shape.effects, &trips.into());
        self.steps += shape.effects.assigned.len() as u64;
        for guard in &mut state.guards {
            // The test of an earlier trip says nothing of the counter.
            if self.is_test_of_loop(guard, code, header) {
                guard.doubt = None;
                guard.counts_to_data = !guard.is_decided_by_lanes();
            }
        }
        frame.is_repeating = false;
        let outer = frame.counting.replace(Counting { header, counter });
        // A test bears on what stands before it in the loop only in the next trip. Until then, a
        // `break` seems to let the counter run on to the loop's own limit.
        if shape.has_counted_break || shape.is_tested_last {
            let was_rehearsing = self.is_rehearsing;
            self.is_rehearsing |= shape.has_counted_break;
            self.run_counted_trip(frame, header, shape);
            self.is_rehearsing = was_rehearsing;
        }
        self.run_counted_trip(frame, header, shape);
        frame.counting = outer;
        frame.waiting[header] = None;
    }

    fn run_counted_trip(&mut self, frame: &mut Frame<'_, 'a>, header: BlockId, shape: &Loop) {
        let Some(state) = &mut frame.waiting[header] else {
            return;
        };
        for guard in &mut state.guards {
            // The last test does not limit a bound that the next computes afresh, as in
            // `i < min(n, 16)`.
            if self.is_test_of_loop(guard, frame.code, header) {
                guard.loosens_before = guard.loosens_before.min(next_id());
                guard.earlier_trip_of = frame.counting.map(|counting| counting.counter);
            }
        }
        self.run_region(frame, &shape.blocks, Some(header));
    }

    fn is_test_of_loop(&self, guard: &Guard, code: &Code, header: BlockId) -> bool {
        let branch = guard.branch;
        branch.depth == self.depth() && code.flow.is_loop_test(&code.body, header, branch.block)
    }
}

impl LoopTest {
    /// The one with which the block ends, if any.
    pub(super) fn ending(block: BlockId, frame: &Frame) -> Option<LoopTest> {
        let Counting { header, counter } = frame.counting?;
        let Code { body, flow } = frame.code;
        let Terminator::Branch { if_true, .. } = body.blocks[block].terminator else {
            return None;
        };
        flow.is_loop_test(body, header, block).then(|| LoopTest {
            counter,
            goes_on_if: flow.is_in_loop(header, if_true),
        })
    }

    /// The state in which the loop goes on. The counter has passed through every lower value, which
    /// tells more than the same test would in an `if`.
    pub fn another_trip<'a>(
        self,
        state: State<'a>,
        condition: &Test,
        guard: Guard,
    ) -> Option<State<'a>> {
        let mut test = if self.goes_on_if {
            condition.clone()
        } else {
            condition.negated()
        };
        let mut rest = test.left.minus(&test.right);
        let Some(index) = rest
            .terms
            .iter()
            .position(|term| term.symbol.id == self.counter)
        else {
            return state.given(&Value::Test(Rc::new(test)), true, guard, false);
        };
        let count = rest.terms.remove(index);

        // `i != end` stops the counter as `i < end` does, if the code says where the end can be.
        let Range { low, high } = state.range(&rest);
        let (order, end) = if count.factor > 0 {
            (Predicate::Less, low)
        } else {
            (Predicate::Greater, high)
        };
        if test.predicate == Predicate::Unequal && end.is_reached {
            test.predicate = order;
            test.is_signed = true;
        }

        // In `i < 16 && i < n`, nothing keeps an argument from letting the counter get to 15.
        let is_free_limit = end.is_far() && rest.origins().all(|origin| origin == Origin::Input);
        let counts = state.narrowed_range(&count.symbol);
        let mut state = state.given(&Value::Test(Rc::new(test)), true, guard, false)?;
        if is_free_limit {
            state.ranges.insert(self.counter, counts);
        }
        Some(state)
    }
}

/// Makes the state hold after so many trips. A variable with a fixed step moves by that many steps,
/// and whatever else the loop changes becomes unknown.
fn advance_by_trips(state: &mut State, effects: &Effects, trips: &Number) {
    for (&slot, step) in &effects.assigned {
        let before = state.slot(slot);
        let amount = step.and_then(|step| constant_step(state, step, &before));
        let after = match (&before, amount) {
            (Value::Number(number), Some(amount)) => {
                Value::Number(number.plus_multiple(amount, trips))
            }
            (Value::Pointer(pointer), Some(amount)) => {
                let offset = pointer.offset.plus_multiple(amount, trips);
                pointer.at(offset).into()
            }
            (value, _) => Value::Unknown(state.taint(value) | state.number_taint(trips)),
        };
        state.assign(slot, after);
    }
    if effects.writes_memory {
        state.memory.clear();
    }
}

/// `start` is the variable's value.
fn constant_step(state: &State, step: Step, start: &Value) -> Option<i64> {
    // Whether a narrow value with its top bit set is small or large depends on a sign that the IR
    // does not keep.
    if step.is_narrow
        && let Value::Number(start) = start
        && state.range(start).low.value < 0
    {
        return None;
    }
    match step.times {
        Some(variable) => state.slot(variable).constant()?.checked_mul(step.factor),
        None => Some(step.factor),
    }
}
