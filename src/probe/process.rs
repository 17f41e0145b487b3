//! Starts one worker and watches it until it finishes, dies or stays too long in a call.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::protocol::{Event, Request};
use crate::host::Surroundings;
use crate::report::{DriverCall, Ending, Stage};

pub const WORKER_ARGUMENT: &str = "__worker";
const TICK: Duration = Duration::from_millis(50);
/// How long a killed worker is waited for. One that is stuck in the kernel is left behind.
const GRACE: Duration = Duration::from_millis(300);
const LOG_BYTES: usize = 16 << 10;
const MAX_EVENT_BYTES: u64 = 16 << 20;

pub struct Death {
    pub ending: Ending,
    /// Oldest first.
    pub in_flight: Vec<DriverCall>,
    pub side_by_side: bool,
}

pub struct Finished {
    pub death: Option<Death>,
    pub log: Vec<String>,
}

pub struct Watch<'a> {
    pub timeout: Duration,
    pub on_event: &'a mut dyn FnMut(Event),
    /// Called now and then with the call that has been running longest.
    pub on_wait: &'a dyn Fn(&DriverCall),
}

/// clscope again, in the given surroundings.
pub fn command(surroundings: &Surroundings) -> io::Result<Command> {
    #[cfg(target_os = "linux")]
    if let Some(identity) = surroundings
        .identity
        .clone()
        .filter(|_| rustix::process::geteuid().is_root())
    {
        // By this name the other user needs no access to the folders above the binary.
        let mut command = Command::new("/proc/self/exe");
        surroundings.apply(&mut command);
        // The user changes before the exec, so that their LD_LIBRARY_PATH never loads code as root.
        #[allow(unsafe_code)]
        // SAFETY: these three calls are safe between fork and exec, and the list's length goes with it.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, move || {
                let changed = libc::setgroups(identity.groups.len(), identity.groups.as_ptr()) == 0
                    && libc::setgid(identity.group) == 0
                    && libc::setuid(identity.user) == 0;
                if changed {
                    Ok(())
                } else {
                    Err(io::Error::last_os_error())
                }
            });
        }
        return Ok(command);
    }
    let mut command = Command::new(std::env::current_exe()?);
    surroundings.apply(&mut command);
    Ok(command)
}

pub fn run(mut command: Command, request: &Request, watch: Watch) -> io::Result<Finished> {
    let (events, channel) = io::pipe()?;
    let (printed, output) = io::pipe()?;
    command
        .arg(WORKER_ARGUMENT)
        .arg(serde_json::to_string(request)?);
    command
        .stdin(channel)
        .stdout(output.try_clone()?)
        .stderr(output);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    super::job::hold_children();
    let mut child = command.spawn()?;
    drop(command);
    let log = Log::collect(printed)?;
    let death = follow(&mut child, &receive(events)?, request.plan.unload, watch);
    kill(&mut child);
    if death.is_some() {
        wait_briefly(&mut child);
    }
    Ok(Finished {
        death,
        log: log.lines(),
    })
}

fn receive(pipe: PipeReader) -> io::Result<Receiver<Event>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
        while pipe
            .by_ref()
            .take(MAX_EVENT_BYTES)
            .read_until(b'\n', &mut line)
            .is_ok_and(|length| length > 0)
        {
            // Heartbeats, and anything that a driver wrote to a descriptor not its own, are no events.
            if serde_json::from_slice(&line).is_ok_and(|event| sender.send(event).is_err()) {
                break;
            }
            line.clear();
        }
    })?;
    Ok(receiver)
}

fn follow(
    child: &mut Child,
    events: &Receiver<Event>,
    waits_for_exit: bool,
    watch: Watch,
) -> Option<Death> {
    let mut in_flight: BTreeMap<u64, (Instant, DriverCall)> = BTreeMap::new();
    let (mut last_heard, mut side_by_side, mut done) = (Instant::now(), false, false);
    let mut status = None;
    let ending = loop {
        match events.recv_timeout(TICK) {
            Ok(event) => {
                last_heard = Instant::now();
                match event {
                    Event::Enter(id, site) => drop(in_flight.insert(id, (last_heard, site))),
                    Event::Leave(id) => drop(in_flight.remove(&id)),
                    Event::SideBySide => side_by_side = true,
                    Event::Done if !waits_for_exit => return None,
                    Event::Done => done = true,
                    event => (watch.on_event)(event),
                }
                continue;
            }
            // A driver's own child can keep the pipe open, so a quiet spell after the exit ends it too.
            Err(RecvTimeoutError::Timeout) if status.is_none() => {
                status = child.try_wait().ok().flatten()
            }
            Err(_) => match status.or_else(|| wait_briefly(child)) {
                Some(status) if done && status.success() => return None,
                Some(status) => break ending_of(status),
                None => {}
            },
        }
        let oldest = in_flight.values().next();
        if oldest.map_or(last_heard, |(since, _)| *since).elapsed() > watch.timeout
            && status.is_none()
        {
            break Ending::Hung(watch.timeout.as_secs_f64());
        }
        if let Some((_, site)) = oldest {
            (watch.on_wait)(site);
        }
    };
    let in_flight: Vec<_> = in_flight.into_values().map(|(_, site)| site).collect();
    let side_by_side = side_by_side
        && !in_flight
            .iter()
            .any(|site| matches!(site.stage, Stage::Exit | Stage::Recheck));
    Some(Death {
        ending,
        in_flight,
        side_by_side,
    })
}

fn wait_briefly(child: &mut Child) -> Option<ExitStatus> {
    let deadline = Instant::now() + GRACE;
    while Instant::now() < deadline {
        if let Ok(Some(status)) = child.try_wait() {
            return Some(status);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    None
}

fn kill(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    let _ = child.kill();
}

pub fn ending_of(status: ExitStatus) -> Ending {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ending::Crashed(
            signal_hook::low_level::signal_name(signal)
                .map_or(format!("signal {signal}"), String::from),
        );
    }
    match status.code().unwrap_or(0) {
        // Windows ends a crashed process with the exception's code, whose top bit is set.
        exception @ ..0 => Ending::Crashed(format!("exception {exception:#010X}")),
        status => Ending::Exited(status),
    }
}

/// The end of what a worker printed.
struct Log {
    tail: Arc<Mutex<VecDeque<u8>>>,
    closed: Receiver<()>,
}

impl Log {
    fn collect(mut pipe: PipeReader) -> io::Result<Log> {
        let (open, closed) = mpsc::channel();
        let tail = Arc::new(Mutex::new(VecDeque::new()));
        let shared = Arc::clone(&tail);
        std::thread::Builder::new().spawn(move || {
            let _open = open;
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut tail = shared.lock().expect("no thread panics");
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(LOG_BYTES);
                tail.drain(..excess);
            }
        })?;
        Ok(Log { tail, closed })
    }

    fn lines(self) -> Vec<String> {
        let _ = self.closed.recv_timeout(TICK);
        let mut tail = self.tail.lock().expect("no thread panics");
        let text = String::from_utf8_lossy(tail.make_contiguous());
        text.lines()
            .filter(|line| !line.trim().is_empty())
            .map(String::from)
            .collect()
    }
}
