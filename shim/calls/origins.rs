//! Where each function comes from: a version of OpenCL, or an extension.

use super::Function::{self, *};
use crate::imitation::Release;

/// What a platform or a device must have for a function to exist.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Core(Release),
    /// Any one of these.
    Extensions(&'static [&'static str]),
}

/// The first and the last function of each run of rows, with their origin.
#[rustfmt::skip]
const ORIGINS: &[(Function, Function, Origin)] = {
    use Origin::*;
    &[
        (clGetPlatformIDs, clGetExtensionFunctionAddress, Core(Release(100))),
        (clSetEventCallback, clEnqueueCopyBufferRect, Core(Release(110))),
        (clCreateSubDevices, clGetExtensionFunctionAddressForPlatform, Core(Release(120))),
        (clCreateCommandQueueWithProperties, clSetKernelExecInfo, Core(Release(200))),
        (clCloneKernel, clSetDefaultDeviceCommandQueue, Core(Release(210))),
        (clSetProgramReleaseCallback, clSetProgramSpecializationConstant, Core(Release(220))),
        (clCreateBufferWithProperties, clSetContextDestructorCallback, Core(Release(300))),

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
