//! Runs the user's program as a shell would: its streams, signals and status pass through. However
//! clscope ends, neither the program nor its temporary files are left behind.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{error, fmt};

use anyhow::{Result, ensure};

use super::inherited;
use crate::text::escape;

/// A variable of the program's environment, with its value or with `None` to unset it.
pub type Variable = (&'static str, Option<OsString>);

/// The error for a program that could not be started, which has an exit status of its own.
#[derive(Debug)]
pub struct NotStarted {
    program: OsString,
    error: io::Error,
}

impl fmt::Display for NotStarted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let program = self.program.to_string_lossy();
        write!(
            f,
            "cannot start {}: {}",
            escape::terminal(&program),
            self.error
        )
    }
}

impl error::Error for NotStarted {}

/// Refuses a command that starts a program, on a system where it could not work.
pub fn ensure_supported(command: &str) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "`{command}` works only on Linux, where it can steer the OpenCL loader"
    );
    Ok(())
}

/// A list such as `LD_LIBRARY_PATH`, with one more entry in front.
pub fn prepended(variable: &'static str, entry: &Path) -> Variable {
    let mut list = OsString::from(entry);
    if let Some(others) = std::env::var_os(variable)
        && !others.is_empty()
    {
        list.push(":");
        list.push(others);
    }
    (variable, Some(list))
}

/// The status as a shell gives it: 128 + N for signal N.
pub fn shell_status(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().unwrap_or(1) as u8
}

/// The user's program, started and not yet waited for.
pub struct Running {
    child: Child,
    _janitor: Option<Janitor>,
    #[cfg(target_os = "linux")]
    signals: signal_hook::iterator::Handle,
}

impl Running {
    /// `words` are the program and its arguments. `folder` holds the temporary files that it needs.
    pub fn start(words: &[OsString], variables: Vec<Variable>, folder: &Path) -> Result<Running> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        inherited::hand_down(&mut command);
        let child = command.spawn().map_err(|error| NotStarted {
            program: words[0].clone(),
            error,
        })?;
        Ok(Running {
            // After the start, so that the program inherits the signals that `nohup` ignores.
            #[cfg(target_os = "linux")]
            signals: forward_signals(&child)?,
            _janitor: Janitor::watching(&child, folder),
            child,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn wait(mut self) -> Result<ExitStatus> {
        let status = self.child.wait();
        #[cfg(target_os = "linux")]
        self.signals.close();
        Ok(status?)
    }
}

/// Sends the program each signal that clscope gets, until the handle is closed.
#[cfg(target_os = "linux")]
fn forward_signals(child: &Child) -> Result<signal_hook::iterator::Handle> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};

    let forwarded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(forwarded)?;
    let handle = signals.handle();
    let program = Pid::from_child(child);
    std::thread::spawn(move || {
        for received in signals.forever() {
            // A terminal sends Ctrl-C to the program as well, but a hang-up perhaps only to us.
            let program_has_it = received.si_code == libc::SI_KERNEL && received.si_signo != SIGHUP;
            if !program_has_it && let Some(signal) = Signal::from_named_raw(received.si_signo) {
                // The program may just have ended.
                let _ = kill_process(program, signal);
            }
        }
    });
    Ok(handle)
}

/// A shell that cleans up after a `kill -9` of clscope. It waits for a line that clscope sends when
/// all is well. If its input ends without one, it kills the program and removes the folder.
struct Janitor(Child);

impl Janitor {
    const SCRIPT: &str = r#"read -r line || { kill -9 "$1"; rm -rf -- "$2"; }"#;

    /// `None` on a system with no shell, where the program runs all the same.
    fn watching(program: &Child, folder: &Path) -> Option<Janitor> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", Janitor::SCRIPT, "janitor"]);
        shell.arg(program.id().to_string()).arg(folder);
        shell.stdin(Stdio::piped());
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, it outlives a signal to clscope's whole group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.spawn().ok().map(Janitor)
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let Janitor(shell) = self;
        if let Some(mut input) = shell.stdin.take() {
            let _ = input.write_all(b"\n");
        }
        let _ = shell.wait();
    }
}
