//! Runs the checker on a few lines of source, for the tests beside each rule.

use std::path::Path;

use crate::kernel::clang::Clang;
use crate::kernel::{Checked, Checker};
use crate::opencl::queries::CL_DEVICE_NAME;
use crate::print::kernel_faults;
use crate::report::{Answers, Device, Platform, Report};

/// Checks the source as `k.cl`. `device` is all that the target says of its one device.
pub fn check(source: &str, device: Option<Answers>) -> Checked {
    let target = device.map(report_of);
    let checker = Checker {
        clang: Clang::find(None).unwrap(),
        flags: &[],
        target: target.as_ref(),
    };
    let source = textwrap::dedent(source);
    let checked = checker.check_text(Path::new("k.cl"), source.trim_start(), false);
    checked.unwrap()
}

/// What the user sees of the findings, without colours.
pub fn printed(source: &str, device: Option<Answers>) -> String {
    let styled = kernel_faults::print(&check(source, device));
    anstream::adapter::strip_str(&styled).to_string()
}

fn report_of(mut answers: Answers) -> Report {
    answers.set(CL_DEVICE_NAME, "Acme");
    let device = Device {
        answers,
        ..Device::default()
    };
    let platform = Platform {
        devices: Some(vec![device]),
        ..Platform::default()
    };
    Report {
        platforms: vec![platform],
        ..Report::default()
    }
}
