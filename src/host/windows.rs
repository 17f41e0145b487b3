//! Windows, where drivers are named in the registry.

use std::path::{Path, PathBuf};

use windows_registry::{Key, LOCAL_MACHINE};

use super::{FILENAMES_VARIABLE, Surroundings};
use crate::report::Driver;
use crate::report::host::System;
use crate::report::host::{Access, Gpu, Host, Ignored, Library, Registration};

pub const HAS_VENDORS_FOLDER: bool = false;
pub const LOADER_NAMES: [&str; 1] = ["OpenCL.dll"];
const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const LAYERS: &str = r"SOFTWARE\Khronos\OpenCL\Layers";
const CLASSES: &str = r"SYSTEM\CurrentControlSet\Control\Class";
const DISPLAY_ADAPTERS: &str = "{4d36e968-e325-11ce-bfc1-08002be10318}";
const SOFTWARE_COMPONENTS: &str = "{5c4c3332-344d-483c-8739-259e934c9cc8}";
const DRIVER_VALUE: &str = if cfg!(target_pointer_width = "64") {
    "OpenCLDriverName"
} else {
    "OpenCLDriverNameWow"
};

pub fn registered_drivers(surroundings: &Surroundings) -> Vec<Driver> {
    let active = registrations(surroundings)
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

pub fn find_library(_: &Surroundings, name: &str) -> Option<String> {
    let system = std::env::var_os("SystemRoot").map(|root| Path::new(&root).join("System32"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = system.into_iter().chain(std::env::split_paths(&path));
    folders
        .map(|folder| folder.join(name))
        .chain([PathBuf::from(name)])
        .find(|file| file.is_file())
        .map(|file| file.display().to_string())
}

pub fn facts(surroundings: &Surroundings, _deep: bool) -> Host {
    let gpus = adapters();
    Host {
        system: System::Windows,
        architecture: std::env::consts::ARCH.into(),
        environment: surroundings.relevant_variables(),
        registrations: registrations(surroundings),
        layers: values(LAYERS).into_iter().map(|(name, _)| name).collect(),
        unchecked: gpus
            .is_none()
            .then(|| "display adapters: the registry does not list them".to_owned())
            .into_iter()
            .collect(),
        gpus,
        ..Host::default()
    }
}

fn values(path: &str) -> Vec<(String, Option<u32>)> {
    let read = |key: Key| {
        key.values().map(|values| {
            values
                .map(|(name, value)| (name, u32::try_from(value).ok()))
                .collect()
        })
    };
    LOCAL_MACHINE.open(path).and_then(read).unwrap_or_default()
}

/// The path and key of each installed device of a class.
fn devices(class: &str) -> Option<Vec<(String, Key)>> {
    let class = format!(r"{CLASSES}\{class}");
    let key = LOCAL_MACHINE.open(&class).ok()?;
    let open = |number: String| Some((format!(r"HKLM\{class}\{number}"), key.open(&number).ok()?));
    Some(key.keys().ok()?.filter_map(open).collect())
}

/// Only an adapter that is present has an entry under `DEVICEMAP`; the class also remembers removed ones.
fn adapters() -> Option<Vec<Gpu>> {
    let present = LOCAL_MACHINE.open(r"HARDWARE\DEVICEMAP\VIDEO").ok()?;
    let mut gpus = Vec::new();
    for (_, value) in present.values().ok()? {
        let Some(key) = String::try_from(value).ok().and_then(|path| {
            LOCAL_MACHINE
                .open(path.get(r"\Registry\Machine\".len()..)?)
                .ok()
        }) else {
            continue;
        };
        let id = key
            .get_string("MatchingDeviceId")
            .unwrap_or_default()
            .to_uppercase();
        let field = |name| u16::from_str_radix(id.split(name).nth(1)?.get(..4)?, 16).ok();
        let Some((vendor, device)) = field("VEN_").zip(field("DEV_")) else {
            continue;
        };
        let gpu = Gpu {
            address: key.get_string("DriverDesc").unwrap_or_default(),
            vendor,
            device,
            kernel_driver: key.get_string("DriverVersion").ok(),
        };
        if !gpus.contains(&gpu) {
            gpus.push(gpu);
        }
    }
    Some(gpus)
}

fn registrations(surroundings: &Surroundings) -> Vec<Registration> {
    let registration = |source: &str, name: &str, ignored| {
        let path = find_library(surroundings, name);
        let access = if path.is_some() {
            Access::Granted
        } else {
            Access::Missing
        };
        let library = Some(Library {
            name: name.into(),
            path,
            access,
            ..Library::default()
        });
        Registration {
            source: source.into(),
            library,
            ignored,
            ..Registration::default()
        }
    };
    let listed = surroundings
        .variable(FILENAMES_VARIABLE)
        .unwrap_or_default();
    let mut all: Vec<_> = listed
        .split(';')
        .filter(|name| !name.is_empty())
        .map(|name| registration(FILENAMES_VARIABLE, name, None))
        .collect();
    for (path, key) in [DISPLAY_ADAPTERS, SOFTWARE_COMPONENTS]
        .into_iter()
        .filter_map(devices)
        .flatten()
    {
        let names = key
            .get_string(DRIVER_VALUE)
            .map(|name| vec![name])
            .or_else(|_| key.get_multi_string(DRIVER_VALUE));
        // The key of a removed adapter outlives its driver's files, and the loader does not read it.
        let found = names
            .unwrap_or_default()
            .into_iter()
            .filter(|name| Path::new(name).is_file());
        all.extend(found.map(|name| registration(&path, &name, None)));
    }
    let source = format!(r"HKLM\{VENDORS}");
    all.extend(values(VENDORS).iter().map(|(name, value)| {
        registration(
            &source,
            name,
            (*value != Some(0)).then_some(Ignored::Disabled),
        )
    }));
    let mut seen = std::collections::HashSet::new();
    all.retain(|found| {
        seen.insert(
            found
                .library
                .as_ref()
                .map(|library| library.name.to_lowercase()),
        )
    });
    all
}
