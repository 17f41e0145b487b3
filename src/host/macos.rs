//! macOS, whose OpenCL is a framework with no drivers to register.

use std::path::Path;

use super::{Depth, Surroundings, linux};
use crate::report::Driver;
use crate::report::host::{Host, Ignored, Library, Registration, System};

/// Whether the loader can be pointed at a folder of `.icd` files.
pub const HAS_VENDORS_FOLDER: bool = false;
pub const LOADER_NAMES: [&str; 1] = ["/System/Library/Frameworks/OpenCL.framework/OpenCL"];

/// Where Homebrew's loader keeps the drivers that Apple's framework does not list.
const HOMEBREW_ICD_FILES: [&str; 2] = [
    "/opt/homebrew/etc/OpenCL/vendors/*.icd",
    "/usr/local/etc/OpenCL/vendors/*.icd",
];

/// None: the framework has its drivers built in.
pub fn registered_drivers(_: &Surroundings) -> Vec<Driver> {
    Vec::new()
}

/// Nothing: with no driver registered, there is no library to look for.
pub fn find_library(_: &Surroundings, _name: &str) -> Option<String> {
    None
}

pub(super) fn facts(surroundings: &Surroundings, depth: Depth) -> Host {
    // An image is one of Linux, whatever system examines it.
    if !surroundings.is_this_machine() {
        return linux::facts(surroundings, depth);
    }
    Host {
        system: System::MacOs,
        architecture: std::env::consts::ARCH.into(),
        environment: surroundings.relevant_variables(),
        registrations: homebrew_registrations(),
        ..Host::default()
    }
}

fn homebrew_registrations() -> Vec<Registration> {
    let mut registrations = Vec::new();
    for pattern in HOMEBREW_ICD_FILES {
        let Ok(files) = glob::glob(pattern) else {
            continue;
        };
        for file in files.flatten() {
            registrations.push(homebrew_registration(&file));
        }
    }
    registrations
}

fn homebrew_registration(icd_file: &Path) -> Registration {
    let library = std::fs::read_to_string(icd_file).ok().map(|name| Library {
        name: name.trim().into(),
        ..Library::default()
    });
    Registration {
        source: icd_file.to_string_lossy().into_owned(),
        library,
        ignored: Some(Ignored::OtherFolder),
        ..Registration::default()
    }
}
