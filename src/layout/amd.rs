//! The rows of AMD's own `clinfo`, from the APP SDK and ROCm, in the order that it prints them.

use Form::*;

use crate::opencl::queries::*;
use crate::opencl::{AnyQuery, Key, Query};

/// One line of the listing. A list or a bit field takes several.
pub struct Row {
    /// Leading spaces are the row's extra indentation.
    pub label: &'static str,
    pub query: &'static Query,
    pub form: Form,
}

/// How a row writes its value.
#[derive(Clone, Copy)]
pub enum Form {
    /// As `clinfo --raw` does, but with Yes or No for a flag.
    Plain,
    /// A flag as 1 or 0.
    Digit,
    /// `1500Mhz`
    Megahertz,
    /// `1002h`
    Hex,
    /// `Little` or `Big`.
    ByteOrder,
    /// `PCI[ B#3, D#0, F#0 ]`
    Topology,
    /// An enumerated value in the words of the other `clinfo`, with one exception.
    Enum(OwnWord),
    /// The element of a list that has this index.
    Element(usize),
    /// No value: it is the line above a bit field's rows.
    Heading,
    /// Yes or No, for this bit of the bit field.
    Bit(u64),
    /// Only older releases print the row, so it is read and never written.
    Obsolete,
    /// The platform's handle, which means nothing outside the process that printed it.
    Handle,
}

/// A word that only this tool has for an enumerated value.
#[derive(Clone, Copy)]
pub struct OwnWord {
    pub word: &'static str,
    pub value: u64,
}

/// `CL_READ_ONLY_CACHE`
pub const READ_ONLY_CACHE: OwnWord = OwnWord {
    word: "Read only",
    value: 1,
};
/// `CL_LOCAL`
pub const SCRATCHPAD: OwnWord = OwnWord {
    word: "Scratchpad",
    value: 1,
};

pub const PLATFORM_COUNT: &str = "Number of platforms:";
pub const DEVICE_COUNT: &str = "Number of devices:";

const fn row<T>(label: &'static str, key: Key<T>, form: Form) -> Row {
    let query = key.query();
    Row { label, query, form }
}

#[rustfmt::skip]
pub static PLATFORM_ROWS: &[Row] = &[
    row("Platform Profile:", CL_PLATFORM_PROFILE, Plain),
    row("Platform Version:", CL_PLATFORM_VERSION, Plain),
    row("Platform Name:", CL_PLATFORM_NAME, Plain),
    row("Platform Vendor:", CL_PLATFORM_VENDOR, Plain),
    row("Platform Extensions:", CL_PLATFORM_EXTENSIONS, Plain),
];

#[rustfmt::skip]
pub static DEVICE_ROWS: &[Row] = &[
    row("Device Type:", CL_DEVICE_TYPE, Plain),
    row("Vendor ID:", CL_DEVICE_VENDOR_ID, Hex),
    row("Device ID:", CL_DEVICE_VENDOR_ID, Obsolete),
    row("Board name:", CL_DEVICE_BOARD_NAME_AMD, Plain),
    row("Device Topology:", CL_DEVICE_TOPOLOGY_AMD, Topology),
    row("Max compute units:", CL_DEVICE_MAX_COMPUTE_UNITS, Plain),
    row("Max work items dimensions:", CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, Plain),
    row("  Max work items[0]:", CL_DEVICE_MAX_WORK_ITEM_SIZES, Element(0)),
    row("  Max work items[1]:", CL_DEVICE_MAX_WORK_ITEM_SIZES, Element(1)),
    row("  Max work items[2]:", CL_DEVICE_MAX_WORK_ITEM_SIZES, Element(2)),
    row("Max work group size:", CL_DEVICE_MAX_WORK_GROUP_SIZE, Plain),
    row("Preferred vector width char:", CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, Plain),
    row("Preferred vector width short:", CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, Plain),
    row("Preferred vector width int:", CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, Plain),
    row("Preferred vector width long:", CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, Plain),
    row("Preferred vector width float:", CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, Plain),
    row("Preferred vector width double:", CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, Plain),
    row("Native vector width char:", CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, Plain),
    row("Native vector width short:", CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, Plain),
    row("Native vector width int:", CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, Plain),
    row("Native vector width long:", CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, Plain),
    row("Native vector width float:", CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, Plain),
    row("Native vector width double:", CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, Plain),
    row("Max clock frequency:", CL_DEVICE_MAX_CLOCK_FREQUENCY, Megahertz),
    row("Address bits:", CL_DEVICE_ADDRESS_BITS, Plain),
    row("Max memory allocation:", CL_DEVICE_MAX_MEM_ALLOC_SIZE, Plain),
    row("Image support:", CL_DEVICE_IMAGE_SUPPORT, Plain),
    row("Max number of images read arguments:", CL_DEVICE_MAX_READ_IMAGE_ARGS, Plain),
    row("Max number of images write arguments:", CL_DEVICE_MAX_WRITE_IMAGE_ARGS, Plain),
    row("Max image 2D width:", CL_DEVICE_IMAGE2D_MAX_WIDTH, Plain),
    row("Max image 2D height:", CL_DEVICE_IMAGE2D_MAX_HEIGHT, Plain),
    row("Max image 3D width:", CL_DEVICE_IMAGE3D_MAX_WIDTH, Plain),
    row("Max image 3D height:", CL_DEVICE_IMAGE3D_MAX_HEIGHT, Plain),
    row("Max image 3D depth:", CL_DEVICE_IMAGE3D_MAX_DEPTH, Plain),
    row("Max samplers within kernel:", CL_DEVICE_MAX_SAMPLERS, Plain),
    row("Max size of kernel argument:", CL_DEVICE_MAX_PARAMETER_SIZE, Plain),
    row("Alignment (bits) of base address:", CL_DEVICE_MEM_BASE_ADDR_ALIGN, Plain),
    row("Minimum alignment (bytes) for any datatype:", CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, Plain),
    row("Single precision floating point capability", CL_DEVICE_SINGLE_FP_CONFIG, Heading),
    row("  Denorms:", CL_DEVICE_SINGLE_FP_CONFIG, Bit(1 << 0)),
    row("  Quiet NaNs:", CL_DEVICE_SINGLE_FP_CONFIG, Bit(1 << 1)),
    row("  Round to nearest even:", CL_DEVICE_SINGLE_FP_CONFIG, Bit(1 << 2)),
    row("  Round to zero:", CL_DEVICE_SINGLE_FP_CONFIG, Bit(1 << 3)),
    row("  Round to +ve and infinity:", CL_DEVICE_SINGLE_FP_CONFIG, Bit(1 << 4)),
    row("  IEEE754-2008 fused multiply-add:", CL_DEVICE_SINGLE_FP_CONFIG, Bit(1 << 5)),
    row("Cache type:", CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, Enum(READ_ONLY_CACHE)),
    row("Cache line size:", CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, Plain),
    row("Cache size:", CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, Plain),
    row("Global memory size:", CL_DEVICE_GLOBAL_MEM_SIZE, Plain),
    row("Constant buffer size:", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, Plain),
    row("Max number of constant args:", CL_DEVICE_MAX_CONSTANT_ARGS, Plain),
    row("Local memory type:", CL_DEVICE_LOCAL_MEM_TYPE, Enum(SCRATCHPAD)),
    row("Local memory size:", CL_DEVICE_LOCAL_MEM_SIZE, Plain),
    row("Max pipe arguments:", CL_DEVICE_MAX_PIPE_ARGS, Plain),
    row("Max pipe active reservations:", CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, Plain),
    row("Max pipe packet size:", CL_DEVICE_PIPE_MAX_PACKET_SIZE, Plain),
    row("Max global variable size:", CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, Plain),
    row("Max global variable preferred total size:", CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, Plain),
    row("Max read/write image args:", CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, Plain),
    row("Max on device events:", CL_DEVICE_MAX_ON_DEVICE_EVENTS, Plain),
    row("Queue on device max size:", CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, Plain),
    row("Max on device queues:", CL_DEVICE_MAX_ON_DEVICE_QUEUES, Plain),
    row("Queue on device preferred size:", CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, Plain),
    row("SVM capabilities:", CL_DEVICE_SVM_CAPABILITIES, Heading),
    row("  Coarse grain buffer:", CL_DEVICE_SVM_CAPABILITIES, Bit(1 << 0)),
    row("  Fine grain buffer:", CL_DEVICE_SVM_CAPABILITIES, Bit(1 << 1)),
    row("  Fine grain system:", CL_DEVICE_SVM_CAPABILITIES, Bit(1 << 2)),
    row("  Atomics:", CL_DEVICE_SVM_CAPABILITIES, Bit(1 << 3)),
    row("Preferred platform atomic alignment:", CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, Plain),
    row("Preferred global atomic alignment:", CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, Plain),
    row("Preferred local atomic alignment:", CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, Plain),
    row("Kernel Preferred work group size multiple:", CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, Plain),
    row("Error correction support:", CL_DEVICE_ERROR_CORRECTION_SUPPORT, Digit),
    row("Unified memory for Host and Device:", CL_DEVICE_HOST_UNIFIED_MEMORY, Digit),
    row("Profiling timer resolution:", CL_DEVICE_PROFILING_TIMER_RESOLUTION, Plain),
    row("Device endianess:", CL_DEVICE_ENDIAN_LITTLE, ByteOrder),
    row("Available:", CL_DEVICE_AVAILABLE, Plain),
    row("Compiler available:", CL_DEVICE_COMPILER_AVAILABLE, Plain),
    row("Execution capabilities:", CL_DEVICE_EXECUTION_CAPABILITIES, Heading),
    row("  Execute OpenCL kernels:", CL_DEVICE_EXECUTION_CAPABILITIES, Bit(1 << 0)),
    row("  Execute native function:", CL_DEVICE_EXECUTION_CAPABILITIES, Bit(1 << 1)),
    row("Queue properties:", CL_DEVICE_QUEUE_PROPERTIES, Heading),
    row("  Out-of-Order:", CL_DEVICE_QUEUE_PROPERTIES, Bit(1 << 0)),
    row("  Profiling :", CL_DEVICE_QUEUE_PROPERTIES, Bit(1 << 1)),
    row("Queue on Host properties:", CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, Heading),
    row("  Out-of-Order:", CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, Bit(1 << 0)),
    row("  Profiling :", CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, Bit(1 << 1)),
    row("Queue on Device properties:", CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, Heading),
    row("  Out-of-Order:", CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, Bit(1 << 0)),
    row("  Profiling :", CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, Bit(1 << 1)),
    row("Platform ID:", CL_DEVICE_PLATFORM, Handle),
    row("Name:", CL_DEVICE_NAME, Plain),
    row("Vendor:", CL_DEVICE_VENDOR, Plain),
    row("Device OpenCL C version:", CL_DEVICE_OPENCL_C_VERSION, Plain),
    row("Driver version:", CL_DRIVER_VERSION, Plain),
    row("Profile:", CL_DEVICE_PROFILE, Plain),
    row("Version:", CL_DEVICE_VERSION, Plain),
    row("Extensions:", CL_DEVICE_EXTENSIONS, Plain),
];

/// The bits of a bit field that have a row. It is 0 for any other query.
pub fn shown_bits(query: impl AnyQuery) -> u64 {
    let mut bits = 0;
    for row in DEVICE_ROWS {
        if let Bit(bit) = row.form
            && row.query.name == query.query_name()
        {
            bits |= bit;
        }
    }
    bits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bit_field_has_shown_bits() {
        assert_eq!(shown_bits(CL_DEVICE_SINGLE_FP_CONFIG), 0b11_1111);
        assert_eq!(shown_bits(CL_DEVICE_QUEUE_PROPERTIES), 0b11);
        assert_eq!(shown_bits(CL_DEVICE_MAX_COMPUTE_UNITS), 0);
    }
}
