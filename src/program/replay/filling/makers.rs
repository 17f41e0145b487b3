//! The makers of devices, and how each is recognised.

use super::hardware::{self, Hardware};
use crate::opencl::queries::{CL_DEVICE_VENDOR, CL_DEVICE_VENDOR_ID};
use crate::report::{Answers, host};

pub struct Maker {
    /// As its own driver spells it.
    pub vendor: &'static str,
    pub id: u64,
    /// A vendor's or a device's name holds one of these.
    marks: &'static [&'static str],
    pub gpu: &'static Hardware,
}

pub const NVIDIA: Maker = Maker {
    vendor: "NVIDIA Corporation",
    id: host::NVIDIA as u64,
    marks: &["NVIDIA", "GeForce", "Quadro", "Tesla"],
    gpu: &hardware::NVIDIA_GPU,
};

pub const AMD: Maker = Maker {
    vendor: "Advanced Micro Devices, Inc.",
    id: host::AMD as u64,
    marks: &["AMD", "Advanced Micro", "Radeon", "gfx"],
    gpu: &hardware::AMD_GPU,
};

pub const INTEL: Maker = Maker {
    vendor: "Intel(R) Corporation",
    id: host::INTEL as u64,
    marks: &["Intel"],
    gpu: &hardware::INTEL_GPU,
};

const APPLE: Maker = Maker {
    vendor: "Apple",
    id: 0x102_7f00,
    marks: &["Apple"],
    gpu: &hardware::APPLE_GPU,
};

pub const ARM: Maker = Maker {
    vendor: "ARM",
    id: 0x13b5,
    marks: &["ARM", "Mali", "cortex"],
    gpu: &hardware::MOBILE_GPU,
};

pub const QUALCOMM: Maker = Maker {
    vendor: "QUALCOMM",
    id: 0x5143,
    marks: &["QUALCOMM", "Qualcomm", "Adreno"],
    gpu: &hardware::MOBILE_GPU,
};

const MAKERS: [&Maker; 6] = [&NVIDIA, &AMD, &INTEL, &APPLE, &ARM, &QUALCOMM];

impl Maker {
    pub fn named_in(text: &str) -> Option<&'static Maker> {
        let is_named = |maker: &&Maker| maker.marks.iter().any(|mark| text.contains(mark));
        MAKERS.into_iter().find(is_named)
    }

    /// By the device's vendor, or else its vendor's id.
    pub fn stated_by(device: &Answers) -> Option<&'static Maker> {
        if let Some(vendor) = device.text(CL_DEVICE_VENDOR) {
            return Maker::named_in(vendor);
        }
        let id = device.number(CL_DEVICE_VENDOR_ID)?;
        MAKERS.into_iter().find(|maker| maker.id == id)
    }
}
