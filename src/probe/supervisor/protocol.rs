//! What passes between the supervisor and a worker: orders at the start, then a stream of
//! messages, one JSON value a line.

use serde::{Deserialize, Serialize};

use crate::report::DriverCall;

/// All that a worker is told.
#[derive(Serialize, Deserialize)]
pub struct Orders<T> {
    pub task: T,
    pub precautions: Precautions,
}

/// What a worker must avoid, because earlier workers died of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Precautions {
    /// Make one call at a time.
    pub serial: bool,
    /// The call that hung while others went on. It is tried first, so that they need not wait.
    pub suspect: Option<DriverCall>,
    /// Calls from which an earlier worker did not return.
    pub fatal_calls: Vec<DriverCall>,
    /// Platforms that are asked nothing more.
    pub abandoned_platforms: Vec<usize>,
}

impl Precautions {
    pub fn forbid(&self, call: &DriverCall) -> bool {
        let is_abandoned = |platform| self.abandoned_platforms.contains(&platform);
        call.platform.is_some_and(is_abandoned) || self.fatal_calls.contains(call)
    }
}

/// Pairs a call's start with its end. A worker counts its calls up from 0.
pub type CallId = u64;

/// The thread in which a worker died.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// One that was inside a call.
    TheCall,
    /// One that was in none, such as a driver's own.
    AnotherThread,
    /// It exited or was killed, or a driver handled the signal itself.
    Unknown,
}

/// What a worker says. `E` is the event of its task.
#[derive(Serialize, Deserialize)]
pub enum Message<E> {
    /// This call is about to be made.
    Enter(CallId, DriverCall),
    /// It has returned.
    Leave(CallId),
    /// From here on, several threads may be inside drivers.
    SideBySide,
    /// Those threads have ended.
    OneAtATime,
    Event(E),
    /// The worker is waiting on purpose.
    Idle,
    /// A signal is about to end it.
    Crashing(Origin),
    /// The task is done, and the worker need not be waited for.
    Done,
    /// The task is done, and the exit status will tell how the drivers' clean-up went.
    Unloading,
}

impl<E: Serialize> Message<E> {
    pub fn to_line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("messages are plain data");
        line.push(b'\n');
        line
    }
}
