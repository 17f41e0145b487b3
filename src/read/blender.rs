//! The OpenCL part of the `system-info.txt` that Blender 2 saves:
//!
//! ```text
//! OpenCL device capabilities:
//! Number of platforms: 1
//! Platform #0
//!     Platform Name: Acme
//!     Number of devices: 1
//!         Device: #0
//!             Device Name: Acme GT 100
//!             Device Max compute units: 16
//! ```

use std::ops::ControlFlow;
use std::sync::LazyLock;

use super::scan::{Field, Labels};
use super::sections::Sections;
use super::value::{self, Notation};
use crate::opencl::queries::*;
use crate::opencl::{Query, Scope};
use crate::report::Report;

#[derive(Clone, Copy)]
enum Label {
    Heading,
    NoPlatforms,
    PlatformCount,
    Platform,
    DeviceCount,
    Device,
    Row(&'static Query),
}

#[rustfmt::skip]
const ROWS: [(&str, &Query); 15] = [
    ("Platform Name:",                    CL_PLATFORM_NAME.query()),
    ("Platform Vendor:",                  CL_PLATFORM_VENDOR.query()),
    ("Platform Version:",                 CL_PLATFORM_VERSION.query()),
    ("Platform Profile:",                 CL_PLATFORM_PROFILE.query()),
    ("Platform Extensions:",              CL_PLATFORM_EXTENSIONS.query()),
    ("Device Name:",                      CL_DEVICE_NAME.query()),
    ("Device Board Name:",                CL_DEVICE_BOARD_NAME_AMD.query()),
    ("Device Vendor:",                    CL_DEVICE_VENDOR.query()),
    ("Device OpenCL C Version:",          CL_DEVICE_OPENCL_C_VERSION.query()),
    ("Device Profile:",                   CL_DEVICE_PROFILE.query()),
    ("Device Version:",                   CL_DEVICE_VERSION.query()),
    ("Device Extensions:",                CL_DEVICE_EXTENSIONS.query()),
    ("Device Max clock frequency (MHz):", CL_DEVICE_MAX_CLOCK_FREQUENCY.query()),
    ("Device Max compute units:",         CL_DEVICE_MAX_COMPUTE_UNITS.query()),
    ("Device Max work group size:",       CL_DEVICE_MAX_WORK_GROUP_SIZE.query()),
];

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let mut labels = Labels::new([
        ("OpenCL device capabilities:", Label::Heading),
        ("No OpenCL platforms found", Label::NoPlatforms),
        ("Number of platforms:", Label::PlatformCount),
        ("Platform #%", Label::Platform),
        ("Number of devices:", Label::DeviceCount),
        ("Device: #%", Label::Device),
    ]);
    for (text, query) in ROWS {
        labels.add(text, Label::Row(query));
    }
    labels
});

pub fn read(text: &str) -> Option<Report> {
    let mut sections = Sections::default();
    let fields = LABELS.fields(text);
    for field in fields.skip_while(|field| !opens_listing(field)) {
        if sections.is_full() || read_field(&mut sections, &field).is_break() {
            break;
        }
    }
    sections.expect_of_each_device(CL_DEVICE_EXTENSIONS);
    sections.finish()
}

/// Other tools have each of these labels, but not one right after the other.
fn opens_listing(field: &Field<Label>) -> bool {
    match (*field.label, field.next_label) {
        (Label::Heading, Some(Label::NoPlatforms | Label::PlatformCount)) => true,
        (Label::PlatformCount, Some(Label::Platform)) => true,
        (Label::Platform, Some(Label::Row(query))) => {
            *query == CL_PLATFORM_NAME && field.all().is_empty()
        }
        _ => false,
    }
}

fn read_field(sections: &mut Sections, field: &Field<Label>) -> ControlFlow<()> {
    match *field.label {
        Label::Heading if sections.is_recognised => return sections.break_at_second_report(),
        Label::NoPlatforms if !sections.is_recognised => sections.no_platforms(),
        Label::Heading | Label::NoPlatforms => {}
        Label::PlatformCount => sections.platform_count(value::number(&field.block()))?,
        Label::Platform => {
            if !sections.may_follow(field.label_number()) {
                return sections.break_at_second_report();
            }
            sections.is_recognised = true;
            sections.begin_platform(field.label_number());
        }
        // The sections on CUDA and OptiX count their devices in the same words.
        Label::DeviceCount => {
            if sections.has_platform() && sections.platform().device_count.is_none() {
                sections.device_count(value::number(&field.block()));
            }
        }
        Label::Device => {
            sections.begin_device();
        }
        Label::Row(query) => row(sections, query, field),
    }
    ControlFlow::Continue(())
}

/// A label that comes again is in other text below the listing.
fn row(sections: &mut Sections, query: &'static Query, field: &Field<Label>) {
    let answers = if query.scope == Scope::Platform && sections.has_platform() {
        &mut sections.platform().answers
    } else if let Some(device) = sections.last_device() {
        &mut device.answers
    } else {
        return;
    };
    if !answers.mentions(query)
        && let Some(answer) = value::answer(query, field, Notation::Raw)
    {
        answers.record(query, answer);
    }
}
