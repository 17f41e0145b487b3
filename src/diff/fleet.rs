//! Sorts many machines into groups of identical ones, and says how each differs from the largest.
//!
//! Reports are first gathered by a fingerprint, and only one of each is kept, so memory grows with
//! the kinds of machine and not with their number. Those are then joined where they differ only in
//! what they know, or by trifles of memory.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::precision::Tolerance;
use super::properties::{fingerprint, rough_fingerprint};
use super::{Difference, compare_within, image_formats};
use crate::opencl::queries::CL_DEVICE_GLOBAL_MEM_SIZE;
use crate::report::{Answers, Device, Platform, Report};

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
    /// The reports that may leave devices out, and so agree only as far as they go.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub incomplete: Vec<Incomplete>,
}

/// A report that is cut off, or does not list some platform's devices.
#[derive(Serialize)]
pub struct Incomplete {
    pub report: String,
    pub devices_shown: usize,
}

/// Reports that do not differ, and one that stands for them all.
struct Alike {
    /// Where each stands on the command line.
    positions: Vec<usize>,
    /// How many devices each incomplete one shows, by its position.
    incomplete: BTreeMap<usize, usize>,
    sample: Report,
}

impl Fleet {
    /// `position` is where the report's name stands in the list that `groups` will be given.
    pub fn add(&mut self, position: usize, report: Report) {
        let fingerprint = machine_fingerprint(&report, Detail::Exact);
        let mut incomplete = BTreeMap::new();
        if !report.lists_every_device() {
            incomplete.insert(position, report.devices().count());
        }
        let alike = Alike {
            positions: vec![position],
            incomplete,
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
            Entry::Occupied(known) => known.into_mut().take_in(alike),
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
            let incomplete = alike
                .incomplete
                .iter()
                .map(|(&at, &devices_shown)| Incomplete {
                    report: names[at].clone(),
                    devices_shown,
                });
            groups.push(Group {
                reports: positions.iter().map(|&at| names[at].clone()).collect(),
                differences: differences(&merged[0].sample, &alike.sample),
                incomplete: incomplete.collect(),
            });
        }
        groups
    }
}

impl Alike {
    fn take_in(&mut self, other: Alike) {
        self.positions.extend(other.positions);
        self.incomplete.extend(other.incomplete);
    }

    fn first_position(&self) -> Option<usize> {
        self.positions.iter().min().copied()
    }
}

fn differences(usual: &Report, other: &Report) -> Vec<Difference> {
    compare_within(usual, other, Tolerance::Trifles)
}

/// Where a group stands among the others. Those that differ by trifles are neighbours.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    rough_fingerprint: u64,
    total_memory: u128,
    index: usize,
}

impl Place {
    fn of(report: &Report, index: usize) -> Place {
        let sizes = report.devices();
        let sizes = sizes.filter_map(|device| device.answers.number(CL_DEVICE_GLOBAL_MEM_SIZE));
        Place {
            rough_fingerprint: machine_fingerprint(report, Detail::Rough),
            total_memory: sizes.map(u128::from).sum(),
            index,
        }
    }

    /// The indices of the groups that one at this place may belong to: the first, and the nearest.
    fn candidates(self, places: &BTreeSet<Place>) -> BTreeSet<usize> {
        let below = places.range(..self).rev().take(MERGE_REACH / 2);
        let above = places.range(self..).take(MERGE_REACH / 2);
        let nearest = below.chain(above);
        nearest
            .filter(|other| other.rough_fingerprint == self.rough_fingerprint)
            .map(|other| other.index)
            .chain(0..places.len().min(MERGE_REACH))
            .collect()
    }
}

/// Joins reports whose fingerprints differ only by trifles, or because one knows more.
fn merge_without_differences(mut kinds: Vec<Alike>) -> Vec<Alike> {
    // The best informed go first, and become the samples. A bare list of names differs from no
    // report, and as a sample it would take in machines that differ from each other.
    kinds.sort_by_cached_key(|alike| {
        (
            alike.sample.source.cut,
            Reverse(properties_known(&alike.sample)),
            Reverse(image_formats_known(&alike.sample)),
            Reverse(alike.positions.len()),
            alike.first_position(),
        )
    });
    let mut merged: Vec<Alike> = Vec::new();
    let mut places = BTreeSet::new();
    for kind in kinds {
        let place = Place::of(&kind.sample, merged.len());
        let mut candidates = place.candidates(&places).into_iter();
        match candidates.find(|&at| differences(&merged[at].sample, &kind.sample).is_empty()) {
            Some(at) => merged[at].take_in(kind),
            None => {
                places.insert(place);
                merged.push(kind);
            }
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

/// How many lists of image formats a report has of its least-known device.
fn image_formats_known(report: &Report) -> usize {
    let counts = report.devices().map(|one| image_formats::uses_known(&one));
    counts.min().unwrap_or(0)
}

/// How much a fingerprint tells apart.
#[derive(Clone, Copy)]
enum Detail {
    /// All that is compared.
    Exact,
    /// Not the sizes in which twin cards differ, nor image formats, which many reports lack.
    Rough,
}

impl Detail {
    fn of_answers(self, answers: &Answers) -> u64 {
        match self {
            Detail::Exact => fingerprint(answers),
            Detail::Rough => rough_fingerprint(answers),
        }
    }

    fn of_device(self, device: &Device) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.of_answers(&device.answers).hash(&mut hasher);
        if let Detail::Exact = self {
            image_formats::fingerprint(device).hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// A hash of the whole machine, which the order of platforms and of devices does not change.
fn machine_fingerprint(report: &Report, detail: Detail) -> u64 {
    let mut hasher = DefaultHasher::new();
    let platforms = report.platforms.iter();
    sorted(platforms.map(|platform| platform_fingerprint(platform, detail))).hash(&mut hasher);
    if let Some(loader) = &report.loader {
        detail.of_answers(&loader.answers).hash(&mut hasher);
        loader.error.is_some().hash(&mut hasher);
    }
    report.source.cut.hash(&mut hasher);
    report.source.ends_in.hash(&mut hasher);
    hasher.finish()
}

fn platform_fingerprint(platform: &Platform, detail: Detail) -> u64 {
    let mut hasher = DefaultHasher::new();
    detail.of_answers(&platform.answers).hash(&mut hasher);
    if let Some(devices) = &platform.devices {
        sorted(devices.iter().map(|device| detail.of_device(device))).hash(&mut hasher);
    }
    hasher.finish()
}

fn sorted(fingerprints: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut fingerprints: Vec<u64> = fingerprints.collect();
    fingerprints.sort_unstable();
    fingerprints
}
