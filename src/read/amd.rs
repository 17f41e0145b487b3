//! AMD's own `clinfo`, from the APP SDK and ROCm. It describes all platforms, and then names each
//! again above its devices:
//!
//! ```text
//! Number of platforms:                 1
//!   Platform Version:                  OpenCL 2.1 Acme
//!   Platform Name:                     Acme
//!
//!   Platform Name:                     Acme
//! Number of devices:                   1
//!   Device Type:                       CL_DEVICE_TYPE_GPU
//!   Execution capabilities:
//!     Execute OpenCL kernels:          Yes
//!     Execute native function:         No
//!   Name:                              gfx99
//! ```

use std::ops::ControlFlow;
use std::sync::LazyLock;

use super::scan::{self, Labels};
use super::sections::{Landmark, NameRole, Sections};
use super::value::{self, Notation};
use crate::layout::amd::{
    DEVICE_COUNT, DEVICE_ROWS, Form, PLATFORM_COUNT, PLATFORM_ROWS, Row, shown_bits,
};
use crate::layout::clinfo::KERNEL_STEPS;
use crate::opencl::queries::*;
use crate::opencl::{KERNEL_MULTIPLE, Query};
use crate::report::{Answer, Report};
use crate::text::pattern;

enum Label {
    PlatformCount,
    DeviceCount,
    /// `ERROR: clGetDeviceIDs(-1)`, after which the tool stops.
    FailedCall,
    /// Only in the listing of Blender or another program, whose other labels are this tool's.
    OtherListing,
    Platform(&'static Query),
    Device(&'static Row),
}

type Field<'a> = scan::Field<'a, Label>;

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let mut labels = Labels::new([
        (PLATFORM_COUNT, Label::PlatformCount),
        (DEVICE_COUNT, Label::DeviceCount),
        ("ERROR:", Label::FailedCall),
        ("Device Name:", Label::OtherListing),
        ("CUDA device capabilities:", Label::OtherListing),
        ("HIP device capabilities:", Label::OtherListing),
    ]);
    for row in PLATFORM_ROWS {
        labels.add(row.label, Label::Platform(row.query));
    }
    for row in DEVICE_ROWS {
        labels.add(row.label, Label::Device(row));
    }
    labels.only_where(|label, after| match label {
        // The name of an OpenCL function follows.
        Label::FailedCall => after.trim_start().starts_with('c'),
        _ => true,
    })
});

impl Label {
    /// Whether it shows that the text is this tool's. Any tool has `Name:` and `Version:`.
    fn is_distinctive(&self) -> bool {
        match self {
            Label::Device(row) => {
                row.query == CL_DEVICE_TYPE || row.query == CL_DEVICE_MAX_COMPUTE_UNITS
            }
            _ => true,
        }
    }
}

pub fn read(text: &str) -> Option<Report> {
    let fields = LABELS.fields(text);
    let mut reader = Reader::default();
    let landmarks = fields.preview().filter_map(|field| landmark(&field));
    reader.sections.infer_platform_count(landmarks);
    for field in fields.skip_while(|field| !field.label.is_distinctive()) {
        if reader.sections.is_full() || reader.field(&field).is_break() {
            break;
        }
    }
    reader.sections.expect_of_each_device(CL_DEVICE_EXTENSIONS);
    reader.sections.finish_even_if_excerpt()
}

fn landmark(field: &Field) -> Option<Landmark> {
    match *field.label {
        Label::Platform(query) if query == CL_PLATFORM_NAME => {
            Some(Landmark::PlatformName(field.text()))
        }
        Label::Device(_) => Some(Landmark::DeviceRow),
        _ => None,
    }
}

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// The rows are another program's, until a count of platforms opens a report.
    is_in_other_listing: bool,
    /// The tool could not list a platform's devices, and stopped.
    has_given_up: bool,
    /// The code with which it failed to list the platforms.
    platforms_error: Option<i32>,
    /// The bit field of the last heading. A bit's own label does not tell, as several have it.
    bit_field: Option<BitField>,
}

/// A bit field, with the bits that have been read so far.
struct BitField {
    query: &'static Query,
    bits: u64,
}

impl Reader {
    fn field(&mut self, field: &Field) -> ControlFlow<()> {
        let sections = &mut self.sections;
        match *field.label {
            Label::PlatformCount => {
                self.is_in_other_listing = false;
                sections.platform_count(value::number(&field.block()))?;
            }
            Label::FailedCall => self.failed_call(&field.all())?,
            _ if self.is_in_other_listing => {}
            Label::OtherListing => self.enter_other_listing(),
            Label::DeviceCount => sections.device_count(value::number(&field.block())),
            Label::Platform(query) if query == CL_PLATFORM_NAME => {
                let role = match field.next_label {
                    None | Some(Label::Platform(_)) => NameRole::Description,
                    Some(_) => NameRole::DeviceHeading,
                };
                sections.platform_name(value::answer(query, field, Notation::Raw), role);
            }
            Label::Platform(query) => {
                sections.watch_for_end(query, field, Notation::Raw);
                sections.platform_answer(query, value::answer(query, field, Notation::Raw));
            }
            Label::Device(row) => {
                if !self.is_another_tools(row, field) {
                    self.device_row(row, field);
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// If devices were still to come, what has been read was the start of that other listing.
    fn enter_other_listing(&mut self) {
        let sections = &mut self.sections;
        let awaits_devices = sections
            .report
            .platforms
            .last()
            .is_some_and(|last| last.device_count != Some(0) && last.devices_error.is_none());
        if awaits_devices && !sections.has_devices() && !self.has_given_up {
            *sections = Sections::default();
            if let Some(code) = self.platforms_error {
                sections.platforms_failed(code);
            }
        }
        self.is_in_other_listing = true;
    }

    fn failed_call(&mut self, text: &str) -> ControlFlow<()> {
        let call = pattern!(r"^(?<function>cl\w+) ?\((?<code>-?[0-9]+)\)");
        let Some(found) = call.captures(text) else {
            return ControlFlow::Continue(());
        };
        let Ok(code) = found["code"].parse() else {
            return ControlFlow::Continue(());
        };
        match &found["function"] {
            "clGetPlatformIDs" if self.sections.has_platform() => {
                return self.sections.break_at_second_report();
            }
            "clGetPlatformIDs" => {
                self.platforms_error = Some(code);
                self.sections.platforms_failed(code);
            }
            "clGetDeviceIDs" => self.devices_failed(code),
            function => {
                let mut steps = KERNEL_STEPS.iter().map(|known| known.step);
                let step = steps.find(|step| step.function().name() == function);
                if step.is_some()
                    && let Some(device) = self.sections.last_device()
                {
                    let error = Answer::Error { code, step };
                    device.answers.record(KERNEL_MULTIPLE, error);
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn devices_failed(&mut self, code: i32) {
        self.has_given_up = true;
        let sections = &mut self.sections;
        sections.devices_failed(code);
        if sections.has_later_platform() {
            sections.note(format!(
                "AMD's clinfo stopped at `ERROR: clGetDeviceIDs({code})`, so the devices of the \
                 later platforms are unknown"
            ));
        }
    }

    /// The output of rocminfo, which has some of the same labels, is often pasted below.
    fn is_another_tools(&mut self, row: &Row, field: &Field) -> bool {
        let sections = &mut self.sections;
        let follows_whole_device = sections.last_device().is_some_and(|device| {
            device.answers.mentions(row.query) && device.answers.mentions(CL_DEVICE_EXTENSIONS)
        });
        if follows_whole_device && !field.label.is_distinctive() {
            return true;
        }
        // This tool writes a type as its symbol, which begins with the name of the query.
        if row.query == CL_DEVICE_TYPE && !field.block().starts_with(CL_DEVICE_TYPE.name) {
            return true;
        }
        sections.has_platform() && sections.platform().device_count == Some(0)
    }

    fn device_row(&mut self, row: &Row, field: &Field) {
        let query = row.query;
        if query == CL_DEVICE_TYPE {
            self.sections.reach_first_row_of_device();
        }
        match row.form {
            Form::Handle => {}
            Form::Heading => self.bit_field = Some(BitField { query, bits: 0 }),
            Form::Bit(bit) => self.bit(bit, field),
            Form::Element(index) => self.element(query, index, field),
            _ => {
                self.sections.watch_for_end(query, field, Notation::Raw);
                let answer = value::answer(query, field, Notation::Raw);
                self.sections.device_answer(query, answer);
            }
        }
    }

    /// A bit field is stored at its last row, which is that of the highest bit.
    fn bit(&mut self, bit: u64, field: &Field) {
        let Some(BitField { query, bits }) = &mut self.bit_field else {
            return;
        };
        let Some(is_set) = value::flag(&field.block()) else {
            return;
        };
        if is_set {
            *bits |= bit;
        }
        let next_bit = bit << 1;
        if next_bit > shown_bits(*query) {
            self.sections.device().answers.set_value(*query, *bits);
        }
    }

    /// An element is kept only if all those before it are known.
    fn element(&mut self, query: &Query, index: usize, field: &Field) {
        if field.is_open_ended() {
            return;
        }
        let Some(element) = value::number(&field.block()) else {
            return;
        };
        let answers = &mut self.sections.device().answers;
        let mut list = answers.numbers(query).unwrap_or_default().to_vec();
        if list.len() == index {
            list.push(element);
            answers.set_value(query, list);
        }
    }
}
