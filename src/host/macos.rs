//! macOS, whose OpenCL is a framework with no drivers to register.

use super::{Surroundings, linux};
use crate::report::Driver;
use crate::report::host::System;
use crate::report::host::{Host, Library, Registration};

pub const HAS_VENDORS_FOLDER: bool = false;
pub const LOADER_NAMES: [&str; 1] = ["/System/Library/Frameworks/OpenCL.framework/OpenCL"];
/// Where Homebrew's loader keeps the drivers that Apple's framework does not list.
const OTHER_VENDORS: [&str; 2] = [
    "/opt/homebrew/etc/OpenCL/vendors/*.icd",
    "/usr/local/etc/OpenCL/vendors/*.icd",
];

pub fn registered_drivers(_: &Surroundings) -> Vec<Driver> {
    Vec::new()
}

pub fn find_library(_: &Surroundings, _: &str) -> Option<String> {
    None
}

pub fn facts(surroundings: &Surroundings, deep: bool) -> Host {
    if !surroundings.is_this_machine() {
        return linux::facts(surroundings, deep);
    }
    let registration = |path: std::path::PathBuf| Registration {
        source: path.to_string_lossy().into_owned(),
        library: std::fs::read_to_string(&path).ok().map(|name| Library {
            name: name.trim().into(),
            ..Library::default()
        }),
        ignored: Some(crate::report::host::Ignored::OtherFolder),
        ..Registration::default()
    };
    Host {
        system: System::MacOs,
        architecture: std::env::consts::ARCH.into(),
        environment: surroundings.relevant_variables(),
        registrations: OTHER_VENDORS
            .iter()
            .flat_map(|pattern| glob::glob(pattern))
            .flatten()
            .flatten()
            .map(registration)
            .collect(),
        ..Host::default()
    }
}
