//! The order of sections in the human and raw layouts: the platforms, each platform's devices, the
//! calls that name no platform, and the loader.

use std::fmt::{Display, Write};

use super::value::{self, Words};
use super::{Layout, Options, Subject, human, list, null_section};
use crate::layout::clinfo::{self as layout, as_clinfo_spells};
use crate::layout::image_formats::{HUMAN, RAW};
use crate::opencl::queries::*;
use crate::opencl::{Query, Version};
use crate::print::image_formats;
use crate::report::{Device, ImageFormats, Loader, Platform, Report};
use crate::text::escape::terminal;
use crate::text::prefix;

const LOADER_TAG: &str = "[OCLICD/*] ";
const COUNT_LABEL_WIDTH: usize = 48;

pub fn print(report: &Report, options: &Options) -> String {
    let platforms = options.chosen_platforms(report);
    let mut printer = Printer {
        text: String::new(),
        options,
        tag_width: tag_width(&platforms),
    };
    let count = platform_count(report, options);
    printer.count("", Counted::Platforms, count);
    if options.shows_more_than_devices() {
        for (_, platform) in &platforms {
            printer.platform(platform);
        }
    }
    for (number, platform) in platforms {
        if options.list {
            list::write(&mut printer.text, number, platform, options);
        } else {
            printer.devices(number, platform);
        }
    }
    if options.is_whole() && !printer.is_raw() && !report.null_platform.is_empty() {
        null_section::write(&mut printer.text, &report.null_platform);
    }
    if let Some(loader) = options.loader(report) {
        printer.loader(loader, report);
    }
    printer.text
}

/// A paste that was cut keeps the count that it stated.
fn platform_count(report: &Report, options: &Options) -> u64 {
    let listed = report.platforms.len() as u64;
    match report.source.platform_count {
        Some(stated) if report.source.cut => stated,
        _ if options.null_platform => listed.saturating_sub(1),
        _ => listed,
    }
}

/// What stands for the platform in a tag of the raw layout, such as `[POCL/0]`.
fn tag_name(number: usize, platform: &Platform) -> String {
    /// A real suffix has a few letters, and every line repeats it.
    const MAX_BYTES: usize = 32;
    match platform.answers.verbatim(CL_PLATFORM_ICD_SUFFIX_KHR) {
        Some(suffix) => prefix(&terminal(suffix), MAX_BYTES).to_owned(),
        None => format!("P{number}"),
    }
}

/// The width to which all tags are padded. Only the platforms that are printed count.
fn tag_width(platforms: &[(usize, &Platform)]) -> usize {
    let mut longest_name = 0;
    let mut most_devices = 0;
    for &(number, platform) in platforms {
        longest_name = longest_name.max(tag_name(number, platform).len());
        most_devices = most_devices.max(platform.devices().len());
    }
    longest_name + most_devices.to_string().len() + "[/]  ".len()
}

/// What a row gives the number of.
enum Counted {
    Platforms,
    Devices,
    OfflineDevices,
}

struct Printer<'a> {
    text: String,
    options: &'a Options,
    tag_width: usize,
}

impl Printer<'_> {
    fn is_raw(&self) -> bool {
        self.options.layout == Layout::Raw
    }

    /// The padded tag that begins a line. The human layout has none.
    fn tag(&self, name: &str, device: impl Display) -> String {
        if !self.is_raw() {
            return String::new();
        }
        let tag = format!("[{name}/{device}]");
        format!("{tag:width$}", width = self.tag_width)
    }

    /// Only a whole listing has blank lines.
    fn blank_line(&mut self) {
        if self.options.is_whole() {
            self.text.push('\n');
        }
    }

    /// Only a whole listing has counts.
    fn count(&mut self, tag: &str, counted: Counted, count: u64) {
        if !self.options.is_whole() {
            return;
        }
        let (raw, human) = match counted {
            Counted::Platforms => (layout::RAW_PLATFORM_COUNT, layout::PLATFORM_COUNT),
            Counted::Devices => (layout::RAW_DEVICE_COUNT, layout::DEVICE_COUNT),
            Counted::OfflineDevices => (layout::RAW_OFFLINE_COUNT, layout::OFFLINE_COUNT),
        };
        let label = if self.is_raw() {
            raw
        } else {
            as_clinfo_spells(human)
        };
        let _ = writeln!(self.text, "{tag}{label:<COUNT_LABEL_WIDTH$}  {count}");
    }

    fn rows(&mut self, tag: &str, queries: &[Query], subject: Subject) {
        if !self.is_raw() {
            human::write_rows(&mut self.text, queries, subject, self.options);
            return;
        }
        for query in queries {
            if self.options.shows(query, subject) {
                let value = value::of(query, subject.answers, Words::Symbols);
                self.text += tag;
                human::write_row(&mut self.text, query.name, &value);
            }
        }
    }

    fn platform(&mut self, platform: &Platform) {
        let queries = if self.options.list {
            std::slice::from_ref(CL_PLATFORM_NAME.query())
        } else {
            PLATFORM_QUERIES
        };
        self.rows("", queries, Subject::alone(&platform.answers));
        self.blank_line();
    }

    fn devices(&mut self, number: usize, platform: &Platform) {
        let tag_name = tag_name(number, platform);
        let mut tag = self.tag(&tag_name, '*');
        if !self.options.chooses_properties() {
            self.heading(&tag, platform);
        }
        if let Some(devices) = &platform.devices {
            self.count(&tag, Counted::Devices, devices.len() as u64);
        }
        for (device_number, device) in self.options.chosen_devices(number, platform) {
            if device_number > 0 {
                self.blank_line();
            }
            tag = self.tag(&tag_name, device_number);
            self.rows(&tag, DEVICE_QUERIES, Subject::device(device, platform));
            if let Some(formats) = &device.image_formats {
                self.image_formats(&tag, formats);
            }
        }
        if let Some(devices) = self.options.offline_devices(platform) {
            self.blank_line();
            // clinfo leaves the last device's tag before this count.
            self.count(&tag, Counted::OfflineDevices, devices.len() as u64);
            self.offline_devices(&tag_name, devices, platform);
        }
        self.blank_line();
    }

    fn image_formats(&mut self, tag: &str, formats: &ImageFormats) {
        let words = if self.is_raw() { &RAW } else { &HUMAN };
        for (label, value) in image_formats::rows(formats, words) {
            self.text += tag;
            human::write_row(&mut self.text, &label, &value);
        }
    }

    /// The platform's name, above its devices.
    fn heading(&mut self, tag: &str, platform: &Platform) {
        let query = CL_PLATFORM_NAME.query();
        let label = if self.is_raw() {
            query.name
        } else {
            query.label
        };
        let name = value::of(query, &platform.answers, Words::Human);
        self.text += tag;
        human::write_row(&mut self.text, label, &name);
    }

    /// Their tags count downwards from 0.
    fn offline_devices(&mut self, tag_name: &str, devices: &[Device], platform: &Platform) {
        for (index, device) in devices.iter().enumerate() {
            let tag = self.tag(tag_name, -(index as i64));
            self.rows(&tag, DEVICE_QUERIES, Subject::device(device, platform));
        }
    }

    fn loader(&mut self, loader: &Loader, report: &Report) {
        let subject = Subject::alone(&loader.answers);
        if self.is_raw() {
            self.rows(LOADER_TAG, LOADER_QUERIES, subject);
            return;
        }
        let _ = writeln!(self.text, "\n{}", layout::LOADER_HEADING);
        self.rows("", LOADER_QUERIES, subject);
        for note in version_notes(loader, report) {
            let _ = writeln!(self.text, "\tNOTE:\t{note}");
        }
    }
}

/// Where the functions that the loader has disagree with its own version, or with a platform's.
fn version_notes(loader: &Loader, report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    let Some(detected) = loader.detected_version.as_deref().and_then(Version::parse) else {
        return notes;
    };
    let declared = loader.answers.text(CL_ICDL_OCL_VERSION);
    if let Some(declared) = declared.and_then(Version::parse)
        && declared != detected
    {
        notes.push(format!(
            "the loader calls itself OpenCL {declared} and has the functions of {detected}."
        ));
    }
    let platforms = report.platforms.iter();
    if let Some(newest) = platforms
        .filter_map(|platform| platform.answers.version())
        .max()
        && newest > detected
    {
        notes.push(format!(
            "a platform offers OpenCL {newest}, but programs reach only {detected} through this \
             loader."
        ));
    }
    notes
}
