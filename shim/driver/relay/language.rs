//! Makes the real compiler read a source as a reported device's would: with its macros, and without
//! the types that it lacks.
//!
//! A source gets the preamble of each of its context's devices. A build's `options` then switch on
//! those of the devices that it is for.

use std::cmp::Reverse;

use super::devices::Device;
use crate::imitation::Ability;

/// With a number after it, it switches on the preamble of that device of a context.
const SWITCH: &str = "CLSCOPE_REPLAY_DEVICE_";
/// A compiler skips it only at the very beginning.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// No macro can keep a source from enabling `half`, so that pragma gets a name that is unknown.
pub const HALVES: &str = "cl_khr_fp16";
pub const ABSENT_HALVES: &str = "absent_cl_khr_fp16";

/// What a compiler's log is to call the program's own lines. Under this name, they have their own
/// numbers.
pub const SOURCE_NAME: &str = "<source>";

/// The lines that go before each source of a context.
pub fn head(context: &[&Device]) -> String {
    // With several switched on, the last one's version stands, which must be the oldest.
    let mut numbered = Vec::from_iter(context.iter().enumerate());
    numbered.retain(|(number, device)| switch_of(device, context) == *number);
    numbered.sort_by_key(|(_, device)| Reverse(device.limits.version));

    let mut head = String::new();
    for (number, device) in numbered {
        // A header of `clCompileProgram` has the preamble too, where it must do nothing more.
        head += &format!("#ifdef {SWITCH}{number}\n#undef {SWITCH}{number}\n");
        head.extend(device.limits.preamble.iter().flat_map(|line| [line, "\n"]));
        head += "#endif\n";
    }
    head + &format!("#line 1 \"{SOURCE_NAME}\"\n")
}

/// The source that the real compiler gets.
pub fn dressed(source: &[u8], context: &[&Device]) -> Vec<u8> {
    let mut dressed = head(context).into_bytes();
    let lacks_halves = context.iter().all(|device| device.lacks(Ability::Halves));
    let source = source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source);
    for line in source.split_inclusive(|byte| *byte == b'\n') {
        match std::str::from_utf8(line) {
            Ok(line) if lacks_halves && is_extension_pragma(line) => {
                dressed.extend(line.replacen(HALVES, ABSENT_HALVES, 1).bytes());
            }
            _ => dressed.extend(line),
        }
    }
    dressed
}

/// The option that switches on a device's preamble.
pub fn switch_on(device: &Device, context: &[&Device]) -> String {
    format!("-D{SWITCH}{}", switch_of(device, context))
}

/// Devices that are alike share one.
fn switch_of(device: &Device, context: &[&Device]) -> usize {
    let is_alike = |other: &&Device| other.limits.preamble == device.limits.preamble;
    context.iter().position(is_alike).unwrap_or(0)
}

fn is_extension_pragma(line: &str) -> bool {
    let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
    (directive.split_whitespace().take(3)).eq(["pragma", "OPENCL", "EXTENSION"])
}
