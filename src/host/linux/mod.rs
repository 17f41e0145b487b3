//! Linux, and whatever else keeps drivers in `.icd` files.
#![cfg_attr(
    target_os = "macos",
    allow(dead_code, reason = "macOS uses this for --root only")
)]

mod elf;
mod hardware;
mod libraries;
mod root;
mod vendors;

use std::io;
use std::path::Path;

use rustix::fs::Access as Wanted;

use libraries::Linker;
use root::{Root, text_of};

use super::Surroundings;
use crate::report::Driver;
use crate::report::host::System;
use crate::report::host::{Access, Folder, Host, Isolation, Library, Service};
use crate::report::privacy::Personal;

pub const HAS_VENDORS_FOLDER: bool = true;
pub const LOADER_NAMES: [&str; 2] = ["libOpenCL.so.1", "libOpenCL.so"];
const HELPERS: [&str; 3] = [
    "libnvidia-nvvm.so",
    "libnvidia-ptxjitcompiler.so",
    "libamd_comgr.so",
];
const DRIVER_NAMES: [&str; 2] = ["libnvidia-opencl.so.1", "libamdocl64.so"];

pub fn registered_drivers(surroundings: &Surroundings) -> Vec<Driver> {
    let root = Root(surroundings);
    // Reading the loader's file costs time, and matters only where it may not be the system's.
    let may_differ = ["LD_LIBRARY_PATH", super::LOADER_VARIABLE]
        .iter()
        .any(|name| surroundings.variable(name).is_some());
    let loader = if may_differ {
        vendors::loaders(&Linker::new(root)).into_iter().next()
    } else {
        None
    };
    let active = vendors::registrations(root, loader.as_ref())
        .1
        .into_iter()
        .filter(|found| found.ignored.is_none());
    active
        .filter_map(|found| {
            Some(Driver {
                library: found.library?.name,
                registration: found.source,
                ..Driver::default()
            })
        })
        .collect()
}

pub fn find_library(surroundings: &Surroundings, name: &str) -> Option<String> {
    Linker::new(Root(surroundings))
        .find(name)
        .map(|path| text_of(&path))
}

/// `deep` also reads drivers' symbols and dependencies, and the kernel's log.
pub fn facts(surroundings: &Surroundings, deep: bool) -> Host {
    let root = Root(surroundings);
    let linker = Linker::new(root);
    let loaders = vendors::loaders(&linker);
    let (vendors_folder, mut registrations) = vendors::registrations(
        root,
        loaders.first().filter(|loader| !loader.reads.is_empty()),
    );
    for library in registrations
        .iter_mut()
        .filter_map(|registration| registration.library.as_mut())
    {
        *library = linker.examine(&library.name, deep);
    }
    let mut unchecked = Vec::new();
    let kernel = root
        .text("/proc/sys/kernel/osrelease")
        .or_else(|_| root.text("/proc/version"))
        .ok();
    let kernel = kernel.and_then(|text| {
        Some(
            text.trim_start_matches("Linux version ")
                .split_whitespace()
                .next()?
                .to_owned(),
        )
    });
    Host {
        system: System::Linux,
        distribution: distribution(root),
        environment: surroundings.relevant_variables(),
        isolation: marks(root, kernel.as_deref()),
        kernel,
        loader_link: linker
            .find("libOpenCL.so")
            .and_then(|path| root.resolve(path).ok())
            .map(|path| text_of(&path)),
        loaders,
        vendors_folder: Some(vendors_folder),
        registrations,
        installed_drivers: installed_drivers(&linker),
        helpers: HELPERS
            .iter()
            .map(|name| (name.to_string(), !linker.starting_with(name).is_empty()))
            .collect(),
        layers: vendors::layers(root),
        gpus: noting(
            &mut unchecked,
            "the PCI bus (/sys/bus/pci/devices)",
            hardware::gpus(root),
        ),
        nodes: noting(&mut unchecked, "device nodes (/dev)", hardware::nodes(root)),
        modules: hardware::modules(root).ok(),
        nvidia_module_version: hardware::nvidia_module_version(root),
        suspends: root
            .text("/sys/power/suspend_stats/success")
            .ok()
            .and_then(|text| text.trim().parse().ok()),
        kernel_log: deep
            .then(|| {
                noting(
                    &mut unchecked,
                    "the kernel's log (/dev/kmsg)",
                    hardware::kernel_log(root),
                )
            })
            .flatten(),
        pocl_cache: pocl_cache(root),
        service: surroundings.pid.map(|pid| service(root, pid)),
        architecture: linker.architecture,
        unchecked,
    }
}

fn noting<T>(unchecked: &mut Vec<String>, what: &str, read: io::Result<T>) -> Option<T> {
    read.map_err(|error| unchecked.push(format!("{what}: {}", error.kind())))
        .ok()
}

fn distribution(root: Root) -> Vec<String> {
    let text = root
        .text("/etc/os-release")
        .or_else(|_| root.text("/usr/lib/os-release"))
        .unwrap_or_default();
    let field = |name| {
        text.lines()
            .find_map(|line| line.strip_prefix(name))
            .unwrap_or_default()
            .trim_matches(['"', '\''])
    };
    [field("ID="), field("ID_LIKE=")]
        .iter()
        .flat_map(|ids| ids.split_whitespace())
        .map(String::from)
        .collect()
}

fn marks(root: Root, kernel: Option<&str>) -> Vec<Isolation> {
    let is_set = |name| root.0.variable(name).is_some();
    let in_container = ["/.dockerenv", "/run/.containerenv", "/.singularity.d"]
        .iter()
        .any(|file| root.exists(file));
    let signs = [
        (
            Isolation::Container,
            in_container || is_set("KUBERNETES_SERVICE_HOST") || is_set("container"),
        ),
        (
            Isolation::Flatpak,
            root.exists("/.flatpak-info") || is_set("FLATPAK_ID"),
        ),
        (Isolation::Snap, is_set("SNAP")),
        (
            Isolation::Wsl,
            kernel.is_some_and(|release| release.to_lowercase().contains("microsoft")),
        ),
    ];
    signs
        .into_iter()
        .filter(|(_, seen)| *seen)
        .map(|(mark, _)| mark)
        .collect()
}

fn installed_drivers(linker: &Linker) -> Vec<Library> {
    let by_name = DRIVER_NAMES
        .iter()
        .filter_map(|name| match linker.find(name) {
            Some(_) => Some(name.to_string()),
            None => linker.elsewhere(name).map(|path| text_of(&path)),
        });
    let blobs = linker.starting_with("libmali").into_iter().chain(
        linker
            .elsewhere("libOpenCL.so")
            .filter(|path| path.starts_with("/vendor")),
    );
    by_name
        .chain(blobs.take(1).map(|path| text_of(&path)))
        .map(|name| linker.examine(&name, false))
        .collect()
}

/// PoCL makes the folder if it can, so the nearest part that exists decides.
fn pocl_cache(root: Root) -> Option<Folder> {
    let below = |variable, rest: &str| {
        root.0
            .variable(variable)
            .filter(|path| !path.is_empty())
            .map(|path| path + rest)
    };
    let path = below("POCL_CACHE_DIR", "")
        .or(below("XDG_CACHE_HOME", "/pocl/kcache"))
        .or(below("HOME", "/.cache/pocl/kcache"))?;
    let nearest = Path::new(&path)
        .ancestors()
        .find(|part| root.exists(part))?;
    let access = match root.locate(nearest).is_ok_and(|part| part.is_dir()) {
        true => root.access(nearest, Wanted::WRITE_OK | Wanted::EXEC_OK),
        false => Access::Failed(format!("{} is not a folder", nearest.display())),
    };
    Some(Folder { path, access })
}

fn service(root: Root, pid: u32) -> Service {
    let groups = root.text(format!("/proc/{pid}/cgroup")).unwrap_or_default();
    let unit = groups
        .lines()
        .filter_map(|line| line.rsplit('/').next())
        .find(|name| name.ends_with(".service"));
    let mut shell_only = Surroundings::own().relevant_variables();
    shell_only.retain(|name, value| root.0.variable(name).as_ref() != Some(value));
    Service {
        pid,
        unit: unit.map(String::from),
        shell_only,
        devices_in_shell: None,
    }
}

/// A user's name and home folder.
fn account(root: Root, user: u32) -> Option<(String, String)> {
    let text = root.text("/etc/passwd").ok()?;
    let entry = text
        .lines()
        .map(|line| line.split(':').collect::<Vec<_>>())
        .find(|entry| entry.get(2) == Some(&&*user.to_string()))?;
    Some((entry[0].into(), entry.get(5)?.to_string()))
}

pub fn add_personal(personal: &mut Personal) {
    if let Some((name, home)) = account(
        Root(&Surroundings::own()),
        rustix::process::getuid().as_raw(),
    ) {
        personal.users.push(name);
        personal.homes.push(home);
    }
    personal.hosts.push(
        rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned(),
    );
}
