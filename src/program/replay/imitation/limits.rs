//! The limits that a report gives for one device, in the form in which the driver enforces them.

use super::{abilities, language, title};
use crate::imitation::{Ability, Limit, Limits};
use crate::opencl::queries::*;
use crate::opencl::{KERNEL_MULTIPLE, Key, Kind, Version};
use crate::report::{Answers, Device, Platform};

/// The numbers that nothing may exceed, each under the words that the user reads.
#[rustfmt::skip]
pub const MAXIMA: [(Key<u64>, &str); 17] = [
    (CL_DEVICE_MAX_WORK_GROUP_SIZE, "work-group size"),
    (CL_DEVICE_LOCAL_MEM_SIZE, "local memory"),
    (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, "constant memory"),
    (CL_DEVICE_MAX_CONSTANT_ARGS, "constant buffers a kernel"),
    (CL_DEVICE_MAX_MEM_ALLOC_SIZE, "largest allocation"),
    (CL_DEVICE_GLOBAL_MEM_SIZE, "memory"),
    (CL_DEVICE_IMAGE2D_MAX_WIDTH, "2D image width"),
    (CL_DEVICE_IMAGE2D_MAX_HEIGHT, "2D image height"),
    (CL_DEVICE_IMAGE3D_MAX_WIDTH, "3D image width"),
    (CL_DEVICE_IMAGE3D_MAX_HEIGHT, "3D image height"),
    (CL_DEVICE_IMAGE3D_MAX_DEPTH, "3D image depth"),
    (CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, "buffer image width"),
    (CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, "image layers"),
    (CL_DEVICE_MAX_READ_IMAGE_ARGS, "images read by a kernel"),
    (CL_DEVICE_MAX_WRITE_IMAGE_ARGS, "images written by a kernel"),
    (CL_DEVICE_MAX_SAMPLERS, "samplers a kernel"),
    (CL_DEVICE_MAX_PARAMETER_SIZE, "size of arguments"),
];

/// The other numbers that the driver needs.
const OTHERS: [Key<u64>; 2] = [CL_DEVICE_MEM_BASE_ADDR_ALIGN, KERNEL_MULTIPLE];

/// `platform` holds the answers of the device's platform, and `real` those of the real device.
pub fn of(device: &Device, platform: &Answers, real: &Answers) -> Limits {
    let answers = &device.answers;
    let limit = |query: Key<u64>| {
        let (stated, doubt) = (stated(answers, query)?, answers.rounding(query));
        let doubt = doubt.map_or(0, |step| step.saturating_sub(1));
        Some((query.value, Limit { stated, doubt }))
    };
    let queries = MAXIMA.iter().map(|(query, _)| *query).chain(OTHERS);
    let mut lacks = Ability::ALL.to_vec();
    lacks.retain(|ability| abilities::lacks(answers, *ability));
    let is_plain = |name: &&str| language::is_identifier(name);
    let names = |all: std::str::SplitWhitespace| all.filter(is_plain).map(String::from).collect();
    Limits {
        title: title(device.title()),
        numbers: queries.filter_map(limit).collect(),
        item_sizes: item_sizes(answers).into(),
        lacks,
        extensions: answers.extensions().map(names),
        newest_language: language::newest(answers, platform),
        default_language: language::default(answers, platform, real),
        preamble: language::preamble(answers, real),
    }
}

/// The version after which a platform has no functions. Clover calls itself OpenCL 1.1 for what its
/// devices lack, and has later functions all the same.
pub fn newest_functions(platform: &Platform) -> Option<Version> {
    (platform.answers.version()).filter(|_| platform.name() != Some("Clover"))
}

/// The number as a program reads it. Zero is no limit, but what a tool prints for want of one.
pub fn stated(device: &Answers, query: Key<u64>) -> Option<u64> {
    let number = device.number(query)?;
    let number = match query.kind {
        // A reporting tool may have read more bytes than the driver wrote.
        Kind::Uint => u64::from(number as u32),
        _ => number,
    };
    (number != 0).then_some(number)
}

/// Empty if they are unknown.
pub fn item_sizes(device: &Answers) -> &[u64] {
    const MAX_DIMENSIONS: usize = 3;
    let sizes = device.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    let sizes = sizes
        .filter(|sizes| !sizes.contains(&0))
        .unwrap_or_default();
    &sizes[..sizes.len().min(MAX_DIMENSIONS)]
}
