//! What differs between reports. What one side does not know, rounding and identities are no differences.

pub mod fleet;
mod pairing;
mod properties;

use serde::Serialize;

use crate::opencl::{DEVICE_QUERIES, LOADER_QUERIES, PLATFORM_QUERIES};
use crate::read::knowledge;
use crate::report::{NumberedDevice, Platform, Report};
pub use properties::{Change, Side};

#[derive(Debug, PartialEq, Serialize)]
pub struct Difference {
    pub subject: Subject,
    /// Its number and name on each side; `None` where it is absent.
    pub before: Option<String>,
    pub after: Option<String>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Loader,
    Platform,
    Device,
}

pub fn compare(before: &Report, after: &Report) -> Vec<Difference> {
    let has_short_rows = [before, after]
        .iter()
        .any(|report| !knowledge(report).shows_whole_bit_fields);
    let changes = |queries, old, new| properties::changes(queries, old, new, has_short_rows);
    let mut found = Vec::new();
    let mut add = |subject, before: Option<String>, after: Option<String>, changes: Vec<Change>| {
        if before.is_none() || after.is_none() || !changes.is_empty() {
            found.push(Difference {
                subject,
                before,
                after,
                changes,
            });
        }
    };
    if let (Some(old), Some(new)) = (&before.loader, &after.loader) {
        let label = |loader: &crate::report::Loader| {
            loader.error.is_none().then(|| "OpenCL loader".to_owned())
        };
        if old.error.is_none() || new.error.is_none() {
            add(
                Subject::Loader,
                label(old),
                label(new),
                changes(LOADER_QUERIES, &old.answers, &new.answers),
            );
        }
    }
    let devices = pairing::devices(before, after);
    let platforms = pairing::platforms(before, after, &devices);
    let label = |(number, platform): (usize, &Platform)| format!("{number} {}", platform.title());
    for &(old, new) in &platforms {
        let is_known = match (old, new) {
            (Some((_, platform)), None) => would_list_platform(after, platform),
            (None, Some((_, platform))) => would_list_platform(before, platform),
            _ => true,
        };
        if is_known {
            let changed = old
                .zip(new)
                .map(|((_, old), (_, new))| changes(PLATFORM_QUERIES, &old.answers, &new.answers));
            add(
                Subject::Platform,
                old.map(label),
                new.map(label),
                changed.unwrap_or_default(),
            );
        }
    }
    let twin = |placed: NumberedDevice, is_old: bool| {
        let mut pairs = platforms
            .iter()
            .map(|&(old, new)| if is_old { (old, new) } else { (new, old) });
        pairs
            .find(|(own, _)| own.is_some_and(|(_, own)| std::ptr::eq(own, placed.platform)))
            .and_then(|(_, twin)| Some(twin?.1))
    };
    for (old, new) in devices {
        let is_known = match (old, new) {
            (Some(placed), None) => would_list_device(after, twin(placed, true), placed),
            (None, Some(placed)) => would_list_device(before, twin(placed, false), placed),
            _ => true,
        };
        if is_known {
            let changed = old.zip(new).map(|(old, new)| {
                changes(DEVICE_QUERIES, &old.device.answers, &new.device.answers)
            });
            add(
                Subject::Device,
                old.map(|old| old.label()),
                new.map(|new| new.label()),
                changed.unwrap_or_default(),
            );
        }
    }
    found
}

/// A text that is cut inside a device may still have named every platform.
fn names_every_platform(report: &Report) -> bool {
    let is_counted = knowledge(report).states_counts && report.source.platform_count.is_none();
    !report.source.cut
        || (is_counted
            && report
                .platforms
                .iter()
                .all(|platform| platform.answers.mentions("CL_PLATFORM_VENDOR")))
}

fn would_list_platform(report: &Report, platform: &Platform) -> bool {
    let skips_empty = !knowledge(report).lists_empty_platforms && platform.is_empty();
    names_every_platform(report)
        && knowledge(report).lists_platforms
        && !skips_empty
        && platform.name().is_some()
}

fn would_list_device(report: &Report, platform: Option<&Platform>, device: NumberedDevice) -> bool {
    match platform {
        // BOINC's log mentions a CPU only where it would use it.
        _ if !knowledge(report).lists_every_device_type && !device.answers.is_gpu() => false,
        Some(platform) if knowledge(report).states_counts => {
            platform.devices.is_some()
                && platform.device_count.is_none()
                && names_every_platform(report)
        }
        Some(platform) => {
            platform.devices.is_some() && platform.device_count.is_none() && !report.source.cut
        }
        None => names_every_platform(report),
    }
}
