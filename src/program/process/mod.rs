//! Runs the user's program as a shell would: its streams, signals and status pass through. However
//! clscope ends, the program is not left behind, and its temporary files go with their last user.

mod go_between;
mod janitor;
mod supervision;
mod survivors;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::{error, fmt};

use anyhow::{Result, ensure};

use super::inherited;
use crate::probe::vendors_folder::VendorsFolder;
use crate::text::escape;
pub use go_between::{Innermost, Note};
use janitor::Janitor;
pub use supervision::{Aftermath, GRACE, Phase, Referee, Stop, Supervision, name_of};
use supervision::{Interrupts, Supervised};
pub use survivors::{StartTime, is_running};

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
        write!(f, "cannot start {}: ", escape::terminal(&program))?;
        // The system has one error for a missing program and for its missing interpreter.
        if self.error.kind() == io::ErrorKind::NotFound && which::which(&self.program).is_ok() {
            return f.write_str("the interpreter or dynamic linker that it names does not exist");
        }
        self.error.fmt(f)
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
pub fn prepended(variable: &'static str, entry: impl AsRef<OsStr>) -> Variable {
    let mut list = entry.as_ref().to_owned();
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

/// Runs a program to its end. A launcher leaves processes behind that have yet to load their
/// drivers, so the folder stays for as long as one of those lives.
pub fn run_with_drivers(
    words: &[OsString],
    variables: Vec<(impl AsRef<OsStr>, Option<OsString>)>,
    folder: VendorsFolder,
) -> Result<ExitStatus> {
    let mut program = Running::start(words, variables, folder.path())?;
    let start = StartTime::of(program.id());
    let janitor = program.janitor.take();
    let status = program.wait()?;
    if survivors::any_names(folder.path(), start) {
        folder.keep();
        if let Some(janitor) = janitor {
            janitor.remove_folder_later();
        }
    }
    Ok(status)
}

/// The user's program, started and not yet waited for.
pub struct Running {
    child: Child,
    folder: PathBuf,
    janitor: Option<Janitor>,
    referee: Option<(Referee, Interrupts)>,
    note: Note,
    #[cfg(target_os = "linux")]
    signals: signal_hook::iterator::Handle,
}

impl Running {
    /// `words` are the program and its arguments. `folder` holds the temporary files that it needs.
    pub fn start(
        words: &[OsString],
        variables: Vec<(impl AsRef<OsStr>, Option<OsString>)>,
        folder: &Path,
    ) -> Result<Running> {
        Running::start_with(words, variables, folder, None)
    }

    pub fn start_with(
        words: &[OsString],
        variables: Vec<(impl AsRef<OsStr>, Option<OsString>)>,
        folder: &Path,
        supervision: Option<Supervision>,
    ) -> Result<Running> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        let mut referee = None;
        if let Some(supervision) = supervision {
            command.stdout(supervision.output.try_clone()?);
            command.stderr(supervision.output);
            referee = Some(supervision.referee);
        }
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        inherited::hand_down(&mut command);
        let mut note = Note::begin();
        let child = command.spawn().map_err(|error| NotStarted {
            program: words[0].clone(),
            error,
        })?;
        note.add_process(child.id());
        // Handlers come after the start, so that the program inherits what `nohup` ignores.
        let interrupts = referee.is_some().then(Interrupts::listen).transpose()?;
        Ok(Running {
            #[cfg(target_os = "linux")]
            signals: forward_signals(&child)?,
            janitor: Janitor::watching(&child, folder),
            folder: folder.to_owned(),
            referee: referee.zip(interrupts),
            note,
            child,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn wait(mut self) -> Result<ExitStatus> {
        let status = match self.referee.take() {
            Some((referee, interrupts)) => Supervised::new(&mut self, referee, interrupts).wait(),
            None => self.child.wait().map_err(Into::into),
        };
        #[cfg(target_os = "linux")]
        self.signals.close();
        if let Ok(status) = status {
            self.note.add_end(status);
        }
        status
    }
}

#[cfg(target_os = "linux")]
const FORWARDED_SIGNALS: [i32; 7] = {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM]
};

/// Sends the program each signal that clscope gets, until the handle is closed.
#[cfg(target_os = "linux")]
fn forward_signals(child: &Child) -> Result<signal_hook::iterator::Handle> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::SIGHUP;
    use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};

    let mut signals = SignalsInfo::<WithRawSiginfo>::new(FORWARDED_SIGNALS)?;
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
