//! Writes a report as the OpenCL part of `hashcat -I`, in the layout of release 6.2.6. A row whose
//! value is unknown is left out.

use std::fmt::{Display, Write};

use super::overview::device_kind;
use crate::opencl::queries::*;
use crate::report::{Answers, Report};
use crate::text::escape::terminal;
use crate::text::units::{KIB, MIB};

/// What the user should know before relying on this layout.
pub const CAVEAT: &str = "hashcat numbers CUDA, HIP and Metal devices first, and OpenCL cannot \
    see those. These are the numbers for -d where it finds none, or with --backend-ignore-cuda \
    --backend-ignore-hip. Free memory and aliases are left out.";

pub fn print(report: &Report) -> String {
    if report.platforms.is_empty() {
        return "clGetPlatformIDs(): CL_PLATFORM_NOT_FOUND_KHR\n".into();
    }
    let mut text = String::from("OpenCL Info:\n============\n\n");
    // It counts through all platforms.
    let mut device_id = 0;
    for (number, platform) in report.numbered_platforms() {
        let _ = writeln!(text, "OpenCL Platform ID #{}", number.saturating_add(1));
        write_platform(&mut text, &platform.answers);
        for device in platform.devices() {
            device_id += 1;
            let _ = writeln!(text, "  Backend Device ID #{device_id}");
            write_device(&mut text, &device.answers);
        }
    }
    text
}

/// Writes rows whose labels are padded with dots to one width.
struct Rows<'a> {
    text: &'a mut String,
    indent: &'static str,
    label_width: usize,
}

impl Rows<'_> {
    fn add(&mut self, label: &str, value: Option<impl Display>) {
        let Rows {
            indent,
            label_width,
            ..
        } = *self;
        if let Some(value) = value {
            let value = value.to_string();
            let _ = writeln!(
                self.text,
                "{indent}{label:.<label_width$}: {}",
                terminal(&value)
            );
        }
    }
}

fn write_platform(text: &mut String, answers: &Answers) {
    let mut rows = Rows {
        text,
        indent: "  ",
        label_width: 8,
    };
    rows.add("Vendor", answers.verbatim(CL_PLATFORM_VENDOR));
    rows.add("Name", answers.verbatim(CL_PLATFORM_NAME));
    rows.add("Version", answers.verbatim(CL_PLATFORM_VERSION));
    text.push('\n');
}

fn write_device(text: &mut String, answers: &Answers) {
    let mut rows = Rows {
        text,
        indent: "    ",
        label_width: 15,
    };
    rows.add("Type", device_kind(answers));
    rows.add("Vendor.ID", answers.text(CL_DEVICE_VENDOR).map(vendor_code));
    rows.add("Vendor", answers.verbatim(CL_DEVICE_VENDOR));
    rows.add("Name", answers.verbatim(CL_DEVICE_NAME));
    rows.add("Version", answers.verbatim(CL_DEVICE_VERSION));
    rows.add("Processor(s)", answers.number(CL_DEVICE_MAX_COMPUTE_UNITS));
    rows.add("Clock", answers.number(CL_DEVICE_MAX_CLOCK_FREQUENCY));
    rows.add("Memory.Total", total_memory(answers));
    rows.add("Local.Memory", local_memory(answers));
    rows.add(
        "OpenCL.Version",
        answers.verbatim(CL_DEVICE_OPENCL_C_VERSION),
    );
    rows.add("Driver.Version", answers.verbatim(CL_DRIVER_VERSION));
    rows.add(
        "PCI.Addr.BDF",
        answers.pci_address().map(|address| address.short()),
    );
    text.push('\n');
}

/// hashcat's own code for a vendor, which is no PCI id.
fn vendor_code(vendor: &str) -> u32 {
    match vendor {
        "Advanced Micro Devices, Inc." | "AuthenticAMD" | "AMD" => 1,
        "Apple" => 2,
        "Intel(R) Corporation" | "Intel" | "Intel Inc." => 8,
        "Mesa" => 16,
        "NVIDIA Corporation" | "NVIDIA" => 32,
        "The pocl project" => 64,
        "GenuineIntel" => 128,
        _ => 1 << 31,
    }
}

fn total_memory(answers: &Answers) -> Option<String> {
    let total = answers.number(CL_DEVICE_GLOBAL_MEM_SIZE)? / MIB;
    let Some(mut limit) = answers.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) else {
        return Some(format!("{total} MB"));
    };
    // hashcat halves the limit where memory is shared with the host.
    if answers.flag(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(true) {
        limit /= 2;
    }
    let limit = limit / MIB;
    Some(format!(
        "{total} MB (limited to {limit} MB allocatable in one block)"
    ))
}

fn local_memory(answers: &Answers) -> Option<String> {
    let bytes = answers.number(CL_DEVICE_LOCAL_MEM_SIZE)?;
    Some(format!("{} KB", bytes / KIB))
}
