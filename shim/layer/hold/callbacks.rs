//! Tells whether a thread may be inside a callback, where the driver waits for it.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::border::{Invocation, kinds};
use crate::calls::{Function, Kind};

thread_local! {
    /// How many calls of this thread have begun and not returned.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// This thread has made a call that no callback can have made.
    static IS_THE_PROGRAMS: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct Callbacks {
    /// The program has given the driver a function to call while it works off commands.
    are_in_use: AtomicBool,
}

/// Lives for as long as a call.
pub struct Inside(());

impl Callbacks {
    pub fn enter(&self, call: Invocation) -> Inside {
        if !self.are_in_use.load(SeqCst) || is_forbidden_in_callbacks(call) {
            IS_THE_PROGRAMS.set(true);
        }
        let kinds = [Kind::EventCallback, Kind::Destructor, Kind::FreeCallback];
        if call.function() == Function::clEnqueueNativeKernel
            || kinds.into_iter().any(|kind| call.signature().takes(kind))
        {
            self.are_in_use.store(true, SeqCst);
        }
        DEPTH.set(DEPTH.get() + 1);
        Inside(())
    }

    /// A driver calls back on a thread of its own, or from within a call of the program.
    pub fn may_be_running(&self) -> bool {
        DEPTH.get() > 1 || !IS_THE_PROGRAMS.get()
    }
}

/// The specification lets no callback wait, or make a context or a queue.
fn is_forbidden_in_callbacks(call: Invocation) -> bool {
    matches!(
        call.function(),
        Function::clFinish | Function::clWaitForEvents
    ) || matches!(call.signature().result, Kind::Context | Kind::Queue)
        || call.first::<kinds::Blocking>() == Some(true)
}

impl Drop for Inside {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get().saturating_sub(1));
    }
}
