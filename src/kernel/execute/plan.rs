//! A kernel, decoded once into steps that a whole group takes together.
//!
//! A plan owns its data and is never changed, so it serves every launch of its kernel, on any
//! thread. Vectors are gone from it: each element has a register of its own.

use smallvec::SmallVec;

use super::address::ObjectId;
use super::compute::Computation;
use super::group::Routine;
use super::incident::Obstacle;
use super::memory::Shape;
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::{BlockId, FunctionId};

pub struct Plan {
    /// The kernel, and all that it may call.
    pub functions: Vec<Function>,
    /// By `ObjectId`.
    pub objects: Vec<Object>,
    /// The fields and rows that pointers are made from. Number 0 stands for a whole object.
    pub parts: Vec<Part>,
    /// How the kernel takes each argument.
    pub parameters: Vec<Passing>,
    /// The kernel turns an address into a number, or compares two.
    pub inspects_addresses: bool,
}

pub struct Function {
    /// In the order that `traffic` needs. The first is entered, and the last returns.
    pub blocks: Vec<Block>,
    /// The registers that a call's inputs are copied to.
    pub parameters: Vec<RegisterId>,
    /// The registers that a call's outputs are taken from.
    pub results: Vec<RegisterId>,
    pub registers: usize,
    /// The first stands for the function itself.
    pub sites: Vec<Site>,
}

#[derive(Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub exit: Exit,
    /// An index into `Function::sites`.
    pub exit_site: u32,
}

/// No output of a step is also its input.
pub struct Step {
    pub action: Action,
    pub inputs: SmallVec<[Value; 3]>,
    pub outputs: SmallVec<[RegisterId; 2]>,
    /// An index into `Function::sites`.
    pub site: u32,
}

pub enum Action {
    /// Gives one output, and does nothing else.
    Compute(Computation),
    Copy,
    /// Copies its input to a variable, which keeps its value for the lanes that are elsewhere.
    Assign {
        /// Nothing reads the input again, so it may be moved.
        is_last_use: bool,
    },
    /// Takes a pointer, and gives each element.
    Load(Shape),
    /// Takes a pointer and each element.
    Store(Shape),
    Run(Box<dyn Routine>),
    /// An index into `Plan::functions`.
    Call(usize),
    Halt(Obstacle),
}

/// Where work-items go from a block. The targets are indices into `Function::blocks`.
#[derive(Default)]
pub enum Exit {
    Jump(usize),
    Switch {
        value: Value,
        /// Sorted by their words. A branch is a switch whose one case is 0.
        cases: Vec<(u64, usize)>,
        default: usize,
    },
    #[default]
    Return,
}

/// An input of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Constant(u64),
    Register(RegisterId),
}

/// Counted from 0 in each function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterId(pub u32);

/// The instruction of the IR that steps were made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: FunctionId,
    pub node: Node,
    pub block: BlockId,
    /// Absent for the block's terminator, and for the function itself.
    pub instruction: Option<usize>,
}

/// Something that a pointer can point to, or that an unset value can come from.
pub struct Object {
    pub home: Home,
    /// The IR's name, for where the declaration gives none.
    pub ir_name: String,
    pub declaration: Option<Node>,
}

/// Where an object lives.
pub enum Home {
    /// The null pointer's object, and a variable that lives in registers.
    Nowhere,
    /// Wherever the launch's argument with this index does. A struct's bytes are only read, since
    /// each work-item begins by copying them to a variable of its own.
    Argument(usize),
    Private(Room),
    Local(Room),
    /// A variable of the program's scope, or a `__constant` one of a kernel.
    Program {
        room: Room,
        /// What it begins with. Zeros follow these bytes.
        initial: Vec<u8>,
        is_constant: bool,
    },
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct Room {
    pub size: u64,
    /// What the declaration promises of its start.
    pub align: u64,
}

/// A field or a row, which a pointer that was made from it may not leave.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub size: u64,
    /// Absent for a row.
    pub field: Option<FieldName>,
}

/// With the size, this lets `DebugInfo::member` find a field's declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldName {
    pub address_name: String,
    pub offset_in_struct: i64,
    pub struct_size: u64,
}

/// How an argument gets into the kernel's registers.
#[derive(Clone, Copy)]
pub enum Passing {
    /// As a pointer or a handle.
    Address,
    /// As so many scalars of so many bytes.
    Elements { count: usize, bytes: usize },
}

impl Plan {
    /// The kernel's index in `functions`.
    pub const KERNEL: usize = 0;

    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(id.index())
    }

    /// `None` for 0, which is no part.
    #[inline]
    pub fn part(&self, number: u64) -> Option<&Part> {
        self.parts.get(number as usize).filter(|_| number != 0)
    }
}

impl Step {
    pub fn assign(variable: RegisterId, value: Value, site: u32) -> Step {
        Step {
            action: Action::Assign { is_last_use: false },
            inputs: SmallVec::from_slice(&[value]),
            outputs: SmallVec::from_slice(&[variable]),
            site,
        }
    }
}

impl RegisterId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<RegisterId> for Value {
    fn from(register: RegisterId) -> Value {
        Value::Register(register)
    }
}
