//! Has a crashing worker say whether the thread that crashed was inside a call.
//!
//! Drivers start threads of their own. One that crashes ends the process in the middle of whatever
//! call is in flight, which may be another driver's.
#![allow(unsafe_code)]

use std::cell::Cell;

thread_local! {
    static IS_IN_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Runs a call into a driver, and marks the thread meanwhile.
pub fn during_call<T>(call: impl FnOnce() -> T) -> T {
    IS_IN_CALL.set(true);
    let result = call();
    IS_IN_CALL.set(false);
    result
}

#[cfg(unix)]
pub use unix::prepare;

/// Windows says nothing, which leaves the thread unknown.
#[cfg(windows)]
pub fn prepare(_pipe: &std::fs::File) {}

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::os::fd::{AsRawFd, RawFd};
    use std::sync::OnceLock;

    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, c_int};

    use super::super::protocol::{Message, Origin};

    /// All that the handler needs, since it may not allocate.
    struct Prepared {
        pipe: RawFd,
        in_call: Vec<u8>,
        elsewhere: Vec<u8>,
    }

    static PREPARED: OnceLock<Prepared> = OnceLock::new();

    /// `pipe` must stay open until the process ends.
    pub fn prepare(pipe: &File) {
        // The first newline ends a line that another thread may have left half-written.
        let line = |origin| [&b"\n"[..], &Message::<()>::Crashing(origin).to_line()].concat();
        PREPARED.get_or_init(|| Prepared {
            pipe: pipe.as_raw_fd(),
            in_call: line(Origin::TheCall),
            elsewhere: line(Origin::AnotherThread),
        });
        for signal in [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP] {
            // SAFETY: zeroes are a valid action, and the handler is safe at any moment.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                action.sa_sigaction = say_and_die as extern "C" fn(c_int) as usize;
                action.sa_flags = libc::SA_ONSTACK;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }

    extern "C" fn say_and_die(signal: c_int) {
        if let Some(prepared) = PREPARED.get() {
            let line = if super::IS_IN_CALL.get() {
                &prepared.in_call
            } else {
                &prepared.elsewhere
            };
            // SAFETY: the bytes go with their length, and a handler may write.
            unsafe { libc::write(prepared.pipe, line.as_ptr().cast(), line.len()) };
        }
        // SAFETY: a handler may make both calls.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}
