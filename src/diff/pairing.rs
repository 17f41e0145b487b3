//! Which device or platform of one report is which of the other.
//!
//! Numbers do not tell, since order and count may have changed. So clues are tried in turn, the
//! surest first, each on whatever is still without a partner. Things that a clue cannot tell apart
//! are paired in their order.

use std::collections::{HashMap, VecDeque};

use super::properties::fingerprint;
use super::single_spaced;
use crate::opencl::Key;
use crate::opencl::names::DEVICE_KINDS;
use crate::opencl::queries::*;
use crate::report::{Answers, Device, NumberedDevice, Platform, Report};
use crate::text::prefix;

/// One thing as the first report has it, as the second has it, or as both do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pair<T> {
    Both(T, T),
    OnlyBefore(T),
    OnlyAfter(T),
}

/// A platform, with the number by which the user knows it.
#[derive(Clone, Copy)]
pub struct NumberedPlatform<'a> {
    pub number: usize,
    pub platform: &'a Platform,
}

/// Which of the two reports something is from.
#[derive(Clone, Copy)]
enum Origin {
    Before,
    After,
}

/// What two devices may have in common.
#[derive(Clone, Copy)]
enum DeviceClue {
    /// Some drivers give all their cards one UUID.
    PlatformNameUuidAndAddress,
    PlatformNameAndUuid,
    /// The fingerprint is of every property that `diff` compares.
    PlatformFingerprintAndAddress,
    PlatformAndFingerprint,
    /// One name may stand for cards with different amounts of memory.
    PlatformNameAndMemory,
    PlatformNameAndAddress,
    /// Without the domain, which not every tool prints.
    PlatformNameAndShortAddress,
    PlatformAndName,
    Name,
    /// One tool calls an AMD card by its chip, and another by its product name.
    BoardName,
    /// The same card under another driver.
    Address,
    PlatformVendorAndKind,
    /// With one device of a kind on each machine, those two are what the user wants to compare.
    OnlyOneOfItsKind,
}

const SAME_CARD: &[DeviceClue] = &[
    DeviceClue::PlatformNameUuidAndAddress,
    DeviceClue::PlatformNameAndUuid,
    DeviceClue::PlatformFingerprintAndAddress,
];
const SAME_SLOT: &[DeviceClue] = &[
    DeviceClue::PlatformNameAndAddress,
    DeviceClue::PlatformNameAndShortAddress,
];
const SAME_MODEL: &[DeviceClue] = &[
    DeviceClue::PlatformAndFingerprint,
    DeviceClue::PlatformNameAndMemory,
];
const SOMETHING_ALIKE: &[DeviceClue] = &[
    DeviceClue::PlatformAndName,
    DeviceClue::Name,
    DeviceClue::BoardName,
    DeviceClue::Address,
    DeviceClue::PlatformVendorAndKind,
    DeviceClue::OnlyOneOfItsKind,
];

/// What two platforms may have in common.
#[derive(Clone, Copy)]
enum PlatformClue {
    /// This tells two installations of one driver apart.
    NameVersionAndEmptiness,
    Name,
    /// A device of one has a partner of the same name in the other.
    SharedDevice,
    Vendor,
}

const PLATFORM_CLUES: [PlatformClue; 4] = [
    PlatformClue::NameVersionAndEmptiness,
    PlatformClue::Name,
    PlatformClue::SharedDevice,
    PlatformClue::Vendor,
];

/// The devices of the first report in their order, then those that only the second has.
pub fn devices<'a>(before: &'a Report, after: &'a Report) -> Vec<Pair<NumberedDevice<'a>>> {
    let kinds_before = count_kinds(before);
    let kinds_after = count_kinds(after);
    let key = |clue, device: &NumberedDevice, origin| match origin {
        Origin::Before => device_key(clue, device, &kinds_before),
        Origin::After => device_key(clue, device, &kinds_after),
    };
    // Cards that changed places make no other machine. If one is gone, though, its slot tells
    // which, and its likeness to a twin does not.
    let clues = if before.devices().count() == after.devices().count() {
        [SAME_CARD, SAME_MODEL, SAME_SLOT, SOMETHING_ALIKE]
    } else {
        [SAME_CARD, SAME_SLOT, SAME_MODEL, SOMETHING_ALIKE]
    };
    pair_up(before.devices(), after.devices(), &clues.concat(), key)
}

/// The platforms of the first report in their order, then those that only the second has.
pub fn platforms<'a>(
    before: &'a Report,
    after: &'a Report,
    devices: &[Pair<NumberedDevice>],
) -> Vec<Pair<NumberedPlatform<'a>>> {
    let numbers_after = platform_numbers_after(devices);
    let key = |clue, numbered: &NumberedPlatform, origin| {
        let number_after = match origin {
            Origin::Before => numbers_after.get(&numbered.number).copied(),
            Origin::After => Some(numbered.number),
        };
        platform_key(clue, numbered.platform, number_after)
    };
    pair_up(
        numbered_platforms(before),
        numbered_platforms(after),
        &PLATFORM_CLUES,
        key,
    )
}

/// `key` gives equal texts for things that agree in a clue, and `None` for one that lacks it.
fn pair_up<T: Copy, Clue: Copy>(
    before: impl Iterator<Item = T>,
    after: impl Iterator<Item = T>,
    clues: &[Clue],
    key: impl Fn(Clue, &T, Origin) -> Option<String>,
) -> Vec<Pair<T>> {
    let mut pairs: Vec<Pair<T>> = before.map(Pair::OnlyBefore).collect();
    let mut unpaired: Vec<Option<T>> = after.map(Some).collect();
    for &clue in clues {
        // For each key, the positions in `unpaired` that have it.
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (position, new) in unpaired.iter().enumerate() {
            if let Some(new) = new
                && let Some(key) = key(clue, new, Origin::After)
            {
                waiting.entry(key).or_default().push_back(position);
            }
        }
        for pair in &mut pairs {
            if let Pair::OnlyBefore(old) = *pair
                && let Some(key) = key(clue, &old, Origin::Before)
                && let Some(position) = waiting.get_mut(&key).and_then(VecDeque::pop_front)
                && let Some(new) = unpaired[position].take()
            {
                *pair = Pair::Both(old, new);
            }
        }
    }
    pairs.extend(unpaired.into_iter().flatten().map(Pair::OnlyAfter));
    pairs
}

/// `kind_counts` is that of the device's own report.
fn device_key(
    clue: DeviceClue,
    device: &NumberedDevice,
    kind_counts: &HashMap<u64, usize>,
) -> Option<String> {
    let answers = &device.answers;
    let platform = || words(&device.platform.answers, CL_PLATFORM_NAME);
    let name = || words(answers, CL_DEVICE_NAME);
    let address = || Some(answers.pci_address()?.to_string());
    let short_address = || Some(answers.pci_address()?.short());
    let fingerprint = || fingerprint(answers).to_string();
    let parts = match clue {
        DeviceClue::PlatformNameUuidAndAddress => {
            vec![platform()?, name()?, uuid(answers)?, address()?]
        }
        DeviceClue::PlatformNameAndUuid => vec![platform()?, name()?, uuid(answers)?],
        DeviceClue::PlatformFingerprintAndAddress => vec![address()?, platform()?, fingerprint()],
        DeviceClue::PlatformAndFingerprint => vec![platform()?, fingerprint()],
        DeviceClue::PlatformNameAndMemory => vec![platform()?, name()?, gibibytes(answers)?],
        DeviceClue::PlatformNameAndShortAddress => vec![platform()?, name()?, short_address()?],
        DeviceClue::PlatformNameAndAddress => vec![platform()?, name()?, address()?],
        DeviceClue::PlatformAndName => vec![platform()?, name()?],
        DeviceClue::Name => vec![name()?],
        DeviceClue::BoardName => vec![words(answers, CL_DEVICE_BOARD_NAME_AMD).or_else(name)?],
        DeviceClue::Address => vec![short_address()?],
        DeviceClue::PlatformVendorAndKind => {
            let vendor = words(&device.platform.answers, CL_PLATFORM_VENDOR)?;
            vec![vendor, kind(device)?.to_string()]
        }
        DeviceClue::OnlyOneOfItsKind => {
            let unique_kind = kind(device).filter(|kind| kind_counts[kind] == 1)?;
            vec![unique_kind.to_string()]
        }
    };
    Some(parts.join("\n"))
}

/// `number_after` is the platform's number in the second report, as far as its devices show.
fn platform_key(
    clue: PlatformClue,
    platform: &Platform,
    number_after: Option<usize>,
) -> Option<String> {
    let answers = &platform.answers;
    match clue {
        PlatformClue::NameVersionAndEmptiness => {
            let name = words(answers, CL_PLATFORM_NAME)?;
            let version = words(answers, CL_PLATFORM_VERSION)?;
            Some(format!("{name}\n{version}\n{}", platform.is_empty()))
        }
        PlatformClue::Name => words(answers, CL_PLATFORM_NAME),
        PlatformClue::SharedDevice => Some(number_after?.to_string()),
        PlatformClue::Vendor => words(answers, CL_PLATFORM_VENDOR),
    }
}

/// A text, without regard to its spacing.
pub fn words(answers: &Answers, query: Key<String>) -> Option<String> {
    /// No name is longer, and a platform's is repeated in the key of each of its devices.
    const MAX_BYTES: usize = 256;
    Some(single_spaced(prefix(answers.verbatim(query)?, MAX_BYTES)))
}

/// The device's memory, to the nearest GiB.
fn gibibytes(answers: &Answers) -> Option<String> {
    const GIB: u64 = 1 << 30;
    let bytes = answers.number(CL_DEVICE_GLOBAL_MEM_SIZE)?;
    Some((bytes.saturating_add(GIB / 2) / GIB).to_string())
}

/// A UUID of zeros, as in an anonymous snapshot, identifies nothing.
pub fn uuid(answers: &Answers) -> Option<String> {
    let uuid = answers.text(CL_DEVICE_UUID_KHR)?;
    let is_blank = uuid.chars().all(|c| c == '0' || c == '-');
    if is_blank {
        None
    } else {
        Some(uuid.to_owned())
    }
}

fn kind(device: &Device) -> Option<u64> {
    Some(device.answers.number(CL_DEVICE_TYPE)? & DEVICE_KINDS)
}

/// How many devices of each kind a report has.
fn count_kinds(report: &Report) -> HashMap<u64, usize> {
    let mut counts = HashMap::new();
    for kind in report.devices().filter_map(|device| kind(&device)) {
        *counts.entry(kind).or_default() += 1;
    }
    counts
}

/// From a platform's number in the first report to the number under which the second lists one of
/// its devices.
fn platform_numbers_after(devices: &[Pair<NumberedDevice>]) -> HashMap<usize, usize> {
    let mut numbers = HashMap::new();
    for pair in devices {
        if let Pair::Both(old, new) = pair
            && words(&old.answers, CL_DEVICE_NAME) == words(&new.answers, CL_DEVICE_NAME)
        {
            numbers.insert(old.platform_number, new.platform_number);
        }
    }
    numbers
}

fn numbered_platforms(report: &Report) -> impl Iterator<Item = NumberedPlatform<'_>> {
    let platforms = report.numbered_platforms();
    platforms.map(|(number, platform)| NumberedPlatform { number, platform })
}

impl<T> Pair<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Pair<U> {
        match self {
            Pair::Both(old, new) => Pair::Both(convert(old), convert(new)),
            Pair::OnlyBefore(old) => Pair::OnlyBefore(convert(old)),
            Pair::OnlyAfter(new) => Pair::OnlyAfter(convert(new)),
        }
    }
}

impl NumberedPlatform<'_> {
    pub fn answers(&self) -> &Answers {
        &self.platform.answers
    }

    /// `1 NVIDIA CUDA`
    pub fn label(&self) -> String {
        format!("{} {}", self.number, self.platform.title())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surer_clue_comes_before_the_order() {
        // A clue is the length of the start that two words share.
        let start = |length: usize, word: &&str, _| word.get(..length).map(String::from);
        let before = ["a1", "a2", "b1"].into_iter();
        let after = ["c1", "a2", "a3"].into_iter();
        assert_eq!(
            pair_up(before, after, &[2, 1], start),
            [
                Pair::Both("a1", "a3"),
                Pair::Both("a2", "a2"),
                Pair::OnlyBefore("b1"),
                Pair::OnlyAfter("c1"),
            ]
        );
    }
}
