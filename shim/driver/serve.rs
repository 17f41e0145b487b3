//! Just enough of each function for a program to list devices, choose one and prepare its work.
//! Every build succeeds, no command takes time, and every launch is refused.

use std::io::Write;
use std::sync::{Arc, Once};

use super::builds::{self, Program};
use super::entry::function_named;
use super::events::{self, Event};
use super::handles::{address_of, resolve};
use super::objects::{self, Details, Object, PLATFORMS};
use super::refusal::{self, refused};
use super::{Given, Outcome, images, info, lifetime, memory};
use crate::border::Arguments::*;
use crate::border::output::{ListOut, Out};
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::parameters::{BUFFER, OFFSET, SIZE};
use crate::calls::{Function, Kind};
use crate::script::REFUSED_LAUNCH;

/// Serves a call as if no fault were planted.
pub fn call(call: Invocation) -> Outcome {
    let signature = call.signature();
    if signature.needs_graphics() {
        Err(CL_INVALID_OPERATION)
    } else if let Some(request) = call.info_request() {
        info::serve(call, request)?;
        Ok(Given::Nothing)
    } else if signature.is_getter() {
        get(call)
    } else if signature.is_enqueue() {
        enqueue(call)
    } else if signature.result.is_handle() {
        create(call).map(Given::Object)
    } else {
        other(call)
    }
}

/// The `clGet…` functions that take no query.
fn get(call: Invocation) -> Outcome {
    match call.arguments() {
        clGetPlatformIDs {
            platforms,
            num_platforms,
            ..
        } => list(&PLATFORMS, platforms, num_platforms).ok_or(CL_PLATFORM_NOT_FOUND_KHR),
        clGetDeviceIDs {
            platform,
            device_type,
            devices,
            num_devices,
            ..
        } => {
            let found = objects::devices_of_type(resolve(platform), device_type)?;
            list(&found, devices, num_devices).ok_or(CL_DEVICE_NOT_FOUND)
        }
        clGetExtensionFunctionAddress { func_name }
        | clGetExtensionFunctionAddressForPlatform { func_name, .. } => {
            Ok(Given::Address(function_named(func_name)))
        }
        clGetSupportedImageFormats {
            flags, image_type, ..
        } => images::list_formats(call, flags, image_type),
        _ => Err(CL_INVALID_OPERATION),
    }
}

/// Writes the objects' handles and their number. `None` if there are none.
fn list(objects: &[Arc<Object>], handles: ListOut<usize>, count: Out<u32>) -> Option<Given> {
    count.set(objects.len() as u32);
    if objects.is_empty() {
        return None;
    }
    let addresses: Vec<usize> = objects.iter().map(address_of).collect();
    handles.fill(&addresses);
    Some(Given::Nothing)
}

/// The functions that return a new object.
fn create(call: Invocation) -> Result<Arc<Object>, i32> {
    if let Some(devices) = objects::devices_for_context_from_type(call) {
        return context(devices?);
    }
    let owner = objects::receiver(call);
    let details = match call.arguments() {
        clCreateContext { devices, .. } => {
            let devices: Option<_> = devices.iter().map(resolve).collect();
            return context(devices.ok_or(CL_INVALID_DEVICE)?);
        }
        clCreateCommandQueue { device, .. } | clCreateCommandQueueWithProperties { device, .. } => {
            let device = resolve(device).ok_or(CL_INVALID_DEVICE)?;
            return Ok(Object::new(Details::Queue, vec![device], owner));
        }
        clCreateKernel { kernel_name, .. } => {
            return Ok(builds::kernel(owner, kernel_name.unwrap_or(c"")));
        }
        clCloneKernel { .. } => {
            return owner
                .and_then(|kernel| builds::clone_of(&kernel))
                .ok_or(CL_INVALID_KERNEL);
        }
        _ if call.signature().result == Kind::Mem => {
            let created = create_memory(call, owner.ok_or(CL_INVALID_CONTEXT)?);
            return created.inspect_err(|code| explain_limit(call, *code));
        }
        clCreateProgramWithSource { strings, .. } => {
            Details::Program(Program::new(strings.joined()))
        }
        clLinkProgram { input_programs, .. } => {
            Details::Program(Program::linked_from(input_programs))
        }
        clCreateUserEvent { .. } => Details::Event(Event::pending()),
        _ if call.signature().result == Kind::Program => Details::Program(Program::new(Vec::new())),
        _ if call.signature().result == Kind::Sampler => {
            return images::sampler(owner.ok_or(CL_INVALID_CONTEXT)?);
        }
        _ => return Err(CL_INVALID_OPERATION),
    };
    Ok(Object::owned_by(owner, details))
}

fn context(devices: Vec<Arc<Object>>) -> Result<Arc<Object>, i32> {
    if devices.is_empty() {
        return Err(CL_DEVICE_NOT_FOUND);
    }
    Ok(Object::new(Details::Context, devices, None))
}

/// For a sub-buffer, its buffer stands in the place of the context.
fn create_memory(call: Invocation, context: Arc<Object>) -> Result<Arc<Object>, i32> {
    match call.arguments() {
        clCreateBuffer { size, .. } | clCreateBufferWithProperties { size, .. } => {
            memory::buffer(context, size)
        }
        clCreateSubBuffer {
            buffer_create_info, ..
        } => match Vec::from_iter(buffer_create_info.iter())[..] {
            [offset, size] => memory::sub_buffer(&context, offset, size),
            _ => Err(CL_INVALID_VALUE),
        },
        clCreateImage { .. }
        | clCreateImageWithProperties { .. }
        | clCreateImage2D { .. }
        | clCreateImage3D { .. } => images::create(call, context),
        clCreatePipe {
            pipe_packet_size,
            pipe_max_packets,
            ..
        } => memory::pipe(context, pipe_packet_size, pipe_max_packets),
        _ => Err(CL_INVALID_OPERATION),
    }
}

fn explain_limit(call: Invocation, code: i32) {
    let limit = match code {
        CL_INVALID_BUFFER_SIZE if call.number(SIZE) == Some(0) => return,
        CL_INVALID_BUFFER_SIZE | CL_MEM_OBJECT_ALLOCATION_FAILURE => "largest allocation",
        CL_INVALID_IMAGE_SIZE => "sizes of images",
        CL_IMAGE_FORMAT_NOT_SUPPORTED => "image formats",
        CL_MISALIGNED_SUB_BUFFER_OFFSET => "alignment of sub-buffers",
        _ => return,
    };
    if call.function() != Function::clCreateSubBuffer || code == CL_MISALIGNED_SUB_BUFFER_OFFSET {
        let reason = format!("it does not keep to the replayed device's {limit}");
        refusal::tell(call.function(), code, &reason);
    }
}

/// For a call that a real device would take.
fn needs_real_device(call: Invocation) -> i32 {
    let reason = "a replayed device does that only with --on";
    refused(CL_INVALID_OPERATION, reason.into()).explained(call.function())
}

/// The `clEnqueue…` functions.
fn enqueue(call: Invocation) -> Outcome {
    if reaches_outside_buffer(call) {
        return Err(CL_INVALID_VALUE);
    }
    let given = match call.arguments() {
        clEnqueueNDRangeKernel { .. } | clEnqueueTask { .. } | clEnqueueNativeKernel { .. } => {
            explain_refused_launch();
            return Err(CL_INVALID_OPERATION);
        }
        clEnqueueMapImage { .. } => return Err(needs_real_device(call)),
        clEnqueueReadBuffer { ptr, .. } => {
            ptr.fill_with_zeros();
            Given::Nothing
        }
        clEnqueueMapBuffer { buffer, size, .. } => {
            let buffer = resolve(buffer).ok_or(CL_INVALID_MEM_OBJECT)?;
            let address = buffer.lend(size, memory::USUAL_ALIGNMENT);
            Given::Address(address.ok_or(CL_MAP_FAILURE)?)
        }
        clEnqueueUnmapMemObject {
            memobj, mapped_ptr, ..
        } => {
            let memory = resolve(memobj).ok_or(CL_INVALID_MEM_OBJECT)?;
            memory.take_back(mapped_ptr);
            Given::Nothing
        }
        clEnqueueSVMFree {
            queue,
            svm_pointers,
            pfn_free_func,
            ..
        } => {
            if !pfn_free_func.is_null() {
                pfn_free_func.free(queue.address(), svm_pointers);
            } else if let Some(context) = resolve(queue).and_then(|queue| queue.owner.clone()) {
                svm_pointers
                    .iter()
                    .for_each(|address| context.take_back(address));
            }
            Given::Nothing
        }
        _ => Given::Nothing,
    };
    if let Some(event) = call.first::<kinds::EventOut>()
        && event.is_wanted()
    {
        event.set(lifetime::begin(events::of_command(call)?));
    }
    Ok(given)
}

/// Whether a command on one range of one buffer goes beyond the buffer's end.
fn reaches_outside_buffer(call: Invocation) -> bool {
    let position = call.signature().position(BUFFER);
    let handle = position.and_then(|position| call.at::<kinds::Mem>(position));
    let Some(buffer) = handle.and_then(resolve) else {
        return false;
    };
    let (Details::Memory { size: limit }, Some(offset), Some(size)) =
        (&buffer.details, call.number(OFFSET), call.number(SIZE))
    else {
        return false;
    };
    offset.checked_add(size).is_none_or(|end| end > *limit)
}

fn explain_refused_launch() {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        let _ = writeln!(std::io::stderr(), "{REFUSED_LAUNCH}");
    });
}

/// The functions that neither ask, make nor enqueue. Most have nothing to do.
fn other(call: Invocation) -> Outcome {
    match call.arguments() {
        clSetEventCallback {
            event,
            command_exec_callback_type,
            pfn_notify,
            ..
        } => {
            let event = resolve(event).ok_or(CL_INVALID_EVENT)?;
            events::add_callback(&event, command_exec_callback_type, pfn_notify)?;
        }
        clSetUserEventStatus {
            event,
            execution_status,
        } => {
            events::set_status(resolve(event).ok_or(CL_INVALID_EVENT)?, execution_status)?;
        }
        clSetMemObjectDestructorCallback { pfn_notify, .. }
        | clSetProgramReleaseCallback { pfn_notify, .. }
        | clSetContextDestructorCallback { pfn_notify, .. } => {
            let object = objects::receiver(call).filter(|_| !pfn_notify.is_null());
            object
                .ok_or(CL_INVALID_VALUE)?
                .lifetime
                .add_destructor(pfn_notify);
        }
        clSVMAlloc {
            context,
            size,
            alignment,
            ..
        } => {
            let address =
                resolve(context).and_then(|context| memory::shared(&context, size, alignment));
            return Ok(Given::Address(address.unwrap_or(0)));
        }
        clSVMFree {
            context,
            svm_pointer,
        } => {
            let context = resolve(context).ok_or(CL_INVALID_VALUE)?;
            context.take_back(svm_pointer);
        }
        clCreateSubDevices { .. } | clCreateSubDevicesEXT { .. } => {
            return Err(CL_INVALID_OPERATION);
        }
        clCreateKernelsInProgram { .. } => return Err(needs_real_device(call)),
        _ => {}
    }
    Ok(Given::Nothing)
}
