//! The one-screen overview.

use std::fmt::Write;

use super::style::{FAINT, GOOD, NUMBER, STRONG, paint};
use crate::opencl::Query;
use crate::opencl::errors;
use crate::opencl::names::DEVICE_TYPE;
use crate::opencl::queries::*;
use crate::report::{Answers, Device, Platform, Report};
use crate::text::escape::terminal;
use crate::text::units::{self, counted};

const WIDTH: usize = 80;
const MAX_ADDRESSES: usize = 16;

/// The queries that the overview and its line of advice read.
pub const QUERIES: [&Query; 23] = [
    CL_PLATFORM_NAME.query(),
    CL_PLATFORM_VENDOR.query(),
    CL_DEVICE_NAME.query(),
    CL_DEVICE_VENDOR.query(),
    CL_DEVICE_VENDOR_ID.query(),
    CL_DEVICE_BOARD_NAME_AMD.query(),
    CL_DEVICE_PROFILE.query(),
    CL_DEVICE_AVAILABLE.query(),
    CL_DRIVER_VERSION.query(),
    CL_DEVICE_MAX_COMPUTE_UNITS.query(),
    CL_DEVICE_MAX_CLOCK_FREQUENCY.query(),
    CL_DEVICE_ADDRESS_BITS.query(),
    CL_DEVICE_GLOBAL_MEM_SIZE.query(),
    CL_DEVICE_MAX_MEM_ALLOC_SIZE.query(),
    CL_DEVICE_IMAGE_SUPPORT.query(),
    CL_DEVICE_HALF_FP_CONFIG.query(),
    CL_DEVICE_DOUBLE_FP_CONFIG.query(),
    CL_DEVICE_UUID_KHR.query(),
    CL_DEVICE_PCI_BUS_INFO_KHR.query(),
    CL_DEVICE_TOPOLOGY_AMD.query(),
    CL_DEVICE_PCI_BUS_ID_NV.query(),
    CL_DEVICE_PCI_SLOT_ID_NV.query(),
    CL_DEVICE_PCI_DOMAIN_ID_NV.query(),
];

/// What the overview says of a device, apart from where it is. Whatever is unknown is left out.
#[derive(PartialEq)]
pub struct Summary {
    pub name: String,
    pub kind: Option<String>,
    pub version: Option<String>,
    pub driver: Option<String>,
    pub compute_units: Option<u64>,
    pub clock: Option<String>,
    pub memory: Option<String>,
    pub allocation: Option<String>,
    pub features: Vec<(&'static str, bool)>,
}

impl Summary {
    fn of(device: &Device) -> Summary {
        let answers = &device.answers;
        let size = |query| {
            let about = if answers.rounded.contains_key(query) {
                "~"
            } else {
                ""
            };
            answers
                .number(query)
                .map(|count| format!("{about}{}", units::bytes(count)))
        };
        let mut features = [
            ("fp16", answers.has_fp16()),
            ("fp64", answers.has_fp64()),
            ("images", answers.flag("CL_DEVICE_IMAGE_SUPPORT")),
        ];
        // In "no fp16, fp64" the "no" would seem to cover both.
        features.sort_by_key(|(_, has)| *has != Some(true));
        Summary {
            name: device.full_title(),
            kind: device_kind(answers),
            version: answers.version().map(|version| version.to_string()),
            driver: answers.text("CL_DRIVER_VERSION").map(String::from),
            compute_units: answers.number("CL_DEVICE_MAX_COMPUTE_UNITS"),
            clock: answers
                .number("CL_DEVICE_MAX_CLOCK_FREQUENCY")
                .map(|clock| format!("{clock} MHz")),
            memory: size("CL_DEVICE_GLOBAL_MEM_SIZE"),
            allocation: size("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
            features: features
                .into_iter()
                .filter_map(|(name, has)| Some((name, has?)))
                .collect(),
        }
    }

    /// Each distinct summary on a platform, with the numbers of its devices.
    pub fn grouped(platform: &Platform) -> Vec<(Summary, Vec<usize>)> {
        let mut groups: Vec<(Summary, Vec<usize>)> = Vec::new();
        // Looking only a little way back keeps a paste of many different devices linear.
        const REACH: usize = 16;
        for (number, summary) in platform.devices().iter().map(Summary::of).enumerate() {
            match groups
                .iter_mut()
                .rev()
                .take(REACH)
                .find(|(known, _)| *known == summary)
            {
                Some((_, numbers)) => numbers.push(number),
                None => groups.push((summary, vec![number])),
            }
        }
        groups
    }
}

pub fn device_kind(answers: &Answers) -> Option<String> {
    let kinds = DEVICE_TYPE
        .set_in(answers.number("CL_DEVICE_TYPE")? & 0x1e)
        .map(|name| name.label);
    Some(kinds.collect::<Vec<_>>().join(", ")).filter(|kind| !kind.is_empty())
}

/// Why a platform shows no device, or fewer than it claims.
pub fn missing_devices(platform: &Platform) -> Option<String> {
    match (
        &platform.devices,
        platform.devices_error,
        platform.device_count,
    ) {
        (_, Some(code), _) => Some(format!(
            "listing its devices failed: {}",
            errors::describe(code)
        )),
        (_, _, Some(count)) => Some(format!(
            "claims {count} devices, {} known",
            platform.devices().len()
        )),
        (None, ..) => Some("devices unknown".into()),
        (Some(devices), ..) => devices.is_empty().then(|| "no devices".into()),
    }
}

pub fn overview(report: &Report) -> String {
    let mut text = String::new();
    for (number, platform) in report.numbered_platforms() {
        let version = platform
            .answers
            .version()
            .map(|version| format!("OpenCL {version}"));
        let remarks: Vec<_> = version
            .into_iter()
            .chain(missing_devices(platform))
            .collect();
        let remarks = if remarks.is_empty() {
            String::new()
        } else {
            paint(FAINT, &format!("  {}", remarks.join(", ")))
        };
        if !platform.devices().is_empty() && !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
        let _ = writeln!(
            text,
            "Platform {number}: {}{remarks}",
            paint(STRONG, platform.title())
        );
        for (summary, devices) in Summary::grouped(platform) {
            group(&mut text, number, platform, &summary, &devices);
        }
        if !platform.devices().is_empty() {
            text.push('\n');
        }
    }
    if report.platforms.is_empty() {
        text += if report.source.cut {
            "The text names no platform.\n"
        } else {
            "No OpenCL platform.\n"
        };
    }
    text.trim_end().to_owned() + "\n"
}

fn group(
    text: &mut String,
    platform_number: usize,
    platform: &Platform,
    summary: &Summary,
    devices: &[usize],
) {
    let numbers = format!(
        "{platform_number}:{}",
        units::ranges(devices.iter().copied(), ",")
    );
    let indent = " ".repeat(numbers.len().min(8) + 4);
    let times = if devices.len() > 1 {
        format!("{} × ", devices.len())
    } else {
        String::new()
    };
    let _ = writeln!(
        text,
        "  {}  {times}{}",
        paint(NUMBER, &numbers),
        paint(STRONG, &summary.name)
    );
    let mut line = |parts: Vec<String>| {
        if !parts.is_empty() {
            let _ = writeln!(text, "{indent}{}", parts.join(" · "));
        }
    };
    let labelled = |before: &str, value: &Option<String>, after: &str| {
        value
            .as_ref()
            .map(|value| format!("{before}{}{after}", terminal(value)))
    };
    let features = summary.features.iter().map(|(name, has)| {
        if *has {
            paint(GOOD, name)
        } else {
            paint(FAINT, &format!("no {name}"))
        }
    });
    let features =
        Some(features.collect::<Vec<_>>().join(", ")).filter(|features| !features.is_empty());
    line(
        [
            summary.kind.clone(),
            labelled("OpenCL ", &summary.version, ""),
            labelled("driver ", &summary.driver, ""),
            features,
        ]
        .into_iter()
        .flatten()
        .collect(),
    );
    let units = summary
        .compute_units
        .map(|count| counted(count as usize, "compute unit"));
    line(
        [
            units,
            summary.clock.clone(),
            summary.memory.clone(),
            labelled("", &summary.allocation, " largest allocation"),
        ]
        .into_iter()
        .flatten()
        .collect(),
    );

    let addresses: Vec<_> = devices
        .iter()
        .filter_map(|device| platform.devices()[*device].answers.pci_address())
        .collect();
    let mut shown: Vec<_> = addresses
        .iter()
        .take(MAX_ADDRESSES)
        .map(ToString::to_string)
        .collect();
    shown.extend(
        (addresses.len() > MAX_ADDRESSES)
            .then(|| format!("and {} more", addresses.len() - MAX_ADDRESSES)),
    );
    for (row, addresses) in shown.chunks((WIDTH - indent.len() - 4) / 13).enumerate() {
        line(vec![format!(
            "{} {}",
            if row == 0 { "PCI" } else { "   " },
            addresses.join(" ")
        )]);
    }
}
