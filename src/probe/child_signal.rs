//! Lets clscope learn how its children end, whatever its own parent did to SIGCHLD.
//!
//! An ignored signal stays ignored across an exec, and with SIGCHLD ignored the kernel throws away
//! each child's status. A crashed worker would look hung, and waiting for a program would fail.
#![allow(unsafe_code)]

use std::process::Command;
#[cfg(unix)]
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(unix)]
static WAS_IGNORED: AtomicBool = AtomicBool::new(false);

/// Call this once, before any child is started.
pub fn keep_statuses() {
    #[cfg(unix)]
    {
        // SAFETY: the default action runs no code of this process.
        let inherited = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        WAS_IGNORED.store(inherited == libc::SIG_IGN, Ordering::Relaxed);
    }
}

/// Gives the user's program what it would have inherited without clscope.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn pass_on(command: &mut Command) {
    #[cfg(unix)]
    if WAS_IGNORED.load(Ordering::Relaxed) {
        let ignore = || {
            // SAFETY: ignoring a signal runs no code of this process.
            unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
            Ok(())
        };
        // SAFETY: the closure allocates nothing, and its call is allowed between fork and exec.
        unsafe { std::os::unix::process::CommandExt::pre_exec(command, ignore) };
    }
}
