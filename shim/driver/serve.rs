//! Just enough of each function for a program to list devices, choose one and prepare its work.
//! Every build succeeds, every command is complete at once, and every launch is refused.

use std::ffi::CStr;
use std::io::Write;
use std::sync::{Arc, Once};

use super::entry::function_named;
use super::handles::{self, address_of, resolve};
use super::objects::{self, Details, Object, PLATFORMS};
use super::{Given, Outcome, info};
use crate::border::Arguments::*;
use crate::border::output::{ListOut, Out};
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::parameters::{BUFFER, OFFSET, SIZE};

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
            let found = devices_of_type(resolve(platform), device_type)?;
            list(&found, devices, num_devices).ok_or(CL_DEVICE_NOT_FOUND)
        }
        clGetExtensionFunctionAddress { func_name }
        | clGetExtensionFunctionAddressForPlatform { func_name, .. } => {
            Ok(Given::Address(function_named(func_name)))
        }
        clGetSupportedImageFormats {
            num_image_formats, ..
        } => {
            num_image_formats.set(0);
            Ok(Given::Nothing)
        }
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

/// The first device is the default one, and a device of unknown type is of every type.
fn devices_of_type(platform: Option<Arc<Object>>, wanted: u64) -> Result<Vec<Arc<Object>>, i32> {
    let platform = platform.ok_or(CL_INVALID_PLATFORM)?;
    let wants_all = wanted & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL;
    let mut found = Vec::new();
    for (index, device) in platform.devices.iter().enumerate() {
        let mut types = device.scripted_number(CL_DEVICE_TYPE).unwrap_or(u64::MAX);
        if index == 0 {
            types |= CL_DEVICE_TYPE_DEFAULT;
        } else {
            types &= !CL_DEVICE_TYPE_DEFAULT;
        }
        if wants_all || wanted & types != 0 {
            found.push(device.clone());
        }
    }
    Ok(found)
}

/// The functions that return a new object.
fn create(call: Invocation) -> Result<Arc<Object>, i32> {
    let owner = objects::receiver(call);
    match call.arguments() {
        clCreateContext { devices, .. } => context(devices.iter().filter_map(resolve).collect()),
        clCreateContextFromType {
            properties,
            device_type,
            ..
        } => {
            let platform = match properties.platform() {
                Some(named) => resolve(named),
                None => PLATFORMS.first().cloned(),
            };
            context(devices_of_type(platform, device_type)?)
        }
        clCreateCommandQueue { device, .. } | clCreateCommandQueueWithProperties { device, .. } => {
            let devices = Vec::from_iter(resolve(device));
            Ok(Object::new(Details::Queue, devices, owner))
        }
        clCreateBuffer { size, .. } | clCreateBufferWithProperties { size, .. } => {
            buffer(owner, size)
        }
        clCreateSubBuffer { .. } => Err(CL_INVALID_OPERATION),
        clCreateProgramWithSource { strings, .. } => {
            let source = strings.joined();
            Ok(Object::owned_by(owner, Details::Program { source }))
        }
        clLinkProgram { pfn_notify, .. } => {
            let program = Object::owned_by(owner, Details::Program { source: Vec::new() });
            pfn_notify.notify(handles::program_handle(&program));
            Ok(program)
        }
        clCreateKernel { kernel_name, .. } => Ok(kernel(owner, kernel_name.unwrap_or(c""))),
        _ => {
            let details = Details::blank(call.signature().result).ok_or(CL_INVALID_OPERATION)?;
            Ok(Object::owned_by(owner, details))
        }
    }
}

fn context(devices: Vec<Arc<Object>>) -> Result<Arc<Object>, i32> {
    if devices.is_empty() {
        return Err(CL_DEVICE_NOT_FOUND);
    }
    Ok(Object::new(Details::Context, devices, None))
}

fn buffer(context: Option<Arc<Object>>, size: usize) -> Result<Arc<Object>, i32> {
    let buffer = Object::owned_by(context, Details::Memory { size });
    let fits_a_device = buffer.devices.iter().any(|device| {
        let limit = device.scripted_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        limit.is_none_or(|limit| size as u64 <= limit)
    });
    if size == 0 || !fits_a_device {
        return Err(CL_INVALID_BUFFER_SIZE);
    }
    Ok(buffer)
}

fn kernel(program: Option<Arc<Object>>, name: &CStr) -> Arc<Object> {
    let parameters = match program.as_ref().map(|program| &program.details) {
        Some(Details::Program { source }) => {
            count_parameters(&String::from_utf8_lossy(source), &name.to_string_lossy())
        }
        _ => 0,
    };
    let name = name.to_bytes().to_vec();
    Object::owned_by(program, Details::Kernel { name, parameters })
}

/// A guess with no compiler: the items in the first parentheses that follow the name.
fn count_parameters(source: &str, name: &str) -> usize {
    let mut after_mentions = source.split(name).skip(1);
    let Some(opened) = after_mentions.find_map(|text| text.trim_start().strip_prefix('(')) else {
        return 0;
    };
    let list = opened.split_once(')').map_or(opened, |(list, _)| list);
    match list.trim() {
        "" | "void" => 0,
        list => list.split(',').count(),
    }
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
        clEnqueueMapImage { .. } => return Err(CL_INVALID_OPERATION),
        clEnqueueReadBuffer { ptr, .. } => {
            ptr.fill_with_zeros();
            Given::Nothing
        }
        clEnqueueMapBuffer { buffer, size, .. } => {
            let buffer = resolve(buffer).ok_or(CL_INVALID_MEM_OBJECT)?;
            Given::Address(buffer.lend(size).ok_or(CL_MAP_FAILURE)?)
        }
        clEnqueueUnmapMemObject {
            memobj, mapped_ptr, ..
        } => {
            let memory = resolve(memobj).ok_or(CL_INVALID_MEM_OBJECT)?;
            memory.take_back(mapped_ptr);
            Given::Nothing
        }
        _ => Given::Nothing,
    };
    if let Some(event) = call.first::<kinds::EventOut>()
        && event.is_wanted()
    {
        let context = objects::receiver(call).and_then(|queue| queue.owner.clone());
        event.set(handles::give(Object::owned_by(context, Details::Event)));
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
        let _ = writeln!(
            std::io::stderr(),
            "clscope: the kernel launch fails because this device is replayed from a report \
             and computes nothing"
        );
    });
}

/// The functions that neither ask, make nor enqueue. Most have nothing to do.
fn other(call: Invocation) -> Outcome {
    match call.arguments() {
        clBuildProgram {
            program,
            pfn_notify,
            ..
        }
        | clCompileProgram {
            program,
            pfn_notify,
            ..
        } => pfn_notify.notify(program),
        clSVMAlloc { context, size, .. } => {
            let address = resolve(context).and_then(|context| context.lend(size));
            return Ok(Given::Address(address.unwrap_or(0)));
        }
        clSVMFree {
            context,
            svm_pointer,
        } => {
            let context = resolve(context).ok_or(CL_INVALID_VALUE)?;
            context.take_back(svm_pointer);
        }
        clCreateSubDevices { .. }
        | clCreateSubDevicesEXT { .. }
        | clCreateKernelsInProgram { .. } => return Err(CL_INVALID_OPERATION),
        _ => {}
    }
    Ok(Given::Nothing)
}
