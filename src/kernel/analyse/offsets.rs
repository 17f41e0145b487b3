//! Answers an observer's questions about the offsets of an access. An offset is offered only if the
//! code shows that it can occur, and no guard on the path casts doubt on it.

use super::guard::{Doubt, Guard};
use super::launch::Launch;
use super::memory::Object;
use super::number::{Number, Term};
use super::pointer::Pointer;
use super::range::Range;
use super::state::State;
use super::symbol::Origin;
use crate::kernel::event::{Certainty, Offsets, Region, Witness};

/// The offsets that a pointer can have in one state.
pub struct SymbolicOffsets<'s, 'a> {
    pub state: &'s State<'a>,
    pub pointer: &'s Pointer<'a>,
    pub object: &'s Object<'a>,
    pub launch: &'s Launch<'a>,
}

/// How a range of offsets leaves those that are allowed.
struct Excursion {
    worst: i64,
    /// The highest offset is too high, and is reached.
    reaches_past_end: bool,
    /// No offset of the range is allowed.
    is_total: bool,
}

impl Offsets for SymbolicOffsets<'_, '_> {
    fn outside(&self, region: Region, last: i64) -> Option<Witness> {
        let offset = &self.pointer.offset;
        match region {
            Region::Object => self.witness(offset, last),
            Region::Part => {
                let window = self.pointer.window.as_ref()?;
                self.witness(&offset.minus(&window.start), last)
            }
        }
    }

    fn not_multiple_of(&self, align: i64) -> Option<i64> {
        let offset = &self.pointer.offset;
        let mut odd_terms = offset.terms.iter().filter(|term| term.factor % align != 0);
        let Some(Term { factor, symbol }) = odd_terms.next() else {
            let mut values = self.state.active_values(&offset.exact);
            return values.find(|value| value % align != 0);
        };
        // Two such terms may cancel out.
        if odd_terms.next().is_some() {
            return None;
        }

        // An id or a counter takes one value after another, and two neighbours cannot both fit.
        let counts_up = symbol.origin.is_work_item_id()
            || matches!(symbol.origin, Origin::Counter | Origin::GroupId);
        let Range { low, high } = self.state.narrowed_range(symbol);
        let takes_two_values = low.is_reached && high.value > low.value;
        if !counts_up || !takes_two_values || self.state.is_loosened(symbol) {
            return None;
        }
        let least = self.state.spread(&offset.exact).least;
        let first = least.wrapping_add(factor.wrapping_mul(low.value));
        if first % align != 0 {
            Some(first)
        } else {
            Some(first.wrapping_add(*factor))
        }
    }

    fn may_be_tested_for(&self, align: i64) -> bool {
        self.state.may_have_aligned(self.pointer, align)
    }
}

impl SymbolicOffsets<'_, '_> {
    /// A value of `offset` that is not in `0..=last`.
    fn witness(&self, offset: &Number, last: i64) -> Option<Witness> {
        let guards = &self.state.guards;
        // Nothing shows that a loop which counts to data makes a second trip.
        let has_unsure_counter = guards.iter().any(|guard| guard.counts_to_data)
            && offset.origins().any(|origin| origin == Origin::Counter);
        let excursion = Excursion::of(self.state.range(offset), last, has_unsure_counter)?;
        let is_doubted = |guard| self.is_doubted_by(guard, offset, &excursion);
        if guards.iter().any(is_doubted)
            || self
                .launch
                .is_too_large_for_arrays(self.state, self.pointer)
        {
            return None;
        }

        let surely_gets_there = |origin: Origin| match origin {
            Origin::Counter => !has_unsure_counter,
            // Every launch has an id 0, but it may be too small for an id to get high.
            Origin::LocalId(_) | Origin::GlobalId(_) => !excursion.reaches_past_end,
            _ => false,
        };
        let certainty = if excursion.is_total || offset.origins().all(surely_gets_there) {
            Certainty::Proved
        } else {
            Certainty::Possible
        };
        Some(Witness {
            offset: excursion.worst,
            certainty,
        })
    }

    fn is_doubted_by(&self, guard: &Guard, offset: &Number, excursion: &Excursion) -> bool {
        match guard.doubt {
            None => false,
            Some(Doubt::CallersMemory) => {
                let depth = guard.branch.depth;
                let is_callers_variable = self.object.owner.is_some_and(|owner| owner < depth);
                let is_buffer_in_helper = self.object.description.size.is_none() && depth > 1;
                is_callers_variable || is_buffer_in_helper
            }
            Some(Doubt::Lanes) => {
                excursion.reaches_past_end
                    && !excursion.is_total
                    && self.state.spread(&offset.exact).varies()
            }
            Some(Doubt::Everything) => true,
        }
    }
}

impl Excursion {
    /// `None` unless the range is known to leave `0..=last`. If it `may_be_empty`, lying wholly
    /// outside is not enough for that.
    fn of(range: Range, last: i64, may_be_empty: bool) -> Option<Excursion> {
        let Range { low, high } = range;
        let reaches_past_end = high.is_reached && high.value > last;
        let reaches_before_start = low.is_reached && low.value < 0;
        let lies_past_end = low.value > last && !low.is_far();
        let lies_before_start = high.value < 0 && !high.is_far();
        let is_total = !may_be_empty && (lies_past_end || lies_before_start);

        let worst = if reaches_past_end {
            high.value
        } else if reaches_before_start {
            low.value
        } else if !is_total {
            return None;
        } else if high.value < 0 {
            high.value
        } else {
            low.value
        };
        Some(Excursion {
            worst,
            reaches_past_end,
            is_total,
        })
    }
}
