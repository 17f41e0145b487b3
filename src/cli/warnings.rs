//! Tells standard error what drivers did wrong in a survey of this machine. The commands that only
//! list go on regardless, so this is where their user learns that something is missing.

use super::terminal;
use crate::opencl::{KERNEL_MULTIPLE, errors, query};
use crate::report::{Answers, Driver, DriverOutcome, Platform, Report};

/// Passes on what drivers printed, then gives each trouble a line.
pub fn warn_of_drivers(report: &Report) {
    for line in &report.log {
        terminal::relay(line);
    }
    for line in troubles(report).iter().chain(&report.source.notes) {
        terminal::say(line);
    }
}

fn troubles(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(error) = report.loader_error() {
        lines.push(format!("no OpenCL loader: {error}"));
    }
    if let Some(code) = report.platforms_error {
        let error = errors::describe(code);
        lines.push(format!("clGetPlatformIDs failed: {error}"));
    }
    for fault in &report.faults {
        if fault.given_up {
            lines.push(format!("{fault}; nothing more was asked of it"));
        } else {
            lines.push(fault.to_string());
        }
    }
    lines.extend(report.drivers.iter().filter_map(driver_trouble));
    for (number, platform) in report.numbered_platforms() {
        let driver = platform.library.as_deref().unwrap_or(platform.title());
        for trouble in platform_troubles(number, platform) {
            lines.push(format!("driver {driver}: {trouble}"));
        }
    }
    // Equal devices have equal troubles.
    lines.dedup();
    lines
}

fn driver_trouble(driver: &Driver) -> Option<String> {
    let label = driver.label();
    match &driver.outcome {
        DriverOutcome::LoadFailed(error) => Some(format!("driver {label} does not load: {error}")),
        DriverOutcome::NotADriver => Some(format!("{label} is not an OpenCL driver")),
        DriverOutcome::NoPlatform => Some(format!("driver {label} gives no platform")),
        // A fault has its own line.
        DriverOutcome::Faulted | DriverOutcome::NotTried | DriverOutcome::Listed => None,
    }
}

fn platform_troubles(number: usize, platform: &Platform) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(code) = platform.devices_error {
        lines.push(format!("clGetDeviceIDs failed: {}", errors::describe(code)));
    }
    if let Some(count) = platform.device_count {
        lines.push(format!(
            "clGetDeviceIDs claims {count} devices on platform {number}"
        ));
    }
    lines.extend(answer_troubles("clGetPlatformInfo", &platform.answers));
    for device in platform.devices() {
        lines.extend(answer_troubles("clGetDeviceInfo", &device.answers));
    }
    lines
}

/// The answers that break the standard. A query that fails with one of its codes does not.
fn answer_troubles(function: &str, answers: &Answers) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |name: &str, trouble: &str| {
        let call = call_behind(function, name, answers);
        lines.push(format!("{call}: {trouble}"));
    };
    for (name, &size) in &answers.wrong_sizes {
        // A short answer is a common slip that loses nothing.
        if query(name).is_some_and(|query| size > query.kind.width() as u64) {
            let trouble = format!("the answer has {size} bytes, which its type does not");
            add(name, &trouble);
        }
    }
    for (name, flaw) in &answers.malformed {
        add(name, &format!("the text is {flaw}"));
    }
    for (name, reason) in &answers.unanswered {
        // The other reason is a fault, which has its own line.
        if reason.is_about_size() {
            add(name, &reason.to_string());
        }
    }
    for (name, &code) in &answers.errors {
        if errors::opencl_error(code).is_none() {
            add(name, &errors::describe(code));
        }
    }
    lines
}

/// The call that gave a query's outcome. For the test kernel's query, that is the step that failed.
fn call_behind(function: &str, query_name: &str, answers: &Answers) -> String {
    match answers.error_step(KERNEL_MULTIPLE) {
        Some(step) if query_name == KERNEL_MULTIPLE.name => step.function().name().to_owned(),
        _ => format!("{function}({query_name})"),
    }
}
