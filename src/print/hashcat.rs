//! The OpenCL part of `hashcat -I`, as release 6.2.6 lays it out.

use std::fmt::Write;

use super::overview::device_kind;
use crate::report::{Answers, Report};
use crate::text::escape::terminal;

pub const CAVEAT: &str = "hashcat numbers CUDA, HIP and Metal devices first, and OpenCL cannot see those. These are the numbers \
    for -d where it finds none, or with --backend-ignore-cuda --backend-ignore-hip. Free memory and aliases are left out.";

/// hashcat's own codes, which are no PCI ids.
const VENDOR_CODES: [(&[&str], u32); 7] = [
    (&["Advanced Micro Devices, Inc.", "AuthenticAMD", "AMD"], 1),
    (&["Apple"], 2),
    (&["Intel(R) Corporation", "Intel", "Intel Inc."], 8),
    (&["Mesa"], 16),
    (&["NVIDIA Corporation", "NVIDIA"], 32),
    (&["The pocl project"], 64),
    (&["GenuineIntel"], 128),
];
const OTHER_VENDOR: u32 = 1 << 31;

pub fn print(report: &Report) -> String {
    if report.platforms.is_empty() {
        return "clGetPlatformIDs(): CL_PLATFORM_NOT_FOUND_KHR\n".into();
    }
    let mut text = String::from("OpenCL Info:\n============\n\n");
    let mut ids = 1..;
    for (number, platform) in report.numbered_platforms() {
        let _ = writeln!(text, "OpenCL Platform ID #{}", number.saturating_add(1));
        let rows = [
            ("Vendor", "CL_PLATFORM_VENDOR"),
            ("Name", "CL_PLATFORM_NAME"),
            ("Version", "CL_PLATFORM_VERSION"),
        ];
        block(
            &mut text,
            "  ",
            8,
            rows.map(|(label, query)| (label, platform.answers.verbatim(query).map(String::from))),
        );
        for (device, id) in platform.devices().iter().zip(&mut ids) {
            let _ = writeln!(text, "  Backend Device ID #{id}");
            block(&mut text, "    ", 15, device_rows(&device.answers));
        }
    }
    text
}

fn block(
    text: &mut String,
    indent: &str,
    width: usize,
    rows: impl IntoIterator<Item = (&'static str, Option<String>)>,
) {
    for (label, value) in rows
        .into_iter()
        .filter_map(|(label, value)| Some((label, value?)))
    {
        let _ = writeln!(text, "{indent}{label:.<width$}: {}", terminal(&value));
    }
    text.push('\n');
}

fn device_rows(answers: &Answers) -> [(&'static str, Option<String>); 12] {
    let text = |query| answers.verbatim(query).map(String::from);
    let number = |query| answers.number(query).map(|number| number.to_string());
    let code = |vendor| {
        VENDOR_CODES
            .iter()
            .find(|(names, _)| names.contains(&vendor))
            .map_or(OTHER_VENDOR, |(_, code)| *code)
    };
    // hashcat halves the limit where memory is shared with the host.
    let halving = answers
        .number("CL_DEVICE_HOST_UNIFIED_MEMORY")
        .map_or(0, |shared| shared.min(1));
    let limit = answers.number("CL_DEVICE_MAX_MEM_ALLOC_SIZE").map(|bytes| {
        format!(
            " (limited to {} MB allocatable in one block)",
            bytes >> (20 + halving)
        )
    });
    [
        ("Type", device_kind(answers)),
        (
            "Vendor.ID",
            answers
                .text("CL_DEVICE_VENDOR")
                .map(|vendor| code(vendor).to_string()),
        ),
        ("Vendor", text("CL_DEVICE_VENDOR")),
        ("Name", text("CL_DEVICE_NAME")),
        ("Version", text("CL_DEVICE_VERSION")),
        ("Processor(s)", number("CL_DEVICE_MAX_COMPUTE_UNITS")),
        ("Clock", number("CL_DEVICE_MAX_CLOCK_FREQUENCY")),
        (
            "Memory.Total",
            answers
                .number("CL_DEVICE_GLOBAL_MEM_SIZE")
                .map(|bytes| format!("{} MB{}", bytes >> 20, limit.unwrap_or_default())),
        ),
        (
            "Local.Memory",
            answers
                .number("CL_DEVICE_LOCAL_MEM_SIZE")
                .map(|bytes| format!("{} KB", bytes >> 10)),
        ),
        ("OpenCL.Version", text("CL_DEVICE_OPENCL_C_VERSION")),
        ("Driver.Version", text("CL_DRIVER_VERSION")),
        (
            "PCI.Addr.BDF",
            answers.pci_address().map(|address| address.short()),
        ),
    ]
}
