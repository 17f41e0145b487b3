//! The layout of `john --list=opencl-devices`.

use std::fmt::Write;

use super::clinfo::value::{self, Words};
use crate::layout::john::{Form, ROWS, VECTOR_TYPES, vector_query};
use crate::opencl::query;
use crate::report::{Answers, Report};
use crate::text::escape::terminal;

pub const CAVEAT: &str = "pass john the number in brackets, as in --devices=1. Releases before 1.9.0 count from 0, and john \
    looks at the first 8 platforms only. Its speed index and core counts are its own estimates, and are left out.";

pub fn print(report: &Report) -> String {
    let mut text = String::new();
    let has_devices = report.devices().next().is_some();
    let mut numbers = 1..;
    for (number, platform) in report
        .numbered_platforms()
        .filter(|(_, platform)| !has_devices || !platform.is_empty())
    {
        let version = platform
            .answers
            .verbatim("CL_PLATFORM_VERSION")
            .map_or(String::new(), |version| format!(", version: {version}"));
        let _ = writeln!(
            text,
            "Platform #{number} name: {}",
            terminal(&format!("{}{version}", platform.name().unwrap_or_default()))
        );
        for ((index, device), number) in platform.devices().iter().enumerate().zip(&mut numbers) {
            let _ = writeln!(
                text,
                "    {:<23} {}",
                format!("Device #{index} ({number}) name:"),
                terminal(device.name().unwrap_or_default())
            );
            for (label, name, form) in ROWS
                .iter()
                .filter(|(_, name, _)| *name != "CL_DEVICE_EXTENSIONS")
            {
                if let Some(value) = cell(&device.answers, name, *form) {
                    let _ = writeln!(text, "    {label:<23} {}", terminal(&value));
                }
            }
            text.push('\n');
        }
    }
    if !has_devices && report.lists_every_device() {
        let what = if report.platforms.is_empty() {
            "platforms"
        } else {
            "devices"
        };
        let _ = writeln!(
            text,
            "Error: No OpenCL-capable {what} were detected by the installed OpenCL driver."
        );
    }
    text
}

/// At most four digits, rounded down.
fn size(bytes: u64) -> String {
    let step = (0..4)
        .find(|step| bytes >> (10 * step) < 10_000)
        .unwrap_or(4);
    format!(
        "{} {}",
        bytes >> (10 * step),
        ["B", "KiB", "MiB", "GiB", "TiB"][step]
    )
}

fn cell(answers: &Answers, name: &str, form: Form) -> Option<String> {
    let words = |name| Some(value::text(query(name)?, answers.get(name)?, Words::Human));
    let bracketed =
        |remark: Option<&str>| remark.map_or(String::new(), |remark| format!(" ({remark})"));
    Some(match form {
        Form::Plain => value::text(query(name)?, answers.get(name)?, Words::Symbols),
        Form::Type => {
            words(name)?
                + &bracketed(
                    answers
                        .flag("CL_DEVICE_ENDIAN_LITTLE")
                        .map(|is_little| if is_little { "LE" } else { "BE" }),
                )
        }
        Form::Size => {
            let has_ecc = name == "CL_DEVICE_GLOBAL_MEM_SIZE"
                && answers.flag("CL_DEVICE_ERROR_CORRECTION_SUPPORT") == Some(true);
            size(answers.number(name)?) + &bracketed(has_ecc.then_some("ECC"))
        }
        Form::LocalMemory => {
            size(answers.number(name)?) + &bracketed(words("CL_DEVICE_LOCAL_MEM_TYPE").as_deref())
        }
        Form::Nanoseconds => format!("{} ns", answers.number(name)?),
        Form::YesNo => words(name)?.to_lowercase(),
        Form::Topology => answers.pci_address()?.short(),
        Form::VectorWidths => {
            let width = |kind: &&str| {
                Some(format!(
                    "{kind} {}",
                    answers.number(&vector_query(name, kind))?
                ))
            };
            VECTOR_TYPES
                .iter()
                .map(width)
                .collect::<Option<Vec<_>>>()?
                .join(", ")
        }
        Form::ComputeCapability => {
            let (major, minor) = (
                answers.number(name)?,
                answers.number("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV")?,
            );
            format!("{major}.{minor} (sm_{major}{minor})")
        }
    })
}
