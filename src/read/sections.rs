//! Builds a report from a listing that is read top to bottom, and tells when the listing is not
//! whole. Every dialect's reader builds its report here.

use std::ops::ControlFlow;

use crate::opencl::errors::{DEVICE_NOT_FOUND, PLATFORM_NOT_FOUND};
use crate::opencl::queries::CL_PLATFORM_NAME;
use crate::opencl::{Key, Query};
use crate::report::{Answer, Answers, Device, Loader, Platform, Report};

/// A report in the making, and the section of it that the listing has reached.
#[derive(Default)]
pub struct Sections {
    pub report: Report,
    /// Something was read that only this dialect prints, so the text is no mere mention of it.
    pub is_recognised: bool,
    /// The index of the platform whose devices are being listed.
    current: Option<usize>,
    /// Those devices are the platform's offline ones.
    is_offline: bool,
}

/// Why a platform's name is printed, in a listing that describes all platforms before any device.
#[derive(Clone, Copy, PartialEq)]
pub enum NameRole {
    /// As far as the text shows, it is one of the rows that describe the platform.
    Description,
    /// It stands above the platform's devices.
    DeviceHeading,
}

// The report as a whole.
impl Sections {
    /// Takes the count with which a report opens. It breaks if this opens a second report.
    pub fn platform_count(&mut self, count: Option<u64>) -> ControlFlow<()> {
        if count.is_none() {
            return ControlFlow::Continue(());
        }
        if self.report.source.platform_count.is_some() || self.report.devices().next().is_some() {
            return self.break_at_second_report();
        }
        // Whatever came before the count was prose.
        *self = Sections::default();
        self.is_recognised = true;
        self.report.source.platform_count = count;
        ControlFlow::Continue(())
    }

    /// For a reader that stops where a second report begins.
    pub fn note_second_report(&mut self) {
        self.note("the text holds more than one report; only the first was read");
    }

    /// The same, for one whose steps tell it when to stop.
    pub fn break_at_second_report(&mut self) -> ControlFlow<()> {
        self.note_second_report();
        ControlFlow::Break(())
    }

    /// Tells the user something about the text.
    pub fn note(&mut self, note: impl Into<String>) {
        self.report.source.notes.push(note.into());
    }

    /// Records that part of the listing is missing.
    pub fn mark_cut(&mut self) {
        self.report.source.cut = true;
    }

    /// The text is the tool's, and does not tell what the machine has. The note says why.
    pub fn inconclusive(&mut self, note: &str) {
        self.is_recognised = true;
        self.mark_cut();
        self.note(note);
    }

    pub fn loader(&mut self) -> &mut Loader {
        self.report.loader.get_or_insert_default()
    }

    /// The tool could not open the loader.
    pub fn loader_failed(&mut self, reason: &str) {
        self.is_recognised = true;
        self.loader().error = Some(reason.to_owned());
    }

    /// The tool found no platform, and gives no code.
    pub fn no_platforms(&mut self) {
        self.platforms_failed(PLATFORM_NOT_FOUND);
    }

    /// `clGetPlatformIDs` gave this code. Having no platform is not kept as an error.
    pub fn platforms_failed(&mut self, code: i32) {
        self.is_recognised = true;
        self.report.platforms_error = match code {
            0 | PLATFORM_NOT_FOUND => None,
            _ => Some(code),
        };
    }
}

// Platforms.
impl Sections {
    /// Whether some platform's devices are being listed.
    pub fn has_platform(&self) -> bool {
        self.current.is_some()
    }

    /// The platform whose devices are being listed. If there is none, the start of the listing is
    /// missing: they go to the only platform that was described, or else to a new one.
    pub fn platform(&mut self) -> &mut Platform {
        if self.current.is_none() {
            self.mark_cut();
            if self.report.platforms.len() != 1 {
                self.report.platforms.push(Platform::default());
            }
        }
        let index = *self.current.get_or_insert(self.report.platforms.len() - 1);
        &mut self.report.platforms[index]
    }

    /// Adds a platform whose devices follow at once. `number` is the tool's, counted from 0.
    pub fn begin_platform(&mut self, number: Option<usize>) -> &mut Platform {
        let index = self.report.platforms.len();
        self.report.platforms.push(Platform {
            number: number.filter(|number| *number != index),
            ..Platform::default()
        });
        self.enter_platform(index);
        &mut self.report.platforms[index]
    }

    fn enter_platform(&mut self, index: usize) {
        self.current = Some(index);
        self.is_offline = false;
    }

    /// Goes on to the devices of the next platform, which is added if it was not described.
    pub fn next_platform(&mut self) {
        let next = self.next_index();
        if next < self.report.platforms.len() {
            self.current = Some(next);
        } else {
            self.begin_platform(None);
        }
    }

    fn next_index(&self) -> usize {
        self.current.map_or(0, |current| current + 1)
    }

    /// For a tool that prints no count: a platform that ends without a device has none.
    pub fn close_platform(&mut self) {
        if self.has_platform() && self.platform().devices_error.is_none() {
            self.platform().devices.get_or_insert_default();
        }
    }

    /// Whether a platform with this number can come next. Numbers rise within one report.
    pub fn may_follow(&self, number: Option<usize>) -> bool {
        let Some(number) = number else { return false };
        let platforms = &self.report.platforms;
        let Some(last) = platforms.last() else {
            return true;
        };
        number > last.number.unwrap_or(platforms.len() - 1)
    }

    /// Takes a row that describes a platform. A query that comes again begins the next platform.
    pub fn platform_answer(&mut self, query: &Query, answer: Option<Answer>) {
        let platforms = &mut self.report.platforms;
        if platforms
            .last()
            .is_none_or(|last| last.answers.mentions(query))
        {
            platforms.push(Platform::default());
        }
        if let (Some(platform), Some(answer)) = (platforms.last_mut(), answer) {
            platform.answers.record(query, answer);
        }
    }

    /// Takes a platform's name, which either describes a new platform or heads the devices of one
    /// that was described before.
    pub fn platform_name(&mut self, name: Option<Answer>, role: NameRole) {
        let is_heading = role == NameRole::DeviceHeading;
        if !is_heading && self.is_describing_nameless_platform() {
            self.platform_answer(&CL_PLATFORM_NAME, name);
            return;
        }
        let mut named = Answers::default();
        if let Some(name) = name.clone() {
            named.record(CL_PLATFORM_NAME, name);
        }
        let are_descriptions_over = is_heading || self.are_all_described() || self.has_platform();
        if are_descriptions_over
            && let Some(index) = self.described_platform(named.text(CL_PLATFORM_NAME))
        {
            self.enter_platform(index);
        } else if is_heading {
            self.begin_platform(None).answers = named;
        } else if !self.are_all_described() {
            self.platform_answer(&CL_PLATFORM_NAME, name);
        }
    }

    fn is_describing_nameless_platform(&self) -> bool {
        let last = self.report.platforms.last();
        !self.has_platform() && last.is_some_and(|last| !last.answers.mentions(CL_PLATFORM_NAME))
    }

    fn are_all_described(&self) -> bool {
        self.report.source.platform_count == Some(self.report.platforms.len() as u64)
    }

    /// The index of the platform, after the current one, that a heading with this name stands for.
    fn described_platform(&self, name: Option<&str>) -> Option<usize> {
        /// No machine has more platforms, and the limit keeps reading linear.
        const MAX_SKIPPED: usize = 64;
        let platforms = &self.report.platforms;
        let mut later = self.next_index()..platforms.len();
        let mut nearby = later.clone().take(MAX_SKIPPED);
        match nearby.find(|index| platforms[*index].name() == name) {
            // There is no other platform, so the name was cut short or garbled.
            None if self.are_all_described() => later.next(),
            found => found,
        }
    }
}

// Devices.
impl Sections {
    /// Takes the number of devices that the tool states for a platform.
    pub fn device_count(&mut self, count: Option<u64>) {
        if count.is_some() {
            self.leave_counted_platform();
            self.is_recognised = true;
            self.platform().device_count = count;
        }
    }

    /// A platform's devices are counted once, so another attempt belongs to the next platform.
    pub fn leave_counted_platform(&mut self) {
        if self.has_platform() && self.platform().device_count.is_some() {
            self.next_platform();
        }
    }

    /// `clGetDeviceIDs` gave this code. Having no device is not kept as an error.
    pub fn devices_failed(&mut self, code: i32) {
        self.is_recognised = true;
        if code == DEVICE_NOT_FOUND {
            self.device_count(Some(0));
        } else {
            self.platform().devices_error = Some(code);
        }
    }

    /// The devices that follow are the platform's offline ones.
    pub fn begin_offline_devices(&mut self) {
        self.platform().offline_devices.get_or_insert_default();
        self.is_offline = true;
    }

    pub fn begin_device(&mut self) -> &mut Device {
        self.devices().push(Device::default());
        self.device()
    }

    /// The device that is being described. It is begun if there is none.
    pub fn device(&mut self) -> &mut Device {
        let devices = self.devices();
        if devices.is_empty() {
            devices.push(Device::default());
        }
        devices.last_mut().expect("the list is not empty")
    }

    /// The current platform's last online device. Unlike `device`, it adds nothing.
    pub fn last_device(&mut self) -> Option<&mut Device> {
        let platform = self.report.platforms.get_mut(self.current?)?;
        platform.devices.as_mut()?.last_mut()
    }

    /// Takes a row that describes a device. A query that comes again begins the next device.
    pub fn device_answer(&mut self, query: &Query, answer: Option<Answer>) {
        if self.device().answers.mentions(query) {
            self.begin_device();
        }
        if let Some(answer) = answer {
            self.device().answers.record(query, answer);
        }
    }

    fn devices(&mut self) -> &mut Vec<Device> {
        if self.is_offline {
            self.platform().offline_devices.get_or_insert_default()
        } else {
            self.platform().devices.get_or_insert_default()
        }
    }
}

// The end of the listing.
impl Sections {
    /// Marks the report as cut if a device lacks this query, which the tool prints for every
    /// device, at or near its end.
    pub fn expect_of_each_device<T>(&mut self, query: Key<T>) {
        let is_partial = |device: &Device| !is_blank(device) && !device.answers.mentions(query);
        if self.report.devices().any(|device| is_partial(&device)) {
            self.mark_cut();
        }
    }

    /// The report, if the text was recognised as the dialect's.
    pub fn finish(self) -> Option<Report> {
        if !self.is_recognised {
            return None;
        }
        Some(settled(self.report))
    }

    /// The same for a dialect of which a few rows from the middle are worth reading, though they
    /// hold nothing to recognise it by.
    pub fn finish_even_if_excerpt(self) -> Option<Report> {
        /// Prose that mentions a label or two gives fewer.
        const MIN_FACTS: usize = 5;
        let report = settled(self.report);
        (self.is_recognised || super::facts_in(&report) >= MIN_FACTS).then_some(report)
    }
}

/// Keeps a stated count only where fewer are listed, and marks the report if anything is missing.
fn settled(mut report: Report) -> Report {
    let listed = report.platforms.len() as u64;
    let source = &mut report.source;
    source.platform_count = source.platform_count.filter(|stated| *stated > listed);
    source.cut |= source.platform_count.is_some();
    for platform in &mut report.platforms {
        settle_devices(platform);
        let lacks_devices = platform.devices.is_none() && platform.devices_error.is_none();
        let follows_gap = platform.number.is_some();
        source.cut |= lacks_devices || follows_gap || platform.device_count.is_some();
    }
    report
}

fn settle_devices(platform: &mut Platform) {
    if let Some(devices) = &mut platform.devices {
        devices.retain(|device| !is_blank(device));
    }
    let listed = platform.devices().len() as u64;
    if listed == 0 {
        match platform.device_count {
            Some(0) => platform.devices = Some(Vec::new()),
            Some(_) => platform.devices = None,
            None => {}
        }
    }
    platform.device_count = platform.device_count.filter(|stated| *stated > listed);
}

/// Whether a device was begun, and nothing of it could be read.
fn is_blank(device: &Device) -> bool {
    *device == Device::default()
}
