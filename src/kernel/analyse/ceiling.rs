//! How large a launch a kernel is meant for, as the arrays that every id indexes show.
//!
//! Generic code has branches for larger launches, which are dead in one that works. What an array
//! shows holds only on the paths that have indexed it.

use super::memory::ObjectId;
use super::number::Term;
use super::pointer::Pointer;
use super::state::State;
use super::symbol::Origin;
use crate::kernel::event::MemoryObject;

/// At most one for each id.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Ceilings(Vec<Ceiling>);

/// The highest value with which an id stays inside the arrays that it has indexed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ceiling {
    id: Origin,
    /// What holds whichever way led here, if every way has indexed an array.
    on_every_path: Option<i64>,
    /// The lowest that any way has.
    on_some_path: i64,
    /// The array that set `on_some_path`.
    array: ObjectId,
}

impl Ceilings {
    /// Whether the id is too high at this value, for the purpose of an access to `at`.
    ///
    /// An array that is filled under a condition, such as `gid < n`, speaks only for accesses to
    /// itself and for others that move with a work-item's id.
    pub fn rule_out(&self, id: Origin, value: i64, at: &Pointer) -> bool {
        let Some(ceiling) = self.of(id) else {
            return false;
        };
        if at.object == ceiling.array || at.offset.origins().any(Origin::is_work_item_id) {
            return value > ceiling.on_some_path;
        }
        ceiling.on_every_path.is_some_and(|highest| value > highest)
    }

    /// Makes these the ceilings after either path.
    pub fn merge(&mut self, other: &Ceilings) {
        for theirs in &other.0 {
            self.lower_on_some_path(theirs.id, theirs.on_some_path, theirs.array);
        }
        for own in &mut self.0 {
            let theirs = other.of(own.id).and_then(|theirs| theirs.on_every_path);
            own.on_every_path = own.on_every_path.zip(theirs).map(|(a, b)| a.max(b));
        }
    }

    fn of(&self, id: Origin) -> Option<&Ceiling> {
        self.0.iter().find(|ceiling| ceiling.id == id)
    }

    fn lower(&mut self, id: Origin, highest: i64, array: ObjectId) {
        let sure = &mut self.lower_on_some_path(id, highest, array).on_every_path;
        *sure = Some(sure.map_or(highest, |known| known.min(highest)));
    }

    fn lower_on_some_path(&mut self, id: Origin, highest: i64, array: ObjectId) -> &mut Ceiling {
        let known = self.0.iter().position(|ceiling| ceiling.id == id);
        let index = known.unwrap_or_else(|| {
            self.0.push(Ceiling {
                id,
                on_every_path: None,
                on_some_path: highest,
                array,
            });
            self.0.len() - 1
        });
        let ceiling = &mut self.0[index];
        if highest < ceiling.on_some_path {
            ceiling.on_some_path = highest;
            ceiling.array = array;
        }
        ceiling
    }
}

impl State<'_> {
    /// Takes in an access of `size` bytes, if an id that nothing has checked is in its index.
    pub fn lower_ceilings(&mut self, at: &Pointer, object: &MemoryObject, size: i64) {
        for Term { factor, symbol } in &at.offset.terms {
            if *factor < 0 || !symbol.origin.is_work_item_id() {
                continue;
            }
            let ids = self.narrowed_range(symbol);
            if ids.low.value == 0
                && ids.high.is_far()
                && let Some(spare_bytes) = self.room_after_least(at, object, size, symbol)
            {
                self.ceilings
                    .lower(symbol.origin, spare_bytes / factor, at.object);
            }
        }
    }
}
