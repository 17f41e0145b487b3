//! Fills in where a device is on the PCI bus, and its UUID. Programs take two devices with one
//! address for the same, so each gets its own.

use std::collections::{HashMap, HashSet};

use super::Likeness;
use super::draft::Draft;
use super::namesakes::{Listing, listing_of};
use super::vendor_queries::{has_amd_queries, has_nvidia_queries};
use crate::opencl::queries::*;
use crate::report::{PciAddress, Platform, Report};

const BUSES: u64 = 256;

/// Hands out the addresses at which the report has no device.
pub struct Slots {
    taken: HashSet<PciAddress>,
    handed_out: u64,
    by_listing: HashMap<Listing, Vec<PciAddress>>,
}

impl Slots {
    pub fn of(report: &Report) -> Slots {
        let given = report.devices().filter_map(|it| it.answers.pci_address());
        Slots {
            taken: given.collect(),
            handed_out: 0,
            by_listing: HashMap::new(),
        }
    }

    /// A platform that is listed twice has the same cards both times.
    pub fn for_devices_of(&mut self, platform: &Platform) -> Vec<PciAddress> {
        let listing = listing_of(platform);
        let earlier = self.by_listing.get(&listing).cloned().unwrap_or_default();
        let mut addresses = Vec::new();
        for (index, device) in platform.devices().iter().enumerate() {
            let known = (device.answers.pci_address()).or(earlier.get(index).copied());
            addresses.push(known.unwrap_or_else(|| self.next_free()));
        }
        self.by_listing.insert(listing, addresses.clone());
        addresses
    }

    fn next_free(&mut self) -> PciAddress {
        loop {
            self.handed_out += 1;
            let address = PciAddress {
                domain: 0,
                bus: self.handed_out % BUSES,
                device: self.handed_out / BUSES,
                function: 0,
            };
            if !self.taken.contains(&address) {
                return address;
            }
        }
    }
}

pub fn fill(device: &mut Draft, likeness: &Likeness, address: PciAddress) {
    if has_nvidia_queries(device, likeness) {
        device.supply(CL_DEVICE_PCI_DOMAIN_ID_NV, address.domain);
        device.supply(CL_DEVICE_PCI_BUS_ID_NV, address.bus);
        let slot = (address.device & 0xff) << 3 | address.function & 7;
        device.supply(CL_DEVICE_PCI_SLOT_ID_NV, slot);
    }
    // A part of NVIDIA's three may have been given.
    let address = device.pci_address().unwrap_or(address);
    if has_amd_queries(device, likeness) {
        device.supply(CL_DEVICE_TOPOLOGY_AMD, address.to_string());
    }
    device.offer(CL_DEVICE_PCI_BUS_INFO_KHR, address.to_string());

    let vendor = device.number(CL_DEVICE_VENDOR_ID).unwrap_or(0) as u32;
    let uuid = |last: u64| format!("{vendor:08x}-0000-4000-8000-{last:012x}");
    let place = [
        address.domain,
        address.bus,
        address.device,
        address.function,
    ];
    let place = u32::from_be_bytes(place.map(|part| part as u8));
    device.offer(CL_DEVICE_UUID_KHR, uuid(place.into()));
    device.offer(CL_DRIVER_UUID_KHR, uuid(0));
}
