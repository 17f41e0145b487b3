//! The list of devices that hashcat prints as it starts, since release 6 and before it:
//!
//! ```text
//! OpenCL API (OpenCL 3.0 Acme) - Platform #1 [Acme Inc.]
//! ======================================================
//! * Device #1: Acme GT 100, 8064/8176 MB (2044 MB allocatable), 16MCU
//! * Device #2: Acme GT 50, skipped
//! * Device #03 -> #06: Acme M1, GPU, 5408/10922 MB (1024 MB allocatable), 8MCU
//!
//! OpenCL Platform #1: Acme Inc.
//! =============================
//! * Device #1: Acme GT 100, 2044/8176 MB allocatable, 16MCU
//! * Device #2: Acme GT 50, 4096MB, 1500Mhz, 8MCU
//! ```
//!
//! A range of numbers is one device, which hashcat divides into virtual ones.

use regex::Captures;

use super::memory::{self, Memory};
use super::{Field, Heading};
use crate::opencl::names::{ACCELERATOR, CPU, GPU};
use crate::opencl::queries::*;
use crate::read::sections::Sections;
use crate::read::value::group_number;
use crate::report::{Answers, Device, Remark};
use crate::text::pattern;

/// Reads what follows `OpenCL API (`.
pub fn heading(field: &Field) -> Option<Heading> {
    let heading = pattern!(
        r"^(?<version>.*?) ?\) ?[-–] ?Platform ?#(?<number>[0-9]+) ?\[(?<vendor>[^\]]*)\]"
    );
    let text = field.all();
    let found = heading.captures(&text)?;
    let mut answers = Answers::default();
    answers.set(CL_PLATFORM_VERSION, &found["version"]);
    answers.set(CL_PLATFORM_VENDOR, &found["vendor"]);
    Some(Heading {
        number: found["number"].parse().ok(),
        answers,
        is_skipped: false,
    })
}

/// Reads what follows `OpenCL Platform #1:`.
pub fn old_heading(field: &Field) -> Option<Heading> {
    // Where lines were joined, the underline or the next line's bullet follows the vendor.
    let heading = pattern!(r"^(?<vendor>.*?)(?:(?<skipped>, skipped.*)| ={3,}.*| [*-])?$");
    let text = field.text();
    let found = heading.captures(&text)?;
    let mut answers = Answers::default();
    answers.set(CL_PLATFORM_VENDOR, &found["vendor"]);
    Some(Heading {
        number: field.label_number(),
        answers,
        is_skipped: found.name("skipped").is_some(),
    })
}

/// Whether other words follow the heading's underline, which shows that the platform is empty.
pub fn has_no_device_line(heading: &Field) -> bool {
    pattern!("=== [A-Za-z]").is_match(&heading.all())
}

/// Adds the device of a line, and says whether there was one: warnings begin as those lines do.
pub fn device(sections: &mut Sections, field: &Field) -> bool {
    let line = pattern!(
        r"(?x)^(?<name>.{1,200}?),\x20
        (?:(?<type>CPU|GPU|Accelerator),\x20)?
        (?: skipped
          | (?<part>[0-9]+)/(?<total>[0-9]+)\ MB
            (?:\ \((?<allocatable>[0-9]+)\ MB\ allocatable\)|(?<part_is_allocatable>\ allocatable))?
            ,\ (?:[0-9]+Mhz,\ )?(?<units>[0-9]+)MCU
          | (?<old_total>[0-9]+)MB,\ (?<clock>[0-9]+)Mhz,\ (?<old_units>[0-9]+)MCU
        )"
    );
    let text = field.block();
    let Some(found) = line.captures(&text) else {
        return false;
    };
    let warning = pattern!("^(?:WARNING|ATTENTION|No |Not |This |Kernel |Outdated |Unstable )");
    if warning.is_match(&found["name"]) {
        return false;
    }
    sections.is_recognised = true;
    let is_nvidia = memory::is_nvidia(sections.platform());
    describe(sections.begin_device(), &found, is_nvidia);
    true
}

fn describe(device: &mut Device, found: &Captures, is_nvidia: bool) {
    device.answers.set(CL_DEVICE_NAME, &found["name"]);
    if let Some(name) = found.name("type") {
        let device_type = match name.as_str() {
            "CPU" => CPU,
            "GPU" => GPU,
            _ => ACCELERATOR,
        };
        device.answers.set(CL_DEVICE_TYPE, device_type);
    }
    let Some(memory) = memory_in(found) else {
        device
            .remarks
            .push(Remark::Other("hashcat skipped it".into()));
        return;
    };
    let Some(units) = group_number(found, "units").or(group_number(found, "old_units")) else {
        return;
    };
    device.answers.set(CL_DEVICE_MAX_COMPUTE_UNITS, units);
    if let Some(clock) = group_number(found, "clock") {
        device.answers.set(CL_DEVICE_MAX_CLOCK_FREQUENCY, clock);
    }
    memory.store(&mut device.answers, is_nvidia);
}

/// The figure before the slash is the free memory, unless the line calls it allocatable.
fn memory_in(line: &Captures) -> Option<Memory> {
    let total = group_number(line, "total").or(group_number(line, "old_total"))?;
    let allocatable = match line.name("part_is_allocatable") {
        Some(_) => group_number(line, "part"),
        None => group_number(line, "allocatable"),
    };
    Some(Memory { total, allocatable })
}
