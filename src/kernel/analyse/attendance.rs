//! Who comes to a call that needs a whole work-group or a whole sub-group.

use super::Evaluator;
use super::guard::Guard;
use super::launch::DIMENSIONS;
use super::state::State;
use super::symbol::Roots;
use crate::kernel::builtins::LaunchQuery;
use crate::kernel::event::{Attendance, Barrier, Event, Gap, Group, Headcount};
use crate::kernel::ir::debug::Node;

impl<'a> Evaluator<'_, 'a> {
    /// Tells the observer of the call.
    pub(super) fn attend(&mut self, state: &State, function: &'a str, group: Group, node: Node) {
        self.barriers_met += 1;
        let mut dividers = state
            .guards
            .iter()
            .filter(|guard| self.may_divide(guard, state));
        let divider = match group {
            Group::WorkGroup => dividers.next_back(),
            Group::SubGroup if self.is_alone_in_sub_group(state) => None,
            Group::SubGroup => {
                let known = self.divider_of_neighbours(state);
                if known.is_none() && !dividers.all(|guard| self.chooses_sub_groups(guard)) {
                    let gap = Gap::SubGroupsUnknown { callee: function };
                    self.emit(Event::NotFollowed(gap), node);
                }
                known
            }
        };
        let attendance = match divider {
            None => Attendance::Whole,
            Some(divider) => Attendance::Split {
                ends_loop: false,
                parted_at: divider.branch.node,
                headcount: state.active.as_deref().map(headcount),
            },
        };
        let barrier = Barrier {
            function,
            group,
            attendance,
        };
        self.emit(Event::Barrier(barrier), node);
    }

    /// An id parts nobody where the group is one work-item wide.
    fn may_divide(&self, guard: &Guard, state: &State) -> bool {
        let asks_for_sole_id = |dimension| {
            guard.taint.roots.overlap(Roots::of_work_item_id(dimension))
                && self.launch.is_one(LaunchQuery::LocalSize, dimension, state)
        };
        guard.taint.varies && !(0..DIMENSIONS).any(asks_for_sole_id)
    }

    fn is_alone_in_sub_group(&self, state: &State) -> bool {
        let is_one = |size| self.launch.is_one(size, 0, state);
        is_one(LaunchQuery::SubGroupSize) || is_one(LaunchQuery::MaxSubGroupSize)
    }

    /// The guard that parts two neighbours, who share any sub-group of more than one.
    fn divider_of_neighbours<'s>(&self, state: &'s State) -> Option<&'s Guard> {
        let mut guards = state.guards.iter();
        if let Some(active) = &state.active
            && active.chunks_exact(2).any(|pair| pair[0] != pair[1])
        {
            return guards.rfind(|guard| guard.is_decided_by_lanes());
        }
        let parts_neighbours = |query| {
            let id = self.launch.symbol(query, 0)?;
            let range = state.narrowed_range(id);
            let lacks_leader = query == LaunchQuery::SubGroupLocalId && range.low.value > 0;
            (range.is_single() || lacks_leader).then_some(id.id)
        };
        let ids = [
            LaunchQuery::SubGroupLocalId,
            LaunchQuery::LocalId,
            LaunchQuery::GlobalId,
        ];
        let id = ids.into_iter().find_map(parts_neighbours)?;
        guards.rfind(|guard| guard.narrowed.contains(&Some(id)) && self.may_divide(guard, state))
    }

    /// Whether the condition asks for the sub-group's own id, and for no other.
    fn chooses_sub_groups(&self, guard: &Guard) -> bool {
        let asks_for = |query| {
            let id = self.launch.symbol(query, 0);
            id.is_some_and(|id| id.taint.roots.overlap(guard.taint.roots))
        };
        asks_for(LaunchQuery::SubGroupId) && !asks_for(LaunchQuery::SubGroupLocalId)
    }
}

fn headcount(active: &[bool]) -> Headcount {
    Headcount {
        present: active.iter().filter(|is_here| **is_here).count(),
        group: active.len(),
    }
}
