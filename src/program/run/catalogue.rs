//! The devices among which `--device` chooses, under the numbers that the overview gives them.
//!
//! Those are the numbers before anything is hidden or repaired. A platform that a fix brings gets
//! the next free one.

use super::choice::{ChosenDevice, device_identities};
use super::device_pattern::{Candidate, DevicePattern, NoMatch, ensure_each_matches};
use super::examination::Examination;
use super::pairing::{Place, pair};
use crate::identity::Identity;
use crate::report::{NumberedDevice, Platform, Report};

/// A device, as the user and as the layer know it.
struct Entry<'a> {
    candidate: Candidate<'a>,
    place: Place,
    identity: Identity,
}

/// The devices that any of the patterns matches. It is an error that one matches none.
pub fn matching(
    patterns: &[DevicePattern],
    overview: &Report,
    machine: &Examination,
) -> Result<Vec<ChosenDevice>, NoMatch> {
    let mut entries = entries(overview, machine);
    let candidates = Vec::from_iter(entries.iter().map(|entry| entry.candidate));
    ensure_each_matches(patterns, &candidates)?;
    entries.retain(|entry| patterns.iter().any(|one| one.matches(&entry.candidate)));
    let chosen = |entry: Entry| ChosenDevice {
        place: entry.place,
        identity: entry.identity,
        label: entry.candidate.device.label(),
    };
    Ok(entries.into_iter().map(chosen).collect())
}

fn entries<'a>(overview: &'a Report, machine: &'a Examination) -> Vec<Entry<'a>> {
    let (places, alone): (Vec<Place>, Vec<&Platform>) = machine.platforms_alone().unzip();
    let mut numbered = pair(&overview.platforms, &alone);
    let is_new = |at: &usize| !numbered.contains(&Some(*at));
    let new: Vec<_> = (0..alone.len()).filter(is_new).map(Some).collect();
    numbered.extend(new);

    let mut entries = Vec::new();
    for (platform_number, at) in numbered.into_iter().enumerate() {
        // The program's loader may read another folder than the overview's.
        let Some(at) = at else { continue };
        let listed = overview.platforms.get(platform_number);
        let platform = listed
            .filter(|one| !one.devices().is_empty())
            .unwrap_or(alone[at]);
        let devices = platform.devices().iter().zip(device_identities(platform));
        for (device_number, (device, identity)) in devices.enumerate() {
            let device = NumberedDevice {
                platform_number,
                device_number,
                platform,
                device,
            };
            let driver = Some(&machine.drivers[places[at].driver]);
            entries.push(Entry {
                candidate: Candidate { device, driver },
                place: places[at],
                identity,
            });
        }
    }
    entries
}
