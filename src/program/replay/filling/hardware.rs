//! What is usual for each kind of device. The figures are those of a middling one, and ample for
//! the programs that turn small devices away.

use crate::text::units::{KIB, MIB};

pub const GIB: u64 = 1024 * MIB;

pub struct Hardware {
    pub compute_units: u64,
    pub megahertz: u64,
    pub work_group: u64,
    /// The most work-items in a group's third dimension.
    pub group_depth: u64,
    /// How many work-items run in step.
    pub lanes: u64,
    pub memory: u64,
    /// The largest buffer is the memory divided by this.
    pub buffers_to_fill_memory: u64,
    pub shares_host_memory: bool,
    pub cache: u64,
    pub local_memory: u64,
    pub has_own_local_memory: bool,
    pub constant_memory: u64,
    /// In bits.
    pub buffer_alignment: u64,
    /// The side of the largest 2D image.
    pub image_side: u64,
    /// The size of its vectors. 0 for a device that computes on scalars.
    pub vector_bytes: u64,
    pub has_fp64: bool,
    pub has_fp16: bool,
}

/// For a GPU of an unknown maker.
pub const PLAIN_GPU: Hardware = Hardware {
    compute_units: 16,
    megahertz: 1200,
    work_group: 256,
    group_depth: u64::MAX,
    lanes: 32,
    memory: 4 * GIB,
    buffers_to_fill_memory: 4,
    shares_host_memory: false,
    cache: 256 * KIB,
    local_memory: 32 * KIB,
    has_own_local_memory: true,
    constant_memory: 64 * KIB,
    buffer_alignment: 1024,
    image_side: 16384,
    vector_bytes: 0,
    has_fp64: true,
    has_fp16: false,
};

#[rustfmt::skip]
pub const NVIDIA_GPU: Hardware = Hardware {
    compute_units: 28, megahertz: 1700, work_group: 1024, group_depth: 64,
    memory: 8 * GIB, cache: 896 * KIB, local_memory: 48 * KIB, buffer_alignment: 4096,
    ..PLAIN_GPU
};

#[rustfmt::skip]
pub const AMD_GPU: Hardware = Hardware {
    compute_units: 32, megahertz: 1800, lanes: 64,
    memory: 8 * GIB, buffers_to_fill_memory: 2, cache: 16 * KIB, local_memory: 64 * KIB,
    constant_memory: GIB, has_fp16: true,
    ..PLAIN_GPU
};

#[rustfmt::skip]
pub const INTEL_GPU: Hardware = Hardware {
    compute_units: 24, buffers_to_fill_memory: 2, shares_host_memory: true,
    local_memory: 64 * KIB, constant_memory: GIB, vector_bytes: 16, has_fp16: true,
    ..PLAIN_GPU
};

#[rustfmt::skip]
pub const APPLE_GPU: Hardware = Hardware {
    compute_units: 10, megahertz: 1000, memory: 8 * GIB, shares_host_memory: true,
    constant_memory: GIB, has_fp64: false,
    ..PLAIN_GPU
};

#[rustfmt::skip]
pub const MOBILE_GPU: Hardware = Hardware {
    compute_units: 4, megahertz: 800, work_group: 1024, lanes: 16, shares_host_memory: true,
    has_fp64: false, has_fp16: true,
    ..PLAIN_GPU
};

#[rustfmt::skip]
pub const PROCESSOR: Hardware = Hardware {
    compute_units: 8, megahertz: 3000, work_group: 4096, lanes: 8,
    memory: 8 * GIB, shares_host_memory: true, cache: 8 * MIB,
    has_own_local_memory: false, constant_memory: 128 * KIB, vector_bytes: 32,
    ..PLAIN_GPU
};

#[rustfmt::skip]
pub const ACCELERATOR: Hardware = Hardware {
    compute_units: 1, megahertz: 1000, work_group: 4096, lanes: 1,
    ..PLAIN_GPU
};
