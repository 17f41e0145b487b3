//! Error codes, each with what usually causes it.
//!
//! A row of a table is the number, the name, and the paragraph that `explain` prints.

use crate::calls::constants;

pub const SUCCESS: i32 = constants::CL_SUCCESS;
pub const DEVICE_NOT_FOUND: i32 = constants::CL_DEVICE_NOT_FOUND;
pub const DEVICE_NOT_AVAILABLE: i32 = -2;
pub const INVALID_DEVICE_TYPE: i32 = constants::CL_INVALID_DEVICE_TYPE;
pub const INVALID_PLATFORM: i32 = constants::CL_INVALID_PLATFORM;
/// What the loader returns when it has no driver.
pub const PLATFORM_NOT_FOUND: i32 = constants::CL_PLATFORM_NOT_FOUND_KHR;
/// In no header. NVIDIA's driver returns it after a kernel made an illegal memory access.
pub const NVIDIA_KERNEL_FAULT: i32 = -9999;

/// A number that a call may return.
pub struct ErrorCode {
    pub code: i32,
    /// As the headers define it.
    pub name: &'static str,
    /// What usually leads to it, and what to try.
    pub causes: &'static str,
}

macro_rules! codes {
    ($($code:literal $name:ident $causes:literal)*) => {
        &[$(ErrorCode { code: $code, name: stringify!($name), causes: $causes }),*]
    };
}

/// The codes of the standard and its extensions.
pub static OPENCL_ERRORS: &[ErrorCode] = codes! {
    0 CL_SUCCESS "The call worked. Enqueued work can still fail later."
    -1 CL_DEVICE_NOT_FOUND "This platform has no device of the type asked for. Often the program asked only the first platform and that one is empty, such as Clover or rusticl, or it asked a CPU runtime for a GPU. Otherwise the driver cannot open the GPU. `clscope doctor` tells which, and `clscope run -- PROGRAM` hides empty platforms."
    -2 CL_DEVICE_NOT_AVAILABLE "The device exists but takes no work now: another process holds it in exclusive mode, or it has been reset or removed."
    -3 CL_COMPILER_NOT_AVAILABLE "The device cannot build source. That is normal on FPGA boards, which load binaries; elsewhere the driver's compiler library is missing."
    -4 CL_MEM_OBJECT_ALLOCATION_FAILURE "The device is out of memory. Drivers allocate at first use, so this shows at a launch or copy, not at clCreateBuffer. Look for other programs on the GPU and buffers never released."
    -5 CL_OUT_OF_RESOURCES "Most often an earlier kernel read or wrote outside its memory, or a watchdog ended it, and the next call that waits reports it. At a launch, the work-group needs more registers or local memory than there is. `clscope sanitize -- PROGRAM` looks for the faulty line in the program's launches, `clscope trace --sync -- PROGRAM` names the launch that fails, and `clscope check` reads a kernel's source."
    -6 CL_OUT_OF_HOST_MEMORY "The driver could not get memory or another resource on the host: a leak of events or buffers, a 32-bit address space or a ulimit. AMD's driver also gives it for a queue that it cannot create, as in a hardened service."
    -7 CL_PROFILING_INFO_NOT_AVAILABLE "The queue was made without CL_QUEUE_PROFILING_ENABLE, or the event has not completed."
    -8 CL_MEM_COPY_OVERLAP "Source and destination are overlapping parts of one buffer or image. Copy through a second one."
    -9 CL_IMAGE_FORMAT_MISMATCH "The two images of a copy differ in channel order or type."
    -10 CL_IMAGE_FORMAT_NOT_SUPPORTED "The device lacks this channel order and type; three-channel formats usually are missing. Ask clGetSupportedImageFormats."
    -11 CL_BUILD_PROGRAM_FAILURE "The kernel did not compile. The reason is in CL_PROGRAM_BUILD_LOG, which `clscope trace -- PROGRAM` prints. If even `clscope doctor` cannot build, the driver's compiler is broken."
    -12 CL_MAP_FAILURE "The driver could not map the region, usually for lack of address space or of memory that it may pin."
    -13 CL_MISALIGNED_SUB_BUFFER_OFFSET "A sub-buffer's offset is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts bits."
    -14 CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST "A command that this one waits for has failed. The fault is in that earlier command; its event's status has the code."
    -15 CL_COMPILE_PROGRAM_FAILURE "The source did not compile. The reason is in CL_PROGRAM_BUILD_LOG; a missing header is common."
    -16 CL_LINKER_NOT_AVAILABLE "The device has no linker. Build in one step with clBuildProgram."
    -17 CL_LINK_PROGRAM_FAILURE "A function is undefined or defined twice among the linked programs. A plain `inline` function has no external definition."
    -18 CL_DEVICE_PARTITION_FAILED "The device cannot be split further in this way."
    -19 CL_KERNEL_ARG_INFO_NOT_AVAILABLE "The program was built from a binary, or without -cl-kernel-arg-info."
    -30 CL_INVALID_VALUE "An argument is wrong. In a query: the device does not know it, or the buffer is too small; inside a clinfo listing that is harmless. In a copy: offset plus size passes the end of the buffer, or the size is 0."
    -31 CL_INVALID_DEVICE_TYPE "The driver does not know this device type. Several refuse CL_DEVICE_TYPE_CUSTOM, which is harmless."
    -32 CL_INVALID_PLATFORM "The platform is NULL or uninitialised. Most loaders have no default platform: pass CL_CONTEXT_PLATFORM, and check that clGetPlatformIDs worked."
    -33 CL_INVALID_DEVICE "The device belongs to another platform or context, or an earlier clGetDeviceIDs failed unnoticed. NVIDIA also gives it for a GPU held in exclusive mode."
    -34 CL_INVALID_CONTEXT "Creating the context failed unnoticed, it was released, or the call mixes objects of two contexts."
    -35 CL_INVALID_QUEUE_PROPERTIES "The device lacks a queue property that was asked for, usually out-of-order execution."
    -36 CL_INVALID_COMMAND_QUEUE "The queue was never created or was released. On NVIDIA it also follows a kernel that made an illegal memory access: run `clscope sanitize -- PROGRAM`, or `clscope check` on the source."
    -37 CL_INVALID_HOST_PTR "A host pointer was given without CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, or such a flag without a pointer."
    -38 CL_INVALID_MEM_OBJECT "The buffer was never created or was released, or clSetKernelArg got the handle itself in place of its address."
    -39 CL_INVALID_IMAGE_FORMAT_DESCRIPTOR "The channel order and type do not go together, or the format is NULL."
    -40 CL_INVALID_IMAGE_SIZE "A dimension is 0 or above the device's limit, or the row pitch does not fit the width."
    -41 CL_INVALID_SAMPLER "A sampler argument was given something else, or the sampler was released."
    -42 CL_INVALID_BINARY "The binary was built by another driver version or device: delete the program's kernel cache. NVIDIA also gives it when its assembler refuses a kernel; see the build log."
    -43 CL_INVALID_BUILD_OPTIONS "The compiler does not know an option: another vendor's flag, an unsupported -cl-std, or an include path with spaces."
    -44 CL_INVALID_PROGRAM "Creating the program failed unnoticed, or it was released."
    -45 CL_INVALID_PROGRAM_EXECUTABLE "The program has no successful build for this device. An earlier clBuildProgram failed or was left out."
    -46 CL_INVALID_KERNEL_NAME "No __kernel function has this name: a typing slip, or a build that failed unnoticed. In clinfo's output it means that the build failed."
    -47 CL_INVALID_KERNEL_DEFINITION "The kernel's arguments differ between the devices for which it was built, usually through a macro."
    -48 CL_INVALID_KERNEL "Creating the kernel failed unnoticed, or it was released."
    -49 CL_INVALID_ARG_INDEX "The kernel has fewer arguments; they count from 0. Host code and kernel source, or a cached binary, are out of step."
    -50 CL_INVALID_ARG_VALUE "A __local argument was given a value, or another argument was given NULL."
    -51 CL_INVALID_ARG_SIZE "The size is not that of the argument's type: size_t for int, double for float, or a buffer's length for sizeof(cl_mem). A __local size of 0 gives it too."
    -52 CL_INVALID_KERNEL_ARGS "An argument was never set, or setting it failed unnoticed."
    -53 CL_INVALID_WORK_DIMENSION "work_dim must be 1, 2 or 3."
    -54 CL_INVALID_WORK_GROUP_SIZE "The global size is not a multiple of the local size, the local size is above this kernel's limit, or it differs from reqd_work_group_size."
    -55 CL_INVALID_WORK_ITEM_SIZE "The local size is above CL_DEVICE_MAX_WORK_ITEM_SIZES in one dimension; the third is often limited to 64."
    -56 CL_INVALID_GLOBAL_OFFSET "Offset plus global size overflows, or an OpenCL 1.0 device was given an offset."
    -57 CL_INVALID_EVENT_WAIT_LIST "The count and the list disagree, such as a count of 0 with a list, or an event in it was released."
    -58 CL_INVALID_EVENT "The event was released, or the call that should have made it failed."
    -59 CL_INVALID_OPERATION "The device lacks the feature, such as images or shared memory, or the object is in the wrong state, such as a rebuild of a program that still has kernels."
    -60 CL_INVALID_GL_OBJECT "The OpenGL object has no storage yet, or the context was not created for sharing."
    -61 CL_INVALID_BUFFER_SIZE "The size is 0 or above CL_DEVICE_MAX_MEM_ALLOC_SIZE, which is often a quarter of the memory. Split the buffer."
    -62 CL_INVALID_MIP_LEVEL "The texture lacks this level, or the driver shares level 0 only."
    -63 CL_INVALID_GLOBAL_WORK_SIZE "The global size is NULL, too large for the device's size_t, or 0 before OpenCL 2.1."
    -64 CL_INVALID_PROPERTY "A property is unknown or repeated, or the list lacks its closing 0."
    -65 CL_INVALID_IMAGE_DESCRIPTOR "A field of cl_image_desc is wrong. Zero the struct before filling it."
    -66 CL_INVALID_COMPILER_OPTIONS "clCompileProgram was given an option that the compiler does not know."
    -67 CL_INVALID_LINKER_OPTIONS "clLinkProgram was given an option that it does not know; -D and -I belong to compiling."
    -68 CL_INVALID_DEVICE_PARTITION_COUNT "More sub-devices or compute units were asked for than the device has."
    -69 CL_INVALID_PIPE_SIZE "The packet size or count is 0, or the packet is above CL_DEVICE_PIPE_MAX_PACKET_SIZE."
    -70 CL_INVALID_DEVICE_QUEUE "A queue_t argument was given a queue that is not on the device."
    -71 CL_INVALID_SPEC_ID "The SPIR-V module has no specialisation constant with this id."
    -72 CL_MAX_SIZE_RESTRICTION_EXCEEDED "An argument is larger than the limit that the SPIR-V module declares for it."
    -1000 CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR "No OpenGL context is current, or it runs on another GPU, as on a laptop with two."
    -1001 CL_PLATFORM_NOT_FOUND_KHR "The loader found no working driver: none is installed or registered, or it failed to load and was dropped in silence. `clscope doctor` says which."
    -1002 CL_INVALID_D3D10_DEVICE_KHR "The Direct3D 10 device is on another GPU."
    -1003 CL_INVALID_D3D10_RESOURCE_KHR "The resource is of another Direct3D 10 device, immutable, or shared already."
    -1004 CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR "The resource was acquired twice without a release."
    -1005 CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR "The resource was used or released before being acquired."
    -1006 CL_INVALID_D3D11_DEVICE_KHR "The Direct3D 11 device is on another GPU."
    -1007 CL_INVALID_D3D11_RESOURCE_KHR "The resource is of another Direct3D 11 device, immutable, or shared already."
    -1008 CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR "The resource was acquired twice without a release."
    -1009 CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR "The resource was used or released before being acquired."
    -1010 CL_INVALID_DX9_MEDIA_ADAPTER_KHR "The DirectX 9 adapter is on another GPU."
    -1011 CL_INVALID_DX9_MEDIA_SURFACE_KHR "The surface is of another adapter, or in the wrong memory pool."
    -1012 CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR "The surface was acquired twice without a release."
    -1013 CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR "The surface was used or released before being acquired."
    -1018 CL_INVALID_PROPERTY_EXT "AMD reserved this for a property that it does not know. The registry marks it unused."
    -1021 CL_INVALID_D3D9_DEVICE_AMD "AMD reserved this for a Direct3D 9 device that cannot be shared. The registry marks it unused."
    -1022 CL_INVALID_D3D9_RESOURCE_AMD "AMD reserved this for a Direct3D 9 resource that cannot be shared. The registry marks it unused."
    -1023 CL_D3D9_RESOURCE_ALREADY_ACQUIRED_AMD "AMD reserved this for a resource that was acquired twice. The registry marks it unused."
    -1024 CL_D3D9_RESOURCE_NOT_ACQUIRED_AMD "AMD reserved this for a resource that was used before being acquired. The registry marks it unused."
    -1057 CL_DEVICE_PARTITION_FAILED_EXT "The device cannot be split further in this way."
    -1058 CL_INVALID_PARTITION_COUNT_EXT "More compute units were asked for than the device has."
    -1059 CL_INVALID_PARTITION_NAME_EXT "A compute unit is named twice or does not exist."
    -1092 CL_EGL_RESOURCE_NOT_ACQUIRED_KHR "The EGL image was used before being acquired."
    -1093 CL_INVALID_EGL_OBJECT_KHR "The object was not made from an EGL image of this display."
    -1094 CL_INVALID_ACCELERATOR_INTEL "The motion estimation accelerator was never created or was released."
    -1095 CL_INVALID_ACCELERATOR_TYPE_INTEL "The accelerator is of another type than the kernel takes."
    -1096 CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL "The accelerator's descriptor has a wrong size or field."
    -1097 CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL "This GPU has no such accelerator."
    -1098 CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL "The VA-API display is on another GPU or is not initialised."
    -1099 CL_INVALID_VA_API_MEDIA_SURFACE_INTEL "The surface is of another display, or shared already."
    -1100 CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL "The surface was acquired twice without a release."
    -1101 CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL "The surface was used or released before being acquired."
    -1106 CL_PIPE_FULL_INTEL "An FPGA's pipe had no room for a write that may not block. Try again when the kernel has read from it."
    -1107 CL_PIPE_EMPTY_INTEL "An FPGA's pipe had no data for a read that may not block. Try again when the kernel has written to it."
    -1108 CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM "The kernel ended its own launch and reported failure."
    -1121 CL_CONTEXT_TERMINATED_KHR "The context was stopped with clTerminateContextKHR."
    -1122 CL_ERROR_RESERVED0_IMG "Imagination reserved this code, and has not published its meaning."
    -1123 CL_ERROR_RESERVED1_IMG "Imagination reserved this code, and has not published its meaning."
    -1124 CL_ERROR_RESERVED2_IMG "Imagination reserved this code, and has not published its meaning."
    -1125 CL_ERROR_RESERVED3_IMG "Imagination reserved this code, and has not published its meaning."
    -1126 CL_CANCELLED_IMG "The program cancelled the command, with clCancelCommandsIMG."
    -1127 CL_PAGE_FAULT_IMG "As an event's status: the command touched memory that is not mapped. Run `clscope sanitize -- PROGRAM`, or `clscope check` on the kernel's source."
    -1128 CL_SAFETY_FAULT_IMG "As an event's status: one of the GPU's safety mechanisms saw a fault while the command ran."
    -1129 CL_GENERAL_FAULT_IMG "As an event's status: the GPU failed while the command ran, and does not say how."
    -1130 CL_ECC_UNRECOVERED_IMG "As an event's status: the GPU's memory had a fault that ECC could not correct."
    -1138 CL_INVALID_COMMAND_BUFFER_KHR "The command buffer was never created or was released."
    -1139 CL_INVALID_SYNC_POINT_WAIT_LIST_KHR "The count and the list of sync points disagree, or one is of another command buffer."
    -1140 CL_INCOMPATIBLE_COMMAND_QUEUE_KHR "The queue lacks properties that the command buffer needs."
    -1141 CL_INVALID_MUTABLE_COMMAND_KHR "The command belongs to another command buffer."
    -1142 CL_INVALID_SEMAPHORE_KHR "The semaphore was never created or was released."
};

/// Codes of the CUDA driver that NVIDIA's OpenCL has been seen to return, and related ones.
pub static CUDA_ERRORS: &[ErrorCode] = codes! {
    1 CUDA_ERROR_INVALID_VALUE "CUDA refused an argument."
    2 CUDA_ERROR_OUT_OF_MEMORY "The GPU is out of memory. `nvidia-smi` shows who holds it."
    3 CUDA_ERROR_NOT_INITIALIZED "CUDA did not start, as happens in a child forked after it was first used."
    46 CUDA_ERROR_DEVICE_UNAVAILABLE "The GPU is in exclusive or prohibited compute mode."
    100 CUDA_ERROR_NO_DEVICE "No GPU is visible. Check CUDA_VISIBLE_DEVICES and /dev/nvidia*."
    200 CUDA_ERROR_INVALID_IMAGE "A kernel binary is damaged. Delete the program's kernel cache."
    201 CUDA_ERROR_INVALID_CONTEXT "The context is gone or belongs to another process."
    209 CUDA_ERROR_NO_BINARY_FOR_GPU "The driver has no code for this GPU. At context creation, suspect driver libraries of mixed versions: reboot, then reinstall the driver."
    214 CUDA_ERROR_ECC_UNCORRECTABLE "The GPU's memory has a fault that ECC could not correct."
    218 CUDA_ERROR_INVALID_PTX "The driver could not assemble the compiled kernel. See the build log."
    221 CUDA_ERROR_JIT_COMPILER_NOT_FOUND "libnvidia-ptxjitcompiler is missing, as in an incomplete container."
    222 CUDA_ERROR_UNSUPPORTED_PTX_VERSION "The kernel was compiled by a newer compiler than this driver's."
    304 CUDA_ERROR_OPERATING_SYSTEM "A system call failed, as happens in a sandbox or a hardened service."
    700 CUDA_ERROR_ILLEGAL_ADDRESS "A kernel read or wrote outside its memory. Run `clscope sanitize -- PROGRAM`, or `clscope check` on its source."
    701 CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES "The work-group needs more registers than there are."
    702 CUDA_ERROR_LAUNCH_TIMEOUT "The display watchdog ended a long kernel."
    716 CUDA_ERROR_MISALIGNED_ADDRESS "A kernel used a misaligned pointer. Run `clscope sanitize -- PROGRAM`, or `clscope check` on its source."
    719 CUDA_ERROR_LAUNCH_FAILED "A kernel faulted. Run `clscope sanitize -- PROGRAM`, or `clscope check` on its source."
    802 CUDA_ERROR_SYSTEM_NOT_READY "A service that the GPUs need is not running, usually the fabric manager."
    803 CUDA_ERROR_SYSTEM_DRIVER_MISMATCH "The kernel module and the libraries differ in version. Reboot."
    999 CUDA_ERROR_UNKNOWN "The driver is in a bad state, typically after suspend or an update. Reload nvidia_uvm, or reboot."
};

/// The row for a code, if OpenCL defines it.
pub fn opencl_error(code: i32) -> Option<&'static ErrorCode> {
    OPENCL_ERRORS.iter().find(|error| error.code == code)
}

/// The row for a code, if it is one of the CUDA codes that are known here.
pub fn cuda_error(code: i32) -> Option<&'static ErrorCode> {
    CUDA_ERRORS.iter().find(|error| error.code == code)
}

/// The OpenCL code with exactly this name.
pub fn code_named(name: &str) -> Option<i32> {
    let error = OPENCL_ERRORS.iter().find(|error| error.name == name)?;
    Some(error.code)
}

/// `CL_INVALID_VALUE (-30)`, or `error 209, which OpenCL does not define`.
pub fn describe(code: i32) -> String {
    match opencl_error(code) {
        Some(error) => format!("{} ({code})", error.name),
        None => format!("error {code}, which OpenCL does not define"),
    }
}
