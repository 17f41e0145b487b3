//! Writes the steps of one block. Each result gets a fresh register, and `tidy` later drops what is
//! not needed and numbers the rest.

use smallvec::SmallVec;

use super::Term;
use crate::kernel::execute::address::advance;
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::group::{At, Group, Pointer};
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::memory::Shape;
use crate::kernel::execute::plan::{Action, RegisterId, Step, Value};
use crate::kernel::execute::register::{Input, Register};
use crate::kernel::execute::word::signed;

#[derive(Default)]
pub struct Emitter {
    pub(super) steps: Vec<Step>,
    /// What the next steps are made from.
    pub(super) site: u32,
    /// How many have been given out in the function.
    pub(super) registers: u32,
}

impl Emitter {
    /// `inputs` are as many as the computation takes.
    pub fn compute(&mut self, computation: Computation, inputs: &[Value]) -> Value {
        let constants = inputs.iter().map(|input| match input {
            Value::Constant(word) => Some(*word),
            Value::Register(_) => None,
        });
        match constants.collect::<Option<SmallVec<[u64; 4]>>>() {
            Some(words) => Value::Constant(computation.of(&words)),
            None => self.step(Action::Compute(computation), inputs, 1).words[0],
        }
    }

    /// Any condition but 0 gives `if_true`.
    pub fn choose(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match condition {
            Value::Constant(0) => if_false,
            Value::Constant(_) => if_true,
            _ if if_true == if_false => if_true,
            _ => self.compute(Computation::choice(), &[if_true, if_false, condition]),
        }
    }

    /// The pointer `index` times `stride` bytes further. The index is signed, and has `bits` bits.
    pub fn offset(
        &mut self,
        pointer: Pointer<Value>,
        index: Value,
        bits: u32,
        stride: u64,
    ) -> Pointer<Value> {
        if index == Value::Constant(0) {
            return pointer;
        }
        // A shift is much the faster of the two across a group.
        let moved = if bits == 64 && stride.is_power_of_two() {
            let shift = stride.trailing_zeros();
            Computation::binary(move |address: u64, index: u64| advance(address, index << shift))
        } else {
            Computation::binary(move |address: u64, index: u64| {
                advance(address, (signed(index, bits) as u64).wrapping_mul(stride))
            })
        };
        let moved = moved.spreading(Spread::Upward);
        let address = self.compute(moved, &[pointer.address, index]);
        Pointer { address, ..pointer }
    }

    pub fn load(&mut self, pointer: Pointer<Value>, shape: Shape) -> Term {
        self.step(Action::Load(shape), &pointer.words(), shape.count.into())
    }

    /// `values` are as many as the shape has elements.
    pub fn store(&mut self, pointer: Pointer<Value>, shape: Shape, values: &[Value]) {
        let inputs = [&pointer.words(), values].concat();
        self.step(Action::Store(shape), &inputs, 0);
    }

    /// A step that gives so many words, and is taken even if none of them is used.
    pub fn run(
        &mut self,
        inputs: &[Value],
        outputs: usize,
        routine: impl Fn(&mut Group, At, &[Input], &mut [Register]) -> Result<(), Obstacle>
        + Send
        + Sync
        + 'static,
    ) -> Term {
        self.step(Action::Run(Box::new(routine)), inputs, outputs)
    }

    /// `run`, for one word.
    pub fn ask(
        &mut self,
        inputs: &[Value],
        routine: impl Fn(&mut Group, At, &[Input], &mut [Register]) -> Result<(), Obstacle>
        + Send
        + Sync
        + 'static,
    ) -> Value {
        self.run(inputs, 1, routine).words[0]
    }

    pub(super) fn halt(&mut self, obstacle: Obstacle) {
        self.step(Action::Halt(obstacle), &[], 0);
    }

    /// What the variable holds now, whatever is assigned to it later.
    pub(super) fn read(&mut self, variable: RegisterId) -> Value {
        self.step(Action::Copy, &[variable.into()], 1).words[0]
    }

    pub(super) fn assign(&mut self, variable: RegisterId, value: Value) {
        self.steps.push(Step::assign(variable, value, self.site));
    }

    pub(super) fn fresh_registers(&mut self, count: usize) -> Vec<RegisterId> {
        let first = self.registers;
        self.registers += count as u32;
        (first..self.registers).map(RegisterId).collect()
    }

    pub(super) fn step(&mut self, action: Action, inputs: &[Value], outputs: usize) -> Term {
        let outputs = self.fresh_registers(outputs);
        self.steps.push(Step {
            action,
            inputs: SmallVec::from_slice(inputs),
            outputs: SmallVec::from_slice(&outputs),
            site: self.site,
        });
        outputs.into_iter().map(Value::from).collect()
    }
}
