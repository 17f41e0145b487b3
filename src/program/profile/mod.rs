//! Follows a running program, and says where its time went.
//!
//! The layer times each command on its device. `follower` joins those times with the calls, and
//! feeds one tally for each table of the `Profile`. `notes` then judges the tables. A time that the
//! driver did not give is counted as missing, and memory does not grow with the calls.

mod builds;
mod clock;
mod durations;
mod follower;
mod kernels;
pub mod notes;
mod queues;
mod round_trips;
mod span;
pub mod timeline;
mod transfers;
mod wall;

use std::collections::BTreeMap;
use std::process::ExitStatus;
use std::rc::Rc;

use anyhow::Result;

use super::layer::{Gaps, News, WatchedProgram};
use super::trace::verdict::BlindSpots;
use crate::calls::Function;
use crate::finding::Finding;
pub use builds::{BuildProfile, Origin};
pub use durations::Durations;
use follower::Follower;
pub use kernels::{KernelProfile, Shape, ShapeProfile};
pub use queues::{Device, Queue};
pub use span::{CallSpan, ExecutionSpan, Span, Work};
pub use transfers::{CopiesAtCreation, Direction, Method, TransferProfile, Way};
pub use wall::{Activity, WallTime};

/// All that is known of one run. Times are in nanoseconds.
pub struct Profile {
    pub status: ExitStatus,
    /// It differs from `status` where another clscope command has started the program.
    pub command_status: ExitStatus,
    /// It is false if that command stopped at an error before it had started the program.
    pub was_started: bool,
    pub wall: WallTime,
    /// Those for which a queue was made. Equal ones are listed once.
    pub devices: Vec<Rc<Device>>,
    /// The longest first, as are the builds.
    pub kernels: Vec<KernelProfile>,
    pub builds: Vec<BuildProfile>,
    pub transfers: BTreeMap<Way, TransferProfile>,
    pub copies_at_creation: CopiesAtCreation,
    /// The commands that are neither launches nor transfers.
    pub other_commands: BTreeMap<Function, Durations>,
    /// The host's time in each function that was called.
    pub calls: BTreeMap<Function, CallProfile>,
    /// The most that one process held at a time. Absent if calls were lost.
    pub peak_allocated_bytes: Option<u64>,
    pub untimed: Untimed,
    pub gaps: Gaps,
    /// Of the fetched functions, it names only those that enqueue.
    pub blind_spots: BlindSpots,
    /// The time that devices stood idle just before the first launch of a kernel in a shape.
    pub first_launch_delay_ns: u64,
    pub notes: Vec<Finding>,
}

#[derive(Clone, Copy, Default)]
pub struct CallProfile {
    pub count: u64,
    pub failed: u64,
    pub host_ns: u64,
}

/// The commands that are counted in the tables and have no time, by the reason.
#[derive(Clone, Copy, Default)]
pub struct Untimed {
    /// The driver gave none, or one that cannot be true.
    pub not_given: u64,
    /// The command ended with an error.
    pub failed: u64,
    /// It was not seen to end before the program did.
    pub unfinished: u64,
}

impl Untimed {
    pub fn count(&self) -> u64 {
        self.not_given + self.failed + self.unfinished
    }
}

impl Profile {
    pub fn call_count(&self) -> u64 {
        self.calls.values().map(|calls| calls.count).sum()
    }

    /// The sum of all kernels' times. It exceeds their share of the wall time where they overlap.
    pub fn kernel_ns(&self) -> u64 {
        let totals = self.kernels.iter().map(|kernel| kernel.times.total_ns());
        totals.fold(0, u64::saturating_add)
    }

    /// Whether their times add up to a quarter more than the wall time in which any of them ran.
    pub fn has_overlapping_kernels(&self) -> bool {
        let wall_ns = self.wall.of(Activity::Kernels);
        self.kernel_ns() > wall_ns.saturating_add(wall_ns / 4)
    }

    /// The transfers of all methods in one direction.
    pub fn transfers_towards(&self, direction: Direction) -> TransferProfile {
        let mut sum = TransferProfile::default();
        for (way, transfers) in &self.transfers {
            if way.direction == direction {
                sum.add(transfers);
            }
        }
        sum
    }

    /// Whether every command of the program is known to be counted and timed.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
            && self.untimed.count() == 0
            && self.blind_spots.is_empty()
            && !self.calls.is_empty()
    }
}

/// Follows the program to its end. `observer` gets each call and each execution as it becomes known.
pub fn follow(
    mut program: WatchedProgram,
    observer: Option<&mut dyn FnMut(Span)>,
) -> Result<Profile> {
    let mut follower = Follower::new(program.wait_for_start(), observer);
    loop {
        match program.wait_for_news()? {
            News::Records { records, gaps } => {
                follower.gaps = gaps;
                for record in records {
                    follower.take_in(record);
                }
            }
            News::Ended { statuses, gaps } => {
                follower.gaps = gaps;
                let is_wrapper = follower.is_wrapper(program.process);
                let mut profile = follower.finish(statuses.of_program, program.ended_at);
                profile.command_status = statuses.of_command;
                profile.was_started = statuses.was_started;
                profile.blind_spots.unwatched_processes = is_wrapper;
                profile.blind_spots.lingering_process =
                    !gaps.is_outlived && program.has_left_a_process();
                profile.notes = notes::judge(&profile);
                return Ok(profile);
            }
        }
    }
}

#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
