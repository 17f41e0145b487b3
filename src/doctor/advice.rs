//! Commands that several rules suggest, for the distribution at hand.

use super::Case;
use super::family::{Family, file_name};
use crate::finding::Fix;
use crate::host::SYSTEM_VENDORS;
use crate::report::Setting;
use crate::report::host::System;
use crate::text::escape::shell;

#[derive(Clone, Copy, PartialEq)]
pub enum Package {
    Loader,
    LoaderLink,
    NvidiaModprobe,
    Driver(Family),
}

const SYSTEMS: [(&str, &str, &str); 3] = [
    ("debian", "Debian, Ubuntu", "sudo apt install"),
    ("fedora", "Fedora", "sudo dnf install"),
    ("arch", "Arch", "sudo pacman -S"),
];

/// In the order of `SYSTEMS`.
const PACKAGES: [(Package, [&str; 3]); 9] = [
    (
        Package::Loader,
        ["ocl-icd-libopencl1", "ocl-icd", "ocl-icd"],
    ),
    (
        Package::LoaderLink,
        ["ocl-icd-opencl-dev", "ocl-icd-devel", "ocl-icd"],
    ),
    (
        Package::NvidiaModprobe,
        [
            "nvidia-modprobe",
            "xorg-x11-drv-nvidia-cuda",
            "nvidia-utils",
        ],
    ),
    (
        Package::Driver(Family::Nvidia),
        [
            "nvidia-opencl-icd",
            "xorg-x11-drv-nvidia-cuda",
            "opencl-nvidia",
        ],
    ),
    // Debian 12 and Ubuntu 24.04 have no ROCm OpenCL, and Mesa serves the same cards.
    (
        Package::Driver(Family::Amd),
        ["mesa-opencl-icd", "rocm-opencl", "rocm-opencl-runtime"],
    ),
    (
        Package::Driver(Family::IntelGpu),
        [
            "intel-opencl-icd",
            "intel-compute-runtime",
            "intel-compute-runtime",
        ],
    ),
    (
        Package::Driver(Family::Rusticl),
        ["mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa"],
    ),
    (
        Package::Driver(Family::Clover),
        ["mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa"],
    ),
    (
        Package::Driver(Family::Pocl),
        ["pocl-opencl-icd", "pocl", "pocl"],
    ),
];

fn system_of(case: &Case) -> Option<usize> {
    let known = |id: &String| {
        SYSTEMS
            .iter()
            .position(|(name, ..)| name == id || (*name == "debian" && id == "ubuntu"))
    };
    case.host()?.distribution.iter().find_map(known)
}

pub fn install(case: &Case, package: Package) -> Vec<Fix> {
    let Some((_, names)) = PACKAGES.iter().find(|(known, _)| *known == package) else {
        return Vec::new();
    };
    let on_windows = Fix::Advice(
        "On Windows, install the GPU vendor's own display driver, which includes OpenCL.".into(),
    );
    match (case.host(), system_of(case)) {
        (Some(host), _) if host.system == System::Windows => vec![on_windows],
        (Some(host), _) if host.system == System::MacOs => {
            vec![Fix::Advice(
                "OpenCL is part of macOS: update the system.".into(),
            )]
        }
        (Some(host), _)
            if package == Package::Driver(Family::Nvidia)
                && host.distribution.iter().any(|id| id == "ubuntu") =>
        {
            let series = host
                .nvidia_module_version
                .as_deref()
                .and_then(|version| version.split('.').next());
            vec![match series {
                Some(series) => Fix::Command(format!(
                    "sudo apt install {}",
                    shell(&format!("libnvidia-compute-{series}"))
                )),
                None => Fix::Command("sudo ubuntu-drivers install".into()),
            }]
        }
        (_, Some(system)) => {
            let alternative = (system == 0 && package == Package::Driver(Family::Amd)).then(|| {
                Fix::Advice(
                    "For ROCm instead, use AMD's installer: amdgpu-install --usecase=opencl".into(),
                )
            });
            std::iter::once(Fix::Command(format!(
                "{} {}",
                SYSTEMS[system].2, names[system]
            )))
            .chain(alternative)
            .collect()
        }
        (host, None) => {
            let each = SYSTEMS
                .iter()
                .zip(names)
                .map(|((_, title, command), name)| {
                    Fix::Command(format!("{command} {name}  # {title}"))
                });
            each.chain(host.is_none().then_some(on_windows)).collect()
        }
    }
}

/// The drivers for the GPUs on the bus, or PoCL where there is none. What is installed is not suggested as new.
pub fn install_suitable_driver(case: &Case) -> Vec<Fix> {
    let mut families: Vec<_> = case
        .unserved_gpus()
        .iter()
        .filter_map(|gpu| Family::of_vendor(gpu.vendor))
        .collect();
    families.dedup();
    let advice = |family: Family, introduction: Option<&str>| {
        let lead = if case.is_registered(family) {
            Some("The driver is installed already. This upgrades it, if there is a newer one:")
        } else {
            introduction
        };
        lead.map(|text| Fix::Advice(text.into()))
            .into_iter()
            .chain(install(case, Package::Driver(family)))
            .collect::<Vec<_>>()
    };
    match families.is_empty() {
        true => advice(
            Family::Pocl,
            Some("Install the GPU vendor's OpenCL driver or, to use the CPU, PoCL:"),
        ),
        false => families
            .into_iter()
            .flat_map(|family| advice(family, None))
            .collect(),
    }
}

pub fn find_package_of(case: &Case, library: &str) -> Fix {
    let pattern = shell(&format!("/{}", file_name(library)));
    match system_of(case) {
        Some(1) => Fix::Command(format!(
            "dnf provides {}",
            shell(&format!("*/{}", file_name(library)))
        )),
        Some(2) => Fix::Command(format!("pacman -F -- {}", shell(file_name(library)))),
        _ => Fix::Command(format!("apt-file search {pattern}")),
    }
}

/// Takes a driver out of the loader's sight, reversibly.
pub fn disable(source: &str) -> Fix {
    match source.to_lowercase().ends_with(".icd") {
        true => Fix::Command(format!(
            "sudo mv -- {} {}",
            shell(source),
            shell(&format!("{source}.disabled"))
        )),
        false => Fix::Advice(format!("Remove it from {source}.")),
    }
}

pub fn write_icd(file: &str, library: &str) -> Fix {
    Fix::Command(format!(
        "printf '%s\\n' {} | sudo tee -- {}",
        shell(library),
        shell(file)
    ))
}

pub fn register(name: &str, library: &str) -> [Fix; 2] {
    [
        Fix::Command(format!("sudo mkdir -p {SYSTEM_VENDORS}")),
        write_icd(&format!("{SYSTEM_VENDORS}/{name}.icd"), library),
    ]
}

/// The commands for a setting's variables, and what trying it gave.
pub fn apply(case: &Case, setting: &Setting) -> Vec<Fix> {
    let command = |(name, value): (&String, &Option<String>)| match value.as_deref() {
        Some(Setting::FRESH_FOLDER) => {
            Fix::Command(format!("export {name}={}", Setting::FRESH_FOLDER))
        }
        Some(value) => Fix::Command(format!("export {}={}", shell(name), shell(value))),
        None => Fix::Command(format!("unset {}", shell(name))),
    };
    setting
        .variables
        .iter()
        .map(command)
        .chain(case.checked(setting))
        .collect()
}

/// Both cures for a driver that is in the way: for one run, and for good.
pub fn hide(case: &Case, source: &str) -> Vec<Fix> {
    let lines = [
        Fix::Advice("For one run, without root:".into()),
        Fix::Command("clscope run -- PROGRAM".into()),
        Fix::Advice("For good:".into()),
        disable(source),
    ];
    let is_known = case.registered().iter().any(|found| found.source == source);
    lines
        .into_iter()
        .chain(
            is_known
                .then(|| case.checked(&case.with_drivers(&[source], &[])))
                .flatten(),
        )
        .collect()
}

/// `clscope run` exists only on Linux. Each such command goes, with the line that leads up to it.
pub fn drop_run_commands(fix: &mut Vec<Fix>) {
    while let Some(at) = fix.iter().position(
        |line| matches!(line, Fix::Command(command) if command.starts_with("clscope run ")),
    ) {
        fix.drain(at.saturating_sub(1)..=at);
    }
}
