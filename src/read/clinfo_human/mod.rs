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

mod labels;
mod null_section;

use std::ops::ControlFlow;

use super::scan::{self, SOFT_BREAK};
use super::sections::{NameRole, Sections};
use super::value::{self, Notation, Placeholder};
use crate::layout::clinfo::{MergedRow, Shape, bit_rows, merged_row};
use crate::opencl::Query;
use crate::opencl::names::Name;
use crate::opencl::queries::*;
use crate::report::{Answer, Answers, Report, Step};
use crate::text::{pattern, prefix};
use labels::{LABELS, Label};

const MAX_BUILD_LOG_BYTES: usize = 4096;

type Field<'a> = scan::Field<'a, Label>;

pub fn read(text: &str) -> Option<Report> {
    let fields = LABELS.fields(text);
    let mut reader = Reader::default();
    for field in &fields {
        if reader.field(field).is_break() {
            break;
        }
    }
    reader.sections.expect_of_each_device(CL_DEVICE_EXTENSIONS);
    reader.sections.finish_even_if_excerpt()
}

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// The bit field to which the next row adds a bit.
    bit_field: Option<BitField>,
    /// clinfo prints the compiler's output before the row that says that the build failed.
    build_log: Option<String>,
    /// How far the first name of a platform or a device was indented.
    name_indent: Option<usize>,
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
            Label::Platform(query) => self.platform_row(query, field),
            Label::Device(query) => self.device_row(query, field),
            Label::Bit(name) => self.bit_row(name, field),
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
            Label::Ignored => {}
        }
        ControlFlow::Continue(())
    }

    fn platform_row(&mut self, query: &'static Query, field: &Field) {
        if self.took_for_null_section(query, field) {
            return;
        }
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
        if self.took_for_null_section(query, field) {
            return;
        }
        if let Some(failure) = Placeholder::in_field(query, field) {
            self.failed_row(failure);
        } else if let Some(row) = merged_row(query) {
            self.merged_row(row, field);
        } else if bit_rows(query).is_some() {
            if let Some(Label::Bit(_)) = field.next_label {
                self.bit_field = Some(BitField { query, bits: 0 });
            }
        } else {
            let answer = value::answer(query, field, Notation::Human);
            self.sections.device_answer(query, answer);
        }
    }

    /// The NULL section names platforms and devices again. Returns whether the row stands in that
    /// section, in which case it has been dealt with.
    fn took_for_null_section(&mut self, query: &Query, field: &Field) -> bool {
        let is_name = query == CL_PLATFORM_NAME || query == CL_DEVICE_NAME;
        let mut is_nested = false;
        if is_name && has_original_spacing(field) {
            self.sections.is_recognised = true;
            is_nested = self.sections.report.null_platform.is_empty() && self.is_nested(field);
        }
        let Some(call) = self.sections.report.null_platform.last_mut() else {
            return is_nested;
        };
        if query == CL_PLATFORM_NAME {
            call.platform_name = Some(field.text());
        } else if query == CL_DEVICE_NAME {
            call.device_names.push(field.text());
        }
        true
    }

    /// Whether a name is one level deeper than the first. That shows the NULL section even where
    /// `grep` has dropped all its other rows.
    fn is_nested(&mut self, name: &Field) -> bool {
        const LEVEL: usize = 2;
        let indent = name.margin.len();
        indent >= LEVEL && indent == *self.name_indent.get_or_insert(indent) + LEVEL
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
    fn bit_row(&mut self, name: &Name, field: &Field) {
        let Some(BitField { query, mut bits }) = self.bit_field.take() else {
            return;
        };
        let Some(is_set) = value::flag(&field.block()) else {
            return;
        };
        if is_set {
            bits |= name.value;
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
            Shape::Version | Shape::Pixels | Shape::VectorWidths => {
                merged_numbers(answers, row, &text);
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

/// Whether the row is indented and padded as clinfo printed it.
fn has_original_spacing(field: &Field) -> bool {
    field.margin.bytes().all(|byte| byte == b' ') && field.rest.starts_with("    ")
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
