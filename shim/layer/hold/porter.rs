//! The layer's one thread, which hands each deferred launch over when its inputs are there, and
//! then lets the driver run it. It lives only while there are such launches.
//!
//! A driver might never report the inputs as ended while the launch is held. So that no program
//! hangs for that, all launches are let go when none has become due for a long time.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once};
use std::time::{Duration, Instant};

use super::claims::Claim;
use super::inputs::{Inputs, LONGEST_NAP, Progress, poll};
use super::line::Line;
use crate::border::kinds::Event;
use crate::calls::Function;
use crate::layer::threads::call_at_exit;
use crate::owned::Owned;
use crate::record::{HOLD_PATIENCE, HOLD_TIMED_OUT};

/// A launch that the driver has, and cannot run until the gate is set.
pub struct Deferred {
    pub line: Line,
    pub function: Function,
    pub ticket: u64,
    pub inputs: Inputs,
    pub gate: Owned<Event>,
    pub claim: Claim,
}

/// Those that the porter has yet to pick up. No driver is called while this is locked.
static ARRIVALS: Mutex<Vec<Deferred>> = Mutex::new(Vec::new());
/// The process in which the porter runs, or 0. A fork inherits the number, but not the thread.
static PROCESS: AtomicU32 = AtomicU32::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

fn arrivals() -> MutexGuard<'static, Vec<Deferred>> {
    crate::locks::locked(&ARRIVALS)
}

pub fn take(launch: Deferred) {
    static EXIT_HANDLER: Once = Once::new();
    EXIT_HANDLER.call_once(|| call_at_exit(stop));

    let mut arrivals = arrivals();
    if !is_running() {
        // Any that are there belong to a parent process.
        std::mem::forget(std::mem::take(&mut *arrivals));
        if std::thread::Builder::new().spawn(work).is_err() {
            drop(arrivals);
            return launch.conclude(Progress::Waiting);
        }
        PROCESS.store(std::process::id(), SeqCst);
    }
    arrivals.push(launch);
}

fn is_running() -> bool {
    PROCESS.load(SeqCst) == std::process::id()
}

fn work() {
    let mut waiting: Vec<Deferred> = Vec::new();
    let mut last_busy = Instant::now();
    let mut is_idle = false;
    // Counted in naps, so that a time in which the process was stopped does not count.
    let mut slept = Duration::ZERO;
    loop {
        {
            let mut arrivals = arrivals();
            let is_done = waiting.is_empty() || is_idle && IS_EXITING.load(SeqCst);
            if is_done && arrivals.is_empty() {
                // Those that are left will never run, and releasing their events might block.
                std::mem::forget(waiting);
                return PROCESS.store(0, SeqCst);
            }
            if !arrivals.is_empty() {
                slept = Duration::ZERO;
            }
            waiting.append(&mut arrivals);
        }
        let count = waiting.len();
        waiting = conclude_those_due(waiting);
        is_idle = waiting.len() == count;
        if !is_idle {
            (last_busy, slept) = (Instant::now(), Duration::ZERO);
        } else if slept < HOLD_PATIENCE {
            let nap = LONGEST_NAP.min(last_busy.elapsed() / 8);
            std::thread::sleep(nap);
            slept += nap;
        } else {
            for launch in waiting.drain(..) {
                launch.conclude(Progress::Unknown(HOLD_TIMED_OUT));
            }
        }
    }
}

/// Gives back those that have to wait longer.
fn conclude_those_due(launches: Vec<Deferred>) -> Vec<Deferred> {
    let mut waiting = Vec::new();
    let mut patience = Duration::ZERO;
    for mut launch in launches {
        patience = match launch.inputs.wait(patience) {
            Progress::Waiting => {
                waiting.push(launch);
                Duration::ZERO
            }
            ended => {
                launch.conclude(ended);
                // The next mostly waits for this one. A short wait for it saves a round, in which
                // each of thousands may be looked at.
                LONGEST_NAP
            }
        };
    }
    waiting
}

/// The driver is about to be unloaded, so the porter must be out of it.
extern "C" fn stop() {
    const PATIENCE: Duration = Duration::from_secs(30);
    IS_EXITING.store(true, SeqCst);
    poll(PATIENCE, || (!is_running()).then_some(()));
}

impl Deferred {
    fn conclude(self, progress: Progress) {
        let site = self.inputs.site();
        self.line
            .conclude(self.function, Some(self.ticket), site, progress);
        self.gate.set_complete();
        // This may run a callback of the program's, so it comes last.
        drop(self.claim);
    }
}
