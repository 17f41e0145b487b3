//! What the devices of a target report mean for compiling.

use super::clang::Dialect;
use super::rules::{local_memory_limit, work_group_limit};
use crate::report::{NumberedDevice, Report};

/// The extensions that clang defines by itself, each with the OpenCL C 3.0 feature that must agree with it.
const BUILT_IN: [(&str, Option<&str>); 14] = [
    ("cl_khr_fp16", None),
    ("cl_khr_3d_image_writes", Some("__opencl_c_3d_image_writes")),
    ("cl_khr_int64_base_atomics", None),
    ("cl_khr_int64_extended_atomics", None),
    ("cl_khr_depth_images", None),
    ("cl_khr_gl_msaa_sharing", None),
    ("cl_khr_mipmap_image", None),
    ("cl_khr_mipmap_image_writes", None),
    ("cl_khr_subgroups", None),
    ("cl_amd_media_ops", None),
    ("cl_amd_media_ops2", None),
    ("cl_intel_subgroups", None),
    ("cl_intel_subgroups_short", None),
    ("cl_intel_device_side_avc_motion_estimation", None),
];
/// A larger target is refused, since each kind of device costs a compilation.
pub const MAX_KINDS: usize = 16;

/// Devices that compile a source alike.
pub struct Kind {
    pub dialect: Dialect,
    /// For devices without doubles: one's name, and the dialect with them added.
    pub with_fp64: Option<(String, Dialect)>,
}

fn dialect(placed: &NumberedDevice, has_fp64: bool) -> Dialect {
    let has_32_bit_pointers = placed
        .answers
        .number("CL_DEVICE_ADDRESS_BITS")
        .is_some_and(|bits| bits as u32 == 32);
    let lacking = BUILT_IN
        .iter()
        .filter(|(name, _)| {
            placed.answers.extensions().is_some() && !placed.answers.has_extension(name)
        })
        .flat_map(|(name, feature)| [Some(*name), *feature]);
    let off: Vec<_> = lacking
        .flatten()
        .chain(
            ["cl_khr_fp64", "__opencl_c_fp64"]
                .into_iter()
                .filter(|_| !has_fp64),
        )
        .map(|name| format!("-{name}"))
        .collect();
    // The report may be a stranger's, so only plain names reach the command line.
    let is_name = |name: &&str| {
        name.starts_with("cl_")
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let mut flags: Vec<_> = placed
        .answers
        .extensions()
        .into_iter()
        .flatten()
        .filter(is_name)
        .take(512)
        .map(|name| format!("-D{name}=1"))
        .collect();
    flags.sort();
    flags.extend(
        (placed.answers.flag("CL_DEVICE_IMAGE_SUPPORT") == Some(true))
            .then(|| "-D__IMAGE_SUPPORT__=1".into()),
    );
    flags.extend(
        (!off.is_empty())
            .then(|| ["-Xclang".into(), format!("-cl-ext={}", off.join(","))])
            .into_iter()
            .flatten(),
    );
    Dialect {
        flags,
        has_32_bit_pointers,
    }
}

pub fn kinds(target: Option<&Report>) -> Vec<Kind> {
    let mut kinds: Vec<Kind> = Vec::new();
    for placed in target.into_iter().flat_map(Report::devices) {
        let has_fp64 = placed.answers.has_fp64() != Some(false);
        let own = dialect(&placed, has_fp64);
        if kinds.len() <= MAX_KINDS && kinds.iter().all(|kind| kind.dialect != own) {
            kinds.push(Kind {
                dialect: own,
                with_fp64: (!has_fp64).then(|| (placed.label(), dialect(&placed, true))),
            });
        }
    }
    kinds.extend(kinds.is_empty().then(|| Kind {
        dialect: Dialect::default(),
        with_fp64: None,
    }));
    kinds
}

/// The rules that cannot be applied, and why.
pub fn skipped(target: Option<&Report>) -> Vec<String> {
    let Some(target) = target else {
        return vec!["local-memory-limit, work-group-limit and missing-fp64 were skipped: they need --target".into()];
    };
    type IsKnown = fn(&NumberedDevice) -> bool;
    let needs: [(&str, IsKnown); 3] = [
        ("local-memory-limit", |placed| {
            placed.answers.number(local_memory_limit::LIMIT).is_some()
        }),
        ("work-group-limit", |placed| {
            placed.answers.number(work_group_limit::LIMIT).is_some()
        }),
        ("missing-fp64", |placed| placed.answers.has_fp64().is_some()),
    ];
    let unknown = |(rule, is_known): &(&str, fn(&NumberedDevice) -> bool)| {
        target
            .devices()
            .find(|placed| !is_known(placed))
            .map(|placed| {
                format!(
                    "{rule} was skipped for {}: the target does not say",
                    placed.label()
                )
            })
    };
    needs.iter().filter_map(unknown).collect()
}
