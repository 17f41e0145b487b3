//! BOINC's `coproc_info.xml`, and the `<coprocs>` element of its other files. It is scanned, not parsed: BOINC does
//! not escape what drivers say, and pastes are cut.

use super::damage::SOFT_BREAK;
use super::scan::flatten;
use super::sections::Sections;
use super::{boinc_log, value};
use crate::opencl::names::{CPU, GPU};
use crate::opencl::{Kind, query};
use crate::report::{Answers, Device, Report, Value};
use crate::text::pattern;

const ELEMENTS: [(&str, &str); 23] = [
    ("name", "CL_DEVICE_NAME"),
    ("vendor", "CL_DEVICE_VENDOR"),
    ("vendor_id", "CL_DEVICE_VENDOR_ID"),
    ("available", "CL_DEVICE_AVAILABLE"),
    ("half_fp_config", "CL_DEVICE_HALF_FP_CONFIG"),
    ("single_fp_config", "CL_DEVICE_SINGLE_FP_CONFIG"),
    ("double_fp_config", "CL_DEVICE_DOUBLE_FP_CONFIG"),
    ("endian_little", "CL_DEVICE_ENDIAN_LITTLE"),
    ("execution_capabilities", "CL_DEVICE_EXECUTION_CAPABILITIES"),
    ("extensions", "CL_DEVICE_EXTENSIONS"),
    ("global_mem_size", "CL_DEVICE_GLOBAL_MEM_SIZE"),
    ("local_mem_size", "CL_DEVICE_LOCAL_MEM_SIZE"),
    ("max_clock_frequency", "CL_DEVICE_MAX_CLOCK_FREQUENCY"),
    ("max_compute_units", "CL_DEVICE_MAX_COMPUTE_UNITS"),
    (
        "nv_compute_capability_major",
        "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV",
    ),
    (
        "nv_compute_capability_minor",
        "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV",
    ),
    (
        "amd_simd_per_compute_unit",
        "CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD",
    ),
    ("amd_simd_width", "CL_DEVICE_SIMD_WIDTH_AMD"),
    (
        "amd_simd_instruction_width",
        "CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD",
    ),
    ("opencl_device_version", "CL_DEVICE_VERSION"),
    ("opencl_driver_version", "CL_DRIVER_VERSION"),
    ("opencl_platform_version", "CL_PLATFORM_VERSION"),
    ("platform_vendor", "CL_PLATFORM_VENDOR"),
];

pub fn read(text: &str) -> Option<Report> {
    if !text.contains("</") {
        return None;
    }
    let text = text.replace(SOFT_BREAK, "");
    let mut sections = Sections::default();
    let mut open: Option<Device> = None;
    let mut platform = Answers::default();
    for found in
        pattern!(r"<(/?)([a-z_]+)>(?:([^<]*)(</)?)").captures_iter(&text.replace("</", "</></"))
    {
        let (is_end, element) = (!found[1].is_empty(), &found[2]);
        let holds_device = element == "opencl_cpu_info"
            || (element.ends_with("_opencl") && element != "have_opencl");
        if holds_device {
            if let Some(device) = open.take() {
                add(&mut sections, std::mem::take(&mut platform), device);
            }
            open = (!is_end).then(Device::default);
            let kind = if element == "opencl_cpu_info" {
                Some(CPU)
            } else {
                (element != "other_opencl" && element != "coproc_opencl").then_some(GPU)
            };
            open.iter_mut().for_each(|device| {
                device
                    .answers
                    .properties
                    .extend(kind.map(|kind| ("CL_DEVICE_TYPE".into(), kind.into())))
            });
        } else if let Some((_, name)) = ELEMENTS
            .iter()
            .find(|(known, _)| *known == element && !is_end && found.get(4).is_some())
        {
            let answers = if name.starts_with("CL_PLATFORM") {
                Some(&mut platform)
            } else {
                open.as_mut().map(|device| &mut device.answers)
            };
            answers.and_then(|answers| store(answers, name, &flatten(&found[3])));
        }
    }
    if let Some(device) = open {
        add(&mut sections, platform, device);
        sections.report.source.cut = true;
    }
    if !sections.is_certain && (text.contains("<coprocs>") || text.contains("<warning>")) {
        boinc_log::warnings(&mut sections, &flatten(&text));
        if !sections.is_certain && text.contains("<coprocs>") {
            (sections.is_certain, sections.report.source.cut) = (true, true);
            sections.report.source.notes.push(
                "BOINC lists no OpenCL device here, and does not say whether there is a platform"
                    .into(),
            );
        }
    }
    sections.is_certain.then(|| sections.finish(None))?
}

fn store(answers: &mut Answers, name: &str, text: &str) -> Option<()> {
    let query = query(name)?;
    let value = if matches!(query.kind, Kind::Flags(_)) {
        value::number(text)?.into()
    } else {
        value::typed(query, text, false)?
    };
    // BOINC writes 0 for another vendor's queries, which it never asked.
    let was_asked = match name {
        "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV" => {
            answers.mentions("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV")
        }
        _ => value != Value::Number(0) || !(name.ends_with("_NV") || name.ends_with("_AMD")),
    };
    was_asked.then(|| answers.set_value(name, value))
}

/// Devices with the same platform version are taken to share a platform.
fn add(sections: &mut Sections, platform: Answers, device: Device) {
    const REACH: usize = 16;
    sections.is_certain = true;
    let version = platform.text("CL_PLATFORM_VERSION");
    let vendor = device.answers.text("CL_DEVICE_VENDOR");
    let is_same = |known: &&mut crate::report::Platform| {
        // Intel's two runtimes and Mesa all call themselves a bare "OpenCL 3.0".
        let is_telling = version.is_some_and(|version| version.len() > "OpenCL 3.0".len());
        known.answers.text("CL_PLATFORM_VERSION") == version
            && (is_telling || known.devices()[0].answers.text("CL_DEVICE_VENDOR") == vendor)
    };
    match sections
        .report
        .platforms
        .iter_mut()
        .rev()
        .take(REACH)
        .find(is_same)
    {
        Some(known) => {
            known.answers.properties.extend(platform.properties);
            known.devices.get_or_insert_default().push(device);
        }
        None => {
            sections.begin_platform(None).answers = platform;
            *sections.begin_device() = device;
        }
    }
}
