//! Runs the user's program as a shell would: its streams, signals and status pass through.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Result, ensure};

pub type Variables = Vec<(&'static str, Option<OsString>)>;

#[derive(Debug)]
pub struct NotStarted(OsString, std::io::Error);

impl std::fmt::Display for NotStarted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "cannot start {}: {}", self.0.display(), self.1)
    }
}

impl std::error::Error for NotStarted {}

pub fn ensure_supported(command: &str) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "`{command}` works only on Linux, where it can steer the OpenCL loader"
    );
    Ok(())
}

/// A list such as `LD_LIBRARY_PATH`, with one more entry in front.
pub fn in_front(variable: &'static str, entry: &Path) -> (&'static str, Option<OsString>) {
    let mut list = OsString::from(entry);
    list.extend(
        std::env::var_os(variable)
            .filter(|old| !old.is_empty())
            .into_iter()
            .flat_map(|old| [":".into(), old]),
    );
    (variable, Some(list))
}

/// Cleans up after a `kill -9` of clscope, which closes its input without the closing line.
struct Janitor(Option<Child>);

impl Janitor {
    fn watching(program: &Child, folder: &Path) -> Janitor {
        let mut command = Command::new("/bin/sh");
        command.args([
            "-c",
            r#"read -r line || { kill -9 "$1"; rm -rf -- "$2"; }"#,
            "janitor",
            &program.id().to_string(),
        ]);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Janitor(
            command
                .arg(folder)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .ok(),
        )
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        if let Some(janitor) = &mut self.0 {
            let _ = janitor
                .stdin
                .take()
                .map(|mut input| std::io::Write::write_all(&mut input, b"\n"));
            let _ = janitor.wait();
        }
    }
}

pub struct Running {
    child: Child,
    _janitor: Janitor,
    #[cfg(target_os = "linux")]
    signals: signal_hook::iterator::Handle,
}

impl Running {
    /// `folder` holds the temporary files that the program needs.
    pub fn start(words: &[OsString], variables: Variables, folder: &Path) -> Result<Running> {
        let mut command = Command::new(&words[0]);
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let child = command
            .args(&words[1..])
            .spawn()
            .map_err(|error| NotStarted(words[0].clone(), error))?;
        Ok(Running {
            // Only now, so that the program inherits what `nohup` set.
            #[cfg(target_os = "linux")]
            signals: forward_signals(&child)?,
            _janitor: Janitor::watching(&child, folder),
            child,
        })
    }

    pub fn wait(mut self) -> Result<ExitStatus> {
        let status = self.child.wait();
        #[cfg(target_os = "linux")]
        self.signals.close();
        Ok(status?)
    }
}

#[cfg(target_os = "linux")]
fn forward_signals(child: &Child) -> Result<signal_hook::iterator::Handle> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};

    let mut signals = SignalsInfo::<WithRawSiginfo>::new([
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
    ])?;
    let (handle, program) = (signals.handle(), Pid::from_child(child));
    std::thread::spawn(move || {
        // A terminal sends Ctrl-C to the program as well.
        for sent in signals
            .forever()
            .filter(|sent| sent.si_code != libc::SI_KERNEL || sent.si_signo == SIGHUP)
        {
            let _ =
                Signal::from_named_raw(sent.si_signo).map(|signal| kill_process(program, signal));
        }
    });
    Ok(handle)
}

/// 128 + N for signal N.
pub fn shell_status(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().unwrap_or(1) as u8
}
