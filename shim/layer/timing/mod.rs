//! The interceptor of `profile`: it has the driver time every command, and tells clscope.
//!
//! Each queue is made with profiling on, and each command gets an event, which `collector` reads
//! once the command has ended. `disguise` answers the queries that would give either away. The
//! layer adds no wait and no flush, so commands run in the order and at the pace that they would.

#[forbid(unsafe_code)]
mod collector;
#[allow(unsafe_code)]
mod command;
#[allow(unsafe_code)]
mod detours;
#[forbid(unsafe_code)]
mod disguise;
#[forbid(unsafe_code)]
mod kernels;
#[forbid(unsafe_code)]
mod queues;

use super::chain::{Interceptor, Outcome, Pending};
use super::particulars::digest;
use crate::border::kinds;
use crate::calls::constants::*;
use crate::calls::{Function, Kind};
use crate::owned::Owned;
use crate::record::channel::Channel;
use crate::record::{Content, Topic};
use collector::Held;
use command::Command;
use kernels::DescribedKernels;
use queues::Queues;

pub struct Timer {
    channel: Channel<'static>,
    queues: Queues,
    kernels: DescribedKernels,
}

impl Interceptor for Timer {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let call = pending.call();
        let signature = call.signature();
        self.kernels.forget_if_changed(call);
        // The layer's events must not keep alive what the program means to destroy.
        let is_teardown = matches!(
            call.function(),
            Function::clReleaseCommandQueue | Function::clReleaseContext
        );
        if is_teardown {
            collector::collect();
        }
        let mut outcome = if signature.result == Kind::Queue {
            self.queues.create(pending)
        } else if signature.is_timed() {
            self.enqueue(pending)
        } else {
            disguise::answer(pending, &self.queues)
        };
        note_identity_of_program(&mut outcome);
        // The program may end at any moment after it has seen a command end.
        if is_teardown || may_show_an_end(&outcome) {
            collector::collect();
        }
        outcome
    }
}

impl Timer {
    pub fn new(channel: Channel<'static>) -> Timer {
        Timer {
            channel,
            queues: Queues::default(),
            kernels: DescribedKernels::default(),
        }
    }

    fn enqueue<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let (mut outcome, event) = detours::enqueue_with_event(pending);
        let call = outcome.call();
        let Some(event) = event else {
            return outcome;
        };
        let queue = match call.object::<kinds::Queue>() {
            Some(queue) => {
                self.kernels.describe_once(&mut outcome, queue);
                queue.word()
            }
            None => note_queue_of(&event, &mut outcome),
        };
        let manner = self.queues.manner_of(queue);
        // PoCL's event for a command buffer is a marker at its end.
        let has_times = !(manner.executor.is_pocl && call.signature().takes(Kind::CommandBuffer));
        let command = Command::new(call.function(), has_times, outcome.driver(), self.channel);
        outcome.note(Topic::Command, Some(Content::Numbers(vec![command.number])));
        // On a CPU a faulty kernel kills the program in the middle of a wait, and only a callback
        // can report the commands before it in time. Other drivers get none: NVIDIA's cost as much
        // as a launch, and a driver may call one under a lock that the queries need.
        if manner.executor.is_pocl && manner.executor.is_cpu && manner.has_callbacks {
            command.report_when_ended(&event);
        }
        collector::take(Held {
            event,
            command,
            queue,
            is_in_order: manner.is_in_order,
        });
        outcome
    }
}

/// For a command buffer, whose call need name no queue.
fn note_queue_of(event: &Owned<kinds::Event>, outcome: &mut Outcome) -> u64 {
    let queue = detours::queue_of(outcome.driver(), event.handle());
    let queue = queue.map_or(0, |queue| queue.word());
    let content = Content::Numbers(vec![queue]);
    outcome.note(Topic::Answer(CL_EVENT_COMMAND_QUEUE), Some(content));
    queue
}

/// Its devices, and a binary's digest, tell a program that is built again from another.
fn note_identity_of_program(outcome: &mut Outcome) {
    if outcome.call().function() == Function::clCreateProgramWithSource
        && let Some(program) = outcome.object_made()
    {
        let devices = outcome.driver().program(program, CL_PROGRAM_DEVICES);
        outcome.note(Topic::Answer(CL_PROGRAM_DEVICES), devices.into_sizes());
    } else if outcome.call().function() == Function::clCreateProgramWithBinary
        && outcome.has_succeeded()
    {
        let binaries = outcome.call().binaries_taken().into_iter();
        outcome.facts.extend(binaries.filter_map(digest));
    }
}

fn may_show_an_end(outcome: &Outcome) -> bool {
    let call = outcome.call();
    match call.function() {
        Function::clFinish | Function::clWaitForEvents => true,
        Function::clGetEventProfilingInfo => outcome.has_succeeded(),
        Function::clGetEventInfo => outcome.event_status().is_some_and(|it| it <= CL_COMPLETE),
        _ => call.first::<kinds::Blocking>() == Some(true),
    }
}
