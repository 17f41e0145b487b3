//! The standard's numbers that the shim, the readers of its records and the probe need, under their
//! Khronos names. A test holds each against the headers.

macro_rules! constants {
    (codes { $($code:ident = $number:literal;)* } $($type:ty { $($name:ident = $value:expr;)* })*) => {
        $(pub const $code: i32 = $number;)*
        $($(#[allow(non_upper_case_globals, reason = "as in CL_sRGBA")] pub const $name: $type = $value;)*)*

        /// The name of one of the codes above.
        pub fn error_name(code: i32) -> Option<&'static str> {
            match code {
                $($number => Some(stringify!($code)),)*
                _ => None,
            }
        }

        #[cfg(test)]
        pub const ALL: &[(&str, i64)] = &[
            $((stringify!($code), $code as i64),)*
            $($((stringify!($name), $name as i64),)*)*
        ];
    };
}

constants! {
    codes {
        CL_SUCCESS = 0;
        CL_DEVICE_NOT_FOUND = -1;
        CL_DEVICE_NOT_AVAILABLE = -2;
        CL_COMPILER_NOT_AVAILABLE = -3;
        CL_MEM_OBJECT_ALLOCATION_FAILURE = -4;
        CL_OUT_OF_RESOURCES = -5;
        CL_OUT_OF_HOST_MEMORY = -6;
        CL_PROFILING_INFO_NOT_AVAILABLE = -7;
        CL_IMAGE_FORMAT_NOT_SUPPORTED = -10;
        CL_BUILD_PROGRAM_FAILURE = -11;
        CL_MAP_FAILURE = -12;
        CL_MISALIGNED_SUB_BUFFER_OFFSET = -13;
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14;
        CL_COMPILE_PROGRAM_FAILURE = -15;
        CL_LINKER_NOT_AVAILABLE = -16;
        CL_LINK_PROGRAM_FAILURE = -17;
        CL_INVALID_VALUE = -30;
        CL_INVALID_DEVICE_TYPE = -31;
        CL_INVALID_PLATFORM = -32;
        CL_INVALID_DEVICE = -33;
        CL_INVALID_CONTEXT = -34;
        CL_INVALID_QUEUE_PROPERTIES = -35;
        CL_INVALID_COMMAND_QUEUE = -36;
        CL_INVALID_HOST_PTR = -37;
        CL_INVALID_MEM_OBJECT = -38;
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR = -39;
        CL_INVALID_IMAGE_SIZE = -40;
        CL_INVALID_SAMPLER = -41;
        CL_INVALID_BINARY = -42;
        CL_INVALID_BUILD_OPTIONS = -43;
        CL_INVALID_PROGRAM = -44;
        CL_INVALID_PROGRAM_EXECUTABLE = -45;
        CL_INVALID_KERNEL_NAME = -46;
        CL_INVALID_KERNEL = -48;
        CL_INVALID_ARG_INDEX = -49;
        CL_INVALID_ARG_VALUE = -50;
        CL_INVALID_ARG_SIZE = -51;
        CL_INVALID_KERNEL_ARGS = -52;
        CL_INVALID_WORK_DIMENSION = -53;
        CL_INVALID_WORK_GROUP_SIZE = -54;
        CL_INVALID_WORK_ITEM_SIZE = -55;
        CL_INVALID_EVENT_WAIT_LIST = -57;
        CL_INVALID_EVENT = -58;
        CL_INVALID_OPERATION = -59;
        CL_INVALID_BUFFER_SIZE = -61;
        CL_INVALID_GLOBAL_WORK_SIZE = -63;
        CL_INVALID_PROPERTY = -64;
        CL_INVALID_IMAGE_DESCRIPTOR = -65;
        CL_INVALID_COMPILER_OPTIONS = -66;
        CL_INVALID_LINKER_OPTIONS = -67;
        CL_INVALID_PIPE_SIZE = -69;
        CL_PLATFORM_NOT_FOUND_KHR = -1001;
        CL_INVALID_COMMAND_BUFFER_KHR = -1138;
    }

    // A query of a platform
    u32 {
        CL_PLATFORM_VERSION = 0x0901;
        CL_PLATFORM_NAME = 0x0902;
    }

    // Queries of a device
    u32 {
        CL_DEVICE_TYPE = 0x1000;
        CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002;
        CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004;
        CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005;
        CL_DEVICE_MAX_READ_IMAGE_ARGS = 0x100E;
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS = 0x100F;
        CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010;
        CL_DEVICE_IMAGE2D_MAX_WIDTH = 0x1011;
        CL_DEVICE_IMAGE2D_MAX_HEIGHT = 0x1012;
        CL_DEVICE_IMAGE3D_MAX_WIDTH = 0x1013;
        CL_DEVICE_IMAGE3D_MAX_HEIGHT = 0x1014;
        CL_DEVICE_IMAGE3D_MAX_DEPTH = 0x1015;
        CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017;
        CL_DEVICE_MAX_SAMPLERS = 0x1018;
        CL_DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019;
        CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F;
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020;
        CL_DEVICE_MAX_CONSTANT_ARGS = 0x1021;
        CL_DEVICE_IMAGE_SUPPORT = 0x1016;
        CL_DEVICE_LOCAL_MEM_SIZE = 0x1023;
        CL_DEVICE_NAME = 0x102B;
        CL_DEVICE_PROFILE = 0x102E;
        CL_DEVICE_VERSION = 0x102F;
        CL_DEVICE_EXTENSIONS = 0x1030;
        CL_DEVICE_PLATFORM = 0x1031;
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE = 0x1040;
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104C;
        CL_DEVICE_EXTENSIONS_WITH_VERSION = 0x1060;
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE = 0x1041;
    }

    // Queries of a context, a queue, a memory object and a sampler
    u32 {
        CL_CONTEXT_REFERENCE_COUNT = 0x1080;
        CL_CONTEXT_DEVICES = 0x1081;
        CL_CONTEXT_PROPERTIES = 0x1082;
        CL_CONTEXT_NUM_DEVICES = 0x1083;
        CL_QUEUE_CONTEXT = 0x1090;
        CL_QUEUE_DEVICE = 0x1091;
        CL_QUEUE_REFERENCE_COUNT = 0x1092;
        CL_QUEUE_PROPERTIES = 0x1093;
        CL_QUEUE_DEVICE_DEFAULT = 0x1095;
        CL_QUEUE_PROPERTIES_ARRAY = 0x1098;
        CL_MEM_TYPE = 0x1100;
        CL_MEM_FLAGS = 0x1101;
        CL_MEM_SIZE = 0x1102;
        CL_MEM_REFERENCE_COUNT = 0x1105;
        CL_MEM_CONTEXT = 0x1106;
        CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107;
        CL_IMAGE_FORMAT = 0x1110;
        CL_IMAGE_ELEMENT_SIZE = 0x1111;
        CL_IMAGE_ROW_PITCH = 0x1112;
        CL_IMAGE_WIDTH = 0x1114;
        CL_IMAGE_HEIGHT = 0x1115;
        CL_IMAGE_DEPTH = 0x1116;
        CL_IMAGE_ARRAY_SIZE = 0x1117;
        CL_IMAGE_BUFFER = 0x1118;
        CL_IMAGE_NUM_MIP_LEVELS = 0x1119;
        CL_IMAGE_NUM_SAMPLES = 0x111A;
        CL_SAMPLER_REFERENCE_COUNT = 0x1150;
        CL_SAMPLER_CONTEXT = 0x1151;
        CL_SAMPLER_NORMALIZED_COORDS = 0x1152;
        CL_SAMPLER_ADDRESSING_MODE = 0x1153;
        CL_SAMPLER_FILTER_MODE = 0x1154;
        CL_COMMAND_BUFFER_QUEUES_KHR = 0x1294;
        CL_MEM_ALLOC_DEVICE_INTEL = 0x419D;
    }

    // Queries of a program
    u32 {
        CL_PROGRAM_REFERENCE_COUNT = 0x1160;
        CL_PROGRAM_CONTEXT = 0x1161;
        CL_PROGRAM_NUM_DEVICES = 0x1162;
        CL_PROGRAM_DEVICES = 0x1163;
        CL_PROGRAM_SOURCE = 0x1164;
        CL_PROGRAM_BINARY_SIZES = 0x1165;
        CL_PROGRAM_BINARIES = 0x1166;
        CL_PROGRAM_NUM_KERNELS = 0x1167;
        CL_PROGRAM_KERNEL_NAMES = 0x1168;
        CL_PROGRAM_BUILD_STATUS = 0x1181;
        CL_PROGRAM_BUILD_OPTIONS = 0x1182;
        CL_PROGRAM_BUILD_LOG = 0x1183;
    }

    // Queries of a kernel
    u32 {
        CL_KERNEL_FUNCTION_NAME = 0x1190;
        CL_KERNEL_NUM_ARGS = 0x1191;
        CL_KERNEL_REFERENCE_COUNT = 0x1192;
        CL_KERNEL_CONTEXT = 0x1193;
        CL_KERNEL_PROGRAM = 0x1194;
        CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196;
        CL_KERNEL_ARG_ACCESS_QUALIFIER = 0x1197;
        CL_KERNEL_ARG_TYPE_NAME = 0x1198;
        CL_KERNEL_WORK_GROUP_SIZE = 0x11B0;
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11B1;
        CL_KERNEL_LOCAL_MEM_SIZE = 0x11B2;
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11B3;
        CL_KERNEL_PRIVATE_MEM_SIZE = 0x11B4;
    }

    // Queries of an event
    u32 {
        CL_EVENT_COMMAND_QUEUE = 0x11D0;
        CL_EVENT_COMMAND_TYPE = 0x11D1;
        CL_EVENT_REFERENCE_COUNT = 0x11D2;
        CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3;
        CL_EVENT_CONTEXT = 0x11D4;
        CL_PROFILING_COMMAND_QUEUED = 0x1280;
        CL_PROFILING_COMMAND_START = 0x1282;
        CL_PROFILING_COMMAND_END = 0x1283;
        CL_PROFILING_COMMAND_COMPLETE = 0x1284;
    }

    // The query of a layer, and its answer
    u32 {
        CL_LAYER_API_VERSION = 0x4240;
        CL_LAYER_API_VERSION_100 = 100;
    }

    // Enumerated answers
    u32 {
        CL_TRUE = 1;
        CL_MEM_OBJECT_BUFFER = 0x10F0;
        CL_MEM_OBJECT_IMAGE2D = 0x10F1;
        CL_MEM_OBJECT_IMAGE3D = 0x10F2;
        CL_MEM_OBJECT_IMAGE2D_ARRAY = 0x10F3;
        CL_MEM_OBJECT_IMAGE1D = 0x10F4;
        CL_MEM_OBJECT_IMAGE1D_ARRAY = 0x10F5;
        CL_MEM_OBJECT_IMAGE1D_BUFFER = 0x10F6;
        CL_ADDRESS_CLAMP_TO_EDGE = 0x1131;
        CL_ADDRESS_CLAMP = 0x1132;
        CL_ADDRESS_REPEAT = 0x1133;
        CL_ADDRESS_MIRRORED_REPEAT = 0x1134;
        CL_FILTER_LINEAR = 0x1141;
        CL_KERNEL_ARG_ADDRESS_GLOBAL = 0x119B;
        CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119C;
        CL_KERNEL_ARG_ADDRESS_CONSTANT = 0x119D;
        CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119E;
        CL_KERNEL_ARG_ACCESS_READ_ONLY = 0x11A0;
        CL_KERNEL_ARG_ACCESS_WRITE_ONLY = 0x11A1;
        CL_COMMAND_USER = 0x1204;
    }

    // The channel orders and types of the image formats that a device must have
    u32 {
        CL_R = 0x10B0;
        CL_RG = 0x10B2;
        CL_RGBA = 0x10B5;
        CL_BGRA = 0x10B6;
        CL_DEPTH = 0x10BD;
        CL_sRGBA = 0x10C1;
        CL_SNORM_INT8 = 0x10D0;
        CL_SNORM_INT16 = 0x10D1;
        CL_UNORM_INT8 = 0x10D2;
        CL_UNORM_INT16 = 0x10D3;
        CL_SIGNED_INT8 = 0x10D7;
        CL_SIGNED_INT16 = 0x10D8;
        CL_SIGNED_INT32 = 0x10D9;
        CL_UNSIGNED_INT8 = 0x10DA;
        CL_UNSIGNED_INT16 = 0x10DB;
        CL_UNSIGNED_INT32 = 0x10DC;
        CL_HALF_FLOAT = 0x10DD;
        CL_FLOAT = 0x10DE;
    }

    // The statuses of a build and of an event
    i32 {
        CL_BUILD_SUCCESS = 0;
        CL_BUILD_NONE = -1;
        CL_BUILD_ERROR = -2;
        CL_COMPLETE = 0x0;
        CL_SUBMITTED = 0x2;
        CL_QUEUED = 0x3;
    }

    // Bits
    u64 {
        CL_DEVICE_TYPE_DEFAULT = 1 << 0;
        CL_DEVICE_TYPE_CPU = 1 << 1;
        CL_DEVICE_TYPE_ALL = 0xFFFFFFFF;
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0;
        CL_QUEUE_PROFILING_ENABLE = 1 << 1;
        CL_QUEUE_ON_DEVICE = 1 << 2;
        CL_MEM_READ_WRITE = 1 << 0;
        CL_MEM_WRITE_ONLY = 1 << 1;
        CL_MEM_READ_ONLY = 1 << 2;
        CL_MEM_USE_HOST_PTR = 1 << 3;
        CL_MEM_ALLOC_HOST_PTR = 1 << 4;
        CL_MEM_COPY_HOST_PTR = 1 << 5;
        CL_MEM_HOST_WRITE_ONLY = 1 << 7;
        CL_MEM_HOST_NO_ACCESS = 1 << 9;
        CL_MEM_KERNEL_READ_AND_WRITE = 1 << 12;
        CL_MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10;
        CL_MEM_SVM_ATOMICS = 1 << 11;
        CL_DEVICE_SVM_FINE_GRAIN_BUFFER = 1 << 1;
        CL_DEVICE_SVM_ATOMICS = 1 << 3;
        CL_MAP_READ = 1 << 0;
        CL_MAP_WRITE = 1 << 1;
        CL_MAP_WRITE_INVALIDATE_REGION = 1 << 2;
        CL_MIGRATE_MEM_OBJECT_HOST = 1 << 0;
        CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED = 1 << 1;
        CL_FP_INF_NAN = 1 << 1;
        CL_FP_ROUND_TO_NEAREST = 1 << 2;
        CL_EXEC_KERNEL = 1 << 0;
        CL_EXEC_NATIVE_KERNEL = 1 << 1;
    }

    // A kind of local memory
    u64 {
        CL_LOCAL = 0x1;
    }

    // A key of a memory object's properties
    u64 {
        CL_DEVICE_HANDLE_LIST_KHR = 0x2051;
    }

    // Keys of a context's properties
    usize {
        CL_CONTEXT_PLATFORM = 0x1084;
        CL_CONTEXT_OFFLINE_DEVICES_AMD = 0x403F;
    }
}
