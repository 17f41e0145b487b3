//! Turns a report into the bytes that the shim's driver half serves.

pub mod fault;
pub mod filling;

use std::path::Path;

use anyhow::Result;

use super::shim;
use crate::opencl::{DEVICE_QUERIES, KERNEL_MULTIPLE, Kind, PLATFORM_QUERIES, Query};
use crate::probe::vendors_folder;
use crate::report::{Answers, Device, PciAddress, Platform, Report, Step, Value};
use crate::script::{Action, Entity, FILE_SUFFIX, Fault, Reply, Script, from_hex};

const BUILD_LOG: u32 = 0x1183;
const BUILD_PROGRAM_FAILURE: i32 = -11;

/// Writes `NAME.icd`, the library and its script into a vendors folder.
pub fn install(report: &Report, faults: Vec<Fault>, folder: &Path, name: &str) -> Result<()> {
    let library = shim::unpack(folder, name)?.to_string_lossy().into_owned();
    let script = Script {
        faults,
        platforms: report.platforms.iter().map(platform).collect(),
    };
    crate::files::write_atomically(
        Path::new(&format!("{library}{FILE_SUFFIX}")),
        script.encode().as_bytes(),
    )?;
    vendors_folder::register(folder, name, &library)
}

fn returning(call: &str, code: i32) -> Fault {
    Fault {
        call: call.into(),
        query: None,
        action: Action::Return(code),
    }
}

fn platform(platform: &Platform) -> Entity {
    Entity {
        replies: replies(&platform.answers, PLATFORM_QUERIES),
        faults: platform
            .devices_error
            .map(|code| returning("clGetDeviceIDs", code))
            .into_iter()
            .collect(),
        devices: platform.devices().iter().map(device).collect(),
    }
}

fn device(device: &Device) -> Entity {
    let answers = &device.answers;
    let mut entity = Entity {
        replies: replies(answers, DEVICE_QUERIES),
        ..Entity::default()
    };
    if let (Some(code), Some(step)) = (
        answers.errors.get(KERNEL_MULTIPLE.name),
        answers.error_steps.get(KERNEL_MULTIPLE.name),
    ) {
        entity.faults.push(returning(step.call(), *code));
        if *step == Step::CreateKernel {
            entity
                .faults
                .push(returning(Step::BuildProgram.call(), BUILD_PROGRAM_FAILURE));
        }
    }
    entity.replies.extend(
        device
            .build_log
            .as_ref()
            .map(|log| (BUILD_LOG, Reply::Bytes(c_string(log)))),
    );
    entity
}

fn replies(answers: &Answers, queries: &[Query]) -> Vec<(u32, Reply)> {
    let reply = |query: &Query| match (answers.get(query.name), answers.errors.get(query.name)) {
        (Some(Value::Texts(texts)), _) => Some(Reply::Strings(
            texts.iter().map(|text| c_string(text)).collect(),
        )),
        (Some(value), _) => encode(
            query.kind,
            value,
            answers.wrong_sizes.get(query.name).copied(),
        )
        .map(Reply::Bytes),
        (_, Some(code)) if answers.error_steps.get(query.name) == Some(&Step::Value) => {
            Some(Reply::ValueError(*code))
        }
        (_, code) => code.map(|code| Reply::Error(*code)),
    };
    queries
        .iter()
        .filter_map(|query| Some((query.value, reply(query)?)))
        .collect()
}

fn c_string(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

fn word(number: u64, width: usize) -> Vec<u8> {
    match width {
        1 => vec![number as u8],
        2 => (number as u16).to_ne_bytes().into(),
        4 => (number as u32).to_ne_bytes().into(),
        _ => number.to_ne_bytes().into(),
    }
}

fn name_field(name: &str) -> Vec<u8> {
    name.bytes()
        .take(63)
        .chain(std::iter::repeat(0))
        .take(64)
        .collect()
}

fn encode(kind: Kind, value: &Value, size: Option<u64>) -> Option<Vec<u8>> {
    let words = |numbers: &[u64], width| {
        numbers
            .iter()
            .flat_map(|number| word(*number, width))
            .collect()
    };
    Some(match (kind, value) {
        (Kind::Text, Value::Text(text)) => c_string(text),
        (Kind::Uuid | Kind::Luid, Value::Text(text)) => from_hex(&text.replace('-', ""))?,
        (Kind::PciBusInfo, Value::Text(text)) => {
            let address = PciAddress::parse(text)?;
            words(
                &[
                    address.domain,
                    address.bus,
                    address.device,
                    address.function,
                ],
                4,
            )
        }
        (Kind::TopologyAmd, Value::Text(text)) => {
            PciAddress::parse(text).map_or(vec![0; 24], |address| {
                [
                    word(1, 4),
                    vec![0; 17],
                    words(&[address.bus, address.device, address.function], 1),
                ]
                .concat()
            })
        }
        (Kind::TopologyAmd, Value::Numbers(numbers)) => words(numbers, 4),
        (_, Value::Numbers(numbers)) => words(numbers, kind.width()),
        (_, Value::NameVersions(items)) => items
            .iter()
            .flat_map(|item| [word(item.version, 4), name_field(&item.name)].concat())
            .collect(),
        (_, Value::QueueFamilies(items)) => {
            let fields = items.iter().map(|item| {
                [
                    words(&[item.properties, item.capabilities], 8),
                    word(item.count, 4),
                    name_field(&item.name),
                    vec![0; 4],
                ]
            });
            fields.flatten().flatten().collect()
        }
        (_, value) => word(
            value.number()?,
            size.map_or(kind.width(), |size| size as usize),
        ),
    })
}
