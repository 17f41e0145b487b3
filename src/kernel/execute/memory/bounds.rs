//! Finds the object of each access, and checks that the access stays within it and is aligned.

use super::access::{Access, Batch};
use super::objects::{Extent, Holder, Objects};
use crate::kernel::event::Direction;
use crate::kernel::execute::address::{ObjectId, offset_of};
use crate::kernel::execute::incident::{Fault, Incidents, Reach, Touch};
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::register::Column;
use crate::kernel::execute::survey::Survey;

/// The accesses of a step that lie within an object. A misaligned one is among them.
pub enum Located<'a> {
    /// All do, and in the same.
    Together(Holder, Batch<'a>),
    Apart(Access<'a>, Vec<(ObjectId, Lanes)>),
}

impl Objects<'_> {
    /// Records the faults of the accesses.
    #[inline(always)]
    pub fn locate<'a>(
        &self,
        access: Access<'a>,
        direction: Direction,
        incidents: &mut Incidents,
    ) -> Located<'a> {
        match self.locate_if_sound(access) {
            Some((holder, batch)) => Located::Together(holder, batch),
            None => Located::Apart(access, self.sort_out(access, direction, incidents)),
        }
    }

    /// Does the work for each object's share of the accesses.
    #[inline(always)]
    pub fn for_each_batch<E>(
        &self,
        located: &Located,
        mut work: impl FnMut(Holder, Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        match located {
            Located::Together(holder, batch) => work(*holder, *batch),
            Located::Apart(access, shares) => shares.iter().try_for_each(|(object, lanes)| {
                let extent = self.extent(*object).expect("the lanes lie within it");
                work(
                    extent.holder,
                    batch(Access { lanes, ..*access }, *object, extent),
                )
            }),
        }
    }

    /// The usual case, which is decided for all lanes at once.
    #[inline(always)]
    fn locate_if_sound<'a>(&self, mut access: Access<'a>) -> Option<(Holder, Batch<'a>)> {
        let first = access.addresses.get(access.lanes.first());
        let object = ObjectId::at(first);
        let extent = self.extent(object)?;
        let last = extent.room.size.checked_sub(access.size)?;
        let take_in =
            |survey: Survey, address: u64| survey.with(address.wrapping_sub(object.start()), last);
        let survey = match (access.addresses, access.lanes.as_range()) {
            (Column::Same(address), _) => take_in(Survey::default(), address),
            (Column::Each(all), Some(range)) => Survey::of(&all[range], object.start(), last),
            (Column::Each(all), None) => {
                let active = access.lanes.iter().map(|lane| all[lane]);
                active.fold(Survey::default(), take_in)
            }
        };
        let is_sound = survey.are_all_inside() && survey.are_all_aligned(access.align);
        if !is_sound || self.is_left_to_luck(extent, access) {
            return None;
        }
        if survey.are_all_equal() {
            access.addresses = Column::Same(first);
        }
        Some((extent.holder, batch(access, object, extent)))
    }

    #[inline(always)]
    fn is_left_to_luck(&self, extent: &Extent, access: Access) -> bool {
        extent.room.align.max(1) < access.align && !self.may_test_alignment
    }

    #[cold]
    fn sort_out(
        &self,
        access: Access,
        direction: Direction,
        incidents: &mut Incidents,
    ) -> Vec<(ObjectId, Lanes)> {
        let object_of = |lane| {
            let object = ObjectId::at(access.addresses.get(lane));
            self.extent(object).map_or(ObjectId::NULL, |_| object)
        };
        let mut shares = Vec::new();
        for (_, lanes) in access.lanes.sorted_by(|lane| object_of(lane).index()) {
            let object = object_of(lanes.first());
            let Some(extent) = self.extent(object) else {
                let address = access.addresses.get(lanes.first());
                let fault = Fault::NoObject { direction, address };
                incidents.record(access.place, lanes.first(), lanes.count(), fault);
                continue;
            };
            let share = Share {
                access,
                object,
                direction,
            };
            let inside = share.check_bounds(&lanes, extent.room.size, incidents);
            if !inside.is_empty() {
                share.check_alignment(&inside, self.is_left_to_luck(extent, access), incidents);
                shares.push((object, inside));
            }
        }
        shares
    }
}

#[inline(always)]
fn batch<'a>(access: Access<'a>, object: ObjectId, extent: &Extent) -> Batch<'a> {
    Batch {
        access,
        object,
        base: object.start().wrapping_sub(extent.origin),
    }
}

/// The accesses of a step whose addresses belong to one object.
struct Share<'a> {
    access: Access<'a>,
    object: ObjectId,
    direction: Direction,
}

impl Share<'_> {
    /// Gives the lanes that stay inside.
    fn check_bounds(&self, lanes: &Lanes, room: u64, incidents: &mut Incidents) -> Lanes {
        let is_inside = |lane| {
            let start = u64::try_from(self.offset(lane));
            start.is_ok_and(|start| start.saturating_add(self.access.size) <= room)
        };
        let (inside, outside) = lanes.parted(is_inside);
        if !outside.is_empty() {
            let touch = self.touch(outside.first());
            let offsets = outside.iter().map(|lane| self.offset(lane));
            let reach = Reach {
                least: offsets.clone().fold(touch.offset, i64::min),
                greatest: offsets.fold(touch.offset, i64::max),
            };
            let fault = Fault::OutsideObject { touch, reach };
            incidents.record(self.access.place, outside.first(), outside.count(), fault);
        }
        inside
    }

    fn check_alignment(&self, lanes: &Lanes, is_left_to_luck: bool, incidents: &mut Incidents) {
        let align = self.access.align.max(1);
        let wrong = lanes.filtered(|lane| self.offset(lane) as u64 & (align - 1) != 0);
        let faulty = match (wrong.is_empty(), is_left_to_luck) {
            (false, _) => &wrong,
            (true, true) => lanes,
            (true, false) => return,
        };
        let touch = self.touch(faulty.first());
        let fault = Fault::Misaligned { touch, align };
        incidents.record(self.access.place, faulty.first(), faulty.count(), fault);
    }

    fn offset(&self, lane: usize) -> i64 {
        offset_of(self.access.addresses.get(lane))
    }

    fn touch(&self, lane: usize) -> Touch {
        Touch {
            object: self.object,
            direction: self.direction,
            offset: self.offset(lane),
            size: self.access.size,
        }
    }
}
