//! Makes the real compiler read a source as a reported device's would: with its macros, without the
//! types that it lacks, and in its version of the language.
//!
//! A source gets the preamble of each of its context's devices. Options then switch on those of the
//! devices that a build is for.

use std::cmp::Reverse;
use std::ffi::CString;

use super::devices::Device;
use super::real::{NVIDIAS_EXTENSION, Real};
use super::refusal::shown;
use crate::imitation::{Ability, Release};

/// With a number after it, it switches on the preamble of that device of a context.
const SWITCH: &str = "CLSCOPE_REPLAY_DEVICE_";
/// A compiler skips it only at the very beginning.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const LANGUAGE_OPTION: &[u8] = b"-cl-std=";

/// These options only tune a build, so a real compiler that would refuse them does without.
const NVIDIAS_OPTIONS: &[u8] = b"-cl-nv-";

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

/// Devices that are alike share one.
fn switch_of(device: &Device, context: &[&Device]) -> usize {
    let is_alike = |other: &&Device| other.limits.preamble == device.limits.preamble;
    context.iter().position(is_alike).unwrap_or(0)
}

fn is_extension_pragma(line: &str) -> bool {
    let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
    (directive.split_whitespace().take(3)).eq(["pragma", "OPENCL", "EXTENSION"])
}

/// A `-cl-std` option.
pub struct Named {
    /// As the program wrote it.
    pub option: String,
    /// The version of OpenCL C that it takes. C++ for OpenCL builds on one.
    pub needs: Release,
}

/// The last `-cl-std` among a build's options, since that one counts.
pub fn named(options: &[u8]) -> Option<Named> {
    let mut words = options.split(u8::is_ascii_whitespace);
    let word = words.rfind(|word| word.starts_with(LANGUAGE_OPTION))?;
    let value = shown(&word[LANGUAGE_OPTION.len()..]).to_uppercase();
    let needs = match value.as_str() {
        "CLC++" | "CLC++1.0" => Release(200),
        "CLC++2021" => Release(300),
        // The real compiler refuses one that is unknown.
        other => (other.strip_prefix("CL").and_then(Release::parse)).unwrap_or(Release(0)),
    };
    let option = shown(word);
    Some(Named { option, needs })
}

/// The language in which a source is built for these devices, if the program names none.
pub fn implied(options: &[u8], devices: &[&Device]) -> Option<Release> {
    let defaults = devices.iter().filter_map(|it| it.limits.default_language);
    defaults.min().filter(|_| named(options).is_none())
}

/// The options with which the real compiler builds a source for `devices`.
pub fn options(given: &[u8], devices: &[&Device], context: &[&Device], real: &Real) -> CString {
    let mut added = Vec::new();
    for device in devices {
        let switch = format!("-D{SWITCH}{}", switch_of(device, context));
        if !added.contains(&switch) {
            added.push(switch);
        }
    }
    added.extend(implied(given, devices).map(|language| format!("-cl-std=CL{language}")));
    // A compiler without doubles reads 0.5 as a float.
    if devices.iter().any(|device| device.lacks(Ability::Doubles)) {
        added.push("-cl-single-precision-constant".into());
    }
    // It tells which arguments are in constant memory.
    if real.version >= Release(120) {
        added.push("-cl-kernel-arg-info".into());
    }
    // These go first, since the program's may end in an option that lacks its operand.
    let mut all = added.join(" ").into_bytes();
    let is_foreign = |word: &[u8]| {
        word.starts_with(NVIDIAS_OPTIONS)
            && !real.is_nvidias
            && devices.iter().all(|it| it.may_have(NVIDIAS_EXTENSION))
    };
    for word in given
        .split(|byte| *byte == b' ')
        .filter(|it| !is_foreign(it))
    {
        all.push(b' ');
        all.extend(word);
    }
    CString::new(all).unwrap_or_default()
}
