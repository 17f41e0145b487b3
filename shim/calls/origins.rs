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

impl Function {
    /// `None` for a function that `replay --on` does not pass on, such as one that shares objects
    /// with another interface.
    pub fn origin(self) -> Option<Origin> {
        let mut rows = ORIGINS.iter();
        let (.., origin) = rows.find(|(first, last, _)| (*first..=*last).contains(&self))?;
        Some(*origin)
    }
}
