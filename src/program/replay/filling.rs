//! Values that programs need and a paste may lack. They are the specification's minimums, where it gives one.

use crate::opencl::minimums::minimum;
use crate::opencl::{
    DEVICE_QUERIES, KERNEL_MULTIPLE, Kind, PLATFORM_QUERIES, Query, Version, names,
};
use crate::report::{Answers, Report, Value};

const REQUIRED_EXTENSIONS: &str = "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics \
    cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics";

/// Returns how many values it filled in. A reported error stays an error.
pub fn fill(report: &mut Report) -> usize {
    let mut count = 0;
    for platform in &mut report.platforms {
        let of_device = platform
            .devices()
            .iter()
            .filter_map(|device| device.answers.version())
            .max();
        let version = platform
            .answers
            .version()
            .or(of_device)
            .unwrap_or(Version(1, 2));
        count += fill_in(&mut platform.answers, None, PLATFORM_QUERIES, version);
        // Loaders pass over a platform without these two.
        if !platform.answers.has_extension("cl_khr_icd") {
            let others = platform
                .answers
                .text("CL_PLATFORM_EXTENSIONS")
                .unwrap_or_default();
            platform.answers.set_value(
                "CL_PLATFORM_EXTENSIONS",
                Value::Text(format!("cl_khr_icd {others}").trim().into()),
            );
        }
        if platform.answers.get("CL_PLATFORM_ICD_SUFFIX_KHR").is_none() {
            platform
                .answers
                .set_value("CL_PLATFORM_ICD_SUFFIX_KHR", Value::Text("REPLAY".into()));
            count += 1;
        }
        for device in platform.devices.iter_mut().flatten() {
            let version = device.answers.version().unwrap_or(version);
            count += fill_in(
                &mut device.answers,
                Some(&platform.answers),
                DEVICE_QUERIES,
                version,
            );
        }
    }
    count
}

fn fill_in(
    answers: &mut Answers,
    platform: Option<&Answers>,
    queries: &[Query],
    version: Version,
) -> usize {
    let before = answers.properties.len();
    // The first pass supplies the version, on which other queries depend.
    for query in queries.iter().chain(queries) {
        let is_core = (0x0900..0x1080).contains(&query.value) || query.name == KERNEL_MULTIPLE.name;
        let is_missing =
            answers.get(query.name).is_none() && !answers.errors.contains_key(query.name);
        if is_core
            && is_missing
            && query.gate.is_open(answers, platform.unwrap_or(answers))
            && let Some(value) = stand_in(query, answers, version)
        {
            answers.set_value(query.name, value);
        }
    }
    answers.properties.len() - before
}

fn stand_in(query: &Query, answers: &Answers, version: Version) -> Option<Value> {
    let Version(major, minor) = version;
    let least = |name| minimum(name, version, answers.is_embedded());
    let number = |name| answers.number(name).or(least(name));
    let text = |text: &str| Value::Text(text.into());
    Some(match (query.name, query.kind) {
        ("CL_PLATFORM_VERSION" | "CL_DEVICE_VERSION", _) => {
            text(&format!("OpenCL {major}.{minor} "))
        }
        ("CL_DEVICE_OPENCL_C_VERSION", _) => text(&format!(
            "OpenCL C 1.{} ",
            if major > 1 { 2 } else { minor }
        )),
        ("CL_PLATFORM_PROFILE" | "CL_DEVICE_PROFILE", _) => text("FULL_PROFILE"),
        ("CL_DEVICE_EXTENSIONS", _) if version >= Version(1, 1) && !answers.is_embedded() => {
            text(REQUIRED_EXTENSIONS)
        }
        ("CL_DRIVER_VERSION", _) => text("0.0"),
        ("CL_DEVICE_TYPE", _) => names::GPU.into(),
        ("CL_DEVICE_ADDRESS_BITS", _) => 64u64.into(),
        ("CL_DEVICE_GLOBAL_MEM_SIZE", _) => number("CL_DEVICE_MAX_MEM_ALLOC_SIZE")?.into(),
        ("CL_DEVICE_MAX_MEM_ALLOC_SIZE", _) => {
            let quarter = answers
                .number("CL_DEVICE_GLOBAL_MEM_SIZE")
                .map(|size| (size / 4).min(1 << 30));
            quarter.max(least(query.name))?.into()
        }
        ("CL_DEVICE_MAX_WORK_ITEM_SIZES", _) => {
            Value::Numbers(vec![number("CL_DEVICE_MAX_WORK_GROUP_SIZE")?, 1, 1])
        }
        // Round to nearest, infinities and NaNs
        ("CL_DEVICE_SINGLE_FP_CONFIG", _) => 6u64.into(),
        (
            "CL_DEVICE_LOCAL_MEM_TYPE"
            | "CL_DEVICE_EXECUTION_CAPABILITIES"
            | "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
            _,
        ) => 1u64.into(),
        (
            "CL_DEVICE_AVAILABLE"
            | "CL_DEVICE_COMPILER_AVAILABLE"
            | "CL_DEVICE_LINKER_AVAILABLE"
            | "CL_DEVICE_ENDIAN_LITTLE",
            _,
        ) => true.into(),
        (name, _) if name.contains("VECTOR_WIDTH") => {
            u64::from(!name.ends_with("HALF") && !name.ends_with("DOUBLE")).into()
        }
        (_, Kind::Text) => text(""),
        (_, Kind::Bool) => false.into(),
        (_, Kind::Version) => version.packed().into(),
        (_, Kind::Uint | Kind::Ulong | Kind::Size | Kind::Flags(_) | Kind::Enum(_)) => {
            least(query.name).unwrap_or(0).into()
        }
        (_, Kind::NameVersions | Kind::Properties(_)) => Value::EMPTY_LIST,
        _ => return None,
    })
}
