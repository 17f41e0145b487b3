//! The ways in which clang is asked for a source, from the quickest to the most lenient. In all of
//! them, the source sees the device's macros.

use std::ffi::OsString;

use super::device;
use crate::kernel::clang;
use crate::opencl::Version;
use crate::report::Answers;

const COMMON_FLAGS: [&str; 5] = [
    // With it, a source can offer portable code in the place of inline assembly.
    "-D__CLSCOPE__=1",
    // Unlike `-w`, this also silences the warnings that newer clangs have made errors.
    "-Wno-everything",
    "-cl-kernel-arg-info",
    // The only pass that would change anything inlines functions, and so hides their calls.
    "-Xclang",
    "-disable-llvm-passes",
];

/// Makes all functions private and the kernels wanted, so that clang leaves out what no kernel calls.
const LEAN_OPENING: &str = "\
#define kernel kernel __attribute__((used))
#define __kernel __kernel __attribute__((used))
#pragma clang attribute push(__attribute__((internal_linkage)), apply_to = function)
";
const LEAN_CLOSING: &str = "#pragma clang attribute pop\n";
/// What OpenCL C forbids, or allows only after a pragma, and clang allows on request.
const CLANGS_LIBERTIES: [&str; 7] = [
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_clang_storage_class_specifiers",
    "__cl_clang_bitfields",
    "__cl_clang_function_pointers",
    "__cl_clang_variadic_functions",
    "__cl_clang_non_portable_kernel_param_types",
];

const FIRST_WITH_GENERIC_SPACE: Version = Version(2, 0);

/// How clang is asked, in the order in which that is tried.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Manner {
    /// Leaves out the functions that no kernel calls.
    Lean,
    /// Keeps to what the device announces.
    Plain,
    /// With all of clang's types and built-ins, whatever the device announces.
    Lax,
    /// Also as OpenCL C 2.0, for its program-scope variables and its pointers to any address space.
    Newer,
}

/// What clang is given, apart from the source.
pub struct Setup {
    /// They make it read its standard input.
    pub arguments: Vec<OsString>,
    /// The lines that go before the source.
    pub before: String,
    pub after: String,
}

impl Manner {
    pub const ALL: [Manner; 4] = [Manner::Lean, Manner::Plain, Manner::Lax, Manner::Newer];

    /// `flags` are the unit's own.
    pub fn set_up(self, device: &Answers, mut flags: Vec<OsString>) -> Setup {
        if let Some(default) = device::default_language(device) {
            flags.insert(0, clang::language_flag(default).into());
        }
        let language = clang::language_of(&flags);
        flags.extend(COMMON_FLAGS.map(Into::into));

        let mut before = String::new();
        // The source may end in a backslash.
        let mut after = String::from("\n\n");
        for name in device::foreign_macros(device, language) {
            if !defines(&flags, name) {
                before += &format!("#undef {name}\n");
            }
        }
        // C++ would mangle the name of a private kernel.
        if self == Manner::Lean && !clang::is_cpp(&flags) {
            before += LEAN_OPENING;
            after += LEAN_CLOSING;
        }
        // One manner does without it, for a source in which `asm` or `typeof` is a name.
        if self != Manner::Plain {
            flags.push("-fasm".into());
        }
        let mut device_options = device::strict_options(device);
        if self >= Manner::Lax {
            device_options = device::lax_options(device);
            // Its declarations outlive the macros that are removed after it.
            flags.extend(clang::FULL_HEADER.map(Into::into));
            // Every place that can be mended must be named.
            flags.push("-ferror-limit=0".into());
            for liberty in CLANGS_LIBERTIES {
                before += &format!("#pragma OPENCL EXTENSION {liberty} : enable\n");
            }
        }
        if self == Manner::Newer && language < FIRST_WITH_GENERIC_SPACE {
            flags.push(clang::language_flag(FIRST_WITH_GENERIC_SPACE).into());
            let Version(major, minor) = language;
            before += "#undef __OPENCL_C_VERSION__\n";
            before += &format!("#define __OPENCL_C_VERSION__ {major}{minor}0\n");
        }

        let mut arguments = clang::arguments(&device_options, &flags);
        arguments.push("-".into());
        Setup {
            arguments,
            before,
            after,
        }
    }
}

fn defines(flags: &[OsString], name: &str) -> bool {
    let texts = flags.iter().filter_map(|flag| flag.to_str());
    let mut definitions = texts.filter_map(|flag| flag.strip_prefix("-D"));
    definitions.any(|definition| definition.split('=').next() == Some(name))
}
