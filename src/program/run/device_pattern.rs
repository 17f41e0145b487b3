//! How a user names devices on the command line. It knows only reports, and serves any command.

use anyhow::{Result, ensure};

use crate::report::{Driver, NumberedDevice, PciAddress, Report};
use crate::text::file_name;

/// `P:D` as in the overview, a PCI address, or part of the name of a device, a platform or a
/// driver's file.
#[derive(Clone, Debug)]
pub struct DevicePattern {
    text: String,
    form: Form,
}

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Numbers {
        platform: usize,
        device: usize,
    },
    Address(PciAddress),
    /// It fits that address in any domain.
    ShortAddress(String),
    PartOfName,
}

/// A device that can be chosen.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub device: NumberedDevice<'a>,
    /// Absent where the report does not say.
    pub driver: Option<&'a Driver>,
}

impl DevicePattern {
    pub fn parse(text: &str) -> Result<DevicePattern> {
        let text = text.trim();
        ensure!(
            !text.is_empty(),
            "expected P:D, a PCI address or part of a name"
        );
        Ok(DevicePattern {
            text: text.into(),
            form: numbers(text).or(address(text)).unwrap_or(Form::PartOfName),
        })
    }

    pub fn matches(&self, candidate: &Candidate) -> bool {
        let device = candidate.device;
        let own_address = device.answers.pci_address();
        match &self.form {
            Form::Numbers {
                platform,
                device: number,
            } => (device.platform_number, device.device_number) == (*platform, *number),
            Form::Address(address) => own_address == Some(*address),
            Form::ShortAddress(short) => own_address.is_some_and(|own| own.short() == *short),
            Form::PartOfName => {
                let title = device.full_title();
                let mut names = vec![title.as_str(), device.platform.title()];
                names.extend(device.platform.library.as_deref().map(file_name));
                names.extend(candidate.driver.into_iter().flat_map(file_names));
                is_part_of_any(&self.text, &names)
            }
        }
    }
}

/// A pattern that matches no device, which is bad usage.
pub struct NoMatch {
    pub pattern: String,
    /// A line for each device that there is.
    pub devices: Vec<String>,
}

pub fn ensure_each_matches(
    patterns: &[DevicePattern],
    candidates: &[Candidate],
) -> Result<(), NoMatch> {
    let is_in_vain = |pattern: &&DevicePattern| !candidates.iter().any(|one| pattern.matches(one));
    match patterns.iter().find(is_in_vain) {
        Some(pattern) => Err(NoMatch {
            pattern: pattern.text.clone(),
            devices: candidates.iter().map(Candidate::description).collect(),
        }),
        None => Ok(()),
    }
}

/// The report's devices that any of the patterns matches, in its order.
pub fn matching<'a>(
    patterns: &[DevicePattern],
    report: &'a Report,
) -> Result<Vec<NumberedDevice<'a>>, NoMatch> {
    let candidate = |device| Candidate {
        device,
        driver: driver_of(report, &device),
    };
    let mut candidates: Vec<Candidate> = report.devices().map(candidate).collect();
    ensure_each_matches(patterns, &candidates)?;
    candidates.retain(|one| patterns.iter().any(|pattern| pattern.matches(one)));
    Ok(candidates.iter().map(|one| one.device).collect())
}

/// A registration may name a link to the library, which lacks the last digits of its version.
fn driver_of<'a>(report: &'a Report, device: &NumberedDevice) -> Option<&'a Driver> {
    let loaded = file_name(device.platform.library.as_ref()?);
    let mut drivers = report.drivers.iter();
    drivers.find(|driver| loaded.starts_with(file_name(&driver.library)))
}

impl Candidate<'_> {
    /// With every name by which it can be chosen.
    fn description(&self) -> String {
        let device = self.device;
        let mut names = Vec::from_iter(device.answers.pci_address().map(|one| one.to_string()));
        names.push(device.platform.title().into());
        names.extend(
            self.driver
                .into_iter()
                .flat_map(file_names)
                .map(String::from),
        );
        let numbers = device.numbers();
        format!("{numbers} {} ({})", device.full_title(), names.join(", "))
    }
}

/// Those of its library and its `.icd` file, without their folders.
pub fn file_names(driver: &Driver) -> Vec<&str> {
    let mut names = vec![file_name(&driver.library)];
    if driver.registration.ends_with(".icd") {
        names.push(file_name(&driver.registration));
    }
    names
}

/// In any case.
pub fn is_part_of_any(part: &str, names: &[&str]) -> bool {
    let part = part.to_lowercase();
    names.iter().any(|name| name.to_lowercase().contains(&part))
}

fn numbers(text: &str) -> Option<Form> {
    // `01:00` is the start of a PCI address, and must not choose device 1:0.
    let number = |digits: &str| {
        let number: usize = digits.parse().ok()?;
        (number.to_string() == digits).then_some(number)
    };
    let (platform, device) = text.split_once(':')?;
    Some(Form::Numbers {
        platform: number(platform)?,
        device: number(device)?,
    })
}

fn address(text: &str) -> Option<Form> {
    let address = PciAddress::parse(text)?;
    match text.matches(':').count() {
        1 => Some(Form::ShortAddress(address.short())),
        2 => Some(Form::Address(address)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn form(text: &str) -> Form {
        DevicePattern::parse(text).unwrap().form
    }

    #[test]
    fn only_whole_numbers_and_addresses_are_not_names() {
        let (platform, device) = (10, 0);
        assert_eq!(form(" 10:0"), Form::Numbers { platform, device });
        assert_eq!(form("0A:00.1"), Form::ShortAddress("0a:00.1".into()));
        assert_eq!(form("00000000:0A:00.1"), form("0000:0a:00.1"));
        for name in [
            "01:00",
            "+1:0",
            "1",
            "1:",
            "gfx90a:xnack-",
            "3.1",
            "1:2:3:4.5",
        ] {
            assert_eq!(form(name), Form::PartOfName, "{name}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn any_text_but_a_blank_one_is_a_pattern(text in "[0-9a-fé:. +-]{0,24}") {
            prop_assert_eq!(DevicePattern::parse(&text).is_ok(), !text.trim().is_empty());
        }
    }
}
