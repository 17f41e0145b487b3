//! AMD's own `clinfo`, from the APP SDK and ROCm.

use std::sync::LazyLock;

use super::scan::{Field, Labels};
use super::sections::Sections;
use super::value;
use crate::layout::amd::{
    DEVICE_COUNT, DEVICE_ROWS, Form, PLATFORM_COUNT, PLATFORM_ROWS, Row, shown_bits,
};
use crate::opencl::{KERNEL_MULTIPLE, query};
use crate::report::{Answer, Report, Step};
use crate::text::pattern;

enum Label {
    PlatformCount,
    DeviceCount,
    Error,
    Platform(&'static Row),
    Device(&'static Row),
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let fixed = [
        (PLATFORM_COUNT, Label::PlatformCount),
        (DEVICE_COUNT, Label::DeviceCount),
        ("ERROR:", Label::Error),
    ];
    let platform = PLATFORM_ROWS
        .iter()
        .map(|row| (row.label, Label::Platform(row)));
    let all = fixed.into_iter().chain(platform).chain(
        DEVICE_ROWS
            .iter()
            .map(|row| (row.label, Label::Device(row))),
    );
    Labels::new(all).only_where(|label, after| {
        !matches!(label, Label::Error) || after.trim_start().starts_with('c')
    })
});

pub fn read(text: &str) -> Option<Report> {
    let fields = LABELS.fields(text);
    let mut sections = Sections::default();
    let mut heading = None;
    // `Name:` and `Version:` are in every tool's output, so nothing counts before a label that is only this tool's.
    let is_own = |field: &Field<Label>| match field.meaning {
        Label::Device(row) => {
            row.query == "CL_DEVICE_TYPE" || row.query == "CL_DEVICE_MAX_COMPUTE_UNITS"
        }
        _ => true,
    };
    for (index, field) in fields
        .iter()
        .enumerate()
        .skip_while(|(_, field)| !is_own(field))
    {
        let count = || value::number(&field.block());
        match field.meaning {
            Label::PlatformCount
                if count().is_some_and(|count| !sections.platform_count(count)) =>
            {
                break;
            }
            Label::PlatformCount => {}
            Label::DeviceCount => count()
                .into_iter()
                .for_each(|count| sections.device_count(count)),
            Label::Error => error(&mut sections, &field.all()),
            Label::Platform(row) if row.query == "CL_PLATFORM_NAME" => {
                let heads_devices = fields
                    .get(index + 1)
                    .map(|next| !matches!(next.meaning, Label::Platform(_)));
                sections.platform_name(
                    value::answer(query(row.query)?, field, false),
                    heads_devices,
                );
            }
            Label::Platform(row) => {
                sections.platform_answer(row.query, value::answer(query(row.query)?, field, false))
            }
            // What follows a whole device is another tool's, such as rocminfo's `Name:`.
            Label::Device(row)
                if !is_own(field)
                    && sections.last_device().is_some_and(|device| {
                        device.answers.mentions(row.query)
                            && device.answers.mentions("CL_DEVICE_EXTENSIONS")
                    }) => {}
            Label::Device(row)
                if row.query == "CL_DEVICE_TYPE"
                    && !field.block().starts_with("CL_DEVICE_TYPE") => {}
            Label::Device(_)
                if sections.has_platform() && sections.platform().device_count == Some(0) => {}
            Label::Device(row) => drop(device_row(&mut sections, row, field, &mut heading)),
        }
    }
    sections.finish(Some("CL_DEVICE_EXTENSIONS"))
}

/// `ERROR: clGetDeviceIDs(-1)`, after which the tool stops.
fn error(sections: &mut Sections, text: &str) {
    let Some(found) = pattern!(r"^(cl\w+) ?\((-?[0-9]+)\)").captures(text) else {
        return;
    };
    let Ok(code) = found[2].parse() else { return };
    let steps = [
        Step::CreateContext,
        Step::CreateProgram,
        Step::BuildProgram,
        Step::CreateKernel,
        Step::KernelInfo,
    ];
    match (
        &found[1],
        steps.into_iter().find(|step| step.call() == &found[1]),
    ) {
        ("clGetPlatformIDs", _) => sections.platforms_failed(code),
        ("clGetDeviceIDs", _) => sections.devices_failed(code),
        (_, Some(step)) => sections.last_device().into_iter().for_each(|device| {
            device.answers.record(
                KERNEL_MULTIPLE,
                Answer::Error {
                    code,
                    step: Some(step),
                },
            )
        }),
        _ => {}
    }
}

fn device_row(
    sections: &mut Sections,
    row: &Row,
    field: &Field<Label>,
    heading: &mut Option<(&'static str, u64)>,
) -> Option<()> {
    let query = query(row.query)?;
    match row.form {
        Form::Handle => {}
        Form::Heading => *heading = Some((query.name, 0)),
        Form::Bit(bit) => {
            let (name, bits) = heading.as_mut()?;
            *bits |= if value::flag(&field.block())? { bit } else { 0 };
            let shown = shown_bits(name);
            if bit * 2 > shown {
                sections.device().answers.set_value(*name, *bits);
            }
        }
        Form::Element(index) => {
            let size = value::number(&field.block()).filter(|_| !field.is_open_ended())?;
            let answers = &mut sections.device().answers;
            let known = answers.numbers(row.query).unwrap_or_default();
            if known.len() == index {
                answers.set_value(row.query, [known, &[size]].concat());
            }
        }
        _ => sections.device_answer(row.query, value::answer(query, field, false)),
    }
    Some(())
}
