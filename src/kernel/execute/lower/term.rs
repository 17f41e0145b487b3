//! A value of the IR, as the words that hold it.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Lowering, unsupported};
use crate::kernel::execute::group::{POINTER_WORDS, Pointer};
use crate::kernel::execute::plan::Value;
use crate::kernel::ir::types::{Shape, Type};

const MAX_VECTOR_LENGTH: usize = 16;

/// One word for a scalar, one for each element of a vector, and those of a `Pointer` for a pointer.
/// A `long long` has two, the low one first.
/// An image, a sampler and an event are pointers whose address is their handle.
#[derive(Clone, Default)]
pub struct Term {
    pub words: SmallVec<[Value; 4]>,
    /// What a pointer points to, where the IR shows that.
    pub pointee: Option<Rc<Type>>,
    /// That is an array at the end of a struct, which stands for as many elements as were allocated.
    pub is_open_ended: bool,
}

impl Term {
    /// A pointer that may go anywhere in its object.
    pub fn address(address: Value) -> Term {
        let none = Value::Constant(0);
        [address, none, none].into_iter().collect()
    }

    /// `None` for a vector or a pointer.
    pub fn scalar(&self) -> Option<Value> {
        match self.words[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// `None` if it has not the words of one.
    pub fn pointer(&self) -> Option<Pointer<Value>> {
        (self.words.len() == POINTER_WORDS).then(|| Pointer::of(&self.words))
    }

    /// An element of a vector. A scalar stands for a vector that is all the same.
    pub fn element(&self, index: usize) -> Option<Value> {
        self.scalar().or_else(|| self.words.get(index).copied())
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Term {
        [value].into_iter().collect()
    }
}

impl From<Pointer<Value>> for Term {
    fn from(pointer: Pointer<Value>) -> Term {
        pointer.words().into_iter().collect()
    }
}

impl FromIterator<Value> for Term {
    fn from_iter<I: IntoIterator<Item = Value>>(words: I) -> Term {
        Term {
            words: words.into_iter().collect(),
            ..Term::default()
        }
    }
}

/// How many words a term of this type has.
pub fn words_in(ty: &Type) -> Lowering<usize> {
    let is_number = |ty: &Type| ty.is_integer() || matches!(ty.shape, Shape::Float);
    match ty.shape {
        Shape::Other => Ok(0),
        Shape::Pointer => Ok(POINTER_WORDS),
        _ if ty.is_wide_integer() => Ok(2),
        _ if is_number(ty.element()) && (1..=MAX_VECTOR_LENGTH).contains(&ty.length()) => {
            Ok(ty.length())
        }
        _ => Err(unsupported("a value that is no scalar, vector or pointer")),
    }
}

/// How many of a term's words are kept in memory, and the bytes of each.
pub fn words_in_memory(ty: &Type) -> (usize, usize) {
    if ty.is_wide_integer() {
        return (2, 8);
    }
    (ty.length(), ty.element().size.clamp(1, 8) as usize)
}

/// The width of a scalar or of a vector's element.
pub fn bits_of(ty: &Type) -> u32 {
    let element = ty.element();
    match element.shape {
        Shape::Float => element.size as u32 * 8,
        _ => element.bits(),
    }
}
