//! The order of sections in the human, raw and list layouts.

use std::fmt::Write;

use super::value::{self, Words};
use super::{Layout, Options, human, null_section};
use crate::layout::clinfo::{
    DEVICE_COUNT, LOADER_HEADING, OFFLINE_COUNT, PLATFORM_COUNT, as_clinfo_spells,
};
use crate::opencl::{DEVICE_QUERIES, LOADER_QUERIES, PLATFORM_QUERIES, Query, Version};
use crate::report::{Answers, Loader, Platform, Report};
use crate::text::escape::terminal;

const LOADER_PREFIX: &str = "[OCLICD/*] ";

struct Printer<'a> {
    text: String,
    options: &'a Options,
    is_raw: bool,
    prefix_width: usize,
}

fn tag(number: usize, platform: &Platform) -> String {
    platform
        .answers
        .verbatim("CL_PLATFORM_ICD_SUFFIX_KHR")
        .map_or(format!("P{number}"), |suffix| terminal(suffix).into_owned())
}

pub fn print(report: &Report, options: &Options) -> String {
    let longest_tag = report
        .numbered_platforms()
        .map(|(number, platform)| tag(number, platform).len())
        .max()
        .unwrap_or(0);
    let most_devices = report
        .platforms
        .iter()
        .map(|platform| platform.devices().len())
        .max()
        .unwrap_or(0);
    let prefix_width = longest_tag + most_devices.to_string().len() + 5;
    let mut printer = Printer {
        text: String::new(),
        options,
        is_raw: options.layout == Layout::Raw,
        prefix_width,
    };
    let platforms = options.platforms(report);

    if options.is_whole() {
        let listed = report
            .platforms
            .len()
            .saturating_sub(usize::from(options.null_platform));
        printer.count(
            "",
            "#PLATFORMS",
            PLATFORM_COUNT,
            report
                .source
                .platform_count
                .filter(|_| report.source.cut)
                .unwrap_or(listed as u64),
        );
    }
    if options.is_whole() || !options.properties.is_empty() {
        let queries = if options.list {
            &PLATFORM_QUERIES[..1]
        } else {
            PLATFORM_QUERIES
        };
        for (_, platform) in &platforms {
            printer.rows("", queries, &platform.answers, &platform.answers);
            printer.blank_line();
        }
    }
    for (number, platform) in platforms {
        if options.list {
            printer.list(number, platform)
        } else {
            printer.devices(number, platform)
        }
    }
    if options.is_whole() && !printer.is_raw && !report.null_platform.is_empty() {
        null_section::print(&mut printer.text, &report.null_platform);
    }
    if let Some(loader) = report
        .loader
        .as_ref()
        .filter(|loader| options.shows_loader() && loader.answers != Answers::default())
    {
        printer.loader(loader, report);
    }
    printer.text
}

impl Printer<'_> {
    fn blank_line(&mut self) {
        if self.options.is_whole() {
            self.text.push('\n');
        }
    }

    fn prefix(&self, tag: &str, device: impl std::fmt::Display) -> String {
        if self.is_raw {
            format!("{:1$}", format!("[{tag}/{device}]"), self.prefix_width)
        } else {
            String::new()
        }
    }

    fn count(&mut self, prefix: &str, symbol: &str, label: &str, count: u64) {
        let _ = writeln!(
            self.text,
            "{prefix}{:<48}  {count}",
            if self.is_raw {
                symbol
            } else {
                as_clinfo_spells(label)
            }
        );
    }

    fn rows(&mut self, prefix: &str, queries: &[Query], answers: &Answers, platform: &Answers) {
        if !self.is_raw {
            return human::rows(&mut self.text, queries, answers, platform, self.options);
        }
        for query in queries
            .iter()
            .filter(|query| self.options.shows(query, answers, platform))
        {
            self.text += prefix;
            human::row(
                &mut self.text,
                query.name,
                &value::of(query, answers, Words::Symbols),
            );
        }
    }

    fn devices(&mut self, number: usize, platform: &Platform) {
        let tag = tag(number, platform);
        let mut prefix = self.prefix(&tag, '*');
        if self.options.properties.is_empty() {
            let name = value::of(&PLATFORM_QUERIES[0], &platform.answers, Words::Human);
            self.text += &prefix;
            human::row(
                &mut self.text,
                if self.is_raw {
                    PLATFORM_QUERIES[0].name
                } else {
                    PLATFORM_QUERIES[0].label
                },
                &name,
            );
        }
        if self.options.is_whole() && platform.devices.is_some() {
            self.count(
                &prefix,
                "#DEVICES",
                DEVICE_COUNT,
                platform.devices().len() as u64,
            );
        }
        for (position, (device_number, device)) in self
            .options
            .devices(number, platform)
            .into_iter()
            .enumerate()
        {
            if position > 0 {
                self.blank_line();
            }
            prefix = self.prefix(&tag, device_number);
            self.rows(&prefix, DEVICE_QUERIES, &device.answers, &platform.answers);
        }
        if let Some(offline) = self.options.offline_devices(platform) {
            self.blank_line();
            if self.options.is_whole() {
                self.count(&prefix, "#OFFDEVICES", OFFLINE_COUNT, offline.len() as u64);
            }
            for (device_number, device) in offline.iter().enumerate() {
                self.rows(
                    &self.prefix(&tag, -(device_number as i64)),
                    DEVICE_QUERIES,
                    &device.answers,
                    &platform.answers,
                );
            }
        }
        self.blank_line();
    }

    fn list(&mut self, number: usize, platform: &Platform) {
        let name = |query: &Query, answers| {
            terminal(&value::of(query, answers, Words::Human)).into_owned()
        };
        if self.options.properties.is_empty() {
            let heading = if self.is_raw { "" } else { "Platform #" };
            let _ = writeln!(
                self.text,
                "{heading}{number}: {}",
                name(&PLATFORM_QUERIES[0], &platform.answers)
            );
        }
        let online = self
            .options
            .devices(number, platform)
            .into_iter()
            .map(|(index, device)| (false, index, device));
        let offline = self
            .options
            .offline_devices(platform)
            .unwrap_or_default()
            .iter()
            .enumerate()
            .map(|(index, device)| (true, index, device));
        let total = platform.devices().len() + offline.len();
        for (is_offline, index, device) in online
            .chain(offline)
            .filter(|_| self.options.wants(&DEVICE_QUERIES[0]))
        {
            let name = name(&DEVICE_QUERIES[0], &device.answers);
            let is_last = index + usize::from(is_offline) * platform.devices().len() + 1 == total;
            let _ = match self.is_raw {
                true => writeln!(
                    self.text,
                    "{number}{}{index}: {name}",
                    if is_offline { '*' } else { '.' }
                ),
                false => {
                    let (branch, kind) = (
                        if is_last { '`' } else { '+' },
                        if is_offline {
                            "Offline Device"
                        } else {
                            "Device"
                        },
                    );
                    writeln!(self.text, " {branch}-- {kind} #{index}: {name}")
                }
            };
        }
    }

    fn loader(&mut self, loader: &Loader, report: &Report) {
        if self.is_raw {
            return self.rows(
                LOADER_PREFIX,
                LOADER_QUERIES,
                &loader.answers,
                &loader.answers,
            );
        }
        let _ = writeln!(self.text, "\n{LOADER_HEADING}");
        self.rows("", LOADER_QUERIES, &loader.answers, &loader.answers);
        let Some(found) = loader.detected_version.as_deref().and_then(Version::parse) else {
            return;
        };
        if let Some(declared) = loader
            .answers
            .text("CL_ICDL_OCL_VERSION")
            .and_then(Version::parse)
            .filter(|declared| *declared != found)
        {
            let _ = writeln!(
                self.text,
                "\tNOTE:\tthe loader calls itself OpenCL {declared} and has the functions of {found}."
            );
        }
        if let Some(newest) = report
            .platforms
            .iter()
            .filter_map(|platform| platform.answers.version())
            .max()
            .filter(|newest| *newest > found)
        {
            let _ = writeln!(
                self.text,
                "\tNOTE:\ta platform offers OpenCL {newest}, but programs reach only {found} through this loader."
            );
        }
    }
}
