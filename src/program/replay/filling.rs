//! Supplies the values that programs need and a paste may lack. They are the specification's
//! minimums where it gives one, and otherwise those of a plain GPU.

use std::ops::Range;

use crate::calls::constants::{CL_EXEC_KERNEL, CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST, CL_LOCAL};
use crate::opencl::minimums::minimum;
use crate::opencl::queries::*;
use crate::opencl::{KERNEL_MULTIPLE, Key, Kind, Query, Version, names};
use crate::report::{Answers, Platform, Report, Value};

/// For a report that gives no version at all.
const USUAL_VERSION: Version = Version(1, 2);

/// The numbers of the core queries of platforms and devices. Extensions have theirs elsewhere.
const CORE_QUERIES: Range<u32> = 0x0900..0x1080;

/// Those that the full profile has had since OpenCL 1.1.
const REQUIRED_EXTENSIONS: &str = "cl_khr_byte_addressable_store \
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics \
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics";

/// Flags that are true on any device that a program would choose.
const TRUE_FLAGS: [Key<bool>; 4] = [
    CL_DEVICE_AVAILABLE,
    CL_DEVICE_COMPILER_AVAILABLE,
    CL_DEVICE_LINKER_AVAILABLE,
    CL_DEVICE_ENDIAN_LITTLE,
];

/// Numbers that have no minimum, and for which 0 would mislead. The vector widths of `half` and
/// `double` are not here, since 0 is how a device says that it lacks those types.
#[rustfmt::skip]
const PLAIN_NUMBERS: [(Key<u64>, u64); 16] = [
    (CL_DEVICE_TYPE, names::GPU),
    (CL_DEVICE_ADDRESS_BITS, 64),
    (CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN),
    (CL_DEVICE_LOCAL_MEM_TYPE, CL_LOCAL),
    (CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
    (KERNEL_MULTIPLE, 1),
    (CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1),
    (CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 1),
    (CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 1),
    (CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 1),
    (CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 1),
    (CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 1),
    (CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 1),
    (CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 1),
    (CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 1),
    (CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 1),
];

/// Returns how many values it filled in. A reported error stays an error.
pub fn fill(report: &mut Report) -> usize {
    report.platforms.iter_mut().map(fill_platform).sum()
}

fn fill_platform(platform: &mut Platform) -> usize {
    let version = version_of(platform);
    let mut count = fill_answers(&mut platform.answers, None, PLATFORM_QUERIES, version);

    // Loaders pass over a platform that lacks this extension or its suffix.
    let answers = &mut platform.answers;
    if !answers.has_extension("cl_khr_icd") {
        let others = answers.text(CL_PLATFORM_EXTENSIONS).unwrap_or_default();
        let extensions = format!("cl_khr_icd {others}");
        answers.set(CL_PLATFORM_EXTENSIONS, extensions.trim());
    }
    if answers.get(CL_PLATFORM_ICD_SUFFIX_KHR).is_none() {
        answers.set(CL_PLATFORM_ICD_SUFFIX_KHR, "REPLAY");
        count += 1;
    }

    for device in platform.devices.iter_mut().flatten() {
        let version = device.answers.version().unwrap_or(version);
        count += fill_answers(&mut device.answers, Some(answers), DEVICE_QUERIES, version);
    }
    count
}

/// The platform's own version, or else that of its newest device.
fn version_of(platform: &Platform) -> Version {
    let devices = platform.devices().iter();
    let newest_device = devices.filter_map(|device| device.answers.version()).max();
    let own = platform.answers.version();
    own.or(newest_device).unwrap_or(USUAL_VERSION)
}

/// `platform` is `None` where the answers are themselves a platform's.
fn fill_answers(
    answers: &mut Answers,
    platform: Option<&Answers>,
    queries: &[Query],
    version: Version,
) -> usize {
    let mut count = 0;
    // Twice, since a value that is filled in, such as the version, may open an earlier gate.
    for query in queries.iter().chain(queries) {
        let is_needed = CORE_QUERIES.contains(&query.value) || query == KERNEL_MULTIPLE;
        let is_missing = answers.get(query).is_none() && answers.error(query).is_none();
        if is_needed
            && is_missing
            && query.gate.is_open(answers, platform.unwrap_or(answers))
            && let Some(value) = stand_in(query, answers, version)
        {
            answers.set_value(query, value);
            count += 1;
        }
    }
    count
}

/// `None` for a type that has no harmless value, such as a UUID.
fn stand_in(query: &Query, answers: &Answers, version: Version) -> Option<Value> {
    if query == CL_DEVICE_MAX_WORK_ITEM_SIZES {
        let group = known_or_least(CL_DEVICE_MAX_WORK_GROUP_SIZE, answers, version)?;
        return Some(Value::Numbers(vec![group, 1, 1]));
    }
    Some(match query.kind {
        Kind::Text => Value::Text(text_for(query, answers, version)),
        Kind::Bool => TRUE_FLAGS.iter().any(|flag| query == *flag).into(),
        Kind::Version => version.packed().into(),
        Kind::Uint | Kind::Ulong | Kind::Size | Kind::Flags(_) | Kind::Enum(_) => {
            number_for(query, answers, version)?.into()
        }
        Kind::NameVersions | Kind::Properties(_) => Value::EMPTY_LIST,
        _ => return None,
    })
}

fn text_for(query: &Query, answers: &Answers, version: Version) -> String {
    let Version(major, minor) = version;
    if query == CL_PLATFORM_VERSION || query == CL_DEVICE_VERSION {
        format!("OpenCL {major}.{minor} ")
    } else if query == CL_DEVICE_OPENCL_C_VERSION {
        let minor = if major > 1 { 2 } else { minor };
        format!("OpenCL C 1.{minor} ")
    } else if query == CL_PLATFORM_PROFILE || query == CL_DEVICE_PROFILE {
        "FULL_PROFILE".into()
    } else if query == CL_DEVICE_EXTENSIONS && version >= Version(1, 1) && !answers.is_embedded() {
        REQUIRED_EXTENSIONS.into()
    } else if query == CL_DRIVER_VERSION {
        "0.0".into()
    } else {
        String::new()
    }
}

fn number_for(query: &Query, answers: &Answers, version: Version) -> Option<u64> {
    const GIB: u64 = 1 << 30;
    let least = minimum(query, version, answers.is_embedded());
    if query == CL_DEVICE_GLOBAL_MEM_SIZE {
        known_or_least(CL_DEVICE_MAX_MEM_ALLOC_SIZE, answers, version)
    } else if query == CL_DEVICE_MAX_MEM_ALLOC_SIZE {
        // The specification also asks for a quarter of the memory, up to 1 GiB.
        let memory = answers.number(CL_DEVICE_GLOBAL_MEM_SIZE);
        memory.map(|size| (size / 4).min(GIB)).max(least)
    } else if let Some((_, number)) = PLAIN_NUMBERS.iter().find(|(key, _)| query == *key) {
        Some(*number)
    } else {
        Some(least.unwrap_or(0))
    }
}

fn known_or_least(query: Key<u64>, answers: &Answers, version: Version) -> Option<u64> {
    let least = minimum(query, version, answers.is_embedded());
    answers.number(query).or(least)
}
