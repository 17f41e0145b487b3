//! Makes one report of the listings that several tools have in one text.
//!
//! The fullest is read. Where another names the same device, what it adds is taken over, and where
//! the two disagree on which devices there are, a note says so: programs that get another loader or
//! run as another user do see other devices.

use std::collections::HashMap;

use anyhow::Result;

use super::blocks::without_blocks;
use super::dialect::{DIALECTS, Dialect, Sees};
use super::limits::Tally;
use super::{Gist, facts_in, knowledge, left_unread};
use crate::opencl::queries::*;
use crate::opencl::{Kind, query};
use crate::report::{Answers, Device, NumberedDevice, Report};
use crate::text::first_names;

/// The fullest reading, with what the others add to it.
pub fn listings_in(text: &str) -> Result<Option<Report>> {
    let rest = without_blocks(text);
    let read = |dialect: &Dialect| {
        let mut report = (dialect.read)(match dialect.sees {
            Sees::All => text,
            Sees::Rest => &rest,
        })?;
        report.source.dialect = Some(dialect.name.into());
        Some(report)
    };
    let mut best: Option<Report> = None;
    let mut present = Vec::new();
    for dialect in DIALECTS {
        let Some(report) = read(dialect) else {
            continue;
        };
        Tally::of(&report).check()?;
        present.extend(Gist::of(&report).map(|gist| (dialect, gist)));
        if best.as_ref().is_none_or(|best| rank(&report) > rank(best)) {
            best = Some(report);
        }
    }
    let Some(mut best) = best else {
        return Ok(None);
    };
    let own = best.source.dialect.clone().unwrap_or_default();
    for (dialect, gist) in present {
        let is_said_already = gist != Gist::Listing && Some(gist) == Gist::of(&best);
        if dialect.name == own || is_said_already {
            continue;
        }
        // It is read again, so that no more than two reports are ever in memory.
        let Some(other) = read(dialect) else {
            continue;
        };
        match Agreement::of(&best, &other) {
            Agreement::Same => take_over(&mut best, &other),
            Agreement::Differ(how) => {
                let unread = left_unread(dialect.name, &format!("{own} output"));
                best.source.notes.push(unread + &how);
            }
        }
    }
    Ok(Some(best))
}

/// A tool that lists the machine outranks one that names a few devices, whatever it says of them.
fn rank(report: &Report) -> (bool, usize) {
    let lists_machine = report.source.extent.is_none() && Gist::of(report).is_some();
    (lists_machine, facts_in(report))
}

enum Agreement {
    /// The other names no device that the first lacks, and lacks none that it would name.
    Same,
    /// The end of a sentence that says how, where that is known.
    Differ(String),
}

impl Agreement {
    fn of(read: &Report, other: &Report) -> Agreement {
        let (in_read, in_other) = (by_name(read), by_name(other));
        let only_in_other = surplus(other, &in_read, |_| true);
        let only_in_read = surplus(read, &in_other, |device| {
            other.lists_every_device()
                && (device.answers.is_gpu() || knowledge(other).lists_every_device_type)
        });
        let name = other.source.dialect.as_deref().unwrap_or_default();
        let mut differences = Vec::new();
        if !only_in_other.is_empty() && read.lists_every_device() {
            differences.push(format!("also has {}", first_names(&only_in_other)));
        }
        if !only_in_read.is_empty() {
            differences.push(format!("lacks {}", first_names(&only_in_read)));
        }
        if !differences.is_empty() {
            let how = differences.join(", and ");
            Agreement::Differ(format!(". They disagree: the {name} output {how}"))
        } else if only_in_other.is_empty() && !in_other.is_empty() {
            Agreement::Same
        } else {
            Agreement::Differ(String::new())
        }
    }
}

/// A report's devices under each of their names. Some tools give AMD's product name for the chip's.
fn by_name(report: &Report) -> HashMap<&str, Vec<&Device>> {
    let mut devices: HashMap<_, Vec<_>> = HashMap::new();
    for device in report.devices() {
        for name in names_of(device.device) {
            devices.entry(name).or_default().push(device.device);
        }
    }
    devices
}

fn names_of(device: &Device) -> impl Iterator<Item = &str> {
    let board = device.answers.text(CL_DEVICE_BOARD_NAME_AMD);
    let board = board.filter(|board| Some(*board) != device.name());
    device.name().into_iter().chain(board)
}

/// The names of the devices that count, and for which the other report has no partner left.
fn surplus<'r>(
    report: &'r Report,
    in_other: &HashMap<&str, Vec<&Device>>,
    counts: impl Fn(&NumberedDevice) -> bool,
) -> Vec<&'r str> {
    let mut taken = HashMap::new();
    let mut names = Vec::new();
    for device in report.devices() {
        if partner(device.device, in_other, &mut taken).is_none() && counts(&device) {
            names.extend(device.device.name());
        }
    }
    names
}

/// The next device of this one's name. `taken` counts those that were given out.
fn partner<'o>(
    device: &Device,
    in_other: &HashMap<&'o str, Vec<&'o Device>>,
    taken: &mut HashMap<&'o str, usize>,
) -> Option<&'o Device> {
    let (name, namesakes) = names_of(device).find_map(|name| in_other.get_key_value(name))?;
    let count = taken.entry(name).or_default();
    *count += 1;
    namesakes.get(*count - 1).copied()
}

fn take_over(report: &mut Report, other: &Report) {
    let in_own: HashMap<String, usize> = by_name(report)
        .into_iter()
        .map(|(name, namesakes)| (name.to_owned(), namesakes.len()))
        .collect();
    let mut in_other = by_name(other);
    // Where one tool names only some of several twins, nothing tells which.
    in_other.retain(|name, namesakes| in_own.get(*name) == Some(&namesakes.len()));
    let mut taken = HashMap::new();
    let lists = report.platforms.iter_mut().flat_map(|one| &mut one.devices);
    for device in lists.flatten() {
        if let Some(partner) = partner(device, &in_other, &mut taken) {
            add_answers(&mut device.answers, &partner.answers);
            if device.image_formats.is_none() {
                device.image_formats.clone_from(&partner.image_formats);
            }
            device.remarks.extend(partner.remarks.iter().cloned());
        }
    }
}

/// Tools differ in which bits and items they show, and a report has one tool's `Knowledge`. So only
/// single values are taken over.
fn add_answers(answers: &mut Answers, other: &Answers) {
    for (name, value) in &other.properties {
        let Some(query) = query(name).filter(|query| !answers.mentions(*query)) else {
            continue;
        };
        let is_single = match query.kind {
            Kind::Flags(_) => query == CL_DEVICE_TYPE,
            Kind::Text => !query.lists_extensions(),
            _ => value.number().is_some(),
        };
        if is_single {
            answers.set_value(query, value.clone());
            answers
                .rounded
                .extend(other.rounding(query).map(|step| (name.clone(), step)));
        }
    }
}
