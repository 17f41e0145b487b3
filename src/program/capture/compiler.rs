//! The compiler that a device has under `replay --on`.
//!
//! It is the real device's, with the reported version and without what the report lacks. So a
//! source sees the real vendor's macros, and `sanitize` must choose the same code.

use std::path::Path;

use crate::imitation::Imitation;
use crate::opencl::queries::*;
use crate::opencl::{Query, Version};
use crate::report::Answers;

/// What replay does not change about a compiler.
const REAL_QUERIES: [&Query; 5] = [
    CL_DEVICE_NAME.query(),
    CL_DEVICE_TYPE.query(),
    CL_DEVICE_VENDOR_ID.query(),
    CL_DEVICE_ENDIAN_LITTLE.query(),
    CL_DEVICE_ADDRESS_BITS.query(),
];
/// These tell whose compiler it is, and bring nothing into a source.
const VENDORS_MARKS: [&str; 2] = ["cl_nv_compiler_options", "cl_amd_device_attribute_query"];

/// The answers of the device that computes, if this library is the driver of `replay --on`.
pub fn real_device_of(driver: &Path) -> Option<Answers> {
    serde_json::from_str(&Imitation::beside(driver)?.real.answers).ok()
}

/// Makes a replayed device's answers those of a device with the compiler that it gets.
pub fn adopt(reported: &mut Answers, real: &Answers) {
    for query in REAL_QUERIES {
        match real.get(query) {
            Some(value) => reported.set_value(query, value.clone()),
            None => reported.forget(query),
        }
    }
    reported.set_known(CL_DEVICE_EXTENSIONS, extensions(reported, real));
    reported.set_known(CL_DEVICE_VERSION, version(reported, real));
}

fn extensions(reported: &Answers, real: &Answers) -> Option<String> {
    let is_kept = |name: &&str| reported.has_extension(name) || VENDORS_MARKS.contains(name);
    let mut names = Vec::from_iter(real.extensions()?.filter(is_kept));
    // Doubles go by several names, and replay defines the reported one.
    let doubles = reported.fp64_extension();
    names.extend(doubles.filter(|name| real.has_fp64() != Some(false) && !names.contains(name)));
    Some(names.join(" "))
}

/// The reported number, with the words by which the real driver is known.
fn version(reported: &Answers, real: &Answers) -> Option<String> {
    let Version(major, minor) = reported.version()?;
    let drivers_words = real.text(CL_DEVICE_VERSION)?.splitn(3, ' ').nth(2);
    Some(format!(
        "OpenCL {major}.{minor} {}",
        drivers_words.unwrap_or_default()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(name: &str, version: &str, extensions: &str) -> Answers {
        let mut answers = Answers::default();
        answers.set(CL_DEVICE_NAME, name);
        answers.set(CL_DEVICE_VERSION, version);
        answers.set(CL_DEVICE_EXTENSIONS, extensions);
        answers
    }

    #[test]
    fn the_vendor_is_the_real_one_and_the_version_and_the_extensions_are_the_reported() {
        let amds = "cl_amd_device_attribute_query cl_amd_fp64 cl_amd_media_ops cl_khr_icd";
        let mut reported = device("gfx803", "OpenCL 1.2 AMD-APP (2639.3)", amds);
        let nvidias = "cl_khr_fp64 cl_khr_icd cl_nv_compiler_options cl_nv_pragma_unroll";
        adopt(&mut reported, &device("H200", "OpenCL 3.0 CUDA", nvidias));
        let shared = "cl_khr_icd cl_nv_compiler_options cl_amd_fp64";
        assert!(reported == device("H200", "OpenCL 1.2 CUDA", shared));
    }
}
