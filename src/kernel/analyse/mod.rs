//! Follows a kernel for all launches at once, by abstract interpretation, and tells an `Observer`
//! of each access, each barrier and each part that it leaves out.
//!
//! # The abstract values
//!
//! - An integer is a `Number`: an exact part plus multiples of `Symbol`s, as in `4 * i + 2`. A
//!   symbol is one unknown with a range: an argument, a value from memory, an id, a count of trips.
//!   If the kernel requires a group size, the exact part holds one value for each work-item, or
//!   *lane*.
//! - Each end of a range says whether it is *reached*. A mask, a guard or a loop's count shows that
//!   the value gets there. The limit of its type does not.
//! - A `Pointer` is an object, an offset into it, and the field or row that it was made from.
//! - A comparison that is still open is a `Test`. A branch on it narrows its symbols on each side.
//! - Anything else, such as a float or a vector, is only its `Taint`: whether it can differ between
//!   the work-items of a group, and which unknowns it comes from.
//!
//! A `State` holds these for one point of the kernel, with a `Guard` for each open branch that led
//! there. Both sides of such a branch are followed, and merged where they meet. A loop is unrolled
//! for a while, and then one trip with a symbolic counter stands for the rest. A call is followed
//! with its caller's arguments.
//!
//! States share what they have in common and hold few guards, so a step costs about the same in a
//! long kernel as in a short one. Work that can still grow is counted in steps, which are limited.
//!
//! # What it can prove
//!
//! - That an offset occurs, where constants, counted loops or ids lead to it. Where only a mask, a
//!   clamp or a guard on data allows it, the offset is said to be possible.
//! - That an offset is no multiple of some alignment.
//! - That a barrier lies under a branch whose condition depends on the work-item.
//!
//! # What it cannot
//!
//! It looks for an example of a fault, and keeps quiet when in doubt, so it never proves a kernel
//! correct. It knows neither the size of a kernel's buffers nor what they hold, and so nothing of
//! an index that the code does not bound. It takes symbols not to overflow. It keeps no relation
//! between two symbols, except that they may share an origin. It does not follow a pointer that was
//! stored outside private memory or made from an integer, and has no notion of two work-items'
//! order in time, so it sees no data race.

mod access;
mod address;
mod arithmetic;
mod assume;
mod attendance;
mod builtins;
mod calls;
mod ceiling;
mod compare;
mod contents;
mod control;
mod extreme;
mod guard;
mod instructions;
mod launch;
mod loops;
mod memory;
mod merge;
mod number;
mod offsets;
mod places;
mod pointer;
mod range;
mod shared_map;
mod state;
mod summary;
mod symbol;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use launch::Launch;
use loops::Counting;
use memory::{Object, ObjectId, ObjectKey, Objects};
use places::Places;
use state::{State, Value};
use summary::{Signature, Summary, Writes};

use super::code::{Code, CodeCache};
use super::event::{Activation, Event, Gap, Observer, Position};
use super::ir::debug::Node;
use super::ir::{FunctionId, Module, Parameter};

/// The most steps spent on one kernel. A step is about one instruction's work.
const MAX_STEPS: u64 = 20_000_000;
/// Many kernels can call one long helper, so a module has a limit too, which grows with its IR.
const MODULE_STEPS: u64 = 2 * MAX_STEPS;
const MODULE_STEPS_PER_BYTE: u64 = 4;
/// An instruction costs one more step for each so many lanes.
const LANES_PER_STEP: u64 = 64;

/// How many functions are active: 1 in the kernel, 2 in a function that it calls.
type Depth = usize;

/// Follows the kernels of one module.
pub struct Evaluator<'e, 'a> {
    module: &'e Module<'a>,
    code: &'e mut CodeCache<'a>,
    observer: &'e mut dyn Observer,
    objects: Objects<'a>,
    /// For each costly call that has been followed.
    summaries: HashMap<Signature, Summary>,
    /// Those that have a summary.
    costly_functions: HashSet<FunctionId>,
    launch: Launch<'a>,
    places: Places,
    stack: Vec<Activation>,
    /// The private objects that the current call has written.
    written: Writes,
    /// The current call's own objects, which end with it.
    variables: Vec<ObjectId>,
    barriers_met: u64,
    /// A trip is being run only to learn its guards, so its accesses are not told.
    is_rehearsing: bool,
    /// Spent on the current kernel.
    steps: u64,
    /// What the current kernel and those after it may spend.
    steps_left_to_module: u64,
    steps_per_instruction: u64,
}

/// One call that is being followed.
struct Frame<'c, 'a> {
    function: FunctionId,
    code: &'c Code<'a>,
    registers: Vec<Value<'a>>,
    /// For each block, the merged state of the paths that have come to it and not yet run it.
    waiting: Vec<Option<State<'a>>>,
    /// The merged state of the paths that have returned. It holds only the result.
    returned: Option<State<'a>>,
    /// A loop around the current block is being unrolled, and is past its first trip.
    is_repeating: bool,
    /// The innermost loop around the current block that is past its unrolling.
    counting: Option<Counting>,
}

impl<'e, 'a> Evaluator<'e, 'a> {
    pub fn new(
        module: &'e Module<'a>,
        code: &'e mut CodeCache<'a>,
        observer: &'e mut dyn Observer,
    ) -> Evaluator<'e, 'a> {
        symbol::restart_ids();
        Evaluator {
            module,
            code,
            observer,
            objects: Objects::default(),
            summaries: HashMap::new(),
            costly_functions: HashSet::new(),
            launch: Launch::default(),
            places: Places::default(),
            stack: Vec::new(),
            written: Writes::default(),
            variables: Vec::new(),
            barriers_met: 0,
            is_rehearsing: false,
            steps: 0,
            steps_left_to_module: MODULE_STEPS + MODULE_STEPS_PER_BYTE * module.length as u64,
            steps_per_instruction: 1,
        }
    }

    /// Recurses for each nested call and loop, so it needs a large stack.
    pub fn follow_kernel(&mut self, kernel: FunctionId) {
        let Some(code) = self.code_of(kernel) else {
            return;
        };
        self.launch = Launch::new(self.module.required_group_size(kernel));
        self.steps_left_to_module = self.steps_left_to_module.saturating_sub(self.steps);
        self.steps = 0;
        self.places = Places::default();
        self.written = Writes::default();
        self.variables.clear();
        self.steps_per_instruction = 1 + self.launch.lanes().unwrap_or(0) / LANES_PER_STEP;

        let mut arguments = Vec::new();
        for parameter in &code.body.parameters {
            arguments.push(self.kernel_argument(kernel, &code, parameter));
        }
        let activation = Activation {
            function: kernel,
            called_at: None,
        };
        self.enter(activation, &code, &arguments, State::default());

        if self.is_out_of_steps() {
            let function = &self.module.functions[kernel];
            let gap = Gap::OutOfSteps {
                kernel: function.name,
            };
            self.emit(Event::NotFollowed(gap), function.node());
        }
    }

    /// Each pointer leads to an object of its own. Nothing is known of any other argument.
    fn kernel_argument(
        &mut self,
        kernel: FunctionId,
        code: &Code<'a>,
        parameter: &Parameter,
    ) -> Value<'a> {
        if !parameter.ty.is_pointer() {
            return Value::UNKNOWN;
        }
        let key = ObjectKey::Register(kernel, parameter.register);
        let name = code.body.register_names[parameter.register];
        // A struct passed by value is private to the work-item, and outlives every call.
        let owner = parameter.by_value.is_some().then_some(0);
        let object = || Object::behind_parameter(name, None, owner);
        Value::pointer_to(self.objects.find_or_add(key, object))
    }

    /// `None`, with a word to the observer, for a function that cannot be followed.
    fn code_of(&mut self, function: FunctionId) -> Option<Rc<Code<'a>>> {
        match self.code.get(self.module, function) {
            Ok(code) => Some(code),
            Err(cause) => {
                let function = &self.module.functions[function];
                let name = function.name;
                let gap = Gap::UnreadableFunction { name, cause };
                self.emit(Event::NotFollowed(gap), function.node());
                None
            }
        }
    }

    fn emit(&mut self, event: Event, node: Node) {
        let stack = &self.stack;
        self.observer.observe(event, Position { node, stack });
    }

    fn depth(&self) -> Depth {
        self.stack.len()
    }

    /// What the last kernel took.
    #[cfg(test)]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    fn is_out_of_steps(&self) -> bool {
        self.steps >= MAX_STEPS.min(self.steps_left_to_module)
    }
}
