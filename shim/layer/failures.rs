//! The interceptor that asks the driver, after a call has failed, for the limits and logs that may
//! explain the failure. clscope does the explaining.
//!
//! Each question is put only after codes which show that the driver accepted the handles that the
//! question is about.

use super::chain::{Interceptor, Outcome, Pending};
use crate::border::kinds::{Context, Devices, Kernel, Program, Queue};
use crate::border::{Arguments, Handle};
use crate::calls::Function;
use crate::calls::constants::*;
use crate::record::{Content, Topic};
use crate::version::Version;

/// Adds facts to the outcome of a call that failed.
pub struct FailureFacts;

impl Interceptor for FailureFacts {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let mut outcome = pending.pass_on();
        let call = outcome.call();
        let makes_buffer = matches!(
            call.function().in_core(),
            Function::clCreateBufferNV
                | Function::clCreateBuffer
                | Function::clCreateBufferWithProperties
        );
        match outcome.code() {
            CL_INVALID_ARG_INDEX | CL_INVALID_ARG_VALUE | CL_INVALID_KERNEL_ARGS => {
                argument_count(&mut outcome);
            }
            CL_INVALID_ARG_SIZE => {
                argument_count(&mut outcome);
                argument_type(&mut outcome);
            }
            CL_OUT_OF_RESOURCES | CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE
                if call.signature().is_launch() =>
            {
                launch_limits(&mut outcome);
            }
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_INVALID_BUFFER_SIZE if makes_buffer => {
                allocation_limit_of_context(&mut outcome);
            }
            CL_MEM_OBJECT_ALLOCATION_FAILURE => allocation_limit_of_queue(&mut outcome),
            CL_INVALID_KERNEL_NAME => kernel_names(&mut outcome),
            CL_BUILD_PROGRAM_FAILURE
            | CL_COMPILE_PROGRAM_FAILURE
            | CL_LINK_PROGRAM_FAILURE
            | CL_INVALID_BUILD_OPTIONS
            | CL_INVALID_COMPILER_OPTIONS
            | CL_INVALID_LINKER_OPTIONS => build_logs(&mut outcome),
            _ => {}
        }
        outcome
    }
}

fn argument_count(outcome: &mut Outcome) {
    if let Some(kernel) = outcome.call().object::<Kernel>() {
        let count = outcome.driver().kernel(kernel, CL_KERNEL_NUM_ARGS);
        outcome.note(Topic::Answer(CL_KERNEL_NUM_ARGS), count.into_number());
    }
}

fn argument_type(outcome: &mut Outcome) {
    if let Arguments::clSetKernelArg {
        kernel, arg_index, ..
    }
    | Arguments::clSetKernelArgSVMPointer {
        kernel, arg_index, ..
    } = outcome.call().arguments()
        && Version::of_kernel(outcome.driver(), kernel) >= Version::WITH_ARGUMENT_INFO
    {
        let query = CL_KERNEL_ARG_TYPE_NAME;
        let name = outcome.driver().kernel_argument(kernel, arg_index, query);
        outcome.note(Topic::Answer(query), name.into_text());

        let query = CL_KERNEL_ARG_ADDRESS_QUALIFIER;
        let space = outcome.driver().kernel_argument(kernel, arg_index, query);
        outcome.note(Topic::Answer(query), space.into_number());
    }
}

fn launch_limits(outcome: &mut Outcome) {
    let driver = outcome.driver();
    let call = outcome.call();
    let (Some(queue), Some(kernel)) = (call.object::<Queue>(), call.object::<Kernel>()) else {
        return;
    };
    let Some(device) = driver.device_of_queue(queue) else {
        return;
    };
    for query in [CL_DEVICE_MAX_WORK_GROUP_SIZE, CL_DEVICE_LOCAL_MEM_SIZE] {
        let limit = driver.device(device, query);
        outcome.note(Topic::Answer(query), limit.into_number());
    }
    for query in [CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE] {
        let limit = driver.kernel_on_device(kernel, device, query);
        outcome.note(Topic::Answer(query), limit.into_number());
    }

    let query = CL_DEVICE_MAX_WORK_ITEM_SIZES;
    let largest = driver.device(device, query);
    outcome.note(Topic::Answer(query), largest.into_sizes());

    let query = CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
    let required = driver.kernel_on_device(kernel, device, query);
    outcome.note(Topic::Answer(query), required.into_sizes());
}

/// A buffer may be as large as any one device of its context allows.
fn allocation_limit_of_context(outcome: &mut Outcome) {
    let driver = outcome.driver();
    let Some(context) = outcome.call().object::<Context>() else {
        return;
    };
    let query = CL_DEVICE_MAX_MEM_ALLOC_SIZE;
    let devices = driver.devices_of_context(context).into_iter();
    let limits = devices.filter_map(|device| driver.device(device, query).number());
    let largest = limits.max().map(|limit| Content::Numbers(vec![limit]));
    outcome.note(Topic::Answer(query), largest);
}

fn allocation_limit_of_queue(outcome: &mut Outcome) {
    let driver = outcome.driver();
    if let Some(queue) = outcome.call().object::<Queue>()
        && let Some(device) = driver.device_of_queue(queue)
    {
        let query = CL_DEVICE_MAX_MEM_ALLOC_SIZE;
        let limit = driver.device(device, query);
        outcome.note(Topic::Answer(query), limit.into_number());
    }
}

fn kernel_names(outcome: &mut Outcome) {
    if let Some(program) = outcome.call().object::<Program>() {
        let names = outcome.driver().program(program, CL_PROGRAM_KERNEL_NAMES);
        outcome.note(Topic::Answer(CL_PROGRAM_KERNEL_NAMES), names.into_text());
    }
}

/// Notes the name, the status and the log of each device that the build was for.
fn build_logs(outcome: &mut Outcome) {
    let driver = outcome.driver();
    let Some(program) = program_built(outcome) else {
        return;
    };
    // The call's own list is only compared, since the driver may not have looked at it.
    let listed = outcome.call().first::<Devices>().into_iter();
    let listed: Vec<u64> = listed
        .flat_map(|list| list.iter())
        .map(Handle::word)
        .collect();
    let mut devices = driver.devices_of_program(program);
    if devices.iter().any(|device| listed.contains(&device.word())) {
        devices.retain(|device| listed.contains(&device.word()));
    }
    for device in devices {
        let topic = |query| Topic::AnswerOn {
            device: device.word(),
            query,
        };
        let name = driver.device(device, CL_DEVICE_NAME);
        outcome.note(topic(CL_DEVICE_NAME), name.into_text());
        let status = driver.build(program, device, CL_PROGRAM_BUILD_STATUS);
        outcome.note(topic(CL_PROGRAM_BUILD_STATUS), status.into_number());
        let log = driver.build(program, device, CL_PROGRAM_BUILD_LOG);
        outcome.note(topic(CL_PROGRAM_BUILD_LOG), log.into_text());
    }
}

/// A link makes its program even when it fails. The other steps are given theirs.
fn program_built<'a>(outcome: &Outcome<'a>) -> Option<Handle<'a, Program>> {
    if outcome.call().function() == Function::clLinkProgram {
        outcome.object_made()
    } else {
        outcome.call().object()
    }
}
