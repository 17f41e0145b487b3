//! Asks every platform and device its queries, one call at a time.

use std::collections::HashSet;

use super::api::Subject;
use super::{Handle, Session, decode};
use crate::opencl::errors::DEVICE_NOT_FOUND;
use crate::opencl::names::ALL_TYPES;
use crate::opencl::{DEVICE_QUERIES, KERNEL_MULTIPLE, Kind, PLATFORM_QUERIES, Query, gate, query};
use crate::probe::protocol::{Count, Event, Plan, Target};
use crate::report::{Answers, DriverCall, Stage};

pub const CONTEXT_PLATFORM: usize = 0x1084;
const CONTEXT_OFFLINE_DEVICES_AMD: usize = 0x403F;

/// Other queries crash AMD's driver on an offline device.
const OFFLINE_QUERIES: [&str; 6] = [
    "CL_DEVICE_NAME",
    "CL_DEVICE_TYPE",
    "CL_DEVICE_EXTENSIONS",
    "CL_DEVICE_GFXIP_MAJOR_AMD",
    "CL_DEVICE_GFXIP_MINOR_AMD",
    "CL_DEVICE_MAX_WORK_GROUP_SIZE",
];

pub struct Seen {
    pub handle: Handle,
    pub answers: Answers,
    pub devices: Vec<Seen>,
    /// The platform said that it has no device.
    pub is_empty: bool,
}

pub fn survey(session: &Session, platforms: &[Handle]) -> Vec<Seen> {
    let plan = &session.channel.request.plan;
    let wanted = wanted_queries(plan);
    let null = (plan.null_as_platform && !platforms.is_empty()).then_some(&0);
    let surveyor = Surveyor {
        session,
        plan,
        wanted,
    };
    platforms
        .iter()
        .chain(null)
        .enumerate()
        .map(|(index, handle)| surveyor.platform(index, *handle))
        .collect()
}

fn wanted_queries(plan: &Plan) -> Option<HashSet<&str>> {
    let named = plan.queries.as_ref()?.iter().filter_map(|name| query(name));
    Some(
        named
            .flat_map(|query| query.gate.inputs().chain([query]))
            .chain(gate::PREREQUISITES)
            .map(|query| query.name)
            .collect(),
    )
}

struct Surveyor<'a> {
    session: &'a Session<'a>,
    plan: &'a Plan,
    wanted: Option<HashSet<&'a str>>,
}

impl Surveyor<'_> {
    fn platform(&self, index: usize, handle: Handle) -> Seen {
        let Session { api, channel } = self.session;
        let answers = self.ask_all(
            Target::Platform(index),
            Subject::Platform(handle),
            PLATFORM_QUERIES,
            None,
        );
        let site = DriverCall {
            function: "clGetDeviceIDs".into(),
            platform: Some(index),
            stage: Stage::Listing,
            ..DriverCall::default()
        };
        let listed = channel.guard(site, || match api.devices(handle, ALL_TYPES) {
            Err(DEVICE_NOT_FOUND) => Ok((
                Vec::new(),
                Count {
                    listed: 0,
                    claimed: 0,
                },
            )),
            other => other,
        });
        let is_empty = matches!(listed, Some(Ok((_, Count { claimed: 0, .. }))));
        let device = |(number, handle): (usize, Handle)| {
            let queries = if self.plan.selects(index, number) {
                DEVICE_QUERIES
            } else {
                &[]
            };
            let answers = self.ask_all(
                Target::Device(index, number),
                Subject::Device(handle),
                queries,
                Some(&answers),
            );
            Seen {
                handle,
                answers,
                devices: Vec::new(),
                is_empty: false,
            }
        };
        let devices = self
            .announce(index, false, listed)
            .into_iter()
            .enumerate()
            .map(device)
            .collect();
        if self.plan.offline_devices && answers.has_extension("cl_amd_offline_devices") {
            self.offline_devices(index, handle, &answers);
        }
        Seen {
            handle,
            answers,
            devices,
            is_empty,
        }
    }

    fn announce(
        &self,
        platform: usize,
        offline: bool,
        listed: Option<Result<(Vec<Handle>, Count), i32>>,
    ) -> Vec<Handle> {
        let Some(listed) = listed else {
            return Vec::new();
        };
        let count = listed
            .as_ref()
            .map(|(_, count)| *count)
            .map_err(|code| *code);
        self.session.channel.send(Event::Devices {
            platform,
            offline,
            count,
        });
        listed.map_or(Vec::new(), |(handles, _)| handles)
    }

    fn offline_devices(&self, index: usize, platform: Handle, answers: &Answers) {
        let Session { api, channel } = self.session;
        let call = "clCreateContextFromType".into();
        let listed = channel.guard(
            DriverCall {
                function: call,
                platform: Some(index),
                stage: Stage::OfflineDevices,
                ..DriverCall::default()
            },
            || {
                let properties = [
                    CONTEXT_PLATFORM,
                    platform,
                    CONTEXT_OFFLINE_DEVICES_AMD,
                    1,
                    0,
                ];
                let devices = api.context_devices(api.context_of_type(&properties, ALL_TYPES)?)?;
                let count = Count {
                    listed: devices.len(),
                    claimed: devices.len() as u32,
                };
                Ok((devices, count))
            },
        );
        for (number, device) in self.announce(index, true, listed).into_iter().enumerate() {
            let mut known = Answers::default();
            for query in OFFLINE_QUERIES.iter().filter_map(|name| query(name)) {
                self.ask(
                    Target::OfflineDevice(index, number),
                    Subject::Device(device),
                    query,
                    &mut known,
                    Some(answers),
                );
            }
        }
    }

    fn ask_all(
        &self,
        target: Target,
        subject: Subject,
        queries: &'static [Query],
        platform: Option<&Answers>,
    ) -> Answers {
        let (first, rest): (Vec<_>, Vec<_>) = queries
            .iter()
            .partition(|query| gate::PREREQUISITES.contains(query));
        let mut answers = Answers::default();
        for query in first.into_iter().chain(rest) {
            self.ask(target, subject, query, &mut answers, platform);
        }
        answers
    }

    fn ask(
        &self,
        target: Target,
        subject: Subject,
        query: &Query,
        known: &mut Answers,
        platform: Option<&Answers>,
    ) {
        // A handle means nothing outside this process, but clinfo prints AMD's peers.
        let has_meaning = !matches!(query.kind, Kind::Handle | Kind::Handles | Kind::Unknown)
            || !query.label.is_empty();
        // clinfo prints the vector widths of OpenCL 1.0 devices too.
        let is_open = || {
            self.plan.ignore_gates
                || query.name.contains("_VECTOR_WIDTH_")
                || query.gate.is_open(known, platform.unwrap_or(known))
        };
        let is_wanted = self
            .wanted
            .as_ref()
            .is_none_or(|wanted| wanted.contains(query.name));
        if !is_wanted || !has_meaning || query.name == KERNEL_MULTIPLE.name || !is_open() {
            return;
        }
        // AMD's driver refuses to give the size of these two.
        let known_size = match query.name {
            "CL_DEVICE_P2P_DEVICES_AMD" => {
                Some(known.number("CL_DEVICE_NUM_P2P_DEVICES_AMD").unwrap_or(0) as usize)
            }
            "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD" => Some(2),
            _ => None,
        };
        let known_size = known_size.map(|count| count.saturating_mul(query.kind.width()));
        let ask = || decode::ask(&self.session.api, subject, query, known_size);
        if let Some(answer) = self.session.channel.guard_query(
            query_site(target, query.name),
            target,
            query.name,
            ask,
        ) {
            known.record(query.name, answer);
        }
    }
}

fn query_site(target: Target, query: &str) -> DriverCall {
    let (call, platform, device, stage) = match target {
        Target::Device(platform, device) => (
            "clGetDeviceInfo",
            Some(platform),
            Some(device),
            Stage::Query,
        ),
        Target::OfflineDevice(platform, device) => (
            "clGetDeviceInfo",
            Some(platform),
            Some(device),
            Stage::OfflineDevices,
        ),
        Target::Platform(platform) => ("clGetPlatformInfo", Some(platform), None, Stage::Query),
        Target::Loader => ("clGetICDLoaderInfoOCLICD", None, None, Stage::Query),
    };
    DriverCall {
        function: call.into(),
        detail: Some(query.into()),
        platform,
        device,
        stage,
    }
}
