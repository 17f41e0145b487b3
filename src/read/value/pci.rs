//! PCI addresses, for which each vendor has queries of its own.

use crate::opencl::queries::*;
use crate::report::{Answers, PciAddress};
use crate::text::pattern;

/// Reads `PCI-E, 0000:01:00.0`, `01:00.0`, or AMD's `PCI[ B#1, D#0, F#0 ]`.
pub fn pci_address(text: &str) -> Option<PciAddress> {
    let amd = pattern!(r"^PCI\[ ?B#(?<bus>-?[0-9]+), D#(?<device>[0-9]+), F#(?<function>[0-9]+)");
    if let Some(found) = amd.captures(text) {
        return Some(PciAddress {
            domain: 0,
            bus: signed_byte(&found["bus"]),
            device: signed_byte(&found["device"]),
            function: signed_byte(&found["function"]),
        });
    }
    let found = pattern!(r"^(?:PCI-E, )?(?<address>[0-9a-f:]+\.[0-9a-f]+)").captures(text)?;
    PciAddress::parse(&found["address"])
}

/// AMD's tool prints a bus from 128 on as a negative number.
fn signed_byte(digits: &str) -> u64 {
    let number: i64 = digits.parse().unwrap_or(0);
    u64::from(number as u8)
}

/// Stores an address without a domain, under the query that a tool would have asked of this
/// device's driver. An unknown vendor counts as NVIDIA.
pub fn set_pci_address(answers: &mut Answers, address: PciAddress) {
    let vendor = answers.text(CL_DEVICE_VENDOR).unwrap_or("NVIDIA");
    if vendor.contains("NVIDIA") {
        set_nvidia_address(answers, address);
    } else if vendor.contains("Advanced Micro") {
        answers.set(CL_DEVICE_TOPOLOGY_AMD, address.to_string());
    } else {
        answers.set(CL_DEVICE_PCI_BUS_INFO_KHR, address.to_string());
    }
}

/// Stores the bus and the slot, in which NVIDIA packs the device above three bits of function.
pub fn set_nvidia_address(answers: &mut Answers, address: PciAddress) {
    let slot = ((address.device & 0xff) << 3) | (address.function & 0b111);
    answers.set(CL_DEVICE_PCI_BUS_ID_NV, address.bus);
    answers.set(CL_DEVICE_PCI_SLOT_ID_NV, slot);
}
