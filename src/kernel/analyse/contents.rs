//! What a variable holds.
//!
//! An unknown integer gets a symbol when it is first read, so that every use is the same unknown.
//! Reading is no change, so all the paths that hold those contents get that symbol, also the ones
//! that parted before the reading. Otherwise the variable would seem to depend on their branch.

use std::cell::OnceCell;
use std::rc::Rc;

use super::number::Number;
use super::state::{State, Value};

/// The result of one assignment. Its clones are the same contents on other paths.
#[derive(Clone)]
pub struct Contents<'a> {
    value: Value<'a>,
    /// Present if the value is unknown.
    symbol: Option<Rc<OnceCell<Number>>>,
}

impl<'a> From<Value<'a>> for Contents<'a> {
    fn from(value: Value<'a>) -> Contents<'a> {
        let symbol = matches!(value, Value::Unknown(_)).then(Rc::default);
        Contents { value, symbol }
    }
}

impl<'a> Contents<'a> {
    pub fn value(&self) -> Value<'a> {
        match self.symbol.as_ref().and_then(|symbol| symbol.get()) {
            Some(number) => Value::Number(number.clone()),
            None => self.value.clone(),
        }
    }

    /// The value, where it is read as an integer of this width.
    pub fn integer(&self, state: &State<'a>, bits: u32) -> Value<'a> {
        if let Some(symbol) = &self.symbol {
            symbol.get_or_init(|| state.as_number(&self.value, bits));
        }
        self.value()
    }

    /// Whether both are known to be one value.
    pub fn is_same(&self, other: &Contents<'a>) -> bool {
        match (&self.symbol, &other.symbol) {
            (Some(own), Some(theirs)) => Rc::ptr_eq(own, theirs),
            _ => self.value == other.value,
        }
    }
}
