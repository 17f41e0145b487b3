//! Keeps a report from growing far beyond its limits, whichever reader builds it.
//!
//! A platform or a device is counted when the next one begins. Once there is too much, the report
//! is set aside as it is, to be refused, and nothing more is kept.

use super::{Sections, is_blank};
use crate::read::limits::Tally;
use crate::report::{Device, Platform, Report};

#[derive(Default)]
pub struct Growth {
    tally: Tally,
    /// The list whose last device has not been counted.
    open_list: Option<DeviceList>,
    /// The report as it was when it passed a limit.
    pub too_large: Option<Report>,
}

#[derive(Clone, Copy)]
struct DeviceList {
    platform: usize,
    is_offline: bool,
}

impl Sections {
    /// Whether the report has passed a limit, so that a reader may as well stop.
    pub fn is_full(&self) -> bool {
        self.growth.too_large.is_some()
    }

    /// Adds a platform, and gives its index.
    pub(super) fn push_platform(&mut self) -> usize {
        if let Some(last) = self.report.platforms.last() {
            self.growth.tally.add_platform(last);
        }
        self.hold_to_limits();
        self.report.platforms.push(Platform::default());
        self.report.platforms.len() - 1
    }

    /// Adds a device to the list that is being read.
    pub(super) fn push_device(&mut self) {
        self.count_last_device();
        self.hold_to_limits();
        self.devices().push(Device::default());
        self.growth.open_list = self.current.map(|platform| DeviceList {
            platform,
            is_offline: self.is_offline,
        });
    }

    /// Forgets the platforms that were described. None of them has a device yet.
    pub(super) fn clear_platforms(&mut self) {
        self.report.platforms.clear();
        self.growth.tally = Tally::default();
    }

    fn count_last_device(&mut self) {
        let Some(list) = self.growth.open_list.take() else {
            return;
        };
        let platform = &mut self.report.platforms[list.platform];
        let devices = if list.is_offline {
            platform.offline_devices.get_or_insert_default()
        } else {
            platform.devices.get_or_insert_default()
        };
        if devices.pop_if(|last| is_blank(last)).is_none()
            && let Some(last) = devices.last()
        {
            self.growth.tally.add_device(last);
        }
    }

    fn hold_to_limits(&mut self) {
        if self.is_full() || self.growth.tally.is_beyond_limits() {
            let report = std::mem::take(&mut self.report);
            self.growth.too_large.get_or_insert(report);
            self.growth.open_list = None;
            self.current = None;
        }
    }
}
