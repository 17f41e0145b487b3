//! The evidence as rules see it: a report, and the questions that several rules ask of one.
//!
//! Each file here answers the questions on one subject. None of them makes a finding.

mod absence;
mod drivers;
mod failures;
mod gpus;
mod health;
mod log;
mod nested;
mod program;
mod working;

use std::collections::{HashMap, HashSet};

pub use drivers::RegisteredDriver;
pub use failures::{Failure, SameCode, TestPhase};
pub use health::{History, Standing};
pub use log::Lines;
pub use program::{LastCall, Machine, ProgramRun, Shadow, Trouble};
pub use working::distinct_cards;

use super::Requirement;
use super::deadline::Overrun;
use super::family::Family;
use crate::finding::Subject;
use crate::report::host::{Host, System};
use crate::report::{Platform, Report};
use crate::symptom::LogLine;

/// Everything that is known of one machine.
#[derive(Clone)]
pub struct Case<'a> {
    pub report: &'a Report,
    /// False for an image, whose drivers are not loaded. Its report has no platform because none
    /// was asked for.
    pub were_drivers_run: bool,
    /// The report that was given to `--expect`.
    pub expected: Option<&'a Report>,
    /// The terms that were given to `--require`.
    pub requirement: Option<&'a Requirement>,
    /// Present if `--deadline` ended the examination.
    pub overrun: Option<&'a Overrun>,
    /// The run of the program that was given after `--`.
    pub program: Option<&'a ProgramRun>,
    /// The lines of all the report's logs that show a symptom.
    log: Vec<LogLine<'a>>,
    /// Those of them that the program went on from.
    gone_on_from: HashSet<&'a str>,
    /// Whether any of them tells of trouble, and is not the kernel's.
    has_program_complained: bool,
    /// The names of the unopened libraries that are judged, each with its line's index.
    unopened: Vec<(&'a str, usize)>,
    /// By the platform's number.
    families: HashMap<usize, Family>,
}

impl<'a> Case<'a> {
    /// For a live machine, a snapshot or a paste.
    pub fn of_report(report: &'a Report) -> Case<'a> {
        let families = report
            .numbered_platforms()
            .map(|(number, platform)| (number, Family::of_platform(platform)))
            .collect();
        let log = log::lines_with_symptoms(report);
        Case {
            report,
            were_drivers_run: true,
            expected: None,
            requirement: None,
            overrun: None,
            program: None,
            gone_on_from: log::lines_gone_on_from(&log),
            has_program_complained: log.iter().any(log::is_programs_complaint),
            unopened: log::unopened_libraries(&log),
            log,
            families,
        }
    }

    /// For a report that holds only what a machine's files say.
    pub fn of_image(report: &'a Report) -> Case<'a> {
        Case {
            were_drivers_run: false,
            ..Case::of_report(report)
        }
    }

    /// What the machine's files say. A paste has none.
    pub fn host(&self) -> Option<&'a Host> {
        self.report.host.as_ref()
    }

    /// The same, if the machine runs Linux.
    pub fn linux(&self) -> Option<&'a Host> {
        self.host().filter(|host| host.is_linux())
    }

    /// The machine's system, or the one that a paste's paths and file names show.
    pub fn system(&self) -> Option<System> {
        let of_host = self.host().map(|host| host.system.clone());
        of_host.or_else(|| self.report.source.system.clone())
    }

    /// Whether a command for Linux may be of use: the machine or the paste shows no other system.
    pub fn may_be_linux(&self) -> bool {
        matches!(self.system(), None | Some(System::Linux))
    }

    /// A variable's value on the examined machine.
    pub fn variable(&self, name: &str) -> Option<&'a str> {
        self.host()?.variable(name)
    }

    /// Whether the log is what a user saw a program print, and not what drivers told the probe.
    pub fn has_users_words(&self) -> bool {
        self.report.source.dialect.is_some() || self.program.is_some()
    }

    pub fn device_count(&self) -> usize {
        self.report.devices().count()
    }

    /// Whether a device that is not listed is known to be absent.
    pub fn lists_every_device(&self) -> bool {
        self.were_drivers_run && self.report.lists_every_device()
    }

    /// Whether there is known to be none.
    pub fn has_no_device(&self) -> bool {
        self.lists_every_device() && self.device_count() == 0
    }

    pub fn platforms(&self, family: Family) -> impl Iterator<Item = &'a Platform> {
        let platforms = self.report.platforms.iter();
        platforms.filter(move |platform| Family::of_platform(platform) == family)
    }

    pub fn has_platform(&self, family: Family) -> bool {
        self.platforms(family).next().is_some()
    }

    pub fn has_empty_platform(&self, family: Family) -> bool {
        self.platforms(family).any(Platform::is_empty)
    }

    pub fn family_of_platform(&self, number: usize) -> Family {
        self.families.get(&number).copied().unwrap_or(Family::Other)
    }

    /// A family's platforms or, where it has none, its registered drivers.
    pub fn subjects_of(&self, family: Family) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for (number, platform) in self.report.numbered_platforms() {
            if Family::of_platform(platform) == family {
                subjects.push(Subject::Platform(number));
            }
        }
        if subjects.is_empty() {
            let drivers = self.drivers().into_iter();
            let own = drivers.filter(|driver| driver.family() == family);
            subjects.extend(own.map(|driver| driver.subject()));
        }
        subjects
    }
}
