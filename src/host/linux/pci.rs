//! The GPUs on the PCI bus, from sysfs. They are there whether or not any driver works.

use std::io;
use std::path::Path;

use super::root::Root;
use crate::report::host::{AMD, Gpu};

const DISPLAY_CLASS: u32 = 0x03;
/// AMD's Instinct cards call themselves processing accelerators.
const ACCELERATOR_CLASS: u32 = 0x12;
/// The bits of the `class` file below the class itself: a subclass and an interface.
const BITS_BELOW_CLASS: u32 = 16;

/// In the order of their addresses. Fails if any slot cannot be read, since a GPU might be in it.
pub fn gpus(root: Root) -> io::Result<Vec<Gpu>> {
    let mut slots = root.entries("/sys/bus/pci/devices")?;
    slots.sort();
    let mut gpus = Vec::new();
    for slot in &slots {
        if holds_gpu(root, slot)? && !is_virtual_function(root, slot) {
            root.budget().spend_on_item()?;
            let driver = root.link_target(&slot.join("driver"));
            gpus.push(Gpu {
                address: file_name(slot).unwrap_or_default(),
                vendor: attribute(root, slot, "vendor")? as u16,
                device: attribute(root, slot, "device")? as u16,
                kernel_driver: driver.as_deref().and_then(file_name),
            });
        }
    }
    Ok(gpus)
}

fn holds_gpu(root: Root, slot: &Path) -> io::Result<bool> {
    Ok(match attribute(root, slot, "class")? >> BITS_BELOW_CLASS {
        DISPLAY_CLASS => true,
        ACCELERATOR_CLASS => attribute(root, slot, "vendor")? == u32::from(AMD),
        _ => false,
    })
}

/// A virtual function is a slice of a GPU that has a slot of its own.
fn is_virtual_function(root: Root, slot: &Path) -> bool {
    root.link_target(&slot.join("physfn")).is_some()
}

/// The hexadecimal number in one of a slot's files.
fn attribute(root: Root, slot: &Path, name: &str) -> io::Result<u32> {
    let text = root.text(slot.join(name))?;
    let digits = text.trim().trim_start_matches("0x");
    u32::from_str_radix(digits, 16).map_err(io::Error::other)
}

fn file_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().into_owned())
}
