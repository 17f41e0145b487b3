//! The event for a race, with what the IR tells of its two sides.

use super::{Report, callee_name};
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{Conflict, LaunchEvent, Manner, Side};
use crate::kernel::examiner::values::{storage_of, work_item};
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::incident::{RaceSide, Touch};
use crate::kernel::slice::Point;

impl Report<'_, '_, '_> {
    pub(super) fn conflict(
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
        let formula = self
            .slicer
            .offset_of(here, touch.direction, touch.size as i64);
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
            spans_trips: self.slicer.is_in_next_trip(there, here),
            is_own_first: self.slicer.stands_before(here, there),
            formula: formula.filter(|formula| formula.value_for(self.item) == Some(touch.offset)),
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
