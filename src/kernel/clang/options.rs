//! Clang's options for one compilation: the device's, the user's and the analysis's own.

use std::ffi::OsString;

use crate::opencl::Version;

/// These come last, so that they win over the user's.
const OWN_FLAGS: [&str; 12] = [
    "-O0",
    "-g",
    "-w",
    "-fno-discard-value-names",
    "-fno-color-diagnostics",
    // One process, so that one limit of memory holds for all of the work.
    "-fintegrated-cc1",
    // After a crash, clang would run again and leave the expanded source in a temporary folder.
    "-fno-crash-diagnostics",
    "-S",
    "-emit-llvm",
    "-o",
    "-",
    "-xcl",
];
/// Without it, a plain `inline` function of C has no body at `-O0`. C++ refuses it.
const INLINE_FLAG: &str = "-fgnu89-inline";
/// The beginnings of the user's options that clang does not get.
const DROPPED_FLAGS: [&str; 14] = [
    // They would change what is analysed.
    "-O",
    "-Werror",
    "-g",
    "-cl-ext",
    // Standard options for the compiler or the linker that clang does not know.
    "-cl-no-subgroup-ifp",
    "-cl-no-signed-zeroes",
    "-create-library",
    "-enable-link-options",
    // Those of other compilers.
    "-cl-nv-",
    "-cl-intel-",
    "-cl-arm-",
    "-qcom-",
    "-fbin-",
    "-fno-bin-",
];
const LANGUAGE_FLAG: &str = "-cl-std=";
/// What drivers compile unless they are told otherwise.
const DEFAULT_LANGUAGE: Version = Version(1, 2);
/// The first language in which features are optional.
const LANGUAGE_3_0: Version = Version(3, 0);
/// Clang does not know it up to release 22, so it is compiled as 3.0.
const LANGUAGE_3_1: Version = Version(3, 1);
/// Clang 14 assumes every optional feature but this one.
const FEATURE_THAT_CLANG_14_OMITS: &str = "-D__opencl_c_work_group_collective_functions=1";
/// What `CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE` is at least, where there are such variables.
const LEAST_GLOBAL_VARIABLE_SIZE: u64 = 64 << 10;

/// What a target device changes in the compilation.
#[derive(Clone, Default, PartialEq)]
pub struct DeviceOptions {
    pub flags: Vec<String>,
    /// For OpenCL C 3.0 and later. Absent if the device's optional features are not known.
    pub feature_flags: Option<Vec<String>>,
    pub version: Option<Version>,
    pub max_global_variable_size: Option<u64>,
    pub has_32_bit_pointers: bool,
}

/// All of clang's arguments but the source.
pub fn arguments(device: &DeviceOptions, user_flags: &[OsString]) -> Vec<OsString> {
    let user_flags = usable_flags(user_flags);
    let language = language_of(&user_flags);

    let mut arguments: Vec<OsString> = Vec::new();
    arguments.extend(driver_flags(device, language).into_iter().map(Into::into));
    if !is_cpp(&user_flags) {
        arguments.push(INLINE_FLAG.into());
    }
    arguments.extend(user_flags);
    if language == LANGUAGE_3_1 {
        arguments.push(language_flag(LANGUAGE_3_0).into());
    }
    arguments.extend(OWN_FLAGS.map(Into::into));
    arguments
}

/// The version of OpenCL C that the flags choose, or else the default.
pub fn language_of(flags: &[OsString]) -> Version {
    let mut chosen = flags.iter().filter_map(language_chosen_by);
    chosen.next_back().unwrap_or(DEFAULT_LANGUAGE)
}

/// Whether the flags choose C++ for OpenCL.
pub fn is_cpp(flags: &[OsString]) -> bool {
    let chosen = flags.iter().rfind(|it| language_chosen_by(it).is_some());
    chosen.is_some_and(|flag| flag.to_string_lossy().contains("++"))
}

/// What a driver would tell its compiler. It comes first, so that the user's options win.
fn driver_flags(device: &DeviceOptions, language: Version) -> Vec<String> {
    let triple = if device.has_32_bit_pointers {
        "spir"
    } else {
        "spir64"
    };
    let Version(major, minor) = device.version.unwrap_or(language.max(DEFAULT_LANGUAGE));
    let version_number = u64::from(major) * 100 + u64::from(minor) * 10;
    let mut flags = vec![
        format!("--target={triple}"),
        language_flag(DEFAULT_LANGUAGE),
        format!("-D__OPENCL_VERSION__={version_number}"),
    ];
    if language > DEFAULT_LANGUAGE {
        let stated = device.max_global_variable_size;
        let size = stated.unwrap_or(LEAST_GLOBAL_VARIABLE_SIZE);
        flags.push(format!("-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE={size}"));
    }
    flags.extend_from_slice(&device.flags);
    if language >= LANGUAGE_3_0 {
        match &device.feature_flags {
            Some(features) => flags.extend_from_slice(features),
            None => flags.push(FEATURE_THAT_CLANG_14_OMITS.into()),
        }
    }
    flags
}

pub fn language_flag(Version(major, minor): Version) -> String {
    format!("{LANGUAGE_FLAG}CL{major}.{minor}")
}

/// The version of OpenCL C that the flag asks for, or that its C++ for OpenCL builds on.
fn language_chosen_by(flag: &OsString) -> Option<Version> {
    let name = flag.to_str()?.strip_prefix(LANGUAGE_FLAG)?.to_uppercase();
    match name.as_str() {
        "CLC++" | "CLC++1.0" => Some(Version(2, 0)),
        "CLC++2021" => Some(LANGUAGE_3_0),
        _ => Version::parse(name.strip_prefix("CL")?),
    }
}

/// The user's flags, less `DROPPED_FLAGS`.
fn usable_flags(flags: &[OsString]) -> Vec<OsString> {
    let mut usable = Vec::new();
    let mut is_operand = false;
    for flag in flags {
        let text = flag.to_string_lossy();
        if is_operand || !DROPPED_FLAGS.iter().any(|start| text.starts_with(start)) {
            usable.push(flag.clone());
        }
        is_operand = flag == "-D" || flag == "-I";
    }
    usable
}
