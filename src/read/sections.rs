//! Builds a report from a listing that is read top to bottom, and tells when the listing is not whole.

use crate::opencl::errors::{DEVICE_NOT_FOUND, PLATFORM_NOT_FOUND};
use crate::report::{Answer, Answers, Device, Platform, Report};

const PLATFORM_NAME: &str = "CL_PLATFORM_NAME";

#[derive(Default)]
pub struct Sections {
    pub report: Report,
    /// The platform whose devices are being listed.
    current: Option<usize>,
    is_offline: bool,
    /// Something was read that only a report holds.
    pub is_certain: bool,
}

impl Sections {
    /// Returns false where this begins a second report, which is not read.
    pub fn platform_count(&mut self, count: u64) -> bool {
        let is_second =
            self.report.source.platform_count.is_some() || self.report.devices().next().is_some();
        if is_second {
            self.second_report();
        } else {
            // Whatever came before the count was prose.
            *self = Sections {
                is_certain: true,
                ..Sections::default()
            };
            self.report.source.platform_count = Some(count);
        }
        !is_second
    }

    pub fn second_report(&mut self) {
        self.report
            .source
            .notes
            .push("the text holds more than one report; only the first was read".into());
    }

    pub fn platforms_failed(&mut self, code: i32) {
        self.is_certain = true;
        self.report.platforms_error =
            Some(code).filter(|code| *code != PLATFORM_NOT_FOUND && *code != 0);
    }

    /// Adds a platform whose devices follow at once. `number` counts from 0.
    pub fn begin_platform(&mut self, number: Option<usize>) -> &mut Platform {
        let index = self.report.platforms.len();
        self.report.platforms.push(Platform {
            number: number.filter(|number| *number != index),
            ..Platform::default()
        });
        (self.current, self.is_offline) = (Some(index), false);
        &mut self.report.platforms[index]
    }

    /// In a listing that describes every platform before any device, a repeated query begins the next platform.
    pub fn platform_answer(&mut self, query: &str, answer: Option<Answer>) {
        if self
            .report
            .platforms
            .last()
            .is_none_or(|platform| platform.answers.mentions(query))
        {
            self.report.platforms.push(Platform::default());
        }
        if let (Some(platform), Some(answer)) = (self.report.platforms.last_mut(), answer) {
            platform.answers.record(query, answer);
        }
    }

    /// A platform's name, which either describes a new platform or heads the devices of one described before.
    /// `heads_devices` is unknown at the end of the text.
    pub fn platform_name(&mut self, name: Option<Answer>, heads_devices: Option<bool>) {
        let mut named = Answers::default();
        name.clone()
            .into_iter()
            .for_each(|name| named.record(PLATFORM_NAME, name));
        let next = self.current.map_or(0, |current| current + 1);
        let platforms = &self.report.platforms;
        let are_all_described = self.report.source.platform_count == Some(platforms.len() as u64);
        let known = (next..platforms.len())
            .take(64)
            .find(|index| platforms[*index].name() == named.text(PLATFORM_NAME));
        // With every platform described, a name that matches none was cut short or garbled.
        let known =
            known.or(Some(next).filter(|next| are_all_described && *next < platforms.len()));
        let lacks_name = self.current.is_none()
            && platforms
                .last()
                .is_some_and(|last| !last.answers.mentions(PLATFORM_NAME));
        match known {
            _ if lacks_name && heads_devices != Some(true) => {
                self.platform_answer(PLATFORM_NAME, name)
            }
            Some(index)
                if heads_devices == Some(true) || are_all_described || self.current.is_some() =>
            {
                (self.current, self.is_offline) = (Some(index), false)
            }
            _ if heads_devices == Some(true) => self.begin_platform(None).answers = named,
            _ if are_all_described => {}
            _ => self.platform_answer(PLATFORM_NAME, name),
        }
    }

    pub fn next_platform(&mut self) {
        match self.current.map_or(0, |current| current + 1) {
            next if next < self.report.platforms.len() => self.current = Some(next),
            _ => drop(self.begin_platform(None)),
        }
    }

    /// The platform whose devices are being listed. Devices without one show that the text's start is missing.
    pub fn platform(&mut self) -> &mut Platform {
        if self.current.is_none() {
            self.report.source.cut = true;
            if self.report.platforms.len() != 1 {
                self.report.platforms.push(Platform::default());
            }
        }
        let index = *self.current.get_or_insert(self.report.platforms.len() - 1);
        &mut self.report.platforms[index]
    }

    pub fn has_platform(&self) -> bool {
        self.current.is_some()
    }

    pub fn device_count(&mut self, count: u64) {
        if self.current.is_some() && self.platform().device_count.is_some() {
            self.next_platform();
        }
        self.is_certain = true;
        self.platform().device_count = Some(count);
    }

    pub fn devices_failed(&mut self, code: i32) {
        self.is_certain = true;
        match code {
            DEVICE_NOT_FOUND => self.device_count(0),
            code => self.platform().devices_error = Some(code),
        }
    }

    pub fn offline_devices(&mut self) {
        self.platform().offline_devices.get_or_insert_default();
        self.is_offline = true;
    }

    fn devices(&mut self) -> &mut Vec<Device> {
        let is_offline = self.is_offline;
        let platform = self.platform();
        if is_offline {
            &mut platform.offline_devices
        } else {
            &mut platform.devices
        }
        .get_or_insert_default()
    }

    pub fn begin_device(&mut self) -> &mut Device {
        self.devices().push(Device::default());
        self.device()
    }

    pub fn device(&mut self) -> &mut Device {
        let devices = self.devices();
        if devices.is_empty() {
            devices.push(Device::default());
        }
        devices.last_mut().expect("there is one now")
    }

    pub fn last_device(&mut self) -> Option<&mut Device> {
        self.report
            .platforms
            .get_mut(self.current?)?
            .devices
            .as_mut()?
            .last_mut()
    }

    /// A query that the current device has answered begins the next device.
    pub fn device_answer(&mut self, query: &str, answer: Option<Answer>) {
        if self.device().answers.mentions(query) {
            self.begin_device();
        }
        answer
            .into_iter()
            .for_each(|answer| self.device().answers.record(query, answer));
    }

    /// For a tool that prints no count: a platform without device lines has none.
    pub fn close_platform(&mut self) {
        if self.current.is_some() && self.platform().devices_error.is_none() {
            self.platform().devices.get_or_insert_default();
        }
    }

    /// `last_query` is one that ends every whole device. Gives nothing for a text that only mentions a label.
    pub fn finish(mut self, last_query: Option<&str>) -> Option<Report> {
        let source = &mut self.report.source;
        source
            .platform_count
            .take_if(|count| *count <= self.report.platforms.len() as u64);
        source.cut |= source.platform_count.is_some();
        for platform in &mut self.report.platforms {
            if let Some(devices) = &mut platform.devices {
                devices.retain(|device| *device != Device::default());
            }
            platform.devices.take_if(|devices| {
                devices.is_empty() && platform.device_count.is_some_and(|count| count > 0)
            });
            if platform.device_count == Some(0) {
                platform.devices.get_or_insert_default();
            }
            let listed = platform.devices().len() as u64;
            platform.device_count.take_if(|count| *count <= listed);
            let is_partial =
                |device: &Device| last_query.is_some_and(|query| !device.answers.mentions(query));
            let lacks_devices = platform.devices.is_none() && platform.devices_error.is_none();
            source.cut |= lacks_devices
                || platform.number.is_some()
                || platform.device_count.is_some()
                || platform.devices().iter().any(is_partial);
        }
        (self.is_certain || super::facts_in(&self.report) >= 5).then_some(self.report)
    }
}

/// What another program's error line says of the platforms or the devices, as clinfo prints it on stderr.
pub fn code_after_error(text: &str) -> Option<i32> {
    crate::text::pattern!(r"^: error (-?[0-9]+)").captures(text)?[1]
        .parse()
        .ok()
}
