//! The interceptor of `--sync`: it waits after each launch, so that a kernel's fault shows before
//! the next kernel is under way.
//!
//! A launch may stand behind a user event that the program will set only after the launch has
//! returned, and a wait for that one would never end. So once any command has been made to wait for
//! a user event, launches are waited for only while the program has set all of its user events.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicIsize};

use super::chain::{Interceptor, Outcome, Pending};
use crate::border::kinds;
use crate::calls::Function;
use crate::calls::constants::{CL_COMMAND_USER, CL_EVENT_COMMAND_TYPE};

/// Follows each launch with a `clFinish` on its queue.
#[derive(Default)]
pub struct WaitAfterLaunch {
    unset_user_events: AtomicIsize,
    has_waited_for_user_event: AtomicBool,
}

impl Interceptor for WaitAfterLaunch {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let call = pending.call();
        let rest = pending.rest();
        let outcome = pending.pass_on();
        if !outcome.has_succeeded() {
            return outcome;
        }
        self.follow_user_events(&outcome);
        if call.signature().is_launch()
            && !self.may_deadlock()
            && let Some(queue) = call.object::<kinds::Queue>()
        {
            rest.finish(queue);
        }
        outcome
    }
}

impl WaitAfterLaunch {
    fn follow_user_events(&self, outcome: &Outcome) {
        match outcome.call().function() {
            Function::clCreateUserEvent => {
                self.unset_user_events.fetch_add(1, SeqCst);
            }
            // This succeeds only once for an event.
            Function::clSetUserEventStatus => {
                self.unset_user_events.fetch_sub(1, SeqCst);
            }
            _ if self.has_unset_user_event() && enqueues_behind_user_event(outcome) => {
                self.has_waited_for_user_event.store(true, SeqCst);
            }
            _ => {}
        }
    }

    fn has_unset_user_event(&self) -> bool {
        self.unset_user_events.load(SeqCst) > 0
    }

    fn may_deadlock(&self) -> bool {
        self.has_waited_for_user_event.load(SeqCst) && self.has_unset_user_event()
    }
}

fn enqueues_behind_user_event(outcome: &Outcome) -> bool {
    let call = outcome.call();
    if !call.signature().is_enqueue() {
        return false;
    }
    let Some(wait_list) = call.first::<kinds::Events>() else {
        return false;
    };
    wait_list.iter().any(|event| {
        let command = outcome.driver().event(event, CL_EVENT_COMMAND_TYPE);
        command.number() == Some(CL_COMMAND_USER.into())
    })
}
