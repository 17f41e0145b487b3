//! The rows of AMD's own `clinfo`, from the APP SDK and ROCm.

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// 1 or 0.
    Digit,
    Megahertz,
    /// `1002h`
    Hex,
    ByteOrder,
    Topology,
    CacheType,
    LocalMemoryType,
    /// One element of a list.
    Element(usize),
    /// The line above a bit field's rows.
    Heading,
    Bit(u64),
    /// Only older releases print it.
    Former,
    /// The platform's handle, which means nothing later.
    Handle,
}

pub struct Row {
    pub label: &'static str,
    pub query: &'static str,
    pub form: Form,
}

macro_rules! rows {
    ($($label:literal $query:ident $($form:expr)?;)*) => {
        &[$(Row { label: $label, query: stringify!($query), form: { use Form::*; [$($form,)? Plain][0] } }),*]
    };
}

pub const PLATFORM_COUNT: &str = "Number of platforms:";
pub const DEVICE_COUNT: &str = "Number of devices:";

pub static PLATFORM_ROWS: &[Row] = rows! {
    "Platform Profile:" CL_PLATFORM_PROFILE;
    "Platform Version:" CL_PLATFORM_VERSION;
    "Platform Name:" CL_PLATFORM_NAME;
    "Platform Vendor:" CL_PLATFORM_VENDOR;
    "Platform Extensions:" CL_PLATFORM_EXTENSIONS;
};

pub static DEVICE_ROWS: &[Row] = rows! {
    "Device Type:" CL_DEVICE_TYPE;
    "Vendor ID:" CL_DEVICE_VENDOR_ID Hex;
    "Device ID:" CL_DEVICE_VENDOR_ID Former;
    "Board name:" CL_DEVICE_BOARD_NAME_AMD;
    "Device Topology:" CL_DEVICE_TOPOLOGY_AMD Topology;
    "Max compute units:" CL_DEVICE_MAX_COMPUTE_UNITS;
    "Max work items dimensions:" CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS;
    "  Max work items[0]:" CL_DEVICE_MAX_WORK_ITEM_SIZES Element(0);
    "  Max work items[1]:" CL_DEVICE_MAX_WORK_ITEM_SIZES Element(1);
    "  Max work items[2]:" CL_DEVICE_MAX_WORK_ITEM_SIZES Element(2);
    "Max work group size:" CL_DEVICE_MAX_WORK_GROUP_SIZE;
    "Preferred vector width char:" CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR;
    "Preferred vector width short:" CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT;
    "Preferred vector width int:" CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT;
    "Preferred vector width long:" CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG;
    "Preferred vector width float:" CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT;
    "Preferred vector width double:" CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE;
    "Native vector width char:" CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR;
    "Native vector width short:" CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT;
    "Native vector width int:" CL_DEVICE_NATIVE_VECTOR_WIDTH_INT;
    "Native vector width long:" CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG;
    "Native vector width float:" CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT;
    "Native vector width double:" CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE;
    "Max clock frequency:" CL_DEVICE_MAX_CLOCK_FREQUENCY Megahertz;
    "Address bits:" CL_DEVICE_ADDRESS_BITS;
    "Max memory allocation:" CL_DEVICE_MAX_MEM_ALLOC_SIZE;
    "Image support:" CL_DEVICE_IMAGE_SUPPORT;
    "Max number of images read arguments:" CL_DEVICE_MAX_READ_IMAGE_ARGS;
    "Max number of images write arguments:" CL_DEVICE_MAX_WRITE_IMAGE_ARGS;
    "Max image 2D width:" CL_DEVICE_IMAGE2D_MAX_WIDTH;
    "Max image 2D height:" CL_DEVICE_IMAGE2D_MAX_HEIGHT;
    "Max image 3D width:" CL_DEVICE_IMAGE3D_MAX_WIDTH;
    "Max image 3D height:" CL_DEVICE_IMAGE3D_MAX_HEIGHT;
    "Max image 3D depth:" CL_DEVICE_IMAGE3D_MAX_DEPTH;
    "Max samplers within kernel:" CL_DEVICE_MAX_SAMPLERS;
    "Max size of kernel argument:" CL_DEVICE_MAX_PARAMETER_SIZE;
    "Alignment (bits) of base address:" CL_DEVICE_MEM_BASE_ADDR_ALIGN;
    "Minimum alignment (bytes) for any datatype:" CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE;
    "Single precision floating point capability" CL_DEVICE_SINGLE_FP_CONFIG Heading;
    "  Denorms:" CL_DEVICE_SINGLE_FP_CONFIG Bit(1);
    "  Quiet NaNs:" CL_DEVICE_SINGLE_FP_CONFIG Bit(2);
    "  Round to nearest even:" CL_DEVICE_SINGLE_FP_CONFIG Bit(4);
    "  Round to zero:" CL_DEVICE_SINGLE_FP_CONFIG Bit(8);
    "  Round to +ve and infinity:" CL_DEVICE_SINGLE_FP_CONFIG Bit(16);
    "  IEEE754-2008 fused multiply-add:" CL_DEVICE_SINGLE_FP_CONFIG Bit(32);
    "Cache type:" CL_DEVICE_GLOBAL_MEM_CACHE_TYPE CacheType;
    "Cache line size:" CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE;
    "Cache size:" CL_DEVICE_GLOBAL_MEM_CACHE_SIZE;
    "Global memory size:" CL_DEVICE_GLOBAL_MEM_SIZE;
    "Constant buffer size:" CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE;
    "Max number of constant args:" CL_DEVICE_MAX_CONSTANT_ARGS;
    "Local memory type:" CL_DEVICE_LOCAL_MEM_TYPE LocalMemoryType;
    "Local memory size:" CL_DEVICE_LOCAL_MEM_SIZE;
    "Max pipe arguments:" CL_DEVICE_MAX_PIPE_ARGS;
    "Max pipe active reservations:" CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS;
    "Max pipe packet size:" CL_DEVICE_PIPE_MAX_PACKET_SIZE;
    "Max global variable size:" CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE;
    "Max global variable preferred total size:" CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE;
    "Max read/write image args:" CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS;
    "Max on device events:" CL_DEVICE_MAX_ON_DEVICE_EVENTS;
    "Queue on device max size:" CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE;
    "Max on device queues:" CL_DEVICE_MAX_ON_DEVICE_QUEUES;
    "Queue on device preferred size:" CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE;
    "SVM capabilities:" CL_DEVICE_SVM_CAPABILITIES Heading;
    "  Coarse grain buffer:" CL_DEVICE_SVM_CAPABILITIES Bit(1);
    "  Fine grain buffer:" CL_DEVICE_SVM_CAPABILITIES Bit(2);
    "  Fine grain system:" CL_DEVICE_SVM_CAPABILITIES Bit(4);
    "  Atomics:" CL_DEVICE_SVM_CAPABILITIES Bit(8);
    "Preferred platform atomic alignment:" CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT;
    "Preferred global atomic alignment:" CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT;
    "Preferred local atomic alignment:" CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT;
    "Kernel Preferred work group size multiple:" CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    "Error correction support:" CL_DEVICE_ERROR_CORRECTION_SUPPORT Digit;
    "Unified memory for Host and Device:" CL_DEVICE_HOST_UNIFIED_MEMORY Digit;
    "Profiling timer resolution:" CL_DEVICE_PROFILING_TIMER_RESOLUTION;
    "Device endianess:" CL_DEVICE_ENDIAN_LITTLE ByteOrder;
    "Available:" CL_DEVICE_AVAILABLE;
    "Compiler available:" CL_DEVICE_COMPILER_AVAILABLE;
    "Execution capabilities:" CL_DEVICE_EXECUTION_CAPABILITIES Heading;
    "  Execute OpenCL kernels:" CL_DEVICE_EXECUTION_CAPABILITIES Bit(1);
    "  Execute native function:" CL_DEVICE_EXECUTION_CAPABILITIES Bit(2);
    "Queue properties:" CL_DEVICE_QUEUE_PROPERTIES Heading;
    "  Out-of-Order:" CL_DEVICE_QUEUE_PROPERTIES Bit(1);
    "  Profiling :" CL_DEVICE_QUEUE_PROPERTIES Bit(2);
    "Queue on Host properties:" CL_DEVICE_QUEUE_ON_HOST_PROPERTIES Heading;
    "  Out-of-Order:" CL_DEVICE_QUEUE_ON_HOST_PROPERTIES Bit(1);
    "  Profiling :" CL_DEVICE_QUEUE_ON_HOST_PROPERTIES Bit(2);
    "Queue on Device properties:" CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES Heading;
    "  Out-of-Order:" CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES Bit(1);
    "  Profiling :" CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES Bit(2);
    "Platform ID:" CL_DEVICE_PLATFORM Handle;
    "Name:" CL_DEVICE_NAME;
    "Vendor:" CL_DEVICE_VENDOR;
    "Device OpenCL C version:" CL_DEVICE_OPENCL_C_VERSION;
    "Driver version:" CL_DRIVER_VERSION;
    "Profile:" CL_DEVICE_PROFILE;
    "Version:" CL_DEVICE_VERSION;
    "Extensions:" CL_DEVICE_EXTENSIONS;
};

/// The bits of a query that have rows.
pub fn shown_bits(query: &str) -> u64 {
    DEVICE_ROWS
        .iter()
        .filter(|row| row.query == query)
        .map(|row| {
            if let Form::Bit(bit) = row.form {
                bit
            } else {
                0
            }
        })
        .sum()
}
