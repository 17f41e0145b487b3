//! Lets clscope learn how its children end, whatever its own parent did to SIGCHLD.
//!
//! An ignored signal stays ignored across an exec, and with SIGCHLD ignored the kernel throws away
//! each child's status. A crashed worker would look hung, and waiting for a program would fail.
#![allow(unsafe_code)]

/// Call this once, before any child is started.
pub fn keep_statuses() {
    #[cfg(unix)]
    // SAFETY: the default action runs no code of this process.
    unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL)
    };
}
