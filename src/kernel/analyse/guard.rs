//! The branches that a path has taken without knowing their outcome, or with only some work-items.
//!
//! A guard is in force from its branch until the branch's paths meet again. It says who may be
//! missing at a barrier, and how far to trust the ranges that were known before it.

use super::Depth;
use super::address::AlignmentTest;
use super::state::State;
use super::symbol::{Roots, Symbol, SymbolId, Taint};
use crate::kernel::flow::MeetingPoint;
use crate::kernel::ir::BlockId;
use crate::kernel::ir::debug::Node;

/// The most symbols that a condition may have for their narrowed ranges to express it.
pub const MAX_NARROWED: usize = 2;

/// Nearly every step looks at all guards, and each early return adds one. So beyond this number,
/// some are folded into one, which claims less than they did.
const MAX_GUARDS: usize = 32;
/// The oldest guards are never folded: they hold a kernel's checks of its ids and its outer loops.
const KEPT_GUARDS: usize = 12;

/// One way out of a branch.
#[derive(Clone, Copy, PartialEq)]
pub struct Guard {
    pub branch: Branch,
    /// Which way was taken. `None` once several have been merged.
    pub arm: Option<usize>,
    /// That of the condition.
    pub taint: Taint,
    /// A symbol with a lower id was made without regard to the condition. See `loosens`.
    pub loosens_before: SymbolId,
    /// Present if this is a loop's test from an earlier trip: the symbol that counts the trips.
    /// What is older than that does not change in the loop, and is about to be tested afresh.
    pub earlier_trip_of: Option<SymbolId>,
    /// The symbols whose ranges were narrowed to express the condition.
    pub narrowed: [Option<SymbolId>; MAX_NARROWED],
    pub doubt: Option<Doubt>,
    /// It is the test of a loop that makes as many trips as data says.
    pub counts_to_data: bool,
    /// Present if the condition only asks whether an address is aligned.
    pub alignment: Option<AlignmentTest>,
}

/// The end of a block, in one active call.
#[derive(Clone, Copy, PartialEq)]
pub struct Branch {
    pub depth: Depth,
    pub block: BlockId,
    /// Where its paths meet again. `None` is the function's end.
    pub meeting_point: Option<MeetingPoint>,
    pub node: Node,
}

/// A path that is open only for some values of an input says little, since its author may know that
/// they never occur. This says which offsets on it are not to be believed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doubt {
    /// Those into a caller's memory: this may be a helper's case for a larger buffer.
    CallersMemory,
    /// Those of the highest lanes: the input limits which work-items come here.
    Lanes,
    /// All: the input limits how far a loop gets.
    Everything,
}

impl Guard {
    /// A guard that knows nothing yet of its condition.
    pub fn new(branch: Branch, arm: usize) -> Guard {
        Guard {
            branch,
            arm: Some(arm),
            taint: Taint::NONE,
            loosens_before: SymbolId::MAX,
            earlier_trip_of: None,
            narrowed: [None; MAX_NARROWED],
            doubt: None,
            counts_to_data: false,
            alignment: None,
        }
    }

    /// Whether the symbol may be kept from its bounds here. After `y = x & 31; if (x < 16)`, the
    /// range of `y` still ends at 31, but `y` does not get there.
    pub fn loosens(&self, symbol: &Symbol) -> bool {
        self.taint.roots.overlap(symbol.taint.roots)
            && symbol.id < self.loosens_before
            && self
                .earlier_trip_of
                .is_none_or(|counter| symbol.id >= counter)
            && !self.narrowed.contains(&Some(symbol.id))
    }

    /// Whether the outcome is known for each work-item, and only differs between them.
    pub fn is_decided_by_lanes(&self) -> bool {
        self.taint.roots == Roots::LANES
    }

    /// Whether the two have the same bearing on barriers and offsets, so that it does no harm if
    /// one stays in force as long as the other.
    fn is_like(&self, other: &Guard) -> bool {
        let kind = |guard: &Guard| (guard.branch.depth, guard.taint.varies, guard.doubt);
        kind(self) == kind(other)
    }

    /// One guard for both. It narrows nothing, so it loosens whatever either condition involves.
    fn folded_with(self, other: Guard) -> Guard {
        let rank = |guard: &Guard| guard.branch.meeting_point.map(|point| point.rank_from_end);
        let outer = std::cmp::min_by_key(self, other, rank);
        Guard {
            arm: None,
            taint: self.taint | other.taint,
            loosens_before: self.loosens_before.max(other.loosens_before),
            earlier_trip_of: None,
            narrowed: [None; MAX_NARROWED],
            counts_to_data: self.counts_to_data || other.counts_to_data,
            alignment: None,
            ..outer
        }
    }
}

impl Branch {
    pub fn is(self, other: Branch) -> bool {
        self.depth == other.depth && self.block == other.block
    }
}

impl State<'_> {
    /// A branch in a loop is met again before its paths meet. Its new guard replaces the old one.
    pub fn push_guard(&mut self, mut guard: Guard) {
        let mut known = self.guards.iter();
        if let Some(index) = known.position(|known| known.branch.is(guard.branch)) {
            let earlier = self.guards.remove(index);
            guard.taint = guard.taint | earlier.taint;
            guard.counts_to_data |= earlier.counts_to_data;
            guard.doubt = guard.doubt.or(earlier.doubt);
        }
        self.guards.push(guard);
        self.fold_guards();
    }

    /// Keeps the guards few. There are few kinds of them, so two alike are soon found.
    pub fn fold_guards(&mut self) {
        let mut index = KEPT_GUARDS;
        while self.guards.len() > MAX_GUARDS && index < self.guards.len() {
            let guard = self.guards[index];
            let mut earlier = self.guards[KEPT_GUARDS..index].iter();
            if let Some(found) = earlier.position(|earlier| earlier.is_like(&guard)) {
                let like = &mut self.guards[KEPT_GUARDS + found];
                *like = like.folded_with(guard);
                self.guards.remove(index);
            } else {
                index += 1;
            }
        }
    }

    /// Ends the guards of the branches whose paths meet at this block.
    pub fn end_guards_at(&mut self, depth: Depth, block: BlockId) {
        let meets_here = |branch: Branch| {
            branch.depth == depth
                && branch
                    .meeting_point
                    .is_some_and(|point| point.block == block)
        };
        self.guards.retain(|guard| !meets_here(guard.branch));
    }
}
