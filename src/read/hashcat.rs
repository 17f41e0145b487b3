//! `hashcat -I` and hashcat's start-up banner, from release 3 on.

use std::sync::LazyLock;

use super::scan::{Field, Labels};
use super::sections::Sections;
use super::value::{self, MIB};
use crate::opencl::errors::PLATFORM_NOT_FOUND;
use crate::opencl::query;
use crate::report::{Answers, Report};
use crate::text::pattern;

enum Label {
    /// CUDA, HIP or Metal, whose devices are no OpenCL devices.
    OtherBackend,
    Platform,
    BannerPlatform,
    OldBannerPlatform,
    Device,
    BannerDevice,
    NoPlatforms,
    NoLoader,
    /// The query under a platform, and under a device.
    Row(&'static str, &'static str),
    Memory,
    LocalMemory,
    Address,
    Other,
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let backends = [
        "CUDA Info:",
        "HIP Info:",
        "Metal Info:",
        "System Info:",
        "CUDA API (",
        "HIP API (",
        "METAL API (",
    ];
    let other = [
        "OpenCL Info:",
        "Vendor ID:",
        "Memory.Free:",
        "Memory.Unified:",
        "Preferred.Thrd:",
        "Benchmark relevant options:",
        "Hashmode:",
        "Hashtype:",
    ];
    let fixed = [
        ("OpenCL Platform ID #%", Label::Platform),
        ("Platform ID #%", Label::Platform),
        ("OpenCL API (", Label::BannerPlatform),
        ("OpenCL Platform #%:", Label::OldBannerPlatform),
        ("Backend Device ID #%", Label::Device),
        ("Device ID #%", Label::Device),
        ("Device #%:", Label::BannerDevice),
        (
            "clGetPlatformIDs(): CL_PLATFORM_NOT_FOUND_KHR",
            Label::NoPlatforms,
        ),
        ("ATTENTION! No OpenCL", Label::NoPlatforms),
        ("ATTENTION! No OpenCL,", Label::NoPlatforms),
        ("ATTENTION! No OpenCL-compatible", Label::NoPlatforms),
        ("ATTENTION! No OpenCL-compatible,", Label::NoPlatforms),
        ("Cannot find an OpenCL ICD loader", Label::NoLoader),
        (
            "Vendor:",
            Label::Row("CL_PLATFORM_VENDOR", "CL_DEVICE_VENDOR"),
        ),
        ("Name:", Label::Row("CL_PLATFORM_NAME", "CL_DEVICE_NAME")),
        (
            "Version:",
            Label::Row("CL_PLATFORM_VERSION", "CL_DEVICE_VERSION"),
        ),
        ("Type:", Label::Row("", "CL_DEVICE_TYPE")),
        (
            "Processor(s):",
            Label::Row("", "CL_DEVICE_MAX_COMPUTE_UNITS"),
        ),
        ("Clock:", Label::Row("", "CL_DEVICE_MAX_CLOCK_FREQUENCY")),
        (
            "OpenCL.Version:",
            Label::Row("", "CL_DEVICE_OPENCL_C_VERSION"),
        ),
        ("Driver.Version:", Label::Row("", "CL_DRIVER_VERSION")),
        ("Memory:", Label::Memory),
        ("Memory.Total:", Label::Memory),
        ("Local.Memory:", Label::LocalMemory),
        ("PCI.Addr.BDF:", Label::Address),
    ];
    let all = fixed
        .into_iter()
        .chain(backends.map(|label| (label, Label::OtherBackend)));
    Labels::new(all.chain(other.map(|label| (label, Label::Other))))
});

pub fn read(text: &str) -> Option<Report> {
    let mut sections = Sections::default();
    let mut is_opencl = true;
    let mut has_other_backend = false;
    for field in LABELS.fields(text) {
        let heading = match field.meaning {
            Label::Platform => Some((field.label_number(), Answers::default(), false)),
            Label::BannerPlatform | Label::OldBannerPlatform => banner_heading(&field),
            _ => None,
        };
        if let Some((number, answers, is_empty)) = heading {
            let number = number.map(|number| number.saturating_sub(1));
            if sections.has_platform()
                && sections
                    .report
                    .numbered_platforms()
                    .last()
                    .map(|(last, _)| last)
                    >= number
            {
                sections.second_report();
                break;
            }
            sections.close_platform();
            (is_opencl, sections.is_certain) = (true, true);
            sections.begin_platform(number).answers = answers;
            // A banner's heading with more text under it, and no device line, stands for an empty platform.
            if is_empty || pattern!("=== [A-Za-z]").is_match(&field.all()) {
                sections.close_platform();
            }
        }
        match field.meaning {
            Label::OtherBackend => {
                (is_opencl, has_other_backend) =
                    (false, has_other_backend || !field.label.starts_with('S'))
            }
            Label::NoPlatforms
                if !sections.is_certain
                    && pattern!("^[^.]*installation found").is_match(&field.all()) =>
            {
                no_loader(&mut sections)
            }
            Label::NoPlatforms => sections.platforms_failed(PLATFORM_NOT_FOUND),
            Label::NoLoader => no_loader(&mut sections),
            _ if !is_opencl => {}
            Label::Device if sections.has_platform() => drop(sections.begin_device()),
            Label::BannerDevice => drop(banner_device(&mut sections, &field)),
            _ if sections.has_platform() => drop(row(&mut sections, &field)),
            _ => {}
        }
    }
    // `-I` ends an empty platform with its version.
    if sections.has_platform()
        && sections.platform().name().is_some()
        && sections.platform().answers.mentions("CL_PLATFORM_VERSION")
    {
        sections.close_platform();
    }
    if has_other_backend && !sections.is_certain {
        (sections.is_certain, sections.report.source.cut) = (true, true);
        sections.report.source.notes.push(
            "hashcat lists only CUDA, HIP or Metal devices here, which say nothing of OpenCL"
                .into(),
        );
    }
    let is_listing = sections
        .report
        .platforms
        .iter()
        .any(|platform| platform.name().is_some());
    sections
        .is_certain
        .then(|| sections.finish(is_listing.then_some("CL_DRIVER_VERSION")))?
}

fn no_loader(sections: &mut Sections) {
    sections.is_certain = true;
    sections.report.loader.get_or_insert_default().error =
        Some("hashcat found no OpenCL library".into());
}

/// The platform's number, what is said of it, and whether it is said to have no device.
fn banner_heading(field: &Field<Label>) -> Option<(Option<usize>, Answers, bool)> {
    let mut answers = Answers::default();
    if matches!(field.meaning, Label::OldBannerPlatform) {
        let text = field.text();
        let found = pattern!(r"^(.*?)(, skipped.*| ={3,}.*| [*-])?$").captures(&text)?;
        answers.set_value("CL_PLATFORM_VENDOR", &found[1]);
        return Some((
            field.label_number(),
            answers,
            found
                .get(2)
                .is_some_and(|rest| rest.as_str().starts_with(',')),
        ));
    }
    let text = field.all();
    let found = pattern!(r"^(.*?) ?\) ?[-–] ?Platform ?#([0-9]+) ?\[([^\]]*)\]").captures(&text)?;
    answers.set_value("CL_PLATFORM_VERSION", &found[1]);
    answers.set_value("CL_PLATFORM_VENDOR", &found[3]);
    Some((found[2].parse().ok(), answers, false))
}

/// Warnings begin as device lines do, and lack the figures.
fn banner_device(sections: &mut Sections, field: &Field<Label>) -> Option<()> {
    let text = field.block();
    let line = pattern!(
        r"^(.{1,200}?), (?:skipped|([0-9]+)/([0-9]+) MB(?: \(([0-9]+) MB allocatable\)|( allocatable))?, (?:[0-9]+Mhz, )?([0-9]+)MCU|([0-9]+)MB, ([0-9]+)Mhz, ([0-9]+)MCU)"
    );
    let found = line.captures(&text).filter(|found| {
        !pattern!("^(?:WARNING|ATTENTION|Not |This |Kernel )").is_match(&found[1])
    })?;
    let figure = |group: usize| value::number(found.get(group)?.as_str());
    sections.is_certain = true;
    let is_nvidia = is_nvidia(sections);
    let device = sections.begin_device();
    device.answers.set_value("CL_DEVICE_NAME", &found[1]);
    let Some(total) = figure(3).or(figure(7)) else {
        device.remarks.push("hashcat skipped it".into());
        return Some(());
    };
    device
        .answers
        .set_value("CL_DEVICE_MAX_COMPUTE_UNITS", figure(6).or(figure(9))?);
    device
        .answers
        .properties
        .extend(figure(8).map(|clock| ("CL_DEVICE_MAX_CLOCK_FREQUENCY".into(), clock.into())));
    memory(
        &mut device.answers,
        total,
        figure(4).or(found.get(5).and(figure(2))),
        is_nvidia,
    );
    Some(())
}

fn is_nvidia(sections: &mut Sections) -> bool {
    sections.platform().answers.text("CL_PLATFORM_VENDOR") == Some("NVIDIA Corporation")
}

fn memory(answers: &mut Answers, total: u64, allocatable: Option<u64>, is_nvidia: bool) {
    value::set_rounded(
        answers,
        "CL_DEVICE_GLOBAL_MEM_SIZE",
        total.saturating_mul(MIB),
        MIB,
    );
    // hashcat halves the limit where memory is shared with the host. On NVIDIA, a quarter is the driver's own figure.
    if let Some(limit) = allocatable {
        let step = if is_nvidia && limit == total / 4 {
            MIB
        } else {
            limit.saturating_add(2).saturating_mul(MIB)
        };
        value::set_rounded(
            answers,
            "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
            limit.saturating_mul(MIB),
            step,
        );
    }
}

fn row(sections: &mut Sections, field: &Field<Label>) -> Option<()> {
    let (is_device, is_nvidia) = (sections.last_device().is_some(), is_nvidia(sections));
    let answers = if is_device {
        &mut sections.device().answers
    } else {
        &mut sections.platform().answers
    };
    match field.meaning {
        Label::Row(of_platform, of_device) => {
            let query = query(if is_device { of_device } else { of_platform })
                .filter(|query| !answers.mentions(query.name))?;
            answers.record(query.name, value::answer(query, field, true)?);
        }
        Label::Memory if is_device => {
            let text = field.block();
            let found = pattern!(r"^(?:([0-9]+)/)?([0-9]+) MB(?: \(limited to ([0-9]+) MB)?")
                .captures(&text)?;
            memory(
                answers,
                value::number(&found[2])?,
                found
                    .get(3)
                    .or(found.get(1))
                    .and_then(|limit| value::number(limit.as_str())),
                is_nvidia,
            );
        }
        Label::LocalMemory if is_device => {
            value::set_size(answers, "CL_DEVICE_LOCAL_MEM_SIZE", &field.block())?
        }
        Label::Address if is_device => {
            value::set_pci_address(answers, value::pci_address(&field.block())?, false)
        }
        _ => {}
    }
    Some(())
}
