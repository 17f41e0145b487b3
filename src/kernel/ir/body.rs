//! A function's blocks and instructions, as plain data. Every index in a `Body` is valid.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::calculation::Calculation;
use super::debug::Node;
use super::types::Type;
use super::{FunctionId, GlobalIndex};
use crate::kernel::builtins::External;

/// An index into `Body::register_names`.
pub type Register = usize;
/// An index into `Body::blocks`.
pub type BlockId = usize;

/// The block at which a function begins.
pub const ENTRY_BLOCK: BlockId = 0;

/// A parsed function.
#[derive(Default)]
pub struct Body<'a> {
    pub parameters: Vec<Parameter>,
    pub blocks: Vec<Block<'a>>,
    pub register_names: Vec<&'a str>,
    /// The source variable whose address a register holds.
    pub variables: HashMap<Register, Node>,
    /// The type of its result, if it has one.
    pub returns: Option<Rc<Type>>,
    /// The globals that it names.
    pub globals: BTreeSet<GlobalIndex>,
    /// The functions with a body that it calls.
    pub callees: BTreeSet<FunctionId>,
}

/// A parameter of a function.
pub struct Parameter {
    pub register: Register,
    pub ty: Rc<Type>,
    /// The type of a struct passed by value, which the IR passes as a pointer.
    pub by_value: Option<Rc<Type>>,
    /// What is promised of a pointer, or 1.
    pub align: i64,
}

/// A basic block.
#[derive(Default)]
pub struct Block<'a> {
    pub instructions: Vec<Instruction<'a>>,
    pub terminator: Terminator<'a>,
    pub terminator_node: Node,
    /// In their order.
    pub declarations: Vec<Declaration>,
}

/// Where the source declares a variable.
pub struct Declaration {
    /// Holds the variable's address.
    pub register: Register,
    /// The index of the instruction that follows it.
    pub before: usize,
}

/// `result = operation`
pub struct Instruction<'a> {
    pub result: Register,
    pub operation: Operation<'a>,
    pub node: Node,
}

/// An input of an instruction.
pub enum Operand<'a> {
    Register(Register),
    Integer(i64),
    /// An integer that 64 bits cannot hold, as its low and its high word.
    WideInteger([u64; 2]),
    /// The address of a global.
    Global(GlobalIndex),
    /// A constant address inside a global.
    Address(Box<Address<'a>>),
    /// A constant that is computed from others, such as the low bits of a global's address.
    Computed(Box<Operation<'a>>),
    Float(f64),
    /// All bits are zero, or the compiler does not care what they are.
    Zero,
    /// The elements of a vector or an array, or the fields of a struct.
    Elements(Vec<Operand<'a>>),
    /// A vector whose elements are all this.
    Splat(Box<Operand<'a>>),
    /// An array of bytes that is written as a string.
    Bytes(Vec<u8>),
    /// A constant that is not understood, such as the address of a function.
    Unknown,
}

/// What an instruction does.
pub enum Operation<'a> {
    Alloca {
        ty: Rc<Type>,
        align: i64,
    },
    Load(MemoryOperand<'a>),
    Store {
        value: Operand<'a>,
        to: MemoryOperand<'a>,
    },
    Address(Address<'a>),
    Arithmetic {
        operator: Operator,
        bits: u32,
        operands: [Operand<'a>; 2],
    },
    Compare {
        comparison: Comparison,
        operands: [Operand<'a>; 2],
    },
    Cast {
        cast: Cast,
        operand: Operand<'a>,
    },
    Select {
        ty: Rc<Type>,
        /// The condition, the value if it holds, and the value if not.
        operands: [Operand<'a>; 3],
    },
    Phi {
        ty: Rc<Type>,
        /// Sorted by block.
        sources: Vec<Incoming<'a>>,
    },
    Call(Call<'a>),
    Calculation(Calculation<'a>),
}

/// The memory that a load or a store touches.
pub struct MemoryOperand<'a> {
    pub ty: Rc<Type>,
    pub address: Operand<'a>,
    pub align: i64,
}

/// A `getelementptr`: the first index counts whole `pointee`s, and each further one steps into a
/// field or an element.
pub struct Address<'a> {
    pub pointee: Rc<Type>,
    pub base: Operand<'a>,
    pub indices: Vec<Operand<'a>>,
    /// The width of each index, which is signed.
    pub index_bits: Vec<u32>,
    /// The name of its result. Empty for a constant address.
    pub name: &'a str,
}

/// The value of a phi when control comes from one block.
pub struct Incoming<'a> {
    pub from: BlockId,
    pub value: Operand<'a>,
}

/// A call of a function by its name.
pub struct Call<'a> {
    pub callee: Callee<'a>,
    pub returns: Rc<Type>,
    pub arguments: Vec<Argument<'a>>,
}

/// The function that a call enters.
pub enum Callee<'a> {
    Defined(FunctionId),
    /// One with no body in this module.
    External(External<'a>),
}

/// An argument of a call.
pub struct Argument<'a> {
    pub value: Operand<'a>,
    pub ty: Rc<Type>,
    /// The alignment that the call promises for a pointer, or 1.
    pub align: i64,
}

/// An operation on two integers.
#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide { is_signed: bool },
    Remainder { is_signed: bool },
    ShiftLeft,
    ShiftRight { is_signed: bool },
    And,
    Or,
    Xor,
}

/// How two integers or pointers are compared.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub predicate: Predicate,
    pub is_signed: bool,
    pub bits: u32,
}

/// What a comparison asks of its left side.
#[derive(Clone, Copy, PartialEq)]
pub enum Predicate {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A conversion among integers and pointers.
#[derive(Clone, Copy)]
pub struct Cast {
    pub conversion: Conversion,
    pub from_bits: u32,
    pub to_bits: u32,
}

/// What a cast does to the bits.
#[derive(Clone, Copy, PartialEq)]
pub enum Conversion {
    Reinterpret,
    Truncate,
    ZeroExtend,
    SignExtend,
    PointerToInteger,
}

/// How a block ends.
#[derive(Default)]
pub enum Terminator<'a> {
    Jump(BlockId),
    Branch {
        condition: Operand<'a>,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch(Switch<'a>),
    Return(Operand<'a>),
    #[default]
    Unreachable,
}

/// A jump that an integer chooses.
pub struct Switch<'a> {
    pub value: Operand<'a>,
    pub bits: u32,
    pub cases: Vec<Case>,
    pub default: BlockId,
}

/// One `case` of a switch.
pub struct Case {
    pub value: i64,
    pub target: BlockId,
}

impl<'a> Body<'a> {
    /// The instructions of all blocks.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }
}

impl Address<'_> {
    /// Whether the index at this position should keep to its array. `&rows[i][0]` and a decayed
    /// array are commonly walked on into the next row. In a constant address, which has no name,
    /// clang has folded the indices, so they are not the source's.
    pub fn is_meant_to_stay_in_row(&self, position: usize) -> bool {
        !matches!(self.indices[position], Operand::Integer(0)) && !self.name.is_empty()
    }
}

impl Block<'_> {
    /// Phis stand first in their block.
    pub fn begins_with_phi(&self) -> bool {
        let first = self.instructions.first();
        first.is_some_and(|first| matches!(first.operation, Operation::Phi { .. }))
    }
}

impl Terminator<'_> {
    /// The blocks that may run next.
    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Terminator::Jump(target) => vec![*target],
            Terminator::Branch {
                if_true, if_false, ..
            } => vec![*if_true, *if_false],
            Terminator::Switch(switch) => {
                let cases = switch.cases.iter().map(|case| case.target);
                cases.chain([switch.default]).collect()
            }
            Terminator::Return(_) | Terminator::Unreachable => Vec::new(),
        }
    }
}

impl<'a> Operation<'a> {
    /// Every operand but the address of a load or a store.
    pub fn value_operands(&self) -> Vec<&Operand<'a>> {
        match self {
            Operation::Alloca { .. } | Operation::Load(_) => Vec::new(),
            Operation::Store { value, .. } => vec![value],
            Operation::Cast { operand, .. } => vec![operand],
            Operation::Address(address) => address.indices.iter().chain([&address.base]).collect(),
            Operation::Arithmetic { operands, .. } | Operation::Compare { operands, .. } => {
                operands.iter().collect()
            }
            Operation::Select { operands, .. } => operands.iter().collect(),
            Operation::Phi { sources, .. } => sources.iter().map(|source| &source.value).collect(),
            Operation::Call(call) => {
                let arguments = call.arguments.iter();
                arguments.map(|argument| &argument.value).collect()
            }
            Operation::Calculation(calculation) => {
                let operands = calculation.operands.iter();
                operands.map(|operand| &operand.value).collect()
            }
        }
    }
}

impl Predicate {
    /// The predicate that holds exactly when this one does not.
    pub fn negated(self) -> Predicate {
        match self {
            Predicate::Equal => Predicate::Unequal,
            Predicate::Unequal => Predicate::Equal,
            Predicate::Less => Predicate::AtLeast,
            Predicate::AtLeast => Predicate::Less,
            Predicate::AtMost => Predicate::Greater,
            Predicate::Greater => Predicate::AtMost,
        }
    }

    /// Whether it is `==` or `!=`.
    pub fn is_equality(self) -> bool {
        matches!(self, Predicate::Equal | Predicate::Unequal)
    }
}
