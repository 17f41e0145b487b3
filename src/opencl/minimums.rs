//! The least that the specification allows a device other than a custom one to report.

use super::queries::*;
use super::{AnyQuery, Key, Version};

const KIB: u64 = 1024;

/// Query, the version from which the row holds, the full profile's minimum and the embedded profile's.
#[rustfmt::skip]
const MINIMUMS: &[(Key<u64>, Version, u64, u64)] = &[
    (CL_DEVICE_MAX_COMPUTE_UNITS, Version(1, 0), 1, 1),
    (CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, Version(1, 0), 3, 3),
    (CL_DEVICE_MAX_WORK_GROUP_SIZE, Version(1, 0), 1, 1),
    (CL_DEVICE_MAX_MEM_ALLOC_SIZE, Version(1, 0), 32 * KIB * KIB, KIB * KIB),
    (CL_DEVICE_MAX_PARAMETER_SIZE, Version(1, 0), 256, 256),
    (CL_DEVICE_MAX_PARAMETER_SIZE, Version(1, 1), 1024, 256),
    (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, Version(1, 0), 64 * KIB, KIB),
    (CL_DEVICE_MAX_CONSTANT_ARGS, Version(1, 0), 8, 4),
    (CL_DEVICE_LOCAL_MEM_SIZE, Version(1, 0), 16 * KIB, KIB),
    (CL_DEVICE_LOCAL_MEM_SIZE, Version(1, 1), 32 * KIB, KIB),
    (CL_DEVICE_MEM_BASE_ADDR_ALIGN, Version(1, 1), 1024, 512),
    (CL_DEVICE_PRINTF_BUFFER_SIZE, Version(1, 2), KIB * KIB, KIB),
    (CL_DEVICE_MAX_SAMPLERS, Version(1, 0), 16, 8),
    (CL_DEVICE_MAX_READ_IMAGE_ARGS, Version(1, 0), 128, 8),
    (CL_DEVICE_MAX_WRITE_IMAGE_ARGS, Version(1, 0), 8, 1),
    (CL_DEVICE_IMAGE2D_MAX_WIDTH, Version(1, 0), 8192, 2048),
    (CL_DEVICE_IMAGE2D_MAX_HEIGHT, Version(1, 0), 8192, 2048),
    (CL_DEVICE_IMAGE3D_MAX_WIDTH, Version(1, 0), 2048, 0),
    (CL_DEVICE_IMAGE3D_MAX_HEIGHT, Version(1, 0), 2048, 0),
    (CL_DEVICE_IMAGE3D_MAX_DEPTH, Version(1, 0), 2048, 0),
    (CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, Version(1, 2), 65536, 2048),
    (CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, Version(1, 2), 2048, 256),
];

/// `None` where the specification of that version sets no minimum.
pub fn minimum(query: impl AnyQuery, version: Version, is_embedded: bool) -> Option<u64> {
    let (_, _, full, embedded) = MINIMUMS
        .iter()
        .rfind(|(key, since, ..)| key.name == query.query_name() && version >= *since)?;
    Some(if is_embedded { *embedded } else { *full })
}
