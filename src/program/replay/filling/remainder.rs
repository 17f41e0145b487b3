//! Answers the promised queries that no other step has: those that are alike on most devices, and
//! those for which "none" is a true answer.

use super::draft::{Draft, supply};
use crate::calls::constants::{CL_EXEC_KERNEL, CL_QUEUE_PROFILING_ENABLE};
use crate::opencl::queries::*;
use crate::opencl::{DEVICE_QUERIES, Key, Kind, Query, Version};
use crate::report::{Answers, Value};
use crate::text::units::KIB;

/// Intel's unified memory can be accessed, and atomically too.
const USUAL_USM: u64 = 0b11;

/// Numbers that have no minimum, or a lower one, and for which 0 would be a fault.
#[rustfmt::skip]
const USUAL_NUMBERS: &[(Key<u64>, u64)] = &[
    (CL_DEVICE_EXECUTION_CAPABILITIES,                 CL_EXEC_KERNEL),
    (CL_DEVICE_QUEUE_PROPERTIES,                       CL_QUEUE_PROFILING_ENABLE),
    (CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,               CL_QUEUE_PROFILING_ENABLE),
    (CL_DEVICE_PROFILING_TIMER_RESOLUTION,             1000),
    (CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE,               128),
    (CL_DEVICE_MAX_PARAMETER_SIZE,                     KIB),
    (CL_DEVICE_REFERENCE_COUNT,                        1),
    (CL_DEVICE_REFERENCE_COUNT_EXT,                    1),
    (CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR,            8),
    (CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT,                8),
    (CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,   0b11),
    (CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT,     1 << 22),
    (CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD,                8),
    (CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD,           4),
    (CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD,      256),
    (CL_DEVICE_LOCAL_MEM_BANKS_AMD,                    32),
    (CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD,     16 * KIB),
    (CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD,             2),
    (CL_DEVICE_NUM_THREADS_PER_EU_INTEL,               7),
    (CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL,            USUAL_USM),
    (CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,          USUAL_USM),
    (CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, USUAL_USM),
    (CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL,             16384),
    (CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL,            16128),
    (CL_DEVICE_PAGE_SIZE_QCOM,                         4 * KIB),
    (CL_DEVICE_SVM_CAPABILITIES_ARM,                   1),
    (CL_DEVICE_CORE_TEMPERATURE_ALTERA,                45),
];

const USUAL_TEXTS: [(Key<String>, &str); 2] = [
    (CL_DEVICE_SPIR_VERSIONS, "1.2"),
    // As drivers say that they have passed none.
    (
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED,
        "v0000-01-01-00",
    ),
];

pub fn fill(draft: &mut Draft, queries: &[Query]) {
    for query in queries {
        if let Some(value) = usual_value(draft, query) {
            draft.offer_value(query, value);
        }
    }
}

/// A number as the query's type has it.
pub fn typed(query: &Query, number: u64) -> Value {
    match query.kind {
        Kind::Bool => Value::Bool(number != 0),
        _ => Value::Number(number),
    }
}

/// `None` for a handle, which no report holds, and for a query whose type is unknown.
fn usual_value(draft: &Draft, query: &Query) -> Option<Value> {
    /// Whether it is signed, unsigned, of mixed signs, and the same three when saturating.
    const DOT_PRODUCT_FIELDS: usize = 6;
    if let Some((_, number)) = USUAL_NUMBERS.iter().find(|(key, _)| query == *key) {
        return Some(Value::Number(*number));
    }
    if let Some((_, text)) = USUAL_TEXTS.iter().find(|(key, _)| query == *key) {
        return Some((*text).into());
    }
    if query == CL_DEVICE_NUMERIC_VERSION || query == CL_PLATFORM_NUMERIC_VERSION {
        return Some(draft.version.packed().into());
    }
    if query == CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        || query == CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR
    {
        return Some(vec![0; DOT_PRODUCT_FIELDS].into());
    }
    Some(match query.kind {
        Kind::Handle | Kind::Unknown => return None,
        Kind::Text | Kind::TopologyAmd => "".into(),
        Kind::Luid => "0000-000000000000".into(),
        Kind::Bool => false.into(),
        Kind::Uint | Kind::Ulong | Kind::Size => draft.minimum(query).into(),
        Kind::Version | Kind::Flags(_) | Kind::Enum(_) => Value::Number(0),
        // Such a list ends with 0, even if it has nothing else.
        Kind::Properties(_) | Kind::ExtProperties(_) => vec![0].into(),
        _ => Value::EMPTY_LIST,
    })
}

/// Reporting tools do not ask for the limits of what a device lacks, such as the size of its images,
/// nor for its parent. Programs do, and a driver answers 0.
pub fn zero_what_is_absent(device: &mut Answers) {
    let features = [
        CL_DEVICE_IMAGE_SUPPORT.query(),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE.query(),
        CL_DEVICE_LOCAL_MEM_TYPE.query(),
    ];
    for query in DEVICE_QUERIES {
        if query.gate.inputs().any(|input| features.contains(&input))
            && query
                .gate
                .versions()
                .all(|since| device.version() >= Some(since))
        {
            supply(device, query, 0u64);
        }
    }
    supply(device, CL_DEVICE_DOUBLE_FP_CONFIG, 0u64);
    if device.version() >= Some(Version(1, 2)) {
        supply(device, CL_DEVICE_PARENT_DEVICE, 0u64);
    }
    if device.has_extension("cl_ext_device_fission") {
        supply(device, CL_DEVICE_PARENT_DEVICE_EXT, 0u64);
    }
}
