//! Who takes a step, and when: a group's barriers and asynchronous copies.

use crate::kernel::execute::incident::WorkItem;
use crate::kernel::execute::memory::Fences;

/// Counts a group's barriers, atomic steps and asynchronous copies.
pub type Time = u32;

/// The memory in which accesses can race.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Local,
    Global,
}

/// An *actor* is a work-item, or a group as the maker of asynchronous copies. Its number has the
/// group in the upper bits, and in the lower ones the lane, or all ones for a copy.
pub struct Clock {
    lane_mask: u64,
    pub group: u64,
    first_actor: u64,
    pub now: Time,
    /// The time of the last barrier, whatever its flags.
    pub met_at: Time,
    local_fenced_at: Time,
    global_fenced_at: Time,
    /// The step that is being taken is an asynchronous copy.
    pub is_copying: bool,
    /// The time and the event of each copy that has not been waited for, in the order of time.
    copies: Vec<(Time, u64)>,
}

impl Clock {
    /// For the start of a group. No group has more than `max_lanes`.
    pub fn new(group: u64, max_lanes: usize) -> Clock {
        let actors = (max_lanes as u64 + 1).next_power_of_two();
        Clock {
            lane_mask: actors - 1,
            group,
            first_actor: group.wrapping_mul(actors),
            now: 0,
            met_at: 0,
            local_fenced_at: 0,
            global_fenced_at: 0,
            is_copying: false,
            copies: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn actor(&self, lane: usize) -> u64 {
        self.actor_for(lane, self.is_copying)
    }

    #[inline(always)]
    pub fn actor_for(&self, lane: usize, is_copy: bool) -> u64 {
        if is_copy {
            self.first_actor | self.lane_mask
        } else {
            self.first_actor | lane as u64
        }
    }

    #[inline(always)]
    pub fn are_of_one_group(&self, actor: u64, other: u64) -> bool {
        actor ^ other <= self.lane_mask
    }

    #[inline(always)]
    pub fn is_copy(&self, actor: u64) -> bool {
        actor & self.lane_mask == self.lane_mask
    }

    /// Absent for a copy.
    pub fn lane_of(&self, actor: u64) -> Option<usize> {
        (!self.is_copy(actor)).then_some((actor & self.lane_mask) as usize)
    }

    /// A group's first work-item stands for its copies.
    pub fn work_item(&self, actor: u64) -> WorkItem {
        WorkItem {
            group: actor >> self.lane_mask.count_ones(),
            lane: self.lane_of(actor).unwrap_or(0),
        }
    }

    /// The limit on a group's steps keeps the count from overflowing.
    pub fn tick(&mut self) {
        self.now = self.now.saturating_add(1);
    }

    pub fn pass_barrier(&mut self, fences: Fences) {
        self.tick();
        self.met_at = self.now;
        if fences.local {
            self.local_fenced_at = self.now;
        }
        if fences.global {
            self.global_fenced_at = self.now;
        }
    }

    #[inline(always)]
    pub fn fenced_at(&self, space: Space) -> Time {
        match space {
            Space::Local => self.local_fenced_at,
            Space::Global => self.global_fenced_at,
        }
    }

    /// The accesses until `leave_copy` are those of one asynchronous copy.
    pub fn enter_copy(&mut self) {
        self.tick();
        self.is_copying = true;
    }

    /// The copy is under way until its event is waited for.
    pub fn leave_copy(&mut self, event: u64) {
        self.is_copying = false;
        self.copies.push((self.now, event));
    }

    pub fn wait_for(&mut self, event: u64) {
        self.copies.retain(|(_, own)| *own != event);
    }

    /// Whether the copy that was begun at this time has not been waited for.
    pub fn is_under_way(&self, begun: Time) -> bool {
        let found = self.copies.binary_search_by_key(&begun, |(time, _)| *time);
        found.is_ok()
    }

    pub fn is_any_copy_under_way(&self) -> bool {
        !self.copies.is_empty()
    }
}
