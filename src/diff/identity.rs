//! Which card it is that only one report has. Somebody will pull that card, so among twins it is
//! named only if their addresses or UUIDs leave no doubt.

use std::collections::HashMap;

use super::pairing::{Pair, uuid, words};
use crate::opencl::queries::CL_DEVICE_NAME;
use crate::report::NumberedDevice;

/// What can be said of a device without a partner.
pub enum Identity {
    /// It is this one, at this PCI address if its report gives one.
    Certain { address: Option<String> },
    /// It may as well be any other of so many twins.
    OneOf(usize),
}

/// The devices of one report, by their platform's number and their name.
#[derive(Default)]
pub struct Twins(HashMap<(usize, Option<String>), TwinGroup>);

/// The devices of one name on one platform.
#[derive(Default)]
struct TwinGroup {
    count: usize,
    /// One of them got its partner for no better reason than their order.
    has_doubtful_pair: bool,
}

impl Twins {
    /// Those of the first report, and those of the second.
    pub fn of_both(pairs: &[Pair<NumberedDevice>]) -> (Twins, Twins) {
        let mut before = Twins::default();
        let mut after = Twins::default();
        for pair in pairs {
            match pair {
                Pair::Both(old, new) => {
                    let is_doubtful = !is_same_card(old, new);
                    before.add(old, is_doubtful);
                    after.add(new, is_doubtful);
                }
                Pair::OnlyBefore(old) => before.add(old, false),
                Pair::OnlyAfter(new) => after.add(new, false),
            }
        }
        (before, after)
    }

    fn add(&mut self, device: &NumberedDevice, is_doubtful: bool) {
        let group = self.0.entry(key(device)).or_default();
        group.count += 1;
        group.has_doubtful_pair |= is_doubtful;
    }

    pub fn identity(&self, lone: &NumberedDevice) -> Identity {
        let group = &self.0[&key(lone)];
        if group.has_doubtful_pair {
            return Identity::OneOf(group.count);
        }
        let address = lone.answers.pci_address();
        Identity::Certain {
            address: address.map(|address| address.to_string()),
        }
    }
}

fn key(device: &NumberedDevice) -> (usize, Option<String>) {
    let name = words(&device.answers, CL_DEVICE_NAME);
    (device.platform_number, name)
}

/// On another machine, the card in the same slot counts as the same.
fn is_same_card(old: &NumberedDevice, new: &NumberedDevice) -> bool {
    let old_uuid = uuid(&old.answers);
    let old_address = old.answers.pci_address();
    (old_uuid.is_some() && old_uuid == uuid(&new.answers))
        || (old_address.is_some() && old_address == new.answers.pci_address())
}
