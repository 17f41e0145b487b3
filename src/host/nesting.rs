//! What one clscope command finds of others around it, as in `clscope trace -- clscope run -- app`.
//!
//! Each command adds a copy of the layer to `OPENCL_LAYERS`, under a name that tells its `Role`.
//! The list is all that they share. It is kept in the order of the roles, whichever command came
//! first, so that the program meets the same layers either way.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::Surroundings;
use crate::files::{KEEPER_VARIABLE, is_private_folder};
use crate::record::LAYERS_COPY_VARIABLE;
pub use crate::record::LAYERS_VARIABLE;

/// Lists the libraries that the dynamic linker tells of what it loads.
pub const AUDIT_VARIABLE: &str = "LD_AUDIT";
/// The auditor's file, without its suffix.
pub const AUDITOR_NAME: &str = "clscope-auditor";

/// The file that registers `replay`'s driver, in a private vendors folder.
pub const REPLAY_ICD: &str = "replay.icd";

/// What a copy of the layer is there for, from the driver's end to the program's.
///
/// Those that only record come last, and so see each call as the program made it. The timer comes
/// before the holder, since the events that it adds would look like a leak.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It hides devices, for `run`. All others watch the program.
    Filter,
    Profile,
    Sanitize,
    TraceWithSync,
    Trace,
    Doctor,
}

impl Role {
    const ALL: [Role; 6] = [
        Role::Filter,
        Role::Profile,
        Role::Sanitize,
        Role::TraceWithSync,
        Role::Trace,
        Role::Doctor,
    ];

    /// Without its suffix. The layer knows its like by the first word.
    pub fn library_name(self) -> &'static str {
        match self {
            Role::Filter => "clscope-filter",
            Role::Profile => "clscope-profile",
            Role::Sanitize => "clscope-sanitize",
            Role::TraceWithSync => "clscope-trace-sync",
            Role::Trace => "clscope-trace",
            Role::Doctor => "clscope-doctor",
        }
    }

    /// `None` for a library that is not clscope's layer.
    fn of(library: &Path) -> Option<Role> {
        let name = library.file_stem()?;
        let mut all = Role::ALL.into_iter();
        all.find(|role| name == role.library_name())
    }
}

/// Whether the library is a layer or an auditor through which a command watches its program.
pub fn is_watcher(library: &Path) -> bool {
    Role::of(library).is_some_and(|role| role != Role::Filter)
        || library.file_stem() == Some(OsStr::new(AUDITOR_NAME))
}

/// Whether `replay` or `run` wrote this `.icd` file, which goes when its program ends. `run` numbers
/// its files.
pub fn is_temporary_icd(file: &Path) -> bool {
    let stem = file.file_stem().and_then(OsStr::to_str);
    let is_numbered = stem.is_some_and(|stem| stem.parse::<usize>().is_ok());
    (is_numbered || file.ends_with(REPLAY_ICD)) && file.parent().is_some_and(is_private_folder)
}

/// The libraries in `OPENCL_LAYERS`. Loaders put the first nearest to the driver.
#[derive(Debug, PartialEq)]
pub struct Layers(Vec<PathBuf>);

impl Layers {
    /// Those that a program of clscope's would get, if nothing were changed.
    pub fn inherited() -> Layers {
        Layers::listed_in(std::env::var_os(LAYERS_VARIABLE))
    }

    pub fn listed_in(value: Option<OsString>) -> Layers {
        Layers(items_of(value))
    }

    pub fn has(&self, role: Role) -> bool {
        self.0.iter().any(|library| Role::of(library) == Some(role))
    }

    /// The folders in which commands wait for the program's records.
    pub fn watchers_folders(&self) -> impl Iterator<Item = &Path> {
        let watchers = self.0.iter().filter(|library| is_watcher(library));
        watchers.filter_map(|library| library.parent())
    }

    /// Puts one of clscope's beside the others, after those of its own role.
    pub fn add(&mut self, role: Role, library: PathBuf) {
        let is_below = |other: &PathBuf| Role::of(other).is_some_and(|other| other <= role);
        let after_lower = self.0.iter().rposition(is_below).map(|last| last + 1);
        let before_all = self.0.iter().position(|other| Role::of(other).is_some());
        // A filter chooses among what the user's layers leave. A watcher sees what the driver gets.
        let alone = match role {
            Role::Filter => self.0.len(),
            _ => 0,
        };
        let place = after_lower.or(before_all).unwrap_or(alone);
        self.0.insert(place, library);
    }

    /// What to set or unset so that a program gets these, and its children too.
    pub fn variables(&self) -> [(&'static str, Option<OsString>); 2] {
        let list = list_of(&self.0);
        let copy = list.clone().filter(|_| self.0.len() > 1);
        [(LAYERS_VARIABLE, list), (LAYERS_COPY_VARIABLE, copy)]
    }
}

/// The variables for a program whose devices are not this machine's. What an outer `run` has chosen
/// among those would hide them all.
pub fn without_filters() -> Vec<(&'static str, Option<OsString>)> {
    let mut layers = Layers::inherited();
    if !layers.has(Role::Filter) {
        return Vec::new();
    }
    (layers.0).retain(|library| Role::of(library) != Some(Role::Filter));
    layers.variables().into()
}

/// Takes out all through which a command watches its program.
pub fn leave_out_watchers(variables: &mut BTreeMap<OsString, OsString>) {
    for name in [LAYERS_VARIABLE, AUDIT_VARIABLE].map(OsString::from) {
        let mut libraries = items_of(variables.get(&name).cloned());
        if !libraries.iter().any(|library| is_watcher(library)) {
            continue;
        }
        libraries.retain(|library| !is_watcher(library));
        match list_of(&libraries) {
            Some(list) => variables.insert(name, list),
            None => variables.remove(&name),
        };
    }
    for name in [LAYERS_COPY_VARIABLE, KEEPER_VARIABLE] {
        variables.remove(OsStr::new(name));
    }
}

impl Surroundings {
    /// clscope's own, for the workers of a command that starts a program. Their calls are not the
    /// program's, so no command around this one may see them.
    pub fn unwatched() -> Surroundings {
        let mut surroundings = Surroundings::own();
        surroundings.leave_out_watchers();
        surroundings
    }

    pub fn leave_out_watchers(&mut self) {
        leave_out_watchers(&mut self.variables);
    }
}

fn items_of(list: Option<OsString>) -> Vec<PathBuf> {
    let items = list.iter().flat_map(std::env::split_paths);
    items.filter(|item| !item.as_os_str().is_empty()).collect()
}

/// `None` for an empty one. No item holds the separator, since each came from such a list or was
/// checked as it was unpacked.
fn list_of(items: &[PathBuf]) -> Option<OsString> {
    let list = std::env::join_paths(items).ok();
    list.filter(|list| !list.is_empty())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn after_adding(start: &str, roles: &[Role]) -> String {
        let mut layers = Layers::listed_in(Some(start.into()));
        for (number, role) in roles.iter().enumerate() {
            layers.add(*role, format!("{number}/{}.so", role.library_name()).into());
        }
        let list = list_of(&layers.0).unwrap().into_string().unwrap();
        list.replace("clscope-", "").replace(".so", "")
    }

    #[test]
    fn the_order_is_that_of_the_roles_and_then_that_of_the_commands() {
        use Role::*;
        for (start, roles, expected) in [
            ("", &[Trace, Filter][..], "1/filter:0/trace"),
            ("", &[Filter, Trace], "0/filter:1/trace"),
            ("", &[Filter, Trace, Filter], "0/filter:2/filter:1/trace"),
            (
                "",
                &[Doctor, Profile, Sanitize],
                "1/profile:2/sanitize:0/doctor",
            ),
            ("users", &[Trace, Profile], "1/profile:0/trace:users"),
            ("users", &[Filter, Trace], "users:0/filter:1/trace"),
        ] {
            assert_eq!(after_adding(start, roles), expected);
        }
    }

    #[test]
    fn a_worker_keeps_the_filter_and_the_users_own_libraries() {
        let variables = |pairs: &[(&str, &str)]| {
            let pairs = pairs.iter();
            BTreeMap::from_iter(pairs.map(|(name, value)| (name.into(), value.into())))
        };
        let mut watched = variables(&[
            (
                LAYERS_VARIABLE,
                "/a/clscope-filter.so:/b/clscope-trace.so:layer.so",
            ),
            (AUDIT_VARIABLE, "/c/clscope-auditor.so"),
            (KEEPER_VARIABLE, "/c"),
        ]);
        leave_out_watchers(&mut watched);
        let expected = [(LAYERS_VARIABLE, "/a/clscope-filter.so:layer.so")];
        assert_eq!(watched, variables(&expected));
    }
}
