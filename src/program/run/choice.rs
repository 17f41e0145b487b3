//! Chooses the drivers and devices that a program gets to see.
//!
//! Each driver is judged by what it did when it was loaded alone. One that crashes is hidden whole,
//! since it takes the process with it. A device that only refuses a context is hidden by itself.

use std::cmp::Reverse;
use std::path::PathBuf;

use super::device_pattern::{file_names, is_part_of_any};
use super::pairing::{Place, library_file};
use crate::calls::Function;
use crate::identity::Identity;
use crate::opencl::KERNEL_MULTIPLE;
use crate::report::{Device, Driver, DriverOutcome, Fault, Platform, Report, Stage, Step};

/// What the user wants the program to see.
#[derive(Clone, Default)]
pub struct Wishes {
    /// Parts of the names of platforms, `.icd` files or libraries. Empty for all.
    pub only: Vec<String>,
    /// The same for those that are not wanted.
    pub hide: Vec<String>,
    /// `None` for all.
    pub devices: Option<Vec<ChosenDevice>>,
}

/// A device that `--device` names.
#[derive(Clone)]
pub struct ChosenDevice {
    pub place: Place,
    pub identity: Identity,
    /// With its numbers in the overview.
    pub label: String,
}

/// What becomes of one registered driver.
pub struct Choice<'a> {
    pub driver: &'a Driver,
    pub verdict: Verdict<'a>,
}

/// Whether the loader gets a driver.
pub enum Verdict<'a> {
    Keep {
        /// All that it has.
        platforms: Vec<JudgedPlatform<'a>>,
        /// Its gravest fault, which is borne where no better driver is left.
        tolerated: Option<&'a Fault>,
    },
    Hide(Exclusion<'a>),
}

pub struct JudgedPlatform<'a> {
    pub platform: &'a Platform,
    pub devices: Vec<JudgedDevice<'a>>,
}

pub struct JudgedDevice<'a> {
    pub device: &'a Device,
    pub identity: Identity,
    /// Absent for one that the program is to see.
    pub omission: Option<Omission>,
}

/// Why a driver is kept from the program.
pub enum Exclusion<'a> {
    /// With the dynamic linker's message.
    DoesNotLoad(&'a str),
    NotADriver,
    /// It crashed, exited or hung.
    Faulted(&'a Fault),
    NoPlatform,
    /// None of these, its platforms, has a device.
    NoDevice(&'a [Platform]),
    /// No device of these, its platforms, is left.
    Omitted(&'a [Platform], Omission),
    /// An earlier registration names the same library.
    Duplicate,
}

/// Why a device is kept from the program. A driver with none left is explained by the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// By `--only`.
    OtherPlatform,
    /// By `--hide`.
    Unwanted,
    /// By `--device`.
    OtherDevice,
    /// `clCreateContext` gave this code.
    NoContext(i32),
}

/// How much of a program's work a fault stands in the way of, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    /// It comes after the work.
    AtExit,
    /// It came with the test kernel. The program may build another, or none.
    InKernel,
    /// It came in loading, a query or making a context, where any program may meet it.
    Fatal,
}

impl Gravity {
    fn of(fault: &Fault) -> Gravity {
        use Function::{clCreateContext, clCreateContextFromType};
        match (fault.call.stage, fault.call.function.opencl()) {
            (Stage::Exit, _) => Gravity::AtExit,
            (_, Some(clCreateContext | clCreateContextFromType)) => Gravity::Fatal,
            (Stage::Build | Stage::Run, _) => Gravity::InKernel,
            _ => Gravity::Fatal,
        }
    }
}

/// Judges each driver by its own report.
pub fn choose<'a>(
    drivers: &'a [Driver],
    reports: &'a [Report],
    wishes: &Wishes,
) -> Vec<Choice<'a>> {
    let mut judge = Judge {
        wishes,
        kept_files: Vec::new(),
    };
    let mut choices = Vec::new();
    for (number, (driver, alone)) in drivers.iter().zip(reports).enumerate() {
        let verdict = match unusable(driver, alone) {
            Some(exclusion) => Verdict::Hide(exclusion),
            None => judge.driver(number, driver, alone),
        };
        choices.push(Choice { driver, verdict });
    }
    hide_all_but_the_soundest(&mut choices);
    choices
}

/// A driver with a fault that is not fatal is better than none, and worse than one with less.
fn hide_all_but_the_soundest(choices: &mut [Choice]) {
    let kept = choices.iter().filter(|choice| choice.is_kept());
    // No fault at all sorts before the mildest.
    let gravities = kept.map(|choice| choice.tolerated().map(Gravity::of));
    let mildest = gravities.min().flatten();
    for choice in choices {
        if let Some(fault) = choice.tolerated()
            && Some(Gravity::of(fault)) > mildest
        {
            choice.verdict = Verdict::Hide(Exclusion::Faulted(fault));
        }
    }
}

impl<'a> Choice<'a> {
    pub fn is_kept(&self) -> bool {
        matches!(self.verdict, Verdict::Keep { .. })
    }

    /// The fault in spite of which the driver is kept.
    pub fn tolerated(&self) -> Option<&'a Fault> {
        match self.verdict {
            Verdict::Keep { tolerated, .. } => tolerated,
            Verdict::Hide(_) => None,
        }
    }

    /// None if the driver is hidden.
    pub fn platforms(&self) -> &[JudgedPlatform<'a>] {
        match &self.verdict {
            Verdict::Keep { platforms, .. } => platforms,
            Verdict::Hide(_) => &[],
        }
    }

    /// Whether it stays with a part that is to be hidden. An empty platform is worth that only
    /// where the user has chosen devices, and so expects to see nothing else.
    pub fn needs_layer(&self, wishes: &Wishes) -> bool {
        let is_hidden = |one: &JudgedPlatform| wishes.devices.is_some() && !one.shows_a_device();
        let mut devices = self.platforms().iter().flat_map(|one| &one.devices);
        devices.any(|device| device.omission.is_some()) || self.platforms().iter().any(is_hidden)
    }
}

impl Wishes {
    /// The texts of `hide` that name no platform and no driver.
    pub fn hidden_in_vain(&self, choices: &[Choice]) -> impl Iterator<Item = &String> {
        let mut names = Vec::new();
        for Choice { driver, .. } in choices {
            names.extend(file_names(driver));
            names.extend(
                driver
                    .platforms_alone
                    .iter()
                    .map(|one| one.platform.as_str()),
            );
        }
        self.hide
            .iter()
            .filter(move |part| !is_part_of_any(part, &names))
    }
}

impl ChosenDevice {
    /// A chosen device may yet be hidden, as broken or by another flag.
    pub fn is_shown(&self, choices: &[Choice]) -> bool {
        let platform = choices[self.place.driver]
            .platforms()
            .get(self.place.platform);
        platform.is_some_and(|one| one.shown().any(|shown| shown.identity == self.identity))
    }
}

impl<'a> JudgedPlatform<'a> {
    /// The devices that the program is to see.
    pub fn shown(&self) -> impl Iterator<Item = &JudgedDevice<'a>> {
        self.devices.iter().filter(|one| one.omission.is_none())
    }

    pub fn shows_a_device(&self) -> bool {
        self.shown().next().is_some()
    }
}

struct Judge<'w> {
    wishes: &'w Wishes,
    /// The libraries kept so far, with links resolved.
    kept_files: Vec<PathBuf>,
}

impl Judge<'_> {
    fn driver<'a>(&mut self, number: usize, driver: &Driver, alone: &'a Report) -> Verdict<'a> {
        let judged = |(index, platform)| {
            let place = Place {
                driver: number,
                platform: index,
            };
            self.platform(place, driver, platform)
        };
        let platforms: Vec<_> = alone.platforms.iter().enumerate().map(judged).collect();
        if !platforms.iter().any(JudgedPlatform::shows_a_device) {
            let devices = platforms.iter().flat_map(|platform| &platform.devices);
            return Verdict::Hide(match devices.filter_map(|device| device.omission).max() {
                Some(omission) => Exclusion::Omitted(&alone.platforms, omission),
                None if platforms.is_empty() => Exclusion::NoPlatform,
                None => Exclusion::NoDevice(&alone.platforms),
            });
        }
        if let Some(file) = alone.platforms.first().and_then(library_file) {
            if self.kept_files.contains(&file) {
                return Verdict::Hide(Exclusion::Duplicate);
            }
            self.kept_files.push(file);
        }
        Verdict::Keep {
            platforms,
            tolerated: gravest_fault(alone),
        }
    }

    fn platform<'a>(
        &self,
        place: Place,
        driver: &Driver,
        platform: &'a Platform,
    ) -> JudgedPlatform<'a> {
        let Wishes {
            only,
            hide,
            devices,
        } = self.wishes;
        let names = [vec![platform.title()], file_names(driver)].concat();
        let is_among = |parts: &[String]| parts.iter().any(|part| is_part_of_any(part, &names));
        let judged = |(device, identity): (&'a Device, Identity)| {
            let is_this = |one: &ChosenDevice| one.place == place && one.identity == identity;
            let omission = if !only.is_empty() && !is_among(only) {
                Some(Omission::OtherPlatform)
            } else if is_among(hide) {
                Some(Omission::Unwanted)
            } else if devices
                .as_ref()
                .is_some_and(|chosen| !chosen.iter().any(is_this))
            {
                Some(Omission::OtherDevice)
            } else {
                context_error(device).map(Omission::NoContext)
            };
            JudgedDevice {
                device,
                identity,
                omission,
            }
        };
        let devices = platform.devices().iter().zip(device_identities(platform));
        JudgedPlatform {
            platform,
            devices: devices.map(judged).collect(),
        }
    }
}

/// By which the layer knows the platform's devices.
pub fn device_identities(platform: &Platform) -> Vec<Identity> {
    let devices = platform.devices().iter();
    Identity::of_each(devices.map(|device| device.name().unwrap_or_default()))
}

/// Why no program could use the driver, whatever devices it has.
fn unusable<'a>(driver: &'a Driver, alone: &'a Report) -> Option<Exclusion<'a>> {
    match &driver.alone {
        Some(DriverOutcome::LoadFailed(error)) => Some(Exclusion::DoesNotLoad(error)),
        Some(DriverOutcome::NotADriver) => Some(Exclusion::NotADriver),
        _ => {
            let fatal = gravest_fault(alone).filter(|fault| Gravity::of(fault) == Gravity::Fatal);
            fatal.map(Exclusion::Faulted)
        }
    }
}

/// The first of them, if several are as grave.
fn gravest_fault(alone: &Report) -> Option<&Fault> {
    let faults = alone.faults.iter();
    faults.min_by_key(|fault| Reverse(Gravity::of(fault)))
}

fn context_error(device: &Device) -> Option<i32> {
    let is_from_context = device.answers.error_step(KERNEL_MULTIPLE) == Some(Step::CreateContext);
    device
        .answers
        .error(KERNEL_MULTIPLE)
        .filter(|_| is_from_context)
}
