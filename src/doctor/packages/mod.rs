//! What to install, on the system at hand.
//!
//! Every package comes from `table`, by distribution, release and the GPU's generation. Where no
//! row applies, the advice is words and a search. No command removes a package, and the commands
//! of one run do not exclude each other.

#[cfg(all(test, target_os = "linux"))]
mod apt_test;
mod for_gpus;
mod installer;
mod nvidia;
mod system;
mod table;
#[cfg(test)]
mod tests;

pub use for_gpus::{install_for_gpus, install_mesa_for_gpus, install_suitable_driver};
use installer::{Installer, Purpose};
pub use nvidia::library_from_outside as nvidia_library_from_outside;
use system::{Distribution, Release};
pub use table::{CONDA_APPLE_WRAPPER, CONDA_SYSTEM_DRIVERS, INTEL_LEGACY_RUNTIME};
use table::{DESCRIPTIONS, OLDER_LIBRARIES, ROCM_FROM_AMD, ROWS, Row, SEARCHES, Source};

use super::Case;
use super::family::{Family, Generation};
use crate::finding::Fix;
use crate::opencl::Version;
use crate::report::host::{ContainerEngine, System};
use crate::text::escape::shell;
use crate::text::file_name;

/// Something that can be installed, whatever a distribution calls it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Package {
    Loader,
    /// The name `libOpenCL.so`, for ocl-icd.
    OclIcdLink,
    /// The same for Khronos's loader.
    KhronosLink,
    NvidiaModprobe,
    Driver(Family),
}

pub const ON_WINDOWS: &str =
    "On Windows, install the GPU vendor's own display driver, which includes OpenCL.";

/// How to install a package.
pub fn install(case: &Case, package: Package) -> Vec<Fix> {
    obtain(case, package, Purpose::Add)
}

/// How to get back a driver's library. It never names another driver.
pub fn reinstall(case: &Case, library: &str) -> Vec<Fix> {
    let file = file_name(library);
    if OLDER_LIBRARIES.iter().any(|part| file.contains(part)) {
        return Vec::new();
    }
    obtain(
        case,
        Package::Driver(Family::of_library(library)),
        Purpose::Repair,
    )
}

fn obtain(case: &Case, package: Package, purpose: Purpose) -> Vec<Fix> {
    if !DESCRIPTIONS.iter().any(|(known, _)| *known == package) {
        return Vec::new();
    }
    if package == Package::Driver(Family::Nvidia) {
        return nvidia::install_library(case, purpose);
    }
    if let Some(obstacle) = obstacle(case, package) {
        return vec![obstacle];
    }
    if let Some(installer) = Installer::of(case)
        && let Some(row) = installer.row_of(package)
    {
        if purpose == Purpose::Repair
            && let Some(name) = other_package_of(&installer, row)
        {
            return installer.offer(name, Source::Main, purpose);
        }
        return installer.offer(row.name, row.source, purpose);
    }
    describe(case, package)
}

/// The installed package that stands in for a row's, as AMD's own `rocm-opencl` does for Debian's
/// `rocm-opencl-icd`.
fn other_package_of(installer: &Installer, row: &Row) -> Option<&'static str> {
    let installed = installer.installed()?;
    if installed.contains_key(row.name) {
        return None;
    }
    let alike = ROWS.iter().filter(|other| other.provides == row.provides);
    alike
        .map(|other| other.name)
        .find(|name| installed.contains_key(*name))
}

/// The loader's command on each distribution, for a paste that does not name one. Only the loader
/// has one name in every release and, where it is missing, no rival.
pub fn install_loader_on_any_linux() -> Vec<Fix> {
    let titles = [
        (Distribution::Debian, "Debian, Ubuntu"),
        (Distribution::Fedora, "Fedora"),
        (Distribution::Arch, "Arch"),
    ];
    let mut fixes = Vec::new();
    for row in ROWS.iter().filter(|row| row.provides == Package::Loader) {
        if let Some((_, title)) = titles.iter().find(|(known, _)| *known == row.distribution) {
            let command = installer::command(
                row.distribution,
                "sudo ",
                row.name,
                row.source,
                Purpose::Add,
            );
            fixes.push(Fix::Command(format!("{command}  # {title}")));
        }
    }
    fixes
}

/// Whether the driver that the machine's release packages is known to serve this generation.
pub fn is_served_by_release(case: &Case, family: Family, generation: Generation) -> bool {
    Installer::of(case).is_some_and(|installer| {
        let mut rows = installer.rows();
        rows.any(|row| row.provides == Package::Driver(family) && row.gpus.contains(&generation))
    })
}

/// The version of the installed package that holds a driver, if there is one.
pub fn installed_version(case: &Case, family: Family) -> Option<Version> {
    let installed = case.host()?.packages.as_ref()?;
    let mut rows = ROWS
        .iter()
        .filter(|row| row.provides == Package::Driver(family));
    Version::parse(rows.find_map(|row| installed.get(row.name))?)
}

/// How to get the package that holds a library.
pub fn find_package_of(case: &Case, library: &str) -> Vec<Fix> {
    let file = file_name(library);
    let release = case.linux().and_then(Release::of);
    let command = match release.map(|release| release.distribution) {
        Some(Distribution::Debian | Distribution::Ubuntu) => {
            format!("apt-file search {}", shell(&format!("/{file}")))
        }
        Some(Distribution::Fedora) => format!("dnf provides {}", shell(&format!("*/{file}"))),
        Some(Distribution::Arch) => format!("pacman -F -- {}", shell(file)),
        None => return Vec::new(),
    };
    vec![Fix::advice("To find that package:"), Fix::Command(command)]
}

/// What to do instead, on a system where no package manager's command applies.
fn obstacle(case: &Case, package: Package) -> Option<Fix> {
    let host = case.host()?;
    let what = description(package);
    let advice = match host.system {
        System::Windows if package == Package::Driver(Family::Pocl) => {
            "On Windows, Intel's CPU runtime offers the processor to OpenCL.".into()
        }
        System::Windows => ON_WINDOWS.into(),
        System::MacOs => "OpenCL is part of macOS: update the system.".into(),
        _ if host.is_sandbox() => {
            format!("The sandbox does not see the host's packages. Its runtime must carry {what}.")
        }
        _ if host.container_engine == Some(ContainerEngine::Apptainer) => {
            format!("The image is read-only. Build it again with {what}.")
        }
        _ if host.is_immutable => format!(
            "This system is an image, which takes no packages in the usual way. Add {what} by its \
             own means, or use a container."
        ),
        _ => return None,
    };
    Some(Fix::Advice(advice))
}

/// For a package that has no row: what it is, and where to look for it.
fn describe(case: &Case, package: Package) -> Vec<Fix> {
    let what = description(package);
    let mut fixes = vec![Fix::Advice(format!(
        "Install {what}. No package for this system is known to clscope."
    ))];
    if let Some(search) = search_command(case) {
        let word = match package {
            Package::Driver(Family::Nvidia) | Package::NvidiaModprobe => "nvidia",
            _ => "opencl",
        };
        fixes.push(Fix::advice("To see what the system's sources have:"));
        fixes.push(Fix::Command(format!("{search} {word}")));
    }
    if package == Package::Driver(Family::Amd) && case.linux().is_some() {
        fixes.push(Fix::advice(ROCM_FROM_AMD));
    }
    fixes
}

fn search_command(case: &Case) -> Option<&'static str> {
    let ids = &case.linux()?.distribution;
    let (_, command) = SEARCHES
        .iter()
        .find(|(known, _)| ids.iter().any(|id| id == known))?;
    Some(command)
}

fn description(package: Package) -> &'static str {
    let row = DESCRIPTIONS.iter().find(|(known, _)| *known == package);
    row.map_or("the driver", |(_, description)| description)
}
