//! Turns the devices of a target report into the ways in which a source must be compiled.

use super::clang::DeviceOptions;
use crate::opencl::queries::{
    CL_DEVICE_ADDRESS_BITS, CL_DEVICE_ENDIAN_LITTLE, CL_DEVICE_IMAGE_SUPPORT,
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, CL_DEVICE_OPENCL_C_FEATURES,
};
use crate::report::{Answers, Report};

/// A target with more classes is refused, since each costs a compilation.
pub const MAX_CLASSES: usize = 16;
/// Keeps a made-up report from filling the command line.
const MAX_MACROS: usize = 512;

/// The extensions that clang defines unless it is told not to. Each comes with the features of
/// OpenCL C 3.0 that must agree with it.
pub const CLANGS_EXTENSIONS: [(&str, &[&str]); 14] = [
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
/// The optional features of OpenCL C 3.0 that clang assumes, less those that go with an extension.
const CLANGS_FEATURES: [&str; 12] = [
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];
/// Clang refuses to have these without `__opencl_c_images`.
const NEED_IMAGES: [&str; 2] = ["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"];
/// The extension and the feature that give doubles.
pub const FP64: [&str; 2] = ["cl_khr_fp64", "__opencl_c_fp64"];

/// Devices that compile a source alike.
#[derive(Default)]
pub struct DeviceClass {
    /// The label of its first device. Absent for clang's defaults.
    pub device: Option<String>,
    pub options: DeviceOptions,
    /// If it lacks doubles, the options that tell whether a source fails only for want of them.
    pub options_with_fp64: Option<DeviceOptions>,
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
        classes.push(DeviceClass {
            device: Some(device.label()),
            options,
            options_with_fp64: (!has_fp64).then(|| options_for(&device.answers, true)),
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

/// `has_fp64` overrides what the device says of doubles.
pub fn options_for(device: &Answers, has_fp64: bool) -> DeviceOptions {
    let mut flags = macros("cl_", device.extensions().into_iter().flatten());
    // Clang defines both for its own target.
    if device.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(false) {
        flags.push("-U__IMAGE_SUPPORT__".into());
    }
    if device.flag(CL_DEVICE_ENDIAN_LITTLE) == Some(false) {
        flags.push("-U__ENDIAN_LITTLE__".into());
    }
    if device.is_embedded() {
        flags.push("-D__EMBEDDED_PROFILE__=1".into());
    }
    let mut lacking = extensions_lacking(device);
    if !has_fp64 {
        lacking.extend(FP64);
    }
    flags.extend(switching_off(&lacking));
    let address_bits = device.number(CL_DEVICE_ADDRESS_BITS);
    DeviceOptions {
        flags,
        feature_flags: feature_flags(device),
        version: device.version(),
        max_global_variable_size: device.number(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE),
        // The answer is a `cl_uint`, whatever a pasted report has above its 32 bits.
        has_32_bit_pointers: address_bits.is_some_and(|bits| bits as u32 == 32),
    }
}

/// The device's optional features, if they are known.
fn features(device: &Answers) -> Option<Vec<&str>> {
    let features = device.name_versions(CL_DEVICE_OPENCL_C_FEATURES)?;
    Some(features.iter().map(|it| it.name.as_str()).collect())
}

/// The optional features that clang assumes and the device does not have, if that is known.
pub fn features_lacking(device: &Answers) -> Option<Vec<&'static str>> {
    let features = features(device)?;
    let mut lacking = CLANGS_FEATURES.to_vec();
    lacking.retain(|feature| !features.contains(feature));
    if lacking.contains(&"__opencl_c_images") {
        lacking.extend(NEED_IMAGES);
    }
    Some(lacking)
}

/// Gives clang the device's optional features and no others. `None` if they are not known.
fn feature_flags(device: &Answers) -> Option<Vec<String>> {
    let (features, lacking) = (features(device)?, features_lacking(device)?);
    // Up to clang 19, the header defines some features for SPIR whatever the options say.
    let mut flags = vec!["-U__SPIR__".to_owned()];
    flags.extend(switching_off(&lacking));
    flags.extend(macros("__opencl_c_", features.into_iter()));
    Some(flags)
}

fn switching_off(names: &[&str]) -> Vec<String> {
    if names.is_empty() {
        return Vec::new();
    }
    vec!["-Xclang".into(), format!("-cl-ext=-{}", names.join(",-"))]
}

/// A `-D` for each name with this prefix, sorted. The report may be a stranger's, so only plain
/// names reach the command line.
fn macros<'n>(prefix: &str, names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut flags: Vec<String> = names
        .filter(|name| name.starts_with(prefix) && name.bytes().all(is_plain))
        .take(MAX_MACROS)
        .map(|name| format!("-D{name}=1"))
        .collect();
    flags.sort();
    flags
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
