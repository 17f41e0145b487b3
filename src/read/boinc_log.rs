//! The lines about OpenCL in BOINC's event log. They name no platform, so devices are grouped by vendor.

use std::collections::HashSet;

use super::scan::flatten;
use super::sections::Sections;
use super::value;
use crate::opencl::errors::PLATFORM_NOT_FOUND;
use crate::opencl::names::{CPU, GPU};
use crate::report::{Device, Report};
use crate::text::pattern;
use crate::text::prefix;

pub fn read(text: &str) -> Option<Report> {
    let text = flatten(text);
    let mut sections = Sections::default();
    // The log repeats the lines at every start.
    let mut seen = HashSet::new();
    let mut group = None;
    let starts: Vec<_> = pattern!("OpenCL( CPU)?: ").find_iter(&text).collect();
    for (index, start) in starts.iter().enumerate() {
        let line = prefix(
            &text[start.end()
                ..starts
                    .get(index + 1)
                    .map_or(text.len(), |next| next.start())],
            600,
        );
        let found = if start.as_str().contains("CPU") {
            cpu(line)
        } else {
            gpu(line)
        };
        let Some((vendor, _, device)) =
            found.filter(|(vendor, identity, _)| seen.insert((vendor.clone(), identity.clone())))
        else {
            continue;
        };
        if group.replace(vendor.clone()).as_ref() != Some(&vendor) {
            let platform = sections.begin_platform(None);
            platform.answers.properties.extend(
                vendor
                    .strip_prefix("CPU ")
                    .map(|vendor| ("CL_PLATFORM_VENDOR".into(), vendor.into())),
            );
        }
        sections.is_certain = true;
        *sections.begin_device() = device;
    }
    if !sections.is_certain {
        warnings(&mut sections, &text);
    }
    sections
        .is_certain
        .then(|| sections.finish(Some("CL_DEVICE_VERSION")))?
}

/// What BOINC says when it found no device; the same words stand in the log and in `coproc_info.xml`.
pub fn warnings(sections: &mut Sections, text: &str) {
    if text.contains("clGetPlatformIDs() failed to return any OpenCL platforms") {
        sections.platforms_failed(PLATFORM_NOT_FOUND);
    } else if let Some(found) =
        pattern!(r"No OpenCL library found|libOpenCL\.so[.0-9]*: cannot open shared object file")
            .find(text)
            .filter(|found| {
                found.as_str().starts_with("No") || text[..found.start()].ends_with("OpenCL: ")
            })
    {
        sections.is_certain = true;
        sections.report.loader.get_or_insert_default().error = Some(found.as_str().into());
    } else if text.contains("No usable GPUs found") {
        (sections.is_certain, sections.report.source.cut) = (true, true);
        sections
            .report
            .source
            .notes
            .push("BOINC found no usable GPU and does not say why; coproc_info.xml in its data folder does".into());
    }
}

/// The vendor, the device's number within it, and the device.
fn gpu(line: &str) -> Option<(String, String, Device)> {
    let head = pattern!(r"^(.{1,80}?) ([0-9]+)(?: \(([a-z ]+)\))?: (.{1,200}?) \(driver version")
        .captures(line)?;
    let mut device = described(&head[4], &line[head.get_match().end()..]);
    device.remarks.extend(
        head.get(3)
            .map(|remark| format!("BOINC: {}", remark.as_str())),
    );
    if head[1].ends_with("GPU") {
        device.answers.set_value("CL_DEVICE_TYPE", GPU);
    }
    Some((head[1].to_owned(), head[2].to_owned(), device))
}

fn cpu(line: &str) -> Option<(String, String, Device)> {
    let head = pattern!(r"^(.{1,200}?) \(OpenCL driver vendor: (.{1,80}?), driver version")
        .captures(line)?;
    let mut device = described(&head[1], &line[head.get_match().end()..]);
    device.answers.set_value("CL_DEVICE_TYPE", CPU);
    Some((format!("CPU {}", &head[2]), head[1].to_owned(), device))
}

/// `rest` follows the words `driver version`.
fn described(name: &str, rest: &str) -> Device {
    let mut device = Device::default();
    device.answers.set_value("CL_DEVICE_NAME", name);
    let Some((driver, rest)) = rest.split_once(", dev") else {
        return device;
    };
    device.answers.set_value("CL_DRIVER_VERSION", driver.trim());
    let version = pattern!(r"^ice version ((?:[^()]|\([^()]*\))*?) ?(?:, ([0-9.]+ ?[MG]B), |\))");
    if let Some(found) = version.captures(rest) {
        device.answers.set_value("CL_DEVICE_VERSION", &found[1]);
        found.get(2).and_then(|memory| {
            value::set_size(
                &mut device.answers,
                "CL_DEVICE_GLOBAL_MEM_SIZE",
                memory.as_str(),
            )
        });
    }
    device
}
