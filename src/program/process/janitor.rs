//! A shell that cleans up where clscope cannot: after a `kill -9` of clscope, and after processes
//! that the program left running. It holds none of the user's streams, files or folders open.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::files::{PRIVATE_PREFIX, is_kept};

/// Waits for one order. If its input ends without any, clscope was killed. It looks twice before it
/// removes the folder, since a process shows no variables while it starts another program.
const SCRIPT: &str = r#"
program=$1 folder=$2 PATH=/usr/bin:/bin:$PATH
read -r order || kill -9 "$program"
[ "$order" = leave ] || [ -z "$folder" ] && exit
is_named() { grep -qsF -- "${folder##*/}" /proc/[0-9]*/environ; }
while is_named || { sleep 1; is_named; }; do sleep 1; done
rm -rf -- "$folder"
"#;

/// Dropping it sends it away with nothing to do.
pub struct Janitor {
    shell: Child,
}

impl Janitor {
    /// `None` on a system with no shell, where the program runs all the same.
    pub fn watching(program: &Child, folder: &Path) -> Option<Janitor> {
        #[cfg(target_os = "linux")]
        stop_handing_down_descriptors();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "janitor"]);
        shell.arg(program.id().to_string());
        if !is_kept(folder) {
            shell.arg(std::path::absolute(folder).ok()?);
        }
        // A command around this one would take it for a process that the program has left behind.
        for (name, value) in std::env::vars_os() {
            if name != "PATH" && names_private_folder(&value) {
                shell.env_remove(name);
            }
        }
        shell.current_dir("/").stdin(Stdio::piped());
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, it outlives a signal to clscope's whole group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.spawn().ok().map(|shell| Janitor { shell })
    }

    /// Leaves it behind, to remove the folder once no process names that in a variable.
    pub fn remove_folder_later(mut self) {
        self.order("remove");
    }

    /// Returns whether this was its first order, which is the only one that it takes.
    fn order(&mut self, word: &str) -> bool {
        let Some(mut input) = self.shell.stdin.take() else {
            return false;
        };
        // Someone may have killed it.
        let _ = input.write_all(format!("{word}\n").as_bytes());
        true
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        if self.order("leave") {
            let _ = self.shell.wait();
        }
    }
}

fn names_private_folder(value: &OsStr) -> bool {
    let start_of_name = format!("/{PRIVATE_PREFIX}");
    value.to_string_lossy().contains(&start_of_name)
}

/// The program has what clscope inherited. In the janitor, a pipe or a lock would stay held.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn stop_handing_down_descriptors() {
    let entries = std::fs::read_dir("/proc/self/fd").into_iter().flatten();
    for entry in entries.flatten() {
        if let Ok(descriptor @ 3..) = entry.file_name().to_string_lossy().parse() {
            // SAFETY: the flag closes nothing in this process, and a stale number only fails.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
}
