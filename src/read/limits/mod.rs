//! How much a report may hold, so that reading, printing or comparing one stays within 300 MB.
//!
//! Its bytes do not tell: the 14 of `Device Name B` become a kilobyte of memory. So platforms,
//! devices and values are counted too, in the same way whatever they were read from. A real machine
//! is far below each limit.

mod json;

use anyhow::{Result, ensure};

pub use json::check_json;

use crate::opencl::queries::{CL_DEVICE_EXTENSIONS, CL_PLATFORM_EXTENSIONS};
use crate::report::pasted_host::PastedHost;
use crate::report::{
    Answers, Device, FormatsAnswer, ImageFormats, NullCall, Platform, Report, Value,
};

/// The largest input that is read.
pub const MAX_BYTES: usize = 16 << 20;

pub const MAX_PLATFORMS: usize = 4096;
/// On all platforms together.
pub const MAX_DEVICES: usize = 8192;
/// A device has 300 to 700.
const MAX_VALUES: usize = 600_000;
/// With what it shows, a line of a log takes about this much room.
const VALUES_IN_LOGGED_LINE: usize = 4;
/// GPUs, files and libraries that other tools in a paste show.
pub const MAX_HOST_FACTS: usize = 1024;

/// How much a report holds.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    platforms: usize,
    devices: usize,
    values: usize,
    host_facts: usize,
}

impl Tally {
    pub fn of(report: &Report) -> Tally {
        let mut tally = Tally::default();
        for platform in &report.platforms {
            tally.add_platform(platform);
            let offline = platform.offline_devices.iter().flatten();
            for device in platform.devices().iter().chain(offline) {
                tally.add_device(device);
            }
        }
        for call in &report.null_platform {
            tally.add_null_call(call);
        }
        if let Some(loader) = &report.loader {
            tally.add_answers(&loader.answers);
        }
        tally.values += report.log.len() * VALUES_IN_LOGGED_LINE;
        tally.host_facts = facts_in(&report.pasted_host);
        tally
    }

    /// Counts a platform, without its devices.
    pub fn add_platform(&mut self, platform: &Platform) {
        self.platforms += 1;
        self.add_answers(&platform.answers);
    }

    pub fn add_device(&mut self, device: &Device) {
        self.devices += 1;
        self.add_answers(&device.answers);
        self.values += device.build_log.as_deref().map_or(0, values_in_text);
        for remark in &device.remarks {
            self.values += values_in_text(&remark.to_string());
        }
        for (_, answer) in device.image_formats.iter().flat_map(ImageFormats::answers) {
            self.values += values_in_formats(answer);
        }
    }

    fn add_null_call(&mut self, call: &NullCall) {
        /// The label and the result take about this much room.
        const VALUES_IN_CALL: usize = 4;
        let texts = [&call.platform_name, &call.platform_suffix, &call.problem];
        let texts = texts.into_iter().flatten().chain(&call.device_names);
        self.values += VALUES_IN_CALL + texts.map(|text| values_in_text(text)).sum::<usize>();
    }

    fn add_answers(&mut self, answers: &Answers) {
        self.values += answers.errors.len() + answers.unanswered.len() + answers.rounded.len();
        self.values += answers.properties.values().map(values_in).sum::<usize>();
        // These two texts are lists, and are compared name by name.
        for query in [CL_DEVICE_EXTENSIONS, CL_PLATFORM_EXTENSIONS] {
            let names = answers.text(query).unwrap_or_default();
            self.values += names.split_whitespace().count();
        }
    }

    pub fn is_beyond_limits(&self) -> bool {
        self.check().is_err()
    }

    /// The error is worded to follow the file's name.
    pub fn check(&self) -> Result<()> {
        at_most(self.platforms, MAX_PLATFORMS, "platforms")?;
        at_most(self.devices, MAX_DEVICES, "devices")?;
        at_most(self.host_facts, MAX_HOST_FACTS, "facts about the host")?;
        at_most(self.values, MAX_VALUES, "values")
    }
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    ensure!(
        count <= limit,
        "it holds more than the {limit} {what} that a report may have"
    );
    Ok(())
}

fn facts_in(host: &PastedHost) -> usize {
    let linked = host.linkages.iter().map(|one| 1 + one.missing.len());
    let registrations = host.opened_registrations().iter();
    let opened = registrations.map(|one| 1 + one.missing.len());
    host.gpus.len()
        + host.icd_files.len()
        + host.cached_libraries.len()
        + host.denied_nodes().len()
        + linked.chain(opened).sum::<usize>()
}

/// Each item of a list counts.
fn values_in(value: &Value) -> usize {
    let in_items = match value {
        Value::Bool(_) | Value::Number(_) => 0,
        Value::Text(text) => return values_in_text(text),
        Value::Other(json) => return values_in_text(json.as_str()),
        Value::Numbers(numbers) => numbers.len(),
        Value::Texts(texts) => texts.iter().map(|text| values_in_text(text)).sum(),
        Value::NameVersions(items) => items.iter().map(|item| values_in_text(&item.name)).sum(),
        Value::QueueFamilies(items) => items.iter().map(|item| values_in_text(&item.name)).sum(),
    };
    1 + in_items
}

/// A list counts for each type of image and access that shares it, so its formats count for little.
fn values_in_formats(answer: &FormatsAnswer) -> usize {
    const FORMATS_IN_VALUE: usize = 4;
    match answer {
        FormatsAnswer::Formats(formats) => 1 + formats.len() / FORMATS_IN_VALUE,
        FormatsAnswer::Unanswered(reason) => values_in_text(reason),
        FormatsAnswer::Error(_) | FormatsAnswer::ContextError(_) => 1,
    }
}

/// A long text counts as several values. So does each character that ends a line, or that becomes
/// six when it is escaped for a terminal or a page.
fn values_in_text(text: &str) -> usize {
    const BYTES_IN_VALUE: usize = 64;
    let is_costly = |character: &char| character.is_control() || "<>&\"'".contains(*character);
    1 + text.len() / BYTES_IN_VALUE + text.chars().filter(is_costly).count()
}
