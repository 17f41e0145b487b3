//! Fills in what a device can do. Several queries tell of each ability, and all are made to agree
//! with any that the report gives.

use super::draft::Draft;
use super::extensions::{name_version, names_in, versioned};
use super::hardware::Hardware;
use super::versions;
use crate::calls::constants::{CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST};
use crate::opencl::queries::*;
use crate::opencl::{DEVICE_QUERIES, Key, Query, Version};
use crate::report::Value;
use crate::text::units::KIB;

pub const WRITES_3D_IMAGES: &str = "__opencl_c_3d_image_writes";
const IMAGES: &str = "__opencl_c_images";
const SUB_GROUPS: &str = "__opencl_c_subgroups";

/// Denormals, infinities, the three roundings and fused multiply-add.
const FULL_IEEE_754: u64 = 0x3f;

/// `CL_DEVICE_SVM_COARSE_GRAIN_BUFFER`, the least of shared virtual memory.
const SHARES_WHOLE_BUFFERS: u64 = 1;

/// A floating-point type that a device may lack.
pub struct Precision {
    feature: &'static str,
    bytes: u64,
    configuration: Key<u64>,
    widths: [Key<u64>; 2],
}

#[rustfmt::skip]
pub const FP64: Precision = Precision {
    feature: "__opencl_c_fp64", bytes: 8, configuration: CL_DEVICE_DOUBLE_FP_CONFIG,
    widths: [CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE],
};

#[rustfmt::skip]
pub const FP16: Precision = Precision {
    feature: "__opencl_c_fp16", bytes: 2, configuration: CL_DEVICE_HALF_FP_CONFIG,
    widths: [CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF],
};

/// The other types, by their size.
#[rustfmt::skip]
const VECTOR_WIDTHS: [(u64, [Key<u64>; 2]); 5] = [
    (1, [CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,  CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR]),
    (2, [CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT]),
    (4, [CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,   CL_DEVICE_NATIVE_VECTOR_WIDTH_INT]),
    (8, [CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,  CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG]),
    (4, [CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT]),
];

/// What OpenCL 2.x demands and 3.0 leaves open: its feature of the language, and what a device that
/// has it answers. One that lacks it answers 0.
#[rustfmt::skip]
const OPTIONAL: &[(&str, &[(&Query, u64)])] = &[
    ("__opencl_c_generic_address_space", &[(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT.query(), 1)]),
    ("__opencl_c_work_group_collective_functions", &[(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT.query(), 1)]),
    ("__opencl_c_read_write_images", &[(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS.query(), 64)]),
    ("__opencl_c_program_scope_global_variables", &[
        (CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE.query(), 64 * KIB),
        (CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE.query(), 64 * KIB),
    ]),
    ("__opencl_c_pipes", &[
        (CL_DEVICE_PIPE_SUPPORT.query(), 1),
        (CL_DEVICE_MAX_PIPE_ARGS.query(), 16),
        (CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS.query(), 1),
        (CL_DEVICE_PIPE_MAX_PACKET_SIZE.query(), KIB),
    ]),
    ("__opencl_c_device_enqueue", &[
        (CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES.query(), 0b11),
        (CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES.query(), 0b11),
        (CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE.query(), 16 * KIB),
        (CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE.query(), 256 * KIB),
        (CL_DEVICE_MAX_ON_DEVICE_QUEUES.query(), 1),
        (CL_DEVICE_MAX_ON_DEVICE_EVENTS.query(), 1024),
    ]),
];

/// The relaxed order, within a work-group.
const LEAST_ATOMICS: u64 = 1 << 0 | 1 << 4;
const ACQUIRE_RELEASE: u64 = 1 << 1;

/// The features of atomics, with their bits among a device's capabilities.
const ATOMICS: [(&str, u64); 4] = [
    ("__opencl_c_atomic_order_acq_rel", ACQUIRE_RELEASE),
    ("__opencl_c_atomic_order_seq_cst", 1 << 2),
    ("__opencl_c_atomic_scope_device", 1 << 5),
    ("__opencl_c_atomic_scope_all_devices", 1 << 6),
];

/// `None` where the report has no list of features.
pub fn lists_feature(device: &Draft, feature: &str) -> Option<bool> {
    Some(names_in(device, CL_DEVICE_OPENCL_C_FEATURES)?.contains(&feature))
}

/// Whether the first of these queries that the report gives is other than 0.
fn first_is_set<'a>(device: &Draft, queries: impl IntoIterator<Item = &'a Query>) -> Option<bool> {
    let mut numbers = queries.into_iter().filter_map(|query| device.number(query));
    numbers.next().map(|number| number != 0)
}

impl Precision {
    /// What the report says of it, apart from the extensions.
    pub fn is_shown_by(&self, device: &Draft) -> Option<bool> {
        let queries = [self.configuration, self.widths[0], self.widths[1]].map(Key::query);
        first_is_set(device, queries).or_else(|| lists_feature(device, self.feature))
    }

    fn fill(&self, device: &mut Draft, hardware: &Hardware, is_present: bool) {
        if is_present {
            device.offer(self.configuration, FULL_IEEE_754);
            fill_widths(device, hardware, self.bytes, self.widths);
        }
    }
}

/// Fills in the abilities by which other queries are promised.
pub fn fill_basic(device: &mut Draft) {
    device.offer(CL_DEVICE_AVAILABLE, true);
    device.offer(CL_DEVICE_ENDIAN_LITTLE, true);
    device.offer(CL_DEVICE_COMPILER_AVAILABLE, true);
    let has_compiler = device.flag(CL_DEVICE_COMPILER_AVAILABLE) != Some(false);
    device.offer(CL_DEVICE_LINKER_AVAILABLE, has_compiler);

    // A limit that has a minimum is 0 only on a device without images.
    let limits = DEVICE_QUERIES.iter().filter(|query| {
        let mut inputs = query.gate.inputs();
        inputs.any(|input| input == CL_DEVICE_IMAGE_SUPPORT) && device.minimum(*query) > 0
    });
    let has_images = first_is_set(device, limits)
        .or_else(|| lists_feature(device, IMAGES))
        .unwrap_or(true);
    device.offer(CL_DEVICE_IMAGE_SUPPORT, has_images);
}

/// Fills in the abilities that follow from the extensions and the limits.
pub fn fill_dependent(device: &mut Draft, hardware: &Hardware) {
    let least = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    let single = if hardware.has_fp64 {
        FULL_IEEE_754
    } else {
        least
    };
    device.offer(CL_DEVICE_SINGLE_FP_CONFIG, single);
    for (bytes, queries) in VECTOR_WIDTHS {
        fill_widths(device, hardware, bytes, queries);
    }
    let has_fp64 = device.has_fp64() == Some(true);
    FP64.fill(device, hardware, has_fp64);
    FP16.fill(device, hardware, device.has_fp16() == Some(true));

    let has_images = device.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(true);
    let writes_3d_images = has_images && device.has_extension("cl_khr_3d_image_writes");
    let mut features = vec![
        ("__opencl_c_int64", true),
        (FP64.feature, has_fp64),
        (IMAGES, has_images),
        (WRITES_3D_IMAGES, writes_3d_images),
        (SUB_GROUPS, fill_sub_groups(device)),
    ];
    for (feature, values) in OPTIONAL {
        features.push((feature, fill_optional(device, feature, values)));
    }
    let atomics = fill_atomics(device);
    features.extend(ATOMICS.map(|(feature, bit)| (feature, atomics & bit != 0)));
    let present = features.into_iter().filter(|(_, is_present)| *is_present);
    let list = versioned(present.map(|(feature, _)| feature), Version(3, 0));
    device.offer_value(&CL_DEVICE_OPENCL_C_FEATURES, list);

    let sharing = match device.is_of_version_2() {
        true => SHARES_WHOLE_BUFFERS,
        false => 0,
    };
    device.offer(CL_DEVICE_SVM_CAPABILITIES, sharing);
    fill_languages(device);
}

/// A given width of the pair stands for the other too.
fn fill_widths(device: &mut Draft, hardware: &Hardware, bytes: u64, queries: [Key<u64>; 2]) {
    const WIDEST: u64 = 16;
    let given = queries.iter().find_map(|query| device.number(*query));
    let width = given.unwrap_or(hardware.vector_bytes / bytes);
    for query in queries {
        device.offer(query, width.clamp(1, WIDEST));
    }
}

/// Fills in one row of `OPTIONAL`, and gives whether the device has that feature.
fn fill_optional(device: &mut Draft, feature: &str, values: &[(&Query, u64)]) -> bool {
    let is_present = first_is_set(device, values.iter().map(|(query, _)| *query))
        .or_else(|| lists_feature(device, feature))
        .unwrap_or(device.is_of_version_2());
    if is_present {
        for (query, number) in values {
            device.offer_value(query, super::remainder::typed(query, *number));
        }
    }
    is_present
}

/// Gives whether the device has sub-groups.
fn fill_sub_groups(device: &mut Draft) -> bool {
    let is_present = first_is_set(device, [CL_DEVICE_MAX_NUM_SUB_GROUPS.query()])
        .or_else(|| lists_feature(device, SUB_GROUPS))
        .unwrap_or(device.is_of_version_2() || device.has_extension("cl_khr_subgroups"));
    let lanes = super::limits::lanes_of(device).unwrap_or(1);
    if is_present {
        let group = device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE).unwrap_or(1);
        device.offer(CL_DEVICE_MAX_NUM_SUB_GROUPS, (group / lanes).max(1));
    }
    let has_progress = is_present && device.has_extension("cl_khr_subgroups");
    device.offer(
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
        has_progress,
    );
    device.offer(CL_DEVICE_SUB_GROUP_SIZES_INTEL, vec![lanes]);
    is_present
}

/// Gives the capabilities of its atomic operations.
fn fill_atomics(device: &mut Draft) -> u64 {
    let is_listed = |feature| lists_feature(device, feature) == Some(true);
    let listed = ATOMICS.iter().filter(|(feature, _)| is_listed(feature));
    let likely = listed.fold(LEAST_ATOMICS, |bits, (_, bit)| bits | bit);
    let given = device.number(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
    let bits = given.unwrap_or(likely);
    device.offer(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, bits);
    let fences = bits | LEAST_ATOMICS | ACQUIRE_RELEASE;
    device.offer(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, fences);
    bits
}

fn fill_languages(device: &mut Draft) {
    let language = versions::language_of(device).unwrap_or(versions::PLAIN);
    device.offer(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, language.packed());
    // Only a device of OpenCL 3.0 has this list, and it need not have OpenCL C 2.0.
    let mut all = vec![Version(1, 0), Version(1, 1), Version(1, 2)];
    all.extend((language == Version(2, 0)).then_some(language));
    all.push(Version(3, 0));
    let all = all.into_iter().map(|one| name_version("OpenCL C", one));
    let list = Value::NameVersions(all.collect());
    device.offer_value(&CL_DEVICE_OPENCL_C_ALL_VERSIONS, list);
}
