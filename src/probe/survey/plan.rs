//! How much a survey asks.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::event::SentQuery;
use crate::opencl::Query;
use crate::opencl::queries::{CL_DEVICE_NAME, CL_PLATFORM_ICD_SUFFIX_KHR, CL_PLATFORM_NAME};

/// The default asks every query of every platform and device, and makes no context.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Only these, and what their gates need. `None` is all.
    pub queries: Option<Vec<SentQuery>>,
    /// Also ask the queries that a platform or device does not advertise.
    pub ignore_gates: bool,
    /// Only these devices. Empty is all.
    pub devices: Vec<DeviceIndex>,
    pub contexts: Contexts,
    /// Build the test kernel on each device.
    pub build_kernel: bool,
    /// Also run it, and check its result.
    pub run_kernel: bool,
    /// Make the calls of clinfo's NULL-platform section.
    pub null_calls: bool,
    /// Survey the NULL platform as one more platform.
    pub null_as_platform: bool,
    /// Also list AMD's compile-only devices.
    pub offline_devices: bool,
    /// Also list each device's image formats, which takes a context.
    pub image_formats: bool,
    /// Let drivers clean up at exit, and watch them do it.
    pub unload: bool,
    /// Keep the worker until it has this age, to give drivers' own threads time to crash.
    pub linger: Duration,
}

/// Which contexts a survey makes, beside those that the rest of its plan needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Contexts {
    #[default]
    NoOthers,
    /// One for each device, which its kernel shares. A GPU's context can take longer than all else
    /// together. So `clCreateContextFromType` is called too, but for a type that the platform lacks.
    OnePerDevice,
    /// In both ways that programs do: for each device, and by type for all on each platform.
    BothWays,
}

/// A device by its place in the listing, as in `1:0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeviceIndex {
    pub platform: usize,
    pub device: usize,
}

impl Plan {
    /// Asks what `clinfo -l` prints.
    pub fn names_only() -> Plan {
        Plan::names_and([])
    }

    /// Makes every kind of call, to find the drivers that would kill a program.
    pub fn every_call() -> Plan {
        Plan {
            contexts: Contexts::OnePerDevice,
            build_kernel: true,
            run_kernel: true,
            unload: true,
            ..Plan::default()
        }
    }

    /// Asks for the names, and these queries as well.
    pub fn names_and(queries: impl IntoIterator<Item = &'static Query>) -> Plan {
        let names = [
            CL_PLATFORM_NAME.query(),
            CL_PLATFORM_ICD_SUFFIX_KHR.query(),
            CL_DEVICE_NAME.query(),
        ];
        Plan::of(names.into_iter().chain(queries))
    }

    /// Asks only these queries.
    pub fn of(queries: impl IntoIterator<Item = &'static Query>) -> Plan {
        Plan {
            queries: Some(queries.into_iter().map(SentQuery).collect()),
            ..Plan::default()
        }
    }

    /// The same, less what has a meaning only through a loader: the NULL platform, and the numbers
    /// of platforms.
    pub fn without_loader(&self) -> Plan {
        Plan {
            null_calls: false,
            null_as_platform: false,
            devices: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether the query is among those chosen. Its gate may still be closed.
    pub fn includes(&self, query: &Query) -> bool {
        match &self.queries {
            Some(chosen) => chosen.iter().any(|chosen| chosen.0 == query),
            None => true,
        }
    }

    pub fn selects(&self, device: DeviceIndex) -> bool {
        self.devices.is_empty() || self.devices.contains(&device)
    }
}
