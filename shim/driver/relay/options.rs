//! A build's options: the language that they name, and what the real compiler gets in their place.

use std::ffi::CString;

use super::devices::Device;
use super::real::{NVIDIAS_EXTENSION, Real};
use crate::driver::refusal::shown;
use crate::imitation::Ability;
use crate::version::Version;

const LANGUAGE_OPTION: &[u8] = b"-cl-std=";
/// With it, a driver tells which arguments are in constant memory.
const ARGUMENT_INFO_OPTION: &str = "-cl-kernel-arg-info";
const FOLDER_OPTION: &[u8] = b"-I";
/// These options only tune a build, so a real compiler that would refuse them does without.
const NVIDIAS_OPTIONS: &[u8] = b"-cl-nv-";

/// A `-cl-std` option.
pub struct Named {
    /// As the program wrote it.
    pub option: String,
    /// The version of OpenCL C that it takes. C++ for OpenCL builds on one.
    pub needs: Version,
}

/// The last `-cl-std` among a build's options, since that one counts.
pub fn named(options: &[u8]) -> Option<Named> {
    let mut words = options.split(u8::is_ascii_whitespace);
    let word = words.rfind(|word| word.starts_with(LANGUAGE_OPTION))?;
    let value = shown(&word[LANGUAGE_OPTION.len()..]).to_uppercase();
    let needs = match value.as_str() {
        "CLC++" | "CLC++1.0" => Version(2, 0),
        "CLC++2021" => Version(3, 0),
        // The real compiler refuses one that is unknown.
        other => (other.strip_prefix("CL").and_then(Version::parse)).unwrap_or(Version::OLDEST),
    };
    let option = shown(word);
    Some(Named { option, needs })
}

/// The language in which a source is built for the device, if the program names none.
pub fn implied(options: &[u8], device: &Device) -> Option<Version> {
    (device.limits.default_language).filter(|_| named(options).is_none())
}

/// The options with which the real compiler builds a source for the device.
pub fn for_real(given: &[u8], device: &Device, real: &Real) -> CString {
    let mut added = Vec::from_iter(implied(given, device).map(|it| format!("-cl-std=CL{it}")));
    // A compiler without doubles reads 0.5 as a float.
    if device.lacks(Ability::Doubles) {
        added.push("-cl-single-precision-constant".into());
    }
    if real.version >= Version(1, 2) {
        added.push(ARGUMENT_INFO_OPTION.into());
    }
    let takes_nvidias = device.may_have(NVIDIAS_EXTENSION);
    let is_dropped =
        |word: &[u8]| word.starts_with(NVIDIAS_OPTIONS) && takes_nvidias && !real.is_nvidias;

    // The added ones go first, since the program's may end in an option that lacks its operand.
    let mut all = added.join(" ").into_bytes();
    let mut previous: &[u8] = b"";
    for word in given
        .split(|byte| *byte == b' ')
        .filter(|it| !is_dropped(it))
    {
        all.push(b' ');
        all.extend(without_needless_quotes(previous, word).unwrap_or_else(|| word.into()));
        previous = word;
    }
    CString::new(all).unwrap_or_default()
}

pub fn keeping_argument_info(given: &[u8]) -> CString {
    CString::new([ARGUMENT_INFO_OPTION.as_bytes(), b" ", given].concat()).unwrap_or_default()
}

/// PoCL takes the quotes of `-I"folder"` for a part of the name, and GPUs' drivers do not. `None`
/// for any other word, or where the name has a space and needs them.
fn without_needless_quotes(previous: &[u8], word: &[u8]) -> Option<Vec<u8>> {
    let (option, folder) = match previous == FOLDER_OPTION {
        true => (&b""[..], word),
        false => (FOLDER_OPTION, word.strip_prefix(FOLDER_OPTION)?),
    };
    let name = folder.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let is_plain = !name.is_empty() && !name.iter().any(|it| b"\"\t\n".contains(it));
    is_plain.then(|| [option, name].concat())
}
