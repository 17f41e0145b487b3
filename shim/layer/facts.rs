//! What a record needs besides the arguments: the memory behind them and, after a failure, the limits that explain it.

use super::pass_on;
use crate::arguments::{Arguments, read, read_text};
use crate::calls::{Call, Kind};
use crate::record::{bytes_of, words_of};

pub type Facts = Vec<(String, Vec<u8>)>;

const MAX_HANDLES: usize = 64;
const MAX_ANSWER: usize = 1 << 20;

pub fn slot_of(name: &str) -> usize {
    Call::named(name).map_or(usize::MAX, |call| call.slot)
}

fn sizes(address: usize, count: usize) -> Vec<u8> {
    bytes_of(
        read::<usize>(address, count)
            .into_iter()
            .map(|size| size as u64),
    )
}

pub fn before(arguments: Arguments) -> Facts {
    let behind = |(at, (name, kind)): (usize, &(&str, Kind))| {
        let address = Some(arguments.words[at] as usize).filter(|address| *address != 0)?;
        let previous = || arguments.words[at - 1] as usize;
        let bytes = match kind {
            Kind::Text => read_text(address),
            Kind::Sources => arguments.source(),
            Kind::Devices | Kind::Events | Kind::Mems => {
                sizes(address, previous().min(MAX_HANDLES))
            }
            // A driver refuses other counts without reading the arrays.
            Kind::Dimensions => sizes(
                address,
                Some(arguments.named("work_dim")).filter(|count| *count <= 3)?,
            ),
            Kind::Triple => sizes(address, 3),
            Kind::Format => bytes_of(read::<u32>(address, 2).into_iter().map(u64::from)),
            Kind::Argument => read(address, Some(previous()).filter(|size| *size <= 8)?),
            _ if *name == "input_programs" => sizes(address, previous().min(MAX_HANDLES)),
            _ if *name == "buffer_create_info" => sizes(address, 2),
            _ => return None,
        };
        Some((name.to_string(), bytes))
    };
    arguments
        .call
        .parameters
        .iter()
        .enumerate()
        .filter_map(behind)
        .collect()
}

fn ask(function: &str, subjects: &[u64], query: u64) -> Option<Vec<u8>> {
    let mut size = 0usize;
    let call = |tail: [u64; 3]| {
        pass_on(slot_of(function), &[subjects, &[query], &tail].concat()).filter(|code| *code == 0)
    };
    call([0, 0, &raw mut size as u64])?;
    let mut answer = vec![0u8; Some(size).filter(|size| *size <= MAX_ANSWER)?];
    call([size as u64, answer.as_mut_ptr() as u64, 0])?;
    Some(answer)
}

fn handles(function: &str, subject: u64, query: u64) -> Vec<u64> {
    words_of(&ask(function, &[subject], query).unwrap_or_default())
}

pub fn after(arguments: Arguments, result: u64, code: i32) -> Facts {
    let mut facts = Facts::new();
    let mut note = |name: &str, bytes: Option<Vec<u8>>| {
        facts.extend(bytes.map(|bytes| (name.to_owned(), bytes)))
    };
    if code != 0 {
        limits(arguments, result, code, &mut note);
        return facts;
    }
    let out = |kind| Some(arguments.of(kind)).filter(|address| *address != 0);
    let count = out(Kind::CountOut).and_then(|address| read::<u32>(address, 1).pop());
    note(
        "event",
        out(Kind::EventOut).map(|address| sizes(address, 1)),
    );
    note("count", count.map(|count| count.to_ne_bytes().into()));
    if arguments.call.result == Kind::Queue && result != 0 {
        note(
            "CL_QUEUE_PROPERTIES",
            ask("clGetCommandQueueInfo", &[result], 0x1093),
        );
    }
    if arguments.call.name == "clCreateKernelsInProgram" && arguments.named("kernels") != 0 {
        let asked = || {
            ask("clGetProgramInfo", &arguments.words[..1], 0x1167)
                .and_then(|bytes| words_of(&bytes).pop())
        };
        let made = count.map(u64::from).or_else(asked).unwrap_or(0) as usize;
        for kernel in words_of(&sizes(
            arguments.named("kernels"),
            made.min(arguments.named("num_kernels")),
        )) {
            note(
                "created",
                ask("clGetKernelInfo", &[kernel], 0x1190)
                    .map(|name| [bytes_of([kernel]), name].concat()),
            );
        }
    }
    facts
}

/// Each question is put only after codes which show that the driver accepted the handles that it is about.
fn limits(
    arguments: Arguments,
    result: u64,
    code: i32,
    note: &mut impl FnMut(&str, Option<Vec<u8>>),
) {
    let of = |kind| arguments.of(kind) as u64;
    let (kernel, name) = (of(Kind::Kernel), arguments.call.name);
    if kernel != 0 && (-52..=-49).contains(&code) {
        note(
            "CL_KERNEL_NUM_ARGS",
            ask("clGetKernelInfo", &[kernel], 0x1191),
        );
    }
    match code {
        -51 if kernel != 0 => {
            note(
                "CL_KERNEL_ARG_TYPE_NAME",
                ask(
                    "clGetKernelArgInfo",
                    &[kernel, arguments.named("arg_index") as u64],
                    0x1198,
                ),
            );
        }
        -5 | -54 | -55 if arguments.call.is_launch() && kernel != 0 => {
            let Some(device) = handles("clGetCommandQueueInfo", of(Kind::Queue), 0x1091).pop()
            else {
                return;
            };
            for (name, query) in [
                ("CL_DEVICE_MAX_WORK_GROUP_SIZE", 0x1004),
                ("CL_DEVICE_MAX_WORK_ITEM_SIZES", 0x1005),
                ("CL_DEVICE_LOCAL_MEM_SIZE", 0x1023),
            ] {
                note(name, ask("clGetDeviceInfo", &[device], query));
            }
            for (name, query) in [
                ("CL_KERNEL_WORK_GROUP_SIZE", 0x11B0),
                ("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", 0x11B1),
                ("CL_KERNEL_LOCAL_MEM_SIZE", 0x11B2),
            ] {
                note(
                    name,
                    ask("clGetKernelWorkGroupInfo", &[kernel, device], query),
                );
            }
        }
        -4 | -61 if name.starts_with("clCreateBuffer") => {
            let limit = |device| words_of(&ask("clGetDeviceInfo", &[device], 0x1010)?).pop();
            let largest = handles("clGetContextInfo", of(Kind::Context), 0x1081)
                .into_iter()
                .filter_map(limit)
                .max();
            note(
                "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
                largest.map(|size| bytes_of([size])),
            );
        }
        -4 if of(Kind::Queue) != 0 => {
            let device = handles("clGetCommandQueueInfo", of(Kind::Queue), 0x1091).pop();
            note(
                "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
                device.and_then(|device| ask("clGetDeviceInfo", &[device], 0x1010)),
            );
        }
        -46 => note(
            "CL_PROGRAM_KERNEL_NAMES",
            ask("clGetProgramInfo", &[of(Kind::Program)], 0x1168),
        ),
        -11 | -15 | -17 | -43 | -66 | -67 => {
            let program = if name == "clLinkProgram" {
                result
            } else {
                of(Kind::Program)
            };
            let devices = if program == 0 {
                Vec::new()
            } else {
                handles("clGetProgramInfo", program, 0x1163)
            };
            let mut logs = devices
                .into_iter()
                .filter_map(|device| ask("clGetProgramBuildInfo", &[program, device], 0x1183));
            note("CL_PROGRAM_BUILD_LOG", logs.find(|log| log.len() > 2));
        }
        _ => {}
    }
}
