//! Holds the devices of each name to those in the report that was given to `--expect`: their
//! number, and the figures that would make one a lesser device.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::prelude::*;
use crate::opencl::Key;
use crate::report::{Answers, Report};
use crate::text::{joined, units};

pub const RULE: Rule = Rule {
    about: About {
        id: "expected-device-missing",
        summary: "A device of the report given to --expect is absent, or is a lesser one.",
        details: "Devices are matched by name and counted, so one report serves every machine of \
            a kind. A device is a lesser one if it has under 85% of the memory, or half where it \
            shares the host's; if it is no CPU and has fewer compute units; if it has lost fp64, \
            images or its compiler; or if it is unavailable. Other differences, such as the \
            clock or the driver's version, are for `clscope diff`.",
    },
    explains: &[],
    check: Check::One(check),
};

/// Something of which a device must have enough.
struct Measure {
    bounds: fn(&Answers) -> Bounds,
    /// The percentage of the expected figure that is enough.
    enough_percent: fn(&Answers) -> u64,
    /// Words the figure that was found, beside the one that was expected.
    describe: fn(u64, u64) -> String,
}

/// What a device is known to have. The two differ where a tool rounded the figure.
#[derive(Clone, Copy)]
struct Bounds {
    least: u64,
    most: u64,
}

const MEASURES: [Measure; 2] = [
    Measure {
        bounds: |device| Bounds::of(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        // Error correction takes up to an eighth of a card's memory. What a driver offers of the
        // host's depends on its release, and on what is free.
        enough_percent: |device| if shares_host_memory(device) { 50 } else { 85 },
        describe: |found, expected| {
            let [found, expected] = [found, expected].map(units::bytes);
            format!("has {found} of memory, where {expected} is expected")
        },
    },
    Measure {
        bounds: |device| Bounds::of(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        // A scheduler may confine a program to some of a processor's cores.
        enough_percent: |device| {
            if device.is_cpu() == Some(true) {
                0
            } else {
                100
            }
        },
        describe: |found, expected| {
            let found = counted(found as usize, "compute unit");
            format!("has {found}, where {expected} are expected")
        },
    },
];

/// Something that a device must have if the expected one has it.
struct Feature {
    is_present: fn(&Answers) -> Option<bool>,
    when_absent: &'static str,
}

const FEATURES: [Feature; 4] = [
    Feature {
        is_present: Answers::has_fp64,
        when_absent: "has no fp64",
    },
    Feature {
        is_present: |device| device.flag(CL_DEVICE_IMAGE_SUPPORT),
        when_absent: "has no images",
    },
    Feature {
        is_present: |device| device.flag(CL_DEVICE_COMPILER_AVAILABLE),
        when_absent: "has no compiler",
    },
    Feature {
        is_present: |device| device.flag(CL_DEVICE_AVAILABLE),
        when_absent: "is not available",
    },
];

impl Bounds {
    /// A figure that a report does not give is enough for any.
    const UNKNOWN: Bounds = Bounds {
        least: 0,
        most: u64::MAX,
    };

    fn of(device: &Answers, query: Key<u64>) -> Bounds {
        let Some(least) = device.number(query) else {
            return Bounds::UNKNOWN;
        };
        let most = least.saturating_add(device.rounding(query).unwrap_or(0));
        Bounds { least, most }
    }
}

fn shares_host_memory(device: &Answers) -> bool {
    device.is_cpu() == Some(true) || device.flag(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(true)
}

/// What falls short, as lines of evidence.
#[derive(Default)]
struct Shortfalls {
    missing_count: usize,
    first_missing: Option<String>,
    of_counts: Vec<String>,
    of_figures: Vec<String>,
}

fn check(case: &Case) -> Option<Finding> {
    let present = by_name(case.report);
    let mut short = Shortfalls::default();
    for (name, expected) in by_name(case.expected?) {
        let found = present.get(&name).map_or(&[][..], Vec::as_slice);
        if found.len() < expected.len() {
            short.missing_count += expected.len() - found.len();
            short.of_counts.push(too_few(&name, &expected, found));
            short.first_missing.get_or_insert(name);
        }
        for measure in &MEASURES {
            short.of_figures.extend(lesser(measure, &expected, found));
        }
        for feature in &FEATURES {
            short.of_figures.extend(lacking(feature, &expected, found));
        }
    }
    let Some(example) = short.first_missing else {
        let message = format!(
            "a device is less than expected: {}",
            short.of_figures.first()?
        );
        let finding = Finding::new(Error, message)
            .saw_all(first_few(short.of_figures))
            .means(
                "It is another model under the same name, or only a part of the card, or a \
                 setting or the driver holds it back.",
            )
            .advise("`clscope diff` shows all that differs between the two reports.");
        return Some(finding);
    };
    let devices = counted(short.missing_count, "expected device");
    let evidence = first_few(short.of_counts.into_iter().chain(short.of_figures));
    if case.report.source.cut {
        let message = format!("{devices} not in this report, which is cut off, such as {example}");
        let finding = Finding::new(Error, message).saw_all(evidence);
        return Some(finding.advise("Ask for the whole report."));
    }
    let finding = Finding::new(Error, format!("{devices} missing, such as {example}"))
        .saw_all(evidence)
        .advise("Look for a card that failed.")
        .fix_all(advice::show_gpu_log(case));
    Some(finding)
}

fn by_name(report: &Report) -> BTreeMap<String, Vec<NumberedDevice<'_>>> {
    let mut devices = BTreeMap::<_, Vec<_>>::new();
    for device in report.devices() {
        // A paste loses the runs of spaces that some names have.
        let name = joined(device.title().split_whitespace(), " ");
        devices.entry(name).or_default().push(device);
    }
    devices
}

/// Names the empty slots, if all the other cards are where the expected report has them.
fn too_few(name: &str, expected: &[NumberedDevice], found: &[NumberedDevice]) -> String {
    /// No machine has more of one name, and the limit keeps the search short.
    const MAX_CARDS: usize = 64;
    let line = format!("{name}: {} expected, {} found", expected.len(), found.len());
    let address = |device: &NumberedDevice| device.answers.pci_address();
    let all_found: Option<Vec<_>> = found.iter().map(address).collect();
    let all_expected: Option<Vec<_>> = expected.iter().map(address).collect();
    let (Some(taken), Some(mut slots)) = (all_found, all_expected) else {
        return line;
    };
    if taken.is_empty() || slots.len() > MAX_CARDS {
        return line;
    }
    slots.retain(|slot| !taken.contains(slot));
    if slots.len() + found.len() != expected.len() {
        return line;
    }
    format!("{line}; none at PCI {}", joined(slots, ", "))
}

/// The devices that have too little. Twins may have changed places, so the best is held to the
/// best that is expected, and so on down. If some are missing, they count as having been the best.
fn lesser(measure: &Measure, expected: &[NumberedDevice], found: &[NumberedDevice]) -> Vec<String> {
    let bounds = |device: &NumberedDevice| (measure.bounds)(&device.answers);
    let mut wanted: Vec<u64> = expected.iter().map(|device| bounds(device).least).collect();
    wanted.sort_by_key(|figure| Reverse(*figure));
    let missing = expected.len().saturating_sub(found.len());

    let mut ranked: Vec<_> = found.iter().collect();
    ranked.sort_by_cached_key(|device| Reverse(bounds(device).most));

    let mut lines = Vec::new();
    for (device, &wanted) in ranked.into_iter().zip(&wanted[missing..]) {
        let Bounds { least, most } = bounds(device);
        let percent = (measure.enough_percent)(&device.answers);
        if u128::from(most) * 100 < u128::from(wanted) * u128::from(percent) {
            lines.push(line_about(device, &(measure.describe)(least, wanted)));
        }
    }
    lines
}

/// The devices that lack a feature, as far as fewer have it than are expected to. If some are
/// missing, they count as having had it.
fn lacking(
    feature: &Feature,
    expected: &[NumberedDevice],
    found: &[NumberedDevice],
) -> Vec<String> {
    let has = |device: &NumberedDevice| (feature.is_present)(&device.answers);
    let with_it = expected.iter().filter(|device| has(device) == Some(true));
    let missing = expected.len().saturating_sub(found.len());
    let (without, others): (Vec<_>, Vec<_>) =
        found.iter().partition(|device| has(device) == Some(false));
    let too_few_by = with_it.count().saturating_sub(missing + others.len());
    let named = without.into_iter().take(too_few_by);
    named
        .map(|device| line_about(device, feature.when_absent))
        .collect()
}

fn line_about(device: &NumberedDevice, shortfall: &str) -> String {
    let address = device.answers.pci_address();
    let slot = address.map_or(String::new(), |address| format!(" at PCI {address}"));
    format!("{}{slot} {shortfall}", device.label())
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;
    use crate::opencl::names::CPU;

    const GIB: u64 = 1 << 30;

    fn cards(count: usize) -> Scene {
        machine(vec![gpu(); count])
    }

    fn machine(devices: impl Into<Vec<Device>>) -> Scene {
        Scene::paste().platform(ACME, devices)
    }

    fn with_memory(gibibytes: u64) -> Device {
        gpu().with(CL_DEVICE_GLOBAL_MEM_SIZE, gibibytes * GIB)
    }

    fn on_bus(bus: u64) -> Device {
        gpu().with(CL_DEVICE_PCI_BUS_INFO_KHR, format!("0000:{bus:02x}:00.0"))
    }

    #[test]
    fn one_of_two_is_gone() {
        let scene = cards(1).expecting(cards(2));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[expected-device-missing]: 1 expected device missing, such as Card
          seen    Card: 2 expected, 1 found
          fix     Look for a card that failed.
                  On Linux:
                    $ sudo dmesg | grep -iE 'nvrm|amdgpu|kfd|radeon|fglrx|i915|\bxe\b'
                  On Windows, see what Device Manager says of each adapter.
        ");
    }

    #[test]
    fn one_more_than_expected_is_no_loss() {
        let scene = cards(3).expecting(cards(2));
        scene.assert_silent(&RULE);
    }

    #[test]
    fn the_empty_slot_is_named_only_if_the_other_cards_are_in_theirs() {
        let expected = machine([on_bus(1), on_bus(2)]);
        let same_layout = machine([on_bus(2)]).expecting(expected.clone());
        let text = same_layout.findings_of(&RULE);
        assert!(text.contains("none at PCI 0000:01:00.0"), "{text}");
        let other_layout = machine([on_bus(7)]).expecting(expected);
        assert!(!other_layout.findings_of(&RULE).contains("PCI"));
    }

    #[test]
    fn a_cut_report_does_not_show_that_a_card_failed() {
        let scene = cards(1).with_report(|report| report.source.cut = true);
        let text = scene.expecting(cards(2)).findings_of(&RULE);
        assert!(
            text.contains("cut off") && !text.contains("dmesg"),
            "{text}"
        );
    }

    #[test]
    fn one_of_two_has_shrunk() {
        let scene = machine([with_memory(140), with_memory(8)])
            .expecting(machine([with_memory(140), with_memory(140)]));
        let text = scene.findings_of(&RULE);
        assert!(text.starts_with("error[expected-device-missing]"), "{text}");
        assert!(text.contains("0:1 Card has 8 GiB of memory, where 140 GiB is expected"));
        assert!(!text.contains("0:0"), "{text}");
    }

    #[test]
    fn fewer_units_or_a_lost_feature_make_a_lesser_device() {
        let whole = gpu()
            .with(CL_DEVICE_MAX_COMPUTE_UNITS, 132u64)
            .with(CL_DEVICE_AVAILABLE, true);
        let changed = |query, value| whole.clone().with(query, value);
        for (device, words) in [
            (
                changed(CL_DEVICE_MAX_COMPUTE_UNITS, 60u64),
                "60 compute units",
            ),
            (whole.clone().with(CL_DEVICE_EXTENSIONS, ""), "no fp64"),
            (
                whole.clone().with(CL_DEVICE_AVAILABLE, false),
                "not available",
            ),
        ] {
            let scene = machine([device]).expecting(machine([whole.clone()]));
            assert!(scene.findings_of(&RULE).contains(words), "{words}");
        }
    }

    #[test]
    fn what_varies_on_a_sound_machine_is_no_loss() {
        let processor = |memory, cores: u64| {
            with_memory(memory)
                .with(CL_DEVICE_TYPE, CPU)
                .with(CL_DEVICE_MAX_COMPUTE_UNITS, cores)
        };
        let name_only = Device::default().with(CL_DEVICE_NAME, "Card");
        for (found, expected) in [
            // Error correction was switched on.
            (vec![with_memory(14)], vec![with_memory(16)]),
            (vec![processor(40, 4)], vec![processor(64, 32)]),
            (vec![name_only], vec![with_memory(16)]),
            (
                vec![with_memory(8), with_memory(16)],
                vec![with_memory(16), with_memory(8)],
            ),
        ] {
            let scene = machine(found).expecting(machine(expected));
            scene.assert_silent(&RULE);
        }
    }
}
