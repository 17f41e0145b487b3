//! What drivers, compilers, the kernel and the pasted program printed.

use std::collections::HashSet;

use super::Case;
use crate::finding::Severity;
use crate::report::Report;
use crate::symptom::{LogLine, Symptom};

/// A library that a paste says could not be opened.
pub struct UnopenedLibrary<'c, 'a> {
    pub name: &'a str,
    pub line: &'c LogLine<'a>,
}

/// Each distinct line that shows a symptom, from every log in the report.
pub(super) fn lines_with_symptoms(report: &Report) -> Vec<LogLine<'_>> {
    let mut texts: Vec<&str> = Vec::new();
    let of_drivers = report.drivers.iter().flat_map(|driver| &driver.log);
    let of_faults = report.faults.iter().flat_map(|fault| &fault.log);
    let of_kernel = report
        .host
        .iter()
        .flat_map(|host| &host.kernel_log)
        .flatten();
    for line in report
        .log
        .iter()
        .chain(of_drivers)
        .chain(of_faults)
        .chain(of_kernel)
    {
        texts.push(line);
    }
    for device in report.devices() {
        texts.extend(device.device.build_log.iter().flat_map(|log| log.lines()));
    }
    let mut seen = HashSet::new();
    let lines = texts.into_iter().map(LogLine::read);
    lines
        .filter(|line| line.shows_anything() && seen.insert(line.text))
        .collect()
}

impl<'a> Case<'a> {
    /// The lines that show this symptom.
    pub fn logged(&self, symptom: Symptom) -> Vec<&LogLine<'a>> {
        self.log.iter().filter(|line| line.shows(symptom)).collect()
    }

    pub fn unopened_libraries(&self) -> Vec<UnopenedLibrary<'_, 'a>> {
        // Each may become a finding, and a snapshot's log can be of any length.
        const MAX_LIBRARIES: usize = 40;
        let mut libraries = Vec::new();
        for line in self
            .logged(Symptom::LibraryNotOpened)
            .into_iter()
            .take(MAX_LIBRARIES)
        {
            // Programs put their own words before the linker's message.
            let last_word = line
                .unopened_library()
                .and_then(|words| words.rsplit(' ').next());
            if let Some(name) = last_word {
                libraries.push(UnopenedLibrary { name, line });
            }
        }
        libraries
    }

    /// Programs complain of libraries that they can do without, so such a complaint counts only
    /// where nothing works.
    pub fn severity_of_complaint(&self) -> Severity {
        if self.device_count() == 0 {
            Severity::Warning
        } else {
            Severity::Note
        }
    }
}
