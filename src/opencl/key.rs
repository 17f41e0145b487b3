//! How code names a query: by a constant that carries the Rust type of its answer.

use std::marker::PhantomData;
use std::ops::Deref;

use super::Query;

/// A query whose answer is a `T`. `queries` has one for each row, under the Khronos name, so a
/// misspelt query does not compile, and neither does reading a text as a number.
pub struct Key<T> {
    query: &'static Query,
    answer: PhantomData<fn() -> T>,
}

/// The type of an answer that is neither a text, a flag, a number nor a list of numbers.
pub enum Structured {}

impl<T> Key<T> {
    pub(super) const fn new(query: &'static Query) -> Key<T> {
        let answer = PhantomData;
        Key { query, answer }
    }

    /// The row without its type, for a table that mixes types.
    pub const fn query(self) -> &'static Query {
        self.query
    }
}

// Derived, these would ask `T` to be `Copy` too.
impl<T> Clone for Key<T> {
    fn clone(&self) -> Key<T> {
        *self
    }
}

impl<T> Copy for Key<T> {}

impl<T> Deref for Key<T> {
    type Target = Query;

    fn deref(&self) -> &Query {
        self.query
    }
}

impl<T> PartialEq<Key<T>> for &Query {
    fn eq(&self, key: &Key<T>) -> bool {
        *self == key.query
    }
}

/// A typed constant, or a row taken from a table.
pub trait AnyQuery: Copy {
    fn query_name(&self) -> &str;
}

/// A query that may be read as a `T`. A row from a table may be read as anything, and gives
/// nothing if its answer has another type.
pub trait AnsweredBy<T>: AnyQuery {}

impl<T> AnyQuery for Key<T> {
    fn query_name(&self) -> &str {
        self.query.name
    }
}

impl<T> AnsweredBy<T> for Key<T> {}

impl AnyQuery for &Query {
    fn query_name(&self) -> &str {
        self.name
    }
}

impl<T> AnsweredBy<T> for &Query {}
