//! The address of a device on the PCI bus, by which a card is told from its twin.

use std::fmt;

/// clinfo sign-extends AMD's bus numbers from 0x80, so only these bits of one count.
const BUS_BITS: u64 = 0xff;

/// Displayed as `0000:01:00.0`. The parts are as wide as whatever a driver may claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PciAddress {
    pub domain: u64,
    pub bus: u64,
    pub device: u64,
    pub function: u64,
}

impl PciAddress {
    /// Reads `0000:01:00.0` or `01:00.0`.
    pub fn parse(text: &str) -> Option<PciAddress> {
        let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
        let (slot, function) = text.trim().rsplit_once('.')?;
        let mut from_the_end = slot.rsplit(':');
        let device = from_the_end.next()?;
        let bus = from_the_end.next()?;
        let domain = from_the_end.next().unwrap_or("0");
        Some(PciAddress {
            domain: hex(domain)?,
            bus: hex(bus)? & BUS_BITS,
            device: hex(device)?,
            function: hex(function)?,
        })
    }

    /// Without the domain, as most tools print it.
    pub fn short(&self) -> String {
        format!("{:02x}:{:02x}.{:x}", self.bus, self.device, self.function)
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04x}:{}", self.domain, self.short())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_spelling_is_read() {
        let read = |text| PciAddress::parse(text).map(|address| address.to_string());
        assert_eq!(read("0001:0a:00.1").unwrap(), "0001:0a:00.1");
        assert_eq!(read(" 0a:00.1").unwrap(), "0000:0a:00.1");
        assert_eq!(read("0000:ffffffc1:00.0").unwrap(), "0000:c1:00.0");
        assert_eq!(read("00.1"), None);
    }
}
