//! Sorts many machines into groups of identical ones, and says how each differs from the largest.
//!
//! Reports are first gathered by a fingerprint, and only one of each is kept, so memory grows with
//! the kinds of machine and not with their number.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::properties::fingerprint;
use super::{Difference, compare};
use crate::report::{Platform, Report};

/// How many groups a report is compared with in full, to find one that it differs from only in what
/// it knows. The limit keeps the time linear when no two machines are alike.
const MERGE_REACH: usize = 8;
/// A report with this many properties of a device is as good as any for telling machines apart.
const ENOUGH_PROPERTIES: usize = 32;

/// The reports that have been read so far. Several threads may each fill one, to be merged.
#[derive(Default)]
pub struct Fleet {
    by_fingerprint: HashMap<u64, Alike>,
}

/// Machines that do not differ.
#[derive(Serialize)]
pub struct Group {
    /// The names of their reports.
    pub reports: Vec<String>,
    /// How they differ from the largest group.
    pub differences: Vec<Difference>,
}

/// Reports that do not differ, and one that stands for them all.
struct Alike {
    /// Where each stands on the command line.
    positions: Vec<usize>,
    sample: Report,
}

impl Fleet {
    /// `position` is where the report's name stands in the list that `groups` will be given.
    pub fn add(&mut self, position: usize, report: Report) {
        let fingerprint = machine_fingerprint(&report);
        let alike = Alike {
            positions: vec![position],
            sample: report,
        };
        self.insert(fingerprint, alike);
    }

    pub fn merge(&mut self, other: Fleet) {
        for (fingerprint, alike) in other.by_fingerprint {
            self.insert(fingerprint, alike);
        }
    }

    fn insert(&mut self, fingerprint: u64, alike: Alike) {
        match self.by_fingerprint.entry(fingerprint) {
            Entry::Occupied(known) => known.into_mut().positions.extend(alike.positions),
            Entry::Vacant(unknown) => {
                unknown.insert(alike);
            }
        }
    }

    /// The largest group comes first.
    pub fn groups(self, names: &[String]) -> Vec<Group> {
        let mut merged = merge_without_differences(self.by_fingerprint.into_values().collect());
        merged.sort_by_cached_key(|alike| (Reverse(alike.positions.len()), alike.first_position()));

        let mut groups = Vec::new();
        for alike in &merged {
            let mut positions = alike.positions.clone();
            positions.sort_unstable();
            groups.push(Group {
                reports: positions.iter().map(|&at| names[at].clone()).collect(),
                differences: compare(&merged[0].sample, &alike.sample),
            });
        }
        groups
    }
}

impl Alike {
    fn first_position(&self) -> Option<usize> {
        self.positions.iter().min().copied()
    }
}

/// Joins reports whose fingerprints differ only because one knows more than another.
fn merge_without_differences(mut kinds: Vec<Alike>) -> Vec<Alike> {
    // The best informed go first, and become the samples. A bare list of names differs from no
    // report, and as a sample it would take in machines that differ from each other.
    kinds.sort_by_cached_key(|alike| {
        (
            alike.sample.source.cut,
            Reverse(properties_known(&alike.sample)),
            Reverse(alike.positions.len()),
            alike.first_position(),
        )
    });
    let mut merged: Vec<Alike> = Vec::new();
    for kind in kinds {
        let mut within_reach = merged.iter_mut().take(MERGE_REACH);
        match within_reach.find(|group| compare(&group.sample, &kind.sample).is_empty()) {
            Some(group) => group.positions.extend(kind.positions),
            None => merged.push(kind),
        }
    }
    merged
}

/// How much a report knows of its best-known device. One without devices leaves nothing to know.
fn properties_known(report: &Report) -> usize {
    let counts = report
        .devices()
        .map(|device| device.answers.properties.len());
    match counts.max() {
        Some(count) => count.min(ENOUGH_PROPERTIES),
        None => ENOUGH_PROPERTIES,
    }
}

/// A hash of all that is compared, which the order of platforms and of devices does not change.
fn machine_fingerprint(report: &Report) -> u64 {
    let mut hasher = DefaultHasher::new();
    sorted(report.platforms.iter().map(platform_fingerprint)).hash(&mut hasher);
    if let Some(loader) = &report.loader {
        fingerprint(&loader.answers).hash(&mut hasher);
        loader.error.is_some().hash(&mut hasher);
    }
    report.source.cut.hash(&mut hasher);
    hasher.finish()
}

fn platform_fingerprint(platform: &Platform) -> u64 {
    let mut hasher = DefaultHasher::new();
    fingerprint(&platform.answers).hash(&mut hasher);
    if let Some(devices) = &platform.devices {
        sorted(devices.iter().map(|device| fingerprint(&device.answers))).hash(&mut hasher);
    }
    hasher.finish()
}

fn sorted(fingerprints: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut fingerprints: Vec<u64> = fingerprints.collect();
    fingerprints.sort_unstable();
    fingerprints
}
