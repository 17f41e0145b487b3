//! Writes a report in the layout of `john --list=opencl-devices`. A row whose value is unknown is
//! left out.

use std::fmt::Write;

use super::clinfo::value::{self, Words};
use crate::layout::john::{Content, ROWS, VECTOR_TYPES};
use crate::opencl::queries::*;
use crate::opencl::{Key, Query};
use crate::report::{Answers, Platform, Report};
use crate::text::escape::terminal;

/// What the user should know before relying on this layout.
pub const CAVEAT: &str = "pass john the number in brackets, as in --devices=1. Releases before \
    1.9.0 count from 0, and john looks at the first 8 platforms only. Its speed index and core \
    counts are its own estimates, and are left out.";

const LABEL_WIDTH: usize = 23;

pub fn print(report: &Report) -> String {
    let mut text = String::new();
    let has_devices = report.devices().next().is_some();
    // The number in brackets, which counts through all platforms.
    let mut john_number = 0;
    for (number, platform) in report.numbered_platforms() {
        if has_devices && platform.is_empty() {
            continue;
        }
        write_heading(&mut text, number, platform);
        for (index, device) in platform.devices().iter().enumerate() {
            john_number += 1;
            let label = format!("Device #{index} ({john_number}) name:");
            write_row(&mut text, &label, device.name().unwrap_or_default());
            for row in ROWS {
                if let Some(value) = row_value(row.content, &device.answers) {
                    write_row(&mut text, row.label, &value);
                }
            }
            text.push('\n');
        }
    }
    if !has_devices && report.lists_every_device() {
        let missing = if report.platforms.is_empty() {
            "platforms"
        } else {
            "devices"
        };
        let _ = writeln!(
            text,
            "Error: No OpenCL-capable {missing} were detected by the installed OpenCL driver."
        );
    }
    text
}

fn write_heading(text: &mut String, number: usize, platform: &Platform) {
    let name = terminal(platform.name().unwrap_or_default());
    let _ = write!(text, "Platform #{number} name: {name}");
    if let Some(version) = platform.answers.verbatim(CL_PLATFORM_VERSION) {
        let _ = write!(text, ", version: {}", terminal(version));
    }
    text.push('\n');
}

fn write_row(text: &mut String, label: &str, value: &str) {
    let _ = writeln!(text, "    {label:<LABEL_WIDTH$} {}", terminal(value));
}

fn row_value(content: Content, answers: &Answers) -> Option<String> {
    let text = match content {
        Content::Extensions => return None,
        Content::Plain(query) => in_words(query, answers, Words::Symbols)?,
        Content::DriverVersion => in_words(&CL_DRIVER_VERSION, answers, Words::Symbols)?,
        Content::Type => {
            let is_little = answers.flag(CL_DEVICE_ENDIAN_LITTLE);
            let byte_order = is_little.map(|is_little| if is_little { "LE" } else { "BE" });
            with_remark(
                in_words(&CL_DEVICE_TYPE, answers, Words::Human)?,
                byte_order,
            )
        }
        Content::VectorWidths(queries) => vector_widths(queries, answers)?,
        Content::Size(query) => size(answers.number(query)?),
        Content::GlobalMemory => {
            let has_ecc = answers.flag(CL_DEVICE_ERROR_CORRECTION_SUPPORT) == Some(true);
            let size = size(answers.number(CL_DEVICE_GLOBAL_MEM_SIZE)?);
            with_remark(size, has_ecc.then_some("ECC"))
        }
        Content::LocalMemory => {
            let kind = in_words(&CL_DEVICE_LOCAL_MEM_TYPE, answers, Words::Human);
            let size = size(answers.number(CL_DEVICE_LOCAL_MEM_SIZE)?);
            with_remark(size, kind.as_deref())
        }
        Content::TimerResolution => {
            format!(
                "{} ns",
                answers.number(CL_DEVICE_PROFILING_TIMER_RESOLUTION)?
            )
        }
        Content::ComputeCapability => {
            let major = answers.number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)?;
            let minor = answers.number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)?;
            format!("{major}.{minor} (sm_{major}{minor})")
        }
        Content::KernelTimeout => {
            in_words(&CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, answers, Words::Human)?.to_lowercase()
        }
        Content::PciAddress => answers.pci_address()?.short(),
    };
    Some(text)
}

fn in_words(query: &Query, answers: &Answers, words: Words) -> Option<String> {
    Some(value::text(query, answers.get(query)?, words))
}

fn with_remark(text: String, remark: Option<&str>) -> String {
    match remark {
        Some(remark) => format!("{text} ({remark})"),
        None => text,
    }
}

fn vector_widths(queries: [Key<u64>; 4], answers: &Answers) -> Option<String> {
    let mut widths = Vec::new();
    for (type_name, query) in VECTOR_TYPES.into_iter().zip(queries) {
        widths.push(format!("{type_name} {}", answers.number(query)?));
    }
    Some(widths.join(", "))
}

/// In the smallest unit that needs at most four digits, rounded down.
fn size(bytes: u64) -> String {
    let mut figure = bytes;
    for unit in ["B", "KiB", "MiB", "GiB"] {
        if figure < 10_000 {
            return format!("{figure} {unit}");
        }
        figure /= 1024;
    }
    format!("{figure} TiB")
}
