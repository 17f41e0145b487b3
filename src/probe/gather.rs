//! Folds the events of one or more workers into a report. A later answer replaces an earlier one.

use std::collections::BTreeMap;

use super::protocol::{Count, Event, Target};
use crate::opencl::KERNEL_MULTIPLE;
use crate::opencl::errors::PLATFORM_NOT_FOUND;
use crate::report::{
    Answer, Answers, Device, Driver, DriverCall, DriverOutcome, Ending, Fault, NullCall, Report,
    Stage,
};

#[derive(Default)]
pub struct Gathered {
    pub report: Report,
    /// Why the loader or the lone driver could not be used.
    pub not_opened: Option<DriverOutcome>,
    pub unresolved: Option<String>,
    /// From a platform to its entry in `report.drivers`.
    registrations: BTreeMap<usize, usize>,
    null_calls: BTreeMap<usize, NullCall>,
}

fn disputed(count: Count) -> Option<u64> {
    (count.claimed as usize != count.listed).then_some(count.claimed.into())
}

impl Gathered {
    pub fn new(drivers: Vec<Driver>) -> Gathered {
        Gathered {
            report: Report {
                drivers,
                ..Report::default()
            },
            ..Gathered::default()
        }
    }

    pub fn take(&mut self, event: Event) -> Option<()> {
        let report = &mut self.report;
        match event {
            Event::Opened { path, version } => {
                let loader = report.loader.get_or_insert_default();
                (loader.path, loader.detected_version) = (path, version);
            }
            Event::Unresolved(error) => self.unresolved = Some(error),
            Event::NotOpened(outcome) => self.not_opened = Some(outcome),
            Event::Platforms(Ok(count)) => {
                report
                    .platforms
                    .resize_with(count.listed.max(report.platforms.len()), Default::default);
                report.source.platform_count = disputed(count);
            }
            Event::Platforms(Err(code)) => {
                report.platforms_error = Some(code).filter(|code| *code != PLATFORM_NOT_FOUND)
            }
            Event::Library { platform, path } => {
                report.platforms.get_mut(platform)?.library = Some(path)
            }
            Event::Driver {
                index,
                outcome,
                platforms,
            } => {
                report.drivers.get_mut(index)?.outcome = outcome;
                self.registrations
                    .extend(platforms.into_iter().map(|platform| (platform, index)));
            }
            Event::Devices {
                platform,
                offline,
                count,
            } => {
                let platform = report.platforms.get_mut(platform)?;
                let devices = if offline {
                    &mut platform.offline_devices
                } else {
                    &mut platform.devices
                };
                match count {
                    Ok(Count {
                        listed: 0,
                        claimed: 1..,
                    })
                    | Err(_) => {}
                    Ok(count) => devices
                        .get_or_insert_default()
                        .resize_with(count.listed, Device::default),
                }
                if !offline {
                    (platform.device_count, platform.devices_error) =
                        (count.ok().and_then(disputed), count.err());
                }
            }
            Event::Answer(target, query, answer) => {
                if query == KERNEL_MULTIPLE.name && matches!(answer, Answer::Value { .. }) {
                    self.device(target)?.build_log = None;
                }
                self.answers(target)?.record(&query, answer);
            }
            Event::BuildLog(target, log) => self.device(target)?.build_log = Some(log),
            Event::KernelTest(target, outcome) => self.device(target)?.kernel_test = Some(outcome),
            // A row that was answered before its driver was given up stands.
            Event::Null(row, call) if call.code.is_none() && self.null_calls.contains_key(&row) => {
            }
            Event::Null(row, call) => drop(self.null_calls.insert(row, call)),
            Event::Enter(..) | Event::Leave(_) | Event::SideBySide | Event::Done => {}
        }
        Some(())
    }

    fn device(&mut self, target: Target) -> Option<&mut Device> {
        match target {
            Target::Device(platform, device) => self
                .report
                .platforms
                .get_mut(platform)?
                .devices
                .as_mut()?
                .get_mut(device),
            Target::OfflineDevice(platform, device) => self
                .report
                .platforms
                .get_mut(platform)?
                .offline_devices
                .as_mut()?
                .get_mut(device),
            Target::Loader | Target::Platform(_) => None,
        }
    }

    fn answers(&mut self, target: Target) -> Option<&mut Answers> {
        Some(match target {
            Target::Loader => &mut self.report.loader.get_or_insert_default().answers,
            Target::Platform(platform) => {
                // The NULL platform comes one after the last.
                if platform == self.report.platforms.len() {
                    self.report.platforms.push(Default::default());
                }
                &mut self.report.platforms.get_mut(platform)?.answers
            }
            _ => &mut self.device(target)?.answers,
        })
    }

    fn driver_at(&self, site: &DriverCall) -> Option<&Driver> {
        match site.platform {
            Some(platform) => self.report.drivers.get(*self.registrations.get(&platform)?),
            None => self
                .report
                .drivers
                .iter()
                .find(|driver| site.detail.as_ref() == Some(&driver.library)),
        }
    }

    pub fn library_at(&self, site: &DriverCall) -> Option<String> {
        let seen = site
            .platform
            .and_then(|platform| self.report.platforms.get(platform)?.library.clone());
        seen.or_else(|| Some(self.driver_at(site)?.library.clone()))
    }

    /// Records a call that did not return, and what stays unknown because of it.
    pub fn blame(&mut self, site: DriverCall, ending: Ending, log: Vec<String>) {
        let query = match site.stage {
            Stage::Query | Stage::OfflineDevices => site.detail.as_deref(),
            Stage::Build if !site.function.starts_with("clRelease") => Some(KERNEL_MULTIPLE.name),
            _ => None,
        };
        if let (Some(query), Some(platform)) = (query, site.platform) {
            let target = match (site.device, site.stage) {
                (Some(device), Stage::OfflineDevices) => Target::OfflineDevice(platform, device),
                (Some(device), _) => Target::Device(platform, device),
                (None, _) => Target::Platform(platform),
            };
            if let Some(answers) = self
                .answers(target)
                .filter(|answers| !answers.errors.contains_key(query))
            {
                answers.record(
                    query,
                    Answer::Unanswered(format!("the driver {ending} in {}", site.function)),
                );
            }
        }
        let (library, registration) = (
            self.library_at(&site),
            self.driver_at(&site)
                .map(|driver| driver.registration.clone()),
        );
        self.report.faults.push(Fault {
            call: site,
            ending,
            library,
            registration,
            given_up: false,
            log,
        });
    }

    pub fn finish(mut self) -> Report {
        self.report.null_platform = self.null_calls.into_values().collect();
        self.report
    }
}
