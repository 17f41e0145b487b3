//! Versions of OpenCL, as drivers write them in text and pack them into a number.

use std::fmt;

// A `cl_version` is the major, the minor and the patch number in 10, 10 and 12 bits.
const MAJOR_SHIFT: u32 = 22;
const MINOR_SHIFT: u32 = 12;
const TEN_BITS: u64 = 0x3ff;
const TWELVE_BITS: u64 = 0xfff;

/// A major and a minor number: `Version(1, 2)` is OpenCL 1.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

impl Version {
    /// Every driver has its functions.
    pub const OLDEST: Version = Version(1, 0);

    /// Reads the start of `3.0`, `OpenCL 3.0 …` or `OpenCL C 3.0 …`.
    pub fn parse(text: &str) -> Option<Version> {
        let text = text
            .trim_start()
            .trim_start_matches("OpenCL ")
            .trim_start_matches("C ");
        let (major, rest) = text.split_once('.')?;
        let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Version(major.parse().ok()?, minor.parse().ok()?))
    }

    /// The same as `parse`, for a driver's answer.
    pub fn of_answer(text: &[u8]) -> Option<Version> {
        Version::parse(&String::from_utf8_lossy(text))
    }

    /// As a `cl_version`, with 0 for the patch number.
    pub fn packed(self) -> u64 {
        let major = u64::from(self.0) & TEN_BITS;
        let minor = u64::from(self.1) & TEN_BITS;
        (major << MAJOR_SHIFT) | (minor << MINOR_SHIFT)
    }

    /// From a `cl_version`, without its patch number.
    pub fn of_packed(packed: u64) -> Option<Version> {
        let major = u32::try_from(packed >> MAJOR_SHIFT).ok()?;
        Some(Version(major, ((packed >> MINOR_SHIFT) & TEN_BITS) as u32))
    }

    /// A `cl_version` as `major.minor.patch`.
    pub fn unpack(packed: u64) -> String {
        let major = packed >> MAJOR_SHIFT;
        let minor = (packed >> MINOR_SHIFT) & TEN_BITS;
        let patch = packed & TWELVE_BITS;
        format!("{major}.{minor}.{patch}")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Version(major, minor) = self;
        write!(f, "{major}.{minor}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_packed_and_unpacked() {
        let version = Version::parse("OpenCL C 1.2 PoCL").unwrap();
        assert_eq!(version.packed(), 0x40_2000);
        assert_eq!(Version::unpack(0x40_2009), "1.2.9");
        assert_eq!(Version::of_packed(0x40_2009), Some(version));
    }
}
