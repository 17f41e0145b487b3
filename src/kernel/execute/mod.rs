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

pub(super) mod address;
mod compute;
mod dispatch;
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
mod simd;
mod survey;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod traffic;
mod word;

use std::ops::Range;
use std::sync::Mutex;

use address::ObjectId;
pub use dispatch::Budget;
use dispatch::Dispatcher;
use group::{Group, POINTER_WORDS, Pointer};
pub use incident::Obstacle;
use incident::{Fault, Incident, Incidents};
pub use lanes::MAX_LANES;
pub(super) use lower::lower;
use machine::Machine;
use memory::{LaunchMemory, Marking};
use place::Places;
use plan::{Passing, Plan};

use super::launch::{Argument, Launch};
use crate::probe::side_by_side;

/// What came of executing a launch.
pub struct Execution<'l> {
    pub incidents: Vec<Incident>,
    pub places: Places,
    /// How many groups were executed to their end.
    pub groups_completed: u64,
    pub steps: u64,
    /// As those groups left it.
    pub memory: LaunchMemory<'l>,
}

/// Executes these groups, in about this order, until the budget is spent or one cannot go on. The
/// launch must fit the kernel's parameters, and its groups hold at most `MAX_LANES` work-items.
pub fn execute<'l>(
    plan: &'l Plan,
    launch: &'l Launch,
    mut groups: impl Iterator<Item = u64> + Send,
    budget: Budget,
) -> Execution<'l> {
    let mut begun = GroupList::default();
    let noted = groups.by_ref().inspect(|number| begun.push(*number));
    let execution = attempt(plan, launch, noted, budget, Marking::WhereLikely);
    if !execution.memory.has_missed_reads() {
        return execution;
    }
    // Some reads left no mark and may have raced, so the same groups are executed again.
    drop(execution);
    let again = begun.0.into_iter().flatten().chain(groups);
    attempt(plan, launch, again, budget, Marking::Everywhere)
}

/// Numbers of groups, in any order. Those that follow each other take no room.
#[derive(Clone, Default)]
pub struct GroupList(pub Vec<Range<u64>>);

impl GroupList {
    pub fn push(&mut self, number: u64) {
        match self.0.last_mut() {
            Some(last) if last.end == number => last.end += 1,
            _ => self.0.push(number..number + 1),
        }
    }
}

fn attempt<'l>(
    plan: &'l Plan,
    launch: &'l Launch,
    groups: impl Iterator<Item = u64> + Send,
    budget: Budget,
    marking: Marking,
) -> Execution<'l> {
    let memory = LaunchMemory::new(plan, launch, budget.max_bytes(), marking);
    let places = Mutex::new(Places::new(plan));
    let arguments = argument_words(plan, launch);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = launch.grid.groups().min(cores as u64) as usize;
    let dispatcher = Dispatcher::new(groups, budget, threads);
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
        dispatcher.serve(|number| {
            let shape = launch.grid.group(number);
            machine.run_group(shape, &arguments, budget.steps_per_group)
        });
        machine.group.incidents.into_vec()
    };

    let mut incidents = Incidents::default();
    for incident in side_by_side(vec![work; threads]).into_iter().flatten() {
        // A group that is too large for a sample is only left out.
        let is_too_large = matches!(incident.fault, Fault::Halted(Obstacle::OutOfMemory));
        if !(is_too_large && budget.is_for_sample()) {
            incidents.add(incident);
        }
    }
    let tally = dispatcher.into_tally();
    Execution {
        incidents: incidents.into_vec(),
        places: places.into_inner().expect("no worker panics"),
        groups_completed: tally.completed,
        steps: tally.steps,
        memory,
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
            (_, Argument::Null) => words.extend(pointer_to(0)),
            (_, Argument::Sampler(flags)) => words.extend(pointer_to(u64::from(*flags))),
            _ => words.extend(pointer_to(object_of_argument(plan, launch, index).start())),
        }
    }
    words
}

/// The words of a pointer that is tied to no field or row.
fn pointer_to(address: u64) -> [u64; POINTER_WORDS] {
    let pointer = Pointer {
        address,
        part: 0,
        part_start: 0,
    };
    pointer.words()
}

/// Each argument has an object of its own, so that a report names the right one. But a kernel that
/// compares addresses must find one buffer equal to itself.
fn object_of_argument(plan: &Plan, launch: &Launch, index: usize) -> ObjectId {
    let own = &launch.arguments[index];
    let is_shared = plan.inspects_addresses && matches!(own, Argument::Buffer(_));
    let first = launch.arguments.iter().position(|other| other == own);
    ObjectId::of_argument(first.filter(|_| is_shared).unwrap_or(index))
}
