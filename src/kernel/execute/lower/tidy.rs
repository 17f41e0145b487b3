//! Makes a freshly lowered function small and quick, without changing what a kernel is seen to do.
//!
//! A register is either a *variable*, which keeps its value from block to block and is only ever
//! assigned to, or a *temporary*, which one step writes and only its own block reads. Work-items
//! that wait elsewhere have no interest in a temporary, so it is written for all lanes at once, and
//! its register is used again.

use std::collections::HashMap;

use smallvec::SmallVec;

use crate::kernel::execute::group::POINTER_WORDS;
use crate::kernel::execute::memory::Shape;
use crate::kernel::execute::plan::{Action, Block, Exit, Function, RegisterId, Step, Value};

pub fn tidy(mut function: Function) -> Function {
    for block in &mut function.blocks {
        forward_copies(block);
        spare_elements_stored_back(block);
    }
    drop_unused(&mut function);
    let is_variable = keep_across_blocks(&mut function);
    renumber(&mut function, &is_variable);
    function
}

/// Everything that a block reads.
fn inputs_of(block: &mut Block) -> impl Iterator<Item = &mut Value> {
    let of_steps = block.steps.iter_mut().flat_map(|step| &mut step.inputs);
    of_steps.chain(input_of(&mut block.exit))
}

fn input_of(exit: &mut Exit) -> Option<&mut Value> {
    match exit {
        Exit::Switch { value, .. } => Some(value),
        _ => None,
    }
}

fn register_of(value: Value) -> Option<usize> {
    match value {
        Value::Register(register) => Some(register.index()),
        Value::Constant(_) => None,
    }
}

/// Lets steps read a variable itself in place of a copy of it, until it is assigned again.
fn forward_copies(block: &mut Block) {
    let mut originals: HashMap<RegisterId, RegisterId> = HashMap::new();
    let mut copies: HashMap<RegisterId, Vec<RegisterId>> = HashMap::new();
    let forward = |input: &mut Value, originals: &HashMap<RegisterId, RegisterId>| {
        if let Value::Register(copy) = input
            && let Some(original) = originals.get(copy)
        {
            *copy = *original;
        }
    };
    block.steps.retain_mut(|step| {
        for input in &mut step.inputs {
            forward(input, &originals);
        }
        match (&step.action, step.inputs.first().copied()) {
            (Action::Copy, Some(Value::Register(variable))) => {
                originals.insert(step.outputs[0], variable);
                copies.entry(variable).or_default().push(step.outputs[0]);
            }
            (Action::Assign { .. }, value) if value == Some(step.outputs[0].into()) => {
                return false;
            }
            (Action::Assign { .. }, _) => {
                for copy in copies.remove(&step.outputs[0]).unwrap_or_default() {
                    originals.remove(&copy);
                }
            }
            _ => {}
        }
        true
    });
    if let Some(input) = input_of(&mut block.exit) {
        forward(input, &originals);
    }
}

/// For `p->x = 1`, clang loads the whole vector and stores it back with one element changed. The
/// source touches no other element, and another work-item may rightly be writing one.
fn spare_elements_stored_back(block: &mut Block) {
    let mut last_load: Option<(Value, &mut Shape, &[RegisterId])> = None;
    for step in &mut block.steps {
        match &mut step.action {
            Action::Load(shape) if shape.count > 1 => {
                last_load = Some((step.inputs[0], shape, &step.outputs));
            }
            Action::Store(shape) => {
                let load = last_load.take();
                let load = load.filter(|(address, ..)| *address == step.inputs[0]);
                let Some((_, load_shape, loaded)) = load else {
                    continue;
                };
                let values = step.inputs[POINTER_WORDS..].iter_mut();
                for (index, (value, loaded)) in values.zip(loaded).enumerate() {
                    if *value == (*loaded).into() {
                        shape.touched &= !(1 << index);
                        // `drop_unused` gives back the elements that something else reads.
                        load_shape.touched = 0;
                        *value = Value::Constant(0);
                    }
                }
            }
            Action::Load(_) | Action::Compute(_) | Action::Copy => {}
            _ => last_load = None,
        }
    }
}

/// Drops the steps whose only effect is a result that nothing reads. A load that the source makes
/// stays, but no longer touches the elements that nothing reads.
fn drop_unused(function: &mut Function) {
    let mut reads = vec![0usize; function.registers];
    let inputs = function.blocks.iter_mut().flat_map(inputs_of);
    for register in inputs.filter_map(|input| register_of(*input)) {
        reads[register] += 1;
    }
    for result in &function.results {
        reads[result.index()] += 1;
    }
    for block in function.blocks.iter_mut().rev() {
        block.steps.reverse();
        block.steps.retain_mut(|step| is_needed(step, &mut reads));
        block.steps.reverse();
    }
}

/// The inputs of a step that is not needed are read once less.
fn is_needed(step: &mut Step, reads: &mut [usize]) -> bool {
    let outputs = step.outputs.iter().enumerate();
    let read = outputs.filter(|(_, output)| reads[output.index()] > 0);
    let read: SmallVec<[usize; 4]> = read.map(|(index, _)| index).collect();
    let is_needed = match &mut step.action {
        Action::Compute(_) | Action::Copy | Action::Assign { .. } => !read.is_empty(),
        Action::Load(shape) if read.is_empty() => shape.touched != 0,
        Action::Load(shape) => {
            shape.touched = read.iter().map(|index| 1 << index).sum();
            true
        }
        _ => true,
    };
    if !is_needed {
        for register in step.inputs.iter().filter_map(|input| register_of(*input)) {
            reads[register] -= 1;
        }
    }
    is_needed
}

/// Gives each result that another block reads a variable to be kept in. Returns which registers are
/// variables.
fn keep_across_blocks(function: &mut Function) -> Vec<bool> {
    // A register that no step but an assignment writes is a variable already.
    let mut makers: Vec<Option<usize>> = vec![None; function.registers];
    for (index, block) in function.blocks.iter().enumerate() {
        let steps = block.steps.iter();
        let making = steps.filter(|step| !matches!(step.action, Action::Assign { .. }));
        for output in making.flat_map(|step| &step.outputs) {
            makers[output.index()] = Some(index);
        }
    }
    let mut is_variable: Vec<bool> = makers.iter().map(Option::is_none).collect();
    let mut keepers: HashMap<RegisterId, RegisterId> = HashMap::new();
    let mut kept_by_block = vec![Vec::new(); function.blocks.len()];
    for (index, block) in function.blocks.iter_mut().enumerate() {
        for input in inputs_of(block) {
            if let Value::Register(result) = input
                && let Some(maker) = makers[result.index()].filter(|maker| *maker != index)
            {
                *result = *keepers.entry(*result).or_insert_with(|| {
                    let keeper = RegisterId(is_variable.len() as u32);
                    is_variable.push(true);
                    kept_by_block[maker].push((keeper, *result));
                    keeper
                });
            }
        }
    }
    for (block, kept) in function.blocks.iter_mut().zip(kept_by_block) {
        let site = block.exit_site;
        let assignments = kept.into_iter();
        let assignments =
            assignments.map(|(keeper, result)| Step::assign(keeper, result.into(), site));
        block.steps.extend(assignments);
    }
    is_variable
}

/// Numbers the registers from 0, and lets temporaries share them.
fn renumber(function: &mut Function, is_variable: &[bool]) {
    let mut numbering = Numbering {
        is_variable,
        numbers: vec![None; is_variable.len()],
        free: Vec::new(),
        count: 0,
    };
    let ends = function.parameters.iter_mut().chain(&mut function.results);
    for register in ends {
        numbering.read(register);
    }
    for block in &mut function.blocks {
        // Going backwards, the first read of a temporary that is met is its last.
        if let Some(Value::Register(register)) = input_of(&mut block.exit) {
            numbering.read(register);
        }
        for step in block.steps.iter_mut().rev() {
            numbering.step(step);
        }
    }
    function.registers = numbering.count as usize;
}

/// Gives out new numbers while it goes backwards through a block.
struct Numbering<'n> {
    is_variable: &'n [bool],
    /// By old number.
    numbers: Vec<Option<RegisterId>>,
    /// The numbers of temporaries that are not in use at this point.
    free: Vec<RegisterId>,
    count: u32,
}

impl Numbering<'_> {
    fn step(&mut self, step: &mut Step) {
        let mut ended: SmallVec<[RegisterId; 4]> = SmallVec::new();
        for output in &mut step.outputs {
            let is_temporary = !self.is_variable[output.index()];
            self.read(output);
            ended.extend(is_temporary.then_some(*output));
        }
        for input in &mut step.inputs {
            let Value::Register(register) = input else {
                continue;
            };
            if let Action::Assign { is_last_use } = &mut step.action {
                let old = register.index();
                *is_last_use = !self.is_variable[old] && self.numbers[old].is_none();
            }
            self.read(register);
        }
        // Only now, so that no input gets an output's register.
        self.free.extend(ended);
    }

    fn read(&mut self, register: &mut RegisterId) {
        let old = register.index();
        *register = *self.numbers[old].get_or_insert_with(|| {
            let reused = (!self.is_variable[old]).then(|| self.free.pop());
            reused.flatten().unwrap_or_else(|| {
                self.count += 1;
                RegisterId(self.count - 1)
            })
        });
    }
}
