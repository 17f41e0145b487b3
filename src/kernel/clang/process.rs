//! Runs clang within limits of time, memory and output. A source may be a stranger's, and a few
//! lines can make clang wait for ever or fill the machine.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::system::Confinement;

/// How often a running clang is looked at.
const TICK: Duration = Duration::from_millis(2);
/// How long a killed clang is waited for.
const TICKS_TO_DIE: u32 = 250;
/// What clang prints on standard error beyond this is dropped.
const MAX_MESSAGE_BYTES: u64 = 64 << 10;

/// What one run may take.
#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
}

/// How a run ended.
pub enum Run {
    Ended {
        status: ExitStatus,
        output: Vec<u8>,
        messages: Vec<u8>,
    },
    OutOfTime,
    TooMuchOutput,
}

/// A child that is killed, with its own children, when this is dropped.
struct Running {
    child: Child,
    _confinement: Confinement,
}

/// A thread that reads one of the child's pipes. It is not waited for after the deadline, since a
/// process that cannot be killed may hold the pipe open.
type Reader = JoinHandle<io::Result<Vec<u8>>>;

/// The time that the run takes is subtracted from `limits`, so several runs can share them.
pub fn run(mut command: Command, input: Vec<u8>, limits: &mut Limits) -> io::Result<Run> {
    let (child_input, mut feed) = io::pipe()?;
    let (output, child_output) = io::pipe()?;
    let (messages, child_messages) = io::pipe()?;
    command
        .stdin(child_input)
        .stdout(child_output)
        .stderr(child_messages);
    let (child, _confinement) = Confinement::spawn(command, *limits)?;
    let mut running = Running {
        child,
        _confinement,
    };

    // If clang stops reading early, it says why itself.
    thread::Builder::new().spawn(move || feed.write_all(&input))?;
    // The pipe is closed after one byte too many, which ends a clang that goes on writing.
    let too_many_bytes = limits.output_bytes + 1;
    let output: Reader = thread::Builder::new().spawn(move || head(output, too_many_bytes))?;
    let messages: Reader = thread::Builder::new().spawn(move || head_of_messages(messages))?;

    while !limits.time.is_zero() {
        let are_pipes_closed = output.is_finished() && messages.is_finished();
        if are_pipes_closed && let Some(status) = running.child.try_wait()? {
            let output = finish(output)?;
            if output.len() as u64 > limits.output_bytes {
                return Ok(Run::TooMuchOutput);
            }
            let messages = finish(messages)?;
            return Ok(Run::Ended {
                status,
                output,
                messages,
            });
        }
        limits.time = limits.time.saturating_sub(wait_a_tick());
    }
    Ok(Run::OutOfTime)
}

/// Returns the time that has passed. A long gap means that clscope was suspended, which is not
/// held against clang.
fn wait_a_tick() -> Duration {
    let start = Instant::now();
    thread::sleep(TICK);
    start.elapsed().min(Duration::from_secs(1))
}

fn finish(reader: Reader) -> io::Result<Vec<u8>> {
    reader
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn head(pipe: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The rest is read too, so that clang can end as it would have.
fn head_of_messages(mut pipe: impl Read) -> io::Result<Vec<u8>> {
    let mut messages = head(&mut pipe, MAX_MESSAGE_BYTES)?;
    if io::copy(&mut pipe, &mut io::sink())? > 0 {
        messages.extend(b"\n(the rest is left out)\n");
    }
    Ok(messages)
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        // One that is stuck in the kernel is left behind.
        for _ in 0..TICKS_TO_DIE {
            if !matches!(self.child.try_wait(), Ok(None)) {
                return;
            }
            thread::sleep(TICK);
        }
    }
}
