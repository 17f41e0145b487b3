//! `john --list=opencl-devices`.

use std::sync::LazyLock;

use super::scan::{Field, Labels};
use super::sections::Sections;
use super::value;
use crate::layout::john::{Form, ROWS, VECTOR_TYPES, vector_query};
use crate::opencl::{KERNEL_MULTIPLE, query};
use crate::report::{Answer, Answers, Report, Step};
use crate::text::pattern;

enum Label {
    Platform,
    PlatformRow(&'static str),
    Device,
    Status,
    NoPlatforms,
    NoDevices,
    Row(&'static str, Form),
    /// John's own estimate, or what it read from another library.
    Other,
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let fixed = [
        ("Platform #% name:", Label::Platform),
        (
            "Platform version:",
            Label::PlatformRow("CL_PLATFORM_VERSION"),
        ),
        (
            "Platform extensions:",
            Label::PlatformRow("CL_PLATFORM_EXTENSIONS"),
        ),
        ("Device #% (%) name:", Label::Device),
        ("Device #% name:", Label::Device),
        ("Status:", Label::Status),
        ("Error: No OpenCL-capable platforms", Label::NoPlatforms),
        ("Error: No OpenCL-capable devices", Label::NoDevices),
        ("No OpenCL devices were found on", Label::NoDevices),
    ];
    let other = [
        "Stream processors:",
        "CUDA cores:",
        "CUDA INT32 cores:",
        "Speed index:",
        "ADL:",
        "NVML id:",
        "PCI lanes:",
        "Fan speed:",
        "Temperature:",
        "Utilization:",
    ];
    let rows = ROWS.map(|(label, query, form)| (label, Label::Row(query, form)));
    Labels::new(
        fixed
            .into_iter()
            .chain(rows)
            .chain(other.map(|label| (label, Label::Other))),
    )
});

pub fn read(text: &str) -> Option<Report> {
    let mut sections = Sections::default();
    for field in LABELS.fields(text) {
        match field.meaning {
            Label::Platform
                if sections
                    .report
                    .numbered_platforms()
                    .last()
                    .map(|(number, _)| number)
                    >= field.label_number() =>
            {
                sections.second_report();
                break;
            }
            Label::Platform => {
                sections.close_platform();
                sections.is_certain = true;
                let text = field.text();
                let (name, version) = text.split_once(", version:").unwrap_or((&text, ""));
                let answers = &mut sections.begin_platform(field.label_number()).answers;
                for (query, text) in [
                    ("CL_PLATFORM_NAME", name),
                    ("CL_PLATFORM_VERSION", version.trim()),
                ] {
                    answers
                        .properties
                        .extend((!text.is_empty()).then(|| (query.into(), text.into())));
                }
            }
            Label::PlatformRow(name) if sections.has_platform() => {
                value::answer(query(name)?, &field, false)
                    .into_iter()
                    .for_each(|answer| sections.platform().answers.record(name, answer));
            }
            Label::Device => {
                sections.is_certain = true;
                let name = value::answer(query("CL_DEVICE_NAME")?, &field, false);
                name.into_iter().for_each(|name| {
                    sections
                        .begin_device()
                        .answers
                        .record("CL_DEVICE_NAME", name)
                });
            }
            Label::NoPlatforms => sections.platforms_failed(0),
            Label::NoDevices => {
                sections.report.source.cut |= !sections.has_platform();
                sections.is_certain = true;
                sections.close_platform();
            }
            Label::Status => drop(
                sections
                    .last_device()
                    .and_then(|device| status(&mut device.answers, &field.text())),
            ),
            Label::Row(name, form) => {
                _ = sections
                    .last_device()
                    .and_then(|device| row(&mut device.answers, name, *form, &field))
            }
            Label::PlatformRow(_) | Label::Other => {}
        }
    }
    sections
        .is_certain
        .then(|| sections.finish(Some("CL_DEVICE_MAX_COMPUTE_UNITS")))?
}

fn status(answers: &mut Answers, text: &str) -> Option<()> {
    let code = value::error_code(text.strip_prefix("Context creation error")?)?;
    answers.record(
        KERNEL_MULTIPLE,
        Answer::Error {
            code,
            step: Some(Step::CreateContext),
        },
    );
    Some(())
}

fn row(answers: &mut Answers, name: &str, form: Form, field: &Field<Label>) -> Option<()> {
    let text = field.block();
    match form {
        // John appends its opinion of the driver.
        Form::Plain if name == "CL_DRIVER_VERSION" => {
            let opinion = pattern!(
                r"(?: - (?:Catalyst|Crimson|AMDGPU).*| ?\[(?:recommended|supported|known bad)\])$"
            );
            answers.set_value(
                name,
                Some(opinion.replace(&field.text(), "").into_owned())
                    .filter(|version| !version.is_empty())?,
            );
        }
        Form::Plain | Form::Nanoseconds | Form::YesNo => {
            answers.record(name, value::answer(query(name)?, field, false)?)
        }
        Form::Type => {
            answers.set_value(
                name,
                value::typed(
                    query(name)?,
                    Some(&text).filter(|text| !text.is_empty())?,
                    true,
                )?,
            );
            answers.set_value(
                "CL_DEVICE_ENDIAN_LITTLE",
                &pattern!(r"\(([LB])E\)").captures(&text)?[1] == "L",
            );
        }
        Form::Size | Form::LocalMemory => {
            value::set_size(answers, name, &text)?;
            match &pattern!(r"^[^(]*\((ECC|Local|Global)\)").captures(&text)?[1] {
                "ECC" => answers.set_value("CL_DEVICE_ERROR_CORRECTION_SUPPORT", true),
                kind => {
                    answers.set_value("CL_DEVICE_LOCAL_MEM_TYPE", 1 + u64::from(kind == "Global"))
                }
            }
        }
        Form::VectorWidths => {
            for kind in VECTOR_TYPES {
                let width = text.split_once(kind)?.1;
                answers.set_value(
                    &vector_query(name, kind),
                    value::number(width)
                        .filter(|_| width.contains(',') || !field.is_open_ended())?,
                );
            }
        }
        Form::ComputeCapability => {
            let (major, minor) = text.split_once('.')?;
            answers.set_value(name, value::number(major)?);
            answers.set_value(
                "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV",
                value::number(minor)?,
            );
        }
        Form::Topology => value::set_pci_address(answers, value::pci_address(&text)?, false),
    }
    Some(())
}
