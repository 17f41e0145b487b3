//! Turns the devices of a target report into the ways in which a source must be compiled.

use super::clang::DeviceOptions;
use crate::opencl::queries::{CL_DEVICE_ADDRESS_BITS, CL_DEVICE_IMAGE_SUPPORT};
use crate::report::{Answers, Report};

/// A target with more classes is refused, since each costs a compilation.
pub const MAX_CLASSES: usize = 16;
/// Keeps a made-up report from filling the command line.
const MAX_EXTENSIONS: usize = 512;

/// The extensions that clang defines unless it is told not to. Each comes with the features of
/// OpenCL C 3.0 that must agree with it.
const CLANGS_EXTENSIONS: [(&str, &[&str]); 14] = [
    ("cl_khr_fp16", &[]),
    ("cl_khr_3d_image_writes", &["__opencl_c_3d_image_writes"]),
    ("cl_khr_int64_base_atomics", &[]),
    ("cl_khr_int64_extended_atomics", &[]),
    ("cl_khr_depth_images", &[]),
    ("cl_khr_gl_msaa_sharing", &[]),
    ("cl_khr_mipmap_image", &[]),
    ("cl_khr_mipmap_image_writes", &[]),
    ("cl_khr_subgroups", &[]),
    ("cl_amd_media_ops", &[]),
    ("cl_amd_media_ops2", &[]),
    ("cl_intel_subgroups", &[]),
    ("cl_intel_subgroups_short", &[]),
    ("cl_intel_device_side_avc_motion_estimation", &[]),
];
/// The extension and the feature that give doubles.
const FP64: [&str; 2] = ["cl_khr_fp64", "__opencl_c_fp64"];

/// Devices that compile a source alike.
#[derive(Default)]
pub struct DeviceClass {
    pub options: DeviceOptions,
    pub missing_fp64: Option<MissingFp64>,
}

/// What it takes to tell that a source fails on a class only for want of doubles.
pub struct MissingFp64 {
    /// The label of the class's first device.
    pub device: String,
    pub options_with_fp64: DeviceOptions,
}

/// At least one class, which without a device has clang's defaults. The list stops when it is
/// longer than `MAX_CLASSES`.
pub fn device_classes(target: Option<&Report>) -> Vec<DeviceClass> {
    let mut classes: Vec<DeviceClass> = Vec::new();
    for device in target.into_iter().flat_map(Report::devices) {
        let has_fp64 = device.answers.has_fp64() != Some(false);
        let options = options_for(&device.answers, has_fp64);
        if classes.iter().any(|class| class.options == options) {
            continue;
        }
        let mut missing_fp64 = None;
        if !has_fp64 {
            missing_fp64 = Some(MissingFp64 {
                device: device.label(),
                options_with_fp64: options_for(&device.answers, true),
            });
        }
        classes.push(DeviceClass {
            options,
            missing_fp64,
        });
        if classes.len() > MAX_CLASSES {
            break;
        }
    }
    if classes.is_empty() {
        classes.push(DeviceClass::default());
    }
    classes
}

fn options_for(device: &Answers, has_fp64: bool) -> DeviceOptions {
    let mut flags = extension_macros(device);
    if device.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(true) {
        flags.push("-D__IMAGE_SUPPORT__=1".into());
    }
    let mut lacking = extensions_lacking(device);
    if !has_fp64 {
        lacking.extend(FP64);
    }
    if !lacking.is_empty() {
        flags.push("-Xclang".into());
        flags.push(format!("-cl-ext=-{}", lacking.join(",-")));
    }
    let address_bits = device.number(CL_DEVICE_ADDRESS_BITS);
    DeviceOptions {
        flags,
        // The answer is a `cl_uint`, whatever a pasted report has above its 32 bits.
        has_32_bit_pointers: address_bits.is_some_and(|bits| bits as u32 == 32),
    }
}

/// A `-D` for each extension of the device, sorted.
fn extension_macros(device: &Answers) -> Vec<String> {
    let extensions = device.extensions().into_iter().flatten();
    let mut flags: Vec<String> = extensions
        .filter(|name| is_plain_extension_name(name))
        .take(MAX_EXTENSIONS)
        .map(|name| format!("-D{name}=1"))
        .collect();
    flags.sort();
    flags
}

/// The report may be a stranger's, so nothing else reaches the command line.
fn is_plain_extension_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    name.starts_with("cl_") && name.bytes().all(is_plain)
}

/// What clang defines and the device is known not to have.
fn extensions_lacking(device: &Answers) -> Vec<&'static str> {
    let mut lacking = Vec::new();
    if device.extensions().is_none() {
        return lacking;
    }
    for (extension, features) in CLANGS_EXTENSIONS {
        if !device.has_extension(extension) {
            lacking.push(extension);
            lacking.extend(features);
        }
    }
    lacking
}
