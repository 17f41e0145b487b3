//! Unpacks the libraries that `build.rs` embedded, to a place from which a program can load them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::size_limit::size_limit;
use crate::files::write_atomically;

pub static DRIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/driver.bin"));
pub static LAYER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/layer.bin"));
pub static AUDITOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/auditor.bin"));

/// The absolute path that the library gets as `name` in the folder, if a loader can use it there.
pub fn path_in(folder: &Path, name: &str) -> Result<PathBuf> {
    #[cfg(target_os = "linux")]
    ensure!(
        !is_mounted_noexec(folder),
        "{} is on a file system mounted noexec, so no program can load clscope's library from it; \
         set TMPDIR to a folder that allows execution",
        folder.display()
    );
    let name = format!("{name}{}", std::env::consts::DLL_SUFFIX);
    let file = std::path::absolute(folder)?.join(name);
    ensure!(
        suits_a_loader(&file),
        "a loader cannot take the path {}; set TMPDIR to a plainer one",
        file.display()
    );
    Ok(file)
}

/// Writes one of the libraries to a path from `path_in`.
pub fn unpack(library: &[u8], file: &Path) -> Result<()> {
    if let Some(limit) = size_limit() {
        ensure!(
            limit >= library.len() as u64,
            "cannot unpack clscope's library of {} bytes, since `ulimit -f` limits a file to \
             {limit}; set that limit inside the command that clscope starts",
            library.len()
        );
    }
    write_atomically(file, library).context("cannot unpack clscope's library")
}

#[cfg(target_os = "linux")]
fn is_mounted_noexec(folder: &Path) -> bool {
    use rustix::fs::{StatVfsMountFlags, statvfs};
    statvfs(folder).is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

/// The path must fit on one line of an `.icd` file, and in a list that is split at colons.
fn suits_a_loader(file: &Path) -> bool {
    let Some(path) = file.to_str() else {
        return false;
    };
    !path.contains('\n') && (cfg!(windows) || !path.contains(':'))
}
