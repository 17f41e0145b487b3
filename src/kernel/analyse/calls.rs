//! Calls. A function with a body is followed with its caller's arguments, and a costly one only
//! once for each `Signature`.

use std::mem;

use super::memory::{Object, ObjectId, ObjectKey};
use super::pointer::Pointer;
use super::state::{State, Value};
use super::summary::Signature;
use super::{Evaluator, Frame};
use crate::kernel::code::Code;
use crate::kernel::event::{Activation, Event, Gap};
use crate::kernel::ir::debug::{self, Node};
use crate::kernel::ir::{Call, Callee, ENTRY_BLOCK, FunctionId, Register};

/// Deeper calls would overflow the stack.
const MAX_DEPTH: usize = 64;
/// A call of no more instructions than this is followed every time, which keeps its result exact.
const CHEAP_INSTRUCTIONS: u64 = 300;
/// Where work-items are followed exactly, so is a call of no more steps than this.
const CHEAP_STEPS_WITH_LANES: u64 = 30_000;
/// Setting up a frame costs one step for each so many registers.
const REGISTERS_PER_STEP: u64 = 16;

impl<'a> Evaluator<'_, 'a> {
    /// The call's result, or `None` if it never returns.
    pub(super) fn call(
        &mut self,
        frame: &Frame<'_, 'a>,
        state: &mut State<'a>,
        call: &Call<'a>,
        node: Node,
    ) -> Option<Value<'a>> {
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments {
            arguments.push(self.operand(frame, state, &argument.value));
        }
        match &call.callee {
            Callee::Defined(function) => self.call_defined(state, *function, arguments, node),
            Callee::External(callee) => {
                Some(self.call_external(state, callee, call, &arguments, node))
            }
        }
    }

    /// For a call that is not followed: whatever it could have written is unknown afterwards.
    pub(super) fn pass_over(
        &mut self,
        state: &mut State<'a>,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        for argument in arguments {
            if let Value::Pointer(_) = argument {
                self.clobber(state, argument, None);
            }
        }
        state.unknown_from(arguments)
    }

    fn call_defined(
        &mut self,
        state: &mut State<'a>,
        function: FunctionId,
        arguments: Vec<Value<'a>>,
        node: Node,
    ) -> Option<Value<'a>> {
        if let Some(gap) = self.reason_not_to_enter(function) {
            self.emit(Event::NotFollowed(gap), node);
            return Some(self.pass_over(state, &arguments));
        }
        let Some(code) = self.code_of(function) else {
            return Some(self.pass_over(state, &arguments));
        };
        let signature = Signature::of(function, &arguments, state);
        if let Some(written) = self.summaries.get(&signature) {
            for object in written {
                state.memory.remove(object);
            }
            self.written.extend(written);
            return Some(state.unknown_from(&arguments));
        }

        let steps_before = self.steps;
        let barriers_before = self.barriers_met;
        let callers_writes = mem::take(&mut self.written);
        let callers_slots = mem::take(&mut state.slots);
        let activation = Activation {
            function,
            called_at: debug::present(node),
        };
        let returned = self.enter(activation, &code, arguments, mem::take(state));
        let written = self.resume_writes(callers_writes);
        *state = returned?;
        let result = mem::replace(&mut state.slots, callers_slots).pop();
        state.memory.retain(|object, _| self.is_alive(*object));
        state
            .guards
            .retain(|guard| guard.branch.depth <= self.depth());

        // Who attends a barrier depends on the caller's guards, which no signature holds.
        if self.barriers_met == barriers_before && self.is_costly(self.steps - steps_before) {
            self.summaries.insert(signature, written);
        }
        result
    }

    fn reason_not_to_enter(&self, function: FunctionId) -> Option<Gap<'a>> {
        let callee = self.module.functions[function].name;
        if self.stack.iter().any(|active| active.function == function) {
            return Some(Gap::RecursiveCall { callee });
        }
        if self.depth() > MAX_DEPTH {
            return Some(Gap::CallsTooDeep { callee });
        }
        None
    }

    /// After a call, adds what it wrote to what its caller had, and returns the former.
    fn resume_writes(&mut self, callers_writes: Vec<ObjectId>) -> Vec<ObjectId> {
        let mut written = mem::replace(&mut self.written, callers_writes);
        written.retain(|object| self.is_alive(*object));
        written.sort_unstable();
        written.dedup();
        self.written.extend(&written);
        written
    }

    /// False for a variable of a call that has returned.
    fn is_alive(&self, object: ObjectId) -> bool {
        let owner = self.objects[object].owner;
        owner.is_none_or(|owner| owner <= self.depth())
    }

    fn is_costly(&self, steps: u64) -> bool {
        steps > CHEAP_INSTRUCTIONS * self.steps_per_instruction
            && (self.launch.lanes().is_none() || steps > CHEAP_STEPS_WITH_LANES)
    }

    /// Follows a function, and returns its `Frame::returned`.
    pub(super) fn enter(
        &mut self,
        activation: Activation,
        code: &Code<'a>,
        arguments: Vec<Value<'a>>,
        mut state: State<'a>,
    ) -> Option<State<'a>> {
        self.stack.push(activation);
        let register_count = code.body.register_names.len();
        self.steps += register_count as u64 / REGISTERS_PER_STEP;
        let mut frame = Frame {
            function: activation.function,
            code,
            registers: vec![Value::UNKNOWN; register_count],
            waiting: vec![None; code.body.blocks.len()],
            returned: None,
            is_repeating: false,
        };
        for (parameter, mut argument) in code.body.parameters.iter().zip(arguments) {
            if parameter.is_by_value && activation.called_at.is_some() {
                argument = self.copy_argument(&frame, &mut state, parameter.register, &argument);
            }
            frame.registers[parameter.register] = argument;
        }
        state.slots = vec![Value::UNKNOWN; code.flow.slots.count()];
        frame.waiting[ENTRY_BLOCK] = Some(state);
        self.run_region(&mut frame, &code.flow.order, None);
        self.stack.pop();
        frame.returned
    }

    /// Gives the callee its own copy of a struct that is passed by value.
    fn copy_argument(
        &mut self,
        callee: &Frame<'_, 'a>,
        state: &mut State<'a>,
        parameter: Register,
        original: &Value<'a>,
    ) -> Value<'a> {
        let body = &callee.code.body;
        let key = ObjectKey::Register(callee.function, parameter);
        let owner = Some(self.depth());
        let copy = self.objects.find_or_add(key, || {
            let declaration = body.variables.get(&parameter).copied();
            Object::behind_parameter(body.register_names[parameter], declaration, owner)
        });
        if let Value::Pointer(from) = original {
            self.objects[copy].owner = owner;
            state.memory.remove(&copy);
            let source = &self.objects[from.object];
            state.copy(&Pointer::to(copy), from, source, i64::MAX);
        }
        Value::pointer_to(copy)
    }
}
