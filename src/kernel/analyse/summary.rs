//! Tells when a call is so like an earlier one that following it again would show nothing new.

use super::memory::ObjectId;
use super::number::Number;
use super::range::Range;
use super::state::{State, Value};
use crate::kernel::ir::FunctionId;

/// A call, reduced to what bears on the offsets inside it. What its pointers lead to is left out.
#[derive(PartialEq, Eq, Hash)]
pub struct Signature {
    function: FunctionId,
    /// `None` for an argument of which nothing useful is known.
    arguments: Vec<Option<Outline>>,
    is_in_doubt: bool,
}

/// An argument, without the identity of its symbols.
#[derive(PartialEq, Eq, Hash)]
enum Outline {
    Number(Progression),
    Pointer {
        object: ObjectId,
        offset: Option<Progression>,
        window_size: Option<i64>,
        offset_in_window: Option<Progression>,
    },
}

/// The values in a range that leave one remainder when divided by the stride.
#[derive(PartialEq, Eq, Hash)]
struct Progression {
    range: Range,
    stride: i64,
    remainder: i64,
}

impl Signature {
    pub fn of(function: FunctionId, arguments: &[Value], state: &State) -> Signature {
        let outlines = arguments.iter().map(|value| Outline::of(value, state));
        Signature {
            function,
            arguments: outlines.collect(),
            is_in_doubt: state.guards.iter().any(|guard| guard.doubt.is_some()),
        }
    }
}

impl Outline {
    fn of(value: &Value, state: &State) -> Option<Outline> {
        match value {
            Value::Number(number) => Progression::of(number, state).map(Outline::Number),
            Value::Pointer(pointer) => {
                let window = pointer.window.as_ref();
                let in_window = window.map(|window| pointer.offset.minus(&window.start));
                Some(Outline::Pointer {
                    object: pointer.object,
                    offset: Progression::of(&pointer.offset, state),
                    window_size: window.map(|window| window.part.size),
                    offset_in_window: in_window.and_then(|offset| Progression::of(&offset, state)),
                })
            }
            Value::Test(_) | Value::Unknown(_) => None,
        }
    }
}

impl Progression {
    /// `None` for a number that can be anything.
    fn of(number: &Number, state: &State) -> Option<Progression> {
        let range = state.range(number);
        let stride = number.stride();
        if range.low.is_far() && range.high.is_far() && stride == 1 {
            return None;
        }
        let least = state.spread(&number.exact).least;
        Some(Progression {
            range,
            stride,
            remainder: least.checked_rem(stride).unwrap_or(least),
        })
    }
}
