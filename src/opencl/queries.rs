//! Every query, one row each, in the order that clinfo prints them:
//!
//! `NAME | ALIAS = value, kind, unit, gate, (human row, raw row), label, meaning;`
//!
//! A row also makes a constant called `NAME`, by which code names the query. `Query` says what each
//! column holds, and `gate.rs` what a gate may say.

use super::gate::Gate;
use super::key::Key;
use super::names::*;
use super::query::{Kind, Query, Scope, Unit::*};

/// For each `Kind`, the Rust type as which its answer is read.
mod answer {
    use crate::opencl::key::Structured;

    pub type Bool = bool;
    pub type Text = String;
    pub type Uuid = String;
    pub type Luid = String;
    pub type PciBusInfo = String;
    pub type TopologyAmd = String;
    pub type Uint = u64;
    pub type Ulong = u64;
    pub type Size = u64;
    pub type Version = u64;
    pub type Flags = u64;
    pub type Enum = u64;
    pub type Handle = u64;
    pub type Uints = Vec<u64>;
    pub type Ulongs = Vec<u64>;
    pub type Sizes = Vec<u64>;
    pub type Enums = Vec<u64>;
    pub type Properties = Vec<u64>;
    pub type ExtProperties = Vec<u64>;
    pub type Handles = Vec<u64>;
    pub type NameVersions = Structured;
    pub type Strings = Structured;
    pub type QueueFamilies = Structured;
    pub type Unknown = Structured;
}

/// Makes a table and a constant for each of its rows. `$position` is an enum that numbers the rows.
macro_rules! queries {
    ($table:ident, $position:ident, $scope:ident:
     $($name:ident $(| $alias:ident)* = $value:literal, $kind:ident $(($names:expr))?, $unit:expr,
       $gate:literal, ($human_row:literal, $raw_row:literal), $label:literal, $meaning:literal;)*) => {
        pub static $table: &[Query] = &[$(Query {
            name: stringify!($name),
            aliases: &[$(stringify!($alias)),*],
            value: $value,
            scope: Scope::$scope,
            kind: Kind::$kind $(($names))?,
            unit: $unit,
            gate: Gate::new($gate),
            human_row: $human_row,
            raw_row: $raw_row,
            label: $label,
            meaning: $meaning,
        }),*];

        #[allow(non_camel_case_types, reason = "these are the Khronos names")]
        enum $position { $($name),* }

        $(
            #[doc = $meaning]
            #[allow(dead_code, reason = "every row has one")]
            #[allow(non_upper_case_globals, reason = "these are the Khronos names")]
            pub const $name: Key<answer::$kind> = Key::new(&$table[$position::$name as usize]);
        )*
    };
}

queries! {
    PLATFORM_QUERIES, PlatformRow, Platform:
    CL_PLATFORM_NAME = 0x0902, Text, Plain, "", (0, 0), "Platform Name", "Name of the platform, which is one vendor's driver.";
    CL_PLATFORM_VENDOR = 0x0903, Text, Plain, "", (1, 1), "Platform Vendor", "Who made the driver.";
    CL_PLATFORM_VERSION = 0x0901, Text, Plain, "", (2, 2), "Platform Version", "Highest OpenCL version of the driver, then the vendor's own text. A device may support less.";
    CL_PLATFORM_PROFILE = 0x0900, Text, Plain, "", (3, 3), "Platform Profile", "FULL_PROFILE, or EMBEDDED_PROFILE with its lower minimums.";
    CL_PLATFORM_EXTENSIONS = 0x0904, Text, Plain, "", (4, 4), "Platform Extensions", "Extensions that all of the platform's devices have.";
    CL_PLATFORM_EXTENSIONS_WITH_VERSION | CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR = 0x0907, NameVersions, Plain, "3.0 | cl_khr_extended_versioning", (5, 5), "Platform Extensions with Version", "The platform's extensions, each with its revision.";
    CL_PLATFORM_NUMERIC_VERSION | CL_PLATFORM_NUMERIC_VERSION_KHR = 0x0906, Version, Plain, "3.0 | cl_khr_extended_versioning", (6, 6), "Platform Numeric Version", "The platform's OpenCL version as a packed number.";
    CL_PLATFORM_ICD_SUFFIX_KHR = 0x0920, Text, Plain, "cl_khr_icd", (7, 7), "Platform Extensions function suffix", "Suffix by which the loader routes extension functions to this driver.";
    CL_PLATFORM_MAX_KEYS_AMD = 0x403C, Size, Plain, "cl_amd_object_metadata", (8, 8), "Platform Max metadata object keys (AMD)", "How many metadata keys an object can carry.";
    CL_PLATFORM_HOST_TIMER_RESOLUTION = 0x0905, Ulong, Suffix("ns"), "2.1", (9, 9), "Platform Host timer resolution", "Tick of the host timer; 0 if there is none.";
    CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x2044, Enums(&MEMORY_HANDLE), Plain, "cl_khr_external_memory", (10, 10), "Platform External memory handle types", "Kinds of foreign memory that every device can import.";
    CL_PLATFORM_SEMAPHORE_TYPES_KHR = 0x2036, Enums(&SEMAPHORE_TYPE), Plain, "cl_khr_semaphore", (11, 11), "Platform Semaphore types", "Kinds of semaphore that every device has.";
    CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x2037, Enums(&SEMAPHORE_HANDLE), Plain, "cl_khr_external_semaphore", (12, 12), "Platform External semaphore import types", "Kinds of foreign semaphore that every device can import.";
    CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x2038, Enums(&SEMAPHORE_HANDLE), Plain, "cl_khr_external_semaphore", (13, 13), "Platform External semaphore export types", "Kinds of handle to which every device can export a semaphore.";
    CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR = 0x0908, Flags(&PLATFORM_COMMAND_BUFFER), Plain, "cl_khr_command_buffer_multi_device", (0, 0), "Platform Command buffer capabilities", "What command buffers can do across devices.";
    CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR = 0x0909, Ulongs, Plain, "cl_khr_unified_svm", (0, 0), "Platform SVM type capabilities", "Capability bits for each kind of shared virtual memory.";
    CL_PLATFORM_UNLOADABLE_KHR = 0x0921, Bool, Plain, "cl_khr_icd_unloadable", (0, 0), "Platform Unloadable", "Whether the loader may unload the driver.";
}

queries! {
    DEVICE_QUERIES, DeviceRow, Device:
    CL_DEVICE_NAME = 0x102B, Text, Plain, "", (0, 0), "Device Name", "Name of the device. AMD's drivers give the chip, such as gfx1100; see CL_DEVICE_BOARD_NAME_AMD.";
    CL_DEVICE_VENDOR = 0x102C, Text, Plain, "", (1, 1), "Device Vendor", "Who made the device.";
    CL_DEVICE_VENDOR_ID = 0x1001, Uint, Hex, "", (2, 2), "Device Vendor ID", "The vendor's PCI id, or another number for devices off the PCI bus.";
    CL_DEVICE_VERSION = 0x102F, Text, Plain, "", (3, 3), "Device Version", "OpenCL version of the device, then the vendor's own text.";
    CL_DEVICE_UUID_KHR | CL_DEVICE_UUID = 0x106A, Uuid, Plain, "cl_khr_device_uuid | 3.1", (6, 6), "Device UUID", "Identifies this device across programs and graphics APIs.";
    CL_DRIVER_UUID_KHR | CL_DRIVER_UUID = 0x106B, Uuid, Plain, "cl_khr_device_uuid | 3.1", (7, 7), "Driver UUID", "Identifies this build of the driver.";
    CL_DEVICE_LUID_VALID_KHR | CL_DEVICE_LUID_VALID = 0x106C, Bool, Plain, "cl_khr_device_uuid | 3.1", (8, 8), "Valid Device LUID", "Whether the LUID and node mask mean anything; only on Windows.";
    CL_DEVICE_LUID_KHR | CL_DEVICE_LUID = 0x106D, Luid, Plain, "cl_khr_device_uuid | 3.1", (9, 9), "Device LUID", "Windows' id of the adapter. Undefined unless the LUID is valid.";
    CL_DEVICE_NODE_MASK_KHR | CL_DEVICE_NODE_MASK = 0x106E, Uint, Hex, "cl_khr_device_uuid | 3.1", (10, 10), "Device Node Mask", "The device's node in a linked Direct3D 12 adapter.";
    CL_DEVICE_NUMERIC_VERSION | CL_DEVICE_NUMERIC_VERSION_KHR = 0x105E, Version, Plain, "3.0 | cl_khr_extended_versioning", (11, 11), "Device Numeric Version", "The device's OpenCL version as a packed number.";
    CL_DRIVER_VERSION = 0x102D, Text, Plain, "", (12, 12), "Driver Version", "Version of the driver, in the vendor's own numbering.";
    CL_DEVICE_OPENCL_C_VERSION = 0x103D, Text, Plain, "1.1", (13, 13), "Device OpenCL C Version", "Newest fully backward-compatible kernel language. 1.2 is usual on OpenCL 3.0 devices.";
    CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR = 0x105F, Version, Plain, "cl_khr_extended_versioning", (14, 14), "Device OpenCL C Numeric Version", "The kernel language's version as a packed number.";
    CL_DEVICE_OPENCL_C_ALL_VERSIONS = 0x1066, NameVersions, Plain, "3.0", (15, 15), "Device OpenCL C all versions", "Every version that -cl-std accepts.";
    CL_DEVICE_OPENCL_C_FEATURES = 0x106F, NameVersions, Plain, "3.0", (16, 16), "Device OpenCL C features", "Optional kernel language features, named as their macros.";
    CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT = 0x4230, Version, Plain, "cl_ext_cxx_for_opencl", (17, 17), "Device C++ for OpenCL Numeric Version", "Version of C++ for OpenCL that the compiler takes.";
    CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED = 0x1072, Text, Plain, "3.0", (18, 18), "Latest conformance test passed", "The last Khronos test suite that this device passed.";
    CL_DEVICE_TYPE = 0x1000, Flags(&DEVICE_TYPE), Plain, "", (19, 19), "Device Type", "GPU, CPU, accelerator or custom device. Programs choose devices by it.";
    CL_DEVICE_BOARD_NAME_AMD = 0x4038, Text, Plain, "cl_amd_device_attribute_query", (20, 20), "Device Board Name (AMD)", "The card's product name.";
    CL_DEVICE_PCIE_ID_AMD = 0x4034, Uint, Hex, "cl_amd_device_attribute_query & gpu", (21, 21), "Device PCI-e ID (AMD)", "The card's PCI device id.";
    CL_DEVICE_TOPOLOGY_AMD = 0x4037, TopologyAmd, Plain, "cl_amd_device_attribute_query", (22, 22), "Device Topology (AMD)", "PCI address of the card.";
    CL_DEVICE_PCI_BUS_ID_NV = 0x4008, Uint, Plain, "cl_nv_device_attribute_query", (23, 24), "Device Topology (NV)", "Bus of the card's PCI address.";
    CL_DEVICE_PCI_SLOT_ID_NV = 0x4009, Uint, Plain, "cl_nv_device_attribute_query", (23, 25), "Device Topology (NV)", "Device and function of the card's PCI address.";
    CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A, Uint, Plain, "cl_nv_device_attribute_query", (0, 26), "Device Topology (NV)", "Domain of the card's PCI address. Older drivers refuse it.";
    CL_DEVICE_PCI_BUS_INFO_KHR = 0x410F, PciBusInfo, Plain, "cl_khr_pci_bus_info", (27, 27), "Device PCI bus info (KHR)", "PCI address of the device.";
    CL_DEVICE_PROFILE = 0x102E, Text, Plain, "", (28, 28), "Device Profile", "FULL_PROFILE, or EMBEDDED_PROFILE with its lower minimums.";
    CL_DEVICE_AVAILABLE = 0x1027, Bool, Plain, "", (29, 29), "Device Available", "Whether the device accepts work now.";
    CL_DEVICE_COMPILER_AVAILABLE = 0x1028, Bool, Plain, "", (30, 30), "Compiler Available", "Whether kernels can be built from source.";
    CL_DEVICE_LINKER_AVAILABLE = 0x103E, Bool, Plain, "1.2", (31, 31), "Linker Available", "Whether separately compiled kernels can be linked.";
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002, Uint, Plain, "", (32, 32), "Max compute units", "Work-groups that run at once: CPU threads, SMs or CUs. AMD counts RDNA's in pairs.";
    CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM = 0x40BF, Ulong, BitPositions, "cl_arm_core_id & platform 1.2", (33, 34), "Available core IDs (ARM)", "Ids of the shader cores that are present.";
    CL_DEVICE_JOB_SLOTS_ARM = 0x41E0, Uint, BitPositions, "cl_arm_job_slot_selection", (35, 36), "Available job slots (ARM)", "Job slots that a queue can choose.";
    CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD = 0x4040, Uint, Plain, "cl_amd_device_attribute_query & gpu", (37, 37), "SIMD per compute unit (AMD)", "Vector units in a compute unit.";
    CL_DEVICE_SIMD_WIDTH_AMD = 0x4041, Uint, Plain, "cl_amd_device_attribute_query & gpu", (38, 38), "SIMD width (AMD)", "Lanes in a vector unit.";
    CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD = 0x4042, Uint, Plain, "cl_amd_device_attribute_query & gpu", (39, 39), "SIMD instruction width (AMD)", "Operations in one instruction; above 1 on VLIW chips.";
    CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100C, Uint, Suffix("MHz"), "", (40, 40), "Max clock frequency", "Top clock speed. Informational: some drivers give 0 or a placeholder.";
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, Uint, Plain, "cl_nv_device_attribute_query", (41, 42), "Compute Capability (NV)", "First part of the CUDA compute capability.";
    CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0x4001, Uint, Plain, "cl_nv_device_attribute_query", (41, 43), "Compute Capability (NV)", "Second part of the CUDA compute capability.";
    CL_DEVICE_GFXIP_MAJOR_AMD = 0x404A, Uint, Plain, "cl_amd_device_attribute_query & gpu", (44, 45), "Graphics IP (AMD)", "Generation of the graphics core.";
    CL_DEVICE_GFXIP_MINOR_AMD = 0x404B, Uint, Plain, "cl_amd_device_attribute_query & gpu", (44, 46), "Graphics IP (AMD)", "Revision of the graphics core.";
    CL_DEVICE_IP_VERSION_INTEL = 0x4250, Version, Plain, "cl_intel_device_attribute_query & gpu", (47, 47), "Device IP (Intel)", "Generation of the graphics core.";
    CL_DEVICE_ID_INTEL = 0x4251, Uint, Plain, "cl_intel_device_attribute_query & gpu", (48, 48), "Device ID (Intel)", "PCI device id.";
    CL_DEVICE_NUM_SLICES_INTEL = 0x4252, Uint, Plain, "cl_intel_device_attribute_query & gpu", (49, 49), "Slices (Intel)", "Slices in the GPU.";
    CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL = 0x4253, Uint, Plain, "cl_intel_device_attribute_query & gpu", (50, 50), "Sub-slices per slice (Intel)", "Most sub-slices in a slice.";
    CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL = 0x4254, Uint, Plain, "cl_intel_device_attribute_query & gpu", (51, 51), "EUs per sub-slice (Intel)", "Most execution units in a sub-slice.";
    CL_DEVICE_NUM_THREADS_PER_EU_INTEL = 0x4255, Uint, Plain, "cl_intel_device_attribute_query & gpu", (52, 52), "Threads per EU (Intel)", "Hardware threads in an execution unit.";
    CL_DEVICE_FEATURE_CAPABILITIES_INTEL = 0x4256, Flags(&FEATURES_INTEL), Plain, "cl_intel_device_attribute_query & gpu", (53, 53), "Feature capabilities (Intel)", "Dot product and matrix instructions.";
    CL_DEVICE_CORE_TEMPERATURE_ALTERA = 0x40F3, Uint, Suffix(" C"), "cl_altera_device_temperature", (54, 54), "Core Temperature (Altera)", "Temperature of the chip.";
    CL_DEVICE_PARTITION_MAX_SUB_DEVICES = 0x1043, Uint, Plain, "1.2", (56, 56), "  Max number of sub-devices", "Most sub-devices into which the device splits.";
    CL_DEVICE_PARTITION_PROPERTIES = 0x1044, Properties(&PARTITION), Plain, "1.2", (57, 57), "  Supported partition types", "Ways to split the device.";
    CL_DEVICE_PARTITION_AFFINITY_DOMAIN = 0x1045, Flags(&AFFINITY), Plain, "1.2", (58, 58), "  Supported affinity domains", "Caches and memory nodes along which the device splits.";
    CL_DEVICE_PARTITION_TYPES_EXT = 0x4055, ExtProperties(&PARTITION_EXT), Plain, "cl_ext_device_fission", (59, 59), "  Supported partition types (ext)", "Ways to split the device, before OpenCL 1.2.";
    CL_DEVICE_AFFINITY_DOMAINS_EXT = 0x4056, ExtProperties(&AFFINITY_EXT), Plain, "cl_ext_device_fission", (60, 60), "  Supported affinity domains (ext)", "Caches and memory nodes along which the device splits, before OpenCL 1.2.";
    CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS = 0x1003, Uint, Plain, "", (61, 61), "Max work item dimensions", "Most dimensions of a launch.";
    CL_DEVICE_MAX_WORK_ITEM_SIZES | CL_DEVICE_MAX_WORK_GROUP_SIZES = 0x1005, Sizes, Plain, "", (62, 62), "Max work item sizes", "Largest local size in each dimension.";
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, Size, Plain, "", (63, 63), "Max work group size", "Most work-items in a group. A given kernel may allow fewer.";
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD = 0x4030, Size, Plain, "cl_amd_device_attribute_query & gpu & platform 2.0", (64, 64), "Preferred work group size (AMD)", "Work-group size that the driver favours.";
    CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD = 0x4031, Size, Plain, "cl_amd_device_attribute_query & gpu & platform 2.0", (65, 65), "Max work group size (AMD)", "Largest work-group that the hardware runs.";
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067, Size, Plain, "3.0", (66, 66), "Preferred work group size multiple (device)", "Work-group sizes run best at multiples of this.";
    CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11B3, Size, Plain, "1.1 & compiler", (0, 0), "Preferred work group size multiple (kernel)", "The best multiple for a small test kernel. Its error shows whether a context and a build work.";
    CL_DEVICE_WARP_SIZE_NV = 0x4003, Uint, Plain, "cl_nv_device_attribute_query", (68, 68), "Warp size (NV)", "Work-items that run in lockstep.";
    CL_DEVICE_WAVEFRONT_WIDTH_AMD = 0x4043, Uint, Plain, "cl_amd_device_attribute_query & gpu", (69, 69), "Wavefront width (AMD)", "Work-items that run in lockstep.";
    CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105C, Uint, Plain, "2.1", (70, 70), "Max sub-groups per work group", "Most sub-groups in a work-group; 0 without sub-groups.";
    CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR = 0x2035, Uint, Plain, "cl_khr_subgroup_named_barrier", (71, 71), "Max named sub-group barriers", "Most named barriers in a work-group.";
    CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108, Sizes, Plain, "cl_intel_required_subgroup_size", (72, 72), "Sub-group sizes (Intel)", "Sub-group sizes that a kernel can require.";
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR = 0x1006, Uint, Plain, "", (74, 75), "  char", "Vector width that suits char best.";
    CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR = 0x1036, Uint, Plain, "1.1", (0, 76), "  char", "Number of char elements in a hardware vector.";
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT = 0x1007, Uint, Plain, "", (77, 78), "  short", "Vector width that suits short best.";
    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT = 0x1037, Uint, Plain, "1.1", (0, 79), "  short", "Number of short elements in a hardware vector.";
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT = 0x1008, Uint, Plain, "", (80, 81), "  int", "Vector width that suits int best.";
    CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038, Uint, Plain, "1.1", (0, 82), "  int", "Number of int elements in a hardware vector.";
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG = 0x1009, Uint, Plain, "", (83, 84), "  long", "Vector width that suits long best.";
    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG = 0x1039, Uint, Plain, "1.1", (0, 85), "  long", "Number of long elements in a hardware vector.";
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF = 0x1034, Uint, Plain, "1.1", (86, 87), "  half", "Vector width that suits half best; 0 without the type.";
    CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF = 0x103C, Uint, Plain, "1.1", (0, 88), "  half", "Number of half elements in a hardware vector; 0 without the type.";
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT = 0x100A, Uint, Plain, "", (89, 90), "  float", "Vector width that suits float best.";
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A, Uint, Plain, "1.1", (0, 91), "  float", "Number of float elements in a hardware vector.";
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B, Uint, Plain, "", (92, 93), "  double", "Vector width that suits double best; 0 without the type.";
    CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B, Uint, Plain, "1.1", (0, 94), "  double", "Number of double elements in a hardware vector; 0 without the type.";
    CL_DEVICE_HALF_FP_CONFIG = 0x1033, Flags(&FLOAT_CONFIG), Plain, "cl_khr_fp16", (95, 96), "Half-precision Floating-point support", "Rounding modes and special values of half.";
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B, Flags(&FLOAT_CONFIG), Plain, "", (97, 98), "Single-precision Floating-point support", "Rounding modes and special values of float.";
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032, Flags(&FLOAT_CONFIG), Plain, "cl_khr_fp64 | cl_amd_fp64 | cl_APPLE_fp64_basic_ops", (99, 100), "Double-precision Floating-point support", "Rounding modes and special values of double.";
    CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4231, Flags(&FLOAT_ATOMICS), Plain, "cl_ext_float_atomics", (0, 0), "Single-precision Floating-point atomic capabilities", "Atomic operations on float.";
    CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4232, Flags(&FLOAT_ATOMICS), Plain, "cl_ext_float_atomics & cl_khr_fp64", (0, 0), "Double-precision Floating-point atomic capabilities", "Atomic operations on double.";
    CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT = 0x4233, Flags(&FLOAT_ATOMICS), Plain, "cl_ext_float_atomics & cl_khr_fp16", (0, 0), "Half-precision Floating-point atomic capabilities", "Atomic operations on half.";
    CL_DEVICE_ADDRESS_BITS = 0x100D, Uint, Plain, "", (101, 102), "Address bits", "Bits in a pointer on the device: 32 or 64.";
    CL_DEVICE_ENDIAN_LITTLE = 0x1026, Bool, Plain, "", (101, 103), "Address bits", "Whether the low byte comes first.";
    CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x204F, Enums(&MEMORY_HANDLE), Plain, "cl_khr_external_memory", (104, 104), "External memory handle types", "Kinds of foreign memory that the device can import.";
    CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR = 0x2052, Enums(&MEMORY_HANDLE), Plain, "cl_khr_external_memory", (0, 0), "External memory assume linear img handle types", "Kinds of foreign memory whose images are taken to be linear.";
    CL_DEVICE_SEMAPHORE_TYPES_KHR = 0x204C, Enums(&SEMAPHORE_TYPE), Plain, "cl_khr_semaphore", (105, 105), "Semaphore types", "Kinds of semaphore that the device has.";
    CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x204D, Enums(&SEMAPHORE_HANDLE), Plain, "cl_khr_external_semaphore", (106, 106), "External semaphore import types", "Kinds of foreign semaphore that the device can import.";
    CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x204E, Enums(&SEMAPHORE_HANDLE), Plain, "cl_khr_external_semaphore", (107, 107), "External semaphore export types", "Kinds of handle to which the device can export a semaphore.";
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F, Ulong, Memory, "", (108, 108), "Global memory size", "Memory that the driver offers. It is per GPU, not per card.";
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD = 0x4039, Sizes, Kibibytes, "cl_amd_device_attribute_query & gpu", (109, 109), "Global free memory (AMD)", "Free memory: the total, then the largest block.";
    CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD = 0x4044, Uint, Plain, "cl_amd_device_attribute_query & gpu", (110, 110), "Global memory channels (AMD)", "Channels of the memory bus.";
    CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD = 0x4045, Uint, Plain, "cl_amd_device_attribute_query & gpu", (111, 111), "Global memory banks per channel (AMD)", "Banks in a memory channel.";
    CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD = 0x4046, Uint, Suffix(" bytes"), "cl_amd_device_attribute_query & gpu", (112, 112), "Global memory bank width (AMD)", "Width of a memory bank.";
    CL_DEVICE_ERROR_CORRECTION_SUPPORT = 0x1024, Bool, Plain, "", (113, 113), "Error Correction support", "Whether memory has error correction.";
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010, Ulong, Memory, "", (114, 114), "Max memory allocation", "Largest single buffer. A quarter of the memory is normal.";
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035, Bool, Plain, "1.1", (115, 115), "Unified memory for Host and Device", "Whether the device uses the host's memory.";
    CL_DEVICE_INTEGRATED_MEMORY_NV = 0x4006, Bool, Plain, "cl_nv_device_attribute_query", (116, 116), "Integrated memory (NV)", "Whether the GPU uses the host's memory.";
    CL_DEVICE_SVM_CAPABILITIES = 0x1053, Flags(&SVM), Plain, "2.0 | cl_amd_svm", (117, 117), "Shared Virtual Memory (SVM) capabilities", "Kinds of pointer that host and device can share.";
    CL_DEVICE_SVM_CAPABILITIES_ARM = 0x40B6, Flags(&SVM), Plain, "cl_arm_shared_virtual_memory", (118, 118), "Shared Virtual Memory (SVM) capabilities (ARM)", "Kinds of pointer that host and device can share, before OpenCL 2.0.";
    CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL = 0x4190, Flags(&USM_INTEL), Plain, "cl_intel_unified_shared_memory", (120, 120), "Host USM capabilities (Intel)", "What the device can do with host allocations.";
    CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL = 0x4191, Flags(&USM_INTEL), Plain, "cl_intel_unified_shared_memory", (121, 121), "Device USM capabilities (Intel)", "What the device can do with its own allocations.";
    CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4192, Flags(&USM_INTEL), Plain, "cl_intel_unified_shared_memory", (122, 122), "Single-Device USM caps (Intel)", "What the device can do with allocations shared with the host.";
    CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4193, Flags(&USM_INTEL), Plain, "cl_intel_unified_shared_memory", (123, 123), "Cross-Device USM caps (Intel)", "What the device can do with allocations shared between devices.";
    CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL = 0x4194, Flags(&USM_INTEL), Plain, "cl_intel_unified_shared_memory", (124, 124), "Shared System USM caps (Intel)", "What the device can do with memory from malloc.";
    CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE = 0x101A, Uint, Suffix(" bytes"), "", (125, 125), "Minimum alignment for any data type", "An alignment that suits every built-in type.";
    CL_DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019, Uint, Bits, "", (126, 127), "Alignment of base address", "Alignment of buffers, and of a sub-buffer's offset.";
    CL_DEVICE_PAGE_SIZE_QCOM = 0x40A1, Size, Suffix(" bytes"), "cl_qcom_ext_host_ptr", (128, 128), "Page size (QCOM)", "Alignment that imported host memory needs.";
    CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM = 0x40A0, Size, Suffix(" bytes"), "cl_qcom_ext_host_ptr", (129, 129), "External memory padding (QCOM)", "Padding that imported host memory needs at its end.";
    CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 0x1058, Uint, Suffix(" bytes"), "2.0", (131, 131), "  SVM", "Best alignment for atomics in shared memory; 0 is the type's own.";
    CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 0x1059, Uint, Suffix(" bytes"), "2.0", (132, 132), "  Global", "Best alignment for atomics in global memory; 0 is the type's own.";
    CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 0x105A, Uint, Suffix(" bytes"), "2.0", (133, 133), "  Local", "Best alignment for atomics in local memory; 0 is the type's own.";
    CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES = 0x1063, Flags(&ATOMICS), Plain, "3.0", (134, 134), "Atomic memory capabilities", "Orders and scopes that atomic operations take.";
    CL_DEVICE_ATOMIC_FENCE_CAPABILITIES = 0x1064, Flags(&ATOMICS), Plain, "3.0", (135, 135), "Atomic fence capabilities", "Orders and scopes that fences take.";
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 0x104D, Size, Memory, "2.0", (136, 136), "Max size for global variable", "Largest program-scope variable; 0 if they are not supported.";
    CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 0x1054, Size, Memory, "2.0", (137, 137), "Preferred total size of global vars", "Room for program-scope variables that is still fast.";
    CL_DEVICE_GLOBAL_MEM_CACHE_TYPE = 0x101C, Enum(&CACHE_TYPE), Plain, "", (138, 138), "Global Memory cache type", "Whether reads and writes of global memory are cached.";
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E, Ulong, Memory, "cache", (139, 139), "Global Memory cache size", "Size of the global memory cache.";
    CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 0x101D, Uint, Suffix(" bytes"), "cache", (140, 140), "Global Memory cache line size", "Size of a line in the global memory cache.";
    CL_DEVICE_IMAGE_SUPPORT = 0x1016, Bool, Plain, "", (141, 141), "Image support", "Whether kernels can use images and samplers. darktable needs them.";
    CL_DEVICE_MAX_SAMPLERS = 0x1018, Uint, Plain, "images", (142, 142), "  Max number of samplers per kernel", "Most samplers in a kernel.";
    CL_DEVICE_IMAGE_MAX_BUFFER_SIZE = 0x1040, Size, Suffix(" pixels"), "1.2 & images", (143, 143), "  Max size for 1D images from buffer", "Longest 1D image made from a buffer.";
    CL_DEVICE_IMAGE_MAX_ARRAY_SIZE = 0x1041, Size, Suffix(" images"), "1.2 & images", (144, 144), "  Max 1D or 2D image array size", "Most images in an image array.";
    CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT_KHR = 0x104B, Uint, Suffix(" bytes"), "2.0 | cl_khr_image2d_from_buffer", (145, 145), "  Base address alignment for 2D image buffers", "Alignment of a buffer that backs a 2D image. It counts pixels, although clinfo prints bytes after it.";
    CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_PITCH_ALIGNMENT_KHR = 0x104A, Uint, Suffix(" pixels"), "2.0 | cl_khr_image2d_from_buffer", (146, 146), "  Pitch alignment for 2D image buffers", "Row alignment of a 2D image made from a buffer.";
    CL_DEVICE_IMAGE2D_MAX_HEIGHT = 0x1012, Size, Suffix(" pixels"), "images", (147, 148), "  Max 2D image size", "Tallest 2D image.";
    CL_DEVICE_IMAGE2D_MAX_WIDTH = 0x1011, Size, Suffix(" pixels"), "images", (147, 149), "  Max 2D image size", "Widest 2D image.";
    CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL = 0x417F, Size, Suffix(" pixels"), "cl_intel_planar_yuv", (150, 151), "  Max planar YUV image size", "Tallest planar YUV image.";
    CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL = 0x417E, Size, Suffix(" pixels"), "cl_intel_planar_yuv", (0, 152), "  Max planar YUV image size", "Widest planar YUV image.";
    CL_DEVICE_IMAGE3D_MAX_HEIGHT = 0x1014, Size, Suffix(" pixels"), "images", (153, 154), "  Max 3D image size", "Tallest 3D image.";
    CL_DEVICE_IMAGE3D_MAX_WIDTH = 0x1013, Size, Suffix(" pixels"), "images", (153, 155), "  Max 3D image size", "Widest 3D image.";
    CL_DEVICE_IMAGE3D_MAX_DEPTH = 0x1015, Size, Suffix(" pixels"), "images", (153, 156), "  Max 3D image size", "Deepest 3D image.";
    CL_DEVICE_MAX_READ_IMAGE_ARGS = 0x100E, Uint, Plain, "images", (157, 157), "  Max number of read image args", "Most read-only images that a kernel takes.";
    CL_DEVICE_MAX_WRITE_IMAGE_ARGS = 0x100F, Uint, Plain, "images", (158, 158), "  Max number of write image args", "Most write-only images that a kernel takes.";
    CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104C, Uint, Plain, "2.0 & images", (159, 159), "  Max number of read/write image args", "Most writable images that a kernel takes; 0 without read-write images.";
    CL_DEVICE_PIPE_SUPPORT = 0x1071, Bool, Plain, "3.0", (160, 160), "Pipe support", "Whether kernels can use pipes.";
    CL_DEVICE_MAX_PIPE_ARGS = 0x1055, Uint, Plain, "2.0", (161, 161), "Max number of pipe args", "Most pipes that a kernel takes.";
    CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS = 0x1056, Uint, Plain, "2.0", (162, 162), "Max active pipe reservations", "Most open pipe reservations of a work-item.";
    CL_DEVICE_PIPE_MAX_PACKET_SIZE = 0x1057, Uint, Memory, "2.0", (163, 163), "Max pipe packet size", "Largest packet in a pipe.";
    CL_DEVICE_LOCAL_MEM_TYPE = 0x1022, Enum(&LOCAL_MEMORY_TYPE), Plain, "", (164, 164), "Local memory type", "Whether local memory is dedicated or a part of global memory.";
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023, Ulong, Memory, "local", (165, 165), "Local memory size", "Room for the __local data of one work-group.";
    CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD = 0x4047, Uint, Memory, "cl_amd_device_attribute_query & gpu", (166, 166), "Local memory size per CU (AMD)", "Local memory that a compute unit's work-groups share.";
    CL_DEVICE_LOCAL_MEM_BANKS_AMD = 0x4048, Uint, Plain, "cl_amd_device_attribute_query & gpu", (167, 167), "Local memory banks (AMD)", "Banks of local memory.";
    CL_DEVICE_REGISTERS_PER_BLOCK_NV = 0x4002, Uint, Plain, "cl_nv_device_attribute_query", (168, 168), "Registers per block (NV)", "32-bit registers that a work-group shares.";
    CL_DEVICE_MAX_CONSTANT_ARGS = 0x1021, Uint, Plain, "", (169, 169), "Max number of constant args", "Most __constant arguments of a kernel.";
    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020, Ulong, Memory, "", (170, 170), "Max constant buffer size", "Largest __constant buffer.";
    CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD = 0x4033, Size, Memory, "cl_amd_device_attribute_query & gpu & platform 2.0", (171, 171), "Preferred constant buffer size (AMD)", "Largest __constant buffer that is still fast.";
    CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069, Bool, Plain, "3.0", (172, 172), "Generic address space support", "Whether a pointer may leave its address space open.";
    CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017, Size, Memory, "", (173, 173), "Max size of kernel argument", "Room for all arguments of a kernel together.";
    CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT = 0x4032, Size, Plain, "cl_ext_atomic_counters_32 | cl_ext_atomic_counters_64", (174, 174), "Max number of atomic counters", "Most hardware counters in a kernel.";
    CL_DEVICE_QUEUE_PROPERTIES = 0x102A, Flags(&QUEUE), Plain, "below 2.0", (175, 175), "Queue properties", "What a command queue can be asked to do.";
    CL_DEVICE_QUEUE_ON_HOST_PROPERTIES = 0x102A, Flags(&QUEUE), Plain, "2.0", (176, 176), "Queue properties (on host)", "What a command queue on the host can be asked to do.";
    CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES = 0x1070, Flags(&DEVICE_ENQUEUE), Plain, "3.0", (177, 177), "Device enqueue capabilities", "Whether kernels can launch kernels.";
    CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES = 0x104E, Flags(&QUEUE), Plain, "2.0", (178, 178), "Queue properties (on device)", "What a queue on the device can be asked to do.";
    CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE = 0x104F, Uint, Memory, "2.0", (179, 179), "  Preferred size", "Best size for a queue on the device.";
    CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE = 0x1050, Uint, Memory, "2.0", (180, 180), "  Max size", "Largest queue on the device.";
    CL_DEVICE_MAX_ON_DEVICE_QUEUES = 0x1051, Uint, Plain, "2.0", (181, 181), "Max queues on device", "Most queues on the device in a context.";
    CL_DEVICE_MAX_ON_DEVICE_EVENTS = 0x1052, Uint, Plain, "2.0", (182, 182), "Max events on device", "Most events that a queue on the device holds.";
    CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL = 0x418B, QueueFamilies, Plain, "cl_intel_command_queue_families", (183, 183), "Device queue families", "The engines behind queues, and what each can do.";
    CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR = 0x12A9, Flags(&COMMAND_BUFFER), Plain, "cl_khr_command_buffer", (184, 184), "Command buffer capabilities", "What a recorded command buffer can do.";
    CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12AA, Flags(&QUEUE), Plain, "cl_khr_command_buffer", (185, 185), "  Required queue properties for command buffer", "Properties that a queue needs for command buffers.";
    CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR = 0x12B0, Flags(&MUTABLE_DISPATCH), Plain, "cl_khr_command_buffer_mutable_dispatch", (186, 186), "Mutable dispatch capabilities", "What can be changed in a recorded launch.";
    CL_DEVICE_TERMINATE_CAPABILITY_KHR_1x = 0x200F, Flags(&TERMINATE), Plain, "cl_khr_terminate_context", (187, 187), "Terminate capability (1.2 define)", "Whether a context can be stopped, under the query's old number.";
    CL_DEVICE_TERMINATE_CAPABILITY_KHR = 0x2031, Flags(&TERMINATE), Plain, "cl_khr_terminate_context", (188, 188), "Terminate capability (2.x and later)", "Whether a context can be stopped.";
    CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM = 0x41EE, Flags(&TERMINATION_ARM), Plain, "cl_arm_controlled_kernel_termination", (189, 189), "Controlled termination caps. (ARM)", "How a kernel can end its own launch.";
    CL_DEVICE_PREFERRED_INTEROP_USER_SYNC = 0x1048, Bool, Plain, "1.2", (190, 190), "Prefer user sync for interop", "Whether the program should synchronise memory shared with graphics itself.";
    CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL = 0x4105, Uint, Plain, "cl_intel_simultaneous_sharing", (191, 191), "Number of simultaneous interops (Intel)", "Number of sets in CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL.";
    CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL = 0x4104, Enums(&INTEROP), Plain, "cl_intel_simultaneous_sharing", (192, 192), "Simultaneous interops", "Sets of graphics APIs that one context can share with.";
    CL_DEVICE_NUM_P2P_DEVICES_AMD = 0x4088, Uint, Plain, "cl_amd_copy_buffer_p2p", (193, 193), "Number of P2P devices (AMD)", "GPUs to which this one copies directly.";
    CL_DEVICE_P2P_DEVICES_AMD = 0x4089, Handles, Plain, "cl_amd_copy_buffer_p2p & peers", (194, 194), "P2P devices (AMD)", "Handles of the GPUs to which this one copies directly.";
    CL_DEVICE_PROFILING_TIMER_RESOLUTION = 0x1025, Size, Suffix("ns"), "", (195, 195), "Profiling timer resolution", "Tick of the timer behind event profiling.";
    CL_DEVICE_PROFILING_TIMER_OFFSET_AMD = 0x4036, Ulong, Epoch, "cl_amd_device_attribute_query", (196, 197), "Profiling timer offset since Epoch (AMD)", "When the profiling timer started.";
    CL_DEVICE_EXECUTION_CAPABILITIES = 0x1029, Flags(&EXECUTION), Plain, "", (198, 198), "Execution capabilities", "Whether the device runs OpenCL kernels and host functions.";
    CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065, Bool, Plain, "3.0", (199, 199), "  Non-uniform work-groups", "Whether the global size need not be a multiple of the local size.";
    CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068, Bool, Plain, "3.0", (200, 200), "  Work-group collective functions", "Whether work_group_reduce_add and its kin exist.";
    CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105D, Bool, Plain, "2.1", (201, 201), "  Sub-group independent forward progress", "Whether one sub-group can wait for another without deadlock.";
    CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD = 0x4049, Bool, Plain, "cl_amd_device_attribute_query & gpu", (202, 202), "  Thread trace supported (AMD)", "Whether profilers can trace instructions.";
    CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005, Bool, Plain, "cl_nv_device_attribute_query", (203, 203), "  Kernel execution timeout (NV)", "Whether a watchdog ends long kernels. Normal on a GPU that drives a display.";
    CL_DEVICE_GPU_OVERLAP_NV = 0x4004, Bool, Plain, "cl_nv_device_attribute_query", (204, 204), "  Concurrent copy and kernel execution (NV)", "Whether copies and kernels run at the same time.";
    CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV = 0x4007, Uint, Plain, "cl_nv_device_attribute_query", (205, 205), "    Number of async copy engines", "Copies that run at the same time.";
    CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD = 0x404C, Uint, Plain, "cl_amd_device_attribute_query & gpu & platform 2.0", (206, 206), "  Number of async queues (AMD)", "Hardware queues that run at the same time.";
    CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD = 0x404D, Uint, Plain, "cl_amd_device_attribute_query & gpu & platform 2.0", (207, 207), "  Max real-time compute queues (AMD)", "Most real-time queues.";
    CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD = 0x404E, Uint, Plain, "cl_amd_device_attribute_query & gpu & platform 2.0", (208, 208), "  Max real-time compute units (AMD)", "Most compute units that real-time queues can reserve.";
    CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM = 0x41E4, Flags(&SCHEDULING_ARM), Plain, "cl_arm_scheduling_controls", (209, 209), "  Scheduling controls (ARM)", "How a program can steer the scheduler.";
    CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM = 0x41EB, Uints, Plain, "cl_arm_scheduling_controls & arm registers", (210, 210), "  Supported reg allocs (ARM)", "Register counts that a build can choose.";
    CL_DEVICE_MAX_WARP_COUNT_ARM = 0x41EA, Uint, Plain, "cl_arm_scheduling_controls & arm warps", (211, 211), "  Max warps/CU (ARM)", "Most warps in a compute unit.";
    CL_DEVICE_IL_VERSION | CL_DEVICE_IL_VERSION_KHR = 0x105B, Text, Plain, "2.1 | cl_khr_il_program", (212, 212), "  IL version", "Intermediate languages, such as SPIR-V, from which programs can be made.";
    CL_DEVICE_ILS_WITH_VERSION | CL_DEVICE_ILS_WITH_VERSION_KHR = 0x1061, NameVersions, Plain, "3.0 | cl_khr_extended_versioning", (213, 213), "  ILs with version", "Intermediate languages, each with its version.";
    CL_DEVICE_SPIR_VERSIONS = 0x40E0, Text, Plain, "cl_khr_spir", (214, 214), "  SPIR versions", "Versions of SPIR, the forerunner of SPIR-V.";
    CL_DEVICE_PRINTF_BUFFER_SIZE = 0x1049, Size, Memory, "1.2", (215, 215), "printf() buffer size", "Room for what one launch prints.";
    CL_DEVICE_BUILT_IN_KERNELS = 0x103F, Text, Plain, "1.2", (216, 216), "Built-in kernels", "Kernels that come with the device.";
    CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION_KHR = 0x1062, NameVersions, Plain, "3.0 | cl_khr_extended_versioning", (217, 217), "Built-in kernels with version", "Kernels that come with the device, each with its version.";
    CL_DEVICE_ME_VERSION_INTEL = 0x407E, Uint, Plain, "cl_intel_advanced_motion_estimation", (218, 218), "Motion Estimation accelerator version (Intel)", "Version of the video motion estimator.";
    CL_DEVICE_AVC_ME_VERSION_INTEL = 0x410B, Uint, Plain, "cl_intel_device_side_avc_motion_estimation", (219, 219), "  Device-side AVC Motion Estimation version", "Version of the motion estimator that kernels can call.";
    CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL = 0x410C, Bool, Plain, "cl_intel_device_side_avc_motion_estimation", (220, 220), "    Supports texture sampler use", "Whether such a kernel can also sample images.";
    CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL = 0x410D, Bool, Plain, "cl_intel_device_side_avc_motion_estimation", (221, 221), "    Supports preemption", "Whether such a kernel can be interrupted.";
    CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES = 0x1073, Flags(&DOT_PRODUCT), Plain, "cl_khr_integer_dot_product | 3.1", (0, 0), "Integer dot product inputs", "Operand forms that the integer dot product takes.";
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT = 0x1074, Uints, Plain, "cl_khr_integer_dot_product | 3.1", (0, 0), "Accelerated dot products (8-bit)", "1 for each fast form: signed, unsigned, mixed, then the same with saturation.";
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED = 0x1075, Uints, Plain, "cl_khr_integer_dot_product | 3.1", (0, 0), "Accelerated dot products (packed)", "1 for each fast packed form: signed, unsigned, mixed, then the same with saturation.";
    CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR = 0x1076, Flags(&KERNEL_CLOCK), Plain, "cl_khr_kernel_clock", (0, 0), "Kernel clock scopes", "Clocks that a kernel can read.";
    CL_DEVICE_SVM_TYPE_CAPABILITIES_KHR = 0x1077, Ulongs, Plain, "cl_khr_unified_svm", (0, 0), "SVM type capabilities", "Capability bits for each kind of shared virtual memory.";
    CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR = 0x129A, Flags(&QUEUE), Plain, "cl_khr_command_buffer", (0, 0), "Command buffer queue properties", "Properties that a queue for command buffers may have.";
    CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR = 0x12AB, Uint, Plain, "cl_khr_command_buffer_multi_device", (0, 0), "Command buffer sync device count", "Devices with which a command buffer synchronises without the host.";
    CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR = 0x12AC, Handles, Plain, "cl_khr_command_buffer_multi_device", (0, 0), "", "Handles of the devices with which a command buffer synchronises without the host.";
    CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR | CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS = 0x12B9, Strings, Plain, "cl_khr_spirv_queries | 3.1", (0, 0), "SPIR-V instruction sets", "Extended instruction sets that a SPIR-V module may use.";
    CL_DEVICE_SPIRV_EXTENSIONS_KHR | CL_DEVICE_SPIRV_EXTENSIONS = 0x12BA, Strings, Plain, "cl_khr_spirv_queries | 3.1", (0, 0), "SPIR-V extensions", "Extensions that a SPIR-V module may use.";
    CL_DEVICE_SPIRV_CAPABILITIES_KHR | CL_DEVICE_SPIRV_CAPABILITIES = 0x12BB, Uints, Plain, "cl_khr_spirv_queries | 3.1", (0, 0), "SPIR-V capabilities", "Capabilities that a SPIR-V module may declare.";
    CL_DEVICE_MEMORY_CAPABILITIES_IMG = 0x40D8, Flags(&UNNAMED_BITS), Plain, "cl_img_mem_properties", (0, 0), "Memory capabilities (IMG)", "Allocation flags that the device takes.";
    CL_DEVICE_WORKGROUP_PROTECTION_SVM_CAPABILITIES_IMG = 0x40DA, Flags(&SVM), Plain, "cl_img_safety_mechanisms", (0, 0), "Protected SVM capabilities (IMG)", "Shared memory that remains under work-group protection.";
    CL_DEVICE_WORKGROUP_PROTECTION_DEVICE_ENQUEUE_CAPABILITIES_IMG = 0x40DB, Flags(&DEVICE_ENQUEUE), Plain, "cl_img_safety_mechanisms", (0, 0), "Protected enqueue capabilities (IMG)", "Launches from kernels that remain under work-group protection.";
    CL_DEVICE_SAFETY_MEM_SIZE_IMG = 0x40DC, Ulong, Memory, "cl_img_safety_mechanisms", (0, 0), "Safety memory size (IMG)", "Memory set aside for safety mechanisms.";
    CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_IMG = 0x4222, Flags(&UNNAMED_BITS), Plain, "cl_img_scheduling_controls", (0, 0), "Scheduling controls (IMG)", "How a program can steer the scheduler.";
    CL_DEVICE_MAX_HOST_READ_PIPES_INTEL = 0x4211, Unknown, Plain, "unknown", (0, 0), "", "Most pipes that the host reads. No public specification gives its type.";
    CL_DEVICE_MAX_HOST_WRITE_PIPES_INTEL = 0x4212, Unknown, Plain, "unknown", (0, 0), "", "Most pipes that the host writes. No public specification gives its type.";
    CL_DEVICE_PLATFORM = 0x1031, Handle, Plain, "", (0, 0), "", "The platform that owns the device.";
    CL_DEVICE_PARENT_DEVICE = 0x1042, Handle, Plain, "1.2", (0, 0), "", "The device from which a sub-device was split.";
    CL_DEVICE_PARTITION_TYPE = 0x1046, Properties(&PARTITION), Plain, "1.2", (0, 0), "", "How a sub-device was split off.";
    CL_DEVICE_REFERENCE_COUNT = 0x1047, Uint, Plain, "1.2", (0, 0), "", "References to a sub-device; 1 for a whole device.";
    CL_DEVICE_PARENT_DEVICE_EXT = 0x4054, Handle, Plain, "cl_ext_device_fission", (0, 0), "", "The device from which a sub-device was split, before OpenCL 1.2.";
    CL_DEVICE_REFERENCE_COUNT_EXT = 0x4057, Uint, Plain, "cl_ext_device_fission", (0, 0), "", "References to a sub-device, before OpenCL 1.2.";
    CL_DEVICE_PARTITION_STYLE_EXT = 0x4058, ExtProperties(&PARTITION_EXT), Plain, "cl_ext_device_fission", (0, 0), "", "How a sub-device was split off, before OpenCL 1.2.";
    CL_DEVICE_EXTENSIONS = 0x1030, Text, Plain, "", (4, 4), "Device Extensions", "Optional features of the device, such as cl_khr_fp64.";
    CL_DEVICE_EXTENSIONS_WITH_VERSION | CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR = 0x1060, NameVersions, Plain, "3.0 | cl_khr_extended_versioning", (5, 5), "Device Extensions with Version", "The device's extensions, each with its revision.";
}

queries! {
    LOADER_QUERIES, LoaderRow, Loader:
    CL_ICDL_NAME = 3, Text, Plain, "", (0, 0), "ICD loader Name", "Name of the library that finds and calls drivers.";
    CL_ICDL_VENDOR = 4, Text, Plain, "", (1, 1), "ICD loader Vendor", "Who made the loader.";
    CL_ICDL_VERSION = 2, Text, Plain, "", (2, 2), "ICD loader Version", "Release of the loader.";
    CL_ICDL_OCL_VERSION = 1, Text, Plain, "", (3, 3), "ICD loader Profile", "Highest OpenCL version that the loader passes on.";
}
