//! Runs a plan for one group after another, each step for all the work-items that are at it.

use std::borrow::Cow;
use std::sync::Mutex;

use smallvec::SmallVec;

use super::dispatch::{Ending, OVERHEAD_OF_STEP};
use super::group::{At, Group, POINTER_WORDS, Parting, Pointer};
use super::incident::{Fault, Obstacle, Usage};
use super::lanes::Lanes;
use super::place::{Place, Places};
use super::plan::{Action, Block, Exit, Function, Plan, RegisterId, Step, Value};
use super::register::{Column, Input, Register};
use super::traffic::Waiting;
use crate::kernel::launch::GroupShape;

/// Calls that nest deeper would overflow a thread's stack.
const MAX_CALL_DEPTH: usize = 200;

/// One thread's state.
pub struct Machine<'m> {
    pub group: Group<'m>,
    places: &'m Mutex<Places>,
    /// For the place of each call that this thread has made, the first place of the callee.
    callees: Vec<Option<Place>>,
    /// The frames of the functions that have been entered, one after the other.
    registers: Vec<Register>,
    /// Holds a step's outputs while it runs, so that it can read the other registers.
    outputs: Vec<Register>,
    /// The functions that have been entered.
    stack: Vec<usize>,
    steps_left: u64,
}

/// One call of a function.
#[derive(Clone, Copy)]
struct Frame<'m> {
    function: &'m Function,
    /// Where its registers begin.
    base: usize,
    first_place: Place,
}

/// Why and where a group stopped.
struct Halt {
    obstacle: Obstacle,
    place: Place,
    lane: usize,
}

type Running<T = ()> = Result<T, Box<Halt>>;

impl<'m> Machine<'m> {
    pub fn new(group: Group<'m>, places: &'m Mutex<Places>) -> Machine<'m> {
        Machine {
            group,
            places,
            callees: Vec::new(),
            registers: Vec::new(),
            outputs: Vec::new(),
            stack: Vec::new(),
            steps_left: 0,
        }
    }

    /// `arguments` are the words of the kernel's parameters.
    pub fn run_group(&mut self, shape: GroupShape, arguments: &[u64], max_steps: u64) -> Ending {
        if shape.lanes() != self.group.shape.lanes() {
            self.registers.clear();
            self.outputs.clear();
        }
        self.group.shape = shape;
        self.group.partings.clear();
        self.group.incidents.begin_group(shape.number);
        self.stack = vec![Plan::KERNEL];
        self.steps_left = max_steps;

        let result = self.run_kernel(arguments);
        // If the launch has to begin again, the groups that follow would be executed in vain.
        let is_complete = result.is_ok() && self.group.memory.end_group();
        if let Err(halt) = result {
            let fault = Fault::Halted(halt.obstacle);
            self.group.incidents.record(halt.place, halt.lane, 1, fault);
        }
        let steps_of_fetches = self.group.memory.take_steps_of_fetches();
        Ending {
            is_complete,
            steps: (max_steps - self.steps_left).saturating_add(steps_of_fetches),
            bytes_held: self.group.memory.bytes_held(),
        }
    }

    fn run_kernel(&mut self, arguments: &[u64]) -> Running {
        let lanes = &Lanes::all(self.group.shape.lanes());
        let place = Place::KERNEL;
        let begun = self.group.memory.begin_group(self.group.shape);
        begun.map_err(|obstacle| halt(At { lanes, place }, obstacle))?;

        let frame = self.open_frame(Plan::KERNEL, 0, place);
        for (parameter, word) in frame.function.parameters.iter().zip(arguments) {
            self.registers[parameter.index()].write_same(*word);
        }
        self.run_function(frame, lanes)
    }

    fn open_frame(&mut self, function: usize, base: usize, first_place: Place) -> Frame<'m> {
        let function = &self.group.plan.functions[function];
        let end = base + function.registers;
        if self.registers.len() < end {
            self.registers.resize_with(end, Register::default);
        }
        Frame {
            function,
            base,
            first_place,
        }
    }

    fn run_function(&mut self, frame: Frame<'m>, entering: &Lanes) -> Running {
        let mut waiting = Waiting::default();
        let mut lanes = Cow::Borrowed(entering);
        let mut current = 0;
        loop {
            let block = &frame.function.blocks[current];
            let exit = At {
                lanes: &lanes,
                place: frame.first_place.of_site(block.exit_site),
            };
            self.pay_for(block, exit)?;
            for step in &block.steps {
                self.take_step(frame, step, &lanes, waiting.is_empty())?;
            }
            let target = match &block.exit {
                Exit::Return => return Ok(()),
                Exit::Jump(target) => Some(*target),
                Exit::Switch {
                    value,
                    cases,
                    default,
                } => {
                    let value = read(&self.registers, frame, *value);
                    self.group.require_set(exit, value, Usage::Branch);
                    let target = switch(value.column, cases, *default, &lanes, &mut waiting);
                    if target.is_none() {
                        let (place, lanes) = (exit.place, lanes.count());
                        self.group.partings.push(Parting { place, lanes });
                    }
                    target
                }
            };
            if let Some(target) = target {
                if waiting.are_all_after(target) {
                    current = target;
                    continue;
                }
                waiting.add(target, lanes.into_owned());
            }
            let (next, gathered) = waiting.take_earliest().expect("some were just added");
            self.group.forget_partings_undone_by(&gathered);
            (current, lanes) = (next, Cow::Owned(gathered));
        }
    }

    #[inline]
    fn pay_for(&mut self, block: &Block, at: At) -> Running {
        let each = OVERHEAD_OF_STEP + at.lanes.count() as u64;
        let cost = each * (block.steps.len() as u64 + 1) + self.group.memory.take_steps_owed();
        self.steps_left = self.steps_left.saturating_sub(cost);
        if self.steps_left == 0 {
            return Err(halt(at, Obstacle::OutOfSteps));
        }
        Ok(())
    }

    /// `are_alone` says that no other work-item is in this call of the function.
    #[inline]
    fn take_step(
        &mut self,
        frame: Frame<'m>,
        step: &Step,
        lanes: &Lanes,
        are_alone: bool,
    ) -> Running {
        let place = frame.first_place.of_site(step.site);
        let at = At { lanes, place };
        match &step.action {
            Action::Compute(computation) => self.write_one(frame, step, |inputs, output| {
                computation.run(inputs, lanes, output);
            }),
            Action::Assign { is_last_use: true } if are_alone => self.move_input(frame, step),
            Action::Assign { .. } if !are_alone => self.write_one(frame, step, |inputs, output| {
                output.copy_lanes(inputs[0], lanes);
            }),
            Action::Assign { .. } | Action::Copy => {
                self.write_one(frame, step, |inputs, output| output.copy(inputs[0]));
            }
            Action::Load(shape) => self.act(frame, step, at, |group, inputs, outputs| {
                group.load(at, Pointer::of(inputs), *shape, outputs)
            })?,
            Action::Store(shape) => self.act(frame, step, at, |group, inputs, _| {
                group.store(at, Pointer::of(inputs), *shape, &inputs[POINTER_WORDS..])
            })?,
            Action::Run(routine) => self.act(frame, step, at, |group, inputs, outputs| {
                routine(group, at, inputs, outputs)
            })?,
            Action::Call(function) => self.call(frame, step, at, *function)?,
            Action::Halt(obstacle) => return Err(halt(at, obstacle.clone())),
        }
        Ok(())
    }

    /// Runs a step that has one output and needs only registers.
    #[inline(always)]
    fn write_one(&mut self, frame: Frame, step: &Step, work: impl FnOnce(&[Input], &mut Register)) {
        let target = frame.index_of(step.outputs[0]);
        let (below, rest) = self.registers.split_at_mut(target);
        let (output, above) = rest.split_first_mut().expect("the frame holds it");
        let read = |value: Value| match value {
            Value::Constant(word) => Input::constant(word),
            Value::Register(register) => match frame.index_of(register) {
                index if index < target => below[index].read(),
                index => above[index - target - 1].read(),
            },
        };
        with_inputs(step, read, |inputs| work(inputs, output));
    }

    #[inline]
    fn move_input(&mut self, frame: Frame, step: &Step) {
        let target = frame.index_of(step.outputs[0]);
        match step.inputs[0] {
            Value::Constant(word) => self.registers[target].write_same(word),
            Value::Register(source) => {
                let pair = [frame.index_of(source), target];
                let [source, target] = self.registers.get_disjoint_mut(pair).expect("they differ");
                target.take_from(source);
            }
        }
    }

    /// Runs a step that needs the group.
    #[inline(always)]
    fn act(
        &mut self,
        frame: Frame,
        step: &Step,
        at: At,
        work: impl FnOnce(&mut Group, &[Input], &mut [Register]) -> Result<(), Obstacle>,
    ) -> Running {
        let count = step.outputs.len();
        if self.outputs.len() < count {
            self.outputs.resize_with(count, Register::default);
        }
        let read = |value| read(&self.registers, frame, value);
        let result = with_inputs(step, read, |inputs| {
            work(&mut self.group, inputs, &mut self.outputs[..count])
        });
        for (register, output) in step.outputs.iter().zip(&mut self.outputs) {
            self.registers[frame.index_of(*register)].take_from(output);
        }
        result.map_err(|obstacle| halt(at, obstacle))
    }

    fn call(&mut self, caller: Frame<'m>, step: &Step, at: At, function: usize) -> Running {
        let first_place = self
            .first_place_of(function, at.place)
            .map_err(|obstacle| halt(at, obstacle))?;
        let base = caller.base + caller.function.registers;
        let callee = self.open_frame(function, base, first_place);

        let (outer, own) = self.registers.split_at_mut(base);
        for (parameter, value) in callee.function.parameters.iter().zip(&step.inputs) {
            own[parameter.index()].copy(read(outer, caller, *value));
        }
        self.stack.push(function);
        self.run_function(callee, at.lanes)?;
        self.stack.pop();
        for (output, result) in step.outputs.iter().zip(&callee.function.results) {
            self.registers
                .swap(caller.index_of(*output), callee.index_of(*result));
        }
        Ok(())
    }

    fn first_place_of(&mut self, function: usize, call: Place) -> Result<Place, Obstacle> {
        if let Some(Some(known)) = self.callees.get(call.index()) {
            return Ok(*known);
        }
        if self.stack.contains(&function) {
            return Err(Obstacle::Recursion);
        }
        if self.stack.len() >= MAX_CALL_DEPTH {
            return Err(Obstacle::TooManyCalls);
        }
        let mut places = self.places.lock().expect("no worker panics");
        let first = places.enter(self.group.plan, call, function);
        if self.callees.len() <= call.index() {
            self.callees.resize(call.index() + 1, None);
        }
        self.callees[call.index()] = first;
        first.ok_or(Obstacle::TooManyCalls)
    }
}

impl Frame<'_> {
    #[inline(always)]
    fn index_of(self, register: RegisterId) -> usize {
        self.base + register.index()
    }
}

#[inline(always)]
fn read<'r>(registers: &'r [Register], frame: Frame, value: Value) -> Input<'r> {
    match value {
        Value::Constant(word) => Input::constant(word),
        Value::Register(register) => registers[frame.index_of(register)].read(),
    }
}

/// Most steps have few inputs, which then need no list.
#[inline(always)]
fn with_inputs<'r, T>(
    step: &Step,
    read: impl Fn(Value) -> Input<'r>,
    work: impl FnOnce(&[Input]) -> T,
) -> T {
    let many: SmallVec<[Input; 8]>;
    let inputs: &[Input] = match step.inputs[..] {
        [a] => &[read(a)],
        [a, b] => &[read(a), read(b)],
        [a, b, c] => &[read(a), read(b), read(c)],
        [a, b, c, d] => &[read(a), read(b), read(c), read(d)],
        _ => {
            many = step.inputs.iter().copied().map(read).collect();
            &many
        }
    };
    work(inputs)
}

#[cold]
fn halt(at: At, obstacle: Obstacle) -> Box<Halt> {
    Box::new(Halt {
        obstacle,
        place: at.place,
        lane: at.lanes.first(),
    })
}

/// The block to which all the lanes go. If they part, they are left waiting at theirs.
#[inline]
fn switch(
    value: Column,
    cases: &[(u64, usize)],
    default: usize,
    lanes: &Lanes,
    waiting: &mut Waiting,
) -> Option<usize> {
    let target_of = |word: u64| {
        let found = cases.binary_search_by_key(&word, |(word, _)| *word);
        found.map_or(default, |index| cases[index].1)
    };
    let words = match value {
        Column::Same(word) => return Some(target_of(word)),
        Column::Each(words) => words,
    };
    let first = words[lanes.first()];
    if lanes.iter().all(|lane| words[lane] == first) {
        return Some(target_of(first));
    }
    if let [(word, target)] = *cases
        && target != default
    {
        let (taking, rest) = lanes.parted(|lane| words[lane] == word);
        if taking.is_empty() {
            return Some(default);
        }
        waiting.add(target, taking);
        waiting.add(default, rest);
        return None;
    }
    let mut ways = lanes.sorted_by(|lane| target_of(words[lane]));
    if ways.len() == 1 {
        return ways.pop().map(|(target, _)| target);
    }
    for (target, lanes) in ways {
        waiting.add(target, lanes);
    }
    None
}
