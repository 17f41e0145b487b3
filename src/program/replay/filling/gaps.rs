//! What a report lacks that programs decide by, so that its user knows what not to trust.

use super::draft::lacks;
use super::{STAND_IN, has_unknown_devices};
use crate::opencl::queries::*;
use crate::opencl::{self, Query};
use crate::report::{Answers, Platform, Report};

/// Each in the user's words, which for a limit are those that `--on` has for it.
const DECISIVE: [(&Query, &str); 9] = [
    (CL_DEVICE_TYPE.query(), "device type"),
    (CL_DEVICE_VERSION.query(), "OpenCL version"),
    (CL_DRIVER_VERSION.query(), "driver version"),
    (CL_DEVICE_EXTENSIONS.query(), "extensions"),
    (CL_DEVICE_GLOBAL_MEM_SIZE.query(), "memory"),
    (CL_DEVICE_MAX_MEM_ALLOC_SIZE.query(), "largest allocation"),
    (CL_DEVICE_MAX_WORK_GROUP_SIZE.query(), "work-group size"),
    (CL_DEVICE_LOCAL_MEM_SIZE.query(), "local memory"),
    (CL_DEVICE_IMAGE_SUPPORT.query(), "image support"),
];

pub struct Gaps {
    /// What at least one listed device lacks.
    pub decisive: Vec<&'static str>,
    /// The text is cut off before any platform, so there is nothing to complete.
    pub lacks_platforms: bool,
    /// The titles of the platforms that get stand-ins for their devices.
    pub without_devices: Vec<String>,
    /// The query within whose value the paste may be cut off.
    pub unfinished: Option<&'static str>,
}

impl Gaps {
    /// Those of a report that is yet to be filled.
    pub fn of(report: &Report) -> Gaps {
        let is_lacking = |query: &Query| {
            let lacks_it = |answers: &Answers| lacks(answers, query);
            report.devices().any(|device| lacks_it(&device.answers))
        };
        let decisive = DECISIVE.iter().filter(|(query, _)| is_lacking(query));
        let platforms = report.platforms.iter();
        let without_devices = platforms.filter(|it| has_only_stand_ins(it));
        let unfinished = report.source.ends_in.as_deref().and_then(opencl::query);
        Gaps {
            decisive: decisive.map(|(_, words)| *words).collect(),
            lacks_platforms: report.platforms.is_empty() && report.source.cut,
            without_devices: without_devices.map(|it| it.title().into()).collect(),
            unfinished: unfinished.map(|query| query.name),
        }
    }
}

/// Whether it is to get them, or has got them already.
fn has_only_stand_ins(platform: &Platform) -> bool {
    let first = platform.devices().first();
    has_unknown_devices(platform) || first.is_some_and(|device| device.name() == Some(STAND_IN))
}
