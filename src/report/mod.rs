//! The `Report`, in which everything meets, and its JSON, which is the snapshot format.
//!
//! It is plain data, with no I/O and no call to a driver. It tells apart a value, a query that
//! failed and one of which nothing is known. A snapshot that a release wrote must open in every
//! later one, so a field is never renamed in the JSON, and a new one has a default. The comments on
//! the stored types are also the descriptions in the schema.

mod answers;
mod callee;
mod health;
pub mod host;
mod image_formats;
pub mod null_call;
mod outcome;
pub mod pasted_host;
mod pci;
pub mod privacy;
mod reason;
mod value;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::opencl::queries::*;
use crate::opencl::{self, Query, Scope};

pub use answers::{Answer, Answers, Step};
pub use callee::Callee;
pub use health::Health;
pub use image_formats::{FormatsAnswer, ImageFormats};
pub use null_call::NullCall;
pub use outcome::{
    Driver, DriverCall, DriverOutcome, Ending, Fault, KernelTest, PlatformListing, Setting, Stage,
    Trial,
};
pub use pci::PciAddress;
pub use reason::{Remark, Unanswered};
pub use value::{NameVersion, QueueFamily, Value};

/// The version of the snapshot format.
pub const FORMAT: u64 = 1;

/// For leaving a field out of the JSON.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What OpenCL a machine has. Only `format` and `platforms` are required.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "clscope snapshot")]
pub struct Report {
    /// Version of this format.
    pub format: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Source,
    /// In the order that programs see them.
    pub platforms: Vec<Platform>,
    /// What `clGetPlatformIDs` returned, where it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platforms_error: Option<i32>,
    /// What happens in calls that name no platform.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub null_platform: Vec<NullCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loader: Option<Loader>,
    /// Each registered driver, and what became of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drivers: Vec<Driver>,
    /// Calls from which a driver did not return.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// What drivers printed, or the lines of a paste that report trouble. Of those, the ones
    /// before the last sign of progress are what the program went on from. The reader puts them
    /// there, and any later addition goes to the end.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<host::Host>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pasted_host: pasted_host::PastedHost,
    /// What the loader listed under other settings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trials: Vec<Trial>,
}

/// Where a report came from, and how far it can be trusted to be whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Source {
    /// The release of clscope that asked the drivers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clscope: Option<String>,
    /// The tool whose pasted output this was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<String>,
    /// The system whose paths and file names the pasted text holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub system: Option<host::System>,
    /// Part of the text is missing.
    #[serde(skip_serializing_if = "is_default")]
    pub cut: bool,
    /// Why the tool itself shows only a part of the machine. `cut` is then set too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
    /// The query of the last platform or device within whose value the text may have been cut off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_in: Option<String>,
    /// The number of platforms claimed, where it is not the number listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform_count: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// What a tool shows, where that is not every OpenCL device.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// Those that the program chose, or got to.
    ChosenDevices,
    /// Those that SYCL can use.
    SyclsChoice,
    /// The GPUs of ROCm's lower layer, which OpenCL may or may not offer.
    RocmAgents,
    /// None: the text has a program's messages, without its list of OpenCL's devices.
    OnlyMessages,
}

/// One driver's set of devices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Platform {
    #[serde(flatten)]
    pub answers: Answers,
    /// `null` where the source does not say.
    pub devices: Option<Vec<Device>>,
    /// The number of devices claimed, where it is not the number listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_count: Option<u64>,
    /// What `clGetDeviceIDs` returned, where it failed for another reason than having no device.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub devices_error: Option<i32>,
    /// AMD's compile-only targets, where they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offline_devices: Option<Vec<Device>>,
    /// The platform's zero-based number, where a paste leaves out earlier ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
    /// The driver's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
}

/// A GPU, a processor or an accelerator, as one platform offers it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Device {
    #[serde(flatten)]
    pub answers: Answers,
    /// The compiler's output, where the test kernel did not build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_log: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel_test: Option<KernelTest>,
    /// What the pasted program said of the device, such as why it skipped it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub remarks: Vec<Remark>,
    /// Absent where they were not asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_formats: Option<ImageFormats>,
}

/// The library through which programs reach drivers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Loader {
    #[serde(flatten)]
    pub answers: Answers,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Why it could not be opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The newest OpenCL version whose functions it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detected_version: Option<String>,
}

/// A device, with its platform and the numbers by which the user knows it, as in `1:0`.
#[derive(Clone, Copy)]
pub struct NumberedDevice<'a> {
    pub platform_number: usize,
    pub device_number: usize,
    pub platform: &'a Platform,
    pub device: &'a Device,
}

/// The value within which a paste may be cut off.
#[derive(Clone, Copy)]
pub struct Cut {
    pub query: &'static Query,
    /// An index, as is the next.
    pub platform: usize,
    /// `None` if the value is the platform's own.
    pub device: Option<usize>,
}

impl Cut {
    /// The answers among which it lies.
    pub fn answers(self, report: &Report) -> Option<&Answers> {
        let platform = report.platforms.get(self.platform)?;
        match self.device {
            Some(index) => Some(&platform.devices().get(index)?.answers),
            None => Some(&platform.answers),
        }
    }

    pub fn answers_mut(self, report: &mut Report) -> Option<&mut Answers> {
        let platform = report.platforms.get_mut(self.platform)?;
        match self.device {
            Some(index) => Some(&mut platform.devices.as_mut()?.get_mut(index)?.answers),
            None => Some(&mut platform.answers),
        }
    }
}

impl Default for Report {
    fn default() -> Report {
        Report {
            format: FORMAT,
            source: Source::default(),
            platforms: Vec::new(),
            platforms_error: None,
            null_platform: Vec::new(),
            loader: None,
            drivers: Vec::new(),
            faults: Vec::new(),
            log: Vec::new(),
            host: None,
            pasted_host: pasted_host::PastedHost::default(),
            trials: Vec::new(),
        }
    }
}

impl Report {
    /// What stands for the dialect of a text that lists no device.
    pub const LOG_DIALECT: &str = "log";

    /// For a text that holds messages and no listing. Like one that is cut off, it does not say
    /// what is absent.
    pub fn of_log() -> Report {
        let source = Source {
            dialect: Some(Report::LOG_DIALECT.into()),
            cut: true,
            ..Source::default()
        };
        Report {
            source,
            ..Report::default()
        }
    }

    pub fn is_log(&self) -> bool {
        self.source.dialect.as_deref() == Some(Report::LOG_DIALECT)
    }

    /// Whether a listing has lost a part that its tool printed.
    pub fn is_cut_off(&self) -> bool {
        self.source.cut && self.source.extent.is_none() && !self.is_log()
    }

    /// Where the text stops, if that may be within a value.
    pub fn cut(&self) -> Option<Cut> {
        let query = opencl::query(self.source.ends_in.as_deref()?)?;
        let platforms = &self.platforms;
        let (platform, device) = match query.scope {
            Scope::Platform => (platforms.len().checked_sub(1)?, None),
            Scope::Device => {
                let index = platforms.iter().rposition(|it| !it.devices().is_empty())?;
                (index, Some(platforms[index].devices().len() - 1))
            }
            Scope::Loader => return None,
        };
        Some(Cut {
            query,
            platform,
            device,
        })
    }

    /// Why its list of devices is not OpenCL's whole list, in words for the user.
    pub fn caveat(&self) -> Option<&'static str> {
        match self.source.extent {
            Some(Extent::ChosenDevices) => {
                Some("the program names only the devices that it chose; there may be others")
            }
            Some(Extent::SyclsChoice) => Some(
                "sycl-ls leaves out NVIDIA's and AMD's OpenCL platforms, and those with no device",
            ),
            Some(Extent::RocmAgents) => Some(
                "rocminfo lists the GPUs that ROCm has; it does not tell whether OpenCL offers them",
            ),
            Some(Extent::OnlyMessages) => Some("the text does not list OpenCL's devices"),
            None => self
                .is_cut_off()
                .then_some("the report is cut off; what it lacks is unknown"),
        }
    }

    /// Each platform with the number by which the user knows it.
    pub fn numbered_platforms(&self) -> impl Iterator<Item = (usize, &Platform)> {
        self.platforms
            .iter()
            .enumerate()
            .map(|(index, platform)| (platform.number.unwrap_or(index), platform))
    }

    /// The devices of all platforms, in order.
    pub fn devices(&self) -> impl Iterator<Item = NumberedDevice<'_>> {
        self.numbered_platforms()
            .flat_map(|(platform_number, platform)| {
                let devices = platform.devices().iter().enumerate();
                devices.map(move |(device_number, device)| NumberedDevice {
                    platform_number,
                    device_number,
                    platform,
                    device,
                })
            })
    }

    /// The answers of every platform and device, and of the loader.
    pub fn answers_mut(&mut self) -> impl Iterator<Item = &mut Answers> {
        let mut all = Vec::new();
        for platform in &mut self.platforms {
            all.push(&mut platform.answers);
            let online = platform.devices.iter_mut().flatten();
            let offline = platform.offline_devices.iter_mut().flatten();
            all.extend(online.chain(offline).map(|device| &mut device.answers));
        }
        if let Some(loader) = &mut self.loader {
            all.push(&mut loader.answers);
        }
        all.into_iter()
    }

    /// Why the loader could not be opened.
    pub fn loader_error(&self) -> Option<&str> {
        self.loader.as_ref()?.error.as_deref()
    }

    /// Whether a device that is not listed is known to be absent.
    pub fn lists_every_device(&self) -> bool {
        !self.source.cut
            && self
                .platforms
                .iter()
                .all(|platform| platform.devices.is_some())
    }

    /// The names alone, as a trial records them.
    pub fn listing(&self) -> Vec<PlatformListing> {
        self.platforms.iter().map(Platform::listing).collect()
    }

    /// A platform with devices that the driver gave alone, and the loader does not.
    pub fn seen_only_alone<'a>(&self, driver: &'a Driver) -> Option<&'a PlatformListing> {
        // After a fault, the loader's list is short for that reason.
        if !self.faults.is_empty() {
            return None;
        }
        let together = self.listing();
        let mut alone = driver.platforms_alone.iter();
        alone.find(|listing| !listing.devices.is_empty() && !together.contains(listing))
    }
}

impl Platform {
    /// The devices that are known.
    pub fn devices(&self) -> &[Device] {
        self.devices.as_deref().unwrap_or_default()
    }

    /// Its name, and those of its devices.
    pub fn listing(&self) -> PlatformListing {
        let devices = self.devices().iter();
        PlatformListing {
            platform: self.title().to_owned(),
            devices: devices.map(|device| device.title().to_owned()).collect(),
        }
    }

    /// Whether it is known to have no device.
    pub fn is_empty(&self) -> bool {
        self.devices.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn name(&self) -> Option<&str> {
        self.answers.text(CL_PLATFORM_NAME)
    }

    /// The name, or the best that a paste offers in its place.
    pub fn title(&self) -> &str {
        self.name()
            .or(self.answers.text(CL_PLATFORM_VENDOR))
            .unwrap_or("unnamed platform")
    }
}

impl Device {
    pub fn name(&self) -> Option<&str> {
        self.answers.text(CL_DEVICE_NAME)
    }

    /// The name, or words in its place.
    pub fn title(&self) -> &str {
        self.name().unwrap_or("unnamed device")
    }

    /// The title, with the product name where the driver gives only the chip's.
    pub fn full_title(&self) -> String {
        let title = self.title();
        match self.answers.text(CL_DEVICE_BOARD_NAME_AMD) {
            Some(board) if !board.is_empty() && board != title => format!("{board} ({title})"),
            _ => title.to_owned(),
        }
    }
}

impl NumberedDevice<'_> {
    /// `1:0 Quadro K620 and 2 more`, where there are others.
    pub fn label_with(&self, others: usize) -> String {
        match others {
            0 => self.label(),
            _ => format!("{} and {others} more", self.label()),
        }
    }

    /// `1:0 Quadro K620`
    pub fn label(&self) -> String {
        format!("{} {}", self.numbers(), self.device.title())
    }

    /// `1:0`
    pub fn numbers(&self) -> String {
        format!("{}:{}", self.platform_number, self.device_number)
    }
}

impl std::ops::Deref for NumberedDevice<'_> {
    type Target = Device;

    fn deref(&self) -> &Device {
        self.device
    }
}
