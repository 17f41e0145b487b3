//! Just enough of each function for a program to list devices, choose one and prepare its work.

use std::io::Write;
use std::sync::Once;

use super::info;
use super::objects::{Object, PLATFORMS};
use super::{Outcome, function_named};
use crate::arguments::{Arguments, read, read_text, write, write_zeros};
use crate::calls::{INVALID_VALUE, Kind};

const DEVICE_NOT_FOUND: i32 = -1;
const INVALID_PLATFORM: i32 = -32;
const INVALID_MEM_OBJECT: i32 = -38;
const INVALID_OPERATION: i32 = -59;
const INVALID_BUFFER_SIZE: i32 = -61;
const PLATFORM_NOT_FOUND: i32 = -1001;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_MAX_MEM_ALLOC_SIZE: u32 = 0x1010;
const CONTEXT_PLATFORM: usize = 0x1084;
const TYPE_DEFAULT: u64 = 1;

pub fn call(arguments: Arguments) -> Outcome {
    let first = arguments.words.first().map_or(0, |word| *word as usize);
    let name = arguments.call.name;
    match name {
        "clGetPlatformIDs" => list(arguments, "platforms", &PLATFORMS, PLATFORM_NOT_FOUND),
        "clGetDeviceIDs" => list(
            arguments,
            "devices",
            &devices_of_type(first, arguments)?,
            DEVICE_NOT_FOUND,
        ),
        "clGetExtensionFunctionAddress" | "clGetExtensionFunctionAddressForPlatform" => {
            Ok(function_named(arguments.of(Kind::Text)))
        }
        "clCreateContext" => context(arguments.handles(Kind::Devices)),
        "clCreateContextFromType" => context(devices_of_type(platform_in(first), arguments)?),
        "clCreateCommandQueue" | "clCreateCommandQueueWithProperties" => {
            Ok(Object::owned_by(Kind::Queue, first)
                .with_devices(vec![arguments.of(Kind::Device)])
                .into_handle())
        }
        "clCreateBuffer" | "clCreateBufferWithProperties" => buffer(first, arguments.named("size")),
        "clCreateProgramWithSource" => Ok(Object::owned_by(Kind::Program, first)
            .with_text(arguments.source())
            .into_handle()),
        "clCreateKernel" => Ok(kernel(first, read_text(arguments.of(Kind::Text)))),
        "clBuildProgram" | "clCompileProgram" => notify(arguments, first),
        "clLinkProgram" => notify(
            arguments,
            Object::owned_by(Kind::Program, first).into_handle(),
        ),
        "clGetSupportedImageFormats" => {
            write(arguments.of(Kind::CountOut), &[0u32]);
            Ok(0)
        }
        "clSVMAlloc" => {
            Ok(Object::at(first).map_or(0, |context| context.lend(arguments.named("size"))))
        }
        "clSVMFree" => {
            Object::at(first)
                .ok_or(INVALID_VALUE)?
                .take_back(arguments.named("svm_pointer"));
            Ok(0)
        }
        "clEnqueueNDRangeKernel" | "clEnqueueTask" | "clEnqueueNativeKernel" => refuse_launch(),
        "clCreateSubDevices"
        | "clCreateSubDevicesEXT"
        | "clCreateKernelsInProgram"
        | "clCreateSubBuffer" => Err(INVALID_OPERATION),
        _ if ["GL", "D3D", "DX9"]
            .iter()
            .any(|graphics| name.contains(graphics)) =>
        {
            Err(INVALID_OPERATION)
        }
        _ if name.starts_with("clRetain") || name.starts_with("clRelease") => {
            Object::count(first, name.starts_with("clRetain"));
            Ok(0)
        }
        _ if name.starts_with("clGet") && arguments.of(Kind::Info) != 0 => info::serve(arguments),
        _ if name.starts_with("clGet") => Err(INVALID_OPERATION),
        _ if name.starts_with("clEnqueue") => enqueue(arguments, first),
        _ if arguments.call.result == Kind::Code => Ok(0),
        _ => Ok(Object::owned_by(arguments.call.result, first).into_handle()),
    }
}

fn list(arguments: Arguments, parameter: &str, handles: &[usize], if_empty: i32) -> Outcome {
    write(arguments.of(Kind::CountOut), &[handles.len() as u32]);
    write(
        arguments.named(parameter),
        &handles[..handles.len().min(arguments.named("num_entries"))],
    );
    if handles.is_empty() {
        Err(if_empty)
    } else {
        Ok(0)
    }
}

fn devices_of_type(platform: usize, arguments: Arguments) -> Result<Vec<usize>, i32> {
    let wanted = arguments.of(Kind::DeviceType) as u64;
    let devices = &Object::at(platform).ok_or(INVALID_PLATFORM)?.devices;
    let matches = |(index, device): &(usize, &usize)| {
        let kind = info::number(**device, DEVICE_TYPE).unwrap_or(!0) & !TYPE_DEFAULT;
        wanted as u32 == u32::MAX
            || wanted & kind != 0
            || (wanted & TYPE_DEFAULT != 0 && *index == 0)
    };
    Ok(devices
        .iter()
        .enumerate()
        .filter(matches)
        .map(|(_, device)| *device)
        .collect())
}

fn platform_in(mut properties: usize) -> usize {
    while let [key @ (1..)] = read::<usize>(properties, 1)[..] {
        if key == CONTEXT_PLATFORM {
            return read(properties, 2)[1];
        }
        properties += 2 * size_of::<usize>();
    }
    PLATFORMS.first().copied().unwrap_or(0)
}

fn context(devices: Vec<usize>) -> Outcome {
    if devices.is_empty() {
        Err(DEVICE_NOT_FOUND)
    } else {
        Ok(Object::new(Kind::Context)
            .with_devices(devices)
            .into_handle())
    }
}

fn buffer(context: usize, size: usize) -> Outcome {
    let buffer = Object::owned_by(Kind::Mem, context).with_size(size);
    let fits = |device: &usize| {
        info::number(*device, DEVICE_MAX_MEM_ALLOC_SIZE).is_none_or(|most| size as u64 <= most)
    };
    if size > 0 && buffer.devices.iter().any(fits) {
        Ok(buffer.into_handle())
    } else {
        Err(INVALID_BUFFER_SIZE)
    }
}

fn kernel(program: usize, name: Vec<u8>) -> usize {
    let source =
        String::from_utf8_lossy(Object::at(program).map_or(&[][..], |program| &program.text));
    let parameters = source
        .split(&*String::from_utf8_lossy(&name))
        .skip(1)
        .find_map(|after| {
            let list = after
                .trim_start()
                .strip_prefix('(')?
                .split(')')
                .next()?
                .trim();
            Some(if list.is_empty() || list == "void" {
                0
            } else {
                list.split(',').count()
            })
        });
    Object::owned_by(Kind::Kernel, program)
        .with_text(name)
        .with_size(parameters.unwrap_or(0))
        .into_handle()
}

fn notify(arguments: Arguments, program: usize) -> Outcome {
    // SAFETY: the signature promises null or such a function.
    let callback = unsafe {
        std::mem::transmute::<usize, Option<extern "system" fn(usize, usize)>>(
            arguments.named("pfn_notify"),
        )
    };
    if let Some(callback) = callback {
        callback(program, arguments.named("user_data"));
    }
    Ok(program)
}

fn enqueue(arguments: Arguments, queue: usize) -> Outcome {
    let size = arguments.named("size");
    let memory = Object::at(arguments.of(Kind::Mem));
    if let Some(buffer) = Object::at(arguments.named("buffer"))
        && arguments
            .named("offset")
            .checked_add(size)
            .is_none_or(|end| end > buffer.size)
    {
        return Err(INVALID_VALUE);
    }
    let mut result = 0;
    match arguments.call.name {
        "clEnqueueReadBuffer" => write_zeros(arguments.named("ptr"), size),
        "clEnqueueMapBuffer" => result = memory.ok_or(INVALID_MEM_OBJECT)?.lend(size),
        "clEnqueueMapImage" => return Err(INVALID_OPERATION),
        "clEnqueueUnmapMemObject" => memory
            .ok_or(INVALID_MEM_OBJECT)?
            .take_back(arguments.named("mapped_ptr")),
        _ => {}
    }
    if arguments.of(Kind::EventOut) != 0 {
        let context = Object::at(queue).map_or(0, |queue| queue.owner);
        write(
            arguments.of(Kind::EventOut),
            &[Object::owned_by(Kind::Event, context).into_handle()],
        );
    }
    Ok(result)
}

fn refuse_launch() -> Outcome {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        let message =
            "clscope: the kernel launch fails because this device is replayed from a report and computes nothing";
        let _ = writeln!(std::io::stderr(), "{message}");
    });
    Err(INVALID_OPERATION)
}
