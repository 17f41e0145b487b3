//! Keeps a replayed darktable from its user's settings, in which it would store its verdict on
//! devices that this machine does not have, and switch OpenCL off.
//!
//! The program gets a folder of settings of its own, with a copy of darktable's files and links to
//! all else. The databases are copied, not linked: darktable locks one by a file beside the name
//! that it opened, so a second darktable would not see the lock.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::cannot_write;
use crate::program::places::{link_if_present, program_in, users_folder, value_of};
use crate::program::process::Variable;
use crate::text::units::MIB;

const CONFIG_HOME: &str = "XDG_CONFIG_HOME";

/// The name of its programs, and of its folder.
const DARKTABLE: &str = "darktable";

/// A larger library is left out, so that no replay has long to wait or fills a temporary folder.
const LARGEST_COPY: u64 = 64 * MIB;

/// What becomes of the settings of a darktable that a command starts.
pub enum Darktable {
    Copied {
        too_large: Vec<PathBuf>,
    },
    /// The command itself names this folder for them.
    Exposed(PathBuf),
}

/// What is done with one entry of darktable's folder.
#[derive(PartialEq)]
enum Treatment {
    Linked,
    Copied,
    TooLarge,
    Unwanted,
}

/// Makes the program's folder of settings inside `private`, and gives the variable that leads it
/// there. A script may start darktable too, so it is enough that the user has its settings.
pub fn protect(private: &Path, words: &[OsString]) -> Result<Option<Variable>> {
    let Some(users) = users_settings() else {
        return Ok(None);
    };
    if !users.join(DARKTABLE).is_dir() && program_in(words, DARKTABLE).is_none() {
        return Ok(None);
    }
    let own = std::path::absolute(private)?.join("config");
    let own_darktable = own.join(DARKTABLE);
    std::fs::create_dir_all(&own_darktable).with_context(|| cannot_write(&own))?;

    for name in names_in(&users).filter(|name| name != DARKTABLE) {
        link_if_present(&users.join(&name), &own.join(&name))?;
    }
    for name in names_in(&users.join(DARKTABLE)) {
        let (original, copy) = (users.join(DARKTABLE).join(&name), own_darktable.join(&name));
        match treatment_of(&original) {
            Treatment::Linked => link_if_present(&original, &copy)?,
            Treatment::Copied => {
                let copying = || format!("cannot copy {} for the program", original.display());
                std::fs::copy(&original, &copy).with_context(copying)?;
            }
            Treatment::TooLarge | Treatment::Unwanted => {}
        }
    }
    Ok(Some((CONFIG_HOME, Some(own.into()))))
}

/// `None` unless the command is seen to start darktable.
pub fn of_darktable_in(words: &[OsString]) -> Option<Darktable> {
    program_in(words, DARKTABLE)?;
    if let Some(folder) = value_of(words, "--configdir") {
        return Some(Darktable::Exposed(folder));
    }
    let folder = users_settings()?.join(DARKTABLE);
    let files = names_in(&folder).map(|name| folder.join(name));
    let too_large = files.filter(|file| treatment_of(file) == Treatment::TooLarge);
    Some(Darktable::Copied {
        too_large: too_large.collect(),
    })
}

fn users_settings() -> Option<PathBuf> {
    users_folder(CONFIG_HOME, ".config")
}

/// A folder that cannot be read is as good as empty to the program too.
fn names_in(folder: &Path) -> impl Iterator<Item = OsString> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name())
}

fn treatment_of(path: &Path) -> Treatment {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_backup = name.contains(".db-pre-") || name.contains(".db-snp-");
    // A lock is that of the user's own darktable, and would keep this one from the copy.
    if is_backup || name.ends_with(".lock") {
        return Treatment::Unwanted;
    }
    match path.metadata() {
        Ok(entry) if entry.is_dir() => Treatment::Linked,
        Ok(entry) if entry.len() > LARGEST_COPY => Treatment::TooLarge,
        Ok(entry) if entry.is_file() && std::fs::File::open(path).is_ok() => Treatment::Copied,
        _ => Treatment::Unwanted,
    }
}
