//! Completes a card that a paste breaks off in from an earlier one of the same model.

use std::collections::HashMap;

use super::draft::supply;
use crate::opencl::queries::*;
use crate::opencl::{DEVICE_QUERIES, Query};
use crate::report::{Answers, Platform};

/// What tells two cards of one model apart.
const INDIVIDUAL: [&Query; 9] = [
    CL_DEVICE_UUID_KHR.query(),
    CL_DEVICE_LUID_KHR.query(),
    CL_DEVICE_TOPOLOGY_AMD.query(),
    CL_DEVICE_PCI_BUS_INFO_KHR.query(),
    CL_DEVICE_PCI_DOMAIN_ID_NV.query(),
    CL_DEVICE_PCI_BUS_ID_NV.query(),
    CL_DEVICE_PCI_SLOT_ID_NV.query(),
    CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV.query(),
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD.query(),
];

pub fn share_values(platform: &mut Platform) {
    let mut first_of_name: HashMap<String, Answers> = HashMap::new();
    for device in platform.devices.iter_mut().flatten() {
        let Some(name) = device.name() else { continue };
        let first = first_of_name.entry(name.to_owned());
        let first = first.or_insert_with(|| device.answers.clone());
        let says_the_same = |query| {
            let own = device.answers.get(query);
            own.is_none() || own == first.get(query)
        };
        if shared_queries().all(says_the_same) {
            for query in shared_queries() {
                if let Some(value) = first.get(query) {
                    supply(&mut device.answers, query, value.clone());
                }
            }
        }
    }
}

fn shared_queries() -> impl Iterator<Item = &'static Query> {
    let all = DEVICE_QUERIES.iter();
    all.filter(|query| !INDIVIDUAL.contains(query))
}
