//! A short summary for a bug report.

use std::fmt::Write;

use super::overview::{Summary, missing_devices};
use crate::report::Report;
use crate::text::escape::markdown;
use crate::text::units;

const COLUMNS: [&str; 10] = [
    "#",
    "Device",
    "Type",
    "OpenCL",
    "Driver",
    "Units",
    "Clock",
    "Memory",
    "Largest allocation",
    "Features",
];

pub fn print(report: &Report) -> String {
    let mut text = String::from("### OpenCL\n\n");
    for (number, platform) in report.numbered_platforms() {
        let remarks: Vec<_> = platform
            .answers
            .text("CL_PLATFORM_VERSION")
            .map(String::from)
            .into_iter()
            .chain(missing_devices(platform))
            .collect();
        let _ = writeln!(
            text,
            "- Platform {number}: {}",
            markdown(
                &[&[platform.title().to_owned()], &remarks[..]]
                    .concat()
                    .join("; ")
            )
        );
    }
    notes(report)
        .iter()
        .for_each(|note| _ = writeln!(text, "- {}", markdown(note)));
    if report.devices().next().is_some() {
        let _ = writeln!(
            text,
            "\n| {} |\n|{}",
            COLUMNS.join(" | "),
            "---|".repeat(COLUMNS.len())
        );
    }
    for (number, platform) in report.numbered_platforms() {
        for (summary, devices) in Summary::grouped(platform) {
            let features: Vec<_> = summary
                .features
                .iter()
                .map(|(name, has)| {
                    if *has {
                        name.to_string()
                    } else {
                        format!("no {name}")
                    }
                })
                .collect();
            let cells = [
                Some(format!("{number}:{}", units::ranges(devices, ","))),
                Some(summary.name),
                summary.kind,
                summary.version,
                summary.driver,
                summary.compute_units.map(|count| count.to_string()),
                summary.clock,
                summary.memory,
                summary.allocation,
                Some(features.join(", ")),
            ];
            let _ = writeln!(
                text,
                "| {} |",
                cells
                    .map(|cell| markdown(cell.as_deref().unwrap_or("?")))
                    .join(" | ")
            );
        }
    }
    text
}

/// What a reader needs beyond the devices.
pub fn notes(report: &Report) -> Vec<String> {
    let loader = report.loader.as_ref().and_then(|loader| {
        let name = loader
            .answers
            .text("CL_ICDL_NAME")
            .or(loader.path.as_deref());
        let described = name.map(|name| {
            format!(
                "{name} {}",
                loader.answers.text("CL_ICDL_VERSION").unwrap_or_default()
            )
        });
        loader
            .error
            .clone()
            .or(described)
            .map(|text| format!("Loader: {}", text.trim_end()))
    });
    let unloaded = report.drivers.iter().filter_map(|driver| {
        Some(format!(
            "Driver {} does not load: {}",
            driver.label(),
            driver.load_error()?
        ))
    });
    let none = (report.platforms.is_empty() && !report.source.cut)
        .then(|| "No OpenCL platform".to_owned());
    let cut = report
        .source
        .cut
        .then(|| "The report is cut off; what it lacks is unknown".to_owned());
    none.into_iter()
        .chain(loader)
        .chain(unloaded)
        .chain(report.faults.iter().map(|fault| format!("Fault: {fault}")))
        .chain(cut)
        .collect()
}
