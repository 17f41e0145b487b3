//! The `clGet…Info` functions.

use super::Outcome;
use super::objects::Object;
use crate::arguments::{Arguments, native_bytes, write};
use crate::calls::{INVALID_VALUE, Kind};
use crate::script::{Entity, Reply};

const DEVICE_PLATFORM: u32 = 0x1031;
const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
const KERNEL_MULTIPLE: u32 = 0x11B3;
const BUILD_LOG: u32 = 0x1183;

pub fn reply(arguments: Arguments, bytes: &[u8]) -> Outcome {
    let destination = arguments.named("param_value");
    if destination != 0 && arguments.named("param_value_size") < bytes.len() {
        return Err(INVALID_VALUE);
    }
    write(destination, bytes);
    write(arguments.named("param_value_size_ret"), &[bytes.len()]);
    Ok(0)
}

fn scripted(entity: Option<&'static Entity>, query: u32) -> Option<&'static Reply> {
    entity?
        .replies
        .iter()
        .find(|(known, _)| *known == query)
        .map(|(_, reply)| reply)
}

/// A device's number, whatever its width.
pub fn number(device: usize, query: u32) -> Option<u64> {
    match scripted(Object::at(device)?.entity(), query)? {
        Reply::Bytes(bytes) => Some(u64::from_ne_bytes(bytes[..].try_into().ok()?)),
        _ => None,
    }
}

fn serve_scripted(arguments: Arguments, entity: Option<&'static Entity>, query: u32) -> Outcome {
    match scripted(entity, query).ok_or(INVALID_VALUE)? {
        Reply::Bytes(bytes) => reply(arguments, bytes),
        Reply::Strings(strings) => reply(
            arguments,
            &native_bytes(
                &strings
                    .iter()
                    .map(|text| text.as_ptr() as usize)
                    .collect::<Vec<_>>(),
            ),
        ),
        Reply::ValueError(_) if arguments.named("param_value") == 0 => reply(arguments, &[]),
        Reply::Error(code) | Reply::ValueError(code) => Err(*code),
    }
}

pub fn serve(arguments: Arguments) -> Outcome {
    let query = arguments.of(Kind::Info) as u32;
    let object = Object::at(arguments.words[0] as usize).ok_or(INVALID_VALUE)?;
    let subject = Object::subject(arguments).and_then(Object::entity);
    let uint = |number: usize| (number as u32).to_ne_bytes().to_vec();
    let text = |text: &[u8]| [text, &[0]].concat();
    let bytes = match (object.kind, query) {
        (Kind::Device, DEVICE_PLATFORM) => native_bytes(&[object.owner]),
        (Kind::Platform | Kind::Device, _) | (Kind::Kernel, KERNEL_MULTIPLE) => {
            return serve_scripted(arguments, subject, query);
        }
        (Kind::Program, BUILD_LOG) if scripted(subject, query).is_some() => {
            return serve_scripted(arguments, subject, query);
        }
        // CL_KERNEL_WORK_GROUP_SIZE
        (Kind::Kernel, 0x11B0) => {
            return serve_scripted(arguments, subject, DEVICE_MAX_WORK_GROUP_SIZE);
        }
        // Reference counts
        (_, 0x1080 | 0x1092 | 0x1105 | 0x1150 | 0x1160 | 0x1192 | 0x11D2) => uint(1),
        // The owning context or program
        (_, 0x1090 | 0x1106 | 0x1151 | 0x1161 | 0x1194 | 0x11D4) => native_bytes(&[object.owner]),
        // CL_KERNEL_CONTEXT
        (Kind::Kernel, 0x1193) => {
            native_bytes(&[Object::at(object.owner).map_or(0, |program| program.owner)])
        }
        // Devices, and their number
        (_, 0x1081 | 0x1091 | 0x1163) => native_bytes(&object.devices),
        (_, 0x1083 | 0x1162) => uint(object.devices.len()),
        // CL_CONTEXT_PROPERTIES
        (Kind::Context, 0x1082) => Vec::new(),
        // CL_MEM_TYPE is a buffer; CL_MEM_SIZE
        (Kind::Mem, 0x1100) => uint(0x10F0),
        (Kind::Mem, 0x1102) => native_bytes(&[object.size]),
        // A program's source, a kernel's name
        (_, 0x1164 | 0x1190) => text(&object.text),
        // Binaries, of which there are none
        (Kind::Program, 0x1165) => native_bytes(&vec![0; object.devices.len()]),
        (Kind::Program, 0x1166) => return Ok(0),
        // Build options and log
        (Kind::Program, 0x1182 | BUILD_LOG) => text(b""),
        // CL_BUILD_SUCCESS, CL_COMPLETE
        (Kind::Program, 0x1181) | (Kind::Event, 0x11D3) => uint(0),
        // CL_KERNEL_COMPILE_WORK_GROUP_SIZE
        (Kind::Kernel, 0x11B1) => native_bytes(&[0; 3]),
        // Queue properties, memory flags, a kernel's local and private memory, profiling times
        (_, 0x1093 | 0x1101 | 0x11B2 | 0x11B4 | 0x1280..=0x1284) => vec![0; 8],
        // CL_KERNEL_NUM_ARGS, which pyopencl needs to make a kernel at all
        (Kind::Kernel, 0x1191) => uint(object.size),
        _ => return Err(INVALID_VALUE),
    };
    reply(arguments, &bytes)
}
