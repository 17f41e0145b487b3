//! Calls to functions with a body. A costly one is followed once for each kind of arguments.

use std::collections::HashMap;

use super::instructions::unknown_from;
use super::memory::{Object, ObjectId};
use super::number::{Number, Range, Taint};
use super::state::{Doubt, State, Value};
use super::{Frame, Machine, Prepared};
use crate::kernel::ir::debug::Node;

const MAX_DEPTH: usize = 64;
/// Cheaper calls are simply followed again, which keeps their results exact.
const WORTH_SUMMARISING: u64 = 300;

/// All that the rules can tell apart of an argument.
#[derive(PartialEq, Eq, Hash)]
enum Outline {
    Number(Range, i64, i64),
    Pointer(ObjectId, Box<Outline>, Option<(i64, Box<Outline>)>),
    Other,
}

/// By function, arguments and whether the path is in doubt: the objects that the call writes.
#[derive(Default)]
pub struct Summaries(HashMap<(usize, Vec<Outline>, bool), Vec<ObjectId>>);

fn number_outline(state: &State, number: &Number) -> Outline {
    let range = state.range(number);
    if range.low.is_far() && range.high.is_far() && number.stride() == 1 {
        return Outline::Other;
    }
    let first = state.exact_range(&number.exact).0;
    Outline::Number(
        range,
        number.stride(),
        first.checked_rem(number.stride()).unwrap_or(first),
    )
}

fn outline(state: &State, value: &Value) -> Outline {
    match value {
        Value::Number(number) => number_outline(state, number),
        Value::Pointer(pointer) => {
            let window = pointer.window.as_ref().map(|window| {
                (
                    window.size,
                    Box::new(number_outline(
                        state,
                        &pointer.offset.plus(-1, &window.start),
                    )),
                )
            });
            Outline::Pointer(
                pointer.object,
                Box::new(number_outline(state, &pointer.offset)),
                window,
            )
        }
        Value::Test(_) | Value::Unknown(_) => Outline::Other,
    }
}

impl<'a> Machine<'_, 'a> {
    /// `None` if the call never returns.
    pub(super) fn call(
        &mut self,
        function: usize,
        arguments: Vec<Value<'a>>,
        state: &mut State<'a>,
        node: Node,
    ) -> Option<Value<'a>> {
        let name = self.module.functions[function].name;
        let is_recursive = self.stack.iter().any(|(caller, _)| *caller == function);
        if is_recursive || self.stack.len() > MAX_DEPTH {
            self.gaps.insert((
                node,
                format!(
                    "the call of `{name}`: {}",
                    if is_recursive {
                        "it is recursive"
                    } else {
                        "calls nest too deeply"
                    }
                ),
            ));
            return Some(self.pass_over(&arguments, state));
        }
        let Some(code) = self.prepare(function) else {
            return Some(self.pass_over(&arguments, state));
        };
        let is_in_doubt = state.guards.iter().any(|guard| guard.doubt != Doubt::None);
        let key = (
            function,
            arguments
                .iter()
                .map(|argument| outline(state, argument))
                .collect(),
            is_in_doubt,
        );
        if let Some(written) = self.summaries.0.get(&key) {
            written
                .iter()
                .for_each(|object| drop(state.memory.remove(object)));
            self.written.extend(written);
            return Some(unknown_from(state, &arguments));
        }
        let (steps, barriers, first_write) = (self.steps, self.barriers_met, self.written.len());
        // The mark keeps the callee's first write from being taken for a repeat of the caller's last.
        self.written.push(usize::MAX);
        let slots = std::mem::take(&mut state.slots);
        *state = self.enter(function, &code, arguments, std::mem::take(state), node)?;
        let result = std::mem::replace(&mut state.slots, slots).pop();

        let depth = self.stack.len();
        let is_callers = |object: &ObjectId| {
            self.objects
                .get(*object)
                .is_some_and(|object| object.owner <= Some(depth))
        };
        let mut written = self.written.split_off(first_write);
        written.retain(is_callers);
        written.sort_unstable();
        written.dedup();
        self.written.extend(&written);
        state.memory.retain(|object, _| is_callers(object));
        state.guards.retain(|guard| guard.site.0 <= depth);
        if self.steps - steps > WORTH_SUMMARISING * self.step_cost
            && self.barriers_met == barriers
            && self
                .group_size
                .is_none_or(|_| self.steps - steps > 100 * WORTH_SUMMARISING)
        {
            self.summaries.0.insert(key, written);
        }
        result
    }

    /// Whatever the call could have written is unknown afterwards.
    pub(super) fn pass_over(
        &mut self,
        arguments: &[Value<'a>],
        state: &mut State<'a>,
    ) -> Value<'a> {
        for pointer in arguments
            .iter()
            .filter(|argument| matches!(argument, Value::Pointer(_)))
        {
            self.write(state, pointer, None, None);
        }
        unknown_from(state, arguments)
    }

    /// Returns the state after the call, with the result as its only slot.
    pub(super) fn enter(
        &mut self,
        function: usize,
        code: &Prepared<'a>,
        arguments: Vec<Value<'a>>,
        mut state: State<'a>,
        node: Node,
    ) -> Option<State<'a>> {
        let nothing = Value::Unknown(Taint::default());
        self.stack.push((function, node));
        self.steps += code.body.register_names.len() as u64 / 16;
        let mut registers = vec![nothing.clone(); code.body.register_names.len()];
        for ((register, _, is_by_value), argument) in code.body.parameters.iter().zip(arguments) {
            registers[*register] = if *is_by_value && node != 0 {
                self.copy_of(function, *register, code, &argument, &mut state)
            } else {
                argument
            };
        }
        state.slots = vec![nothing; code.flow.slot_count];
        let mut waiting: Vec<_> = code.body.blocks.iter().map(|_| None).collect();
        waiting[0] = Some(state);
        let mut frame = Frame {
            function,
            code,
            registers,
            waiting,
            returned: None,
            is_repeating: false,
        };
        self.run_region(&mut frame, &code.flow.order, None);
        self.stack.pop();
        frame.returned
    }

    /// A struct passed by value is the callee's own.
    fn copy_of(
        &mut self,
        function: usize,
        register: usize,
        code: &Prepared<'a>,
        original: &Value<'a>,
        state: &mut State<'a>,
    ) -> Value<'a> {
        let (name, node, owner) = (
            code.body.register_names[register],
            code.body.variables.get(&register).copied().unwrap_or(0),
            Some(self.stack.len()),
        );
        let copy = self.pointer_to((Some(function), register), || Object {
            name,
            node,
            size: None,
            align: super::BUFFER_ALIGNMENT,
            owner,
            table: None,
        });
        if let (Value::Pointer(to), Value::Pointer(from)) = (&copy, original) {
            self.objects[to.object].owner = owner;
            state.memory.remove(&to.object);
            state.copy(to, from, &self.objects[from.object], i64::MAX);
        }
        copy
    }
}
