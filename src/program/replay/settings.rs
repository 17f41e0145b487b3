//! Keeps a replayed darktable from its user's settings, in which it would store its verdict on
//! devices that this machine does not have, and switch OpenCL off.
//!
//! A command that is seen to start darktable gets a folder of settings of its own, with a copy of
//! darktable's files and links to all else. What it adds to that folder is lost at the end, so any
//! other command keeps the user's folder.
//!
//! The databases are copied, not linked: darktable locks one by a file beside the name that it
//! opened, so a second darktable would not see the lock.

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
/// there. `warn` is told of each entry that the program must do without.
pub fn protect(private: &Path, words: &[OsString], warn: fn(&str)) -> Result<Option<Variable>> {
    let (Some(users), Some(_)) = (users_settings(), program_in(words, DARKTABLE)) else {
        return Ok(None);
    };
    let own = std::path::absolute(private)?.join("config");
    let own_darktable = own.join(DARKTABLE);
    std::fs::create_dir_all(&own_darktable).with_context(|| cannot_write(&own))?;

    let others = names_in(&users).filter(|name| name != DARKTABLE);
    let linked = others.map(|name| link_if_present(&users.join(&name), &own.join(&name)));
    let darktables = users.join(DARKTABLE);
    let handed_over = names_in(&darktables)
        .map(|name| hand_over(&darktables.join(&name), &own_darktable.join(&name)));
    for error in linked.chain(handed_over).filter_map(Result::err) {
        warn(&format!("{error:#}; darktable starts without it"));
    }
    Ok(Some((CONFIG_HOME, Some(own.into()))))
}

/// Gives the program one entry of darktable's folder, if it is to have it.
fn hand_over(original: &Path, own: &Path) -> Result<()> {
    match treatment_of(original) {
        Treatment::Linked => link_if_present(original, own),
        Treatment::Copied => {
            let copied = std::fs::copy(original, own).map(drop);
            if copied.is_err() {
                // Half a database is worse than none.
                let _ = std::fs::remove_file(own);
            }
            copied.with_context(|| format!("cannot copy {}", original.display()))
        }
        Treatment::TooLarge | Treatment::Unwanted => Ok(()),
    }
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
