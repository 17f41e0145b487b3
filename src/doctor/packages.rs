//! What to install, on the system at hand.

use super::Case;
use super::family::Family;
use crate::finding::Fix;
use crate::report::host::{Host, System};
use crate::text::escape::shell;
use crate::text::file_name;

/// Something that can be installed, whatever a distribution calls it.
#[derive(Clone, Copy, PartialEq)]
pub enum Package {
    Loader,
    /// The name `libOpenCL.so`.
    LoaderLink,
    NvidiaModprobe,
    Driver(Family),
}

/// A distribution, with those that are derived from it.
#[derive(Clone, Copy, PartialEq)]
enum Distribution {
    Debian,
    Fedora,
    Arch,
}

/// A package's names, in the order of `Distribution`.
#[rustfmt::skip]
const NAMES: [(Package, [&str; 3]); 9] = [
    (Package::Loader, ["ocl-icd-libopencl1", "ocl-icd", "ocl-icd"]),
    (Package::LoaderLink, ["ocl-icd-opencl-dev", "ocl-icd-devel", "ocl-icd"]),
    (Package::NvidiaModprobe, ["nvidia-modprobe", "xorg-x11-drv-nvidia-cuda", "nvidia-utils"]),
    (Package::Driver(Family::Nvidia), ["nvidia-opencl-icd", "xorg-x11-drv-nvidia-cuda", "opencl-nvidia"]),
    // Debian 12 and Ubuntu 24.04 have no ROCm OpenCL, and Mesa serves the same cards.
    (Package::Driver(Family::Amd), ["mesa-opencl-icd", "rocm-opencl", "rocm-opencl-runtime"]),
    (Package::Driver(Family::IntelGpu), ["intel-opencl-icd", "intel-compute-runtime", "intel-compute-runtime"]),
    (Package::Driver(Family::Rusticl), ["mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa"]),
    (Package::Driver(Family::Clover), ["mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa"]),
    (Package::Driver(Family::Pocl), ["pocl-opencl-icd", "pocl", "pocl"]),
];

const ON_WINDOWS: &str =
    "On Windows, install the GPU vendor's own display driver, which includes OpenCL.";

impl Distribution {
    const ALL: [Distribution; 3] = [
        Distribution::Debian,
        Distribution::Fedora,
        Distribution::Arch,
    ];

    fn of(host: &Host) -> Option<Distribution> {
        host.distribution.iter().find_map(|id| match id.as_str() {
            "debian" | "ubuntu" => Some(Distribution::Debian),
            "fedora" => Some(Distribution::Fedora),
            "arch" => Some(Distribution::Arch),
            _ => None,
        })
    }

    fn title(self) -> &'static str {
        match self {
            Distribution::Debian => "Debian, Ubuntu",
            Distribution::Fedora => "Fedora",
            Distribution::Arch => "Arch",
        }
    }

    fn install_command(self, names: &[&str; 3]) -> String {
        let installer = match self {
            Distribution::Debian => "apt install",
            Distribution::Fedora => "dnf install",
            Distribution::Arch => "pacman -S",
        };
        format!("sudo {installer} {}", names[self as usize])
    }
}

/// How to install a package. Where the system is not known, how to do it on each.
pub fn install(case: &Case, package: Package) -> Vec<Fix> {
    let Some((_, names)) = NAMES.iter().find(|(known, _)| *known == package) else {
        return Vec::new();
    };
    let Some(host) = case.host() else {
        let mut fixes = install_on_each(names);
        fixes.push(Fix::advice(ON_WINDOWS));
        return fixes;
    };
    match host.system {
        System::Windows => return vec![Fix::advice(ON_WINDOWS)],
        System::MacOs => return vec![Fix::advice("OpenCL is part of macOS: update the system.")],
        System::Linux | System::Other(_) => {}
    }
    let is_ubuntu = host.distribution.iter().any(|id| id == "ubuntu");
    if is_ubuntu && package == Package::Driver(Family::Nvidia) {
        return vec![install_nvidia_on_ubuntu(host)];
    }
    let Some(distribution) = Distribution::of(host) else {
        return install_on_each(names);
    };
    let mut fixes = vec![Fix::Command(distribution.install_command(names))];
    if distribution == Distribution::Debian && package == Package::Driver(Family::Amd) {
        let rocm = "For ROCm instead, use AMD's installer: amdgpu-install --usecase=opencl";
        fixes.push(Fix::advice(rocm));
    }
    fixes
}

fn install_on_each(names: &[&str; 3]) -> Vec<Fix> {
    let labelled = |distribution: Distribution| {
        let command = distribution.install_command(names);
        Fix::Command(format!("{command}  # {}", distribution.title()))
    };
    Distribution::ALL.map(labelled).into()
}

/// Ubuntu has a package for each series of the driver, and it must match the kernel's module.
fn install_nvidia_on_ubuntu(host: &Host) -> Fix {
    let Some(version) = &host.nvidia_module_version else {
        return Fix::Command("sudo ubuntu-drivers install".into());
    };
    let series = version.split('.').next().unwrap_or(version);
    let package = shell(&format!("libnvidia-compute-{series}"));
    Fix::Command(format!("sudo apt install {package}"))
}

/// The drivers for the GPUs that OpenCL lacks, or PoCL where there is no such GPU.
pub fn install_suitable_driver(case: &Case) -> Vec<Fix> {
    let gpus = case.unserved_gpus();
    let mut families: Vec<_> = gpus
        .iter()
        .filter_map(|gpu| Family::of_vendor(gpu.vendor))
        .collect();
    families.dedup();
    if families.is_empty() {
        families.push(Family::Pocl);
    }
    let mut fixes = Vec::new();
    for family in families {
        if case.is_registered(family) {
            let upgrade =
                "The driver is installed already. This upgrades it, if there is a newer one:";
            fixes.push(Fix::advice(upgrade));
        } else if family == Family::Pocl {
            let choice = "Install the GPU vendor's OpenCL driver or, to use the CPU, PoCL:";
            fixes.push(Fix::advice(choice));
        }
        fixes.extend(install(case, Package::Driver(family)));
    }
    fixes
}

/// The command that says which package holds a library.
pub fn find_package_of(case: &Case, library: &str) -> Fix {
    let file = file_name(library);
    Fix::Command(match case.host().and_then(Distribution::of) {
        Some(Distribution::Fedora) => format!("dnf provides {}", shell(&format!("*/{file}"))),
        Some(Distribution::Arch) => format!("pacman -F -- {}", shell(file)),
        Some(Distribution::Debian) | None => {
            format!("apt-file search {}", shell(&format!("/{file}")))
        }
    })
}
