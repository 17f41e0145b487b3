//! The variables that `run` changes for a program. Workers get the same, so that drivers are judged
//! as the program will meet them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::alias;
use super::library::{SharedLibrary, can_be_preloaded};
use crate::files::cannot_write;
use crate::host::nesting::{LAYERS_VARIABLE, Layers, Role};
use crate::host::{LINUX_LOADER_NAMES, PRELOAD_VARIABLE, Surroundings};
use crate::program::shim;

const SANITIZER_VARIABLE: &str = "ASAN_OPTIONS";

/// `NAME=VALUE`
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

impl Assignment {
    pub fn parse(text: &str) -> Result<Assignment> {
        let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
        ensure!(
            !name.is_empty() && !name.contains(char::is_whitespace),
            "expected NAME=VALUE, with a name that is one word"
        );
        Ok(Assignment {
            name: name.into(),
            value: value.into(),
        })
    }
}

/// clscope's own variables, with some changed.
#[derive(Clone, Default)]
pub struct Environment {
    /// `None` unsets the variable.
    changes: BTreeMap<String, Option<OsString>>,
}

impl Environment {
    /// The libraries come before those that are preloaded already, in the order given.
    pub fn with(assignments: &[Assignment], preloads: &[SharedLibrary]) -> Environment {
        let mut environment = Environment::default();
        for Assignment { name, value } in assignments {
            environment.set(name, Some(value.into()));
        }
        for library in preloads.iter().rev() {
            environment.prepend(PRELOAD_VARIABLE, &library.path);
        }
        if !preloads.is_empty() {
            environment.let_sanitizer_start();
        }
        environment
    }

    pub fn set(&mut self, name: &str, value: Option<OsString>) {
        self.changes.insert(name.into(), value);
    }

    /// Makes this the loader of the program and its children, by whichever name they ask for one
    /// and whatever their own search paths hold. `folder` must outlive them.
    pub fn pin_loader(&mut self, loader: &SharedLibrary, folder: &Path) -> Result<()> {
        // It comes first, and so answers for its own name, with the versions of its symbols.
        self.append(PRELOAD_VARIABLE, &loader.path);
        for (number, name) in LINUX_LOADER_NAMES.iter().enumerate() {
            let file = shim::path_in(folder, &format!("loader-name-{number}"))?;
            ensure!(
                can_be_preloaded(&file.to_string_lossy()),
                "the dynamic linker cannot preload from {}; set TMPDIR to a folder with no space \
                 in its path",
                folder.display()
            );
            let alias = alias::library(name, &loader.path, &loader.header);
            std::fs::write(&file, alias).with_context(|| cannot_write(&file))?;
            self.append(PRELOAD_VARIABLE, file);
        }
        self.let_sanitizer_start();
        Ok(())
    }

    pub fn add_filter(&mut self, library: PathBuf) {
        let mut layers = Layers::listed_in(self.value(LAYERS_VARIABLE));
        layers.add(Role::Filter, library);
        for (name, value) in layers.variables() {
            self.set(name, value);
        }
    }

    /// AddressSanitizer refuses to start behind any library, for fear that it replaces malloc.
    fn let_sanitizer_start(&mut self) {
        self.prepend(SANITIZER_VARIABLE, "verify_asan_link_order=0");
    }

    /// Adds an entry in front of a list such as `LD_PRELOAD`.
    pub fn prepend(&mut self, name: &str, entry: impl AsRef<OsStr>) {
        self.set_list(name, [Some(entry.as_ref().into()), self.value(name)]);
    }

    pub fn append(&mut self, name: &str, entry: impl AsRef<OsStr>) {
        self.set_list(name, [self.value(name), Some(entry.as_ref().into())]);
    }

    /// An empty entry would stand for the working folder.
    fn set_list(&mut self, name: &str, parts: [Option<OsString>; 2]) {
        let parts = parts.into_iter().flatten().filter(|part| !part.is_empty());
        self.set(name, Some(Vec::from_iter(parts).join(OsStr::new(":"))));
    }

    fn value(&self, name: &str) -> Option<OsString> {
        match self.changes.get(name) {
            Some(changed) => changed.clone(),
            None => std::env::var_os(name),
        }
    }

    pub fn has_changed(&self, name: &str) -> bool {
        self.changes.contains_key(name)
    }

    /// clscope's own, with these variables.
    pub fn surroundings(&self) -> Surroundings {
        let mut surroundings = Surroundings::own();
        self.apply_to(&mut surroundings);
        surroundings
    }

    /// For workers, which a command that watches the program is not to see.
    pub fn apply_to(&self, surroundings: &mut Surroundings) {
        for (name, value) in &self.changes {
            surroundings.set_variable(name, value.clone());
        }
        surroundings.leave_out_watchers();
    }

    pub fn into_changes(self) -> Vec<(String, Option<OsString>)> {
        self.changes.into_iter().collect()
    }
}
