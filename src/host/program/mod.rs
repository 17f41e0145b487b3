//! The drivers that a program will be offered, which depend on the loader that it gets.
//!
//! That need not be clscope's loader: conda's programs, for one, carry a search path that leads to
//! a loader with a vendors folder of its own.

#[cfg_attr(not(unix), path = "company_elsewhere.rs")]
pub mod company;
#[cfg(unix)]
mod other_folders;
#[cfg(unix)]
mod search;

use std::ffi::OsStr;
use std::path::Path;

use super::{Surroundings, VENDORS_VARIABLE, drivers_of};
use crate::report::Driver;
use crate::report::host::Registration;

/// OpenCL as one program meets it.
pub struct ProgramView {
    /// Those in which a worker finds the same loader and libraries.
    pub surroundings: Surroundings,
    /// Where the loader looks for `.icd` files.
    pub vendors_folder: String,
    /// What the loader reads, in its order.
    pub registrations: Vec<Registration>,
    /// The program's file names its loader. Any other may open one of its own choice.
    is_linked_to_loader: bool,
}

impl ProgramView {
    /// `program` is a path, or a name on the `PATH`.
    pub fn of(program: &OsStr) -> ProgramView {
        ProgramView::within(program, Surroundings::unwatched(), None)
    }

    /// The same in these surroundings, and perhaps with a loader that is forced on the program.
    #[cfg(unix)]
    pub fn within(
        program: &OsStr,
        mut surroundings: Surroundings,
        loader: Option<&Path>,
    ) -> ProgramView {
        use super::LOADER_VARIABLE;
        use super::linux::{linker::Linker, loaders, root::Root, vendors};

        // Only clscope knows this variable.
        surroundings.set_variable(LOADER_VARIABLE, None);
        let mut found = search::loader_of(program, &Linker::new(Root::new(&surroundings)));
        if let Some(loader) = loader {
            found.loader = Some(loader.into());
            found.is_linked = true;
        }
        surroundings.set_variable(LOADER_VARIABLE, found.loader.clone().map(Into::into));

        let root = Root::new(&surroundings);
        let mut vendors = vendors::read(root, loaders::first(&Linker::new(root)).as_ref());
        vendors.registrations.retain(|one| one.ignored.is_none());
        let drivers = drivers_of(vendors.registrations.clone());
        add_library_folders(&mut surroundings, &found.folders_for(&drivers));
        ProgramView {
            surroundings,
            vendors_folder: vendors.folder.path,
            registrations: vendors.registrations,
            is_linked_to_loader: found.is_linked,
        }
    }

    /// Windows has one loader, and no folder.
    #[cfg(windows)]
    pub fn within(_program: &OsStr, surroundings: Surroundings, _: Option<&Path>) -> ProgramView {
        ProgramView {
            registrations: super::facts(&surroundings, super::Depth::Quick).registrations,
            surroundings,
            vendors_folder: String::new(),
            is_linked_to_loader: false,
        }
    }

    /// The folders with drivers that the program would read, if it opened another loader.
    pub fn other_vendors_folders(&self) -> Vec<String> {
        // With the variable set, every loader reads the same folder.
        if self.is_linked_to_loader || self.surroundings.variable(VENDORS_VARIABLE).is_some() {
            return Vec::new();
        }
        #[cfg(unix)]
        return other_folders::besides(&self.vendors_folder, &self.surroundings);
        #[cfg(windows)]
        Vec::new()
    }

    /// Each with no outcome yet.
    pub fn drivers(&self) -> Vec<Driver> {
        drivers_of(self.registrations.clone())
    }
}

#[cfg(unix)]
fn add_library_folders(surroundings: &mut Surroundings, folders: &[&std::path::PathBuf]) {
    const VARIABLE: &str = "LD_LIBRARY_PATH";
    let mut list = surroundings
        .variables
        .get(OsStr::new(VARIABLE))
        .cloned()
        .unwrap_or_default();
    for folder in folders {
        if !list.is_empty() {
            list.push(":");
        }
        list.push(folder);
    }
    if !folders.is_empty() {
        surroundings.set_variable(VARIABLE, Some(list));
    }
}
