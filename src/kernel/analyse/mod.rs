//! Runs a kernel on what is known of its values, and shows each access and barrier to the rules.
//!
//! Where the kernel requires a group size, every work-item is followed exactly. Counted loops are unrolled for a
//! while and then summarised by a trip counter. Calls are followed with their caller's arguments.

mod arithmetic;
mod branch;
mod builtins;
mod calls;
mod control;
mod instructions;
pub mod memory;
pub mod number;
pub mod state;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use memory::{Object, ObjectId, Pointer};
use number::Taint;
use state::{State, Value};

use super::flow::Flow;
use super::ir::debug::Node;
use super::ir::types::Shape;
use super::ir::{Body, Module};
use super::rules::Fault;

/// The most instructions followed in one kernel.
const MAX_STEPS: u64 = 20_000_000;
const MAX_LANES: u64 = 1024;
/// OpenCL aligns buffers for its largest type.
const BUFFER_ALIGNMENT: i64 = 128;

pub struct Prepared<'a> {
    pub body: Body<'a>,
    flow: Flow,
}

/// A load or a store, for the rules to judge.
pub struct Access<'s, 'a> {
    pub pointer: &'s Pointer<'a>,
    pub object: &'s Object<'a>,
    pub state: &'s State<'a>,
    pub size: i64,
    pub align: i64,
    pub is_write: bool,
    pub by: Means<'s>,
}

#[derive(Clone, Copy)]
pub enum Means<'s> {
    Pointer(&'s super::ir::types::Type),
    Builtin(&'s str),
}

pub struct Machine<'m, 'a> {
    pub module: &'m Module<'a>,
    pub faults: Vec<Fault>,
    /// What could not be followed, and where.
    pub gaps: BTreeSet<(Node, String)>,
    /// The function of each frame, and the call that entered it.
    pub stack: Vec<(usize, Node)>,
    prepared: HashMap<usize, Option<Rc<Prepared<'a>>>>,
    objects: Vec<Object<'a>>,
    object_ids: HashMap<(Option<usize>, usize), ObjectId>,
    reported: HashSet<(Node, &'static str)>,
    summaries: calls::Summaries,
    /// The objects written, in order, for the summary of a call.
    written: Vec<ObjectId>,
    barriers_met: u64,
    group_size: Option<[u64; 3]>,
    ids: HashMap<(&'a str, usize), Value<'a>>,
    steps: u64,
    step_cost: u64,
}

/// One call's registers, and the states waiting at its blocks.
struct Frame<'p, 'a> {
    function: usize,
    code: &'p Prepared<'a>,
    registers: Vec<Value<'a>>,
    waiting: Vec<Option<State<'a>>>,
    returned: Option<State<'a>>,
    /// A loop around the current block is past its first trip.
    is_repeating: bool,
}

impl<'m, 'a> Machine<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Machine<'m, 'a> {
        state::restart_ids();
        Machine {
            module,
            faults: Vec::new(),
            gaps: BTreeSet::new(),
            stack: Vec::new(),
            prepared: HashMap::new(),
            objects: Vec::new(),
            object_ids: HashMap::new(),
            reported: HashSet::new(),
            summaries: Default::default(),
            written: Vec::new(),
            barriers_met: 0,
            group_size: None,
            ids: HashMap::new(),
            steps: 0,
            step_cost: 1,
        }
    }

    pub fn run_kernel(&mut self, number: usize) {
        let kernel = &self.module.functions[number];
        let Some(code) = self.prepare(number) else {
            return;
        };
        let lanes = |size: &[u64; 3]| {
            size.iter()
                .fold(1u64, |product, side| product.saturating_mul(*side))
        };
        self.group_size = self
            .module
            .required_group_size(kernel)
            .filter(|size| (1..=MAX_LANES).contains(&lanes(size)));
        (self.steps, self.step_cost) = (0, 1 + self.group_size.map_or(0, |size| lanes(&size) / 64));
        self.ids.clear();
        let argument =
            |(register, kind, is_by_value): &(usize, Rc<super::ir::types::Type>, bool)| match kind
                .shape
            {
                Shape::Pointer => {
                    let name = code.body.register_names[*register];
                    // A struct passed by value is the kernel's own, and its type's alignment is not in sight.
                    let buffer = || Object {
                        name,
                        node: 0,
                        size: None,
                        align: BUFFER_ALIGNMENT,
                        owner: is_by_value.then_some(0),
                        table: None,
                    };
                    self.pointer_to((Some(number), *register), buffer)
                }
                _ => Value::Unknown(Taint::default()),
            };
        let arguments = code.body.parameters.iter().map(argument).collect();
        self.enter(number, &code, arguments, State::default(), 0);
        if self.is_exhausted() {
            self.gaps.insert((
                kernel.node(),
                format!(
                    "the rest of `{}`: the limit of {MAX_STEPS} steps was reached",
                    kernel.name
                ),
            ));
        }
    }

    fn is_exhausted(&self) -> bool {
        self.steps > MAX_STEPS
    }

    pub fn prepare(&mut self, number: usize) -> Option<Rc<Prepared<'a>>> {
        let function = &self.module.functions[number];
        let prepare = || {
            let body = self.module.body(function).map_err(|line| {
                format!(
                    "its IR is not understood: {}",
                    crate::text::prefix(line.trim(), 100)
                )
            });
            let prepared = body.and_then(|body| {
                Ok(Prepared {
                    flow: Flow::of(&body).ok_or("it jumps into the middle of a loop")?,
                    body,
                })
            });
            prepared
                .map(Rc::new)
                .map_err(|why| {
                    self.gaps
                        .insert((function.node(), format!("`{}`: {why}", function.name)))
                })
                .ok()
        };
        self.prepared.entry(number).or_insert_with(prepare).clone()
    }

    fn pointer_to(
        &mut self,
        key: (Option<usize>, usize),
        make: impl FnOnce() -> Object<'a>,
    ) -> Value<'a> {
        let object = *self.object_ids.entry(key).or_insert_with(|| {
            self.objects.push(make());
            self.objects.len() - 1
        });
        Value::Pointer(Pointer::to(object))
    }

    /// A place is reported once for each rule, with the first call chain that shows the fault.
    fn report(&mut self, node: Node, fault: Option<Fault>) {
        if let Some(fault) = fault.filter(|fault| self.reported.insert((node, fault.finding.id))) {
            self.faults
                .push(fault.placed(self.module, node, &self.stack));
        }
    }
}
