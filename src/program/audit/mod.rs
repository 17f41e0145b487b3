//! Puts the auditor of `shim/audit/` into a program and its children, and reads what the dynamic
//! linker did in each of them.

mod process;
mod replay;

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::layer::set_mode;
use super::process::{Variable, prepended};
use super::shim::{self, AUDITOR};
use super::size_limit::with_size_limit_lifted;
use crate::audit_entry::{LOG_FILE, MAX_LOG_BYTES};
use crate::files::cannot_write;
use crate::host::company;
use crate::host::nesting::{AUDIT_VARIABLE, AUDITOR_NAME, is_watcher, leave_out_watchers};
pub use process::{Listing, Process};
#[cfg(test)]
pub use process::{Object, Request};

const TUNABLES_VARIABLE: &str = "GLIBC_TUNABLES";
/// With an auditor, glibc sets threads' static storage aside before it has seen a program's
/// libraries, and one such as jemalloc then does not fit. So it is told what the program needs.
const THREAD_STORAGE_TUNABLE: &str = "glibc.rtld.optional_static_tls";
/// The usual 512 bytes, and 4 KiB for the program's children, whose needs are not known. Much more
/// would not fit into the smallest stacks.
const SPARE_THREAD_STORAGE: u64 = 512 + 4096;

/// The auditor, unpacked and ready for a program.
pub struct Auditor {
    folder: PathBuf,
    library: PathBuf,
    log: File,
    /// With its value.
    tunable: String,
}

/// What the auditor saw.
pub struct Audit {
    /// In the order in which they were last heard of.
    pub processes: Vec<Process>,
    /// Later steps were not recorded.
    pub is_cut: bool,
}

impl Auditor {
    /// `folder` is the layer's, whose name only the program knows.
    pub fn install(folder: &Path, program: &OsStr) -> Result<Auditor> {
        const READ_ONLY: u32 = 0o644;
        /// The log holds variables, which are no business of a process that has another user.
        const OTHERS_WRITE_ONLY: u32 = 0o622;
        let library = shim::path_in(folder, AUDITOR_NAME)?;
        with_size_limit_lifted(|| shim::unpack(AUDITOR, &library))?;
        set_mode(&library, READ_ONLY);
        let path = folder.join(LOG_FILE);
        let log = File::create_new(&path).with_context(|| cannot_write(folder))?;
        set_mode(&path, OTHERS_WRITE_ONLY);
        let room = SPARE_THREAD_STORAGE.saturating_add(company::static_thread_storage_of(program));
        Ok(Auditor {
            tunable: format!("{THREAD_STORAGE_TUNABLE}={room}"),
            folder: folder.to_owned(),
            library,
            log,
        })
    }

    /// The user's own auditors and tunables stay, and the latter outrank ours.
    pub fn variables(&self) -> [Variable; 2] {
        [
            prepended(AUDIT_VARIABLE, &self.library),
            prepended(TUNABLES_VARIABLE, &self.tunable),
        ]
    }

    /// The log, for reading it as it grows.
    pub fn open_log(&self) -> std::io::Result<File> {
        File::open(self.folder.join(LOG_FILE))
    }

    /// Each process is given as it would be without clscope's libraries and variables.
    pub fn read(&mut self) -> Result<Audit> {
        let mut bytes = Vec::new();
        let mut log = (&mut self.log).take(MAX_LOG_BYTES);
        log.read_to_end(&mut bytes)
            .context("cannot read what the program loaded")?;
        let mut processes = replay::processes_in(&bytes);
        let is_cut = bytes.len() as u64 >= MAX_LOG_BYTES;
        for process in &mut processes {
            self.remove_traces(process);
            // Its answer may have found no room.
            if is_cut && matches!(process.listing, Listing::Unfinished(_)) {
                process.listing = Listing::Unseen;
            }
        }
        Ok(Audit { processes, is_cut })
    }

    fn remove_traces(&self, process: &mut Process) {
        process
            .requests
            .retain(|one| !is_watcher(one.name.as_ref()));
        for object in &mut process.objects {
            object.is_in_company &= !is_watcher(object.path.as_ref());
        }
        leave_out_watchers(&mut process.variables);
        let tunables = process.variables.remove(OsStr::new(TUNABLES_VARIABLE));
        let mut others = Vec::from_iter(tunables.iter().flat_map(std::env::split_paths));
        others.retain(|item| item.as_os_str() != &*self.tunable);
        if let Ok(list) = std::env::join_paths(others)
            && !list.is_empty()
        {
            process.variables.insert(TUNABLES_VARIABLE.into(), list);
        }
    }
}
