//! Judges driver libraries from their files: where each is, what it is, and what it lacks.
//!
//! In doubt nothing is reported, since a wrong diagnosis is worse than none.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::UNVERSIONED_LOADER;
use super::elf::{Elf, Exports};
use super::linker::Linker;
use super::root::{Wanted, text_of};
use crate::host::{Depth, is_loader_name};
use crate::report::host::{Access, Library, Role};

/// Drivers that are often installed without their `.icd` file.
const WELL_KNOWN_DRIVERS: [&str; 2] = ["libnvidia-opencl.so.1", "libamdocl64.so"];
/// Compilers that drivers open only when they build, so that no header names them.
const HELPERS: [&str; 3] = [
    "libnvidia-nvvm.so",
    "libnvidia-ptxjitcompiler.so",
    "libamd_comgr.so",
];
/// Whatever runs at all has these, though an image under construction may still lack them.
const BASE_SYSTEM: [&str; 7] = [
    "libc.so",
    "libm.so",
    "libdl.so",
    "libpthread.so",
    "librt.so",
    "libgcc_s.so",
    "ld-linux",
];
/// Real chains of dependencies are about ten long. Each link takes stack, and a search path.
const MAX_CHAIN: usize = 32;

/// What can be told of the library with this name or path.
pub fn examine(linker: &Linker, name: &str, depth: Depth) -> Library {
    let mut library = Library {
        name: name.into(),
        access: Access::Missing,
        ..Library::default()
    };
    if let Some(path) = linker.find(name) {
        library.access = linker.root.access(&path, Wanted::READ_OK);
        library.path = linker.root.resolve(&path).ok().map(|real| text_of(&real));
        if library.access == Access::Granted {
            examine_contents(linker, &path, depth, &mut library);
        }
    }
    if matches!(library.access, Access::Missing | Access::DanglingLink) {
        library.found_at = other_copy(linker, file_name(name));
    }
    library
}

/// The well-known drivers that are installed, whether or not they are registered.
pub fn installed_drivers(linker: &Linker) -> Vec<Library> {
    let mut names = Vec::new();
    for name in WELL_KNOWN_DRIVERS {
        if linker.find(name).is_some() {
            names.push(name.to_owned());
        } else if let Some(path) = linker.find_elsewhere(name) {
            names.push(text_of(&path));
        }
    }
    if let Some(path) = embedded_driver(linker) {
        names.push(text_of(&path));
    }
    let examined = names.iter().map(|name| examine(linker, name, Depth::Quick));
    examined.collect()
}

/// Each of `HELPERS`, and whether the linker finds some version of it.
pub fn helpers(linker: &Linker) -> BTreeMap<String, bool> {
    let mut helpers = BTreeMap::new();
    for name in HELPERS {
        let is_found = !linker.find_by_prefix(name).is_empty();
        helpers.insert(name.to_owned(), is_found);
    }
    helpers
}

/// The closed driver of a board or a phone: Arm's Mali library, or what Android keeps in `/vendor`.
fn embedded_driver(linker: &Linker) -> Option<PathBuf> {
    if let Some(mali) = linker.find_by_prefix("libmali").into_iter().next() {
        return Some(mali);
    }
    let copy = linker.find_elsewhere(UNVERSIONED_LOADER);
    copy.filter(|path| path.starts_with("/vendor"))
}

/// Where a library is that is not where it was said to be.
fn other_copy(linker: &Linker, file_name: &str) -> Option<String> {
    if file_name.is_empty() {
        return None;
    }
    let in_reach = linker.find(file_name);
    let copy = in_reach.or_else(|| linker.find_elsewhere(file_name))?;
    Some(text_of(&copy))
}

/// Fills in the library's architecture and, at depth, its role and its missing dependencies.
fn examine_contents(linker: &Linker, path: &Path, depth: Depth, library: &mut Library) {
    let exports = match depth {
        Depth::Quick => Exports::Skip,
        Depth::Deep => Exports::Read,
    };
    let Some(elf) = linker.read(path, exports) else {
        library.role = Some(Role::NoLibrary);
        return;
    };
    let real_name = library.path.as_ref().unwrap_or(&library.name);
    library.role = role(file_name(real_name), &elf);
    if depth == Depth::Deep && elf.architecture == linker.architecture {
        library.missing_dependencies = missing_dependencies(linker, &elf);
    }
    library.architecture = Some(elf.architecture);
}

/// `None` where the file's own symbols do not decide it.
fn role(file_name: &str, elf: &Elf) -> Option<Role> {
    let functions = elf.opencl_exports.as_ref()?;
    let exports = |function: &str| functions.contains(function);
    if exports("clIcdGetPlatformIDsKHR") {
        Some(Role::Driver)
    } else if exports("clGetPlatformIDs") && is_loader_name(file_name) {
        Some(Role::Loader)
    } else if exports("clGetExtensionFunctionAddress") {
        Some(Role::Driver)
    } else if elf.needed.iter().all(|name| is_base_system(name)) {
        Some(Role::OtherLibrary)
    } else {
        // `dlsym` also searches a library's dependencies, so this may wrap a driver.
        None
    }
}

/// The libraries that this one needs, directly or through others, and that cannot be found.
fn missing_dependencies(linker: &Linker, elf: &Elf) -> Vec<String> {
    let mut walk = DependencyWalk {
        linker,
        seen: HashSet::new(),
        missing: Vec::new(),
        search_path: Vec::new(),
    };
    walk.visit(elf, MAX_CHAIN);
    walk.missing
}

struct DependencyWalk<'a> {
    linker: &'a Linker<'a>,
    /// The linker looks for each name once, on behalf of the first library that needs it.
    seen: HashSet<String>,
    missing: Vec<String>,
    /// The folders of the library in hand, then of those through which it was reached.
    search_path: Vec<PathBuf>,
}

impl DependencyWalk<'_> {
    fn visit(&mut self, elf: &Elf, links_left: usize) {
        // The linker passes on only an RPATH. Passing on a RUNPATH too errs towards finding a file.
        let own_folders = elf.rpath.iter().chain(&elf.runpath).cloned();
        self.search_path.splice(..0, own_folders);

        // A library's own needs are claimed before those of any library below it.
        let mut unseen = Vec::new();
        for name in &elf.needed {
            if !is_base_system(name) && self.seen.insert(name.clone()) {
                unseen.push(name);
            }
        }
        for name in unseen {
            match self.look_for(name) {
                Lookup::Library(needed) if links_left > 0 => self.visit(&needed, links_left - 1),
                Lookup::Library(_) | Lookup::OtherFile => {}
                Lookup::Missing => self.note_missing(name),
            }
        }
        let own_count = elf.rpath.len() + elf.runpath.len();
        self.search_path.drain(..own_count);
    }

    fn look_for(&self, name: &str) -> Lookup {
        for path in self.linker.candidates(name, &self.search_path) {
            let elf = self.linker.read(&path, Exports::Skip);
            if self.linker.suits(elf.as_ref()) {
                return elf.map_or(Lookup::OtherFile, Lookup::Library);
            }
        }
        Lookup::Missing
    }

    fn note_missing(&mut self, name: &str) {
        if self.linker.root.budget().spend_on_item().is_ok() {
            self.missing.push(name.to_owned());
        }
    }
}

/// Where the linker's search for a name ends.
enum Lookup {
    Library(Elf),
    OtherFile,
    Missing,
}

pub fn is_base_system(library_name: &str) -> bool {
    BASE_SYSTEM
        .iter()
        .any(|base| library_name.starts_with(base))
}

/// What follows the last slash, which unlike `Path::file_name` may be nothing.
fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn library(exports: &[&str], needed: &str) -> Elf {
        Elf {
            opencl_exports: Some(exports.iter().map(|name| name.to_string()).collect()),
            needed: vec![needed.into()],
            ..Elf::default()
        }
    }

    #[test]
    fn a_role_follows_from_the_exports_and_the_name() {
        let api = library(
            &["clGetPlatformIDs", "clGetExtensionFunctionAddress"],
            "libc.so.6",
        );
        assert_eq!(role("libOpenCL.so.1", &api), Some(Role::Loader));
        assert_eq!(role("libacme.so", &api), Some(Role::Driver));

        let driver = library(&["clGetPlatformIDs", "clIcdGetPlatformIDsKHR"], "libc.so.6");
        assert_eq!(role("libOpenCL.so.1", &driver), Some(Role::Driver));
    }

    #[test]
    fn a_library_that_may_wrap_a_driver_gets_no_role() {
        let plain = library(&[], "libc.so.6");
        assert_eq!(role("libz.so", &plain), Some(Role::OtherLibrary));
        assert_eq!(role("libwrapper.so", &library(&[], "libacme.so")), None);
    }
}
