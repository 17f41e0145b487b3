//! The event for a race, with what the IR tells of its two sides.

use super::{Report, callee_name};
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{Conflict, Direction, LaunchEvent, Manner, Side};
use crate::kernel::examiner::values::{storage_of, work_item};
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::incident::{RaceSide, Touch};
use crate::kernel::ir::Operation;
use crate::kernel::slice::Point;

impl Report<'_, '_, '_> {
    /// Which of two groups comes first is up to the threads. So a race between groups is told from
    /// the side that stands later in the source, where the other side's bytes are known.
    pub(super) fn race(
        &mut self,
        touch: Touch,
        own: RaceSide,
        earlier: RaceSide,
        is_same_value: bool,
    ) -> Option<Diagnostic> {
        let context = self.context;
        let trail = &context.trail(earlier.place);
        let there = trail.point(self.slicer)?;
        let is_turned = own.item.group != earlier.item.group
            && self.slicer.stands_before(self.point, there)
            && self.touches_same_bytes(touch, there, earlier.direction);
        if !is_turned {
            return self.conflict(touch, own.is_atomic, earlier, is_same_value);
        }
        let mut turned = Report {
            context,
            slicer: self.slicer,
            sources: self.sources,
            trail,
            point: there,
            item: work_item(earlier.item, &context.launch.grid),
        };
        let direction = earlier.direction;
        let touch = Touch { direction, ..touch };
        turned.conflict(touch, earlier.is_atomic, own, is_same_value)
    }

    /// Two aligned accesses of one size, through one argument, overlap only if they are the same.
    fn touches_same_bytes(&mut self, touch: Touch, other: Point, direction: Direction) -> bool {
        let is_aligned_whole = |point| match self.slicer.excerpt(point).operation() {
            Some(Operation::Load(memory) | Operation::Store { to: memory, .. }) => {
                memory.ty.size == touch.size as i64 && memory.align >= memory.ty.size
            }
            _ => false,
        };
        let are_alike = is_aligned_whole(self.point) && is_aligned_whole(other);
        let argument = self.slicer.argument_behind(other, direction);
        are_alike && argument.map(ObjectId::of_argument) == Some(touch.object)
    }

    fn conflict(
        &mut self,
        touch: Touch,
        is_atomic: bool,
        earlier: RaceSide,
        is_same_value: bool,
    ) -> Option<Diagnostic> {
        let (context, here) = (self.context, self.point);
        let other_trail = context.trail(earlier.place);
        let there = other_trail.point(self.slicer)?;
        // A compare-and-swap notices if the value that it was given is stale.
        if (is_atomic && self.slicer.is_guess_for_swap(there))
            || (earlier.is_atomic && self.slicer.is_guess_for_swap(here))
        {
            return None;
        }
        let own = Side {
            position: self.trail.position(),
            item: self.item,
            direction: touch.direction,
            manner: self.manner(here, is_atomic),
        };
        let other = Side {
            position: other_trail.position(),
            item: work_item(earlier.item, &context.launch.grid),
            direction: earlier.direction,
            manner: self.manner(there, earlier.is_atomic),
        };

        let object = &context.object(touch.object)?;
        let other_argument = self.slicer.argument_behind(there, earlier.direction);
        let other_object = other_argument.map(ObjectId::of_argument);
        let alias = other_object.filter(|other| *other != touch.object);
        let alias = alias.and_then(|alias| context.object(alias));
        let storage = storage_of(object);

        let mut barrier = self.slicer.barrier_between(there, here);
        if own.item.group != other.item.group {
            barrier = barrier.or_else(|| self.slicer.barrier_between(here, there));
        }
        let conflict = Conflict {
            object,
            offset: touch.offset,
            size: touch.size as i64,
            own,
            other,
            alias: alias
                .as_ref()
                .filter(|alias| storage.is_some() && storage_of(alias) == storage),
            is_same_value,
            barrier,
            lone_fence: self.slicer.lone_fence_between(there, here),
            spans_trips: self.slicer.is_in_next_trip(there, here),
            is_own_first: self.slicer.stands_before(here, there),
            formula: self.formula_for(touch),
        };
        let causes = self.causes(Some(touch.direction));
        self.judge(&LaunchEvent::Conflict(conflict), causes)
    }

    fn manner(&mut self, point: Point, is_atomic: bool) -> Manner {
        let callee = callee_name(&self.slicer.excerpt(point));
        if is_atomic {
            Manner::Atomic
        } else if callee.is_some_and(|name| name.starts_with("async_work_group_")) {
            Manner::GroupCopy
        } else {
            let update = self.slicer.update_at(point);
            update.map_or(Manner::Plain, Manner::Update)
        }
    }
}
