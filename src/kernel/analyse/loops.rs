//! Loops. One is unrolled while its own test is decided and the budget lasts. Then a single trip,
//! with a symbol for the count of trips, stands for all that remain.

use super::guard::Guard;
use super::number::Number;
use super::range::Range;
use super::state::{State, Value};
use super::symbol::{Origin, Taint};
use super::{Evaluator, Frame};
use crate::kernel::code::Code;
use crate::kernel::event::{Event, Gap};
use crate::kernel::flow::{Effects, Loop, Step};
use crate::kernel::ir::BlockId;

/// A loop is unrolled for this many trips or this many steps, whichever ends first.
const UNROLLED_TRIPS: u64 = 70;
const UNROLLED_STEPS: u64 = 12_000;
/// Where work-items are followed exactly, unrolling tells more, and goes on this many times longer.
const EXACT_FACTOR: u64 = 32;
/// Deeper loops would overflow the stack. Clang's own limit on brackets is 256.
const MAX_LOOP_DEPTH: usize = 64;

impl<'a> Evaluator<'_, 'a> {
    /// Runs the loop from the state that waits at its header, and leaves states at its exits.
    pub(super) fn run_loop(&mut self, frame: &mut Frame<'_, 'a>, header: BlockId, shape: &Loop) {
        let code = frame.code;
        let outer_loops = code.flow.loops_around(header).skip(1).count();
        if outer_loops > MAX_LOOP_DEPTH {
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
        while let Some(state) = &frame.waiting[header] {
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
        advance_by_any_trips(state, &shape.effects);
        for guard in &mut state.guards {
            // The test of an earlier trip says nothing of the counter.
            if self.is_test_of_loop(guard, code, header) {
                guard.doubt = None;
                guard.counts_to_data = !guard.is_decided_by_lanes();
            }
        }
        frame.is_repeating = false;
        self.run_region(frame, &shape.blocks, Some(header));
        frame.waiting[header] = None;
    }

    fn is_test_of_loop(&self, guard: &Guard, code: &Code, header: BlockId) -> bool {
        let branch = guard.branch;
        branch.depth == self.depth() && code.flow.is_loop_test(&code.body, header, branch.block)
    }
}

/// Makes the state hold after any number of trips. A variable with a fixed step moves by that many
/// steps, and whatever else the loop changes becomes unknown.
fn advance_by_any_trips(state: &mut State, effects: &Effects) {
    let trips = Number::symbol(Origin::Counter, Range::FROM_ZERO, Taint::NONE);
    for (&slot, step) in &effects.assigned {
        let amount = step.and_then(|step| constant_step(state, step));
        state.slots[slot] = match (&state.slots[slot], amount) {
            (Value::Number(number), Some(amount)) => {
                Value::Number(number.plus_multiple(amount, &trips))
            }
            (Value::Pointer(pointer), Some(amount)) => {
                let offset = pointer.offset.plus_multiple(amount, &trips);
                pointer.at(offset).into()
            }
            (value, _) => Value::Unknown(state.taint(value) | state.number_taint(&trips)),
        };
    }
    if effects.writes_memory {
        state.memory.clear();
    }
}

fn constant_step(state: &State, step: Step) -> Option<i64> {
    match step.times {
        Some(variable) => state.slots[variable].constant()?.checked_mul(step.factor),
        None => Some(step.factor),
    }
}
