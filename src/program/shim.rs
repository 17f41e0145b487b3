//! Unpacks the library that `build.rs` embedded.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/shim.bin"));

pub fn unpack(folder: &Path, name: &str) -> Result<PathBuf> {
    #[cfg(target_os = "linux")]
    ensure!(
        !rustix::fs::statvfs(folder)
            .is_ok_and(|mount| mount.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC)),
        "{} is on a file system mounted noexec, so no program can load clscope's library from it; \
         set TMPDIR to a folder that allows execution",
        folder.display()
    );
    let file = std::path::absolute(folder)?.join(format!("{name}{}", std::env::consts::DLL_SUFFIX));
    let path = file
        .to_str()
        .filter(|path| !path.contains('\n') && (cfg!(windows) || !path.contains(':')));
    ensure!(
        path.is_some(),
        "a loader cannot take the path {}; set TMPDIR to a plainer one",
        file.display()
    );
    crate::files::write_atomically(&file, LIBRARY).context("cannot unpack clscope's library")?;
    Ok(file)
}
