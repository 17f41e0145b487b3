//! Recognises a platform and its devices, and fills in their names, vendors and types.

use super::draft::supply;
use super::makers::Maker;
use super::runtimes::{OTHER, Runtime};
use super::{Likeness, hardware, versions};
use crate::opencl::names::{ACCELERATOR, CPU, GPU};
use crate::opencl::queries::*;
use crate::report::{Answers, Platform};

/// The first id that Khronos gives to a vendor with none on the PCI bus.
const ID_OF_UNKNOWN_VENDOR: u64 = 0x1_0000;

/// Words of a device's name or version that tell its type. Processors come before GPUs, since some
/// are named "with Radeon".
#[rustfmt::skip]
const TYPES_BY_NAME: [(u64, &[&str]); 3] = [
    (ACCELERATOR, &["FPGA"]),
    (CPU, &["pthread", "cpu-", "CPU", "Processor", "Core(TM)", "Xeon", "Ryzen", "EPYC", "APU with", "llvmpipe", "(Build "]),
    (GPU, &["GPU", "Graphics", "GeForce", "Quadro", "Tesla", "NVIDIA", "Radeon", "gfx"]),
];

/// Gives what each device was recognised as.
pub fn fill(platform: &mut Platform) -> Vec<Likeness> {
    let runtime = Runtime::of_platform(platform);
    let release = versions::DriverRelease::of(platform, runtime);
    let mut likenesses = Vec::new();
    for device in platform.devices.iter_mut().flatten() {
        let device = &mut device.answers;
        let device_type = fill_type(device, runtime);
        let runtime = runtime.for_type(device_type);
        let maker = fill_vendor(device, &platform.answers, runtime);
        let hardware = match maker {
            _ if device_type & CPU != 0 => &hardware::PROCESSOR,
            _ if device_type & GPU == 0 => &hardware::ACCELERATOR,
            Some(maker) => maker.gpu,
            None => &hardware::PLAIN_GPU,
        };
        supply(device, CL_DEVICE_NAME, "Unnamed device");
        let profile = platform.answers.text(CL_PLATFORM_PROFILE);
        let is_embedded = profile == Some("EMBEDDED_PROFILE");
        supply(device, CL_DEVICE_PROFILE, profile_name(is_embedded));
        let version = versions::fill_for_device(device, &platform.answers, runtime, &release);
        likenesses.push(Likeness {
            runtime,
            hardware,
            version,
        });
    }
    let runtime = likenesses.first().map_or(runtime, |first| first.runtime);
    let newest = likenesses.iter().map(|likeness| likeness.version).max();
    versions::fill_for_platform(&mut platform.answers, newest, runtime, &release);
    fill_names(platform, runtime);
    likenesses
}

fn profile_name(is_embedded: bool) -> &'static str {
    if is_embedded {
        "EMBEDDED_PROFILE"
    } else {
        "FULL_PROFILE"
    }
}

fn fill_names(platform: &mut Platform, runtime: &Runtime) {
    let first = platform.devices().first().map(|device| &device.answers);
    let is_embedded = first.is_some_and(Answers::is_embedded);
    let of_device = first.and_then(|device| device.text(CL_DEVICE_VENDOR));
    let of_device = of_device.filter(|_| runtime.name == OTHER.name);
    let vendor = of_device.unwrap_or(runtime.vendor).to_owned();
    let answers = &mut platform.answers;
    supply(answers, CL_PLATFORM_NAME, runtime.name);
    supply(answers, CL_PLATFORM_VENDOR, vendor);
    supply(answers, CL_PLATFORM_PROFILE, profile_name(is_embedded));
    // Loaders pass over a platform that has no suffix.
    if answers.get(CL_PLATFORM_ICD_SUFFIX_KHR).is_none() {
        answers.set(CL_PLATFORM_ICD_SUFFIX_KHR, runtime.icd_suffix);
    }
}

fn fill_type(device: &mut Answers, runtime: &Runtime) -> u64 {
    let name = device.text(CL_DEVICE_NAME).unwrap_or_default();
    let version = device.text(CL_DEVICE_VERSION).unwrap_or_default();
    let is_said = |word: &&str| name.contains(word) || version.contains(word);
    let is_named = |words: &[&str]| words.iter().any(is_said);
    let by_name = TYPES_BY_NAME.iter().find(|(_, words)| is_named(words));
    let likely = by_name.map_or(runtime.usual_type, |(device_type, _)| *device_type);
    supply(device, CL_DEVICE_TYPE, likely);
    device.number(CL_DEVICE_TYPE).unwrap_or(likely)
}

/// Gives the device's maker, if it is a known one.
fn fill_vendor(
    device: &mut Answers,
    platform: &Answers,
    runtime: &Runtime,
) -> Option<&'static Maker> {
    let by_name = device.text(CL_DEVICE_NAME).and_then(Maker::named_in);
    let maker = match device.text(CL_DEVICE_VENDOR) {
        Some(vendor) => Maker::named_in(vendor),
        None => Maker::stated_by(device).or(runtime.maker).or(by_name),
    };
    let platforms = platform.text(CL_PLATFORM_VENDOR).unwrap_or(runtime.vendor);
    let vendor = maker.map_or(platforms, |maker| maker.vendor);
    supply(device, CL_DEVICE_VENDOR, vendor);
    let id = maker.map_or(ID_OF_UNKNOWN_VENDOR, |maker| maker.id);
    supply(device, CL_DEVICE_VENDOR_ID, id);
    maker.or(by_name)
}
