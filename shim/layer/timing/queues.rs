//! Makes queues with profiling on, and remembers what the program had asked for.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::detours::{self, Wish};
use crate::border::Handle;
use crate::border::kinds::{self, Device};
use crate::calls::constants::*;
use crate::downstream::Downstream;
use crate::layer::chain::{Outcome, Pending};
use crate::layer::replayed::{self, Executor};
use crate::locks::locked;
use crate::record::{Content, Topic};
use crate::version::Version;

/// By handle. An event may outlive its queue, so an entry stays until the handle is used again.
#[derive(Default)]
pub struct Queues(Mutex<BTreeMap<u64, Queue>>);

struct Queue {
    manner: Manner,
    /// Present while the queue has profiling on, and the program takes it to be off.
    pretence: Option<Wish>,
    /// Whether its driver gives times with profiling off, once that has been tried.
    always_gives_times: Option<bool>,
}

/// How the commands of a queue are collected. The default suits any queue.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub is_in_order: bool,
    pub executor: Executor,
    pub has_callbacks: bool,
}

impl Manner {
    fn of(
        driver: &Downstream,
        queue: Handle<kinds::Queue>,
        device: Option<Handle<Device>>,
    ) -> Manner {
        let bits = driver.queue(queue, CL_QUEUE_PROPERTIES).number();
        let version = device.map(|device| Version::of_device(driver, device));
        Manner {
            is_in_order: bits.is_some_and(|it| it & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0),
            executor: device.map_or_else(Executor::default, |it| Executor::of(driver, it)),
            has_callbacks: version >= Some(Version::WITH_EVENT_CALLBACKS),
        }
    }
}

impl Queues {
    pub fn create<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        // A queue on the device takes no command from the host.
        let needs_no_help = CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE;
        let wish = Wish::of(pending.call()).filter(|wish| wish.bits() & needs_no_help == 0);
        let attempt = match &wish {
            Some(wish) => detours::create_with_profiling(pending, wish),
            None => Err(pending),
        };
        let (mut outcome, pretence) = match attempt {
            Ok(outcome) => (outcome, wish),
            Err(pending) => (pending.pass_on(), None),
        };
        let driver = outcome.driver();
        if outcome.has_succeeded()
            && let Some(queue) = outcome.object_made::<kinds::Queue>()
        {
            let device = driver.device_of_queue(queue);
            let manner = Manner::of(driver, queue, device);
            locked(&self.0).insert(
                queue.word(),
                Queue {
                    manner,
                    pretence,
                    always_gives_times: None,
                },
            );
            if let Some(device) = device {
                describe(&mut outcome, device);
            }
        }
        outcome
    }

    pub fn manner_of(&self, queue: u64) -> Manner {
        let queues = locked(&self.0);
        queues
            .get(&queue)
            .map_or_else(Manner::default, |it| it.manner)
    }

    /// What the program asked for, if it got more.
    pub fn pretence_of(&self, queue: u64) -> Option<Wish> {
        locked(&self.0).get(&queue)?.pretence.clone()
    }

    /// Whether the program, alone, would be refused the times of this queue's events. The standard
    /// says so if profiling is off, but Rusticl and Oclgrind answer all the same.
    pub fn withholds_times(
        &self,
        driver: &'static Downstream,
        queue: Handle<kinds::Queue>,
    ) -> bool {
        let known = match locked(&self.0).get(&queue.word()) {
            Some(entry) if entry.pretence.is_some() => entry.always_gives_times,
            _ => return false,
        };
        let gives_times = known.or_else(|| detours::gives_times_unasked(driver, queue));
        let gives_times = gives_times.unwrap_or(false);
        if let Some(entry) = locked(&self.0).get_mut(&queue.word()) {
            entry.always_gives_times = Some(gives_times);
        }
        !gives_times
    }

    pub fn end_pretence(&self, queue: u64) {
        if let Some(queue) = locked(&self.0).get_mut(&queue) {
            queue.pretence = None;
        }
    }
}

fn describe(outcome: &mut Outcome, device: Handle<Device>) {
    let driver = outcome.driver();
    let name = driver.device(device, CL_DEVICE_NAME).into_text();
    // Times must not pass for those of a device that is only replayed.
    let name = match (
        replayed::real_title(),
        name.as_ref().and_then(Content::text),
    ) {
        (Some(real), Some(reported)) => Some(Content::Text(format!("{real} as {reported}").into())),
        _ => name,
    };
    outcome.note(Topic::Answer(CL_DEVICE_NAME), name);
    for query in [CL_DEVICE_TYPE, CL_DEVICE_MAX_COMPUTE_UNITS] {
        let answer = driver.device(device, query);
        outcome.note(Topic::Answer(query), answer.into_number());
    }
}
