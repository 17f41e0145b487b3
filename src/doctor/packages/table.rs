//! Every package that `doctor` names: where it exists, which GPUs it serves, and what it displaces.
//!
//! This file is only data. `apt_test.rs` holds the Debian rows to apt's own lists.

use std::ops::RangeInclusive;

use Package::*;
use Releases::*;
use Source::*;

use super::Package;
use super::system::Distribution::{self, *};
use crate::doctor::family::Family::{Amd, Clover, IntelGpu, Nvidia, Pocl, Rusticl};
use crate::doctor::family::Generation::{self, *};

/// One fact: in these releases, the package of this name provides this, for these GPUs.
pub struct Row {
    pub distribution: Distribution,
    pub releases: Releases,
    pub provides: Package,
    pub name: &'static str,
    pub source: Source,
    pub gpus: &'static [Generation],
}

pub enum Releases {
    /// Also those that are not known.
    All,
    Only(RangeInclusive<u32>),
}

/// Where the package manager finds a package.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// In what a default installation reads.
    Main,
    /// In this part of the distribution's archive.
    Component(&'static str),
    /// In this suite, from which apt takes nothing unless it is told to.
    Backports(&'static str),
    /// In somebody else's repository.
    ThirdParty(&'static str),
}

const NO_GPU: &[Generation] = &[];
const CLOVER_GPUS: &[Generation] = &[Evergreen, EarlyGcn, Polaris, Vega];
const RADEONSI_GPUS: &[Generation] = &[EarlyGcn, Polaris, Vega, Navi, LaterAmd];
const ROCM_GPUS: &[Generation] = &[Vega, Navi, LaterAmd, EarlyInstinct, LaterInstinct];
const IRIS_GPUS: &[Generation] = &[BroadwellToIceLake, TigerLake, MeteorLake, Battlemage];
/// Those of Intel's runtime from release 24.35 on.
const CURRENT_INTEL: &[Generation] = &[TigerLake, MeteorLake, Battlemage];
/// Those of NVIDIA's driver from series 590 on.
const CURRENT_NVIDIA: &[Generation] = &[TuringToAda, Blackwell];

/// Where several rows serve a GPU, the first is the best.
#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    row(Debian, All,           Loader,           "ocl-icd-libopencl1", Main, NO_GPU),
    row(Debian, All,           OclIcdLink,       "ocl-icd-opencl-dev", Main, NO_GPU),
    row(Debian, All,           NvidiaModprobe,   "nvidia-modprobe", Component("contrib"), NO_GPU),
    row(Debian, All,           Driver(Pocl),     "pocl-opencl-icd", Main, NO_GPU),
    row(Debian, All,           Driver(Nvidia),   "nvidia-opencl-icd", Component("non-free"), &[MaxwellToVolta, TuringToAda]),
    row(Debian, Only(12..=12), Driver(IntelGpu), "intel-opencl-icd", Main, &[BroadwellToIceLake, TigerLake]),
    row(Debian, Only(14..=14), Driver(IntelGpu), "intel-opencl-icd", Main, CURRENT_INTEL),
    row(Debian, Only(13..=14), Driver(Amd),      "rocm-opencl-icd", Main, &[Vega, Navi, EarlyInstinct]),
    // Debian 12's own rusticl is built without radeonsi.
    row(Debian, Only(12..=12), Driver(Clover),   "mesa-opencl-icd", Main, CLOVER_GPUS),
    row(Debian, Only(12..=12), Driver(Rusticl),  "mesa-opencl-icd", Main, &[BroadwellToIceLake, TigerLake]),
    row(Debian, Only(12..=12), Driver(Rusticl),  "mesa-opencl-icd", Backports("bookworm-backports"), RADEONSI_GPUS),
    row(Debian, Only(12..=12), Driver(Rusticl),  "mesa-opencl-icd", Backports("bookworm-backports"), &[MeteorLake, Battlemage]),
    row(Debian, Only(13..=14), Driver(Rusticl),  "mesa-opencl-icd", Main, IRIS_GPUS),
    row(Debian, All,           Driver(Rusticl),  "mesa-opencl-icd", Main, RADEONSI_GPUS),
    row(Debian, Only(13..=13), Driver(Clover),   "mesa-opencl-icd", Main, &[Evergreen]),

    row(Ubuntu, All,               Loader,           "ocl-icd-libopencl1", Main, NO_GPU),
    row(Ubuntu, All,               OclIcdLink,       "ocl-icd-opencl-dev", Main, NO_GPU),
    row(Ubuntu, All,               NvidiaModprobe,   "nvidia-modprobe", Component("multiverse"), NO_GPU),
    row(Ubuntu, All,               Driver(Pocl),     "pocl-opencl-icd", Main, NO_GPU),
    row(Ubuntu, Only(2004..=2404), Driver(IntelGpu), "intel-opencl-icd", Main, &[BroadwellToIceLake]),
    row(Ubuntu, Only(2204..=2510), Driver(IntelGpu), "intel-opencl-icd", Main, &[TigerLake]),
    row(Ubuntu, Only(2404..=2510), Driver(IntelGpu), "intel-opencl-icd", Main, &[MeteorLake]),
    row(Ubuntu, Only(2004..=2204), Driver(Clover),   "mesa-opencl-icd", Main, CLOVER_GPUS),
    row(Ubuntu, Only(2404..=2604), Driver(Rusticl),  "mesa-opencl-icd", Main, IRIS_GPUS),
    row(Ubuntu, Only(2404..=2604), Driver(Rusticl),  "mesa-opencl-icd", Main, RADEONSI_GPUS),

    row(Fedora, All, Loader,           "ocl-icd", Main, NO_GPU),
    row(Fedora, All, OclIcdLink,       "ocl-icd-devel", Main, NO_GPU),
    row(Fedora, All, KhronosLink,      "OpenCL-ICD-Loader-devel", Main, NO_GPU),
    row(Fedora, All, Driver(Pocl),     "pocl", Main, NO_GPU),
    row(Fedora, All, Driver(Nvidia),   "xorg-x11-drv-nvidia-cuda", ThirdParty("RPM Fusion"), CURRENT_NVIDIA),
    row(Fedora, All, Driver(Amd),      "rocm-opencl", Main, ROCM_GPUS),
    row(Fedora, All, Driver(IntelGpu), "intel-compute-runtime", Main, CURRENT_INTEL),
    row(Fedora, All, Driver(Rusticl),  "mesa-libOpenCL", Main, RADEONSI_GPUS),
    row(Fedora, All, Driver(Rusticl),  "mesa-libOpenCL", Main, IRIS_GPUS),

    row(Arch, All, Loader,           "ocl-icd", Main, NO_GPU),
    row(Arch, All, OclIcdLink,       "ocl-icd", Main, NO_GPU),
    row(Arch, All, Driver(Pocl),     "pocl", Main, NO_GPU),
    row(Arch, All, Driver(Nvidia),   "opencl-nvidia", Main, CURRENT_NVIDIA),
    row(Arch, All, Driver(Amd),      "rocm-opencl-runtime", Main, ROCM_GPUS),
    row(Arch, All, Driver(IntelGpu), "intel-compute-runtime", Main, CURRENT_INTEL),
    row(Arch, All, Driver(Rusticl),  "opencl-mesa", Main, RADEONSI_GPUS),
    row(Arch, All, Driver(Rusticl),  "opencl-mesa", Main, IRIS_GPUS),
];

/// Packages that cannot be installed together, so that installing either removes the other.
pub const RIVALS: [[&str; 2]; 5] = [
    ["rocm-opencl-icd", "mesa-opencl-icd"],
    ["rocm-opencl-icd", "pocl-opencl-icd"],
    ["ocl-icd-libopencl1", "nvidia-libopencl1"],
    ["ocl-icd-libopencl1", "khronos-opencl-icd-libopencl1"],
    ["ocl-icd-opencl-dev", "khronos-opencl-icd-loader-dev"],
];

/// A package of NVIDIA's driver, and the package of the OpenCL library of the same flavour. What
/// `*` stands for in the first, such as `535-server`, it stands for in the second.
#[rustfmt::skip]
pub const NVIDIA_FLAVOURS: [(Distribution, &str, &str); 8] = [
    (Debian, "nvidia-kernel-support",          "nvidia-opencl-icd"),
    (Debian, "nvidia-open-kernel-support",     "nvidia-opencl-icd"),
    (Debian, "nvidia-tesla-*-kernel-support",  "nvidia-tesla-*-opencl-icd"),
    (Debian, "nvidia-legacy-*-kernel-support", "nvidia-legacy-*-opencl-icd"),
    (Ubuntu, "nvidia-kernel-common-*",         "libnvidia-compute-*"),
    (Ubuntu, "nvidia-utils-*",                 "libnvidia-compute-*"),
    (Ubuntu, "libnvidia-compute-*",            "libnvidia-compute-*"),
    (Arch,   "nvidia-utils",                   "opencl-nvidia"),
];

/// Parts of the file names of older drivers, which their family's packages do not hold.
pub const OLDER_LIBRARIES: [&str; 3] = ["beignet", "igdrcl_legacy", "amdocl-orca"];

/// Chooses and installs NVIDIA's whole driver on Ubuntu, in place of any other.
pub const UBUNTU_NVIDIA_INSTALLER: &str = "ubuntu-drivers install";

/// What to say where no row applies.
#[rustfmt::skip]
pub const DESCRIPTIONS: [(Package, &str); 10] = [
    (Loader,           "an OpenCL loader, such as ocl-icd"),
    (OclIcdLink,       "the development files of the loader that you have"),
    (KhronosLink,      "the development files of the loader that you have"),
    (NvidiaModprobe,   "nvidia-modprobe, which is part of NVIDIA's driver"),
    (Driver(Nvidia),   "NVIDIA's driver in a series that supports the GPU, with its OpenCL library"),
    (Driver(Amd),      "AMD's ROCm OpenCL runtime"),
    (Driver(IntelGpu), "Intel's compute runtime"),
    (Driver(Rusticl),  "the OpenCL driver of a current Mesa, rusticl"),
    (Driver(Clover),   "Mesa's OpenCL, which from release 25.2 on has rusticl in place of Clover"),
    (Driver(Pocl),     "PoCL"),
];

/// How to search a system's packages, by an id that its `os-release` has. These only look.
#[rustfmt::skip]
pub const SEARCHES: [(&str, &str); 7] = [
    ("debian", "apt search --names-only"),
    ("ubuntu", "apt search --names-only"),
    ("fedora", "dnf search"),
    ("rhel",   "dnf search"),
    ("arch",   "pacman -Ss"),
    ("suse",   "zypper search"),
    ("alpine", "apk search"),
];

// Packages that no row can offer, since they are not the system's or cannot be vouched for.

pub const INTEL_LEGACY_RUNTIME: &str = "Intel's legacy runtime, which is intel-opencl-icd-legacy1 \
    among Intel's own downloads and intel-opencl-icd-legacy in Debian unstable";
pub const ROCM_FROM_AMD: &str = "AMD's own installer, amdgpu-install, has ROCm's OpenCL as its \
    use case `opencl`, for the GPUs and systems that AMD supports. It may replace the \
    distribution's kernel driver and ROCm packages.";
pub const CONDA_SYSTEM_DRIVERS: &str = "ocl-icd-system";
pub const CONDA_APPLE_WRAPPER: &str = "ocl_icd_wrapper_apple";

const fn row(
    distribution: Distribution,
    releases: Releases,
    provides: Package,
    name: &'static str,
    source: Source,
    gpus: &'static [Generation],
) -> Row {
    Row {
        distribution,
        releases,
        provides,
        name,
        source,
        gpus,
    }
}
