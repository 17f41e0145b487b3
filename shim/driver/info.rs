//! The `clGet…Info` functions. Platforms and devices answer from the script. Other objects give
//! what they were made with, or else the answer of an object that has done no work.

use std::io::Write;
use std::sync::{Arc, Once};

use super::handles::address_of;
use super::objects::{self, Details, Object, PLATFORMS};
use crate::border::Invocation;
use crate::border::output::InfoRequest;
use crate::calls::Function;
use crate::calls::constants::*;
use crate::script::Reply;

/// Answers the request of this call, or gives its error code.
pub fn serve(call: Invocation, request: InfoRequest) -> Result<(), i32> {
    let object = objects::receiver(call).ok_or(CL_INVALID_VALUE)?;
    if !is_answered_by(call.function(), request.query) {
        return Err(CL_INVALID_VALUE);
    }
    let scripted = |query| objects::entity_concerned(call)?.reply(query);
    match (&object.details, request.query) {
        (Details::Device { platform, .. }, CL_DEVICE_PLATFORM) => {
            request.answer(&handle(PLATFORMS.get(*platform)))
        }
        (Details::Platform { entity } | Details::Device { entity, .. }, query) => {
            reply(request, entity.reply(query))
        }
        (Details::Kernel { .. }, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) => {
            reply(request, scripted(request.query))
        }
        (Details::Kernel { .. }, CL_KERNEL_WORK_GROUP_SIZE) => {
            reply(request, scripted(CL_DEVICE_MAX_WORK_GROUP_SIZE))
        }
        (Details::Program(_), CL_PROGRAM_BUILD_LOG) => match scripted(request.query) {
            Some(log) => reply(request, Some(log)),
            None => request.answer(&text(b"")),
        },
        // The program passes a place for each binary, and all are empty.
        (Details::Program(_), CL_PROGRAM_BINARIES) => Ok(()),
        (_, query) => {
            let answer = own_answer(&object, query).or_else(|| common_answer(&object, query));
            request.answer(&answer.ok_or(CL_INVALID_VALUE)?)
        }
    }
}

/// Whether the query is one of the function's own. The standard numbers them in blocks of 16.
fn is_answered_by(function: Function, query: u32) -> bool {
    let one_of_block = match function {
        // The script keeps these two among a device's answers.
        Function::clGetPlatformInfo | Function::clGetDeviceInfo => {
            return !matches!(
                query,
                CL_PROGRAM_BUILD_LOG | CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
            );
        }
        Function::clGetContextInfo => CL_CONTEXT_DEVICES,
        Function::clGetCommandQueueInfo => CL_QUEUE_CONTEXT,
        Function::clGetMemObjectInfo => CL_MEM_TYPE,
        Function::clGetSamplerInfo => CL_SAMPLER_CONTEXT,
        Function::clGetProgramInfo => CL_PROGRAM_CONTEXT,
        Function::clGetProgramBuildInfo => CL_PROGRAM_BUILD_STATUS,
        Function::clGetKernelInfo => CL_KERNEL_FUNCTION_NAME,
        Function::clGetKernelWorkGroupInfo => CL_KERNEL_WORK_GROUP_SIZE,
        Function::clGetEventInfo => CL_EVENT_CONTEXT,
        Function::clGetEventProfilingInfo => CL_PROFILING_COMMAND_QUEUED,
        _ => return false,
    };
    query / 16 == one_of_block / 16
}

/// Gives a reply of the script. A query that has none is refused.
fn reply(request: InfoRequest, reply: Option<&'static Reply>) -> Result<(), i32> {
    match reply.ok_or(CL_INVALID_VALUE)? {
        Reply::Bytes(bytes) => request.answer(bytes),
        Reply::Strings(strings) => {
            let addresses = strings.iter().map(|string| string.as_ptr() as usize);
            request.answer(&sizes(addresses))
        }
        Reply::ValueError { size, .. } if !request.value.is_wanted() => {
            request.size.set(*size);
            Ok(())
        }
        Reply::Error(code) | Reply::ValueError { code, .. } => Err(*code),
    }
}

/// The answer to a query that only one kind of object has.
fn own_answer(object: &Object, query: u32) -> Option<Vec<u8>> {
    Some(match (&object.details, query) {
        (Details::Context, CL_CONTEXT_PROPERTIES) => Vec::new(),
        (Details::Queue, CL_QUEUE_PROPERTIES) => ulong(0),

        (Details::Memory { .. }, CL_MEM_TYPE) => uint(CL_MEM_OBJECT_BUFFER),
        (Details::Memory { .. }, CL_MEM_FLAGS) => ulong(0),
        (Details::Memory { size }, CL_MEM_SIZE) => sizes([*size]),

        (Details::Program(program), CL_PROGRAM_SOURCE) => text(&program.source),
        (Details::Program(_), CL_PROGRAM_BINARY_SIZES) => sizes(vec![0; object.devices.len()]),
        (Details::Program(program), CL_PROGRAM_BUILD_OPTIONS) => text(&program.build().options),
        (Details::Program(program), CL_PROGRAM_BUILD_STATUS) => int(program.build().status),

        (Details::Kernel { name, .. }, CL_KERNEL_FUNCTION_NAME) => text(name),
        (Details::Kernel { parameters, .. }, CL_KERNEL_NUM_ARGS) => {
            if parameters.is_guess {
                admit_guess();
            }
            uint(parameters.count as u32)
        }
        (Details::Kernel { .. }, CL_KERNEL_CONTEXT) => {
            let program = object.owner.as_ref();
            handle(program.and_then(|program| program.owner.as_ref()))
        }
        (Details::Kernel { .. }, CL_KERNEL_COMPILE_WORK_GROUP_SIZE) => sizes([0; 3]),
        (Details::Kernel { .. }, CL_KERNEL_LOCAL_MEM_SIZE | CL_KERNEL_PRIVATE_MEM_SIZE) => ulong(0),

        (Details::Event(event), CL_EVENT_COMMAND_EXECUTION_STATUS) => int(event.status()),
        (Details::Event(_), CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE) => {
            ulong(0)
        }
        _ => return None,
    })
}

fn admit_guess() {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        let _ = writeln!(
            std::io::stderr(),
            "clscope: the number of a kernel's arguments is a guess, because a replayed device \
             compiles nothing and expands no macro"
        );
    });
}

/// The answer to a query that several kinds of object have, each under its own name.
fn common_answer(object: &Object, query: u32) -> Option<Vec<u8>> {
    Some(match query {
        CL_CONTEXT_REFERENCE_COUNT
        | CL_QUEUE_REFERENCE_COUNT
        | CL_MEM_REFERENCE_COUNT
        | CL_SAMPLER_REFERENCE_COUNT
        | CL_PROGRAM_REFERENCE_COUNT
        | CL_KERNEL_REFERENCE_COUNT
        | CL_EVENT_REFERENCE_COUNT => uint(object.lifetime.references()),
        CL_QUEUE_CONTEXT | CL_MEM_CONTEXT | CL_SAMPLER_CONTEXT | CL_PROGRAM_CONTEXT
        | CL_EVENT_CONTEXT | CL_KERNEL_PROGRAM => handle(object.owner.as_ref()),
        CL_CONTEXT_DEVICES | CL_QUEUE_DEVICE | CL_PROGRAM_DEVICES => {
            sizes(object.devices.iter().map(address_of))
        }
        CL_CONTEXT_NUM_DEVICES | CL_PROGRAM_NUM_DEVICES => uint(object.devices.len() as u32),
        _ => return None,
    })
}

pub fn int(number: i32) -> Vec<u8> {
    number.to_ne_bytes().into()
}

pub fn uint(number: u32) -> Vec<u8> {
    number.to_ne_bytes().into()
}

fn ulong(number: u64) -> Vec<u8> {
    number.to_ne_bytes().into()
}

/// An array of `size_t` or of addresses.
pub fn sizes(numbers: impl IntoIterator<Item = usize>) -> Vec<u8> {
    numbers.into_iter().flat_map(usize::to_ne_bytes).collect()
}

fn handle(object: Option<&Arc<Object>>) -> Vec<u8> {
    sizes([object.map_or(0, address_of)])
}

pub fn text(bytes: &[u8]) -> Vec<u8> {
    [bytes, b"\0"].concat()
}
