//! Which vendor's driver a library, a platform or a GPU belongs with.

use crate::report::host::{AMD, INTEL, NVIDIA};
use crate::report::{NumberedDevice, Platform};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Nvidia,
    Amd,
    IntelGpu,
    IntelCpu,
    Rusticl,
    Clover,
    Pocl,
    Mali,
    Other,
}

/// Parts of library names, the start of the platform's name, and the PCI vendors served.
const FAMILIES: [(Family, &[&str], &str, &[u16]); 8] = [
    (
        Family::Nvidia,
        &["libnvidia-opencl", "nvopencl"],
        "NVIDIA",
        &[NVIDIA],
    ),
    (Family::Amd, &["amdocl"], "AMD Accelerated", &[AMD]),
    (
        Family::IntelGpu,
        &["igdrcl", "beignet"],
        "Intel(R) OpenCL",
        &[INTEL],
    ),
    (Family::IntelCpu, &["intelocl"], "Intel(R) FPGA", &[]),
    (
        Family::Rusticl,
        &["libRusticlOpenCL"],
        "rusticl",
        &[AMD, INTEL],
    ),
    (Family::Clover, &["libMesaOpenCL"], "Clover", &[AMD]),
    (Family::Pocl, &["pocl"], "Portable Computing Language", &[]),
    (Family::Mali, &["libmali"], "ARM Platform", &[]),
];

const VENDORS: [(u16, &str, Family); 3] = [
    (NVIDIA, "NVIDIA", Family::Nvidia),
    (AMD, "AMD", Family::Amd),
    (INTEL, "Intel", Family::IntelGpu),
];

/// Variables that choose among a driver's devices.
pub const DEVICE_FILTERS: [(&str, Family); 5] = [
    ("CUDA_VISIBLE_DEVICES", Family::Nvidia),
    ("ROCR_VISIBLE_DEVICES", Family::Amd),
    ("GPU_DEVICE_ORDINAL", Family::Amd),
    ("ZE_AFFINITY_MASK", Family::IntelGpu),
    ("POCL_DEVICES", Family::Pocl),
];

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Family {
    pub fn of_library(library: &str) -> Family {
        FAMILIES
            .iter()
            .find(|(_, parts, ..)| parts.iter().any(|part| file_name(library).contains(part)))
            .map_or(Family::Other, |row| row.0)
    }

    pub fn of_platform(platform: &Platform) -> Family {
        let by_name = FAMILIES
            .iter()
            .find(|(_, _, start, _)| platform.title().starts_with(start))
            .map(|row| row.0);
        let by_library = platform
            .library
            .as_deref()
            .map(Family::of_library)
            .filter(|family| *family != Family::Other);
        by_library.or(by_name).unwrap_or(Family::Other)
    }

    /// The vendor's own runtime.
    pub fn of_vendor(vendor: u16) -> Option<Family> {
        VENDORS.iter().find(|row| row.0 == vendor).map(|row| row.2)
    }

    pub fn vendors(self) -> &'static [u16] {
        FAMILIES
            .iter()
            .find(|row| row.0 == self)
            .map_or(&[], |row| row.3)
    }

    /// For `Finding::about`: the vendors whose GPUs it serves, or its own name.
    pub fn topics(self) -> Vec<&'static str> {
        let own = FAMILIES
            .iter()
            .find(|row| row.0 == self)
            .map_or("other", |row| row.2);
        self.vendors()
            .iter()
            .map(|vendor| vendor_name(*vendor))
            .chain([own])
            .collect()
    }
}

pub fn vendor_name(vendor: u16) -> &'static str {
    VENDORS
        .iter()
        .find(|row| row.0 == vendor)
        .map_or("other", |row| row.1)
}

pub fn known_vendors() -> impl Iterator<Item = u16> {
    VENDORS.iter().map(|row| row.0)
}

/// The PCI vendor of a device that is, or may be, a GPU.
pub fn gpu_vendor(placed: &NumberedDevice) -> Option<u16> {
    if placed.answers.mentions("CL_DEVICE_TYPE") && !placed.answers.is_gpu() {
        return None;
    }
    let by_id = known_vendors()
        .find(|vendor| placed.answers.number("CL_DEVICE_VENDOR_ID") == Some(u64::from(*vendor)));
    let texts = [
        placed.answers.text("CL_DEVICE_VENDOR"),
        placed.name(),
        Some(placed.platform.title()),
    ];
    let by_name = |text: &str| {
        known_vendors().find(|vendor| {
            text.contains(vendor_name(*vendor))
                || (*vendor == AMD && text.starts_with("Advanced Micro"))
        })
    };
    by_id.or_else(|| texts.into_iter().flatten().find_map(by_name))
}
