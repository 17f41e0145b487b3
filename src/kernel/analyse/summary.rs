//! Tells when a call is so like an earlier one that following it again would show nothing new.

use std::collections::BTreeSet;

use super::ceiling::Ceilings;
use super::guard::Doubt;
use super::launch::{Launch, LaunchOutline};
use super::memory::ObjectId;
use super::number::Number;
use super::range::Range;
use super::state::{State, Value};
use super::symbol::Roots;
use crate::kernel::ir::FunctionId;

/// The most objects whose contents go into a signature.
const MAX_OBJECTS: usize = 16;

/// A call, reduced to what bears on the offsets inside it.
#[derive(PartialEq, Eq, Hash)]
pub struct Signature {
    function: FunctionId,
    /// `None` for an argument of which nothing useful is known.
    arguments: Vec<Option<Outline>>,
    /// What is known of the memory that the arguments lead to, each value with its place.
    memory: Vec<(ObjectId, i64, Outline)>,
    /// The function can ask for its ids itself.
    launch: LaunchOutline,
    doubts: BTreeSet<Doubt>,
    tested_addresses: Roots,
}

/// What stands in for a call that has been followed before.
pub struct Summary {
    pub written: Writes,
    /// Those in force after the call.
    pub ceilings: Ceilings,
    /// The observer was not told of its accesses, so it stands in only during a rehearsal.
    pub is_of_rehearsal: bool,
}

/// The private objects that a call may change.
#[derive(Default)]
pub struct Writes {
    pub objects: BTreeSet<ObjectId>,
    /// It has written through a pointer whose object is not known.
    pub may_be_anywhere: bool,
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
    pub fn of(
        function: FunctionId,
        arguments: &[Value],
        state: &State,
        launch: &Launch,
    ) -> Signature {
        let outlines = arguments.iter().map(|value| Outline::of(value, state));
        let arguments: Vec<_> = outlines.collect();
        Signature {
            function,
            memory: memory_behind(&arguments, state),
            arguments,
            launch: launch.outline(state),
            doubts: state
                .guards
                .iter()
                .filter_map(|guard| guard.doubt)
                .collect(),
            tested_addresses: state.tested_addresses(),
        }
    }

    /// How many values it holds.
    pub fn size(&self) -> usize {
        self.arguments.len() + self.memory.len()
    }
}

/// Follows the pointers among the arguments, and those that it finds in their objects.
fn memory_behind(arguments: &[Option<Outline>], state: &State) -> Vec<(ObjectId, i64, Outline)> {
    let mut pending: Vec<_> = arguments
        .iter()
        .flatten()
        .filter_map(Outline::object)
        .collect();
    let mut seen = Vec::new();
    let mut memory = Vec::new();
    while let Some(object) = pending.pop()
        && seen.len() < MAX_OBJECTS
    {
        let Some(cells) = state.memory.get(object).filter(|_| !seen.contains(&object)) else {
            continue;
        };
        seen.push(object);
        for (offset, cell) in cells.iter() {
            if let Some(outline) = Outline::of(&cell.contents.value(), state) {
                pending.extend(outline.object());
                memory.push((object, *offset, outline));
            }
        }
    }
    memory
}

impl Writes {
    pub fn add(&mut self, other: &Writes) {
        self.objects.extend(&other.objects);
        self.may_be_anywhere |= other.may_be_anywhere;
    }

    /// Stands in for the call that made them.
    pub fn apply_to(&self, state: &mut State) {
        if self.may_be_anywhere {
            state.memory.clear();
        }
        for object in &self.objects {
            state.memory.remove(*object);
        }
    }
}

impl Outline {
    fn object(&self) -> Option<ObjectId> {
        match self {
            Outline::Pointer { object, .. } => Some(*object),
            Outline::Number(_) => None,
        }
    }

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
