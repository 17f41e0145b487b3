//! Answers the program's queries as the driver would without the layer's profiling and events.

use super::collector;
use super::detours::{Wish, amend_answer, ask_replica_of_queue, queue_of};
use super::queues::Queues;
use crate::border::kinds::{self, Event, Queue};
use crate::border::{Arguments, Handle};
use crate::calls::Function::*;
use crate::calls::constants::*;
use crate::layer::chain::{Outcome, Pending};

/// Any other call is passed on as it is.
pub fn answer<'a>(pending: Pending<'a>, queues: &Queues) -> Outcome<'a> {
    let call = pending.call();
    match (call.function(), call.first::<kinds::Info>()) {
        (clGetCommandQueueInfo, Some(CL_QUEUE_PROPERTIES)) => queue_bits(pending, queues),
        (clGetCommandQueueInfo, Some(CL_QUEUE_PROPERTIES_ARRAY)) => queue_list(pending, queues),
        (clSetCommandQueueProperty, _) => change_of_bits(pending, queues),
        (clGetEventProfilingInfo, _) => times(pending, queues),
        (clGetEventInfo, Some(CL_EVENT_REFERENCE_COUNT)) => references_to_event(pending),
        // Some drivers count each event among the references to its queue and its context.
        (clGetCommandQueueInfo, Some(CL_QUEUE_REFERENCE_COUNT))
        | (clGetContextInfo, Some(CL_CONTEXT_REFERENCE_COUNT)) => {
            collector::collect();
            pending.pass_on()
        }
        _ => pending.pass_on(),
    }
}

fn pretence(queue: Option<Handle<Queue>>, queues: &Queues) -> Option<Wish> {
    queues.pretence_of(queue?.word())
}

fn queue_bits<'a>(pending: Pending<'a>, queues: &Queues) -> Outcome<'a> {
    let outcome = pending.pass_on();
    if pretence(outcome.call().object(), queues).is_some() {
        amend_answer(&outcome, |bits: u64| bits & !CL_QUEUE_PROFILING_ENABLE);
    }
    outcome
}

fn queue_list<'a>(pending: Pending<'a>, queues: &Queues) -> Outcome<'a> {
    match pretence(pending.call().object(), queues) {
        Some(Wish::List(words)) => ask_replica_of_queue(pending, &words),
        _ => pending.pass_on(),
    }
}

/// Once the program has turned profiling on or off itself, the queue is as it believes.
fn change_of_bits<'a>(pending: Pending<'a>, queues: &Queues) -> Outcome<'a> {
    let outcome = pending.pass_on();
    if let Arguments::clSetCommandQueueProperty {
        queue, properties, ..
    } = outcome.call().arguments()
        && properties & CL_QUEUE_PROFILING_ENABLE != 0
        && outcome.has_succeeded()
    {
        queues.end_pretence(queue.word());
    }
    outcome
}

fn times<'a>(pending: Pending<'a>, queues: &Queues) -> Outcome<'a> {
    let event = pending.call().object::<Event>();
    let queue = event.and_then(|event| queue_of(pending.driver(), event));
    match queue {
        Some(queue) if queues.withholds_times(pending.driver(), queue) => {
            pending.end_with(CL_PROFILING_INFO_NOT_AVAILABLE)
        }
        _ => pending.pass_on(),
    }
}

fn references_to_event(pending: Pending) -> Outcome {
    let event = pending.call().object::<Event>().map_or(0, Handle::word);
    collector::while_unchanged(event, |is_held| {
        let outcome = pending.pass_on();
        amend_answer(&outcome, |count: u32| count.saturating_sub(is_held.into()));
        outcome
    })
}
