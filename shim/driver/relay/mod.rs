//! The driver under `replay --on`: it passes a program's work on to a real device, and refuses what
//! the reported device would.
//!
//! Platforms and devices stay the script's. Every other object is a `Twin` of one that the real
//! driver has made, which this library opens itself. So no loader ever lists the real device, and
//! none needs to know layers.
//!
//! The `gate` first holds a call to the version, the extensions and the abilities of its devices. Then
//! the module for its kind of object holds it to their limits, and makes a `RealCall` of it.

#[allow(unsafe_code)]
mod callbacks;
#[allow(unsafe_code)]
mod own_calls;
#[allow(unsafe_code)]
mod real;
#[allow(unsafe_code)]
mod real_call;
#[allow(unsafe_code)]
mod twins;

#[forbid(unsafe_code)]
mod addresses;
#[forbid(unsafe_code)]
mod answers;
#[forbid(unsafe_code)]
mod budget;
#[forbid(unsafe_code)]
mod builds;
#[forbid(unsafe_code)]
mod contexts;
#[forbid(unsafe_code)]
mod demands;
#[forbid(unsafe_code)]
mod devices;
#[forbid(unsafe_code)]
mod gate;
#[forbid(unsafe_code)]
mod gauge;
#[forbid(unsafe_code)]
mod groups;
#[forbid(unsafe_code)]
mod image_writes;
#[forbid(unsafe_code)]
mod images;
#[forbid(unsafe_code)]
mod kernels;
#[forbid(unsafe_code)]
mod launches;
#[forbid(unsafe_code)]
mod logs;
#[forbid(unsafe_code)]
mod memory;
#[forbid(unsafe_code)]
mod needs;
#[forbid(unsafe_code)]
mod options;
#[forbid(unsafe_code)]
mod programs;
#[forbid(unsafe_code)]
mod sources;

use std::sync::LazyLock;

use super::refusal::Stop;
use super::{Given, Outcome, serve};
use crate::border::Invocation;
use crate::calls::constants::CL_SUCCESS;
use crate::calls::{Function, Kind};
use crate::downstream::Returned;
use crate::imitation::Imitation;
use crate::script::Entity;
pub use addresses::address_of_function;
use real_call::RealCall;
use twins::Twin;

/// `None` unless there is a real device to compute.
static IMITATION: LazyLock<Option<Imitation>> =
    LazyLock::new(|| Imitation::beside(&super::own_file()?));

/// What the real driver gave, with twins in place of its objects, or why it was not asked.
type Relayed = Result<Returned, Stop>;

pub fn is_on() -> bool {
    IMITATION.is_some()
}

/// Serves a call as if no fault were planted.
pub fn call(call: Invocation) -> Outcome {
    let served = gate::ensure_exists(call).and_then(|()| match concerns_only_report(call) {
        true => Ok(serve::call(call)?),
        false => pass_on(call).map(Given::Relayed),
    });
    served.map_err(|stop| stop.explained(call.function()))
}

/// Takes in a call that a planted fault has decided.
pub fn conclude_planted(call: Invocation, outcome: &Outcome) {
    let code = outcome.as_ref().err().copied();
    builds::conclude_planted(call, code.unwrap_or(CL_SUCCESS));
}

/// The script's part for the first device of the object that a call is made on.
pub fn entity_concerned(call: Invocation) -> Option<&'static Entity> {
    // This is asked at every call, and only the relay has twins to look up.
    IMITATION.as_ref()?;
    let receiver = twins::receiver(call).ok()?;
    let names_its_device = matches!(
        receiver.kind,
        Kind::Context | Kind::Queue | Kind::Program | Kind::Kernel
    );
    let device = receiver.devices.first().filter(|_| names_its_device)?;
    Some(device.entity)
}

fn concerns_only_report(call: Invocation) -> bool {
    use Function::*;
    matches!(
        call.function(),
        clGetPlatformIDs
            | clGetPlatformInfo
            | clGetDeviceIDs
            | clGetDeviceInfo
            | clRetainDevice
            | clReleaseDevice
            | clUnloadCompiler
            | clUnloadPlatformCompiler
    )
}

fn pass_on(call: Invocation) -> Relayed {
    use Function::*;
    let signature = call.signature();
    match call.function().in_core() {
        clGetExtensionFunctionAddress | clGetExtensionFunctionAddressForPlatform => {
            Ok(addresses::fetch(call))
        }
        clCreateContext | clCreateContextFromType => contexts::create(call),
        clCreateCommandQueue | clCreateCommandQueueWithProperties => contexts::create_queue(call),

        clCreateBuffer | clCreateBufferWithProperties | clCreateBufferNV => memory::create(call),
        clCreateSubBuffer => memory::create_sub_buffer(call),
        clSVMAlloc | clDeviceMemAllocINTEL | clSharedMemAllocINTEL | clHostMemAllocINTEL => {
            memory::allocate(call)
        }
        clSVMFree | clEnqueueSVMFree | clMemFreeINTEL | clMemBlockingFreeINTEL => {
            memory::free(call)
        }
        clCreateImage | clCreateImageWithProperties | clCreateImage2D | clCreateImage3D => {
            images::create(call)
        }
        clGetSupportedImageFormats => images::list_formats(call),

        clCreateProgramWithSource => programs::create_with_source(call),
        clCreateProgramWithBinary => programs::create_with_binaries(call),
        clCreateProgramWithIL | clCreateProgramWithBuiltInKernels => {
            programs::create_as_asked(call)
        }
        clBuildProgram | clCompileProgram => builds::build(call),
        clLinkProgram => builds::link(call),

        clCreateKernel => kernels::create(call),
        clCloneKernel => kernels::copy(call),
        clCreateKernelsInProgram => kernels::create_all(call),
        clSetKernelArg | clSetKernelArgSVMPointer => kernels::set_argument(call),
        clEnqueueNDRangeKernel | clEnqueueTask | clCommandNDRangeKernelKHR => launches::make(call),

        clSetKernelExecInfo | clSetProgramSpecializationConstant => {
            pass_on_for_each_device(call, &*twins::receiver(call)?)
        }
        _ if signature.is_retain() || signature.is_release() => count_reference(call),
        _ => match call.info_request() {
            Some(request) => answers::serve(call, request),
            None => Ok(RealCall::of(call)?.make()),
        },
    }
}

fn count_reference(call: Invocation) -> Relayed {
    let twin = twins::receiver(call)?;
    let returned = pass_on_for_each_device(call, &twin)?;
    if returned.has_succeeded() {
        match call.signature().is_retain() {
            true => twins::retain(twin),
            false => twins::release(twin),
        }
    }
    Ok(returned)
}

/// For a call that changes its object, of which a program or a kernel has several real ones.
fn pass_on_for_each_device(call: Invocation, twin: &Twin) -> Relayed {
    if !twin.has_parts() {
        return Ok(RealCall::of(call)?.make());
    }
    for device in twin.devices.iter().filter(|it| twin.real_on(Some(it)) != 0) {
        RealCall::on(call, device)?.make().into_result()?;
    }
    Ok(Returned::success(0))
}
