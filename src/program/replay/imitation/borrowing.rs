//! Gives a reported device the real one's limits and abilities where the report lacks them, so that
//! a program is told the truth about what computes. Names and the like are left to `filling`.

use super::abilities::{lacks, lacks_name};
use super::{language, limits};
use crate::calls::origins::is_withheld;
use crate::imitation::Ability;
use crate::opencl::queries::*;
use crate::opencl::{Key, Query, Version};
use crate::report::{Answers, NameVersion, Value};
use crate::text::joined;

/// These say who or where a device is, follow from other answers, or offer what is not passed on.
#[rustfmt::skip]
const NEVER_BORROWED: &[&Query] = &[
    CL_DEVICE_NAME.query(), CL_DEVICE_BOARD_NAME_AMD.query(), CL_DEVICE_TYPE.query(),
    CL_DEVICE_VENDOR.query(), CL_DEVICE_VENDOR_ID.query(), CL_DEVICE_PCIE_ID_AMD.query(),
    CL_DRIVER_VERSION.query(), CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED.query(),
    CL_DEVICE_MAX_CLOCK_FREQUENCY.query(), CL_DEVICE_HOST_UNIFIED_MEMORY.query(),
    CL_DEVICE_UUID_KHR.query(), CL_DRIVER_UUID_KHR.query(), CL_DEVICE_LUID_KHR.query(),
    CL_DEVICE_LUID_VALID_KHR.query(), CL_DEVICE_NODE_MASK_KHR.query(),
    CL_DEVICE_PCI_BUS_INFO_KHR.query(), CL_DEVICE_TOPOLOGY_AMD.query(), CL_DEVICE_PCI_DOMAIN_ID_NV.query(),
    CL_DEVICE_PCI_BUS_ID_NV.query(), CL_DEVICE_PCI_SLOT_ID_NV.query(),

    CL_DEVICE_VERSION.query(), CL_DEVICE_NUMERIC_VERSION.query(), CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR.query(),
    CL_DEVICE_EXTENSIONS.query(), CL_DEVICE_EXTENSIONS_WITH_VERSION.query(), CL_DEVICE_GLOBAL_FREE_MEMORY_AMD.query(),

    CL_DEVICE_PARTITION_MAX_SUB_DEVICES.query(), CL_DEVICE_PARTITION_PROPERTIES.query(),
    CL_DEVICE_PARTITION_AFFINITY_DOMAIN.query(),
];

/// The numbers that are zero on a device without a type.
#[rustfmt::skip]
const OF_TYPES: [(Ability, [Key<u64>; 3]); 2] = [
    (Ability::Doubles, [CL_DEVICE_DOUBLE_FP_CONFIG, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE]),
    (Ability::Halves, [CL_DEVICE_HALF_FP_CONFIG, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF]),
];

/// A limit, and another that it never exceeds. Each is settled before it bounds the next.
const BOUNDS: [(Key<u64>, Key<u64>); 2] = [
    (CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_GLOBAL_MEM_SIZE),
    (
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
        CL_DEVICE_MAX_MEM_ALLOC_SIZE,
    ),
];

/// `given` has those of the device's answers that are enforced.
pub fn complete(device: &mut Answers, given: &Answers, platform: &Answers, real: &Answers) {
    borrow_versions(device, platform, real);
    if !device.mentions(CL_DEVICE_EXTENSIONS) {
        let names = real.extensions().into_iter().flatten();
        let names = names.filter(|name| !lacks_name(given, name) && !is_withheld(name));
        device.set(CL_DEVICE_EXTENSIONS, joined(names, " "));
    }
    // Twice, since a borrowed value may open an earlier gate.
    for query in DEVICE_QUERIES.iter().chain(DEVICE_QUERIES) {
        if is_borrowed(query, real)
            && !device.mentions(query)
            && query.gate.is_open(device, platform)
            && let Some(value) = real.get(query)
        {
            device.set_value(query, value.clone());
        }
    }
    keep_within_given(device, given);
    remove_what_it_lacks(device, given, platform);
}

fn is_borrowed(query: &Query, real: &Answers) -> bool {
    // The real device's zeros would deny a type that the reported one lists.
    let is_of_lacking_type = |(ability, queries): &(Ability, [Key<u64>; 3])| {
        queries.iter().any(|key| query == *key) && lacks(real, *ability)
    };
    !NEVER_BORROWED.contains(&query) && !OF_TYPES.iter().any(is_of_lacking_type)
}

/// Only the numbers, since programs tell drivers apart by the words after them.
fn borrow_versions(device: &mut Answers, platform: &Answers, real: &Answers) {
    let version = real.version().into_iter().chain(platform.version()).min();
    if let Some(version) = version.filter(|_| !device.mentions(CL_DEVICE_VERSION)) {
        device.set(CL_DEVICE_VERSION, format!("OpenCL {version} "));
    }
    let language = language::stated(real);
    let language =
        language.map(|language| device.version().map_or(language, |it| it.min(language)));
    if let Some(language) = language.filter(|_| !device.mentions(CL_DEVICE_OPENCL_C_VERSION)) {
        device.set(CL_DEVICE_OPENCL_C_VERSION, format!("OpenCL C {language} "));
    }
}

/// Lowers the borrowed limits that a program could not use in full under the given ones.
fn keep_within_given(device: &mut Answers, given: &Answers) {
    let lower = |device: &mut Answers, query: Key<u64>, bound: Option<u64>| {
        if !given.mentions(query) {
            let number = device.number(query);
            device.set_known(query, number.map(|it| it.min(bound.unwrap_or(it))));
        }
    };
    for (query, bound) in BOUNDS {
        let bound = limits::stated(device, bound);
        lower(device, query, bound);
    }
    let longest_side = limits::item_sizes(given).iter().max().copied();
    lower(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, longest_side);

    if !given.mentions(CL_DEVICE_MAX_WORK_ITEM_SIZES)
        && let Some(group) = limits::stated(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)
        && let Some(sides) = device.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES)
    {
        let sides = sides.iter().map(|side| group.min(*side)).collect();
        device.set_value(CL_DEVICE_MAX_WORK_ITEM_SIZES, Value::Numbers(sides));
    }
}

/// Makes every answer agree with what is refused, whether it is borrowed or the report's own.
fn remove_what_it_lacks(device: &mut Answers, given: &Answers, platform: &Answers) {
    for (ability, queries) in OF_TYPES {
        for query in queries {
            if lacks(given, ability) && device.get(query).is_some() {
                device.set(query, 0u64);
            }
        }
    }
    let mut keep = |query: &Query, is_kept: &dyn Fn(&NameVersion) -> bool| {
        if let Some(items) = device.name_versions(query) {
            let kept = Vec::from_iter(items.iter().filter(|item| is_kept(item)).cloned());
            device.set_value(query, Value::list(kept, Value::NameVersions));
        }
    };
    let is_present = |item: &NameVersion| !lacks_name(given, &item.name);
    keep(CL_DEVICE_OPENCL_C_FEATURES.query(), &is_present);
    keep(CL_DEVICE_EXTENSIONS_WITH_VERSION.query(), &|item| {
        given.extensions().is_none() || given.has_extension(&item.name)
    });
    let newest = language::newest(given, platform);
    keep(CL_DEVICE_OPENCL_C_ALL_VERSIONS.query(), &|item| {
        let version = Version::of_packed(item.version);
        newest.is_none() || version <= newest
    });
}
