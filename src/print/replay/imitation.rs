//! What `replay --on` says of the real device beside the reported ones.

use crate::imitation::Ability;
use crate::program::replay::imitation::Comparison;
use crate::program::replay::imitation::shortfalls::Shortfall;
use crate::report::NumberedDevice;
use crate::text::units::{bytes_beside, counted};
use crate::text::{at_most, joined};

/// Devices of further kinds are only counted.
const MAX_KINDS: usize = 8;

/// A real device has a few dozen extensions at most, and the user looks for one among them.
const MAX_EXTENSIONS: usize = 64;

const NOT_IMITATED: &str = "not imitated: speed, sub-group width, rounding, and the vendor's \
    built-ins, assembly and compiler bugs";

pub fn opening(report: &str, real: &NumberedDevice, devices: &[Comparison]) -> Vec<String> {
    if devices.is_empty() {
        return vec![format!("{report} has no device, so nothing is computed")];
    }
    let count = counted(devices.len(), "device");
    let mut lines = vec![
        format!("{} computes for the {count} of {report}", real.label()),
        NOT_IMITATED.into(),
    ];
    let mut kinds: Vec<&Comparison> = Vec::new();
    let mut untold = 0;
    for device in devices {
        match (kinds.contains(&device), kinds.len() < MAX_KINDS) {
            (true, _) => {}
            (false, true) => kinds.push(device),
            (false, false) => untold += 1,
        }
    }
    lines.extend(kinds.iter().copied().flat_map(differences));
    lines.extend(unknown_limits(&kinds));
    if untold > 0 {
        let untold = counted(untold, "more device");
        lines.push(format!("the same is not told of {untold}"));
    }
    lines
}

fn differences(device: &Comparison) -> Vec<String> {
    let title = &device.title;
    let mut lines = Vec::new();
    if !device.shortfalls.is_empty() {
        let offers = joined(device.shortfalls.iter().map(shortfall), "; ");
        lines.push(format!(
            "{title} offers more than the real device has: {offers}"
        ));
    }
    if !device.withheld.is_empty() {
        let names = at_most(MAX_EXTENSIONS, &device.withheld);
        lines.push(format!(
            "{title} has extensions that replay does not pass on: {names}"
        ));
    }
    if device.is_at_odds_on_doubles {
        lines.push(format!("{title}'s extensions and CL_DEVICE_DOUBLE_FP_CONFIG disagree on fp64; the extensions count"));
    }
    if let Some(bits) = device.address_bits {
        lines.push(format!(
            "{title} has {bits}-bit pointers, and its kernels get the real device's"
        ));
    }
    lines
}

/// One line for all, where the report leaves out the same of each device.
fn unknown_limits(kinds: &[&Comparison]) -> Vec<String> {
    let are_alike = kinds.iter().all(|kind| kind.unknown == kinds[0].unknown);
    let line = |kind: &&Comparison| {
        let whose = match are_alike {
            true => String::new(),
            false => format!(" for {}", kind.title),
        };
        let limits = kind.unknown.join(", ");
        format!("the real device's limits hold where the report gives none{whose}: {limits}")
    };
    let told = kinds.iter().take(if are_alike { 1 } else { MAX_KINDS });
    told.filter(|kind| !kind.unknown.is_empty())
        .map(line)
        .collect()
}

fn shortfall(shortfall: &Shortfall) -> String {
    match shortfall {
        &Shortfall::Number {
            what,
            is_in_bytes: true,
            reported,
            real,
        } => {
            let (reported, real) = (bytes_beside(reported, real), bytes_beside(real, reported));
            format!("{what} {reported} (here {real})")
        }
        Shortfall::Number {
            what,
            reported,
            real,
            ..
        } => format!("{what} {reported} (here {real})"),
        Shortfall::ItemSizes { reported, real } => {
            let (reported, real) = (joined(reported, "x"), joined(real, "x"));
            format!("work-item sizes {reported} (here {real})")
        }
        Shortfall::Alignment { reported, real } => {
            format!("sub-buffers at multiples of {reported} bytes (here {real})")
        }
        Shortfall::Version { reported, real } => format!("OpenCL {reported} (here {real})"),
        Shortfall::Language { reported, real } => format!("OpenCL C {reported} (here {real})"),
        Shortfall::Ability(ability) => noun(*ability).into(),
        Shortfall::ImageFormats(count) => counted(*count, "image format"),
        Shortfall::Extensions(names) => at_most(MAX_EXTENSIONS, names),
    }
}

fn noun(ability: Ability) -> &'static str {
    match ability {
        Ability::Availability => "being available",
        Ability::Compiler => "a compiler",
        Ability::Linker => "a linker",
        Ability::Doubles => "fp64",
        Ability::Halves => "fp16",
        Ability::Images => "images",
        Ability::SharedMemory => "shared virtual memory",
        Ability::FineGrainedMemory => "fine-grained shared memory",
        Ability::SharedAtomics => "atomics in shared memory",
        Ability::Pipes => "pipes",
        Ability::OutOfOrderQueues => "out-of-order queues",
        Ability::QueuesOnDevice => "queues on the device",
        Ability::NativeKernels => "native kernels",
        Ability::IntermediateLanguage => "SPIR-V",
        Ability::SubGroups => "sub-groups",
        Ability::UnevenGroups => "uneven work-groups",
    }
}
