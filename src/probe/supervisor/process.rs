//! Starts and ends a worker's process.
//!
//! However it is started, a worker leads a process group of its own, has its channel as standard
//! input, and has another pipe as standard output and standard error.

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::Task;
#[cfg(target_os = "linux")]
use super::fork;
use super::protocol::{Orders, Precautions};
use crate::host::Surroundings;
use crate::report::Ending;

/// The first argument of a worker. The task's name and the orders follow it.
pub const WORKER_ARGUMENT: &str = "__worker";
/// How long a dying worker is waited for. One that is stuck in the kernel is left behind.
const GRACE: Duration = Duration::from_millis(300);
const EXIT_POLL: Duration = Duration::from_micros(200);

/// A worker's process. It is killed when this is dropped.
pub enum Process {
    /// clscope's binary, run again.
    Spawned(Child),
    #[cfg(target_os = "linux")]
    Forked(fork::Child),
}

/// One side's ends of a worker's two pipes.
pub struct Pipes<End> {
    pub messages: End,
    /// What drivers print.
    pub output: End,
}

pub fn open_pipes() -> io::Result<(Pipes<PipeReader>, Pipes<PipeWriter>)> {
    let (read_messages, write_messages) = io::pipe()?;
    let (read_output, write_output) = io::pipe()?;
    let readers = Pipes {
        messages: read_messages,
        output: read_output,
    };
    let writers = Pipes {
        messages: write_messages,
        output: write_output,
    };
    Ok((readers, writers))
}

impl Process {
    /// Forks where that is safe, and otherwise runs the binary again.
    pub fn start<T: Task>(
        task: &T,
        precautions: &Precautions,
        surroundings: &Surroundings,
    ) -> io::Result<(Process, Pipes<PipeReader>)> {
        #[cfg(target_os = "linux")]
        if fork::inherits(surroundings) {
            let work = || super::channel::perform(task, precautions.clone());
            if let Some((child, readers)) = fork::start(work)? {
                return Ok((Process::Forked(child), readers));
            }
        }
        let (readers, writers) = open_pipes()?;
        let orders = Orders {
            task,
            precautions: precautions.clone(),
        };
        let mut command = own_binary(surroundings)?;
        surroundings.give_variables_to(&mut command);
        command
            .args([WORKER_ARGUMENT, T::NAME, &serde_json::to_string(&orders)?])
            .stdin(writers.messages)
            .stdout(writers.output.try_clone()?)
            .stderr(writers.output);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        super::job::end_children_with_clscope();
        Ok((Process::Spawned(command.spawn()?), readers))
    }

    /// How it ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        match self {
            Process::Spawned(child) => child.try_wait().ok().flatten(),
            #[cfg(target_os = "linux")]
            Process::Forked(child) => child.status(),
        }
    }

    /// The same, after giving it a moment to end.
    pub fn wait_briefly(&mut self) -> Option<ExitStatus> {
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline {
            if let Some(status) = self.status() {
                return Some(status);
            }
            std::thread::sleep(EXIT_POLL);
        }
        None
    }

    /// Kills the worker and the processes that its drivers started. Waits for nothing.
    pub fn kill(&mut self) {
        match self {
            Process::Spawned(child) => {
                #[cfg(unix)]
                {
                    use rustix::process::{Pid, Signal, kill_process_group};
                    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
                }
                let _ = child.kill();
            }
            #[cfg(target_os = "linux")]
            Process::Forked(child) => child.kill(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A command that runs clscope again, as the user of the surroundings where that is allowed.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn own_binary(surroundings: &Surroundings) -> io::Result<Command> {
    use std::os::unix::process::CommandExt;

    let identity = match &surroundings.identity {
        Some(identity) if rustix::process::geteuid().is_root() => identity.clone(),
        _ => return Ok(Command::new(std::env::current_exe()?)),
    };
    // The user changes before the exec, so that their LD_LIBRARY_PATH never loads code as root.
    let change_user = move || {
        // SAFETY: the list of groups goes with its length.
        let has_changed = unsafe {
            libc::setgroups(identity.groups.len(), identity.groups.as_ptr()) == 0
                && libc::setgid(identity.group) == 0
                && libc::setuid(identity.user) == 0
        };
        if has_changed {
            Ok(())
        } else {
            Err(io::Error::last_os_error())
        }
    };
    // By this name, the other user needs no access to the folders above the binary.
    let mut command = Command::new("/proc/self/exe");
    // SAFETY: the closure allocates nothing, and its calls are allowed between fork and exec.
    unsafe { command.pre_exec(change_user) };
    Ok(command)
}

#[cfg(not(target_os = "linux"))]
fn own_binary(_: &Surroundings) -> io::Result<Command> {
    Ok(Command::new(std::env::current_exe()?))
}

/// Reads an exit status as a crash or an exit.
pub fn ending_of(status: ExitStatus) -> Ending {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ending::Crashed(match signal_hook::low_level::signal_name(signal) {
            Some(name) => name.to_owned(),
            None => format!("signal {signal}"),
        });
    }
    match status.code().unwrap_or(0) {
        // Windows ends a crashed process with the exception's code, whose top bit is set.
        exception @ ..0 => Ending::Crashed(format!("exception {exception:#010X}")),
        status => Ending::Exited(status),
    }
}
