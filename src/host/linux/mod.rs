//! Linux, and whatever else keeps drivers in `.icd` files.
//!
//! This file gathers the facts, and each module below it finds one kind. They read the machine
//! only through `Root`.
#![cfg_attr(
    target_os = "macos",
    allow(dead_code, reason = "macOS uses this for --root only")
)]

mod accounts;
mod distribution;
pub(super) mod elf;
mod environment;
mod kernel;
mod kernel_log;
mod ld_cache;
pub(super) mod libraries;
pub(super) mod linker;
pub(super) mod loaders;
mod nodes;
mod packages;
mod pci;
mod permissions;
pub(super) mod root;
#[cfg(test)]
mod testing;
pub(super) mod vendors;

use std::io;

use distribution::OsRelease;
use linker::Linker;
use root::{Root, text_of};

use super::{Depth, Surroundings, drivers_of};
use crate::report::Driver;
use crate::report::host::{Host, Registration, System};
use crate::report::privacy::Personal;

/// Whether the loader can be pointed at a folder of `.icd` files.
pub const HAS_VENDORS_FOLDER: bool = true;
pub const LOADER_NAMES: [&str; 2] = super::LINUX_LOADER_NAMES;
/// The name that the development package adds, and that some programs open all the same.
const UNVERSIONED_LOADER: &str = LOADER_NAMES[1];

/// The drivers that the loader will try to load.
pub fn registered_drivers(surroundings: &Surroundings) -> Vec<Driver> {
    let root = Root::new(surroundings);
    let loader = loaders::first(&Linker::new(root));
    drivers_of(vendors::read(root, loader.as_ref()).registrations)
}

/// The file that the dynamic linker would open for a library's name.
pub fn find_library(surroundings: &Surroundings, name: &str) -> Option<String> {
    let path = Linker::new(Root::new(surroundings)).find(name)?;
    Some(text_of(&path))
}

/// The home folder of clscope's user, as the user database gives it.
#[cfg(target_os = "linux")]
pub fn account_home() -> Option<std::path::PathBuf> {
    let id = rustix::process::getuid().as_raw();
    let user = accounts::user(Root::new(&Surroundings::own()), id)?;
    Some(user.home.into())
}

pub(super) fn facts(surroundings: &Surroundings, depth: Depth) -> Host {
    let root = Root::new(surroundings);
    let linker = Linker::new(root);
    let loaders = loaders::in_reach(&linker);

    // A file that holds no variable's name tells nothing of where it looks for drivers.
    let known_loader = loaders.first().filter(|loader| !loader.reads.is_empty());
    let mut vendors = vendors::read(root, known_loader);
    for registration in &mut vendors.registrations {
        count_disabled_copies(root, registration);
        if let Some(library) = &mut registration.library {
            *library = libraries::examine(&linker, &library.name, depth);
        }
    }

    let mut unchecked = Unchecked::default();
    let gpus = unchecked.if_failed("the PCI bus (/sys/bus/pci/devices)", pci::gpus(root));
    let nodes = unchecked.if_failed("device nodes (/dev)", nodes::of_gpus(root));
    let messages = match depth {
        Depth::Quick => None,
        Depth::Deep => {
            unchecked.if_failed("the kernel's log (/dev/kmsg)", kernel_log::about_gpus(root))
        }
    };
    let kernel_log_ages = messages.iter().flatten().map(|one| one.age).collect();
    let kernel_log = messages.map(|all| all.into_iter().map(|one| one.text).collect());
    let kernel_release = kernel::release(root);
    let os_release = OsRelease::read(root);
    let container_engine = environment::container_engine(root);
    let packages = match depth {
        Depth::Quick => None,
        Depth::Deep => packages::installed(root),
    };

    Host {
        system: System::Linux,
        architecture: linker.architecture.clone(),
        distribution: os_release.ids(),
        release: os_release.version(),
        codename: os_release.codename(),
        // A container is how such an image is built, and there the package manager works.
        is_immutable: container_engine.is_none() && os_release.is_immutable(root),
        lacks_sudo: environment::lacks_sudo(root),
        packages,
        container_engine,
        environment: surroundings.relevant_variables(),
        isolation: environment::isolation(root, kernel_release.as_deref()),
        kernel: kernel_release,
        loaders,
        loader_link: loaders::unversioned_link(&linker),
        vendors_folder: Some(vendors.folder),
        registrations: vendors.registrations,
        installed_drivers: libraries::installed_drivers(&linker),
        helpers: libraries::helpers(&linker),
        layers: vendors::layers(root),
        gpus,
        nodes,
        modules: kernel::gpu_modules(root).ok(),
        nvidia_module_version: kernel::nvidia_module_version(root),
        suspends: kernel::suspend_count(root),
        kernel_log,
        kernel_log_ages,
        pocl_cache: environment::pocl_cache(root),
        service: surroundings.pid.map(|pid| environment::service(root, pid)),
        unchecked: unchecked.reasons,
    }
}

/// So that advice puts the file aside under a name that is free.
fn count_disabled_copies(root: Root, registration: &mut Registration) {
    const MAX_COPIES: u32 = 100;
    while registration.disabled_copies < MAX_COPIES && root.exists(registration.disabled_name()) {
        registration.disabled_copies += 1;
    }
}

/// What could not be read, and why.
#[derive(Default)]
struct Unchecked {
    reasons: Vec<String>,
}

impl Unchecked {
    /// Passes on what was read, or notes why `what` could not be.
    fn if_failed<T>(&mut self, what: &str, reading: io::Result<T>) -> Option<T> {
        if let Err(error) = &reading {
            self.reasons.push(match error.kind() {
                io::ErrorKind::NotFound => format!("{what}: it does not exist"),
                other => format!("{what}: {other}"),
            });
        }
        reading.ok()
    }
}

/// Adds the names that the system has for this user and this machine, which no variable may hold.
pub fn add_personal(personal: &mut Personal) {
    let user_id = rustix::process::getuid().as_raw();
    if let Some(user) = accounts::user(Root::new(&Surroundings::own()), user_id) {
        personal.users.push(user.name);
        personal.homes.push(user.home);
    }
    let host_name = rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned();
    personal.hosts.push(host_name);
}
