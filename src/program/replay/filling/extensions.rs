//! Fills in the lists of extensions, and keeps each list with versions in step with the plain one.

use super::draft::{Draft, lacks};
use super::makers::{AMD, NVIDIA};
use super::{Likeness, abilities};
use crate::opencl::queries::*;
use crate::opencl::{AnyQuery, DEVICE_QUERIES, Key, Query, Version};
use crate::report::{Answers, NameVersion, Value};

/// The version of most extensions, and of any whose version is not given.
const FIRST_VERSION: Version = Version(1, 0);

/// Those that the full profile has had since OpenCL 1.1, and nearly every device before.
const REQUIRED: [&str; 5] = [
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];

const INT64_ATOMICS: [&str; 2] = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

/// Those that OpenCL 2.x demands of a device with images.
const IMAGES_OF_VERSION_2: [&str; 2] = ["cl_khr_depth_images", "cl_khr_image2d_from_buffer"];

/// Loaders pass over a platform that lacks `cl_khr_icd`, as Apple's and Qualcomm's do.
pub fn fill_for_platform(platform: &mut Answers) {
    if platform.has_extension("cl_khr_icd") {
        return;
    }
    let mut names = match platform.extensions() {
        Some(given) => given.collect(),
        None => names_in(platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION).unwrap_or_default(),
    };
    if !names.contains(&"cl_khr_icd") {
        names.insert(0, "cl_khr_icd");
    }
    let list = names.join(" ");
    platform.set(CL_PLATFORM_EXTENSIONS, list);
}

pub fn fill_for_device(device: &mut Draft, likeness: &Likeness) {
    if lacks(device, CL_DEVICE_EXTENSIONS) {
        let given = names_in(device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
        let list = given.unwrap_or_else(|| likely(device, likeness)).join(" ");
        device.offer(CL_DEVICE_EXTENSIONS, list);
    }
}

fn likely(device: &Draft, likeness: &Likeness) -> Vec<&'static str> {
    let Likeness {
        runtime, hardware, ..
    } = likeness;
    let mut names = Vec::from(REQUIRED);
    if abilities::FP64
        .is_shown_by(device)
        .unwrap_or(hardware.has_fp64)
    {
        names.push("cl_khr_fp64");
        names.extend(INT64_ATOMICS);
    }
    if abilities::FP16
        .is_shown_by(device)
        .unwrap_or(hardware.has_fp16)
    {
        names.push("cl_khr_fp16");
    }
    if device.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(true) {
        if abilities::lists_feature(device, abilities::WRITES_3D_IMAGES) != Some(false) {
            names.push("cl_khr_3d_image_writes");
        }
        if device.is_of_version_2() {
            names.extend(IMAGES_OF_VERSION_2);
        }
    }
    if runtime.is_of(&NVIDIA) {
        names.extend(["cl_nv_compiler_options", "cl_nv_device_attribute_query"]);
    }
    if runtime.is_of(&AMD) {
        names.extend(["cl_amd_device_attribute_query", "cl_amd_media_ops"]);
    }
    for name in DEVICE_QUERIES
        .iter()
        .filter_map(|it| implied_by(device, it))
    {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The extension without which the device could not have answered as it did. Some tools print 0 or
/// nothing for a query that failed, so that implies none.
fn implied_by(device: &Draft, query: &Query) -> Option<&'static str> {
    let value = device.get(query)?;
    let is_blank = value.number() == Some(0) || [Value::EMPTY_LIST, "".into()].contains(value);
    if is_blank || device.promises(query) {
        return None;
    }
    query.gate.extensions().next()
}

pub fn fill_versioned_list_of_platform(platform: &mut Draft) {
    let list = versioned(platform.extensions().into_iter().flatten(), FIRST_VERSION);
    platform.offer_value(&CL_PLATFORM_EXTENSIONS_WITH_VERSION, list);
}

pub fn fill_versioned_lists(device: &mut Draft) {
    let list = versioned(device.extensions().into_iter().flatten(), FIRST_VERSION);
    device.offer_value(&CL_DEVICE_EXTENSIONS_WITH_VERSION, list);

    let given = names_in(device, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION);
    device.offer(
        CL_DEVICE_BUILT_IN_KERNELS,
        given.unwrap_or_default().join(";"),
    );
    let list = versioned(
        parts(device, CL_DEVICE_BUILT_IN_KERNELS, ';'),
        FIRST_VERSION,
    );
    device.offer_value(&CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, list);

    device.offer(CL_DEVICE_IL_VERSION, likely_ils(device));
    let ils = parts(device, CL_DEVICE_IL_VERSION, ' ').filter_map(|il| {
        let (name, version) = il.rsplit_once('_')?;
        Some(name_version(name, Version::parse(version)?))
    });
    let list = Value::list(ils.collect(), Value::NameVersions);
    device.offer_value(&CL_DEVICE_ILS_WITH_VERSION, list);
}

/// As in `SPIR-V_1.0 SPIR-V_1.1`.
fn likely_ils(device: &Draft) -> String {
    let Some(given) = device.name_versions(CL_DEVICE_ILS_WITH_VERSION) else {
        let takes_spirv = device.is_of_version_2() || device.has_extension("cl_khr_il_program");
        return if takes_spirv { "SPIR-V_1.0" } else { "" }.into();
    };
    let worded = given.iter().filter_map(|il| {
        let version = Version::of_packed(il.version)?;
        Some(format!("{}_{version}", il.name))
    });
    Vec::from_iter(worded).join(" ")
}

fn parts(answers: &Answers, query: Key<String>, separator: char) -> impl Iterator<Item = &str> {
    let parts = answers.text(query).unwrap_or_default().split(separator);
    parts.map(str::trim).filter(|part| !part.is_empty())
}

pub fn name_version(name: &str, version: Version) -> NameVersion {
    NameVersion {
        name: name.into(),
        version: version.packed(),
    }
}

/// A list in which every name has this version.
pub fn versioned<'a>(names: impl IntoIterator<Item = &'a str>, version: Version) -> Value {
    let items = names.into_iter().map(|name| name_version(name, version));
    Value::list(items.collect(), Value::NameVersions)
}

/// The names in a list with versions, if the report gives it.
pub fn names_in(answers: &Answers, list: impl AnyQuery) -> Option<Vec<&str>> {
    let items = answers.name_versions(list)?.iter();
    Some(items.map(|item| item.name.as_str()).collect())
}
