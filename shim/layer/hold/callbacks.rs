//! Tells whether a thread may be inside a callback, where the driver waits for it.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::calls::{Call, Function, Kind};
use crate::layer::recording::this_thread;

thread_local! {
    /// How many calls of this thread have begun and not returned.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

#[derive(Default)]
pub struct Callbacks {
    /// The program has given the driver a function to call while it works off commands.
    are_in_use: AtomicBool,
}

/// Lives for as long as a call.
pub struct Inside(());

impl Callbacks {
    pub fn enter(&self, call: &Call) -> Inside {
        let kinds = [Kind::EventCallback, Kind::Destructor, Kind::FreeCallback];
        if call.function == Function::clEnqueueNativeKernel
            || kinds.into_iter().any(|kind| call.takes(kind))
        {
            self.are_in_use.store(true, SeqCst);
        }
        DEPTH.set(DEPTH.get() + 1);
        Inside(())
    }

    /// Only the thread that made the process's first call is known not to be the driver's.
    pub fn may_be_running(&self) -> bool {
        DEPTH.get() > 1 || self.are_in_use.load(SeqCst) && this_thread().number != 1
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get().saturating_sub(1));
    }
}
