//! What differs between two reports, or among the machines of a fleet.
//!
//! `pairing` decides which device and platform of one report is which of the other, `properties`
//! and `image_formats` compare each pair, `absence` decides whether one without a partner is really
//! gone, and `identity` whether it can be told from its twins. `ending` allows for a paste that
//! stops inside a value. `speed` compares what `bench` measured, in place of reports.
//!
//! What one side does not know is no difference. Neither is rounding, nor what tells a card from
//! its twin, such as its UUID.

mod absence;
mod ending;
pub mod fleet;
mod identity;
mod image_formats;
mod pairing;
mod precision;
mod properties;
pub mod speed;

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use crate::opencl::{DEVICE_QUERIES, LOADER_QUERIES, PLATFORM_QUERIES, Query};
use crate::report::{Answers, NumberedDevice, Platform, Report};
use absence::{would_list_device, would_list_platform};
use ending::Ending;
use identity::{Identity, Twins};
use pairing::{NumberedPlatform, Pair};
use precision::{Precision, Tolerance};
use properties::changes;
pub use properties::{Change, Side};

const LOADER_LABEL: &str = "OpenCL loader";

/// Something that only one report has, or that both have with other properties.
#[derive(Debug, PartialEq, Serialize)]
pub struct Difference {
    pub subject: Subject,
    /// Its number and name in the first report; `None` where it is absent.
    pub before: Option<String>,
    /// The same for the second report.
    pub after: Option<String>,
    /// Empty unless both reports have it.
    pub changes: Vec<Change>,
    /// The PCI address of a device that only one report has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// That device has twins, so many with itself, and the reports do not tell which of them it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub one_of: Option<usize>,
}

/// What kind of thing differs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Loader,
    Platform,
    Device,
}

/// The differences of the loader, then of platforms, then of devices.
pub fn compare(before: &Report, after: &Report) -> Vec<Difference> {
    compare_within(before, after, Tolerance::None)
}

fn compare_within(before: &Report, after: &Report, tolerance: Tolerance) -> Vec<Difference> {
    let devices = pairing::devices(before, after);
    let (twins_before, twins_after) = Twins::of_both(&devices);
    let platforms = pairing::platforms(before, after, &devices);
    let comparison = Comparison {
        before,
        after,
        platforms: &platforms,
        twins_before,
        twins_after,
        ending_before: Ending::of(before),
        ending_after: Ending::of(after),
        precision: Precision::of(before, after, tolerance),
    };

    let mut differences = vec![comparison.of_loader()];
    for pair in &platforms {
        differences.push(comparison.of_platform(*pair));
    }
    for pair in devices {
        differences.push(comparison.of_device(pair));
    }
    differences.into_iter().flatten().collect()
}

/// Two reports whose platforms have been paired. Its methods give `None` for no difference.
struct Comparison<'a> {
    before: &'a Report,
    after: &'a Report,
    platforms: &'a [Pair<NumberedPlatform<'a>>],
    twins_before: Twins,
    twins_after: Twins,
    ending_before: Option<Ending<'a>>,
    ending_after: Option<Ending<'a>>,
    precision: Precision,
}

impl Comparison<'_> {
    /// A loader that could not be opened counts as absent.
    fn of_loader(&self) -> Option<Difference> {
        let old = self.before.loader.as_ref()?;
        let new = self.after.loader.as_ref()?;
        let label = || LOADER_LABEL.to_owned();
        let labels = match (&old.error, &new.error) {
            (None, None) => Pair::Both(label(), label()),
            (None, Some(_)) => Pair::OnlyBefore(label()),
            (Some(_), None) => Pair::OnlyAfter(label()),
            (Some(_), Some(_)) => return None,
        };
        let changes = self.changes(LOADER_QUERIES, &old.answers, &new.answers);
        Difference::new(Subject::Loader, labels, changes)
    }

    fn of_platform(&self, pair: Pair<NumberedPlatform>) -> Option<Difference> {
        let changes = match pair {
            Pair::Both(old, new) => self.changes(PLATFORM_QUERIES, old.answers(), new.answers()),
            Pair::OnlyBefore(old) if would_list_platform(self.after, old.platform) => Vec::new(),
            Pair::OnlyAfter(new) if would_list_platform(self.before, new.platform) => Vec::new(),
            Pair::OnlyBefore(_) | Pair::OnlyAfter(_) => return None,
        };
        let labels = pair.map(|platform| platform.label());
        Difference::new(Subject::Platform, labels, changes)
    }

    fn of_device(&self, pair: Pair<NumberedDevice>) -> Option<Difference> {
        let is_gone = |old: NumberedDevice| {
            would_list_device(self.after, self.platform_after(old.platform), &old)
        };
        let is_new = |new: NumberedDevice| {
            would_list_device(self.before, self.platform_before(new.platform), &new)
        };
        let changes = match pair {
            Pair::Both(old, new) => {
                let mut changes = self.changes(DEVICE_QUERIES, &old.answers, &new.answers);
                changes.extend(image_formats::change(&old, &new));
                changes
            }
            Pair::OnlyBefore(old) if is_gone(old) => Vec::new(),
            Pair::OnlyAfter(new) if is_new(new) => Vec::new(),
            Pair::OnlyBefore(_) | Pair::OnlyAfter(_) => return None,
        };
        let labels = pair.map(|device| device.label());
        let mut difference = Difference::new(Subject::Device, labels, changes)?;
        let identity = match pair {
            Pair::Both(..) => return Some(difference),
            Pair::OnlyBefore(old) => self.twins_before.identity(&old),
            Pair::OnlyAfter(new) => self.twins_after.identity(&new),
        };
        match identity {
            Identity::Certain { address } => difference.address = address,
            Identity::OneOf(count) => difference.one_of = Some(count),
        }
        Some(difference)
    }

    fn changes(&self, queries: &[Query], before: &Answers, after: &Answers) -> Vec<Change> {
        let (mut old, mut new) = (Cow::Borrowed(before), Cow::Borrowed(after));
        if let Some(ending) = &self.ending_before
            && ending.is_in(before)
        {
            ending.even_out(&mut old, &mut new);
        }
        if let Some(ending) = &self.ending_after
            && ending.is_in(after)
        {
            ending.even_out(&mut new, &mut old);
        }
        changes(queries, &old, &new, self.precision)
    }

    /// The partner of a platform of the first report.
    fn platform_after(&self, platform: &Platform) -> Option<&Platform> {
        self.platforms.iter().find_map(|pair| match pair {
            Pair::Both(old, new) if std::ptr::eq(old.platform, platform) => Some(new.platform),
            _ => None,
        })
    }

    /// The partner of a platform of the second report.
    fn platform_before(&self, platform: &Platform) -> Option<&Platform> {
        self.platforms.iter().find_map(|pair| match pair {
            Pair::Both(old, new) if std::ptr::eq(new.platform, platform) => Some(old.platform),
            _ => None,
        })
    }
}

impl Difference {
    /// `None` for something that is on both sides and has not changed.
    fn new(subject: Subject, labels: Pair<String>, changes: Vec<Change>) -> Option<Difference> {
        let (before, after) = match labels {
            Pair::Both(..) if changes.is_empty() => return None,
            Pair::Both(before, after) => (Some(before), Some(after)),
            Pair::OnlyBefore(before) => (Some(before), None),
            Pair::OnlyAfter(after) => (None, Some(after)),
        };
        Some(Difference {
            subject,
            before,
            after,
            changes,
            address: None,
            one_of: None,
        })
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Subject::Loader => "Loader",
            Subject::Platform => "Platform",
            Subject::Device => "Device",
        })
    }
}

/// The text with each run of spaces as one, since tools and forums do not keep them.
fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
