//! The `clGet…Info` functions of twins. The real driver answers, but where its answer would show
//! its own objects, its one device, its limits or the changed source.

use super::devices::{self, Device};
use super::programs::Program;
use super::real::real;
use super::real_call::RealCall;
use super::twins::{self, State, Twin};
use super::{Relayed, kernels, logs};
use crate::border::output::InfoRequest;
use crate::border::{Handle, Invocation, kinds};
use crate::calls::Function::*;
use crate::calls::constants::*;
use crate::downstream::Returned;
use crate::driver::info::{int, sizes, text, uint};
use crate::driver::refusal::Stop;

pub fn serve(call: Invocation, request: InfoRequest) -> Relayed {
    let twin = twins::receiver(call)?;
    if (call.function(), request.query) == (clGetProgramInfo, CL_PROGRAM_BINARIES) {
        real()?.give_binaries(call, &programs_with_code(&twin))?;
    } else if let Some(answer) = own_answer(call, request.query, &twin)? {
        request.answer(&answer)?;
    } else {
        return Ok(RealCall::of(call)?.make());
    }
    Ok(Returned::success(0))
}

/// `None` where the real driver's answer will do.
fn own_answer(call: Invocation, query: u32, twin: &Twin) -> Result<Option<Vec<u8>>, Stop> {
    let handles_of_devices = twin.devices.iter().map(|device| device.handle);
    Ok(match (call.function(), query) {
        (clGetContextInfo, CL_CONTEXT_DEVICES)
        | (clGetCommandQueueInfo, CL_QUEUE_DEVICE)
        | (clGetProgramInfo, CL_PROGRAM_DEVICES) => Some(sizes(handles_of_devices)),
        (clGetContextInfo, CL_CONTEXT_NUM_DEVICES) | (clGetProgramInfo, CL_PROGRAM_NUM_DEVICES) => {
            Some(uint(twin.devices.len() as u32))
        }
        (clGetContextInfo, CL_CONTEXT_PROPERTIES) => match &twin.state {
            State::Context(properties) => Some(sizes(properties.iter().copied())),
            _ => None,
        },

        (clGetCommandQueueInfo, CL_QUEUE_CONTEXT | CL_QUEUE_DEVICE_DEFAULT)
        | (clGetMemObjectInfo, CL_MEM_CONTEXT | CL_MEM_ASSOCIATED_MEMOBJECT)
        | (clGetImageInfo, CL_IMAGE_BUFFER)
        | (clGetSamplerInfo, CL_SAMPLER_CONTEXT)
        | (clGetProgramInfo, CL_PROGRAM_CONTEXT)
        | (clGetKernelInfo, CL_KERNEL_CONTEXT | CL_KERNEL_PROGRAM)
        | (clGetEventInfo, CL_EVENT_COMMAND_QUEUE | CL_EVENT_CONTEXT)
        | (clGetCommandBufferInfoKHR, CL_COMMAND_BUFFER_QUEUES_KHR | COMMAND_BUFFER_CONTEXT) => {
            let reals = RealCall::of(call)?.ask_for_handles()?.into_iter();
            Some(sizes(reals.map(|real| handle_for(real, twin))))
        }
        (clGetMemAllocInfoINTEL, CL_MEM_ALLOC_DEVICE_INTEL) => {
            let reals = RealCall::of(call)?.ask_for_handles()?.into_iter();
            let reported = |(real, handle)| if real == 0 { 0 } else { handle };
            Some(sizes(reals.zip(handles_of_devices).map(reported)))
        }

        (clGetProgramInfo, CL_PROGRAM_SOURCE) => {
            Program::of(twin).and_then(|program| program.source.as_deref().map(text))
        }
        (clGetProgramInfo, CL_PROGRAM_BINARY_SIZES) => Some(binary_sizes(twin)?),
        (clGetProgramBuildInfo, _) => of_build(call, query, twin)?,
        (clGetKernelWorkGroupInfo, _) => of_groups(call, query, twin)?,
        _ => None,
    })
}

/// `CL_COMMAND_BUFFER_CONTEXT_KHR`, which older headers lack.
const COMMAND_BUFFER_CONTEXT: u32 = 0x1299;

/// An answer mostly names what `asked` was made from, which the program may have released.
fn handle_for(real: usize, asked: &Twin) -> usize {
    let ancestor = asked.lineage().find(|twin| twin.stands_for(real));
    match ancestor {
        _ if real == 0 => 0,
        Some(ancestor) => ancestor.handle(),
        None => twins::handle_for(real).unwrap_or(0),
    }
}

/// One for each device, which is null if that has no code.
fn programs_with_code(twin: &Twin) -> Vec<Handle<'_, kinds::Program>> {
    let of_device = |device: &&Device| match twin.has_code_for(device) {
        true => twin.real_handle(Some(device)),
        false => Handle::NULL,
    };
    twin.devices.iter().map(of_device).collect()
}

fn binary_sizes(twin: &Twin) -> Result<Vec<u8>, Stop> {
    let driver = &real()?.driver;
    let size_of = |program: Handle<kinds::Program>| {
        let answer = (!program.is_null()).then(|| driver.program(program, CL_PROGRAM_BINARY_SIZES));
        answer.and_then(|answer| answer.sizes()?.pop()).unwrap_or(0)
    };
    Ok(sizes(programs_with_code(twin).into_iter().map(size_of)))
}

fn of_build(call: Invocation, query: u32, twin: &Twin) -> Result<Option<Vec<u8>>, Stop> {
    call.object::<kinds::Device>().ok_or(CL_INVALID_DEVICE)?;
    let device = only_device(call)?;
    let build = Program::of(twin).and_then(|program| program.build_for(device));
    let real = real()?;
    Ok(build.and_then(|build| match query {
        CL_PROGRAM_BUILD_STATUS => Some(int(build.status)),
        CL_PROGRAM_BUILD_OPTIONS => Some(text(&build.options)),
        CL_PROGRAM_BUILD_LOG => Some(text(
            &build
                .own_log
                .unwrap_or_else(|| logs::of(twin, device, real)),
        )),
        _ => None,
    }))
}

fn of_groups(call: Invocation, query: u32, twin: &Twin) -> Result<Option<Vec<u8>>, Stop> {
    let device = only_device(call)?;
    let size = match query {
        CL_KERNEL_WORK_GROUP_SIZE => {
            let limit = device.limit(CL_DEVICE_MAX_WORK_GROUP_SIZE);
            let on_real = kernels::facts(twin, device, real()?)?.largest_group;
            (limit.zip(on_real)).map(|(limit, on_real)| limit.stated.min(on_real))
        }
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => device.limit(query).map(|it| it.stated),
        _ => None,
    };
    Ok(size.map(|size| sizes([size as usize])))
}

/// The device that a call names, which it need not where its object has only one.
fn only_device(call: Invocation) -> Result<&'static Device, i32> {
    match devices::concerned(call)?[..] {
        [device] => Ok(device),
        _ => Err(CL_INVALID_DEVICE),
    }
}
