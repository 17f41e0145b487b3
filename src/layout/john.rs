//! The rows of `john --list=opencl-devices`.

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Type,
    Size,
    LocalMemory,
    Nanoseconds,
    /// The query is that of `char`.
    VectorWidths,
    ComputeCapability,
    YesNo,
    Topology,
}

/// A label, its query and how the value is written.
pub const ROWS: [(&str, &str, Form); 25] = [
    ("Board name:", "CL_DEVICE_BOARD_NAME_AMD", Form::Plain),
    ("Device vendor:", "CL_DEVICE_VENDOR", Form::Plain),
    ("Device type:", "CL_DEVICE_TYPE", Form::Type),
    ("Device version:", "CL_DEVICE_VERSION", Form::Plain),
    (
        "OpenCL version support:",
        "CL_DEVICE_OPENCL_C_VERSION",
        Form::Plain,
    ),
    ("Driver version:", "CL_DRIVER_VERSION", Form::Plain),
    (
        "Native vector widths:",
        "CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR",
        Form::VectorWidths,
    ),
    (
        "Preferred vector width:",
        "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR",
        Form::VectorWidths,
    ),
    ("Global Memory:", "CL_DEVICE_GLOBAL_MEM_SIZE", Form::Size),
    (
        "Global Memory Cache:",
        "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE",
        Form::Size,
    ),
    (
        "Local Memory:",
        "CL_DEVICE_LOCAL_MEM_SIZE",
        Form::LocalMemory,
    ),
    (
        "Constant Buffer size:",
        "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE",
        Form::Size,
    ),
    (
        "Max memory alloc. size:",
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
        Form::Size,
    ),
    (
        "Max clock (MHz):",
        "CL_DEVICE_MAX_CLOCK_FREQUENCY",
        Form::Plain,
    ),
    (
        "Profiling timer res.:",
        "CL_DEVICE_PROFILING_TIMER_RESOLUTION",
        Form::Nanoseconds,
    ),
    (
        "Max Work Group Size:",
        "CL_DEVICE_MAX_WORK_GROUP_SIZE",
        Form::Plain,
    ),
    (
        "Parallel compute cores:",
        "CL_DEVICE_MAX_COMPUTE_UNITS",
        Form::Plain,
    ),
    ("SIMD width:", "CL_DEVICE_SIMD_WIDTH_AMD", Form::Plain),
    (
        "Wavefront width:",
        "CL_DEVICE_WAVEFRONT_WIDTH_AMD",
        Form::Plain,
    ),
    ("Warp size:", "CL_DEVICE_WARP_SIZE_NV", Form::Plain),
    (
        "Max. GPRs/work-group:",
        "CL_DEVICE_REGISTERS_PER_BLOCK_NV",
        Form::Plain,
    ),
    (
        "Compute capability:",
        "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV",
        Form::ComputeCapability,
    ),
    (
        "Kernel exec. timeout:",
        "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV",
        Form::YesNo,
    ),
    (
        "PCI device topology:",
        "CL_DEVICE_PCI_BUS_INFO_KHR",
        Form::Topology,
    ),
    ("Device extensions:", "CL_DEVICE_EXTENSIONS", Form::Plain),
];

pub const VECTOR_TYPES: [&str; 4] = ["char", "short", "int", "long"];

pub fn vector_query(of_char: &str, kind: &str) -> String {
    of_char.replace("CHAR", &kind.to_uppercase())
}
