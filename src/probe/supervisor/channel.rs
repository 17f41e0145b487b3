//! A worker's side of the supervision: its line to clscope, and its life from start to exit.
//!
//! The line arrives as standard input, which no driver writes to.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::protocol::{CallId, Message, Orders, Precautions};
use super::{Exit, Task, last_words, system};
use crate::report::{Callee, DriverCall, Stage};

const HEARTBEAT: Duration = Duration::from_millis(250);
const IDLE_STEP: Duration = Duration::from_millis(10);

/// The whole life of a worker that got its orders on the command line. Returns only an error.
pub fn serve<T: Task>(orders: &str) -> io::Result<Infallible> {
    let orders: Orders<T> = serde_json::from_str(orders)?;
    perform(&orders.task, orders.precautions)
}

/// Turns this process into a worker, performs the task and exits. Returns only an error.
pub fn perform<T: Task>(task: &T, precautions: Precautions) -> io::Result<Infallible> {
    let channel = Channel::open(precautions)?;
    match task.perform(&channel) {
        Exit::Immediate => {
            // The log is then whole when the supervisor hears that the task is done.
            system::close_output();
            channel.say(Message::Done);
            system::exit_at_once()
        }
        Exit::UnloadDrivers => {
            channel.end_side_by_side();
            channel.say(Message::Unloading);
            channel.announce(DriverCall {
                function: Callee::Exit,
                stage: Stage::Exit,
                ..DriverCall::default()
            });
            std::process::exit(0)
        }
    }
}

/// How a task reaches drivers and reports on them, from any thread. `E` is the task's event.
pub struct Channel<E> {
    pipe: Arc<Pipe>,
    precautions: Precautions,
    next_id: AtomicU64,
    started: Instant,
    event: PhantomData<fn(E)>,
}

impl<E: Serialize> Channel<E> {
    fn open(precautions: Precautions) -> io::Result<Channel<E>> {
        let file = system::become_worker()?;
        last_words::prepare(&file);
        let pipe = Arc::new(Pipe(Mutex::new(BufWriter::new(file))));
        Arc::clone(&pipe).start_heartbeat()?;
        Ok(Channel {
            pipe,
            precautions,
            next_id: AtomicU64::new(0),
            started: Instant::now(),
            event: PhantomData,
        })
    }

    /// Hands a piece of the result to the task's collector.
    pub fn send(&self, event: E) {
        self.say(Message::Event(event));
    }

    /// Announces a call and makes it, unless it has proved fatal before.
    pub fn guard<T>(&self, call: DriverCall, make: impl FnOnce() -> T) -> Option<T> {
        let id = self.enter(call)?;
        let result = last_words::during_call(make);
        self.say(Message::Leave(id));
        Some(result)
    }

    /// The same for one of many quick calls, with the event that reports its result. A write costs
    /// more than such a call, so its end and the event travel with the next message.
    pub fn guard_quick<T>(
        &self,
        call: DriverCall,
        make: impl FnOnce() -> T,
        report: impl FnOnce(&T) -> E,
    ) -> Option<T> {
        let id = self.enter(call)?;
        let result = last_words::during_call(make);
        self.pipe.queue(&Message::<E>::Leave(id).to_line());
        self.pipe.queue(&Message::Event(report(&result)).to_line());
        Some(result)
    }

    /// Asks leave to call drivers from several threads. It is refused after a death among them.
    pub fn begin_side_by_side(&self) -> bool {
        if self.precautions.serial {
            return false;
        }
        self.say(Message::SideBySide);
        true
    }

    /// Says that a fault from here on is its call's own, and no consequence of the threads' work.
    pub fn end_side_by_side(&self) {
        self.say(Message::OneAtATime);
    }

    /// The calls from which earlier workers did not return, for a task that knows which other
    /// calls would end the same way.
    pub fn fatal_calls(&self) -> &[DriverCall] {
        &self.precautions.fatal_calls
    }

    /// The call that an earlier worker's threads were left waiting for. Make it before the others.
    pub fn suspect(&self) -> Option<&DriverCall> {
        self.precautions.suspect.as_ref()
    }

    /// Does nothing until the worker has this age, and does not look hung meanwhile.
    pub fn idle_until(&self, age: Duration) {
        while self.started.elapsed() < age {
            self.say(Message::Idle);
            std::thread::sleep(IDLE_STEP);
        }
    }

    fn enter(&self, call: DriverCall) -> Option<CallId> {
        if self.precautions.forbid(&call) {
            return None;
        }
        Some(self.announce(call))
    }

    fn announce(&self, call: DriverCall) -> CallId {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.say(Message::Enter(id, call));
        id
    }

    fn say(&self, message: Message<E>) {
        self.pipe.send(&message.to_line());
    }
}

/// The pipe to clscope. A write fails once clscope is gone, however it went, and ends the worker.
struct Pipe(Mutex<BufWriter<File>>);

impl Pipe {
    /// Writes the line, and all that was queued before it.
    fn send(&self, line: &[u8]) {
        self.write_or_exit(|pipe| {
            pipe.write_all(line)?;
            pipe.flush()
        });
    }

    fn queue(&self, line: &[u8]) {
        self.write_or_exit(|pipe| pipe.write_all(line));
    }

    fn write_or_exit(&self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        let mut pipe = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if write(&mut pipe).is_err() {
            system::exit_with_children();
        }
    }

    /// Lets a worker that hangs in a driver notice that clscope is gone.
    fn start_heartbeat(self: Arc<Pipe>) -> io::Result<()> {
        std::thread::Builder::new().spawn(move || {
            loop {
                std::thread::sleep(HEARTBEAT);
                self.send(b"\n");
            }
        })?;
        Ok(())
    }
}
