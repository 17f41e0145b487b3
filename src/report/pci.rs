use std::fmt;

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
        let (rest, function) = text.trim().rsplit_once('.')?;
        let mut parts = rest.rsplit(':');
        let (device, bus) = (hex(parts.next()?)?, hex(parts.next()?)?);
        // clinfo sign-extends AMD's buses from 0x80.
        Some(PciAddress {
            domain: parts.next().map_or(Some(0), hex)?,
            bus: bus & 0xff,
            device,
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
