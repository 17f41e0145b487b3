//! Chooses the drivers that a program gets to see under `clscope run`.
//!
//! Each driver is judged by what it did when it was loaded alone. A loader can hide only whole
//! drivers, so all platforms of a driver stay if one of them is wanted.

use std::path::PathBuf;

use crate::report::{Driver, DriverOutcome, Fault, Platform, Report};

/// What becomes of one registered driver.
pub struct Choice<'a> {
    pub driver: &'a Driver,
    pub verdict: Verdict<'a>,
}

/// Whether the program sees a driver.
#[derive(Debug)]
pub enum Verdict<'a> {
    Keep {
        /// Its platforms that are empty or not chosen, and stay with it.
        unwanted: Vec<&'a Platform>,
    },
    Hide(Exclusion<'a>),
}

/// Why a driver is kept from the program.
#[derive(Debug)]
pub enum Exclusion<'a> {
    /// With the dynamic linker's message.
    DoesNotLoad(&'a str),
    NotADriver,
    /// It crashed, exited or hung.
    Faulted(&'a Fault),
    NoPlatform,
    /// None of these, its platforms, has a device.
    NoDevice(&'a [Platform]),
    /// None of these, its platforms, both has a device and matches `--only`.
    NotChosen(&'a [Platform]),
    /// An earlier registration names the same library.
    Duplicate,
}

/// Judges each driver by its own report. `only` holds parts of platforms' names, and chooses every
/// platform if it is empty.
pub fn choose<'a>(
    drivers: &'a [Driver],
    reports: &'a [Report],
    only: &[String],
) -> Vec<Choice<'a>> {
    let mut selection = Selection {
        only,
        kept_files: Vec::new(),
    };
    let mut choices = Vec::new();
    for (driver, alone) in drivers.iter().zip(reports) {
        let verdict = selection.judge(driver, alone);
        choices.push(Choice { driver, verdict });
    }
    choices
}

/// The libraries that the program is to see.
pub fn kept_libraries(choices: &[Choice]) -> Vec<String> {
    choices
        .iter()
        .filter(|choice| matches!(choice.verdict, Verdict::Keep { .. }))
        .map(|choice| choice.driver.library.clone())
        .collect()
}

struct Selection<'a> {
    only: &'a [String],
    /// The libraries kept so far, with links resolved.
    kept_files: Vec<PathBuf>,
}

impl Selection<'_> {
    fn judge<'a>(&mut self, driver: &'a Driver, alone: &'a Report) -> Verdict<'a> {
        if let Some(exclusion) = unusable(driver, alone) {
            return Verdict::Hide(exclusion);
        }
        let platforms = &alone.platforms;
        let is_wanted = |platform| has_device(platform) && self.is_chosen(platform);
        if !platforms.iter().any(is_wanted) {
            return Verdict::Hide(Exclusion::NotChosen(platforms));
        }
        if let Some(file) = library_file(alone) {
            if self.kept_files.contains(&file) {
                return Verdict::Hide(Exclusion::Duplicate);
            }
            self.kept_files.push(file);
        }
        let unwanted = platforms
            .iter()
            .filter(|platform| platform.is_empty() || !self.is_chosen(platform))
            .collect();
        Verdict::Keep { unwanted }
    }

    fn is_chosen(&self, platform: &Platform) -> bool {
        let title = platform.title().to_lowercase();
        let matches = |part: &String| title.contains(&part.to_lowercase());
        self.only.is_empty() || self.only.iter().any(matches)
    }
}

/// Why no program could use the driver.
fn unusable<'a>(driver: &'a Driver, alone: &'a Report) -> Option<Exclusion<'a>> {
    match &driver.alone {
        Some(DriverOutcome::LoadFailed(error)) => return Some(Exclusion::DoesNotLoad(error)),
        Some(DriverOutcome::NotADriver) => return Some(Exclusion::NotADriver),
        _ => {}
    }
    if let Some(fault) = alone.faults.first() {
        Some(Exclusion::Faulted(fault))
    } else if alone.platforms.is_empty() {
        Some(Exclusion::NoPlatform)
    } else if !alone.platforms.iter().any(has_device) {
        Some(Exclusion::NoDevice(&alone.platforms))
    } else {
        None
    }
}

fn has_device(platform: &Platform) -> bool {
    !platform.devices().is_empty()
}

fn library_file(alone: &Report) -> Option<PathBuf> {
    let library = alone.platforms.first()?.library.as_ref()?;
    std::fs::canonicalize(library).ok()
}
