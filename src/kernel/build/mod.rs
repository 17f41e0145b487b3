//! Compiles what a program gave its driver, as that driver would.
//!
//! A `Build` is plain data, which can be saved and compiled elsewhere. `Compiled` is its IR, with
//! the very texts that went into it, whatever becomes of their files.

mod compile;
mod compiled;
mod device;
mod link;
mod listing;
mod manner;
mod name;
mod nested_locals;
mod options;
mod saved;
mod signature;
mod text;
mod vendor_builtins;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use compiled::Compiled;
pub use device::{DEVICE_QUERIES, default_language, extensions_of_clang, relevant_answers};
pub use name::NO_FILE_PREFIX;
pub use saved::SavedBuild;
pub use signature::{ImageAccess, Parameter, ParameterKind, Signature};

use super::clang::Clang;
pub use super::ir::source_type::{Scalar, SourceShape, SourceType};
use super::sources;
use crate::report::Answers;

/// All that decides the code of one program on one device.
#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    /// Several if the program was linked.
    pub units: Vec<Unit>,
    /// Where it has no answer, clang's defaults hold.
    pub device: Answers,
}

/// A source that is compiled on its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    /// What findings call it.
    pub name: PathBuf,
    text: Vec<u8>,
    /// As they were given. Only the harmless ones reach clang.
    options: Vec<String>,
    /// The options as a driver reads them that leaves the quotes in `-DNAME="text"`, if that differs.
    options_with_quotes: Option<Vec<String>>,
    /// Where relative paths start. It is absolute, and need not exist any more.
    folder: PathBuf,
    /// The headers that came with the source, by the names under which it includes them.
    embedded: BTreeMap<String, Vec<u8>>,
    /// Texts that stand in for the files at these absolute paths.
    headers: BTreeMap<PathBuf, Vec<u8>>,
}

impl Build {
    /// Keeps only the device's answers to `DEVICE_QUERIES`.
    pub fn new(units: Vec<Unit>, device: &Answers) -> Build {
        let device = device::relevant_answers(device);
        Build { units, device }
    }

    /// A file and its flags, as `check` takes them, for no device in particular.
    pub fn of_file(file: &Path, flags: &[OsString]) -> Result<Build> {
        let current = current_folder()?;
        let mut options = options::of_flags(flags, &current);
        options.push(format!("-I{}", current.display()));
        let mut unit = Unit::new(file.to_owned(), text::of_file(file)?, &current);
        unit.options = options;
        // Its headers are sought beside it. A pipe has no such place.
        if file.is_file()
            && let Some(folder) = current.join(file).parent()
        {
            unit.folder = text::real_folder(folder);
        }
        Ok(Build::new(vec![unit], &Answers::default()))
    }

    /// Copies the files that the units include, so that it can be compiled after they have changed.
    /// That is much quicker than compiling. What goes wrong is left for `Compiled::new` to meet.
    pub fn keep_headers(&mut self, clang: &Clang) {
        for unit in &mut self.units {
            if unit.may_include_files() {
                let _ = compile::keep_headers(clang, unit, &self.device);
            }
        }
    }
}

impl Unit {
    /// What a program gave `clCreateProgramWithSource` and the build, while it was in `folder`.
    pub fn of_program(strings: &[impl AsRef<[u8]>], options: &[u8], folder: &Path) -> Unit {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        let line = String::from_utf8_lossy(options);
        let options = options::split(&line, options::Quotes::Removed);
        let with_quotes = options::split(&line, options::Quotes::KeptInValues);

        let text = text::join(strings);
        let mut folders = options::include_folders(&options, &folder);
        folders.insert(0, folder.clone());
        let mut unit = Unit::new(name::of_source(&text, &folders), text, &folder);
        unit.options_with_quotes = (with_quotes != options).then_some(with_quotes);
        unit.options = options;
        unit
    }

    /// Adds a header that `clCompileProgram` was given. Of several with one name, the first counts.
    pub fn embed(&mut self, include_name: &str, text: &[u8]) {
        let entry = self.embedded.entry(include_name.to_owned());
        entry.or_insert_with(|| text::join(&[text]));
    }

    fn new(name: PathBuf, text: Vec<u8>, folder: &Path) -> Unit {
        Unit {
            name,
            text,
            options: Vec::new(),
            options_with_quotes: None,
            folder: sources::without_dots(folder),
            embedded: BTreeMap::new(),
            headers: BTreeMap::new(),
        }
    }

    /// Where clang finds a file that is named relative to the folder.
    fn path_of(&self, name: impl AsRef<Path>) -> PathBuf {
        sources::without_dots(&self.folder.join(name))
    }

    fn may_include_files(&self) -> bool {
        let mut texts = self.embedded.values().chain([&self.text]);
        texts.any(|text| text::mentions(text, "include"))
            || self.options.iter().any(|option| option == "-include")
    }
}

fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
