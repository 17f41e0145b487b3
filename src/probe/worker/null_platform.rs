//! The calls of clinfo's "NULL platform behavior" section.

use super::api::Subject;
use super::contexts::Held;
use super::survey::Seen;
use super::{Handle, Session};
use crate::opencl::errors::{DEVICE_NOT_FOUND, INVALID_DEVICE_TYPE, INVALID_PLATFORM};
use crate::opencl::names::ALL_TYPES;
use crate::probe::protocol::Event;
use crate::report::null_call::{
    NULL_CONTEXT_TYPES, NULL_DEFAULT, NULL_DEVICES, NULL_NAME, NULL_OTHER, null_context_of_type,
};
use crate::report::{DriverCall, NullCall, Stage};

const PLATFORM_NAME: u32 = 0x0902;
const NOT_ANSWERED: &str = "not answered: the driver crashed or hung";

/// A row that needs a context.
pub struct ContextCall {
    row: usize,
    label: String,
    platform: Option<usize>,
    way: Way,
}

#[derive(Clone, Copy)]
enum Way {
    Device(usize),
    OfType(u64),
}

fn site(call: &str, label: &str, platform: Option<usize>) -> DriverCall {
    DriverCall {
        function: call.into(),
        detail: Some(label.into()),
        platform,
        device: None,
        stage: Stage::NullPlatform,
    }
}

fn row(label: &str, returned: Option<Result<(), i32>>) -> NullCall {
    let problem = returned.is_none().then(|| NOT_ANSWERED.to_owned());
    NullCall {
        call: label.into(),
        code: returned.map(|result| result.err().unwrap_or(0)),
        problem,
        ..NullCall::default()
    }
}

fn answered_by(mut row: NullCall, machine: &[Seen], platform: usize) -> NullCall {
    let answers = &machine[platform].answers;
    row.platform_name = answers.verbatim("CL_PLATFORM_NAME").map(String::from);
    row.platform_suffix = Some(
        answers
            .verbatim("CL_PLATFORM_ICD_SUFFIX_KHR")
            .map_or(format!("P{platform}"), String::from),
    );
    row
}

fn locate(machine: &[Seen], handle: Handle) -> Option<(usize, usize)> {
    let within = |(platform, seen): (usize, &Seen)| {
        Some((
            platform,
            seen.devices
                .iter()
                .position(|device| device.handle == handle)?,
        ))
    };
    machine.iter().enumerate().find_map(within)
}

/// Makes the quick calls, and returns the slow ones.
pub fn prepare(session: &Session, machine: &[Seen]) -> Vec<ContextCall> {
    let Session { api, channel } = session;
    let listed = machine
        .iter()
        .take_while(|platform| platform.handle != 0)
        .count();
    if listed == 0 {
        return Vec::new();
    }
    // The platform to blame for a fault, until a call shows which one answers.
    let presumed = std::env::var("OCL_ICD_DEFAULT_PLATFORM")
        .ok()
        .and_then(|number| number.parse().ok())
        .unwrap_or(0);
    let presumed = Some(presumed).filter(|platform| *platform < listed);

    let name = channel.guard(site("clGetPlatformInfo", NULL_NAME, presumed), || {
        api.info_text(Subject::Platform(0), PLATFORM_NAME)
    });
    let returned = name.clone().map(|name| name.map(drop));
    channel.send(Event::Null(
        0,
        NullCall {
            platform_name: name.and_then(Result::ok),
            ..row(NULL_NAME, returned)
        },
    ));

    let devices = channel.guard(site("clGetDeviceIDs", NULL_DEVICES, presumed), || {
        api.devices(0, ALL_TYPES)
    });
    let first = devices
        .as_ref()
        .and_then(|devices| locate(machine, *devices.as_ref().ok()?.0.first()?));
    let mut listing = row(NULL_DEVICES, devices.map(|devices| devices.map(drop)));
    let mut default = first.map(|(platform, _)| platform);
    if listing.code == Some(DEVICE_NOT_FOUND) {
        match (0..listed)
            .filter(|platform| machine[*platform].is_empty)
            .collect::<Vec<_>>()[..]
        {
            [only] => default = Some(only),
            [] => listing.problem = Some("error: 0 devices, no matching platform!".into()),
            _ => listing.problem = Some("error: 0 devices, multiple matching platforms!".into()),
        }
    } else if listing.code == Some(0) && default.is_none() {
        listing.problem = Some("error: the device belongs to no listed platform".into());
    }
    let code = listing.code;
    channel.send(Event::Null(
        1,
        default
            .into_iter()
            .fold(listing, |row, platform| answered_by(row, machine, platform)),
    ));

    let mut calls = Vec::new();
    let mut defer = |row, label: &str, platform, way| {
        calls.push(ContextCall {
            row,
            label: label.into(),
            platform,
            way,
        })
    };
    match first {
        Some((platform, device)) => defer(2, NULL_DEFAULT, Some(platform), Way::Device(device)),
        None => {
            let code = code.map(|code| {
                if code == DEVICE_NOT_FOUND {
                    code
                } else {
                    INVALID_PLATFORM
                }
            });
            channel.send(Event::Null(2, row(NULL_DEFAULT, code.map(Err))));
        }
    }
    if listed > 1 || default.is_none() {
        match (0..listed)
            .find(|platform| Some(*platform) != default && !machine[*platform].devices.is_empty())
        {
            Some(platform) => defer(3, NULL_OTHER, Some(platform), Way::Device(0)),
            None => {
                let problem = Some("error: no devices in non-default platforms".into());
                channel.send(Event::Null(
                    3,
                    NullCall {
                        call: NULL_OTHER.into(),
                        problem,
                        ..NullCall::default()
                    },
                ));
            }
        }
    }
    for (row, (name, kind)) in (4..).zip(NULL_CONTEXT_TYPES) {
        defer(
            row,
            &null_context_of_type(name),
            default.or(presumed),
            Way::OfType(kind),
        );
    }
    calls
}

impl ContextCall {
    pub fn device(&self) -> Option<(usize, usize)> {
        match self.way {
            Way::Device(device) => Some((self.platform?, device)),
            Way::OfType(_) => None,
        }
    }

    /// Returns whether the result is an ordinary one, and the context.
    pub fn make(&self, session: &Session, machine: &[Seen], held: &Held) -> (bool, Option<Handle>) {
        let Session { api, channel } = session;
        let function = if self.device().is_some() {
            "clCreateContext"
        } else {
            "clCreateContextFromType"
        };
        let site = site(function, &self.label, self.platform);
        let made = channel.guard(site.clone(), || match (self.way, self.platform) {
            (Way::Device(device), Some(platform)) => Ok((
                api.context(&[], machine[platform].devices[device].handle)?,
                Vec::new(),
            )),
            (Way::OfType(kind), _) => {
                let context = api.context_of_type(&[], kind)?;
                Ok((context, api.context_devices(context)?))
            }
            (Way::Device(_), None) => Err(INVALID_PLATFORM),
        });
        let mut result = row(
            &self.label,
            made.as_ref()
                .map(|made| made.as_ref().map(drop).map_err(|code| *code)),
        );
        let context = made.and_then(Result::ok).map(|(context, devices)| {
            held.keep(&site, "clReleaseContext", context);
            let places: Vec<_> = devices
                .into_iter()
                .filter_map(|device| locate(machine, device))
                .collect();
            let name = |&(platform, device): &(usize, usize)| {
                machine[platform].devices[device]
                    .answers
                    .verbatim("CL_DEVICE_NAME")
            };
            result.device_names = places
                .iter()
                .map(|place| name(place).unwrap_or_default().to_owned())
                .collect();
            let error = places.iter().find_map(|&(platform, device)| {
                machine[platform].devices[device]
                    .answers
                    .errors
                    .get("CL_DEVICE_NAME")
            });
            result.problem = error.map(|code| {
                format!("checkNullCtxFromType:4228: get CL_DEVICE_NAME : error {code}")
            });
            if let Some(platform) = places
                .first()
                .map(|(platform, _)| *platform)
                .or(self.platform)
            {
                result = answered_by(std::mem::take(&mut result), machine, platform);
            }
            context
        });
        let is_ordinary = matches!(
            result.code,
            None | Some(0 | DEVICE_NOT_FOUND | INVALID_DEVICE_TYPE | INVALID_PLATFORM)
        );
        channel.send(Event::Null(self.row, result));
        (is_ordinary, context)
    }
}
