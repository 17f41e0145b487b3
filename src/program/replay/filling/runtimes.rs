//! The OpenCL drivers, how each is recognised, and how it words its names and versions.

use super::makers::{self, Maker};
use crate::opencl::Version;
use crate::opencl::names::{ACCELERATOR, CPU, GPU};
use crate::opencl::queries::*;
use crate::report::Platform;

/// One driver. In its texts, `{}` stands for the number of its release.
pub struct Runtime {
    /// Its platform's name or vendor, or one of its version texts, holds one of these.
    pub marks: &'static [&'static str],
    pub name: &'static str,
    pub vendor: &'static str,
    pub icd_suffix: &'static str,
    /// The newest that its devices have, and the usual one.
    pub version: Version,
    /// What follows `OpenCL 3.0 ` in the platform's version, and in a device's.
    pub platform_version: &'static str,
    pub device_version: &'static str,
    pub driver_version: &'static str,
    /// One that today's programs accept.
    pub usual_release: &'static str,
    /// Whom it names as the vendor of every device, if it serves only one's.
    pub maker: Option<&'static Maker>,
    /// The type of a device whose name does not tell.
    pub usual_type: u64,
}

/// For a driver that is none of those below.
pub const OTHER: Runtime = Runtime {
    marks: &[],
    name: "Unnamed platform",
    vendor: "Unknown vendor",
    icd_suffix: "REPLAY",
    version: Version(1, 2),
    platform_version: "",
    device_version: "",
    driver_version: "{}",
    usual_release: "1.0",
    maker: None,
    usual_type: GPU,
};

const INTEL_GPU: Runtime = Runtime {
    marks: &["Intel", " NEO"],
    name: "Intel(R) OpenCL Graphics",
    vendor: "Intel(R) Corporation",
    icd_suffix: "INTEL",
    version: Version(3, 0),
    device_version: "NEO",
    usual_release: "24.35.30872",
    maker: Some(&makers::INTEL),
    ..OTHER
};

/// Its platform cannot be told from that of Intel's GPUs, so only a device is recognised as its.
const INTEL_CPU: Runtime = Runtime {
    name: "Intel(R) OpenCL",
    device_version: "(Build 0)",
    usual_release: "2024.18.7.0.11_160000",
    usual_type: CPU,
    ..INTEL_GPU
};

/// The first row that fits decides.
#[rustfmt::skip]
const RUNTIMES: &[Runtime] = &[
    Runtime {
        marks: &["Portable Computing Language", "pocl", "PoCL"],
        name: "Portable Computing Language", vendor: "The pocl project", icd_suffix: "POCL",
        version: Version(3, 0), usual_release: "5.0", usual_type: CPU,
        platform_version: "PoCL {} Linux, Release, RELOC, LLVM 16.0.6, SLEEF", device_version: "PoCL",
        ..OTHER
    },
    Runtime {
        marks: &["rusticl", "Mesa/X.org"],
        name: "rusticl", vendor: "Mesa/X.org", icd_suffix: "MESA",
        version: Version(3, 0), usual_release: "24.2.8",
        ..OTHER
    },
    Runtime {
        marks: &["Clover", "Mesa"],
        name: "Clover", vendor: "Mesa", icd_suffix: "MESA",
        version: Version(1, 1), usual_release: "22.3.6",
        platform_version: "Mesa {}", device_version: "Mesa {}",
        ..OTHER
    },
    Runtime {
        marks: &["NVIDIA", "CUDA"],
        name: "NVIDIA CUDA", vendor: "NVIDIA Corporation", icd_suffix: "NV",
        version: Version(3, 0), usual_release: "570.86.15", maker: Some(&makers::NVIDIA),
        // The number here is not the driver's but CUDA's. `versions` has the table between them.
        platform_version: "CUDA {}", device_version: "CUDA",
        ..OTHER
    },
    Runtime {
        marks: &["AMD Accelerated", "AMD-APP", "Advanced Micro Devices", "(HSA", "(PAL"],
        name: "AMD Accelerated Parallel Processing", vendor: "Advanced Micro Devices, Inc.", icd_suffix: "AMD",
        version: Version(2, 0), usual_release: "3625.0", maker: Some(&makers::AMD),
        platform_version: "AMD-APP ({})", device_version: "AMD-APP ({})", driver_version: "{} (HSA1.1,LC)",
        ..OTHER
    },
    Runtime {
        marks: &["Intel Gen OCL", "beignet"],
        name: "Intel Gen OCL Driver", vendor: "Intel", icd_suffix: "Intel",
        usual_release: "1.3", maker: Some(&makers::INTEL),
        platform_version: "beignet {}", device_version: "beignet {}",
        ..OTHER
    },
    Runtime {
        marks: &["Intel(R) FPGA"],
        name: "Intel(R) FPGA SDK for OpenCL(TM)", vendor: "Intel(R) Corporation", icd_suffix: "IntelFPGA",
        usual_release: "20.3", maker: Some(&makers::INTEL), usual_type: ACCELERATOR,
        platform_version: "Intel(R) FPGA SDK for OpenCL(TM), Version {}",
        ..OTHER
    },
    INTEL_GPU,
    Runtime {
        marks: &["Apple"],
        name: "Apple", vendor: "Apple",
        usual_release: "1.2", driver_version: "{} 1.0",
        ..OTHER
    },
    Runtime {
        marks: &["ARM"],
        name: "ARM Platform", vendor: "ARM", icd_suffix: "ARM",
        version: Version(3, 0), usual_release: "3.0", maker: Some(&makers::ARM),
        ..OTHER
    },
    Runtime {
        marks: &["QUALCOMM", "Adreno"],
        name: "QUALCOMM Snapdragon(TM)", vendor: "QUALCOMM",
        version: Version(3, 0), maker: Some(&makers::QUALCOMM),
        platform_version: "QUALCOMM", device_version: "Adreno(TM)",
        ..OTHER
    },
];

impl Runtime {
    /// The most telling text comes first.
    pub fn of_platform(platform: &Platform) -> &'static Runtime {
        let own = [CL_PLATFORM_NAME, CL_PLATFORM_VERSION, CL_PLATFORM_VENDOR];
        let own = own.map(|query| platform.answers.text(query));
        let of_devices = platform.devices().iter().flat_map(|device| {
            [CL_DEVICE_VERSION, CL_DRIVER_VERSION].map(|query| device.answers.text(query))
        });
        let mut texts = own.into_iter().chain(of_devices).flatten();
        let found = texts.find_map(Runtime::marked_in);
        found.or_else(|| makers_own(platform)).unwrap_or(&OTHER)
    }

    fn marked_in(text: &str) -> Option<&'static Runtime> {
        let is_marked = |runtime: &&Runtime| runtime.marks.iter().any(|mark| text.contains(mark));
        RUNTIMES.iter().find(is_marked)
    }

    /// The driver that serves a device of this type on such a platform.
    pub fn for_type(&'static self, device_type: u64) -> &'static Runtime {
        if self.name == INTEL_GPU.name && device_type & CPU != 0 {
            &INTEL_CPU
        } else {
            self
        }
    }

    pub fn is_of(&self, maker: &Maker) -> bool {
        self.maker.is_some_and(|own| own.id == maker.id)
    }
}

/// A platform of which nothing is said is taken for that of its device's maker.
fn makers_own(platform: &Platform) -> Option<&'static Runtime> {
    if platform.name().is_some() || platform.answers.text(CL_PLATFORM_VENDOR).is_some() {
        return None;
    }
    let device = platform.devices().first()?;
    if ["pthread-", "cpu-"]
        .iter()
        .any(|start| device.title().starts_with(start))
    {
        return Runtime::marked_in("PoCL");
    }
    let maker = Maker::stated_by(&device.answers).or_else(|| Maker::named_in(device.title()))?;
    Runtime::marked_in(maker.vendor)
}
