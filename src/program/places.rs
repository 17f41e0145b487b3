//! Where a program that is about to start will look for the user's files.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::cannot_write;

/// The folder that a variable such as `XDG_CACHE_HOME` names, or else the usual one in `HOME`.
pub fn users_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    chosen_or_usual(std::env::var_os(variable), std::env::home_dir(), usual)
}

fn chosen_or_usual(
    chosen: Option<OsString>,
    home: Option<PathBuf>,
    usual: &str,
) -> Option<PathBuf> {
    let folder = match chosen.filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.into(),
        None => home?.join(usual),
    };
    std::path::absolute(folder).ok()
}

/// The home folder that the user database gives, which some programs take in place of `HOME`.
pub fn account_home() -> Option<PathBuf> {
    #[cfg(target_os = "linux")]
    return crate::host::account_home();
    #[cfg(not(target_os = "linux"))]
    None
}

/// The executable of this name that a command starts, perhaps through `env`, `sh -c` or a script.
/// `hashcat.bin` is a `hashcat`, and `darktable-cli` a `darktable`.
pub fn program_in(words: &[OsString], name: &str) -> Option<PathBuf> {
    let has_name = |word: &PathBuf| {
        let file = word.file_name().unwrap_or_default().to_string_lossy();
        file.split(['.', '-']).next() == Some(name)
    };
    let mut candidates = with_scripts_split(words).filter(has_name);
    candidates.find_map(|word| which::which(word).ok())
}

/// The word that follows a flag.
pub fn value_of(words: &[OsString], flag: &str) -> Option<PathBuf> {
    let mut from_flag = with_scripts_split(words).skip_while(|word| word.as_os_str() != flag);
    from_flag.nth(1)
}

/// Each word, followed by the parts of the script that it is or that it names.
fn with_scripts_split(words: &[OsString]) -> impl Iterator<Item = PathBuf> {
    words.iter().flat_map(|word| {
        let in_word = word.to_str().filter(|text| text.contains(is_break));
        let script = script_named(word).or(in_word.map(String::from));
        std::iter::once(PathBuf::from(word)).chain(parts_of(&script.unwrap_or_default()))
    })
}

fn is_break(character: char) -> bool {
    character.is_whitespace() || ";&|()[],=`'\"".contains(character)
}

/// Without the lines that are comments.
fn parts_of(script: &str) -> Vec<PathBuf> {
    let lines = script.lines().filter(|line| !line.trim().starts_with('#'));
    let parts = lines.flat_map(|line| line.split(is_break));
    let parts = parts.filter(|part| !part.is_empty());
    parts.map(PathBuf::from).collect()
}

/// The start of the file, if it is a script by its first line or by its suffix.
fn script_named(word: &OsStr) -> Option<String> {
    const MAX_BYTES: u64 = 256 << 10;
    let path = which::which(word).unwrap_or_else(|_| word.into());
    // To read a pipe would take its text from the program.
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let file = File::open(&path).ok()?;
    file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    let has_suffix = path.extension().is_some_and(|it| it == "sh" || it == "py");
    (has_suffix || bytes.starts_with(b"#!")).then(|| String::from_utf8_lossy(&bytes).into())
}

pub fn link_if_present(original: &Path, link: &Path) -> Result<()> {
    if !original.exists() {
        return Ok(());
    }
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(original, link);
    #[cfg(not(unix))]
    let linked: std::io::Result<()> = Err(std::io::ErrorKind::Unsupported.into());
    linked.with_context(|| cannot_write(link))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_empty_variable_means_the_usual_folder() {
        let home = || Some("/home/a".into());
        let cache = |chosen: &str| chosen_or_usual(Some(chosen.into()), home(), ".cache");
        assert_eq!(cache(""), Some("/home/a/.cache".into()));
        assert_eq!(cache("/fast"), Some("/fast".into()));
    }

    #[test]
    fn a_flags_value_is_found_in_a_command_and_in_a_script() {
        let value = |words: &[&str]| value_of(&Vec::from_iter(words.iter().map(Into::into)), "-d");
        assert_eq!(value(&["x", "-d", "my files"]), Some("my files".into()));
        assert_eq!(value(&["sh", "-c", "x -d  here; y"]), Some("here".into()));
        assert_eq!(value(&["x", "-d"]), None);
    }
}
