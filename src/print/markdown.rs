//! A short summary for a bug report: a list of platforms and remarks, a table of devices, and
//! what is wrong.
//!
//! Whatever a driver or a paste said is escaped, so that a forum makes no link or mention of it.

use super::document::{Detail, Findings};
use super::image_formats;
use super::overview::{DeviceGroup, Feature, missing_devices};
use crate::opencl::queries::{CL_ICDL_NAME, CL_ICDL_VERSION, CL_PLATFORM_VERSION};
use crate::report::{Loader, Platform, Report};
use crate::text::escape::{markdown, markdown_code};

/// The cell for what the report does not know.
const UNKNOWN: &str = "?";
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

pub fn print(report: &Report, findings: &Findings) -> String {
    let mut text = String::from("### OpenCL\n\n");
    for (number, platform) in report.numbered_platforms() {
        let description = markdown(&describe_platform(platform));
        text += &format!("- Platform {number}: {description}\n");
    }
    for note in notes(report) {
        text += &format!("- {}\n", markdown(&note));
    }
    if report.devices().next().is_some() {
        text.push('\n');
        text += &device_table(report);
    }
    text + &findings_section(findings) + &image_formats::markdown_sections(report)
}

fn findings_section(findings: &Findings) -> String {
    let mut list = String::new();
    for problem in &findings.problems {
        let tag = markdown_code(&problem.tag);
        list += &format!("- {tag} **{}**\n", markdown(problem.message.trim()));
        for detail in &problem.details {
            let line = match detail {
                Detail::Sentence(sentence) => markdown(sentence),
                Detail::Command(command) => markdown_code(command),
            };
            list += &format!("  - {line}\n");
        }
    }
    for sign in &findings.unexplained {
        list += &format!("- Not explained: {}\n", markdown(sign));
    }
    if !list.is_empty() {
        list.insert_str(0, "\n#### Findings\n\n");
    }
    format!("{list}\n{}\n", markdown(&findings.verdict))
}

/// What a reader needs beyond the platforms and devices, as sentences that are not escaped yet.
pub fn notes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    if report.platforms.is_empty() && !report.source.cut {
        notes.push("No OpenCL platform".to_owned());
    }
    if let Some(loader) = report.loader.as_ref().and_then(describe_loader) {
        notes.push(format!("Loader: {}", loader.trim_end()));
    }
    for driver in &report.drivers {
        if let Some(error) = driver.load_error() {
            notes.push(format!("Driver {} does not load: {error}", driver.label()));
        }
    }
    for fault in &report.faults {
        notes.push(format!("Fault: {fault}"));
    }
    if let Some(caveat) = report.caveat() {
        notes.push(format!("Incomplete: {caveat}"));
    }
    notes
}

fn describe_platform(platform: &Platform) -> String {
    let mut parts = vec![platform.title().to_owned()];
    if let Some(version) = platform.answers.text(CL_PLATFORM_VERSION) {
        parts.push(version.to_owned());
    }
    if let Some(reason) = missing_devices(platform) {
        parts.push(reason);
    }
    parts.join("; ")
}

/// Why it could not be opened, or else its name and version.
fn describe_loader(loader: &Loader) -> Option<String> {
    if let Some(error) = &loader.error {
        return Some(error.clone());
    }
    let name = loader
        .answers
        .text(CL_ICDL_NAME)
        .or(loader.path.as_deref())?;
    let version = loader.answers.text(CL_ICDL_VERSION).unwrap_or_default();
    Some(format!("{name} {version}"))
}

/// Identical devices share a row.
fn device_table(report: &Report) -> String {
    let mut table = format!("| {} |\n", COLUMNS.join(" | "));
    table += &format!("|{}\n", "---|".repeat(COLUMNS.len()));
    for (number, platform) in report.numbered_platforms() {
        for group in DeviceGroup::all_of(platform) {
            table += &format!("| {} |\n", cells(number, group).join(" | "));
        }
    }
    table
}

fn cells(platform_number: usize, group: DeviceGroup) -> [String; COLUMNS.len()] {
    let numbers = group.label(platform_number);
    let summary = group.summary;
    let features: Vec<String> = summary.features.iter().map(Feature::text).collect();
    let cells = [
        Some(numbers),
        Some(summary.name),
        summary.kind,
        summary.version,
        summary.driver,
        summary.compute_units.map(|count| count.to_string()),
        summary.clock,
        summary.memory,
        summary.largest_allocation,
        Some(features.join(", ")),
    ];
    cells.map(|cell| markdown(cell.as_deref().unwrap_or(UNKNOWN)))
}
