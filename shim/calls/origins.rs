//! Where each function comes from: a version of OpenCL, or an extension.

use super::Function::{self, *};
use crate::version::Version;

/// What a platform or a device must have for a function to exist.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Core(Version),
    /// Any one of these.
    Extensions(&'static [&'static str]),
}

/// The first and the last function of each run of rows, with their origin.
#[rustfmt::skip]
const ORIGINS: &[(Function, Function, Origin)] = {
    use Origin::*;
    &[
        (clGetPlatformIDs, clGetExtensionFunctionAddress, Core(Version(1, 0))),
        (clSetEventCallback, clEnqueueCopyBufferRect, Core(Version(1, 1))),
        (clCreateSubDevices, clGetExtensionFunctionAddressForPlatform, Core(Version(1, 2))),
        (clCreateCommandQueueWithProperties, clSetKernelExecInfo, Core(Version(2, 0))),
        (clCloneKernel, clSetDefaultDeviceCommandQueue, Core(Version(2, 1))),
        (clSetProgramReleaseCallback, clSetProgramSpecializationConstant, Core(Version(2, 2))),
        (clCreateBufferWithProperties, clSetContextDestructorCallback, Core(Version(3, 0))),

        (clGetKernelSubGroupInfoKHR, clGetKernelSubGroupInfoKHR, Extensions(&["cl_khr_subgroups", "cl_intel_subgroups"])),
        (clCreateCommandQueueWithPropertiesKHR, clCreateCommandQueueWithPropertiesKHR, Extensions(&["cl_khr_create_command_queue"])),
        (clCreateProgramWithILKHR, clCreateProgramWithILKHR, Extensions(&["cl_khr_il_program"])),
        (clTerminateContextKHR, clTerminateContextKHR, Extensions(&["cl_khr_terminate_context"])),
        (clCreateBufferWithPropertiesINTEL, clCreateImageWithPropertiesINTEL, Extensions(&["cl_intel_create_buffer_with_properties"])),
        (clCreateBufferNV, clCreateBufferNV, Extensions(&["cl_nv_create_buffer"])),
        (clSetContentSizeBufferPoCL, clSetContentSizeBufferPoCL, Extensions(&["cl_pocl_content_size"])),
        (clEnqueueMigrateMemObjectEXT, clEnqueueMigrateMemObjectEXT, Extensions(&["cl_ext_migrate_memobject"])),
        (clHostMemAllocINTEL, clEnqueueMemAdviseINTEL, Extensions(&["cl_intel_unified_shared_memory"])),
        (clSVMAllocARM, clSetKernelExecInfoARM, Extensions(&["cl_arm_shared_virtual_memory"])),
        (clCreateCommandBufferKHR, clCreateCommandBufferKHR, Extensions(&["cl_khr_command_buffer"])),
        (clRetainCommandBufferKHR, clCommandSVMMemFillKHR_early, Extensions(&["cl_khr_command_buffer"])),
    ]
};

/// How the names begin of the extensions with functions that have no origin above.
#[rustfmt::skip]
const WITHHELD: [&str; 19] = [
    "cl_khr_gl_", "cl_khr_egl_", "cl_khr_d3d", "cl_khr_dx9_", "cl_nv_d3d", "cl_intel_va_api_", "cl_intel_dx9_",
    "cl_khr_external_", "cl_khr_semaphore", "cl_arm_import_memory", "cl_img_use_gralloc_ptr",
    "cl_ext_device_fission", "cl_khr_suggested_local_work_size", "cl_ext_buffer_device_address",
    "cl_khr_command_buffer_m", "cl_intel_accelerator", "cl_intel_advanced_motion_estimation",
    "cl_img_generate_mipmap", "cl_intel_sharing_format_query",
];

/// Whether `replay --on` keeps some of an extension's functions from a program.
pub fn is_withheld(extension: &str) -> bool {
    WITHHELD.iter().any(|start| extension.starts_with(start))
}

impl Function {
    /// `None` for a function that `replay --on` does not pass on, such as one that shares objects
    /// with another interface.
    pub fn origin(self) -> Option<Origin> {
        let mut rows = ORIGINS.iter();
        let (.., origin) = rows.find(|(first, last, _)| (*first..=*last).contains(&self))?;
        Some(*origin)
    }
}
