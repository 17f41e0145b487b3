//! Whether a report's silence about a platform or a device shows that its machine lacks it.
//!
//! A paste may be cut off, and some tools leave out what they would not use.

use crate::opencl::queries::CL_PLATFORM_VENDOR;
use crate::read::knowledge;
use crate::report::{Device, Platform, Report};

/// Whether the report would list this platform of another report, if its machine had it.
pub fn would_list_platform(report: &Report, platform: &Platform) -> bool {
    let knowledge = knowledge(report);
    if platform.is_empty() && !knowledge.lists_empty_platforms {
        return false;
    }
    // One without a name may be there, and only have found no partner.
    knowledge.lists_platforms && platform.name().is_some() && names_every_platform(report)
}

/// Whether the report would list this device of another report, if its machine had it. `platform`
/// is the report's own platform on which the device would be, if it has that.
pub fn would_list_device(report: &Report, platform: Option<&Platform>, device: &Device) -> bool {
    let knowledge = knowledge(report);
    if !device.answers.is_gpu() && !knowledge.lists_every_device_type {
        return false;
    }
    let Some(platform) = platform else {
        return names_every_platform(report);
    };
    let shows_all_it_claims = platform.devices.is_some() && platform.device_count.is_none();
    if knowledge.states_counts {
        shows_all_it_claims && names_every_platform(report)
    } else {
        shows_all_it_claims && !report.source.cut
    }
}

/// A text that is cut off inside a device may still have named every platform: it has, if there
/// are as many as it claims, and each got further than its name.
fn names_every_platform(report: &Report) -> bool {
    if !report.source.cut {
        return true;
    }
    let has_all_it_claims =
        knowledge(report).states_counts && report.source.platform_count.is_none();
    let is_described = |platform: &Platform| platform.answers.mentions(CL_PLATFORM_VENDOR);
    has_all_it_claims && report.platforms.iter().all(is_described)
}
