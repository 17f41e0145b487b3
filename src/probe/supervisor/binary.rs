//! Runs clscope's own binary again: plainly, or in the place of the process that `--pid` names.
#![allow(unsafe_code)]

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};

use anyhow::Result;

use crate::host::Surroundings;

/// The file that this process runs.
pub fn path() -> io::Result<PathBuf> {
    // As `ld.so clscope` runs, the system takes the dynamic linker for the program.
    #[cfg(all(target_os = "linux", not(target_feature = "crt-static")))]
    // SAFETY: this only reads what the kernel gave the process.
    if unsafe { libc::getauxval(libc::AT_BASE) } == 0
        && let Some(name) = std::env::args_os().next()
    {
        return std::fs::canonicalize(name);
    }
    std::env::current_exe()
}

/// Starts a command for `path()`, whose variables are all set explicitly. The child leads a
/// process group.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn spawn(mut command: Command, surroundings: &Surroundings) -> Result<Child> {
    #[cfg(target_os = "linux")]
    if let Some(stand_in) = surroundings.stand_in.clone() {
        return linux::spawn_in_place(command, stand_in?);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    super::job::end_children_with_clscope();
    Ok(command.spawn()?)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::{CString, OsStr, c_char};
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::{Arc, OnceLock};

    use anyhow::{Context, Result, anyhow};
    use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};

    use crate::host::StandIn;

    /// The rights go before the exec, since the process's variables load code as soon as that.
    pub fn spawn_in_place(mut command: Command, stand_in: Arc<StandIn>) -> Result<Child> {
        let binary = sealed_copy()?.as_raw_fd();
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let arguments = CStrings::new(words)?;
        let assignments = command
            .get_envs()
            .filter_map(|(name, value)| Some([name, value?].join(OsStr::new("="))));
        let variables = CStrings::new(assignments)?;

        let in_child = Arc::clone(&stand_in);
        let take_place_and_exec = move || {
            in_child.take_place()?;
            // SAFETY: both lists hold C strings, and end with a null.
            unsafe { libc::fexecve(binary, arguments.as_ptr(), variables.as_ptr()) };
            Err(io::Error::last_os_error())
        };
        // SAFETY: the closure allocates nothing, and its calls are allowed between fork and exec.
        unsafe { command.pre_exec(take_place_and_exec) };
        let child = stand_in.spawning(|| command.spawn());
        child.context("clscope does not start with the process's files and limits")
    }

    /// The process may not see the binary. And a worker has a way to the file that it runs, through
    /// which a container's root could replace the machine's clscope.
    fn sealed_copy() -> Result<&'static File> {
        static COPY: OnceLock<io::Result<File>> = OnceLock::new();
        let copy = COPY.get_or_init(|| {
            let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
            // Kernels before 6.3 do not know the last flag, and do not need it.
            let memory = memfd_create("clscope", flags | MemfdFlags::EXEC)
                .or_else(|_| memfd_create("clscope", flags))?;
            let mut copy = File::from(memory);
            io::copy(&mut File::open(super::path()?)?, &mut copy)?;
            let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
            fcntl_add_seals(&copy, seals)?;
            Ok(copy)
        });
        copy.as_ref()
            .map_err(|error| anyhow!("cannot copy clscope into memory: {error}"))
    }

    /// A list of strings as `exec` takes it.
    struct CStrings {
        _strings: Vec<CString>,
        /// As numbers, which unlike pointers may go into a closure for another thread.
        addresses: Vec<usize>,
    }

    impl CStrings {
        fn new(texts: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<CStrings> {
            let strings = texts.map(|text| CString::new(text.as_ref().as_bytes()));
            let strings: Vec<CString> = strings.collect::<Result<_, _>>()?;
            let addresses = strings.iter().map(|string| string.as_ptr() as usize);
            Ok(CStrings {
                addresses: addresses.chain([0]).collect(),
                _strings: strings,
            })
        }

        fn as_ptr(&self) -> *const *const c_char {
            self.addresses.as_ptr().cast()
        }
    }
}
