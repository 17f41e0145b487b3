//! clinfo's rows beyond one label for one query.

use crate::opencl::errors::{
    DEVICE_NOT_AVAILABLE, DEVICE_NOT_FOUND, INVALID_DEVICE_TYPE, INVALID_PLATFORM,
};
use crate::opencl::names::{self, Names};
use crate::report::Step;

/// Several queries on one human row, under the label that they share.
pub struct Merged {
    pub members: &'static [&'static str],
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// With this between the numbers, and this after them.
    Numbers(&'static str, &'static str),
    VectorWidths,
    AddressBits,
    NvidiaAddress,
}

macro_rules! merged {
    ($($shape:expr => $($member:ident)+;)*) => {
        &[$(Merged { members: &[$(concat!("CL_DEVICE_", stringify!($member))),+], shape: $shape }),*]
    };
}

pub static MERGED: &[Merged] = merged! {
    Shape::NvidiaAddress => PCI_BUS_ID_NV PCI_SLOT_ID_NV PCI_DOMAIN_ID_NV;
    Shape::Numbers(".", "") => COMPUTE_CAPABILITY_MAJOR_NV COMPUTE_CAPABILITY_MINOR_NV;
    Shape::Numbers(".", "") => GFXIP_MAJOR_AMD GFXIP_MINOR_AMD;
    Shape::VectorWidths => PREFERRED_VECTOR_WIDTH_CHAR NATIVE_VECTOR_WIDTH_CHAR;
    Shape::VectorWidths => PREFERRED_VECTOR_WIDTH_SHORT NATIVE_VECTOR_WIDTH_SHORT;
    Shape::VectorWidths => PREFERRED_VECTOR_WIDTH_INT NATIVE_VECTOR_WIDTH_INT;
    Shape::VectorWidths => PREFERRED_VECTOR_WIDTH_LONG NATIVE_VECTOR_WIDTH_LONG;
    Shape::VectorWidths => PREFERRED_VECTOR_WIDTH_HALF NATIVE_VECTOR_WIDTH_HALF;
    Shape::VectorWidths => PREFERRED_VECTOR_WIDTH_FLOAT NATIVE_VECTOR_WIDTH_FLOAT;
    Shape::VectorWidths => PREFERRED_VECTOR_WIDTH_DOUBLE NATIVE_VECTOR_WIDTH_DOUBLE;
    Shape::AddressBits => ADDRESS_BITS ENDIAN_LITTLE;
    Shape::Numbers("x", " pixels") => IMAGE2D_MAX_WIDTH IMAGE2D_MAX_HEIGHT;
    Shape::Numbers("x", " pixels") => PLANAR_YUV_MAX_WIDTH_INTEL PLANAR_YUV_MAX_HEIGHT_INTEL;
    Shape::Numbers("x", " pixels") => IMAGE3D_MAX_WIDTH IMAGE3D_MAX_HEIGHT IMAGE3D_MAX_DEPTH;
};

pub fn merged_row(query: &str) -> Option<&'static Merged> {
    MERGED.iter().find(|row| row.members.contains(&query))
}

pub const PARTITION_HEADING: &str = "Device Partition";
pub const VECTORS_HEADING: &str = "Preferred / native vector sizes";
pub const USM_HEADING: &str = "Unified Shared Memory (USM)";
pub const ATOMICS_HEADING: &str = "Preferred alignment for atomics";

/// A heading, the first query under it, and how many there are.
pub const HEADINGS: [(&str, &str, usize); 4] = [
    (PARTITION_HEADING, "CL_DEVICE_PARTITION_MAX_SUB_DEVICES", 5),
    (VECTORS_HEADING, "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR", 14),
    (USM_HEADING, "CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL", 5),
    (
        ATOMICS_HEADING,
        "CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT",
        3,
    ),
];

/// Stands under the host's queue properties, and says only that the device has the extension.
pub const LOCAL_THREAD_ROW: &str = "  Local thread execution (Intel)";

pub const PLATFORM_COUNT: &str = "Number of platforms";
pub const DEVICE_COUNT: &str = "Number of devices";
pub const OFFLINE_COUNT: &str = "Number of offline devices (AMD)";
pub const NULL_HEADING: &str = "NULL platform behavior";
pub const LOADER_HEADING: &str = "ICD loader properties";
pub const BUILD_LOG_HEADING: &str = "=== CL_PROGRAM_BUILD_LOG ===";

pub const NULL_RESULTS: [(i32, &str); 4] = [
    (INVALID_PLATFORM, "No platform"),
    (DEVICE_NOT_FOUND, "No devices found in platform"),
    (DEVICE_NOT_AVAILABLE, "No devices available in platform"),
    (INVALID_DEVICE_TYPE, "Invalid device type for platform"),
];

/// Intel's interoperation list is sets of values, each closed by 0.
pub fn is_grouped(names: &Names) -> bool {
    std::ptr::eq(names, &names::INTEROP)
}

/// Each step of the test kernel, with the line and the words of its placeholder.
pub const KERNEL_STEPS: [(Step, u32, &str); 5] = [
    (Step::CreateContext, 1950, "create context"),
    (Step::CreateProgram, 1952, "create program"),
    (Step::BuildProgram, 1954, "build program"),
    (Step::CreateKernel, 1980, "create kernel"),
    (Step::KernelInfo, 1983, "get kernel info"),
];

/// Scripts match clinfo's spelling, so it is kept.
const MISSPELLINGS: [(&str, &str); 5] = [
    ("Opaque Win32", "Opaqe Win32"),
    ("Controlled Failure", "Controlled Failurure"),
    ("CL_EGL_DISPLAY_KHR", "CL_EGL_DISPALY_KHR"),
    (OFFLINE_COUNT, "Number of offine devices (AMD)"),
    (
        "error: no devices in non-default platforms",
        "error: no devices in non-default plaforms",
    ),
];

pub fn as_clinfo_spells(text: &str) -> &str {
    MISSPELLINGS
        .iter()
        .find(|(right, _)| *right == text)
        .map_or(text, |(_, wrong)| wrong)
}
