//! Lists each platform's devices, and asks every platform and device its queries, one call at a
//! time.

use std::collections::HashSet;

use super::{FoundDevice, FoundPlatform, Inventory, Session, call_to};
use crate::calls::Function;
use crate::opencl::errors::DEVICE_NOT_FOUND;
use crate::opencl::gate::PREREQUISITES;
use crate::opencl::names::ALL_TYPES;
use crate::opencl::queries::*;
use crate::opencl::{KERNEL_MULTIPLE, Kind, Query};
use crate::probe::driver::{self, Code, ContextProperties, Device, InfoTarget, Listed, Platform};
use crate::probe::survey::event::{Event, SentQuery, Target};
use crate::probe::survey::{DeviceIndex, Plan};
use crate::report::{Answer, Answers, Callee, DriverCall, Stage};

/// Other queries crash AMD's driver on an offline device.
const OFFLINE_QUERIES: [&Query; 6] = [
    CL_DEVICE_NAME.query(),
    CL_DEVICE_TYPE.query(),
    CL_DEVICE_EXTENSIONS.query(),
    CL_DEVICE_GFXIP_MAJOR_AMD.query(),
    CL_DEVICE_GFXIP_MINOR_AMD.query(),
    CL_DEVICE_MAX_WORK_GROUP_SIZE.query(),
];

pub fn ask_all(session: Session, platforms: &[Platform]) -> Inventory {
    let asker = Asker {
        session,
        needed: needed_queries(session.plan),
    };
    let mut handles = platforms.to_vec();
    if session.plan.null_as_platform && !platforms.is_empty() {
        handles.push(Platform::NULL);
    }
    let numbered = handles.into_iter().enumerate();
    let platforms = numbered.map(|(index, handle)| asker.platform(index, handle));
    Inventory {
        platforms: platforms.collect(),
    }
}

/// The names of the plan's queries, and of those that their gates read. `None` is all.
fn needed_queries(plan: &Plan) -> Option<HashSet<&'static str>> {
    let mut needed: HashSet<_> = PREREQUISITES.iter().map(|query| query.name).collect();
    if plan.image_formats {
        needed.insert(CL_DEVICE_IMAGE_SUPPORT.name);
    }
    for SentQuery(query) in plan.queries.as_ref()? {
        needed.insert(query.name);
        needed.extend(query.gate.inputs().map(|input| input.name));
    }
    Some(needed)
}

struct Asker<'a> {
    session: Session<'a>,
    needed: Option<HashSet<&'static str>>,
}

/// A platform or a device that is being asked.
struct Respondent<'a> {
    target: Target,
    subject: InfoTarget,
    /// For a device, the answers of its platform.
    platform: Option<&'a Answers>,
}

impl Asker<'_> {
    fn platform(&self, index: usize, handle: Platform) -> FoundPlatform {
        let respondent = Respondent {
            target: Target::Platform(index),
            subject: InfoTarget::Platform(handle),
            platform: None,
        };
        let answers = self.ask(&respondent, prerequisites_first(PLATFORM_QUERIES));

        let mut devices = Vec::new();
        let mut is_empty = false;
        if let Some(listed) = self.list_devices(index, handle) {
            is_empty = listed.count().claimed == 0;
            for (device, handle) in listed.handles.into_iter().enumerate() {
                let platform = index;
                devices.push(self.device(DeviceIndex { platform, device }, handle, &answers));
            }
        }
        if self.session.plan.offline_devices && answers.has_extension("cl_amd_offline_devices") {
            self.offline_devices(index, handle, &answers);
        }
        FoundPlatform {
            handle,
            answers,
            devices,
            is_empty,
        }
    }

    /// `None` where the call fails, or may not be made.
    fn list_devices(&self, platform: usize, handle: Platform) -> Option<Listed<Device>> {
        let Session { api, channel, .. } = self.session;
        let call = DriverCall {
            platform: Some(platform),
            ..call_to(Function::clGetDeviceIDs, Stage::Listing)
        };
        let listed = match channel.guard(call, || api.devices(handle, ALL_TYPES))? {
            Err(DEVICE_NOT_FOUND) => Ok(Listed::exactly(Vec::new())),
            other => other,
        };
        let count = listed.as_ref().map(Listed::count).map_err(|code| *code);
        channel.send(Event::Devices { platform, count });
        listed.ok()
    }

    fn device(&self, index: DeviceIndex, handle: Device, platform: &Answers) -> FoundDevice {
        let respondent = Respondent {
            target: Target::Device(index),
            subject: InfoTarget::Device(handle),
            platform: Some(platform),
        };
        let answers = if self.session.plan.selects(index) {
            self.ask(&respondent, prerequisites_first(DEVICE_QUERIES))
        } else {
            Answers::default()
        };
        FoundDevice { handle, answers }
    }

    /// AMD's compile-only devices show only as the devices of a special context.
    fn offline_devices(&self, platform: usize, handle: Platform, platform_answers: &Answers) {
        let Session { api, channel, .. } = self.session;
        let call = DriverCall {
            platform: Some(platform),
            ..call_to(Function::clCreateContextFromType, Stage::OfflineDevices)
        };
        let list = || -> Result<_, Code> {
            let properties = ContextProperties::OfflineDevices(handle);
            let context = api.context_of_type(properties, ALL_TYPES)?;
            Ok(Listed::exactly(api.context_devices(context)?))
        };
        let Some(Ok(listed)) = channel.guard(call, list) else {
            return;
        };
        let count = listed.count();
        channel.send(Event::OfflineDevices { platform, count });
        for (device, handle) in listed.handles.into_iter().enumerate() {
            let respondent = Respondent {
                target: Target::OfflineDevice(DeviceIndex { platform, device }),
                subject: InfoTarget::Device(handle),
                platform: Some(platform_answers),
            };
            self.ask(&respondent, OFFLINE_QUERIES);
        }
    }

    /// Asks those of the queries that apply, in order, and reports each answer.
    fn ask(
        &self,
        respondent: &Respondent,
        queries: impl IntoIterator<Item = &'static Query>,
    ) -> Answers {
        let Session { api, channel, .. } = self.session;
        let target = respondent.target;
        let mut known = Answers::default();
        for query in queries {
            let platform = respondent.platform.unwrap_or(&known);
            if !self.is_needed(query) || !self.is_open(query, &known, platform) {
                continue;
            }
            let ask = || driver::ask(api, respondent.subject, query, known_size(query, &known));
            let report = |answer: &Answer| Event::Answer(target, SentQuery(query), answer.clone());
            if let Some(answer) = channel.guard_quick(query_call(target, query), ask, report) {
                known.record(query, answer);
            }
        }
        known
    }

    fn is_needed(&self, query: &Query) -> bool {
        // A handle means nothing outside this process. clinfo prints AMD's peers all the same.
        let is_opaque = matches!(query.kind, Kind::Handle | Kind::Handles | Kind::Unknown);
        let is_printed = !query.label.is_empty();
        // The test kernel answers that one.
        if query == KERNEL_MULTIPLE || (is_opaque && !is_printed) {
            return false;
        }
        match &self.needed {
            Some(needed) => needed.contains(query.name),
            None => true,
        }
    }

    fn is_open(&self, query: &Query, known: &Answers, platform: &Answers) -> bool {
        // clinfo prints the vector widths of OpenCL 1.0 devices too.
        let is_vector_width = query.name.contains("_VECTOR_WIDTH_");
        self.session.plan.ignore_gates || is_vector_width || query.gate.is_open(known, platform)
    }
}

/// The table, with the queries that gates read moved to its start.
fn prerequisites_first(table: &'static [Query]) -> Vec<&'static Query> {
    let mut queries: Vec<_> = table.iter().collect();
    queries.sort_by_cached_key(|query| !PREREQUISITES.contains(query));
    queries
}

/// The bytes in the two lists whose size AMD's drivers do not give, or not in full.
fn known_size(query: &Query, known: &Answers) -> Option<usize> {
    /// The total, and the largest block.
    const FREE_MEMORY_FIGURES: usize = 2;
    let items = if query == CL_DEVICE_P2P_DEVICES_AMD {
        known.number(CL_DEVICE_NUM_P2P_DEVICES_AMD).unwrap_or(0) as usize
    } else if query == CL_DEVICE_GLOBAL_FREE_MEMORY_AMD {
        FREE_MEMORY_FIGURES
    } else {
        return None;
    };
    Some(items.saturating_mul(query.kind.width()))
}

fn query_call(target: Target, query: &Query) -> DriverCall {
    let on_device = |index: DeviceIndex, stage| DriverCall {
        platform: Some(index.platform),
        device: Some(index.device),
        ..call_to(Function::clGetDeviceInfo, stage)
    };
    let call = match target {
        Target::Loader => call_to(Callee::LoaderInfo, Stage::Query),
        Target::Platform(index) => DriverCall {
            platform: Some(index),
            ..call_to(Function::clGetPlatformInfo, Stage::Query)
        },
        Target::Device(index) => on_device(index, Stage::Query),
        Target::OfflineDevice(index) => on_device(index, Stage::OfflineDevices),
    };
    DriverCall {
        detail: Some(query.name.into()),
        ..call
    }
}
