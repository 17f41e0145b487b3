//! `john --list=opencl-devices`:
//!
//! ```text
//! Platform #0 name: Acme, version: OpenCL 3.0 Acme
//!     Device #0 (1) name:     Acme GT 100
//!     Device type:            GPU (LE)
//!     Global Memory:          8176 MiB (ECC)
//!     Parallel compute cores: 16
//! ```

use std::ops::ControlFlow;
use std::sync::LazyLock;

use super::scan::{self, Labels};
use super::sections::Sections;
use super::value::{self, Notation};
use crate::calls::Function;
use crate::layout::john::{Content, ROWS, VECTOR_TYPES};
use crate::opencl::queries::*;
use crate::opencl::{KERNEL_MULTIPLE, Key, Query};
use crate::report::{Answer, Answers, Device, KernelTest, Report, Step};
use crate::text::pattern;

#[derive(Clone, Copy)]
enum Label {
    Platform,
    PlatformRow(&'static Query),
    Device,
    DeviceRow(Content),
    /// Says what john could not do with the device.
    Status,
    NoLoader,
    NoPlatforms,
    NoDevices,
    /// john's own estimate, or what it read from another library. It ends the value before it.
    Ignored,
}

type Field<'a> = scan::Field<'a, Label>;

#[rustfmt::skip]
const OTHER_LABELS: &[(&str, Label)] = &[
    ("Platform #% name:",                  Label::Platform),
    ("Platform version:",                  Label::PlatformRow(CL_PLATFORM_VERSION.query())),
    ("Platform extensions:",               Label::PlatformRow(CL_PLATFORM_EXTENSIONS.query())),
    ("Device #% (%) name:",                Label::Device),
    ("Device #% name:",                    Label::Device),
    ("Status:",                            Label::Status),
    ("Cannot load OpenCL library",         Label::NoLoader),
    ("Error: No OpenCL-capable platforms", Label::NoPlatforms),
    ("Error: No OpenCL-capable devices",   Label::NoDevices),
    ("No OpenCL devices were found on",    Label::NoDevices),
    ("Stream processors:",                 Label::Ignored),
    ("CUDA cores:",                        Label::Ignored),
    ("CUDA INT32 cores:",                  Label::Ignored),
    ("Speed index:",                       Label::Ignored),
    ("ADL:",                               Label::Ignored),
    ("NVML id:",                           Label::Ignored),
    ("PCI lanes:",                         Label::Ignored),
    ("Fan speed:",                         Label::Ignored),
    ("Temperature:",                       Label::Ignored),
    ("Utilization:",                       Label::Ignored),
];

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let mut labels = Labels::new(OTHER_LABELS.iter().copied());
    for row in ROWS {
        labels.add(row.label, Label::DeviceRow(row.content));
    }
    labels
});

pub fn read(text: &str) -> Option<Report> {
    let mut sections = Sections::default();
    for field in LABELS.fields(text) {
        if read_field(&mut sections, &field).is_break() {
            break;
        }
    }
    sections.expect_of_each_device(CL_DEVICE_MAX_COMPUTE_UNITS);
    sections.finish()
}

fn read_field(sections: &mut Sections, field: &Field) -> ControlFlow<()> {
    match *field.label {
        Label::Platform => platform(sections, field)?,
        Label::PlatformRow(query) => {
            if sections.has_platform() {
                plain(&mut sections.platform().answers, query, field);
            }
        }
        Label::Device => {
            sections.is_recognised = true;
            if let Some(name) = value::answer(CL_DEVICE_NAME.query(), field, Notation::Raw) {
                sections.begin_device().answers.record(CL_DEVICE_NAME, name);
            }
        }
        Label::DeviceRow(content) => {
            if let Some(device) = sections.last_device() {
                device_row(&mut device.answers, content, field);
            }
        }
        Label::Status => {
            if let Some(device) = sections.last_device() {
                status(device, &field.block());
            }
        }
        Label::NoLoader => sections.loader_failed("john could not load the OpenCL library"),
        Label::NoPlatforms => sections.no_platforms(),
        Label::NoDevices => {
            // There are platforms, then, and the text does not show them.
            if !sections.has_platform() {
                sections.mark_cut();
            }
            sections.is_recognised = true;
            sections.close_platform();
        }
        Label::Ignored => {}
    }
    ControlFlow::Continue(())
}

fn platform(sections: &mut Sections, field: &Field) -> ControlFlow<()> {
    let number = field.label_number();
    if !sections.may_follow(number) {
        return sections.break_at_second_report();
    }
    sections.is_recognised = true;
    sections.close_platform();
    let answers = &mut sections.begin_platform(number).answers;
    let text = field.text();
    let (name, version) = text.split_once(", version:").unwrap_or((&text, ""));
    if !name.is_empty() {
        answers.set(CL_PLATFORM_NAME, name);
    }
    if !version.trim().is_empty() {
        answers.set(CL_PLATFORM_VERSION, version.trim());
    }
    ControlFlow::Continue(())
}

/// Reads `Queue creation error (CL_OUT_OF_HOST_MEMORY (-6))`.
fn status(device: &mut Device, text: &str) {
    let status = pattern!(r"^(?<object>Context|Queue) creation error \((?<error>[^)]*)\)");
    let Some(found) = status.captures(text) else {
        return;
    };
    let Some(code) = value::error_code(&found["error"]) else {
        return;
    };
    if &found["object"] == "Context" {
        let step = Some(Step::CreateContext);
        device
            .answers
            .record(KERNEL_MULTIPLE, Answer::Error { code, step });
    } else {
        let call = Function::clCreateCommandQueue.into();
        device.kernel_test = Some(KernelTest::Failed { call, code });
    }
}

fn device_row(answers: &mut Answers, content: Content, field: &Field) {
    match content {
        Content::Plain(query) => plain(answers, query, field),
        Content::Extensions => plain(answers, CL_DEVICE_EXTENSIONS.query(), field),
        Content::KernelTimeout => plain(answers, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV.query(), field),
        Content::TimerResolution => {
            plain(answers, CL_DEVICE_PROFILING_TIMER_RESOLUTION.query(), field);
        }
        Content::Type => device_type(answers, &field.block()),
        Content::DriverVersion => driver_version(answers, &field.text()),
        Content::VectorWidths(queries) => vector_widths(answers, queries, field),
        Content::Size(query) => size(answers, query, &field.block()),
        Content::GlobalMemory => size(answers, CL_DEVICE_GLOBAL_MEM_SIZE, &field.block()),
        Content::LocalMemory => size(answers, CL_DEVICE_LOCAL_MEM_SIZE, &field.block()),
        Content::ComputeCapability => compute_capability(answers, &field.block()),
        Content::PciAddress => {
            if let Some(address) = value::pci_address(&field.block()) {
                value::set_pci_address(answers, address);
            }
        }
    }
}

fn plain(answers: &mut Answers, query: &'static Query, field: &Field) {
    if let Some(answer) = value::answer(query, field, Notation::Raw) {
        answers.record(query, answer);
    }
}

fn device_type(answers: &mut Answers, text: &str) {
    if text.is_empty() {
        return;
    }
    let Some(device_type) = value::typed(&CL_DEVICE_TYPE, text, Notation::Human) else {
        return;
    };
    answers.set_value(CL_DEVICE_TYPE, device_type);
    if let Some(found) = pattern!(r"\((?<byte_order>LE|BE)\)").captures(text) {
        answers.set(CL_DEVICE_ENDIAN_LITTLE, &found["byte_order"] == "LE");
    }
}

fn driver_version(answers: &mut Answers, text: &str) {
    let johns_opinion = pattern!(
        r"(?: - (?:Catalyst|Crimson|AMDGPU).*| ?\[(?:recommended|supported|known bad)\])$"
    );
    let version = johns_opinion.replace(text, "");
    if !version.is_empty() {
        answers.set(CL_DRIVER_VERSION, version);
    }
}

fn vector_widths(answers: &mut Answers, queries: [Key<u64>; 4], field: &Field) {
    let text = field.block();
    for (type_name, query) in VECTOR_TYPES.into_iter().zip(queries) {
        let Some((_, after_name)) = text.split_once(type_name) else {
            return;
        };
        let is_whole = after_name.contains(',') || !field.is_open_ended();
        match value::number(after_name) {
            Some(width) if is_whole => answers.set(query, width),
            _ => return,
        }
    }
}

/// Reads a size, and the remark in brackets that global and local memory have after it.
fn size(answers: &mut Answers, query: Key<u64>, text: &str) {
    // hashcat has a row for local memory too, and its listing is often pasted below.
    if answers.mentions(query) {
        return;
    }
    let Some(size) = value::size(text) else {
        return;
    };
    size.store(answers, query);
    let first_brackets = pattern!(r"^[^(]*\((?<remark>ECC|Local|Global)\)");
    let Some(found) = first_brackets.captures(text) else {
        return;
    };
    let remark = &found["remark"];
    if remark == "ECC" {
        answers.set(CL_DEVICE_ERROR_CORRECTION_SUPPORT, true);
    } else if let Some(kind) = value::typed(&CL_DEVICE_LOCAL_MEM_TYPE, remark, Notation::Human) {
        answers.set_value(CL_DEVICE_LOCAL_MEM_TYPE, kind);
    }
}

fn compute_capability(answers: &mut Answers, text: &str) {
    let Some((major, minor)) = text.split_once('.') else {
        return;
    };
    let Some(major) = value::number(major) else {
        return;
    };
    answers.set(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major);
    if let Some(minor) = value::number(minor) {
        answers.set(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor);
    }
}
