//! Starts and ends a worker's process.
//!
//! However it is started, a worker leads a process group of its own, has its channel as standard
//! input, and has another pipe as standard output and standard error.

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::Result;

#[cfg(target_os = "linux")]
use super::fork;
use super::protocol::{Orders, Precautions};
use super::{Task, binary};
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
    ) -> Result<(Process, Pipes<PipeReader>)> {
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
        let mut command = Command::new(binary::path()?);
        surroundings.give_variables_to(&mut command);
        command
            .args([WORKER_ARGUMENT, T::NAME, &serde_json::to_string(&orders)?])
            .stdin(writers.messages)
            .stdout(writers.output.try_clone()?)
            .stderr(writers.output);
        let child = binary::spawn(command, surroundings)?;
        Ok((Process::Spawned(child), readers))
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
