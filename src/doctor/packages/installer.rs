//! A machine's package manager: which rows of the table hold for it, and its commands.

use std::collections::BTreeMap;

use super::system::{Distribution, Release};
use super::table::{RIVALS, ROWS, Releases, Row, Source};
use super::{Package, other_package_of};
use crate::doctor::{Case, advice};
use crate::finding::Fix;
use crate::report::host::{Access, Host};
use crate::text::escape::shell;

/// The package manager of a distribution that the table knows.
pub struct Installer<'c, 'a> {
    pub case: &'c Case<'a>,
    pub host: &'a Host,
    pub release: Release,
}

/// Why a package is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Add,
    /// It may be installed, and lack a file.
    Repair,
}

impl Row {
    pub fn holds_for(&self, release: Release) -> bool {
        let is_in_release = match &self.releases {
            Releases::All => true,
            Releases::Only(numbers) => release
                .number
                .is_some_and(|number| numbers.contains(&number)),
        };
        self.distribution == release.distribution && is_in_release
    }
}

impl<'c, 'a> Installer<'c, 'a> {
    pub fn of(case: &'c Case<'a>) -> Option<Installer<'c, 'a>> {
        let host = case.linux()?;
        let release = Release::of(host)?;
        Some(Installer {
            case,
            host,
            release,
        })
    }

    /// The best first.
    pub fn rows(&self) -> impl Iterator<Item = &'static Row> {
        ROWS.iter().filter(|row| row.holds_for(self.release))
    }

    pub fn row_of(&self, package: Package) -> Option<&'static Row> {
        self.rows().find(|row| row.provides == package)
    }

    /// Each name with its version, if the machine's database was read.
    pub fn installed(&self) -> Option<&'a BTreeMap<String, String>> {
        self.host.packages.as_ref()
    }

    /// A package that the machine has or may have, and that installing this one would remove.
    pub fn rival_of(&self, name: &str) -> Option<&'static str> {
        rivals(name).find(|rival| self.may_have(rival))
    }

    /// A package that excludes this one, and that the same run offers for a driver that is gone.
    pub fn rival_to_be_restored(&self, name: &str) -> Option<&'static str> {
        if self.installed()?.contains_key(name) {
            return None;
        }
        let mut drivers = self.case.drivers();
        drivers.retain(|driver| {
            driver
                .library()
                .is_some_and(|file| file.access != Access::Granted)
        });
        let rows = drivers
            .iter()
            .filter_map(|driver| self.row_of(Package::Driver(driver.family())));
        rows.filter(|row| other_package_of(self, row).is_none())
            .map(|row| row.name)
            .find(|restored| rivals(name).any(|rival| rival == *restored))
    }

    /// Without the database, a registered driver may have come from any package that provides it.
    fn may_have(&self, name: &str) -> bool {
        if let Some(installed) = self.installed() {
            return installed.contains_key(name);
        }
        ROWS.iter().any(|row| {
            let may_exist = row.holds_for(self.release) || self.release.number.is_none();
            let is_registered =
                matches!(row.provides, Package::Driver(family) if self.case.is_registered(family));
            row.name == name && may_exist && is_registered
        })
    }

    /// The command for a package, after what it needs. One that has a rival gets only words.
    pub fn offer(&self, name: &str, source: Source, purpose: Purpose) -> Vec<Fix> {
        if let Some(rival) = self.rival_of(name) {
            return vec![Fix::Advice(format!(
                "The package is {name}, but installing it removes {rival}. Do so only if you can \
                 do without that."
            ))];
        }
        if let Some(rival) = self.rival_to_be_restored(name) {
            return vec![choose_between(name, rival)];
        }
        let mut fixes = Vec::from_iter(source.requirement(name));
        let sudo = advice::sudo(self.case);
        let distribution = self.release.distribution;
        fixes.push(Fix::Command(command(
            distribution,
            sudo,
            name,
            source,
            purpose,
        )));
        fixes
    }
}

/// The packages that cannot be installed beside this one.
pub fn rivals(name: &str) -> impl Iterator<Item = &'static str> {
    let pairs = RIVALS.iter().filter(move |pair| pair.contains(&name));
    pairs.flatten().copied().filter(move |other| *other != name)
}

/// For two packages that the machine has a use for, and that exclude each other.
pub fn choose_between(name: &str, rival: &str) -> Fix {
    Fix::Advice(format!(
        "The package is {name}, but it cannot be installed beside {rival}, which this machine \
         also has a use for. Choose one of the two."
    ))
}

impl Source {
    /// What must be switched on before the package can be found.
    fn requirement(self, name: &str) -> Option<Fix> {
        let whereabouts = match self {
            Source::Main => return None,
            Source::Component(component) => format!("The package {name} is in {component}"),
            Source::Backports(suite) => format!("A recent enough {name} is in {suite}"),
            Source::ThirdParty(owner) => format!("The package {name} is in {owner}"),
        };
        Some(Fix::Advice(format!(
            "{whereabouts}, which must be among the system's sources of packages."
        )))
    }
}

/// No command removes a package, whatever the table has missed: dnf refuses to, pacman's answer to
/// a conflict is no, and apt is told not to.
pub fn command(
    distribution: Distribution,
    sudo: &str,
    name: &str,
    source: Source,
    purpose: Purpose,
) -> String {
    let name = shell(name);
    match distribution {
        Distribution::Debian | Distribution::Ubuntu => {
            let mut command = format!("{sudo}apt install {name} --no-remove");
            if let Source::Backports(suite) = source {
                command += &format!(" -t {suite}");
            }
            if purpose == Purpose::Repair {
                command += " --reinstall";
            }
            command
        }
        Distribution::Fedora if purpose == Purpose::Repair => {
            format!("{sudo}dnf reinstall {name} || {sudo}dnf install {name}")
        }
        Distribution::Fedora => format!("{sudo}dnf install {name}"),
        Distribution::Arch => format!("{sudo}pacman -S {name}"),
    }
}
