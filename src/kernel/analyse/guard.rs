//! The branches that a path has taken without knowing their outcome, or with only some work-items.
//!
//! A guard is in force from its branch until the branch's paths meet again. It says who may be
//! missing at a barrier, and how far to trust the ranges that were known before it.

use super::Depth;
use super::state::State;
use super::symbol::{Roots, Symbol, SymbolId, Taint};
use crate::kernel::event::{Attendance, Headcount};
use crate::kernel::ir::BlockId;
use crate::kernel::ir::debug::Node;

/// The most symbols that a condition may have for their narrowed ranges to express it.
pub const MAX_NARROWED: usize = 2;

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
    /// The symbols whose ranges were narrowed to express the condition.
    pub narrowed: [Option<SymbolId>; MAX_NARROWED],
    pub doubt: Option<Doubt>,
    /// It is the test of a loop that makes as many trips as data says.
    pub counts_to_data: bool,
}

/// The end of a block, in one active call.
#[derive(Clone, Copy, PartialEq)]
pub struct Branch {
    pub depth: Depth,
    pub block: BlockId,
    /// Where its paths meet again. `None` is the function's end.
    pub meeting_point: Option<BlockId>,
    pub node: Node,
}

/// A path that is open only for some values of an input says little, since its author may know that
/// they never occur. This says which offsets on it are not to be believed.
#[derive(Clone, Copy, PartialEq)]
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
            narrowed: [None; MAX_NARROWED],
            doubt: None,
            counts_to_data: false,
        }
    }

    /// Whether the symbol may be kept from its bounds here. After `y = x & 31; if (x < 16)`, the
    /// range of `y` still ends at 31, but `y` does not get there.
    pub fn loosens(&self, symbol: &Symbol) -> bool {
        self.taint.roots.overlap(symbol.taint.roots)
            && symbol.id < self.loosens_before
            && !self.narrowed.contains(&Some(symbol.id))
    }

    /// Whether the outcome is known for each work-item, and only differs between them.
    pub fn is_decided_by_lanes(&self) -> bool {
        self.taint.roots == Roots::LANES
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
    }

    /// Ends the guards of the branches whose paths meet at this block.
    pub fn end_guards_at(&mut self, depth: Depth, block: BlockId) {
        let meets_here =
            |branch: Branch| branch.depth == depth && branch.meeting_point == Some(block);
        self.guards.retain(|guard| !meets_here(guard.branch));
    }

    /// Whether all the work-items of a group are here.
    pub fn attendance(&self) -> Attendance {
        let Some(divider) = self.guards.iter().rfind(|guard| guard.taint.varies) else {
            return Attendance::Whole;
        };
        let headcount = self.active.as_ref().map(|active| Headcount {
            present: active.iter().filter(|is_here| **is_here).count(),
            group: active.len(),
        });
        Attendance::Split {
            parted_at: divider.branch.node,
            headcount,
        }
    }
}
