//! Which of the table's distributions and releases a machine runs, if any.

use Distribution::*;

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

/// What `os-release` calls a release.
pub struct Codename {
    pub distribution: Distribution,
    pub name: &'static str,
    pub number: u32,
}

/// Debian's testing and unstable branches both have the code name of the next release.
const DEBIAN_TESTING: u32 = 14;

#[rustfmt::skip]
pub const CODENAMES: [Codename; 10] = [
    Codename { distribution: Debian, name: "bookworm", number: 12 },
    Codename { distribution: Debian, name: "trixie",   number: 13 },
    Codename { distribution: Debian, name: "forky",    number: DEBIAN_TESTING },
    Codename { distribution: Ubuntu, name: "focal",    number: 2004 },
    Codename { distribution: Ubuntu, name: "jammy",    number: 2204 },
    Codename { distribution: Ubuntu, name: "noble",    number: 2404 },
    Codename { distribution: Ubuntu, name: "oracular", number: 2410 },
    Codename { distribution: Ubuntu, name: "plucky",   number: 2504 },
    Codename { distribution: Ubuntu, name: "questing", number: 2510 },
    Codename { distribution: Ubuntu, name: "resolute", number: 2604 },
];

/// The code names of distributions that take their packages from Debian's testing branch.
const FOLLOWING_TESTING: [&str; 1] = ["kali-rolling"];

impl Release {
    pub fn of(host: &Host) -> Option<Release> {
        let own_id = host.distribution.first()?.as_str();
        let is_like = |id: &str| host.distribution.iter().any(|other| other == id);
        let distribution = if is_like("ubuntu") {
            Ubuntu
        } else if is_like("debian") {
            Debian
        } else if is_like("arch") {
            Arch
        } else if WITH_FEDORAS_PACKAGES.contains(&own_id) {
            Fedora
        } else {
            return None;
        };
        let codename = host.codename.as_deref().unwrap_or_default();
        let by_codename = CODENAMES
            .iter()
            .find(|row| row.distribution == distribution && row.name == codename)
            .map(|row| row.number);
        let by_branch = FOLLOWING_TESTING
            .contains(&codename)
            .then_some(DEBIAN_TESTING);
        // A derived distribution numbers its releases in its own way.
        let by_version = match (own_id, &host.release) {
            ("debian" | "ubuntu", Some(version)) => version.replace('.', "").parse().ok(),
            _ => None,
        };
        Some(Release {
            distribution,
            number: by_codename.or(by_branch).or(by_version),
        })
    }
}
