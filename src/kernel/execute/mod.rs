//! Executes one launch of a kernel, only to watch it.
//!
//! ```text
//! ir -> lower, library -> Plan -> machine, memory -> Incident
//! ```
//!
//! The unit of execution is the work-group. `lower` decodes a kernel once, and `machine` takes each
//! step for all the work-items that are at it, in one loop over registers. Groups go to all cores,
//! and share only global memory.
//!
//! It reports only what a work-item did. It can miss a fault that another order of work-items, or a
//! group that was left out, would show. It changes nothing outside itself.
#![allow(dead_code, unused_variables, unused_imports)]

pub(super) mod address;
mod compute;
mod group;
pub(super) mod incident;
mod lanes;
mod library;
mod lower;
mod machine;
mod memory;
#[cfg(test)]
mod oracle;
pub(super) mod place;
pub(super) mod plan;
pub(super) mod register;
#[cfg(test)]
pub(super) mod testing;
mod traffic;
mod word;

use std::sync::Mutex;

use address::ObjectId;
use group::Group;
use incident::{Incident, Incidents};
pub use lanes::MAX_LANES;
pub(super) use lower::lower;
use machine::{Ending, Machine};
use memory::LaunchMemory;
use place::Places;
use plan::{Passing, Plan};

use super::launch::{Argument, Launch};
use crate::probe::side_by_side;

/// How much work a launch may take. A *step* is one instruction for one work-item, about a
/// nanosecond.
#[derive(Clone, Copy)]
pub struct Budget {
    /// No group begins once so many steps have been taken.
    pub steps: u64,
    /// A group that takes more is stopped.
    pub steps_per_group: u64,
}

/// What came of executing a launch.
pub struct Execution<'l> {
    pub incidents: Vec<Incident>,
    pub places: Places,
    /// How many groups were executed to their end.
    pub groups_completed: u64,
    /// As those groups left it.
    pub memory: LaunchMemory<'l>,
}

/// Hands out groups to the threads.
struct Dispatcher<I> {
    groups: I,
    steps_left: u64,
    completed: u64,
}

impl Budget {
    /// Every group, unless one seems endless.
    pub const WHOLE: Budget = Budget {
        steps: u64::MAX,
        steps_per_group: 1 << 32,
    };
}

/// Executes these groups, in about this order, until the budget is spent or one cannot go on. The
/// launch must fit the kernel's parameters, and its groups hold at most `MAX_LANES` work-items.
pub fn execute<'l>(
    plan: &'l Plan,
    launch: &'l Launch,
    groups: impl Iterator<Item = u64> + Send,
    budget: Budget,
) -> Execution<'l> {
    let memory = LaunchMemory::new(plan, launch);
    let places = Mutex::new(Places::new(plan));
    let arguments = argument_words(plan, launch);
    let dispatcher = Mutex::new(Dispatcher {
        groups,
        steps_left: budget.steps,
        completed: 0,
    });
    let work = || {
        let group = Group {
            plan,
            launch,
            shape: launch.grid.group(0),
            memory: memory.for_thread(),
            incidents: Incidents::default(),
            partings: Vec::new(),
        };
        let mut machine = Machine::new(group, &places);
        let next_after = |ending| dispatcher.lock().expect("no worker panics").next(ending);
        let mut ending = None;
        while let Some(number) = next_after(ending) {
            let shape = launch.grid.group(number);
            ending = Some(machine.run_group(shape, &arguments, budget.steps_per_group));
        }
        machine.group.incidents.into_vec()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = launch.grid.groups().min(cores as u64) as usize;

    let mut incidents = Incidents::default();
    for incident in side_by_side(vec![work; threads]).into_iter().flatten() {
        incidents.add(incident);
    }
    Execution {
        incidents: incidents.into_vec(),
        places: places.into_inner().expect("no worker panics"),
        groups_completed: dispatcher.into_inner().expect("no worker panics").completed,
        memory,
    }
}

impl<I: Iterator<Item = u64>> Dispatcher<I> {
    /// The next group for a thread whose last one ended so.
    fn next(&mut self, last: Option<Ending>) -> Option<u64> {
        if let Some(Ending { is_complete, steps }) = last {
            self.completed += u64::from(is_complete);
            self.steps_left = self.steps_left.saturating_sub(steps);
            if !is_complete {
                self.steps_left = 0;
            }
        }
        if self.steps_left == 0 {
            return None;
        }
        self.groups.next()
    }
}

/// What the kernel's parameter registers begin with.
fn argument_words(plan: &Plan, launch: &Launch) -> Vec<u64> {
    let mut words = Vec::new();
    for (index, (passing, argument)) in plan.parameters.iter().zip(&launch.arguments).enumerate() {
        match (passing, argument) {
            (Passing::Elements { count, bytes }, Argument::Value(value)) => {
                words.extend(value.chunks(*bytes).take(*count).map(word::from_bytes));
            }
            (_, Argument::Null) => words.extend([0, 0, 0]),
            (_, Argument::Sampler(bits)) => words.extend([u64::from(*bits), 0, 0]),
            _ => words.extend([object_of_argument(plan, launch, index).start(), 0, 0]),
        }
    }
    words
}

/// Each argument has an object of its own, so that a report names the right one. But a kernel that
/// compares addresses must find one buffer equal to itself.
fn object_of_argument(plan: &Plan, launch: &Launch, index: usize) -> ObjectId {
    let own = &launch.arguments[index];
    let is_shared = plan.inspects_addresses && matches!(own, Argument::Buffer(_));
    let first = launch.arguments.iter().position(|other| other == own);
    ObjectId::of_argument(first.filter(|_| is_shared).unwrap_or(index))
}
