//! clinfo's default layout, from release 2.0 on. It describes all platforms, names each again
//! above its devices, and ends with calls that name no platform and with the loader:
//!
//! ```text
//! Number of platforms                               1
//!   Platform Name                                   Acme
//!
//!   Platform Name                                   Acme
//! Number of devices                                 1
//!   Device Name                                     Acme GT 100
//!   Address bits                                    64, Little-Endian
//!   Execution capabilities
//!     Run OpenCL kernels                            Yes
//!
//! NULL platform behavior
//!   clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU)  Success (1)
//!     Device Name                                   Acme GT 100
//! ```

mod depth;
mod labels;
mod null_section;

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::image_formats;
use super::scan::{self, SOFT_BREAK};
use super::sections::{Landmark, NameRole, Sections};
use super::value::{self, Notation, Placeholder};
use crate::layout::clinfo::{MergedRow, Shape, bit_rows, merged_row};
use crate::layout::image_formats::HUMAN;
use crate::opencl::queries::*;
use crate::opencl::{Kind, Query};
use crate::report::{Answer, Answers, Report, Step};
use crate::text::{pattern, prefix};
use depth::{Depth, Depths};
use labels::{LABELS, Label};

const MAX_BUILD_LOG_BYTES: usize = 4096;

type Field<'a> = scan::Field<'a, Label>;

pub fn read(text: &str) -> Option<Report> {
    let fields = LABELS.fields(text);
    let mut reader = Reader::default();
    let landmarks = landmarks(fields.preview());
    reader.sections.infer_platform_count(landmarks);
    for field in fields {
        if reader.sections.is_full() || reader.field(&field).is_break() {
            break;
        }
    }
    reader.note_doubtful_twins();
    reader.sections.expect_of_each_device(CL_DEVICE_EXTENSIONS);
    reader.sections.finish_even_if_excerpt()
}

/// The platforms' names and the devices' rows, as far as the NULL section. A text that states its
/// count needs none.
fn landmarks<'a>(fields: impl Iterator<Item = Field<'a>>) -> impl Iterator<Item = Landmark> {
    let mut depths = Depths::default();
    let ends_search =
        |field: &Field| matches!(field.label, Label::PlatformCount | Label::NullCall(_));
    fields
        .take_while(move |field| !ends_search(field))
        .filter_map(move |field| match *field.label {
            Label::Platform(query) if query == CL_PLATFORM_NAME => {
                let is_nested = depths.of(&field) == Depth::Nested;
                (!is_nested).then(|| Landmark::PlatformName(field.text()))
            }
            Label::Device(_) => Some(Landmark::DeviceRow),
            _ => None,
        })
}

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// The bit field to which the next row adds a bit.
    bit_field: Option<BitField>,
    /// clinfo prints the compiler's output before the row that says that the build failed.
    build_log: Option<String>,
    depths: Depths,
    /// A name stood at the depth of the NULL section.
    has_nested_name: bool,
    /// A device's name had lost the spaces that show its depth.
    has_unpadded_name: bool,
}

/// A bit field, with the bits that have been read so far.
struct BitField {
    query: &'static Query,
    bits: u64,
}

impl Reader {
    fn field(&mut self, field: &Field) -> ControlFlow<()> {
        let is_in_null_section = self.is_in_null_section();
        let sections = &mut self.sections;
        match *field.label {
            Label::PlatformCount => sections.platform_count(value::number(&field.block()))?,
            Label::DeviceCount => sections.device_count(value::number(&field.block())),
            Label::OfflineCount => sections.begin_offline_devices(),
            Label::PlatformsError => {
                if let Some(code) = fatal_error_code(field) {
                    sections.platforms_failed(code);
                }
            }
            Label::DevicesError => {
                // clinfo stops at this error before it has printed the platform's name.
                sections.leave_counted_platform();
                if let Some(code) = fatal_error_code(field) {
                    sections.devices_failed(code);
                }
            }
            Label::Platform(query) | Label::Device(query) if is_name(query) => {
                self.name_row(query, field)?;
            }
            Label::Platform(_) | Label::Device(_) if is_in_null_section => {}
            Label::Platform(query) => self.platform_row(query, field),
            Label::Device(query) => self.device_row(query, field),
            Label::Bit(bit) => self.bit_row(bit, field),
            Label::Loader(query) => {
                let answers = &mut sections.loader().answers;
                if let Some(answer) = value::answer(query, field, Notation::Human) {
                    answers.record(query, answer);
                }
            }
            Label::NullCall(ref call) => {
                let call = null_section::call(call, &field.text());
                sections.report.null_platform.push(call);
            }
            Label::BuildLog => {
                let log = prefix(field.rest, MAX_BUILD_LOG_BYTES).trim();
                self.build_log = Some(log.replace(SOFT_BREAK, ""));
            }
            Label::ImageFormats => image_formats::take(sections, field, &HUMAN),
            Label::Ignored => {}
        }
        ControlFlow::Continue(())
    }

    fn platform_row(&mut self, query: &'static Query, field: &Field) {
        self.sections.watch_for_end(query, field, Notation::Human);
        let answer = value::answer(query, field, Notation::Human);
        if query != CL_PLATFORM_NAME {
            self.sections.platform_answer(query, answer);
            return;
        }
        let role = match field.next_label {
            Some(Label::DeviceCount | Label::Device(_) | Label::DevicesError) => {
                NameRole::DeviceHeading
            }
            _ => NameRole::Description,
        };
        self.sections.platform_name(answer, role);
    }

    fn device_row(&mut self, query: &'static Query, field: &Field) {
        if let Some(failure) = Placeholder::in_field(query, field) {
            self.failed_row(failure);
        } else if let Some(row) = merged_row(query) {
            self.merged_row(row, field);
        } else if bit_rows(query).is_some() || is_above_bit_rows(query, field) {
            if let Some(Label::Bit(_)) = field.next_label {
                self.bit_field = Some(BitField { query, bits: 0 });
            }
        } else {
            self.sections.watch_for_end(query, field, Notation::Human);
            let answer = value::answer(query, field, Notation::Human);
            self.sections.device_answer(query, answer);
        }
    }

    fn is_in_null_section(&self) -> bool {
        !self.sections.report.null_platform.is_empty()
    }

    /// The name of a platform or a device. The NULL section gives those again.
    fn name_row(&mut self, query: &'static Query, field: &Field) -> ControlFlow<()> {
        self.sections.is_recognised |= has_original_spacing(field);
        let depth = self.depths.of(field);
        if depth == Depth::Outer && self.has_nested_name {
            return self.sections.break_at_second_report();
        }
        self.has_nested_name |= depth == Depth::Nested;
        match self.sections.report.null_platform.last_mut() {
            Some(call) if query == CL_PLATFORM_NAME => call.platform_name = Some(field.text()),
            Some(call) => call.device_names.push(field.text()),
            None if depth == Depth::Nested => {}
            None if query == CL_PLATFORM_NAME => self.platform_row(query, field),
            None => {
                self.has_unpadded_name |= !depth::is_padded(field);
                self.sections.reach_first_row_of_device();
                self.device_row(query, field);
            }
        }
        ControlFlow::Continue(())
    }

    /// Without the spaces, a name that comes again with nothing under it may be a twin card, or the
    /// same card in the NULL section.
    fn note_doubtful_twins(&mut self) {
        if !self.has_unpadded_name || self.is_in_null_section() {
            return;
        }
        let mut names = HashSet::new();
        let is_doubtful = self.sections.report.devices().any(|numbered| {
            let device = numbered.device;
            !names.insert(device.name()) && device.answers.properties.len() == 1
        });
        if is_doubtful {
            self.sections.note(
                "clinfo names some devices several times, and the text has lost the spaces that \
                 show which, so there may be fewer devices than are listed",
            );
        }
    }

    fn failed_row(&mut self, failure: Placeholder) {
        let has_build_log = matches!(
            failure.answer,
            Answer::Error {
                step: Some(Step::BuildProgram | Step::CreateKernel),
                ..
            }
        );
        self.sections
            .device_answer(failure.query, Some(failure.answer));
        if has_build_log {
            self.sections.device().build_log = self.build_log.take();
        }
    }

    /// A bit field is stored once another kind of row shows that it is whole.
    fn bit_row(&mut self, bit: u64, field: &Field) {
        let Some(BitField { query, mut bits }) = self.bit_field.take() else {
            return;
        };
        let Some(is_set) = value::flag(&field.block()) else {
            return;
        };
        if is_set {
            bits |= bit;
        }
        match field.next_label {
            Some(Label::Bit(_)) => self.bit_field = Some(BitField { query, bits }),
            Some(_) => self.sections.device().answers.set_value(query, bits),
            None => {}
        }
    }

    fn merged_row(&mut self, row: &MergedRow, field: &Field) {
        let text = field.block();
        // After "pixels", "Endian" or a remark in brackets, no digit can be missing.
        if field.is_open_ended() && !text.ends_with(['s', 'n', ')']) {
            return;
        }
        let answers = &mut self.sections.device().answers;
        match row.shape {
            Shape::NvidiaAddress => nvidia_address(answers, &text),
            Shape::AddressBits => {
                merged_numbers(answers, row, &text);
                if let Some(found) = pattern!("^[0-9?]+, (?<order>Little|Big)").captures(&text) {
                    answers.set(CL_DEVICE_ENDIAN_LITTLE, &found["order"] == "Little");
                }
            }
            Shape::Version | Shape::VectorWidths => merged_numbers(answers, row, &text),
            Shape::Pixels => {
                merged_numbers(answers, row, &text);
                if row.members[0] == CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL {
                    forget_borrowed_yuv_width(answers);
                }
            }
        }
    }
}

/// The code in `number of devices : error -6`, which clinfo prints as it gives up.
fn fatal_error_code(field: &Field) -> Option<i32> {
    let text = field.all();
    let found = pattern!(r"^: error (?<code>-?[0-9]+)").captures(&text)?;
    found["code"].parse().ok()
}

fn is_name(query: &Query) -> bool {
    query == CL_PLATFORM_NAME || query == CL_DEVICE_NAME
}

/// clinfo gives each float atomic a row, where clscope joins them on one.
fn is_above_bit_rows(query: &Query, field: &Field) -> bool {
    matches!(query.kind, Kind::Flags(_))
        && matches!(field.next_label, Some(Label::Bit(_)))
        && field.block().is_empty()
}

/// Whether the row is indented and padded as clinfo printed it.
fn has_original_spacing(field: &Field) -> bool {
    field.margin.bytes().all(|byte| byte == b' ') && depth::is_padded(field)
}

/// clinfo 3 prints the width of a 2D image in place of that of a planar YUV one.
/// So only a width that differs from that is known to be the driver's answer.
fn forget_borrowed_yuv_width(answers: &mut Answers) {
    let plain_width = answers.number(CL_DEVICE_IMAGE2D_MAX_WIDTH);
    if plain_width.is_none() || plain_width == answers.number(CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL)
    {
        answers.forget(CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL);
    }
}

/// Older releases leave out the domain.
fn nvidia_address(answers: &mut Answers, text: &str) {
    let Some(address) = value::pci_address(text) else {
        return;
    };
    value::set_nvidia_address(answers, address);
    let has_domain = text.matches(':').count() > 1;
    if has_domain {
        answers.set(CL_DEVICE_PCI_DOMAIN_ID_NV, address.domain);
    }
}

/// Reads `8x8`, `8.6` or `16 / ?`, where `?` is how clscope writes an unknown member.
fn merged_numbers(answers: &mut Answers, row: &MergedRow, text: &str) {
    let Some(list) = pattern!(r"^[0-9?]+(?: ?[x./] ?[0-9?]+)*").find(text) else {
        return;
    };
    for (&query, item) in row.members.iter().zip(list.as_str().split(['x', '.', '/'])) {
        if let Some(number) = value::number(item) {
            answers.set_value(query, number);
        }
    }
}
