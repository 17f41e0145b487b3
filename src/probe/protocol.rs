//! What clscope asks of a worker, and the events that the worker streams back, one JSON value a line.

use serde::{Deserialize, Serialize};

use crate::opencl::Query;
use crate::opencl::queries::*;
use crate::report::{Answer, DriverCall, DriverOutcome, KernelTest, NullCall, Stage};

/// How much to ask. The default lists platforms and devices and makes no context.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Only these, and what their gates need. `None` is all.
    pub queries: Option<Vec<String>>,
    pub ignore_gates: bool,
    /// Only these devices. Empty is all.
    pub devices: Vec<(usize, usize)>,
    pub build_kernel: bool,
    pub run_kernel: bool,
    pub null_calls: bool,
    pub null_as_platform: bool,
    pub offline_devices: bool,
    /// Let drivers clean up at exit, and watch them do it.
    pub unload: bool,
}

impl Plan {
    pub fn names_only() -> Plan {
        Plan::of(&[
            CL_PLATFORM_NAME.query(),
            CL_PLATFORM_ICD_SUFFIX_KHR.query(),
            CL_DEVICE_NAME.query(),
        ])
    }

    pub fn of(queries: &[&Query]) -> Plan {
        Plan {
            queries: Some(queries.iter().map(|query| query.name.to_owned()).collect()),
            ..Plan::default()
        }
    }

    pub fn selects(&self, platform: usize, device: usize) -> bool {
        self.devices.is_empty() || self.devices.contains(&(platform, device))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Entry {
    /// The first of these that opens, with the libraries registered for it.
    Loader {
        names: Vec<String>,
        drivers: Vec<String>,
    },
    Driver(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub entry: Entry,
    pub plan: Plan,
    pub serial: bool,
    /// Calls from which an earlier worker did not return.
    pub fatal: Vec<DriverCall>,
    pub abandoned_platforms: Vec<usize>,
}

impl Request {
    pub fn forbids(&self, site: &DriverCall) -> bool {
        let makes_context = |site: &DriverCall| site.function.starts_with("clCreateContext");
        let would_repeat = |fatal: &DriverCall| {
            site.stage == Stage::NullPlatform
                && makes_context(site)
                && makes_context(fatal)
                && fatal.platform == site.platform
        };
        site.platform
            .is_some_and(|platform| self.abandoned_platforms.contains(&platform))
            || self
                .fatal
                .iter()
                .any(|fatal| fatal == site || would_repeat(fatal))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Loader,
    Platform(usize),
    Device(usize, usize),
    OfflineDevice(usize, usize),
}

/// How many platforms or devices there are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Count {
    pub listed: usize,
    pub claimed: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// A call is about to be made. Ids are unique within a worker.
    Enter(u64, DriverCall),
    Leave(u64),
    SideBySide,
    Opened {
        path: Option<String>,
        version: Option<String>,
    },
    NotOpened(DriverOutcome),
    /// Why the driver does not load when every function is bound at once.
    Unresolved(String),
    Platforms(Result<Count, i32>),
    Library {
        platform: usize,
        path: String,
    },
    /// A registered library, by index, and the platforms that came of it.
    Driver {
        index: usize,
        outcome: DriverOutcome,
        platforms: Vec<usize>,
    },
    Devices {
        platform: usize,
        offline: bool,
        count: Result<Count, i32>,
    },
    Answer(Target, String, Answer),
    BuildLog(Target, String),
    KernelTest(Target, KernelTest),
    Null(usize, NullCall),
    Done,
}

impl Event {
    pub fn line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("events are plain data");
        line.push(b'\n');
        line
    }
}
