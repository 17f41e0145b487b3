//! Supplies the values that a report lacks, so that a replayed program meets no fault of replay's
//! making. Each follows from what the report does say, or else is usual for such a device.
//!
//! A given value or error stays, with two exceptions: a value in which the paste is cut off is
//! completed, and each platform gets what loaders demand. Every query that a device's version and
//! extensions promise is answered.
//!
//! `runtimes`, `makers` and `hardware` are the tables of what is usual. Each of the other files
//! fills one kind of value.

mod abilities;
mod addresses;
mod draft;
mod ending;
mod extensions;
mod gaps;
mod hardware;
mod identity;
mod limits;
mod makers;
mod namesakes;
mod remainder;
mod runtimes;
mod same_model;
mod vendor_queries;
mod versions;

use crate::opencl::queries::CL_DEVICE_NAME;
use crate::opencl::{DEVICE_QUERIES, PLATFORM_QUERIES, Version};
use crate::report::{Answers, Device, Platform, Report};
use draft::Draft;
pub use ending::complete as complete_cut_value;
pub use gaps::Gaps;
use hardware::Hardware;
use runtimes::Runtime;

/// The name of a device that stands in for those that a cut-off paste does not get to.
pub const STAND_IN: &str = "Unlisted device";

/// A platform gets no more stand-ins, whatever number it claims.
const MOST_STAND_INS: u64 = 16;
/// After so many in all, each further platform gets only one.
const MOST_STAND_INS_IN_ALL: u64 = 256;

/// What a device has been recognised as.
struct Likeness {
    runtime: &'static Runtime,
    hardware: &'static Hardware,
    version: Version,
}

/// Completes the report, and gives the number of values that it filled in. The zeros of what a
/// device lacks do not count.
pub fn fill(report: &mut Report) -> usize {
    let given = value_count(report);
    ending::complete(report);
    fill_all(report);
    let filled = value_count(report) - given;
    for platform in &mut report.platforms {
        for device in platform.devices.iter_mut().flatten() {
            remainder::zero_what_is_absent(&mut device.answers);
        }
    }
    filled
}

fn value_count(report: &mut Report) -> usize {
    let all = report.answers_mut();
    all.map(|answers| answers.properties.len()).sum()
}

fn fill_all(report: &mut Report) {
    add_stand_ins(report);
    let mut slots = addresses::Slots::of(report);
    let mut namesakes = namesakes::Namesakes::of(report);
    for (number, platform) in report.platforms.iter_mut().enumerate() {
        let given = platform.answers.clone();
        same_model::share_values(platform);
        let likenesses = identity::fill(platform);
        namesakes.keep_apart(platform, &given, number);
        fill_platform(&mut platform.answers);

        let addresses = slots.for_devices_of(platform);
        let devices = platform.devices.iter_mut().flatten();
        for ((device, likeness), address) in devices.zip(likenesses).zip(addresses) {
            let version = likeness.version;
            let device = &mut Draft::of_device(&mut device.answers, &platform.answers, version);
            // Each step may read what those before it have filled in.
            abilities::fill_basic(device);
            extensions::fill_for_device(device, &likeness);
            limits::fill(device, likeness.hardware);
            abilities::fill_dependent(device, likeness.hardware);
            extensions::fill_versioned_lists(device);
            vendor_queries::fill(device, &likeness);
            addresses::fill(device, &likeness, address);
            remainder::fill(device, DEVICE_QUERIES);
        }
    }
}

/// Gives devices, with only a name, to each platform whose own are unknown. It would otherwise be
/// empty, which stops some programs. `fill` does this too.
pub fn add_stand_ins(report: &mut Report) {
    let mut stand_in = Device::default();
    stand_in.answers.set(CL_DEVICE_NAME, STAND_IN);
    let mut left = MOST_STAND_INS_IN_ALL;
    for platform in &mut report.platforms {
        if has_unknown_devices(platform) {
            let most = left.clamp(1, MOST_STAND_INS);
            let count = platform.device_count.unwrap_or(1).min(most);
            left = left.saturating_sub(count);
            platform.devices = Some(vec![stand_in.clone(); count as usize]);
        }
    }
}

fn has_unknown_devices(platform: &Platform) -> bool {
    platform.devices.is_none() && platform.devices_error.is_none()
}

fn fill_platform(answers: &mut Answers) {
    extensions::fill_for_platform(answers);
    let version = answers.version().unwrap_or(versions::PLAIN);
    let platform = &mut Draft::of_platform(answers, version);
    extensions::fill_versioned_list_of_platform(platform);
    remainder::fill(platform, PLATFORM_QUERIES);
}

#[cfg(test)]
mod tests;
