//! Calls. A function with a body is followed with its caller's arguments, and a costly one only
//! once for each `Signature`.

use std::mem;

use super::memory::{Object, ObjectId, ObjectKey};
use super::pointer::Pointer;
use super::state::{State, Value};
use super::summary::{Signature, Summary, Writes};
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
        // Most functions are cheap, and are spared the making of a signature.
        if self.costly_functions.contains(&function) {
            let signature = self.signature(function, &arguments, state);
            if let Some(summary) = self.summaries.get(&signature)
                && (self.is_rehearsing || !summary.is_of_rehearsal)
            {
                summary.written.apply_to(state);
                state.ceilings = summary.ceilings.clone();
                self.written.add(&summary.written);
                return Some(state.unknown_from(&arguments));
            }
        }

        let state_before = state.clone();
        let steps_before = self.steps;
        let barriers_before = self.barriers_met;
        let callers_writes = mem::take(&mut self.written);
        let callers_variables = mem::take(&mut self.variables);
        let activation = Activation {
            function,
            called_at: debug::present(node),
        };
        let returned = self.enter(activation, &code, &arguments, mem::take(state));
        let own_variables = mem::replace(&mut self.variables, callers_variables);
        let written = self.resume_writes(callers_writes);

        *state = returned?;
        let result = state.result();
        state.slots = state_before.slots.clone();
        for variable in own_variables {
            state.memory.remove(variable);
        }
        state
            .guards
            .retain(|guard| guard.branch.depth <= self.depth());

        // Who attends a barrier depends on the caller's guards, which no signature holds.
        let can_stand_for_others = self.barriers_met == barriers_before && !self.is_out_of_steps();
        if can_stand_for_others && self.is_costly(self.steps - steps_before) {
            let signature = self.signature(function, &arguments, &state_before);
            let summary = Summary {
                written,
                ceilings: state.ceilings.clone(),
                is_of_rehearsal: self.is_rehearsing,
            };
            self.summaries.insert(signature, summary);
            self.costly_functions.insert(function);
        }
        Some(result)
    }

    fn signature(&mut self, function: FunctionId, arguments: &[Value], state: &State) -> Signature {
        let signature = Signature::of(function, arguments, state, &self.launch);
        self.steps += signature.size() as u64;
        signature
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
    fn resume_writes(&mut self, callers_writes: Writes) -> Writes {
        let mut written = mem::replace(&mut self.written, callers_writes);
        written.objects.retain(|object| self.is_alive(*object));
        self.written.add(&written);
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
        arguments: &[Value<'a>],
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
            counting: None,
        };
        for (parameter, mut argument) in code.body.parameters.iter().zip(arguments.iter().cloned())
        {
            if parameter.by_value.is_some() && activation.called_at.is_some() {
                argument = self.copy_argument(&frame, &mut state, parameter.register, &argument);
            }
            frame.registers[parameter.register] = argument;
        }
        state.slots.clear();
        for &slot in &code.flow.slots.maybe_unassigned {
            state.assign(slot, Value::UNKNOWN);
        }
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
            self.variables.push(copy);
            state.memory.remove(copy);
            let source = &self.objects[from.object];
            state.copy(&Pointer::to(copy), from, source, i64::MAX);
        }
        Value::pointer_to(copy)
    }
}
