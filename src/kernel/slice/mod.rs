//! Reads a kernel backwards from one instruction, to learn how its operands came about.
//!
//! It explains a fault that an execution has shown, and never finds one. It follows values through
//! variables and calls, with a limited effort: where it cannot, it answers that it does not know.

mod formula;
mod influence;
mod ordering;
mod outline;
mod pointer;
mod update;

use std::collections::HashMap;
use std::rc::Rc;

pub use influence::Input;
use outline::{Outline, Spot};

use super::ir::debug::Node;
use super::ir::{BlockId, Callee, FunctionId, GlobalIndex, Module, Operand, Operation, Terminator};
use super::launch::Launch;

/// How many instructions and blocks are looked at to explain one fault.
const EFFORT: usize = 200_000;

/// An index into `Slicer::frames`.
type FrameId = usize;
const KERNEL: FrameId = 0;

/// Answers questions about one launch of one kernel.
pub struct Slicer<'s, 'a> {
    module: &'s Module<'a>,
    launch: &'s Launch,
    outlines: HashMap<FunctionId, Option<Rc<Outline<'a>>>>,
    frames: Vec<Frame<'a>>,
    frame_of_call: HashMap<Point, FrameId>,
    effort_left: usize,
    /// How deep the questions that recurse are nested.
    depth: usize,
}

/// A function as one chain of calls enters it.
struct Frame<'a> {
    function: FunctionId,
    code: Rc<Outline<'a>>,
    called_at: Option<Point>,
}

/// An instruction in one chain of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    frame: FrameId,
    spot: Spot,
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Integer(i64),
    /// The kernel's argument with this index.
    Argument(usize),
    /// An address in a global variable.
    Global {
        index: GlobalIndex,
        is_at_start: bool,
    },
    Result(Point),
    Unknown,
}

/// A function's parsed text, with one of its instructions picked out.
pub struct Excerpt<'a> {
    code: Rc<Outline<'a>>,
    spot: Spot,
}

impl<'a> Excerpt<'a> {
    /// `None` for a terminator.
    pub fn operation(&self) -> Option<&Operation<'a>> {
        self.code.operation(self.spot)
    }

    pub fn node(&self) -> Node {
        let block = &self.code.body.blocks[self.spot.block];
        let instruction = block.instructions.get(self.spot.index);
        instruction.map_or(block.terminator_node, |instruction| instruction.node)
    }
}

impl<'s, 'a> Slicer<'s, 'a> {
    /// `None` if the kernel's IR is not understood.
    pub fn new(module: &'s Module<'a>, kernel: FunctionId, launch: &'s Launch) -> Option<Self> {
        let mut slicer = Slicer {
            module,
            launch,
            outlines: HashMap::new(),
            frames: Vec::new(),
            frame_of_call: HashMap::new(),
            effort_left: EFFORT,
            depth: 0,
        };
        slicer.add_frame(kernel, None)?;
        Some(slicer)
    }

    /// Gives the next fault as much effort as the first had.
    pub fn refresh(&mut self) {
        self.effort_left = EFFORT;
    }

    /// The end of a trail of calls from the kernel inwards. Each of its steps is a block and an
    /// instruction in it, or `None` for its terminator.
    pub fn follow(
        &mut self,
        trail: impl IntoIterator<Item = (BlockId, Option<usize>)>,
    ) -> Option<Point> {
        let mut last = None;
        for (block, instruction) in trail {
            let frame = match last {
                Some(call) => self.enter(call)?,
                None => KERNEL,
            };
            let blocks = &self.frames[frame].code.body.blocks;
            let index = instruction.unwrap_or(blocks.get(block)?.instructions.len());
            let spot = Spot { block, index };
            last = Some(Point { frame, spot });
        }
        last
    }

    pub fn excerpt(&self, point: Point) -> Excerpt<'a> {
        Excerpt {
            code: self.code(point.frame),
            spot: point.spot,
        }
    }

    fn code(&self, frame: FrameId) -> Rc<Outline<'a>> {
        self.frames[frame].code.clone()
    }

    /// False once the effort is used up.
    fn spend(&mut self, cost: usize) -> bool {
        self.effort_left = self.effort_left.saturating_sub(cost);
        self.effort_left > 0
    }

    /// Asks a question that may ask itself again.
    fn nested<T>(&mut self, question: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        const MAX_DEPTH: usize = 32;
        if self.depth >= MAX_DEPTH || !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let answer = question(self);
        self.depth -= 1;
        answer
    }

    fn outline(&mut self, function: FunctionId) -> Option<Rc<Outline<'a>>> {
        let module = self.module;
        let outline = self.outlines.entry(function).or_insert_with(|| {
            let body = module.parse_body(&module.functions[function]).ok()?;
            Some(Rc::new(Outline::of(body)))
        });
        outline.clone()
    }

    fn add_frame(&mut self, function: FunctionId, called_at: Option<Point>) -> Option<FrameId> {
        let code = self.outline(function)?;
        self.frames.push(Frame {
            function,
            code,
            called_at,
        });
        Some(self.frames.len() - 1)
    }

    /// The point itself, and then the calls that lead to it, from the innermost outwards.
    fn outwards(&self, point: Point) -> Vec<Point> {
        std::iter::successors(Some(point), |inner| self.frames[inner.frame].called_at).collect()
    }

    /// `None` unless it is a call of a function with a body, and is not recursive.
    fn enter(&mut self, call: Point) -> Option<FrameId> {
        if let Some(known) = self.frame_of_call.get(&call) {
            return Some(*known);
        }
        let code = self.code(call.frame);
        let Operation::Call(made) = code.operation(call.spot)? else {
            return None;
        };
        let Callee::Defined(function) = made.callee else {
            return None;
        };
        let mut callers = self.outwards(call).into_iter();
        if callers.any(|caller| self.frames[caller.frame].function == function) {
            return None;
        }
        let frame = self.add_frame(function, Some(call))?;
        self.frame_of_call.insert(call, frame);
        Some(frame)
    }

    /// What gives an operand its value. A parameter stands for what its caller passed.
    fn source(&self, frame: FrameId, operand: &Operand) -> Source {
        let register = match operand {
            Operand::Register(register) => *register,
            constant => return source_of_constant(constant),
        };
        let Frame {
            code, called_at, ..
        } = &self.frames[frame];
        if let Some(spot) = code.definition(register) {
            return Source::Result(Point { frame, spot });
        }
        let mut parameters = code.body.parameters.iter();
        let Some(index) = parameters.position(|parameter| parameter.register == register) else {
            return Source::Unknown;
        };
        let Some(call) = called_at else {
            return Source::Argument(index);
        };
        match self.frames[call.frame].code.operation(call.spot) {
            Some(Operation::Call(made)) if index < made.arguments.len() => {
                self.source(call.frame, &made.arguments[index].value)
            }
            _ => Source::Unknown,
        }
    }

    /// Like `source`, but looks through casts, variables with one value, and functions' results.
    fn origin(&mut self, frame: FrameId, operand: &Operand) -> Source {
        let mut source = self.source(frame, operand);
        while let Source::Result(point) = source
            && self.spend(1)
            && let Some(copied) = self.copied_by(point)
        {
            source = copied;
        }
        source
    }

    /// The value that an instruction only passes on.
    fn copied_by(&mut self, point: Point) -> Option<Source> {
        let code = self.code(point.frame);
        match code.operation(point.spot)? {
            Operation::Cast { operand, .. } => Some(self.source(point.frame, operand)),
            Operation::Load(from) => {
                let found = code.assignments(code.plain_variable(&from.address)?, point.spot);
                self.spend(found.cost);
                match found.stores[..] {
                    [spot] if !found.may_be_missing => self.stored_by(Point { spot, ..point }),
                    _ => None,
                }
            }
            Operation::Call(_) => match self.returned_by(point)[..] {
                [only] => Some(only),
                _ => None,
            },
            _ => None,
        }
    }

    fn stored_by(&self, store: Point) -> Option<Source> {
        match self.frames[store.frame].code.operation(store.spot)? {
            Operation::Store { value, .. } => Some(self.source(store.frame, value)),
            _ => None,
        }
    }

    /// What the `return`s of a called function give.
    fn returned_by(&mut self, call: Point) -> Vec<Source> {
        let Some(frame) = self.enter(call) else {
            return Vec::new();
        };
        let code = self.code(frame);
        self.spend(code.body.blocks.len());
        let mut values = Vec::new();
        for block in &code.body.blocks {
            if let Terminator::Return(value) = &block.terminator {
                values.push(self.source(frame, value));
            }
        }
        values
    }
}

fn source_of_constant(operand: &Operand) -> Source {
    match operand {
        Operand::Integer(value) => Source::Integer(*value),
        Operand::Global(index) => Source::Global {
            index: *index,
            is_at_start: true,
        },
        Operand::Address(address) => match source_of_constant(&address.base) {
            Source::Global { index, is_at_start } => {
                let mut indices = address.indices.iter();
                let stays = indices.all(|index| matches!(index, Operand::Integer(0)));
                let is_at_start = is_at_start && stays;
                Source::Global { index, is_at_start }
            }
            _ => Source::Unknown,
        },
        Operand::Computed(operation) => match &**operation {
            Operation::Cast { operand, .. } => source_of_constant(operand),
            _ => Source::Unknown,
        },
        _ => Source::Unknown,
    }
}
