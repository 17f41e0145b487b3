//! The calls that fail on a device without an ability, each with its code.

use super::devices::Device;
use crate::calls::Function;
use crate::calls::constants::*;
use crate::driver::refusal::{Stop, refused};
use crate::imitation::Ability::{self, *};

/// An ability without which a call fails.
#[derive(Clone, Copy)]
pub struct Need {
    ability: Ability,
    code: i32,
    /// What follows the device's name.
    lack: &'static str,
}

impl Need {
    pub fn ensure_on(self, device: &Device) -> Result<(), Stop> {
        match device.lacks(self.ability) {
            true => Err(refused(
                self.code,
                format!("{} {}", device.title(), self.lack),
            )),
            false => Ok(()),
        }
    }
}

const fn need(ability: Ability, code: i32, lack: &'static str) -> Need {
    Need {
        ability,
        code,
        lack,
    }
}

/// For a context.
pub const AVAILABILITY: Need = need(Availability, CL_DEVICE_NOT_AVAILABLE, "is not available");
/// For a build from source.
pub const COMPILER: Need = need(Compiler, CL_COMPILER_NOT_AVAILABLE, "has no compiler");

/// A queue on the device is always out of order, whatever those on the host can be.
pub fn of_queue(properties: u64) -> Option<Need> {
    let (ability, lack) = if properties & CL_QUEUE_ON_DEVICE != 0 {
        (QueuesOnDevice, "has no queues on the device")
    } else if properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
        (OutOfOrderQueues, "has no queues that run out of order")
    } else {
        return None;
    };
    Some(need(ability, CL_INVALID_QUEUE_PROPERTIES, lack))
}

/// Shared memory must suit every device of its context.
#[rustfmt::skip]
pub fn of_shared_memory(flags: u64) -> impl Iterator<Item = Need> {
    let kinds = [
        (CL_MEM_SVM_FINE_GRAIN_BUFFER, FineGrainedMemory, "has no fine-grained shared memory"),
        (CL_MEM_SVM_ATOMICS, SharedAtomics, "has no atomics in shared memory"),
    ];
    let asked = kinds.into_iter().filter(move |(flag, ..)| flags & flag != 0);
    asked.map(|(_, ability, lack)| need(ability, CL_INVALID_VALUE, lack))
}

#[rustfmt::skip]
pub fn of_function(function: Function) -> Option<Need> {
    use Function::*;
    let (ability, code, lack) = match function {
        clCreateImage | clCreateImageWithProperties | clCreateImageWithPropertiesINTEL
        | clCreateImage2D | clCreateImage3D | clCreateSampler | clCreateSamplerWithProperties
        | clEnqueueReadImage | clEnqueueWriteImage | clEnqueueFillImage | clEnqueueMapImage
        | clEnqueueCopyImage | clEnqueueCopyImageToBuffer | clEnqueueCopyBufferToImage
            => (Images, CL_INVALID_OPERATION, "has no images"),
        clSVMAlloc | clEnqueueSVMFree | clEnqueueSVMMemcpy | clEnqueueSVMMemFill | clEnqueueSVMMap
        | clEnqueueSVMUnmap | clEnqueueSVMMigrateMem | clSetKernelArgSVMPointer
            => (SharedMemory, CL_INVALID_OPERATION, "has no shared virtual memory"),
        clCreatePipe => (Pipes, CL_INVALID_OPERATION, "has no pipes"),
        clSetDefaultDeviceCommandQueue => (QueuesOnDevice, CL_INVALID_OPERATION, "has no queues on the device"),
        clEnqueueNativeKernel => (NativeKernels, CL_INVALID_OPERATION, "runs no native kernels"),
        clCreateProgramWithIL | clSetProgramSpecializationConstant
            => (IntermediateLanguage, CL_INVALID_OPERATION, "takes no intermediate language"),
        clGetKernelSubGroupInfo => (SubGroups, CL_INVALID_OPERATION, "has no sub-groups"),
        clLinkProgram => (Linker, CL_LINKER_NOT_AVAILABLE, "has no linker"),
        _ => return None,
    };
    Some(need(ability, code, lack))
}
