//! Runs blocks in order, and hands each one's state on to the blocks that may follow it.
//!
//! A block runs only after all the paths to it have arrived and been merged, so the work grows with
//! the number of blocks and not with the number of paths.

use super::guard::{Branch, Guard};
use super::loops::LoopTest;
use super::merge::join;
use super::state::{State, Value};
use super::{Evaluator, Frame};
use crate::kernel::code::Code;
use crate::kernel::ir::{BlockId, Comparison, Operand, Operation, Predicate, Switch, Terminator};

/// What it costs to merge one value or guard in which two states differ.
const STEPS_PER_DIFFERENCE: u64 = 2;
/// Looking for the next block to run costs one step for each so many blocks.
const BLOCKS_PER_STEP: u64 = 16;

/// The ways out of a block that can be taken, each with the state on it.
type Exits<'a> = Vec<(BlockId, State<'a>)>;

impl<'a> Evaluator<'_, 'a> {
    /// Runs the blocks of one trip through the loop at `header`, or with `None` of a function.
    pub(super) fn run_region(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        blocks: &[BlockId],
        header: Option<BlockId>,
    ) {
        let flow = &frame.code.flow;
        self.steps += blocks.len() as u64 / BLOCKS_PER_STEP;
        for &block in blocks {
            if frame.waiting[block].is_none() || self.is_out_of_steps() {
                continue;
            }
            if flow.innermost_loop[block] == header {
                self.run_block(frame, block);
            } else if let Some(inner) = flow.loops.get(&block)
                && inner.parent == header
            {
                self.run_loop(frame, block, inner);
            }
        }
    }

    fn run_block(&mut self, frame: &mut Frame<'_, 'a>, id: BlockId) {
        let block = &frame.code.body.blocks[id];
        let Some(mut state) = frame.waiting[id].take() else {
            return;
        };
        state.end_guards_at(self.depth(), id);
        self.steps += (block.instructions.len() as u64 + 1) * self.steps_per_instruction;
        for instruction in &block.instructions {
            let Some(value) = self.execute(frame, &mut state, instruction) else {
                return;
            };
            frame.registers[instruction.result] = value;
        }
        for (target, state) in self.leave_block(frame, id, state) {
            self.take_edge(frame, id, target, state);
        }
    }

    fn leave_block(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: BlockId,
        mut state: State<'a>,
    ) -> Exits<'a> {
        let block = &frame.code.body.blocks[id];
        let fork = Fork {
            branch: Branch {
                depth: self.depth(),
                block: id,
                meeting_point: frame.code.flow.meeting_point[id],
                node: block.terminator_node,
            },
            is_repeating: frame.is_repeating,
            loop_test: LoopTest::ending(id, frame),
        };
        match &block.terminator {
            Terminator::Jump(target) => vec![(*target, state)],
            Terminator::Branch {
                condition,
                if_true,
                if_false,
            } => {
                let condition = self.operand(frame, &state, condition);
                fork.two_ways(state, &condition, *if_true, *if_false)
            }
            Terminator::Switch(switch) => {
                let value = self.operand(frame, &state, &switch.value);
                self.steps += switch.cases.len() as u64;
                fork.switch(state, &value, switch)
            }
            Terminator::Return(value) => {
                let result = self.operand(frame, &state, value);
                state.set_result(result);
                self.steps += STEPS_PER_DIFFERENCE * join(&mut frame.returned, state);
                Exits::new()
            }
            Terminator::Unreachable => Exits::new(),
        }
    }

    /// Sets the phis of the target, and leaves the state waiting there.
    fn take_edge(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        from: BlockId,
        to: BlockId,
        mut state: State<'a>,
    ) {
        drop_variables_before_return(frame.code, to, &mut state);
        // Phis stand first in their block.
        for instruction in &frame.code.body.blocks[to].instructions {
            let Operation::Phi { sources, .. } = &instruction.operation else {
                break;
            };
            let Some(slot) = frame.code.flow.slots.of_register(instruction.result) else {
                break;
            };
            let source = sources.binary_search_by_key(&from, |source| source.from);
            let operand = source.map_or(&Operand::Unknown, |index| &sources[index].value);
            let value = self.operand(frame, &state, operand);
            state.assign(slot, value);
        }
        self.steps += 1 + STEPS_PER_DIFFERENCE * join(&mut frame.waiting[to], state);
    }
}

/// All of a function's `return`s lead to one block, which only loads the result. Merging the other
/// variables there would cost their number for each `return`.
fn drop_variables_before_return(code: &Code, target: BlockId, state: &mut State) {
    let block = &code.body.blocks[target];
    if !matches!(block.terminator, Terminator::Return(_)) {
        return;
    }
    let needed = match &block.instructions[..] {
        [] => None,
        [only] => match &only.operation {
            Operation::Load(from) => code.flow.slots.at_address(&from.address),
            _ => return,
        },
        _ => return,
    };
    let variables = std::mem::take(&mut state.slots);
    if let Some(slot) = needed
        && let Some(contents) = variables.get(slot)
    {
        state.slots.insert(slot, contents.clone());
    }
}

/// Splits a state at a branch.
struct Fork {
    branch: Branch,
    is_repeating: bool,
    loop_test: Option<LoopTest>,
}

impl Fork {
    fn two_ways<'a>(
        &self,
        state: State<'a>,
        condition: &Value<'a>,
        if_true: BlockId,
        if_false: BlockId,
    ) -> Exits<'a> {
        match condition.constant() {
            Some(0) => return vec![(if_false, state)],
            Some(_) => return vec![(if_true, state)],
            None => {}
        }
        let mut exits = Exits::new();
        if let Some(state) = self.take_arm(0, state.clone(), condition, true) {
            exits.push((if_true, state));
        }
        if let Some(state) = self.take_arm(1, state, condition, false) {
            exits.push((if_false, state));
        }
        exits
    }

    /// A switch is taken as a chain of `if (value == case) … else`.
    fn switch<'a>(&self, mut state: State<'a>, value: &Value<'a>, switch: &Switch) -> Exits<'a> {
        let value = Value::Number(state.as_number(value, switch.bits));
        let equality = Comparison {
            predicate: Predicate::Equal,
            is_signed: true,
            bits: switch.bits,
        };
        let default_arm = switch.cases.len();
        let mut exits = Exits::new();
        for (arm, case) in switch.cases.iter().enumerate() {
            let is_case = state.compare(equality, &value, &Value::Number(case.value.into()), true);
            if is_case.constant() != Some(0)
                && let Some(state) = self.take_arm(arm, state.clone(), &is_case, true)
            {
                exits.push((case.target, state));
            }
            match self.take_arm(default_arm, state, &is_case, false) {
                Some(rest) => state = rest,
                None => return exits,
            }
        }
        exits.push((switch.default, state));
        exits
    }

    /// The state on the arm that is taken when the condition has this outcome, if it can.
    fn take_arm<'a>(
        &self,
        arm: usize,
        state: State<'a>,
        condition: &Value<'a>,
        outcome: bool,
    ) -> Option<State<'a>> {
        let guard = Guard::new(self.branch, arm);
        if let (Some(loop_test), Value::Test(test)) = (self.loop_test, condition)
            && loop_test.goes_on_if == outcome
        {
            return loop_test.another_trip(state, test, guard);
        }
        state.given(condition, outcome, guard, self.is_repeating)
    }
}
