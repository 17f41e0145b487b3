//! Which device or platform on one side is which on the other, when order and count may have changed.

use std::collections::{HashMap, VecDeque};

use crate::report::{NumberedDevice, Platform, Report};

pub type Pair<T> = (Option<T>, Option<T>);
/// Two things with the same key are the same thing.
type Key<'a, T> = &'a dyn Fn(&T, usize) -> Option<String>;

/// Tries the keys in turn, surest first. A key also gets the side: 0 before, 1 after.
fn pair<T: Copy>(before: Vec<T>, after: Vec<T>, keys: &[Key<T>]) -> Vec<Pair<T>> {
    let mut pairs: Vec<Pair<T>> = before.into_iter().map(|old| (Some(old), None)).collect();
    let mut left: Vec<Option<T>> = after.into_iter().map(Some).collect();
    for key in keys {
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (index, key) in left
            .iter()
            .enumerate()
            .filter_map(|(index, new)| Some((index, key(new.as_ref()?, 1)?)))
        {
            waiting.entry(key).or_default().push_back(index);
        }
        for (old, new) in pairs.iter_mut().filter(|(_, new)| new.is_none()) {
            *new = old.and_then(|old| left[waiting.get_mut(&key(&old, 0)?)?.pop_front()?].take());
        }
    }
    pairs.extend(left.into_iter().flatten().map(|new| (None, Some(new))));
    pairs
}

pub fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn devices<'a>(before: &'a Report, after: &'a Report) -> Vec<Pair<NumberedDevice<'a>>> {
    let join = |parts: &[Option<String>]| {
        parts
            .iter()
            .cloned()
            .collect::<Option<Vec<_>>>()
            .map(|parts| parts.join("\n"))
    };
    let platform = |placed: &NumberedDevice| placed.platform.name().map(folded);
    let vendor = |placed: &NumberedDevice| {
        placed
            .platform
            .answers
            .text("CL_PLATFORM_VENDOR")
            .map(folded)
    };
    let name = |placed: &NumberedDevice| placed.name().map(folded);
    let board = |placed: &NumberedDevice| {
        placed
            .answers
            .text("CL_DEVICE_BOARD_NAME_AMD")
            .map(folded)
            .or(name(placed))
    };
    let address =
        |placed: &NumberedDevice| placed.answers.pci_address().map(|address| address.short());
    let uuid = |placed: &NumberedDevice| {
        placed
            .answers
            .text("CL_DEVICE_UUID_KHR")
            .filter(|uuid| uuid.contains(|c| c != '0' && c != '-'))
            .map(String::from)
    };
    let kind = |placed: &NumberedDevice| {
        Some(placed.answers.number("CL_DEVICE_TYPE")? & 0x1e).map(|kind| kind.to_string())
    };
    // With one device of a kind on each machine, those two are what the user wants to compare.
    let count_of = |report: &Report| {
        report
            .devices()
            .fold(HashMap::new(), |mut counts: HashMap<_, usize>, placed| {
                *counts.entry(kind(&placed)).or_default() += 1;
                counts
            })
    };
    let counts = [count_of(before), count_of(after)];
    let keys: [Key<NumberedDevice>; 9] = [
        &|placed, _| join(&[platform(placed), name(placed), uuid(placed)]),
        &|placed, _| {
            Some(super::properties::fingerprint(&placed.answers))
                .zip(platform(placed))
                .map(|both| format!("{both:?}"))
        },
        &|placed, _| join(&[platform(placed), name(placed), address(placed)]),
        &|placed, _| join(&[platform(placed), name(placed)]),
        &|placed, _| name(placed),
        &|placed, _| board(placed),
        &|placed, _| address(placed),
        &|placed, _| join(&[vendor(placed), kind(placed)]),
        &|placed, side| kind(placed).filter(|_| counts[side][&kind(placed)] == 1),
    ];
    pair(before.devices().collect(), after.devices().collect(), &keys)
}

pub fn platforms<'a>(
    before: &'a Report,
    after: &'a Report,
    devices: &[Pair<NumberedDevice>],
) -> Vec<Pair<(usize, &'a Platform)>> {
    let same_name = |(old, new): &(NumberedDevice, NumberedDevice)| {
        old.device.name().map(folded) == new.device.name().map(folded)
    };
    let shared: HashMap<_, _> = devices
        .iter()
        .filter_map(|&(old, new)| old.zip(new))
        .filter(same_name)
        .map(|(old, new)| (old.platform_number, new.platform_number))
        .collect();
    let text = |platform: &Platform, query| platform.answers.text(query).map(folded);
    let keys: [Key<(usize, &Platform)>; 4] = [
        &|(_, platform), _| {
            Some(format!(
                "{:?}",
                (
                    text(platform, "CL_PLATFORM_NAME")?,
                    text(platform, "CL_PLATFORM_VERSION")?,
                    platform.is_empty()
                )
            ))
        },
        &|(_, platform), _| text(platform, "CL_PLATFORM_NAME"),
        &|(number, _), side| {
            if side == 0 {
                shared.get(number).map(usize::to_string)
            } else {
                Some(number.to_string())
            }
        },
        &|(_, platform), _| text(platform, "CL_PLATFORM_VENDOR"),
    ];
    pair(
        before.numbered_platforms().collect(),
        after.numbered_platforms().collect(),
        &keys,
    )
}
