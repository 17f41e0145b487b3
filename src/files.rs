//! Writing files so that a failure loses nothing, and temporary folders.

use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// The context for any error in writing a file.
pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Leaves the old contents in place unless all of the new were written.
pub fn write_atomically(path: &Path, contents: impl Read) -> Result<()> {
    let written = match path.metadata() {
        // A device or a pipe, such as /dev/stdout, cannot be replaced.
        Ok(existing) if !existing.is_file() => write_in_place(path, contents),
        Ok(existing) => replace(path, contents, Some(existing.permissions())),
        Err(_) => replace(path, contents, None),
    };
    written.with_context(|| cannot_write(path))
}

fn write_in_place(path: &Path, mut contents: impl Read) -> io::Result<()> {
    io::copy(&mut contents, &mut File::create(path)?)?;
    Ok(())
}

/// Writes a draft beside the file, and renames it over the file.
fn replace(
    path: &Path,
    mut contents: impl Read,
    permissions: Option<Permissions>,
) -> io::Result<()> {
    let target = target_of(path)?;
    let folder = target.parent().unwrap_or(&target);

    let mut builder = tempfile::Builder::new();
    // A temporary file would be private. This leaves it to the umask, as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.prefix(".clscope-").tempfile_in(folder)?;

    io::copy(&mut contents, &mut draft)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.persist(target)?;
    Ok(())
}

/// Fails as `write_atomically` would, for a caller who has long work to do first. Changes nothing.
pub fn ensure_replaceable(path: &Path) -> Result<()> {
    let tried = match path.metadata() {
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => target_of(path)
            .and_then(|target| tempfile::tempfile_in(target.parent().unwrap_or(&target)).map(drop)),
    };
    tried.with_context(|| cannot_write(path))
}

/// Through a link, it is the target that is replaced.
fn target_of(path: &Path) -> io::Result<PathBuf> {
    std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// Makes the folder if it is missing. Fails unless a file can be made in it.
pub fn ensure_writable_folder(folder: &Path) -> Result<()> {
    let made = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    made.map(drop).with_context(|| cannot_write(folder))
}

/// Names the folder of a `doctor` that watches this process. It examines the program's drivers and
/// libraries once all has ended, so the files that a command gave the program must outlast that.
pub const KEEPER_VARIABLE: &str = "CLSCOPE_KEEP_IN";
/// How the name of each private folder begins.
pub const PRIVATE_PREFIX: &str = "clscope-";
/// How many follow it.
const RANDOM_LETTERS: usize = 6;

/// Whether a folder has the name of a `private_folder`, of this process or any other.
pub fn is_private_folder(folder: &Path) -> bool {
    let name = folder.file_name().and_then(|name| name.to_str());
    let random = name.and_then(|name| name.strip_prefix(PRIVATE_PREFIX));
    random.is_some_and(|random| {
        random.len() == RANDOM_LETTERS && random.chars().all(|it| it.is_ascii_alphanumeric())
    })
}

fn keepers_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os(KEEPER_VARIABLE)?);
    folder.is_absolute().then_some(folder)
}

/// Whether this private folder goes with another command's, and not before.
pub fn is_kept(folder: &Path) -> bool {
    keepers_folder().is_some_and(|keepers| folder.starts_with(keepers))
}

/// A new temporary folder, which is removed when it is dropped, unless it `is_kept`.
pub fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PRIVATE_PREFIX).rand_bytes(RANDOM_LETTERS);
    // The keeper may have ended, or be another user.
    if let Some(Ok(mut kept)) = keepers_folder().map(|keepers| builder.tempdir_in(keepers)) {
        kept.disable_cleanup(true);
        return Ok(kept);
    }
    builder.tempdir().with_context(|| {
        format!(
            "cannot make a folder in {}; set TMPDIR to a writable one",
            std::env::temp_dir().display()
        )
    })
}
