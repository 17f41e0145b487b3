//! The least that the specification allows a device other than a custom one to report.

use super::queries::*;
use super::{AnyQuery, Key, Version};
use crate::text::units::{KIB, MIB};

struct Minimum {
    query: Key<u64>,
    /// The row holds from this version on, until a later row for the query takes over.
    since: Version,
    full_profile: u64,
    embedded_profile: u64,
}

const fn row(query: Key<u64>, since: Version, full_profile: u64, embedded_profile: u64) -> Minimum {
    Minimum {
        query,
        since,
        full_profile,
        embedded_profile,
    }
}

#[rustfmt::skip]
const MINIMUMS: &[Minimum] = &[
    //  query                                since          full      embedded
    row(CL_DEVICE_MAX_COMPUTE_UNITS,         Version(1, 0), 1,        1),
    row(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS,  Version(1, 0), 3,        3),
    row(CL_DEVICE_MAX_WORK_GROUP_SIZE,       Version(1, 0), 1,        1),
    row(CL_DEVICE_MAX_MEM_ALLOC_SIZE,        Version(1, 0), 32 * MIB, MIB),
    row(CL_DEVICE_MAX_PARAMETER_SIZE,        Version(1, 0), 256,      256),
    row(CL_DEVICE_MAX_PARAMETER_SIZE,        Version(1, 1), 1024,     256),
    row(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,  Version(1, 0), 64 * KIB, KIB),
    row(CL_DEVICE_MAX_CONSTANT_ARGS,         Version(1, 0), 8,        4),
    row(CL_DEVICE_LOCAL_MEM_SIZE,            Version(1, 0), 16 * KIB, KIB),
    row(CL_DEVICE_LOCAL_MEM_SIZE,            Version(1, 1), 32 * KIB, KIB),
    row(CL_DEVICE_MEM_BASE_ADDR_ALIGN,       Version(1, 1), 1024,     512),
    row(CL_DEVICE_PRINTF_BUFFER_SIZE,        Version(1, 2), MIB,      KIB),
    row(CL_DEVICE_MAX_SAMPLERS,              Version(1, 0), 16,       8),
    row(CL_DEVICE_MAX_READ_IMAGE_ARGS,       Version(1, 0), 128,      8),
    row(CL_DEVICE_MAX_WRITE_IMAGE_ARGS,      Version(1, 0), 8,        1),
    row(CL_DEVICE_MAX_WRITE_IMAGE_ARGS,      Version(2, 0), 64,       8),
    // The text of 3.0 keeps 64, but its conformance tests ask for 8, and NVIDIA passes with 32.
    row(CL_DEVICE_MAX_WRITE_IMAGE_ARGS,      Version(3, 0), 8,        1),
    row(CL_DEVICE_IMAGE2D_MAX_WIDTH,         Version(1, 0), 8192,     2048),
    row(CL_DEVICE_IMAGE2D_MAX_WIDTH,         Version(2, 0), 16384,    2048),
    row(CL_DEVICE_IMAGE2D_MAX_HEIGHT,        Version(1, 0), 8192,     2048),
    row(CL_DEVICE_IMAGE2D_MAX_HEIGHT,        Version(2, 0), 16384,    2048),
    row(CL_DEVICE_IMAGE3D_MAX_WIDTH,         Version(1, 0), 2048,     0),
    row(CL_DEVICE_IMAGE3D_MAX_HEIGHT,        Version(1, 0), 2048,     0),
    row(CL_DEVICE_IMAGE3D_MAX_DEPTH,         Version(1, 0), 2048,     0),
    row(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,     Version(1, 2), 65536,    2048),
    row(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,      Version(1, 2), 2048,     256),
];

/// The least that a device of this version and profile may answer, if the specification says.
pub fn minimum(query: impl AnyQuery, version: Version, is_embedded: bool) -> Option<u64> {
    let applies = |row: &&Minimum| row.query.name == query.query_name() && version >= row.since;
    let newest = MINIMUMS.iter().rfind(applies)?;
    if is_embedded {
        Some(newest.embedded_profile)
    } else {
        Some(newest.full_profile)
    }
}

/// The share of its memory that a device must allow in one buffer: a quarter, up to 1 GiB.
pub fn least_allocation(memory: u64) -> u64 {
    (memory / 4).min(1024 * MIB)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_row_that_the_version_has_reached_holds() {
        let local_memory =
            |version, is_embedded| minimum(CL_DEVICE_LOCAL_MEM_SIZE, version, is_embedded);
        assert_eq!(local_memory(Version(1, 0), false), Some(16 * KIB));
        assert_eq!(local_memory(Version(3, 0), false), Some(32 * KIB));
        assert_eq!(local_memory(Version(3, 0), true), Some(KIB));
        assert_eq!(
            minimum(CL_DEVICE_PRINTF_BUFFER_SIZE, Version(1, 1), false),
            None
        );
    }
}
