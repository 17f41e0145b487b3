//! Operations on floats and vectors, as plain data. Only an engine that executes them needs more
//! than their operands.

use std::rc::Rc;

use super::types::Type;
use super::{Comparison, Conversion, Operand, Operator};

/// An operation that takes or gives a float, a vector or a `long long`.
pub struct Calculation<'a> {
    pub formula: Formula,
    pub operands: Vec<TypedOperand<'a>>,
}

/// An operand, with the type that says how to read a constant.
pub struct TypedOperand<'a> {
    pub ty: Rc<Type>,
    pub value: Operand<'a>,
}

/// What a `Calculation` does. On vectors, all before `Extract` work element by element.
pub enum Formula {
    Integers(Operator),
    Floats(FloatOperator),
    Negate,
    CompareIntegers(Comparison),
    CompareFloats(FloatComparison),
    Cast {
        conversion: Conversion,
        to: Rc<Type>,
    },
    Convert {
        conversion: FloatConversion,
        to: Rc<Type>,
    },
    /// Gives its operand.
    Freeze,
    /// `(vector, index)`
    Extract,
    /// `(vector, element, index)`
    Insert,
    /// `(first, second, indices)`, where the indices are constant and count on into `second`.
    Shuffle,
    /// Reads the field with this number of a struct that is held in a register, as the two results
    /// of an intrinsic are.
    Field(usize),
    /// Writes a field of such a struct. OpenCL C has no way to.
    SetField,
    /// A line that is not understood, such as inline assembly. It has no operands.
    Unread(String),
}

/// An operation on two floats.
#[derive(Clone, Copy)]
pub enum FloatOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// A comparison of floats, as its answer in each of the four ways in which two can be related.
#[derive(Clone, Copy)]
pub struct FloatComparison {
    pub if_less: bool,
    pub if_equal: bool,
    pub if_greater: bool,
    /// One of them is a NaN.
    pub if_unordered: bool,
}

/// A conversion from or to a float.
#[derive(Clone, Copy)]
pub enum FloatConversion {
    Resize,
    ToInteger { is_signed: bool },
    FromInteger { is_signed: bool },
}
