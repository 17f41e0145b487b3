//! Relates the readings of one place in memory, as in `if (job->length > 8) return;` followed by
//! `min(job->length, 16)`.
//!
//! The place may have been written in between, so the second reading is no known value. It only
//! shares a root with the first, which makes the evaluator claim less.

use std::collections::HashMap;

use super::guard::Guard;
use super::memory::ObjectId;
use super::pointer::Pointer;
use super::state::State;
use super::symbol::Roots;

/// The places from which one kernel has read an integer, each with its root.
#[derive(Default)]
pub struct Places(HashMap<Place, Roots>);

/// An address, loosely enough that computing its index again gives the same.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    object: ObjectId,
    exact_offset: i64,
    index: Roots,
}

impl Places {
    /// The roots of an integer that is read through the pointer.
    pub fn read(&mut self, pointer: &Pointer, state: &State) -> Roots {
        let place = Place {
            object: pointer.object,
            exact_offset: pointer.offset.exact.at(0),
            index: state.number_taint(&pointer.offset).roots,
        };
        let Some(&root) = self.0.get(&place) else {
            let root = Roots::of_place(self.0.len());
            self.0.insert(place, root);
            return root;
        };
        let has_tested =
            |guard: &Guard| guard.taint.roots.overlap(root) && guard.earlier_trip_of.is_none();
        if state.guards.iter().any(has_tested) {
            root | Roots::TESTED_BEFORE
        } else {
            root
        }
    }
}
