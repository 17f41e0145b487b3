use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

impl Version {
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

    /// The `cl_version` form.
    pub fn packed(self) -> u64 {
        u64::from(self.0 & 0x3ff) << 22 | u64::from(self.1 & 0x3ff) << 12
    }

    /// `major.minor.patch` of a `cl_version`.
    pub fn unpack(packed: u64) -> String {
        format!(
            "{}.{}.{}",
            packed >> 22,
            packed >> 12 & 0x3ff,
            packed & 0xfff
        )
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}
