//! One platform's part of `-l`: a tree in the human layout, and numbered lines in the raw one.

use std::fmt::Write;

use super::value::{self, Words};
use super::{Layout, Options};
use crate::opencl::Key;
use crate::opencl::queries::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::report::{Answers, Platform};
use crate::text::escape::terminal;

pub fn write(text: &mut String, number: usize, platform: &Platform, options: &Options) {
    let is_raw = options.layout == Layout::Raw;
    if !options.chooses_properties() {
        let label = if is_raw { "" } else { "Platform #" };
        let name = escaped_name(CL_PLATFORM_NAME, &platform.answers);
        let _ = writeln!(text, "{label}{number}: {name}");
    }
    if !options.wants(&CL_DEVICE_NAME) {
        return;
    }
    let offline_devices = options.offline_devices(platform).unwrap_or_default();
    for (index, device) in options.chosen_devices(number, platform) {
        let name = escaped_name(CL_DEVICE_NAME, &device.answers);
        let _ = if is_raw {
            writeln!(text, "{number}.{index}: {name}")
        } else {
            let branch = branch(index, platform.devices().len() + offline_devices.len());
            writeln!(text, " {branch} Device #{index}: {name}")
        };
    }
    for (index, device) in offline_devices.iter().enumerate() {
        let name = escaped_name(CL_DEVICE_NAME, &device.answers);
        let _ = if is_raw {
            writeln!(text, "{number}*{index}: {name}")
        } else {
            let branch = branch(index, offline_devices.len());
            writeln!(text, " {branch} Offline Device #{index}: {name}")
        };
    }
}

fn escaped_name(query: Key<String>, answers: &Answers) -> String {
    terminal(&value::of(&query, answers, Words::Human)).into_owned()
}

/// The branch before one of `count` devices.
fn branch(index: usize, count: usize) -> &'static str {
    if index + 1 == count { "`--" } else { "+--" }
}
