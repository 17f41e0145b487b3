//! What a survey's worker reports.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::DeviceIndex;
use crate::opencl::images::ImageUse;
use crate::opencl::{self, Query};
use crate::probe::driver::{Code, Count};
use crate::report::{Answer, DriverOutcome, FormatsAnswer, KernelTest, NullCall};

/// One piece of a report. Platforms and devices are known by their place in the listing.
#[derive(Serialize, Deserialize)]
pub enum Event {
    LoaderOpened {
        path: Option<String>,
        version: String,
    },
    /// With the dynamic linker's message.
    LoaderNotOpened(String),
    /// Why the one driver that was to be surveyed cannot be.
    DriverNotOpened(DriverOutcome),
    /// Why that driver does not load when every function is bound at once.
    UnresolvedSymbol(String),
    Platforms(Result<Count, Code>),
    /// The file that a platform came from.
    Library {
        platform: usize,
        path: String,
    },
    /// What became of a registered library, and the platforms that came of it.
    Driver {
        /// Among the registered libraries.
        index: usize,
        outcome: DriverOutcome,
        platforms: Vec<usize>,
    },
    Devices {
        platform: usize,
        count: Result<Count, Code>,
    },
    OfflineDevices {
        platform: usize,
        count: Count,
    },
    Answer(Target, SentQuery, Answer),
    BuildLog(DeviceIndex, String),
    KernelTest(DeviceIndex, KernelTest),
    /// The lists that are going to be asked for, so that those that a fault costs are known.
    ImageFormatsDue(DeviceIndex, Vec<ImageUse>),
    ImageFormats(DeviceIndex, ImageUse, FormatsAnswer),
    NullCall(NullRow, NullCall),
}

/// Whose answer it is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Target {
    Loader,
    Platform(usize),
    Device(DeviceIndex),
    OfflineDevice(DeviceIndex),
}

/// The rows of the NULL-platform section, in the order in which they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum NullRow {
    PlatformName,
    Devices,
    DefaultContext,
    OtherContext,
    /// By its index in `NULL_CONTEXT_TYPES`.
    ContextOfType(usize),
}

/// A query that travels between clscope and a worker, by its name.
#[derive(Clone, Copy, Debug)]
pub struct SentQuery(pub &'static Query);

impl Serialize for SentQuery {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name)
    }
}

impl<'de> Deserialize<'de> for SentQuery {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<SentQuery, D::Error> {
        let name = String::deserialize(deserializer)?;
        match opencl::query(&name) {
            Some(query) => Ok(SentQuery(query)),
            None => Err(D::Error::custom(format!("no query is named {name}"))),
        }
    }
}
