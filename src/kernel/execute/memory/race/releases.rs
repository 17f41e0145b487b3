//! The atomic writes of one group, each of which hands on the accesses before it.

use super::clock::Time;
use crate::kernel::execute::lanes::MAX_LANES;

/// When a group has made more, the oldest are merged.
const MAX_KEPT: usize = 16;

/// The rank of one lane's atomic write among others. The default is before all.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

/// The atomic writes of one step.
#[derive(Clone)]
pub struct Release {
    /// The step's number, as in its tickets.
    pub step: u64,
    /// Those that wrote, in rising order. Absent if all of the group did.
    pub lanes: Option<Box<[u16]>>,
    /// They hand on their own accesses from before this time.
    pub own_before: Time,
    /// And those of the whole group from before this one.
    pub all_before: Time,
}

/// In the order of their steps.
#[derive(Default)]
pub struct Releases(Vec<Release>);

impl Ticket {
    /// Steps are counted from 1.
    pub fn new(step: u64, lane: usize) -> Ticket {
        Ticket(step * MAX_LANES as u64 + lane as u64)
    }

    pub fn step(self) -> u64 {
        self.0 / MAX_LANES as u64
    }

    /// The last ticket of the step before.
    pub fn before_its_step(self) -> Ticket {
        Ticket(Ticket::new(self.step(), 0).0.saturating_sub(1))
    }
}

impl Releases {
    pub fn add(&mut self, release: Release) {
        if self.0.len() == MAX_KEPT {
            // The merged one hands on what either did, as early as the first did.
            let oldest = self.0.remove(0);
            let merged = &mut self.0[0];
            merged.step = oldest.step;
            merged.all_before = merged.all_before.max(oldest.all_before);
            merged
                .lanes
                .take_if(|lanes| Some(&*lanes) != oldest.lanes.as_ref());
        }
        // Most groups make only one, and a launch may have millions of groups.
        self.0.reserve_exact(1);
        self.0.push(release);
    }

    /// Whether a write with a ticket up to `known` hands on what a lane did at a time. An
    /// asynchronous copy has no lane, and any write hands it on.
    pub fn hand_on(&self, lane: Option<usize>, time: Time, known: Ticket) -> bool {
        let has_begun = |release: &&Release| release.step <= known.step();
        self.0.iter().take_while(has_begun).any(|release| {
            let has_written =
                |lane| release.includes(lane) && Ticket::new(release.step, lane) <= known;
            time < release.all_before || (time < release.own_before && lane.is_none_or(has_written))
        })
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let lanes = self.0.iter().filter_map(|release| release.lanes.as_deref());
        size_of_val(&self.0[..]) + lanes.map(size_of_val).sum::<usize>()
    }
}

impl Release {
    fn includes(&self, lane: usize) -> bool {
        let lanes = self.lanes.as_ref();
        lanes.is_none_or(|lanes| lanes.binary_search(&(lane as u16)).is_ok())
    }
}
