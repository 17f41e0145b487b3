//! Starts a worker as a copy of this process, which saves loading and relocating the binary again.
//!
//! That is done only where a driver would find the copy as it finds a fresh process. clscope's own
//! process never loads a driver, so the copy inherits none.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitStatus;

use rustix::process::{
    Pid, Signal, WaitOptions, kill_process, kill_process_group, setpgid, waitpid,
};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};

use super::process::{Pipes, open_pipes};
use crate::host::Surroundings;

/// The status of a worker that panicked or could not be set up. It is Rust's own for a panic.
const FAILED: i32 = 101;

/// A forked worker.
pub struct Child {
    pid: Pid,
    /// Once this is known, the id may belong to another process.
    status: Option<ExitStatus>,
}

/// Whether a copy of this process would be in these surroundings.
///
/// Other variables need an exec, since the dynamic linker reads `LD_LIBRARY_PATH` and its like
/// only then. So does another user, who must not be given a copy of this process's memory.
pub fn inherits(surroundings: &Surroundings) -> bool {
    surroundings.identity.is_none()
        && surroundings.has_own_variables()
        && !has_preloaded_code(surroundings)
}

/// A preloaded library may be a driver, which has then started in this process. And what the
/// dynamic linker says of it belongs in the worker's log.
fn has_preloaded_code(surroundings: &Surroundings) -> bool {
    let is_set = |variable| surroundings.variable(variable).is_some();
    is_set("LD_PRELOAD") || is_set("LD_AUDIT") || Path::new("/etc/ld.so.preload").exists()
}

/// Runs `work` in a copy of this process. Does nothing if there are other threads: one of them
/// may hold a lock, which would stay locked in the copy for ever.
pub fn start(
    work: impl FnOnce() -> io::Result<Infallible>,
) -> io::Result<Option<(Child, Pipes<PipeReader>)>> {
    if !has_one_thread() {
        return Ok(None);
    }
    let (readers, writers) = open_pipes()?;
    // SAFETY: this is the only thread, so the copy has all that the process had, and may run any
    // code.
    let returned = unsafe { libc::fork() };
    if returned < 0 {
        return Err(io::Error::last_os_error());
    }
    let Some(pid) = Pid::from_raw(returned) else {
        // With these open, the worker's writes would not fail when clscope is gone.
        drop(readers);
        become_worker(writers, work)
    };
    // The worker does the same. Whichever runs first, the group exists before it is killed.
    let _ = setpgid(Some(pid), Some(pid));
    Ok(Some((Child { pid, status: None }, readers)))
}

/// Like any folder, `task` has two links and one for each folder in it, which is each thread.
fn has_one_thread() -> bool {
    std::fs::metadata("/proc/self/task").is_ok_and(|folder| folder.nlink() == 3)
}

/// Neither returns nor unwinds: the callers' frames are copies of clscope's, and dropping their
/// values would remove its temporary folders.
fn become_worker(pipes: Pipes<PipeWriter>, work: impl FnOnce() -> io::Result<Infallible>) -> ! {
    let set_up_and_work = || {
        setpgid(None, None)?;
        dup2_stdin(&pipes.messages)?;
        dup2_stdout(&pipes.output)?;
        dup2_stderr(&pipes.output)?;
        drop(pipes);
        work()
    };
    // A panic has printed its message already.
    if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(set_up_and_work)) {
        let _ = writeln!(io::stderr(), "clscope: {error}");
    }
    signal_hook::low_level::exit(FAILED)
}

impl Child {
    /// How it ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        if self.status.is_none()
            && let Ok(Some((_, status))) = waitpid(Some(self.pid), WaitOptions::NOHANG)
        {
            self.status = Some(ExitStatus::from_raw(status.as_raw()));
        }
        self.status
    }

    /// Kills it and its process group.
    pub fn kill(&self) {
        let _ = kill_process_group(self.pid, Signal::KILL);
        if self.status.is_none() {
            let _ = kill_process(self.pid, Signal::KILL);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_clscopes_own_surroundings_are_inherited() {
        assert!(inherits(&Surroundings::own()));

        let mut other_path = Surroundings::own();
        other_path.set_variable("LD_LIBRARY_PATH", Some("/elsewhere".into()));
        assert!(!inherits(&other_path));

        let of_process = Surroundings::own().of_process(std::process::id()).unwrap();
        assert!(!inherits(&of_process));
    }

    #[test]
    fn a_process_with_threads_is_not_forked() {
        let attempt = std::thread::spawn(|| start(|| Err(io::Error::other("forked"))));
        assert!(attempt.join().unwrap().unwrap().is_none());
    }
}
