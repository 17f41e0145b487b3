//! The rows under a device in `john --list=opencl-devices`, in the order that it prints them.

use Content::*;

use crate::opencl::queries::*;
use crate::opencl::{Key, Query};

/// One line under a device.
pub struct Row {
    pub label: &'static str,
    pub content: Content,
}

/// What a row shows, and how it is written.
#[derive(Clone, Copy)]
pub enum Content {
    /// The answer to a query, as `clinfo --raw` writes it.
    Plain(&'static Query),
    /// The type and the byte order: `GPU (LE)`.
    Type,
    /// john may add its opinion: `550.1 [recommended]`.
    DriverVersion,
    /// `char 1, short 1, int 1, long 1`, with a query for each of `VECTOR_TYPES`.
    VectorWidths([Key<u64>; 4]),
    /// `64 KiB`
    Size(Key<u64>),
    /// The size, and error correction if there is any: `8192 MiB (ECC)`.
    GlobalMemory,
    /// The size and the type: `48 KiB (Local)`.
    LocalMemory,
    /// `1000 ns`
    TimerResolution,
    /// `8.6 (sm_86)`
    ComputeCapability,
    /// `yes` or `no`.
    KernelTimeout,
    /// `01:00.0`
    PciAddress,
    /// john prints them only when it is verbose, so they are read and never written.
    Extensions,
}

pub const VECTOR_TYPES: [&str; 4] = ["char", "short", "int", "long"];

const NATIVE_WIDTHS: [Key<u64>; 4] = [
    CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
];
const PREFERRED_WIDTHS: [Key<u64>; 4] = [
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
];

const fn row(label: &'static str, content: Content) -> Row {
    Row { label, content }
}

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row("Board name:",             Plain(CL_DEVICE_BOARD_NAME_AMD.query())),
    row("Device vendor:",          Plain(CL_DEVICE_VENDOR.query())),
    row("Device type:",            Type),
    row("Device version:",         Plain(CL_DEVICE_VERSION.query())),
    row("OpenCL version support:", Plain(CL_DEVICE_OPENCL_C_VERSION.query())),
    row("Driver version:",         DriverVersion),
    row("Native vector widths:",   VectorWidths(NATIVE_WIDTHS)),
    row("Preferred vector width:", VectorWidths(PREFERRED_WIDTHS)),
    row("Global Memory:",          GlobalMemory),
    row("Global Memory Cache:",    Size(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)),
    row("Local Memory:",           LocalMemory),
    row("Constant Buffer size:",   Size(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)),
    row("Max memory alloc. size:", Size(CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
    row("Max clock (MHz):",        Plain(CL_DEVICE_MAX_CLOCK_FREQUENCY.query())),
    row("Profiling timer res.:",   TimerResolution),
    row("Max Work Group Size:",    Plain(CL_DEVICE_MAX_WORK_GROUP_SIZE.query())),
    row("Parallel compute cores:", Plain(CL_DEVICE_MAX_COMPUTE_UNITS.query())),
    row("SIMD width:",             Plain(CL_DEVICE_SIMD_WIDTH_AMD.query())),
    row("Wavefront width:",        Plain(CL_DEVICE_WAVEFRONT_WIDTH_AMD.query())),
    row("Warp size:",              Plain(CL_DEVICE_WARP_SIZE_NV.query())),
    row("Max. GPRs/work-group:",   Plain(CL_DEVICE_REGISTERS_PER_BLOCK_NV.query())),
    row("Compute capability:",     ComputeCapability),
    row("Kernel exec. timeout:",   KernelTimeout),
    row("PCI device topology:",    PciAddress),
    row("Device extensions:",      Extensions),
];
