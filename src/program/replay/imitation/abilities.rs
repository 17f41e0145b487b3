//! What a device's answers say of each thing that it either has or lacks.

use crate::calls::constants::{
    CL_DEVICE_SVM_ATOMICS, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, CL_EXEC_NATIVE_KERNEL,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
};
use crate::imitation::Ability::{self, *};
use crate::opencl::queries::*;
use crate::opencl::{Key, Version};
use crate::report::Answers;

/// `None` where the answers do not tell.
pub fn has(device: &Answers, ability: Ability) -> Option<bool> {
    let has_bits = |query: Key<u64>, bits: u64| Some(device.number(query)? & bits != 0);
    let is_not_zero = |query| has_bits(query, u64::MAX);
    let has_any = |names: &[&str]| Some(device.extensions()?.any(|name| names.contains(&name)));
    // What one version of OpenCL brought, and 3.0 made optional.
    let from_version = |first: Version| match device.version()? {
        version if version < first => Some(false),
        version if version < Version(3, 0) => Some(true),
        _ => None,
    };
    let or_extension = |in_core: Option<bool>, names: &[&str]| match (in_core, has_any(names)) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (in_core, extension) => in_core.and(extension),
    };
    match ability {
        Availability => device.flag(CL_DEVICE_AVAILABLE),
        Compiler => device.flag(CL_DEVICE_COMPILER_AVAILABLE),
        Linker => device.flag(CL_DEVICE_LINKER_AVAILABLE),
        // A device with such a type must list its extension, so that list has the last word.
        Doubles => (device
            .extensions()
            .map(|_| device.fp64_extension().is_some()))
        .or(is_not_zero(CL_DEVICE_DOUBLE_FP_CONFIG)),
        Halves => has_any(&["cl_khr_fp16"]).or(is_not_zero(CL_DEVICE_HALF_FP_CONFIG)),
        Images => device.flag(CL_DEVICE_IMAGE_SUPPORT),
        SharedMemory => match from_version(Version(2, 0)) {
            Some(false) => Some(device.has_extension("cl_amd_svm")),
            by_version => is_not_zero(CL_DEVICE_SVM_CAPABILITIES).or(by_version),
        },
        FineGrainedMemory => has_bits(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
        SharedAtomics => has_bits(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_ATOMICS),
        Pipes => from_version(Version(2, 0)).or(device.flag(CL_DEVICE_PIPE_SUPPORT)),
        OutOfOrderQueues => [
            CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
            CL_DEVICE_QUEUE_PROPERTIES,
        ]
        .into_iter()
        .find_map(|query| has_bits(query, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
        QueuesOnDevice => {
            from_version(Version(2, 0)).or(is_not_zero(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES))
        }
        NativeKernels => has_bits(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL),
        IntermediateLanguage => {
            let is_named = device.text(CL_DEVICE_IL_VERSION).map(|it| !it.is_empty());
            let in_core = from_version(Version(2, 1)).or(is_named);
            or_extension(in_core, &["cl_khr_il_program"])
        }
        SubGroups => {
            let in_core = from_version(Version(2, 1)).or(is_not_zero(CL_DEVICE_MAX_NUM_SUB_GROUPS));
            or_extension(in_core, &["cl_khr_subgroups", "cl_intel_subgroups"])
        }
        UnevenGroups => {
            let is_stated = device.flag(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT);
            let has_arms = device.has_extension("cl_arm_non_uniform_work_group_size");
            (from_version(Version(2, 0)).or(is_stated)).map(|in_core| in_core || has_arms)
        }
    }
}

pub fn lacks(device: &Answers, ability: Ability) -> bool {
    has(device, ability) == Some(false)
}

/// The extensions and the features of the language that exist only with an ability.
#[rustfmt::skip]
const DEPENDENTS: [(Ability, &[&str]); 6] = [
    (Doubles, &["cl_khr_fp64", "cl_amd_fp64", "__opencl_c_fp64"]),
    (Halves, &["cl_khr_fp16", "__opencl_c_fp16"]),
    (Images, &["__opencl_c_images", "__opencl_c_read_write_images", "__opencl_c_3d_image_writes",
        "cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_image2d_from_buffer"]),
    (Pipes, &["__opencl_c_pipes"]),
    (QueuesOnDevice, &["__opencl_c_device_enqueue"]),
    (SubGroups, &["__opencl_c_subgroups"]),
];

/// Whether the device is known to lack an extension or a feature of the language.
pub fn lacks_name(device: &Answers, name: &str) -> bool {
    let mut dependents = DEPENDENTS.iter();
    if dependents.any(|(ability, names)| names.contains(&name) && lacks(device, *ability)) {
        return true;
    }
    let is_unlisted = |name| device.extensions().is_some() && !device.has_extension(name);
    if !name.starts_with("__opencl_c_") {
        return is_unlisted(name);
    }
    let features = device.name_versions(CL_DEVICE_OPENCL_C_FEATURES);
    features.is_some_and(|features| features.iter().all(|feature| feature.name != name))
        || (name == "__opencl_c_3d_image_writes" && is_unlisted("cl_khr_3d_image_writes"))
}
