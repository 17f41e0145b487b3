//! Decides what a worker's death proves, and what the next worker must avoid.
//!
//! A call is blamed only where it alone can be the cause. Otherwise the task is done again one
//! call at a time.

use super::protocol::Precautions;
use super::watch::Death;
use crate::report::{Callee, DriverCall, Ending, Fault, Stage};

/// After this many hangs, or this many faults of any kind, a platform is asked nothing more.
const MAX_HANGS: usize = 2;
const MAX_FAULTS: usize = 8;
/// How many of the worker's last lines are kept with a fault.
const FAULT_LOG_LINES: usize = 12;

/// What the deaths of a task's workers have taught so far.
#[derive(Default)]
pub struct Retries {
    precautions: Precautions,
    /// The calls that hung. They are among the fatal calls too.
    hung_calls: Vec<DriverCall>,
    /// A death among threads, until a fault in a single call accounts for it.
    unexplained: Option<Death>,
}

/// What a death proves.
pub enum Blame {
    /// Any of several threads may have caused the death. The next worker has only one.
    Ambiguous,
    Certain(Fault),
}

/// Whether a fault in this call leaves another worker nothing to gain: nothing works without the
/// loading, and nothing comes after the exit.
pub fn ends_task(call: &DriverCall) -> bool {
    matches!(call.stage, Stage::Loading | Stage::Exit)
}

impl Retries {
    pub fn precautions(&self) -> &Precautions {
        &self.precautions
    }

    pub fn unexplained_ending(self) -> Option<Ending> {
        self.unexplained.map(|death| death.ending)
    }

    /// Judges a death, and tightens the precautions. `log` is what the worker printed.
    pub fn judge(&mut self, death: Death, log: &[String]) -> Blame {
        if is_ambiguous(&death) {
            self.precautions.serial = true;
            self.precautions.suspect.clone_from(&death.straggler);
            self.unexplained = Some(death);
            return Blame::Ambiguous;
        }
        let call = death.in_flight.into_iter().next();
        let call = call.unwrap_or_else(outside_any_call);
        // If the same call hung while all others went on, the threads were not the cause.
        let earlier = self.unexplained.take();
        if earlier.is_some_and(|earlier| earlier.straggler.as_ref() == Some(&call)) {
            self.precautions.serial = false;
        }
        let given_up = self.forbid(&call, &death.ending);
        Blame::Certain(Fault {
            call,
            ending: death.ending,
            library: None,
            registration: None,
            given_up,
            log: log[log.len().saturating_sub(FAULT_LOG_LINES)..].to_vec(),
        })
    }

    /// Keeps later workers from the call. Returns whether its whole platform is given up.
    fn forbid(&mut self, call: &DriverCall, ending: &Ending) -> bool {
        self.precautions.fatal_calls.push(call.clone());
        if matches!(ending, Ending::Hung(_)) {
            self.hung_calls.push(call.clone());
        }
        let Some(platform) = call.platform else {
            return false;
        };
        let gives_up = count_on_platform(&self.hung_calls, platform) >= MAX_HANGS
            || count_on_platform(&self.precautions.fatal_calls, platform) >= MAX_FAULTS;
        if gives_up {
            self.precautions.abandoned_platforms.push(platform);
        }
        gives_up
    }
}

fn count_on_platform(calls: &[DriverCall], platform: usize) -> usize {
    let on_platform = calls.iter().filter(|call| call.platform == Some(platform));
    on_platform.count()
}

/// A crash among threads may be any thread's doing, or come from their meeting. So may a hang,
/// unless no other call is left in flight.
fn is_ambiguous(death: &Death) -> bool {
    let is_lone_hang = matches!(death.ending, Ending::Hung(_)) && death.in_flight.len() == 1;
    death.side_by_side && !is_lone_hang
}

/// Stands for the call where a worker died in none. Like the loading, it cannot be left out.
pub fn outside_any_call() -> DriverCall {
    DriverCall {
        function: Callee::DriversOwnThread,
        stage: Stage::Loading,
        ..DriverCall::default()
    }
}
