//! clinfo's human, raw, list and JSON layouts.

mod human;
mod json;
mod null_section;
mod text;
pub mod value;

use crate::opencl::Query;
use crate::report::{Answers, Device, Platform, Report};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Layout {
    #[default]
    Human,
    Raw,
    Json,
}

/// What to do about queries whose gate is closed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Gates {
    #[default]
    Obey,
    ShowValues,
    ShowErrorsToo,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub layout: Layout,
    pub list: bool,
    pub gates: Gates,
    pub devices: Vec<(usize, usize)>,
    /// Parts of query names.
    pub properties: Vec<String>,
    pub offline: bool,
    /// The last platform is the NULL one.
    pub null_platform: bool,
}

impl Options {
    pub fn wants(&self, query: &Query) -> bool {
        self.properties.is_empty() || self.properties.iter().any(|part| query.name_holds(part))
    }

    /// Whether counts, blank lines and the closing sections are printed.
    pub fn is_whole(&self) -> bool {
        self.devices.is_empty() && self.properties.is_empty() && !self.list
    }

    fn shows(&self, query: &Query, answers: &Answers, platform: &Answers) -> bool {
        let is_expected_error = || match self.gates {
            _ if !answers.errors.contains_key(query.name) => false,
            Gates::Obey => !query.is_known_to_clinfo(),
            Gates::ShowValues => {
                !query.is_known_to_clinfo() || !query.gate.is_open(answers, platform)
            }
            Gates::ShowErrorsToo => false,
        };
        !query.label.is_empty()
            && answers.mentions(query.name)
            && self.wants(query)
            && !is_expected_error()
    }

    fn shows_loader(&self) -> bool {
        self.is_whole() || !self.properties.is_empty()
    }

    fn platforms<'a>(&self, report: &'a Report) -> Vec<(usize, &'a Platform)> {
        let is_chosen = |number: usize| {
            self.devices.is_empty() || self.devices.iter().any(|(platform, _)| *platform == number)
        };
        report
            .numbered_platforms()
            .filter(|(number, _)| is_chosen(*number))
            .collect()
    }

    fn devices<'a>(&self, number: usize, platform: &'a Platform) -> Vec<(usize, &'a Device)> {
        let is_chosen =
            |device: usize| self.devices.is_empty() || self.devices.contains(&(number, device));
        platform
            .devices()
            .iter()
            .enumerate()
            .filter(|(device, _)| is_chosen(*device))
            .collect()
    }

    fn offline_devices<'a>(&self, platform: &'a Platform) -> Option<&'a [Device]> {
        platform.offline_devices.as_deref().filter(|_| self.offline)
    }
}

pub fn print(report: &Report, options: &Options) -> String {
    match options.layout {
        Layout::Json => json::print(report, options),
        Layout::Human | Layout::Raw => text::print(report, options),
    }
}
