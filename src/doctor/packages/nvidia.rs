//! Where NVIDIA's OpenCL library must come from.
//!
//! It works only with the kernel driver of its own version, and a package of another flavour
//! replaces that driver. So the driver that is installed decides, and not the GPU.

use std::collections::BTreeSet;

use super::installer::{Installer, Purpose};
use super::system::Distribution;
use super::table::{NVIDIA_FLAVOURS, Row, Source, UBUNTU_NVIDIA_INSTALLER};
use super::{Package, describe, obstacle};
use crate::doctor::family::{Family, Generation};
use crate::doctor::{Case, advice};
use crate::finding::Fix;
use crate::report::host::{Gpu, Host, Isolation, NVIDIA};

const LIBRARY: Package = Package::Driver(Family::Nvidia);

pub fn install_library(case: &Case, purpose: Purpose) -> Vec<Fix> {
    if let Some(fixes) = library_from_outside(case) {
        return fixes;
    }
    if let Some(obstacle) = obstacle(case, LIBRARY) {
        return vec![obstacle];
    }
    let Some(installer) = Installer::of(case) else {
        return describe(case, LIBRARY);
    };
    let row = installer.row_of(LIBRARY);
    if let Some(name) = package_of_installed_flavour(&installer) {
        let is_installed = installer
            .installed()
            .is_some_and(|packages| packages.contains_key(&name));
        let purpose = if is_installed {
            Purpose::Repair
        } else {
            purpose
        };
        // The kernel driver came from the same source, so that is switched on.
        return installer.offer(&name, Source::Main, purpose);
    }
    if has_kernel_driver(&installer) {
        return match_unknown_driver(&installer, row);
    }
    match row {
        Some(row) if serves_every_gpu(case, row) => installer.offer(row.name, row.source, purpose),
        None if is_ubuntu_without_driver(&installer) => {
            vec![advice::as_root(case, UBUNTU_NVIDIA_INSTALLER)]
        }
        _ => describe(case, LIBRARY),
    }
}

/// Where the kernel is not the system's own, nor are NVIDIA's libraries.
pub fn library_from_outside(case: &Case) -> Option<Vec<Fix>> {
    let host = case.linux()?;
    if host.runs_in(Isolation::Wsl) {
        return Some(vec![Fix::advice(
            "Install no NVIDIA driver inside WSL: it would hide the libraries that Windows \
             provides.",
        )]);
    }
    if !host.is_container() {
        return None;
    }
    let mut fixes = vec![Fix::advice(
        "Install no NVIDIA driver inside a container. Its libraries must match the host's kernel, \
         so NVIDIA's container toolkit mounts the host's, given the capability `compute`.",
    )];
    if let Some(capabilities) = capabilities_without_compute(host) {
        fixes.push(Fix::Advice(format!(
            "This container lacks that: it has NVIDIA_DRIVER_CAPABILITIES={capabilities}."
        )));
    }
    fixes.extend(advice::container::pass_gpus(host, NVIDIA, None));
    Some(fixes)
}

/// An empty value stands for the default, which has `compute`.
fn capabilities_without_compute(host: &Host) -> Option<&str> {
    let value = host.variable("NVIDIA_DRIVER_CAPABILITIES")?;
    let mut capabilities = value.split(',').map(str::trim);
    let has_compute = capabilities.any(|name| name == "compute" || name == "all");
    (!value.is_empty() && !has_compute).then_some(value)
}

/// `None` unless the packages of the running driver point to exactly one.
fn package_of_installed_flavour(installer: &Installer) -> Option<String> {
    let running = installer.host.nvidia_module_version.as_deref().map(series);
    let mut candidates = BTreeSet::new();
    for (name, version) in installer.installed()? {
        for (distribution, driver, library) in NVIDIA_FLAVOURS {
            let Some(flavour) = flavour_in(name, driver) else {
                continue;
            };
            // An upgrade leaves empty packages behind, with an old name and the new version.
            let is_running = running.is_none_or(|running| {
                let agrees = |text| ["", running].contains(&series(text));
                agrees(flavour) && agrees(version)
            });
            if distribution == installer.release.distribution && is_running {
                candidates.insert(library.replace('*', flavour));
            }
        }
    }
    let only = candidates.pop_first();
    only.filter(|_| candidates.is_empty())
}

/// What the pattern's `*` stands for in the name. It is empty for a pattern without one.
pub fn flavour_in<'a>(name: &'a str, pattern: &str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
        None => (name == pattern).then_some(""),
    }
}

/// `535` from `535.183.01` or `535-server`.
fn series(text: &str) -> &str {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    numbers.next().unwrap_or_default()
}

fn has_kernel_driver(installer: &Installer) -> bool {
    let mut names = installer.installed().into_iter().flat_map(|all| all.keys());
    installer.host.nvidia_module_version.is_some()
        || names.any(|name| name.contains("nvidia") && !name.contains("libopencl"))
}

/// A driver is there, and nothing tells which package goes with it.
fn match_unknown_driver(installer: &Installer, row: Option<&Row>) -> Vec<Fix> {
    let mut fixes = vec![Fix::advice(
        "Take NVIDIA's OpenCL library from where its kernel driver came, in the same version and \
         flavour: any other replaces that driver. If NVIDIA's own installer was used, run it \
         again.",
    )];
    if let Some(row) = row {
        let name = row.name;
        let place = match row.source {
            Source::Component(place) | Source::ThirdParty(place) => format!(", in {place}"),
            Source::Main | Source::Backports(_) => String::new(),
        };
        fixes.push(Fix::Advice(format!(
            "For the distribution's usual flavour, the package is {name}{place}."
        )));
    }
    fixes.push(Fix::advice("To see what is installed:"));
    let command = match installer.release.distribution {
        Distribution::Debian | Distribution::Ubuntu => "dpkg -l | grep nvidia",
        Distribution::Fedora => "rpm -qa | grep nvidia",
        Distribution::Arch => "pacman -Q | grep nvidia",
    };
    fixes.push(Fix::Command(command.into()));
    fixes
}

fn serves_every_gpu(case: &Case, row: &Row) -> bool {
    let mut generations = case
        .gpus_on_bus(NVIDIA)
        .into_iter()
        .filter_map(Generation::of);
    generations.all(|generation| row.gpus.contains(&generation))
}

/// Derived distributions have drivers of their own.
fn is_ubuntu_without_driver(installer: &Installer) -> bool {
    let host = installer.host;
    let runs_on_nvidia = |gpu: &Gpu| gpu.kernel_driver.as_deref() == Some("nvidia");
    host.distribution.first().is_some_and(|id| id == "ubuntu")
        && installer.installed().is_some()
        && !host.gpus().iter().any(runs_on_nvidia)
}
