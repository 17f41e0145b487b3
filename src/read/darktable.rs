//! `darktable-cltest` and `darktable -d opencl`, from release 2 on.

use std::sync::LazyLock;

use super::scan::{Field, Labels};
use super::sections::Sections;
use super::value;
use crate::opencl::query;
use crate::report::{Answers, Device, Platform, Report};
use crate::text::pattern;

enum Label {
    Message,
    Device,
    Platform,
    Rejection,
    Row(&'static str),
    Size(&'static str),
    ImageSize,
    Alignment,
    Other,
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let fixed = [
        ("[opencl_init]", Label::Message),
        ("[check platform]", Label::Message),
        ("[dt_opencl_device_init]", Label::Message),
        ("DEVICE:", Label::Device),
        ("PLATFORM, VENDOR & ID:", Label::Platform),
        ("PLATFORM NAME & VENDOR:", Label::Platform),
        ("***", Label::Rejection),
        ("DRIVER VERSION:", Label::Row("CL_DRIVER_VERSION")),
        ("DEVICE VERSION:", Label::Row("CL_DEVICE_VERSION")),
        ("DEVICE_TYPE:", Label::Row("CL_DEVICE_TYPE")),
        ("COMPUTE UNITS:", Label::Row("CL_DEVICE_MAX_COMPUTE_UNITS")),
        (
            "MAX WORK GROUP SIZE:",
            Label::Row("CL_DEVICE_MAX_WORK_GROUP_SIZE"),
        ),
        (
            "MAX WORK ITEM DIMENSIONS:",
            Label::Row("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS"),
        ),
        (
            "MAX WORK ITEM SIZES:",
            Label::Row("CL_DEVICE_MAX_WORK_ITEM_SIZES"),
        ),
        ("GLOBAL MEM SIZE:", Label::Size("CL_DEVICE_GLOBAL_MEM_SIZE")),
        ("LOCAL MEM SIZE:", Label::Size("CL_DEVICE_LOCAL_MEM_SIZE")),
        (
            "MAX MEM ALLOC:",
            Label::Size("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
        ),
        (
            "MAX CONSTANT BUFFER:",
            Label::Size("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"),
        ),
        ("MAX IMAGE SIZE:", Label::ImageSize),
        ("ADDRESS ALIGN:", Label::Alignment),
    ];
    let other = [
        "CONF KEY:",
        "CANONICAL NAME:",
        "ASYNC PIXELPIPE:",
        "PINNED MEMORY TRANSFER:",
        "CUDA_TOOLKIT:",
        "OPENCL FAST MODE:",
    ];
    Labels::new(
        fixed
            .into_iter()
            .chain(other.map(|label| (label, Label::Other))),
    )
});

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// Each device, with what is said of its platform.
    devices: Vec<(Answers, Device)>,
    /// The number under which releases before 4.0 last spoke of a device.
    old_number: Option<String>,
    is_finished: bool,
}

pub fn read(text: &str) -> Option<Report> {
    let mut reader = Reader::default();
    let text = pattern!(r"(?m)^ *[0-9]+[.,][0-9]+ \[").replace_all(text, "[");
    for field in LABELS.fields(&text) {
        match field.meaning {
            Label::Message if reader.is_finished && field.all().starts_with("found ") => {
                reader.sections.second_report();
                break;
            }
            Label::Message => drop(reader.message(&field.all())),
            _ => drop(reader.row(&field)),
        }
    }
    let Reader {
        mut sections,
        devices,
        is_finished,
        ..
    } = reader;
    for (answers, device) in devices {
        let platforms = &mut sections.report.platforms;
        if platforms
            .last()
            .is_none_or(|last| last.answers != answers || last.devices().is_empty())
        {
            platforms.push(Platform {
                answers,
                ..Platform::default()
            });
        }
        platforms
            .last_mut()?
            .devices
            .get_or_insert_default()
            .push(device);
    }
    sections.report.source.cut |= !is_finished;
    sections.is_certain.then(|| sections.finish(None))?
}

impl Reader {
    fn message(&mut self, text: &str) -> Option<()> {
        let sections = &mut self.sections;
        if let Some(found) = pattern!("^found ([0-9]+) platform").captures(text) {
            sections.platform_count(value::number(&found[1])?);
        } else if let Some(found) =
            pattern!(r"^no devices found for (.*?) \(vendor\) [-–] (.*?) \(name\)").captures(text)
        {
            let answers = &mut sections.begin_platform(None).answers;
            answers.set_value("CL_PLATFORM_VENDOR", &found[1]);
            answers.set_value("CL_PLATFORM_NAME", &found[2]);
            sections.device_count(0);
        } else if let Some(found) =
            pattern!("^platform [`'](.*?)' with key [^ ]* is NOT active").captures(text)
        {
            sections.is_certain = true;
            sections
                .begin_platform(None)
                .answers
                .set_value("CL_PLATFORM_NAME", &found[1]);
            sections.report.source.notes.push(format!(
                "the platform {} is switched off in darktable's preferences",
                &found[1]
            ));
        } else if let Some(code) =
            pattern!("^could not get device id(?: size)?: ([-A-Z_0-9]+)").captures(text)
        {
            sections.begin_platform(None);
            sections.devices_failed(value::error_code(&code[1])?);
        } else if let Some(found) = pattern!(
            "^(?:could not get platforms|no opencl platform available)(?:: ([-A-Z_0-9]{2,}))?"
        )
        .captures(text)
        {
            sections.platforms_failed(
                found
                    .get(1)
                    .and_then(|code| value::error_code(code.as_str()))
                    .unwrap_or(0),
            );
        } else if pattern!("^no working (?:'.*' )?opencl library found").is_match(text) {
            sections.is_certain = true;
            sections.report.loader.get_or_insert_default().error =
                Some("darktable found no working OpenCL library".into());
        } else if text.starts_with("FINALLY") {
            self.is_finished = true;
        } else {
            self.old_device_line(text)?;
        }
        Some(())
    }

    fn old_device_line(&mut self, text: &str) -> Option<()> {
        let line = pattern!(r"^(discarding )?(?:CPU )?device ([0-9]+)(?: [`'](.*?)'(?: \([^()]*\))?([ .].*|$)|: (.*))")
            .captures(text)?;
        let name = line.get(3).or(line.get(5))?.as_str();
        if self.old_number.replace(line[2].to_owned()).as_deref() != Some(&line[2]) {
            self.begin_device(name);
        }
        let device = &mut self.devices.last_mut()?.1;
        let rest = line.get(4).map_or("", |rest| rest.as_str().trim());
        if line.get(1).is_some() {
            let reason = if text.contains("CPU device") {
                "a CPU"
            } else {
                rest.split('.').next()?
            };
            device
                .remarks
                .push(format!("darktable rejects it: {reason}"));
        } else if let Some(size) = rest.strip_prefix("supports image sizes of ") {
            image_size(&mut device.answers, size)?;
        } else {
            value::set_size(
                &mut device.answers,
                "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
                rest.strip_prefix("allows GPU memory allocations of up to ")?,
            )?;
        }
        Some(())
    }

    fn begin_device(&mut self, name: &str) {
        self.sections.is_certain = true;
        let mut device = Device::default();
        device.answers.set_value("CL_DEVICE_NAME", name);
        self.devices.push((Answers::default(), device));
    }

    fn row(&mut self, field: &Field<Label>) -> Option<()> {
        if matches!(field.meaning, Label::Device) {
            self.begin_device(&pattern!("^[0-9]+: [`'](.*)'").captures(&field.text())?[1]);
        }
        let (platform, device) = self.devices.last_mut()?;
        let answers = &mut device.answers;
        match field.meaning {
            Label::Platform => {
                let text = field.text();
                let found = pattern!("^(.*?), (.*?)(?:, ID=([0-9]+))?$").captures(&text)?;
                platform.set_value("CL_PLATFORM_NAME", &found[1]);
                platform.set_value("CL_PLATFORM_VENDOR", &found[2]);
                answers.set_value(
                    "CL_DEVICE_VENDOR_ID",
                    value::number(found.get(3)?.as_str()).filter(|_| !field.is_open_ended())?,
                );
            }
            Label::Rejection => {
                let reason = Some(field.text()).filter(|text| {
                    pattern!("discard|insufficient|not |blacklist|image support").is_match(text)
                })?;
                device.remarks.push(format!(
                    "darktable rejects it: {}",
                    reason.trim_end_matches([' ', '*'])
                ));
            }
            Label::Row("CL_DEVICE_VERSION") => answers.set_value(
                "CL_DEVICE_VERSION",
                pattern!("^OpenCL [0-9].*?(?:,|$)")
                    .find(&field.text())?
                    .as_str()
                    .trim_end_matches([',', ' ']),
            ),
            Label::Row(name) => {
                answers.record(name, value::answer(query(name)?, field, true)?);
                let memory = pattern!("^[A-Z]+, (unified|dedicated) mem")
                    .captures(&field.block())
                    .map(|found| &found[1] == "unified");
                answers.set_value("CL_DEVICE_HOST_UNIFIED_MEMORY", memory?);
            }
            Label::Size(name) => value::set_size(answers, name, &field.block())?,
            Label::ImageSize if !field.is_open_ended() => image_size(answers, &field.block())?,
            Label::Alignment if !field.is_open_ended() => answers.set_value(
                "CL_DEVICE_MEM_BASE_ADDR_ALIGN",
                value::number(&field.block())?.checked_mul(8)?,
            ),
            _ => {}
        }
        Some(())
    }
}

fn image_size(answers: &mut Answers, text: &str) -> Option<()> {
    let (width, height) = text.split_once('x')?;
    answers.set_value("CL_DEVICE_IMAGE2D_MAX_WIDTH", value::number(width)?);
    answers.set_value("CL_DEVICE_IMAGE2D_MAX_HEIGHT", value::number(height)?);
    answers.set_value("CL_DEVICE_IMAGE_SUPPORT", true);
    Some(())
}
