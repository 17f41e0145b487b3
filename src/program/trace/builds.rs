//! The logs of a build that failed, each with the devices that gave it.

use std::rc::Rc;

use crate::calls::Kind;
use crate::calls::constants::*;
use crate::program::layer::RecordedCall;
use crate::program::ledger::{Ledger, ObjectName};
use crate::record::Topic;

/// One log, which several devices may share.
#[derive(Clone, PartialEq)]
pub struct BuildLog {
    pub devices: Vec<BuildDevice>,
    /// Absent if the driver did not hand it over.
    pub text: Option<Rc<str>>,
}

/// A device that a build was for.
#[derive(Clone, PartialEq)]
pub struct BuildDevice {
    pub object: ObjectName,
    pub name: Option<String>,
}

/// Those of the devices on which the build failed, or of all if the driver admits to none.
pub fn logs(call: &RecordedCall, ledger: &Ledger) -> Vec<BuildLog> {
    let answer = |device, query| call.fact(Topic::AnswerOn { device, query });
    let has_failed = |device: &u64| {
        let status =
            answer(*device, CL_PROGRAM_BUILD_STATUS).and_then(|fact| fact.numbers().first());
        status.is_some_and(|status| *status as i32 == CL_BUILD_ERROR)
    };
    let mut devices = call.devices_asked_about();
    if devices.iter().any(has_failed) {
        devices.retain(has_failed);
    }

    let mut logs: Vec<BuildLog> = Vec::new();
    for handle in devices {
        let Some(object) = ledger.name(Kind::Device, handle) else {
            continue;
        };
        let text_of = |query| answer(handle, query)?.text();
        let device = BuildDevice {
            object,
            name: text_of(CL_DEVICE_NAME),
        };
        let text = text_of(CL_PROGRAM_BUILD_LOG).map(|log| Rc::from(log.trim_end()));
        match logs.iter_mut().find(|log| log.text == text) {
            Some(log) => log.devices.push(device),
            None => logs.push(BuildLog {
                devices: vec![device],
                text,
            }),
        }
    }
    // PoCL stops at the first device that fails, and gives the others its status and no log.
    let says_something = |log: &BuildLog| log.text.as_ref().is_some_and(|text| !text.is_empty());
    if logs.iter().any(says_something) {
        logs.retain(says_something);
    }
    logs
}
