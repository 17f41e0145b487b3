//! Which of the table's distributions and releases a machine runs, if any.

use crate::report::host::Host;

/// A distribution, with those that take their packages from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    Debian,
    Ubuntu,
    Fedora,
    Arch,
}

/// A distribution and its release.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Release {
    pub distribution: Distribution,
    /// As 13 or, for Ubuntu 24.04, 2404. Only Debian's and Ubuntu's rows depend on it.
    pub number: Option<u32>,
}

/// Enterprise systems and Amazon Linux also say that they are like Fedora, and lack its packages.
const WITH_FEDORAS_PACKAGES: [&str; 4] = ["fedora", "fedora-asahi-remix", "nobara", "ultramarine"];

/// Debian's testing and unstable branches both have the code name of the next release.
#[rustfmt::skip]
pub const CODENAMES: [(Distribution, &str, u32); 10] = [
    (Distribution::Debian, "bookworm", 12),
    (Distribution::Debian, "trixie",   13),
    (Distribution::Debian, "forky",    14),
    (Distribution::Ubuntu, "focal",    2004),
    (Distribution::Ubuntu, "jammy",    2204),
    (Distribution::Ubuntu, "noble",    2404),
    (Distribution::Ubuntu, "oracular", 2410),
    (Distribution::Ubuntu, "plucky",   2504),
    (Distribution::Ubuntu, "questing", 2510),
    (Distribution::Ubuntu, "resolute", 2604),
];

impl Release {
    pub fn of(host: &Host) -> Option<Release> {
        let own_id = host.distribution.first()?.as_str();
        let is_like = |id: &str| host.distribution.iter().any(|other| other == id);
        let distribution = if is_like("ubuntu") {
            Distribution::Ubuntu
        } else if is_like("debian") {
            Distribution::Debian
        } else if is_like("arch") {
            Distribution::Arch
        } else if WITH_FEDORAS_PACKAGES.contains(&own_id) {
            Distribution::Fedora
        } else {
            return None;
        };
        let by_codename = CODENAMES
            .iter()
            .find(|row| row.0 == distribution && Some(row.1) == host.codename.as_deref())
            .map(|row| row.2);
        // A derived distribution numbers its releases in its own way.
        let by_version = match (own_id, &host.release) {
            ("debian" | "ubuntu", Some(version)) => version.replace('.', "").parse().ok(),
            _ => None,
        };
        Some(Release {
            distribution,
            number: by_codename.or(by_version),
        })
    }
}
