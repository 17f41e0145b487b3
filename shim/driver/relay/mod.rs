//! The driver under `replay --on`: it passes a program's work on to a real device, and refuses what
//! the reported device would.
//!
//! Platforms and devices stay the script's. Every other object is a `Twin` of one that the real
//! driver has made, which this library opens itself. So no loader ever lists the real device, and
//! none needs to know layers.
//!
//! A call is first held to the version, the extensions and the abilities of its devices. Then the
//! module for its kind of object holds it to their limits, and makes a `RealCall` of it.

#[allow(unsafe_code)]
mod callbacks;
#[allow(unsafe_code)]
mod gauge;
#[allow(unsafe_code)]
mod real;
#[allow(unsafe_code)]
mod real_call;
#[allow(unsafe_code)]
mod twins;

#[forbid(unsafe_code)]
mod answers;
#[forbid(unsafe_code)]
mod builds;
#[forbid(unsafe_code)]
mod contexts;
#[forbid(unsafe_code)]
mod devices;
#[forbid(unsafe_code)]
mod functions;
#[forbid(unsafe_code)]
mod groups;
#[forbid(unsafe_code)]
mod images;
#[forbid(unsafe_code)]
mod kernels;
#[forbid(unsafe_code)]
mod language;
#[forbid(unsafe_code)]
mod launches;
#[forbid(unsafe_code)]
mod logs;
#[forbid(unsafe_code)]
mod memory;
#[forbid(unsafe_code)]
mod options;
#[forbid(unsafe_code)]
mod programs;
#[forbid(unsafe_code)]
mod refusal;
#[forbid(unsafe_code)]
mod room;

use std::sync::LazyLock;

use super::{Given, Outcome, serve};
use crate::border::Invocation;
use crate::calls::{Function, Kind};
use crate::downstream::Returned;
use crate::imitation::{FILE_SUFFIX, Imitation};
use crate::script::Entity;
pub use functions::address_of_function;
use real_call::RealCall;
use refusal::{Stop, refused};
pub use refusal::{forget_earlier, last_reason};

/// `None` unless there is a real device to compute.
static IMITATION: LazyLock<Option<Imitation>> =
    LazyLock::new(|| Imitation::parse(&super::text_beside_library(FILE_SUFFIX)?));

/// What the real driver gave, with twins in place of its objects, or why it was not asked.
type Relayed = Result<Returned, Stop>;

pub fn is_on() -> bool {
    IMITATION.is_some()
}

/// Serves a call as if no fault were planted.
pub fn call(call: Invocation) -> Outcome {
    let served = functions::ensure_exists(call).and_then(|()| match concerns_only_report(call) {
        true => Ok(serve::call(call)?),
        false => pass_on(call).map(Given::Relayed),
    });
    served.map_err(|stop| stop.explained(call.function()))
}

/// Takes in a call that a planted fault has decided.
pub fn conclude_planted(call: Invocation, outcome: &Outcome) {
    if let Err(code) = outcome {
        builds::fail_as_planted(call, *code);
    }
}

/// Under `--on`, tells that a call fails as it did for the tool that made the report. Gives the code.
pub fn explain_reported(function: Function, code: i32) -> i32 {
    match is_on() {
        true => {
            refused(code, "so it did for the tool that made the report".into()).explained(function)
        }
        false => code,
    }
}

/// The script's part for the first device of the object that a call is made on.
pub fn entity_concerned(call: Invocation) -> Option<&'static Entity> {
    let receiver = twins::receiver(call).ok()?;
    let names_its_device = matches!(
        receiver.kind,
        Kind::Context | Kind::Queue | Kind::Program | Kind::Kernel
    );
    Some(
        receiver
            .devices
            .first()
            .filter(|_| names_its_device)?
            .entity,
    )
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
            Ok(functions::fetch(call))
        }
        clCreateContext | clCreateContextFromType => contexts::create(call),
        clCreateCommandQueue | clCreateCommandQueueWithProperties => contexts::create_queue(call),

        clCreateBuffer | clCreateBufferWithProperties | clCreateBufferNV => memory::create(call),
        clCreateSubBuffer => memory::create_part(call),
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
        clCreateProgramWithBinary | clCreateProgramWithIL | clCreateProgramWithBuiltInKernels => {
            programs::create_without_source(call)
        }
        clBuildProgram | clCompileProgram => builds::build(call),
        clLinkProgram => builds::link(call),

        clCreateKernel | clCloneKernel => kernels::create(call),
        clCreateKernelsInProgram => kernels::create_all(call),
        clSetKernelArg | clSetKernelArgSVMPointer => kernels::set_argument(call),
        clEnqueueNDRangeKernel | clEnqueueTask | clCommandNDRangeKernelKHR => launches::make(call),

        _ if signature.is_retain() || signature.is_release() => count_reference(call),
        _ => match call.info_request() {
            Some(request) => answers::serve(call, request),
            None => Ok(RealCall::of(call)?.make()),
        },
    }
}

fn count_reference(call: Invocation) -> Relayed {
    let twin = twins::receiver(call)?;
    let returned = RealCall::of(call)?.make();
    if returned.has_succeeded() {
        match call.signature().is_retain() {
            true => twins::retain(twin),
            false => twins::release(twin),
        }
    }
    Ok(returned)
}
