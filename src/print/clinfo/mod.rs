//! Writes a report in clinfo's human, raw, list and JSON layouts.
//!
//! Scripts read these, so they match clinfo's to the space and the misspelling. They differ where
//! clinfo prints a wrong value or invalid JSON, and they add the queries that it lacks.

mod human;
mod json;
mod list;
mod null_section;
mod text;
pub mod value;

use crate::opencl::Query;
use crate::report::{Answers, Device, Loader, Platform, Report};

/// Which of clinfo's layouts is written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Layout {
    /// Labels, and values in words.
    #[default]
    Human,
    /// The Khronos names of queries and values.
    Raw,
    Json,
}

/// What to do about queries whose gate is closed, which a driver need not answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Gates {
    /// They were not asked.
    #[default]
    Obey,
    /// Show those that gave a value, as `-a` does.
    ShowValues,
    /// Show those that failed as well, as `-A` does.
    ShowErrorsToo,
}

/// What clinfo's flags choose.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub layout: Layout,
    /// Only the names of platforms and devices.
    pub list: bool,
    pub gates: Gates,
    /// Only these devices, each as its platform's number and its own. Empty for all.
    pub devices: Vec<(usize, usize)>,
    /// Only the queries whose names hold one of these parts, in upper case. Empty for all.
    pub properties: Vec<String>,
    /// Also AMD's offline devices.
    pub offline: bool,
    /// The last platform is the NULL one, and is not counted.
    pub null_platform: bool,
}

pub fn print(report: &Report, options: &Options) -> String {
    match options.layout {
        Layout::Json => json::print(report, options),
        Layout::Human | Layout::Raw => text::print(report, options),
    }
}

impl Options {
    /// Whether the choice of properties includes the query.
    pub fn wants(&self, query: &Query) -> bool {
        !self.chooses_properties() || self.properties.iter().any(|part| query.name_holds(part))
    }

    /// Whether nothing is left out. Only then are counts, blank lines and the NULL section printed.
    pub fn is_whole(&self) -> bool {
        self.devices.is_empty() && !self.chooses_properties() && !self.list
    }

    fn chooses_properties(&self) -> bool {
        !self.properties.is_empty()
    }

    /// Whether the platforms and the loader get rows. Naming properties brings those back, which
    /// the other choices leave out.
    fn shows_more_than_devices(&self) -> bool {
        self.is_whole() || self.chooses_properties()
    }

    /// Whether the query gets a row.
    fn shows(&self, query: &Query, subject: Subject) -> bool {
        !query.label.is_empty()
            && subject.answers.mentions(query)
            && self.wants(query)
            && (subject.answers.error(query).is_none() || self.shows_error_of(query, subject))
    }

    /// A driver may rightly refuse a query that clinfo lacks, or one whose gate is closed.
    fn shows_error_of(&self, query: &Query, subject: Subject) -> bool {
        match self.gates {
            Gates::Obey => query.is_known_to_clinfo(),
            Gates::ShowValues => {
                query.is_known_to_clinfo() && query.gate.is_open(subject.answers, subject.platform)
            }
            Gates::ShowErrorsToo => true,
        }
    }

    /// The chosen platforms, each with its number.
    fn chosen_platforms<'a>(&self, report: &'a Report) -> Vec<(usize, &'a Platform)> {
        let mut platforms: Vec<_> = report.numbered_platforms().collect();
        if !self.devices.is_empty() {
            platforms.retain(|(number, _)| self.devices.iter().any(|(chosen, _)| chosen == number));
        }
        platforms
    }

    /// The chosen devices of the platform that has this number, each with its own number.
    fn chosen_devices<'a>(
        &self,
        number: usize,
        platform: &'a Platform,
    ) -> Vec<(usize, &'a Device)> {
        let mut devices: Vec<_> = platform.devices().iter().enumerate().collect();
        if !self.devices.is_empty() {
            devices.retain(|(device, _)| self.devices.contains(&(number, *device)));
        }
        devices
    }

    /// The offline devices, if they are wanted and the platform was asked for them.
    fn offline_devices<'a>(&self, platform: &'a Platform) -> Option<&'a [Device]> {
        if !self.offline {
            return None;
        }
        platform.offline_devices.as_deref()
    }

    /// The loader, if it is wanted and answered anything.
    fn loader<'a>(&self, report: &'a Report) -> Option<&'a Loader> {
        let loader = report.loader.as_ref()?;
        let has_answers = loader.answers != Answers::default();
        (has_answers && self.shows_more_than_devices()).then_some(loader)
    }
}

/// The platform, device or loader whose rows are written.
#[derive(Clone, Copy)]
struct Subject<'a> {
    answers: &'a Answers,
    /// The answers of a device's platform, which some gates read. Otherwise the subject's own.
    platform: &'a Answers,
}

impl<'a> Subject<'a> {
    /// A platform or the loader.
    fn alone(answers: &'a Answers) -> Subject<'a> {
        Subject {
            answers,
            platform: answers,
        }
    }

    fn device(device: &'a Device, platform: &'a Platform) -> Subject<'a> {
        Subject {
            answers: &device.answers,
            platform: &platform.answers,
        }
    }
}
