//! What a reported device's compiler takes, as lines and options for the real one.
//!
//! Drivers refuse the options that would switch a feature off. So a preamble removes its macros,
//! and renames its words to ones that no compiler knows. The real preprocessor then decides whether
//! a source uses them, through whatever macros and headers.

use super::abilities::{lacks, lacks_name};
use crate::imitation::{Ability, NEEDS};
use crate::kernel::build;
use crate::opencl::Version;
use crate::opencl::queries::*;
use crate::report::Answers;

const VECTOR_SIZES: [&str; 6] = ["", "2", "3", "4", "8", "16"];
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

/// The words that a compiler knows only if its device has an ability.
struct Vocabulary {
    ability: Ability,
    /// What a failed build is told that it needs.
    needs: &'static str,
    /// A build's options may define one for themselves, as in `-Ddouble=float`.
    types: fn() -> Vec<String>,
    /// A driver's own header may have made macros of them.
    functions: fn() -> Vec<String>,
}

const VOCABULARIES: [Vocabulary; 3] = [
    Vocabulary {
        ability: Ability::Doubles,
        needs: "cl_khr_fp64",
        types: || combined(&[&["double"], &VECTOR_SIZES]),
        functions: || {
            let conversions = combined(&[&["convert_double"], &VECTOR_SIZES, &ROUNDINGS]);
            [conversions, combined(&[&["as_double"], &VECTOR_SIZES])].concat()
        },
    },
    Vocabulary {
        ability: Ability::Images,
        needs: "CL_DEVICE_IMAGE_SUPPORT",
        types: || {
            let shapes = ["1d", "1d_array", "1d_buffer", "2d", "2d_array", "3d"];
            combined(&[&["image"], &shapes, &["_t"]])
        },
        functions: Vec::new,
    },
    Vocabulary {
        ability: Ability::SubGroups,
        needs: "cl_khr_subgroups",
        types: Vec::new,
        functions: || {
            let places = ["sub_group_id", "sub_group_local_id", "sub_group_size"];
            let counts = ["num_sub_groups", "max_sub_group_size"];
            let sums = ["reduce_", "scan_inclusive_", "scan_exclusive_"];
            [
                combined(&[&["get_"], &places]),
                combined(&[&["get_"], &counts]),
                combined(&[&["sub_group_"], &["all", "any", "barrier", "broadcast"]]),
                combined(&[&["sub_group_"], &sums, &["add", "min", "max"]]),
            ]
            .concat()
        },
    },
];

/// Every word that takes one part from each list.
fn combined(lists: &[&[&str]]) -> Vec<String> {
    let extend = |starts: Vec<String>, parts: &&[&str]| {
        let words = starts.iter();
        let words = words.flat_map(|start| parts.iter().map(move |part| format!("{start}{part}")));
        words.collect()
    };
    lists.iter().fold(vec![String::new()], extend)
}

/// The highest version of OpenCL C that a device may have, if anything tells.
pub fn newest(device: &Answers, platform: &Answers) -> Option<Version> {
    let version = device.version().or(platform.version());
    // From 3.0 on, the text names only the newest version that has all of the older ones.
    if version.is_none_or(|version| version >= Version(3, 0)) {
        let listed = device
            .name_versions(CL_DEVICE_OPENCL_C_ALL_VERSIONS)
            .unwrap_or_default();
        let listed = listed
            .iter()
            .filter_map(|item| Version::of_packed(item.version));
        return listed.max().or(version);
    }
    stated(device).or(version)
}

pub fn stated(device: &Answers) -> Option<Version> {
    Version::parse(device.text(CL_DEVICE_OPENCL_C_VERSION)?)
}

/// The language that the real compiler must be told, for a build that names none.
pub fn default(device: &Answers, platform: &Answers, real: &Answers) -> Option<Version> {
    /// `-cl-std` came with it, and names none before it.
    const OLDEST_NAMED: Version = Version(1, 1);
    const USUAL: Version = Version(1, 2);
    let newest_reported = newest(device, platform)?;
    let wanted = build::default_language(device).unwrap_or(USUAL);
    let wanted = wanted.min(newest_reported).max(OLDEST_NAMED);
    let is_usable = newest(real, real).is_some_and(|newest| wanted <= newest);
    (is_usable && wanted != build::default_language(real).unwrap_or(USUAL)).then_some(wanted)
}

/// The lines that make the real compiler's macros and words those of `device`.
pub fn preamble(device: &Answers, real: &Answers) -> Vec<String> {
    let undefine = |name: &str| format!("#undef {name}");
    let mut lines = Vec::from_iter(absent_macros(device, real).into_iter().map(undefine));
    let mut define = |name: &str, value: &str| {
        lines.extend([undefine(name), format!("#define {name} {value}")]);
    };
    if let Some(Version(major, minor)) = device.version() {
        define("__OPENCL_VERSION__", &format!("{major}{minor}0"));
    }
    if device.is_embedded() {
        define("__EMBEDDED_PROFILE__", "1");
    }
    // No other extension's macro is added, since the code behind it would not compile.
    if let Some(doubles) = device.fp64_extension()
        && !lacks(real, Ability::Doubles)
        && !real.has_extension(doubles)
    {
        define(doubles, "1");
    }
    if lacks(device, Ability::Halves) && real.has_extension("cl_khr_fp16") {
        lines.push("#pragma OPENCL EXTENSION cl_khr_fp16 : disable".into());
    }
    for vocabulary in &VOCABULARIES {
        if lacks(device, vocabulary.ability) && !lacks(real, vocabulary.ability) {
            lines.extend(vocabulary.made_unknown());
        }
    }
    lines
}

impl Vocabulary {
    fn made_unknown(&self) -> Vec<String> {
        let rename = |word: &str| format!("#define {word} {word}{NEEDS}{}", self.needs);
        // A source may define a word anew, as in `#define double float`, even under `-Werror`.
        let mut lines = vec!["#pragma clang diagnostic ignored \"-Wmacro-redefined\"".into()];
        for word in (self.types)() {
            lines.extend([format!("#ifndef {word}"), rename(&word), "#endif".into()]);
        }
        for word in (self.functions)() {
            lines.extend([format!("#undef {word}"), rename(&word)]);
        }
        lines
    }
}

/// Those that the real compiler may define, and the device's does not.
fn absent_macros<'a>(device: &Answers, real: &'a Answers) -> Vec<&'a str> {
    let features = real.name_versions(CL_DEVICE_OPENCL_C_FEATURES);
    let features = features
        .unwrap_or_default()
        .iter()
        .map(|it| it.name.as_str());
    let is_too_old = device.version().is_some_and(|it| it < Version(2, 0));
    let mut names = Vec::from_iter(features.filter(|name| is_too_old || lacks_name(device, name)));

    // A compiler may define more than its device lists.
    let extensions = real.extensions().into_iter().flatten();
    let extensions = extensions.chain(build::extensions_of_clang().map(|name| name as &str));
    names.extend(
        extensions
            .chain(["cl_khr_fp64"])
            .filter(|name| lacks_name(device, name)),
    );
    if lacks(device, Ability::Images) {
        names.push("__IMAGE_SUPPORT__");
    }
    names.retain(|name| is_identifier(name));
    names.sort_unstable();
    names.dedup();
    names
}

/// Only such a name goes into a source, or into the driver's file.
pub fn is_identifier(name: &str) -> bool {
    let is_letter = |letter: char| letter.is_ascii_alphabetic() || letter == '_';
    name.starts_with(is_letter) && name.chars().all(|it| is_letter(it) || it.is_ascii_digit())
}
