//! The interceptor of `sanitize`: it holds a launch back while clscope reads its buffers.
//!
//! clscope is asked about each launch. For one that it wants, the program's thread waits until all
//! that the launch depends on has ended, reads what clscope asks for, and then passes the call on.
//!
//! That wait could be endless: the launch may stand behind a user event that this thread is to
//! set, or the thread may be the driver's own, in a callback. Such a launch is *deferred*. It goes
//! to the driver at once, behind an event of the layer's own, and the `porter` does the rest.

#[allow(unsafe_code)]
mod commands;

#[forbid(unsafe_code)]
mod callbacks;
#[forbid(unsafe_code)]
mod claims;
#[forbid(unsafe_code)]
mod inputs;
#[forbid(unsafe_code)]
mod line;
#[forbid(unsafe_code)]
mod passes;
#[forbid(unsafe_code)]
mod porter;
#[forbid(unsafe_code)]
mod turns;

use std::time::Duration;

use super::chain::{Interceptor, Outcome, Pending};
use crate::border::kinds;
use crate::calls::Function;
use crate::calls::constants::{CL_INVALID_BINARY, CL_INVALID_COMMAND_QUEUE};
use crate::record::office::Order;
use crate::record::sieve::Sieve;
use crate::record::{HOLD_PATIENCE, HOLD_TIMED_OUT, Step};
use callbacks::Callbacks;
use claims::Claim;
pub use commands::Site;
use inputs::{Inputs, Progress};
pub use line::Line;
use passes::Passes;
use porter::Deferred;
use turns::Turn;

/// How long the program's thread waits for a launch's inputs before it defers the launch.
const PATIENCE: Duration = Duration::from_secs(3);

/// Stands last in the chain, so that the others see the call as the program made it.
pub struct Holder {
    line: Line,
    passes: Passes,
    callbacks: Callbacks,
}

impl Interceptor for Holder {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let call = pending.call();
        let _inside = self.callbacks.enter(call);
        self.passes.follow(call.function());
        match call.function() {
            _ if call.signature().is_launch() => self.launch(pending),
            Function::clBuildProgram | Function::clCompileProgram => self.build(pending),
            Function::clCreateProgramWithBinary => self.load_binary(pending),
            Function::clReleaseMemObject => {
                if let Some(object) = call.object() {
                    claims::keep_if_claimed(pending.driver(), object);
                }
                pending.pass_on()
            }
            _ => pending.pass_on(),
        }
    }
}

impl Holder {
    pub fn new(line: Line) -> Holder {
        Holder {
            line,
            passes: Passes::default(),
            callbacks: Callbacks::default(),
        }
    }

    /// clscope compiles beside the driver, and may need files that the program is about to remove.
    fn build<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        self.line.wake_clscope();
        let outcome = pending.pass_on();
        if outcome.has_succeeded() && !self.callbacks.may_be_running() {
            self.line
                .ask(outcome.call().function(), |desk| Step::Built { desk });
        }
        outcome
    }

    fn load_binary<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let call = pending.call();
        if self
            .line
            .ask(call.function(), |desk| Step::Loading { desk })
            != Some(Order::Refuse)
        {
            return pending.pass_on();
        }
        if let Some(statuses) = call.binary_statuses() {
            statuses.fill(&vec![CL_INVALID_BINARY; statuses.capacity()]);
        }
        pending.end_with(CL_INVALID_BINARY)
    }

    fn launch<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let kind = self.passes.kind_of(pending.call());
        if self.passes.use_one(kind) {
            return pending.pass_on();
        }
        match self.offer(pending.call().function()) {
            Some(Order::Hold { may_wait, objects }) => self.hold(pending, may_wait, objects),
            Some(Order::Go { passes }) => {
                self.passes.grant(kind, passes);
                pending.pass_on()
            }
            _ => self.let_go(pending, None),
        }
    }

    /// What to do with the launch that this thread is making. `None` if clscope does not answer.
    fn offer(&self, function: Function) -> Option<Order> {
        let defer = |objects| Order::Hold {
            may_wait: false,
            objects,
        };
        let ask = || (self.line).ask(function, |desk| Step::Offered { desk: Some(desk) });
        if !self.callbacks.may_be_running() {
            return ask();
        }
        let Some(_turn) = Turn::to_ask() else {
            self.line.tell(function, Step::Offered { desk: None });
            return Some(defer(Sieve::ALL));
        };
        ask().map(|order| match order {
            Order::Hold { objects, .. } => defer(objects),
            other => other,
        })
    }

    fn hold<'a>(&self, pending: Pending<'a>, may_wait: bool, objects: Sieve) -> Outcome<'a> {
        let call = pending.call();
        let (Some(queue), Some(wait_list)) = (call.object::<kinds::Queue>(), call.wait_list())
        else {
            return self.let_go(pending, Some(CL_INVALID_COMMAND_QUEUE));
        };
        let begun = Site::of(pending.driver(), queue).and_then(|site| Inputs::of(site, queue));
        let mut inputs = match begun {
            Ok(inputs) => inputs,
            Err(code) => return self.let_go(pending, Some(code)),
        };
        if !may_wait {
            return self.defer(pending, inputs, objects);
        }
        inputs.add(wait_list.iter());
        inputs.flush();
        // With no user events a launch cannot be deferred, and neither can it wait for this thread.
        let can_defer = inputs.site().has_user_events();
        match inputs.wait(if can_defer { PATIENCE } else { HOLD_PATIENCE }) {
            Progress::Waiting if can_defer => return self.defer(pending, inputs, objects),
            Progress::Waiting => return self.let_go(pending, Some(HOLD_TIMED_OUT)),
            ended => self
                .line
                .conclude(call.function(), None, inputs.site(), ended),
        }
        drop(inputs);
        pending.pass_on()
    }

    fn defer<'a>(&self, pending: Pending<'a>, mut inputs: Inputs, objects: Sieve) -> Outcome<'a> {
        let call = pending.call();
        let gate = match inputs.site().user_event() {
            Ok(gate) => gate,
            Err(code) => return self.let_go(pending, Some(code)),
        };
        // Rusticl reports no command as ended until all have that were flushed with it. So none
        // that the launch waits for may be flushed with one that waits for the gate.
        let may_flush = !inputs.site().does_flush_wait();
        if may_flush {
            inputs.flush();
        }
        let outcome = pending.pass_on_behind(gate.handle());
        if !outcome.has_succeeded() {
            gate.set_complete();
            return outcome;
        }
        // Only now is it known that the list holds events.
        inputs.add(call.wait_list().into_iter().flat_map(|list| list.iter()));
        if may_flush {
            inputs.flush();
        }
        let ticket = self.line.draw_ticket();
        self.line.tell(call.function(), Step::Deferred { ticket });
        porter::take(Deferred {
            line: self.line,
            function: call.function(),
            ticket,
            inputs,
            gate,
            claim: Claim::new(ticket, objects),
        });
        outcome
    }

    fn let_go<'a>(&self, pending: Pending<'a>, code: Option<i32>) -> Outcome<'a> {
        let step = Step::LetGo { ticket: None, code };
        self.line.tell(pending.call().function(), step);
        pending.pass_on()
    }
}
