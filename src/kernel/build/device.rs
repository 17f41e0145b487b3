//! Makes clang's SPIR target look like the device: the same macros, so that a source chooses the
//! code that the device runs.

use crate::kernel::clang::DeviceOptions;
use crate::kernel::target;
use crate::opencl::queries::*;
use crate::opencl::{Query, Version};
use crate::report::Answers;

/// The queries whose answers change a compilation.
pub const DEVICE_QUERIES: [&Query; 14] = [
    CL_DEVICE_NAME.query(),
    CL_DEVICE_TYPE.query(),
    CL_DEVICE_VENDOR_ID.query(),
    CL_DEVICE_VERSION.query(),
    CL_DEVICE_PROFILE.query(),
    CL_DEVICE_OPENCL_C_VERSION.query(),
    CL_DEVICE_OPENCL_C_FEATURES.query(),
    CL_DEVICE_EXTENSIONS.query(),
    CL_DEVICE_IMAGE_SUPPORT.query(),
    CL_DEVICE_ENDIAN_LITTLE.query(),
    CL_DEVICE_ADDRESS_BITS.query(),
    CL_DEVICE_DOUBLE_FP_CONFIG.query(),
    CL_DEVICE_HALF_FP_CONFIG.query(),
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE.query(),
];

/// What clang defines because it compiles for SPIR, which most devices' compilers do not.
const TARGET_MACROS: [&str; 4] = ["__SPIR", "__SPIR__", "__SPIR64", "__SPIR64__"];
/// The extensions whose macros some release of clang defines for SPIR, apart from
/// `target::CLANGS_EXTENSIONS` and doubles. Most come from its header, which no option reaches.
const FURTHER_EXTENSIONS: &str = "
    cl_arm_integer_dot_product_accumulate_int16 cl_arm_integer_dot_product_accumulate_int8
    cl_arm_integer_dot_product_accumulate_saturate_int8 cl_arm_integer_dot_product_int8
    cl_ext_float_atomics cl_intel_bfloat16_conversions cl_intel_required_subgroup_size
    cl_intel_subgroup_buffer_prefetch cl_intel_subgroup_local_block_io cl_intel_subgroups_char
    cl_intel_subgroups_long cl_khr_byte_addressable_store cl_khr_extended_bit_ops
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
    cl_khr_integer_dot_product cl_khr_kernel_clock cl_khr_local_int32_base_atomics
    cl_khr_local_int32_extended_atomics cl_khr_srgb_image_writes cl_khr_subgroup_ballot
    cl_khr_subgroup_clustered_reduce cl_khr_subgroup_extended_types cl_khr_subgroup_named_barrier
    cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_rotate
    cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cles_khr_int64
";

/// A macro that one vendor's compiler defines.
struct VendorMacro {
    applies: fn(&Answers) -> bool,
    definition: &'static str,
}

/// The code that they choose may use assembly or a vendor's built-ins. A note then says so, since
/// portable code that the device never runs would tell nothing about the launch.
const VENDOR_MACROS: [VendorMacro; 5] = [
    VendorMacro {
        applies: |device| device.has_extension("cl_nv_compiler_options"),
        definition: "__NV_CL_C_VERSION=120",
    },
    VendorMacro {
        applies: |device| is_amds(device) && device.is_gpu(),
        definition: "__AMD__=1",
    },
    VendorMacro {
        applies: |device| is_amds(device) && device.is_cpu() == Some(true),
        definition: "__CPU__=1",
    },
    VendorMacro {
        applies: is_pocls,
        definition: "POCL_DEVICE_ADDRESS_BITS=64",
    },
    VendorMacro {
        applies: is_pocls,
        definition: "cl_khr_int64=1",
    },
];

fn is_pocls(device: &Answers) -> bool {
    device.text(CL_DEVICE_VERSION).is_some_and(names_pocl)
}

fn names_pocl(version: &str) -> bool {
    version.to_lowercase().contains("pocl")
}

fn is_amds(device: &Answers) -> bool {
    device.has_extension("cl_amd_device_attribute_query")
}

/// The compiler of Intel's GPUs makes SPIR first.
fn compiles_for_spir(device: &Answers) -> bool {
    let version = device.text(CL_DEVICE_VERSION).unwrap_or_default();
    device.has_extension("cl_intel_subgroups") && version.contains("NEO")
}

/// What AMD's compiler defines for a processor, after which it names the device: `gfx90a:xnack-`.
fn macros_of_amd_processor(device: &Answers) -> Vec<String> {
    let name = device.text(CL_DEVICE_NAME).filter(|_| is_amds(device));
    let processor = name.and_then(|name| name.split(':').next()?.strip_prefix("gfx"));
    let is_plain = |it: &&str| it.len() > 2 && it.chars().all(|c| c.is_ascii_hexdigit());
    let Some(processor) = processor.filter(is_plain) else {
        return Vec::new();
    };
    let generation = &processor[..processor.len() - 2];
    let wavefront = if generation.len() == 1 { 64 } else { 32 };
    vec![
        "__AMDGCN__=1".into(),
        "__AMDGPU__=1".into(),
        format!("__gfx{processor}__=1"),
        format!("__GFX{generation}__=1"),
        format!("__AMDGCN_WAVEFRONT_SIZE={wavefront}"),
    ]
}

pub fn relevant_answers(device: &Answers) -> Answers {
    let mut relevant = Answers::default();
    for query in DEVICE_QUERIES {
        if let Some(value) = device.get(query) {
            relevant.set_value(query, value.clone());
        }
    }
    relevant
}

/// Clang's options for the device. It then refuses the types of extensions that the device lacks.
pub fn strict_options(device: &Answers) -> DeviceOptions {
    let mut options = target::options_for(device, has_fp64(device));
    options.has_32_bit_pointers = false;
    let vendors = VENDOR_MACROS.iter().filter(|row| (row.applies)(device));
    let definitions = vendors.map(|row| row.definition.to_owned());
    let definitions = definitions.chain(macros_of_amd_processor(device));
    (options.flags).extend(definitions.map(|definition| format!("-D{definition}")));
    options
}

/// Like `strict_options`, but all of clang's types and built-ins stay. Drivers often have more than
/// they announce.
pub fn lax_options(device: &Answers) -> DeviceOptions {
    let mut options = strict_options(device);
    let is_kept = |flag: &String| flag.starts_with("-D") || flag.starts_with("-U__ENDIAN");
    options.flags.retain(is_kept);
    if let Some(flags) = &mut options.feature_flags {
        flags.retain(is_kept);
    }
    if !has_fp64(device) {
        options.flags.push("-cl-single-precision-constant".into());
    }
    options
}

/// The extensions, but for doubles, whose macros clang may define without being told to.
pub fn extensions_of_clang() -> impl Iterator<Item = &'static str> {
    let extensions = target::CLANGS_EXTENSIONS.iter().map(|(name, _)| *name);
    extensions.chain(FURTHER_EXTENSIONS.split_whitespace())
}

/// The macros that clang may define and the device's compiler does not.
pub fn foreign_macros(device: &Answers, language: Version) -> Vec<&'static str> {
    let mut foreign = Vec::new();
    if device.extensions().is_none() {
        return foreign;
    }
    if !compiles_for_spir(device) {
        foreign.extend(TARGET_MACROS);
    }
    foreign.extend(extensions_of_clang().filter(|name| !device.has_extension(name)));
    if language >= Version(3, 0) {
        foreign.extend(target::features_lacking(device).unwrap_or_default());
    }
    if !has_fp64(device) {
        foreign.extend(target::FP64);
    }
    if device.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(false) {
        foreign.push("__IMAGE_SUPPORT__");
    }
    foreign
}

fn has_fp64(device: &Answers) -> bool {
    device.has_fp64() != Some(false)
}

/// The language of a source whose options name none, if it is not OpenCL C 1.2.
pub fn default_language(device: &Answers) -> Option<Version> {
    // Against the specification, PoCL takes the newest that it has.
    let language = device.text(CL_DEVICE_OPENCL_C_VERSION);
    let is_pocls = language.map_or(is_pocls(device), names_pocl);
    if is_pocls && device.version() >= Some(Version(3, 0)) {
        return Some(Version(3, 0));
    }
    let stated = Version::parse(language?)?;
    matches!(stated, Version(1, 0 | 1)).then_some(stated)
}
