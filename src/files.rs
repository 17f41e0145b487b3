//! Writing files so that a failure loses nothing, and temporary folders.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Leaves the old contents in place unless all of the new were written.
pub fn write_atomically(path: &Path, mut contents: impl Read) -> Result<()> {
    let mut write = || -> io::Result<()> {
        // A device or a pipe, such as /dev/stdout, cannot be replaced.
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return io::copy(&mut contents, &mut File::create(path)?).map(drop);
        }
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut draft = builder
            .prefix(".clscope-")
            .tempfile_in(path.parent().unwrap_or(&path))?;
        io::copy(&mut contents, &mut draft)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| cannot_write(path))
}

/// A new temporary folder, which is removed when it is dropped.
pub fn private_folder() -> Result<TempDir> {
    let made = tempfile::Builder::new().prefix("clscope-").tempdir();
    made.with_context(|| {
        format!(
            "cannot make a folder in {}; set TMPDIR to a writable one",
            std::env::temp_dir().display()
        )
    })
}
