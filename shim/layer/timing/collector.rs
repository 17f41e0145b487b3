//! Holds the events of the commands that are under way, and reports each once it has ended.
//!
//! The program's own threads collect after each wait, so that what it has seen end is reported
//! whatever happens to it next. In between a thread of the layer's does, for a program that never
//! waits or is interrupted. That thread lives only while there are commands.
//!
//! Enqueuing never waits for the collecting. Whoever else does, gives up after a while: a driver
//! may hold a lock of its own while it runs the program's callback, which then calls the layer.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::command::Command;
use crate::border::kinds::Event;
use crate::calls::constants::CL_COMPLETE;
use crate::layer::threads::{self, this_process};
use crate::locks::locked;
use crate::owned::Owned;

/// Between two rounds of the layer's thread.
const PAUSE: Duration = Duration::from_millis(20);
/// After so many rounds with no command, the thread ends.
const IDLE_ROUNDS: u32 = 25;
/// How long a thread waits for another to finish collecting.
const PATIENCE: Duration = Duration::from_millis(100);

/// How many unfinished commands a round passes on an out-of-order queue, in search of ended ones.
#[derive(Clone, Copy)]
enum Reach {
    /// A program that waits for each of many events must not pay for all of them every time.
    Quick = 32,
    Thorough = 1024,
}

/// A command, with the layer's reference to its event.
pub struct Held {
    pub event: Owned<Event>,
    pub command: Arc<Command>,
    pub queue: u64,
    pub is_in_order: bool,
}

/// By queue, the oldest first.
type Lines = BTreeMap<u64, VecDeque<Held>>;

struct Arrivals {
    commands: Vec<Held>,
    has_thread: bool,
}

/// No driver is called while this is locked.
static ARRIVALS: Mutex<Arrivals> = Mutex::new(Arrivals {
    commands: Vec::new(),
    has_thread: false,
});
/// Whoever has locked this is collecting.
static LINES: Mutex<Lines> = Mutex::new(BTreeMap::new());
/// How many commands are in either.
static COUNT: AtomicUsize = AtomicUsize::new(0);
/// The process whose commands they are, or 0. A fork inherits them, and must leave them alone.
static OWNER: AtomicU32 = AtomicU32::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Releasing an event may run a destructor of the program's, which may call the layer.
    static IS_COLLECTING: Cell<bool> = const { Cell::new(false) };
}

pub fn take(held: Held) {
    let process = this_process();
    let mut arrivals = locked(&ARRIVALS);
    let earlier_owner = OWNER.swap(process, SeqCst);
    if earlier_owner != process {
        forget_parents(&mut arrivals);
    }
    arrivals.commands.push(held);
    COUNT.fetch_add(1, SeqCst);
    let needs_thread = !std::mem::replace(&mut arrivals.has_thread, true);
    drop(arrivals);

    if earlier_owner == 0 {
        threads::call_at_exit(collect_at_exit);
    }
    if needs_thread {
        // If there can be none, the program's waits still collect.
        let _ = std::thread::Builder::new().spawn(work);
    }
}

fn forget_parents(arrivals: &mut Arrivals) {
    std::mem::forget(std::mem::take(&mut arrivals.commands));
    if let Ok(mut lines) = LINES.try_lock() {
        std::mem::forget(std::mem::take(&mut *lines));
    }
    arrivals.has_thread = false;
    COUNT.store(0, SeqCst);
}

/// Reports the commands that have ended, and lets go of their events.
pub fn collect() {
    if let Some(mut turn) = Turn::take() {
        turn.collect(Reach::Quick);
    }
}

/// Tells `work` whether the layer holds this event, and keeps that true until it returns.
pub fn while_unchanged<T>(event: u64, work: impl FnOnce(bool) -> T) -> T {
    let mut turn = Turn::take();
    let is_held = turn.as_mut().is_some_and(|turn| {
        turn.collect(Reach::Quick);
        let mut newest_first = turn.lines.values().flat_map(|line| line.iter().rev());
        newest_first.any(|held| held.event.word() == event)
    });
    work(is_held)
}

/// The driver may be taken down next, so the layer's thread must not call it again.
extern "C" fn collect_at_exit() {
    IS_EXITING.store(true, SeqCst);
    if let Some(mut turn) = Turn::take() {
        turn.collect(Reach::Thorough);
    }
}

fn work() {
    threads::block_signals();
    let mut idle_rounds = 0;
    loop {
        std::thread::sleep(PAUSE);
        idle_rounds += 1;
        if let Some(mut turn) = Turn::take() {
            if IS_EXITING.load(SeqCst) {
                return;
            }
            turn.collect(Reach::Thorough);
            idle_rounds = 0;
        }
        let mut arrivals = locked(&ARRIVALS);
        if idle_rounds >= IDLE_ROUNDS && COUNT.load(SeqCst) == 0 {
            arrivals.has_thread = false;
            return;
        }
    }
}

/// The right to collect.
struct Turn {
    lines: MutexGuard<'static, Lines>,
}

impl Turn {
    /// `None` if there is nothing to collect, or the turn does not come.
    fn take() -> Option<Turn> {
        let is_own = OWNER.load(SeqCst) == this_process();
        if COUNT.load(SeqCst) == 0 || !is_own || IS_COLLECTING.get() {
            return None;
        }
        let lines = LINES.try_lock().ok().or_else(wait_for_lines)?;
        IS_COLLECTING.set(true);
        Some(Turn { lines })
    }

    fn collect(&mut self, reach: Reach) {
        let arrivals = std::mem::take(&mut locked(&ARRIVALS).commands);
        for held in arrivals {
            self.lines.entry(held.queue).or_default().push_back(held);
        }
        self.lines.retain(|_, line| {
            collect_from(line, reach);
            !line.is_empty()
        });
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        IS_COLLECTING.set(false);
    }
}

fn wait_for_lines() -> Option<MutexGuard<'static, Lines>> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        std::thread::yield_now();
        if let Ok(lines) = LINES.try_lock() {
            return Some(lines);
        }
    }
    None
}

fn collect_from(line: &mut VecDeque<Held>, reach: Reach) {
    let mut unfinished = 0;
    while let Some(held) = line.get(unfinished) {
        // An event that cannot be asked will never be known to end.
        let (Ok(status) | Err(status)) = held.event.status();
        if status <= CL_COMPLETE {
            held.command.report(held.event.handle(), status);
            line.remove(unfinished);
            COUNT.fetch_sub(1, SeqCst);
        } else if held.is_in_order || unfinished == reach as usize {
            return;
        } else {
            unfinished += 1;
        }
    }
}
