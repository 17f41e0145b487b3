//! Prepares `replay --on`, under which a real device computes for a report's.
//!
//! 1. `limits` notes what each reported device would refuse, from the report's own values alone.
//!    `language` does the same for its compiler.
//! 2. `shortfalls` finds where it offers more than the real device has.
//! 3. `borrowing` then gives it the real device's values for what the report lacks. A program sees
//!    those, and nothing enforces them but the real driver.

mod abilities;
mod borrowing;
mod language;
mod limits;
pub mod shortfalls;
#[cfg(test)]
mod tests;

use std::iter::zip;
use std::ptr;

use anyhow::{Context, Result, ensure};

use super::filling;
use crate::identity::Identity;
use crate::imitation::{Imitation, PlatformLimits, RealDevice};
use crate::kernel::build;
use crate::opencl::queries::CL_DEVICE_TYPE;
use crate::report::{Device, NumberedDevice, Platform, Report};
use crate::script::to_hex;
use crate::text::{escape, prefix};
use shortfalls::Shortfall;

/// Each device takes a preamble, and the real one's answers. No machine has nearly so many.
const MAX_DEVICES: usize = 512;

/// A longer name is cut in the driver's messages.
const MAX_TITLE_BYTES: usize = 120;

/// What the driver is to enforce, and what the user is to know beforehand.
pub struct Prepared {
    pub imitation: Imitation,
    /// One for each of the report's devices, in order.
    pub devices: Vec<Comparison>,
}

/// A reported device beside the real one.
#[derive(PartialEq)]
pub struct Comparison {
    pub title: String,
    pub shortfalls: Vec<Shortfall>,
    /// The extensions that both have, and whose functions replay does not pass on.
    pub withheld: Vec<String>,
    /// Its extensions and its configuration disagree on whether it has doubles.
    pub is_at_odds_on_doubles: bool,
    /// In a pointer, where the real device has another number.
    pub address_bits: Option<u64>,
    /// The kinds of limit that the report does not give.
    pub unknown: Vec<&'static str>,
}

/// Completes `report` with the values of `real`, which is a device of `machine`.
pub fn prepare(report: &mut Report, machine: &Report, real: NumberedDevice) -> Result<Prepared> {
    let mut prepared = Prepared {
        imitation: Imitation {
            real: describe(machine, real)?,
            platforms: Vec::new(),
        },
        devices: Vec::new(),
    };
    let known = known_for_certain(report);
    let count = known.devices().count();
    ensure!(
        count <= MAX_DEVICES,
        "it has {count} devices, and --on takes at most {MAX_DEVICES}"
    );
    filling::complete_cut_value(report);
    filling::add_stand_ins(report);
    for (platform, known) in zip(&mut report.platforms, &known.platforms) {
        let mut all_limits = Vec::new();
        for (device, given) in zip(platform.devices.iter_mut().flatten(), known.devices()) {
            prepared.devices.push(shortfalls::compare(given, &real));
            all_limits.push(limits::of(given, &known.answers, &real.answers));
            borrowing::complete(
                &mut device.answers,
                &given.answers,
                &known.answers,
                &real.answers,
            );
        }
        prepared.imitation.platforms.push(PlatformLimits {
            title: title(known.title()),
            version: limits::newest_functions(known),
            devices: all_limits,
        });
    }
    Ok(prepared)
}

/// The report without the value in which it ends, since that may have gone on.
fn known_for_certain(report: &Report) -> Report {
    let mut known = report.clone();
    if let Some(cut) = report.cut()
        && let Some(answers) = cut.answers_mut(&mut known)
    {
        answers.forget(cut.query);
    }
    filling::add_stand_ins(&mut known);
    known
}

/// How the driver finds the real device again, in the program's process.
fn describe(machine: &Report, real: NumberedDevice) -> Result<RealDevice> {
    let library = real.platform.library.as_ref().with_context(|| {
        let label = real.label();
        format!("cannot tell which library drives {label}, so it cannot compute for a report")
    })?;
    let is_of_library = |platform: &&Platform| platform.library.as_ref() == Some(library);
    let platforms = Vec::from_iter(machine.platforms.iter().filter(is_of_library));
    let devices = Vec::from_iter(real.platform.devices());
    Ok(RealDevice {
        title: title(real.title()),
        platform_name: title(real.platform.title()),
        device_type: real.answers.number(CL_DEVICE_TYPE).unwrap_or_default(),
        answers: serde_json::to_string(&build::relevant_answers(&real.answers))?,
        library: to_hex(library.as_bytes()),
        platform: identity(real.platform, &platforms, Platform::name),
        device: identity(real.device, &devices, Device::name),
    })
}

fn identity<T>(one: &T, all: &[&T], name: fn(&T) -> Option<&str>) -> Identity {
    let identities = Identity::of_each(all.iter().map(|it| name(it).unwrap_or_default()));
    let mut pairs = zip(all, identities);
    let found = pairs.find(|(other, _)| ptr::eq(**other, one));
    found.map(|(_, identity)| identity).unwrap_or_default()
}

fn title(name: &str) -> String {
    escape::terminal(prefix(name, MAX_TITLE_BYTES)).into_owned()
}
