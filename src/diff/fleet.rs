//! Groups identical machines, keeping one report of each kind in memory.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::properties::fingerprint;
use super::{Difference, compare};
use crate::report::Report;

/// Reports that differ only in what they know are merged with one of this many larger groups.
const MERGE_REACH: usize = 8;

#[derive(Default)]
pub struct Fleet {
    /// By fingerprint: the members' positions, and the first one's report.
    kinds: HashMap<u64, (Vec<usize>, Report)>,
}

#[derive(Serialize)]
pub struct Group {
    pub reports: Vec<String>,
    /// From the largest group, which comes first.
    pub differences: Vec<Difference>,
}

fn machine_fingerprint(report: &Report) -> u64 {
    let sorted = |mut prints: Vec<u64>| {
        prints.sort_unstable();
        prints
    };
    let hash = |parts: &dyn Fn(&mut DefaultHasher)| {
        let mut hasher = DefaultHasher::new();
        parts(&mut hasher);
        hasher.finish()
    };
    let platforms = report.platforms.iter().map(|platform| {
        let devices = platform.devices.as_ref().map(|devices| {
            sorted(
                devices
                    .iter()
                    .map(|device| fingerprint(&device.answers))
                    .collect(),
            )
        });
        hash(&|hasher| (fingerprint(&platform.answers), &devices).hash(hasher))
    });
    let (platforms, loader) = (
        sorted(platforms.collect()),
        report
            .loader
            .as_ref()
            .map(|loader| (fingerprint(&loader.answers), loader.error.is_some())),
    );
    hash(&|hasher| (&platforms, loader, report.source.cut).hash(hasher))
}

impl Fleet {
    pub fn add(&mut self, position: usize, report: Report) {
        self.join(machine_fingerprint(&report), vec![position], report);
    }

    pub fn merge(mut self, other: Fleet) -> Fleet {
        other
            .kinds
            .into_iter()
            .for_each(|(print, (members, report))| self.join(print, members, report));
        self
    }

    fn join(&mut self, print: u64, members: Vec<usize>, report: Report) {
        self.kinds
            .entry(print)
            .or_insert((Vec::new(), report))
            .0
            .extend(members);
    }

    pub fn groups(self, names: &[String]) -> Vec<Group> {
        let mut kinds: Vec<_> = self.kinds.into_values().collect();
        // A report that knows more goes first, or a bare list of names would absorb machines that differ.
        let known = |report: &Report| {
            report
                .devices()
                .map(|placed| placed.answers.properties.len())
                .max()
                .unwrap_or(usize::MAX)
                .min(32)
        };
        kinds.sort_by_cached_key(|(members, report)| {
            (
                std::cmp::Reverse((!report.source.cut, known(report), members.len())),
                members.iter().min().copied(),
            )
        });
        let mut merged: Vec<(Vec<usize>, Report)> = Vec::new();
        for (members, report) in kinds {
            match merged
                .iter_mut()
                .take(MERGE_REACH)
                .find(|(_, other)| compare(other, &report).is_empty())
            {
                Some((others, _)) => others.extend(members),
                None => merged.push((members, report)),
            }
        }
        merged
            .iter_mut()
            .for_each(|(members, _)| members.sort_unstable());
        merged.sort_by_key(|(members, _)| (std::cmp::Reverse(members.len()), members[0]));
        let group = |(members, report): &(Vec<usize>, Report)| Group {
            reports: members
                .iter()
                .map(|position| names[*position].clone())
                .collect(),
            differences: compare(&merged[0].1, report),
        };
        merged.iter().map(group).collect()
    }
}
