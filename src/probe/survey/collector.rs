//! Builds a report from the events of a survey's workers.
//!
//! A later answer replaces an earlier one, since a retry is made under better conditions. The
//! exception is a wrong result, which nothing excuses.

use std::collections::BTreeMap;
use std::time::Duration;

use super::event::{Event, NullRow, SentQuery, Target};
use super::{DeviceIndex, Entry};
use crate::calls::Function;
use crate::opencl::errors::PLATFORM_NOT_FOUND;
use crate::opencl::images::ImageUse;
use crate::opencl::{self, KERNEL_MULTIPLE, Query};
use crate::probe::driver::{Code, Count};
use crate::probe::supervisor::{Collector, Origin, Outcome};
use crate::report::{
    Answer, Answers, Device, Driver, DriverCall, DriverOutcome, Fault, FormatsAnswer, KernelTest,
    NullCall, Platform, Report, Stage, Unanswered,
};

/// The result of a survey.
pub struct Surveyed {
    pub report: Report,
    /// One for each of the report's faults.
    pub origins: Vec<Origin>,
    /// The greatest age at which a worker died of something else than its own call, or may have.
    pub stray_death_age: Option<Duration>,
    /// Also true of a death among threads that no call is blamed for.
    pub lost_a_worker: bool,
    /// For a driver alone: why it could not be used.
    pub driver_not_opened: Option<DriverOutcome>,
    /// For a driver alone: why it does not load when every function is bound at once.
    pub unresolved_symbol: Option<String>,
}

/// A survey's result in the making.
pub struct ReportCollector {
    entry: Entry,
    report: Report,
    origins: Vec<Origin>,
    driver_not_opened: Option<DriverOutcome>,
    unresolved_symbol: Option<String>,
    /// From a platform to its entry in `report.drivers`.
    driver_of_platform: BTreeMap<usize, usize>,
    null_calls: BTreeMap<NullRow, NullCall>,
    image_formats_due: BTreeMap<DeviceIndex, Vec<ImageUse>>,
}

impl Collector<Event> for ReportCollector {
    fn receive(&mut self, event: Event) {
        // An event about a platform or a device that was never listed is dropped.
        let _ = self.apply(event);
    }

    fn blame(&mut self, mut fault: Fault, origin: Origin) {
        if let Some((target, query)) = query_lost_in(&fault.call)
            && let Some(answers) = self.answers_mut(target)
            && answers.error(query).is_none()
        {
            let reason = format!("the driver {} in {}", fault.ending, fault.call.function);
            answers.record(query, Answer::Unanswered(Unanswered::Other(reason)));
        }
        let driver = self.driver_behind(&fault.call);
        fault.registration = driver.map(|driver| driver.registration.clone());
        fault.library = self.library_behind(&fault.call).map(String::from);
        self.report.faults.push(fault);
        self.origins.push(origin);
    }

    fn start_over_serially(&mut self) {
        // The next worker asks every row again, so the section is the same on every run.
        self.null_calls.clear();
    }

    fn describe(&self, call: &DriverCall) -> String {
        match (&self.entry, self.library_behind(call)) {
            (Entry::Nothing, _) => call.to_string(),
            (Entry::Driver(library), _) => format!("{call} in {library}"),
            (Entry::Loader { .. }, Some(library)) => format!("{call} in {library}"),
            (Entry::Loader { drivers, .. }, None) => {
                format!("{call}: the loader is starting {}", drivers.join(", "))
            }
        }
    }
}

impl ReportCollector {
    /// `drivers` are the registered libraries that `entry` names, in the same order.
    pub fn new(entry: Entry, drivers: Vec<Driver>) -> ReportCollector {
        ReportCollector {
            entry,
            report: Report {
                drivers,
                ..Report::default()
            },
            origins: Vec::new(),
            driver_not_opened: None,
            unresolved_symbol: None,
            driver_of_platform: BTreeMap::new(),
            null_calls: BTreeMap::new(),
            image_formats_due: BTreeMap::new(),
        }
    }

    pub fn finish(mut self, outcome: Outcome) -> Surveyed {
        self.explain_missing_image_formats();
        let mut report = self.report;
        report.null_platform = self.null_calls.into_values().collect();
        report.log = outcome.log;
        let lost_a_worker = outcome.only_side_by_side.is_some() || !report.faults.is_empty();
        if let Some(ending) = outcome.only_side_by_side {
            report.source.notes.push(format!(
                "a driver {ending} when devices were probed side by side, and not one at a time"
            ));
        }
        Surveyed {
            report,
            origins: self.origins,
            stray_death_age: outcome.stray_death_age,
            lost_a_worker,
            driver_not_opened: self.driver_not_opened,
            unresolved_symbol: self.unresolved_symbol,
        }
    }

    fn apply(&mut self, event: Event) -> Option<()> {
        let report = &mut self.report;
        match event {
            Event::LoaderOpened { path, version } => {
                let loader = report.loader.get_or_insert_default();
                loader.path = path;
                loader.detected_version = Some(version);
            }
            Event::LoaderNotOpened(error) => {
                report.loader.get_or_insert_default().error = Some(error);
            }
            Event::DriverNotOpened(outcome) => self.driver_not_opened = Some(outcome),
            Event::UnresolvedSymbol(error) => self.unresolved_symbol = Some(error),
            Event::Platforms(count) => list_platforms(report, count),
            Event::Library { platform, path } => {
                report.platforms.get_mut(platform)?.library = Some(path);
            }
            Event::Driver {
                index,
                outcome,
                platforms,
            } => {
                report.drivers.get_mut(index)?.outcome = outcome;
                for platform in platforms {
                    self.driver_of_platform.insert(platform, index);
                }
            }
            Event::Devices { platform, count } => {
                list_devices(report.platforms.get_mut(platform)?, count);
            }
            Event::OfflineDevices { platform, count } => {
                let platform = report.platforms.get_mut(platform)?;
                let devices = platform.offline_devices.get_or_insert_default();
                devices.resize_with(count.listed, Device::default);
            }
            Event::Answer(target, SentQuery(query), answer) => {
                self.record_answer(target, query, answer)?;
            }
            Event::BuildLog(device, log) => self.device_mut(device)?.build_log = Some(log),
            Event::KernelTest(device, test) => record_kernel_test(self.device_mut(device)?, test),
            Event::ImageFormatsDue(device, uses) => {
                self.image_formats_due.insert(device, uses);
            }
            Event::ImageFormats(device, image_use, answer) => {
                let formats = &mut self.device_mut(device)?.image_formats;
                formats.get_or_insert_default().record(image_use, answer);
            }
            Event::NullCall(row, call) => self.record_null_call(row, call),
        }
        Some(())
    }

    fn record_answer(&mut self, target: Target, query: &Query, answer: Answer) -> Option<()> {
        if let (Target::Device(device), Answer::Value { .. }) = (target, &answer)
            && query == KERNEL_MULTIPLE
        {
            // The kernel was built, so any log is that of an earlier attempt.
            self.device_mut(device)?.build_log = None;
        }
        self.answers_mut(target)?.record(query, answer);
        Some(())
    }

    /// A list that was due and never came was lost to a fault.
    fn explain_missing_image_formats(&mut self) {
        for (index, uses) in std::mem::take(&mut self.image_formats_due) {
            let reason = why_image_formats_are_missing(&self.report.faults, index);
            let Some(device) = self.device_mut(index) else {
                continue;
            };
            let formats = device.image_formats.get_or_insert_default();
            for image_use in uses {
                if formats.answer(image_use).is_none() {
                    formats.record(image_use, FormatsAnswer::Unanswered(reason.clone()));
                }
            }
        }
    }

    /// A row that was answered before its driver was given up stands.
    fn record_null_call(&mut self, row: NullRow, call: NullCall) {
        if call.code.is_some() || !self.null_calls.contains_key(&row) {
            self.null_calls.insert(row, call);
        }
    }

    fn device_mut(&mut self, index: DeviceIndex) -> Option<&mut Device> {
        let platform = self.report.platforms.get_mut(index.platform)?;
        platform.devices.as_mut()?.get_mut(index.device)
    }

    fn answers_mut(&mut self, target: Target) -> Option<&mut Answers> {
        let platforms = &mut self.report.platforms;
        Some(match target {
            Target::Loader => &mut self.report.loader.get_or_insert_default().answers,
            Target::Platform(index) => {
                // The NULL platform is not listed, and comes one after the last.
                if index == platforms.len() {
                    platforms.push(Platform::default());
                }
                &mut platforms.get_mut(index)?.answers
            }
            Target::Device(index) => {
                let devices = platforms.get_mut(index.platform)?.devices.as_mut()?;
                &mut devices.get_mut(index.device)?.answers
            }
            Target::OfflineDevice(index) => {
                let platform = platforms.get_mut(index.platform)?;
                let devices = platform.offline_devices.as_mut()?;
                &mut devices.get_mut(index.device)?.answers
            }
        })
    }

    /// The registered driver that a call went into: that of its platform, or the one it opens.
    fn driver_behind(&self, call: &DriverCall) -> Option<&Driver> {
        let drivers = &self.report.drivers;
        match call.platform {
            Some(platform) => drivers.get(*self.driver_of_platform.get(&platform)?),
            None => {
                let library = call.detail.as_ref()?;
                drivers.iter().find(|driver| driver.library == *library)
            }
        }
    }

    /// The file that was loaded, where that is known, or else the name that is registered.
    fn library_behind(&self, call: &DriverCall) -> Option<&str> {
        if let Some(index) = call.platform
            && let Some(platform) = self.report.platforms.get(index)
            && let Some(file) = &platform.library
        {
            return Some(file);
        }
        Some(&self.driver_behind(call)?.library)
    }
}

fn list_platforms(report: &mut Report, count: Result<Count, Code>) {
    match count {
        Ok(count) => {
            // What an earlier worker learnt is kept.
            let length = count.listed.max(report.platforms.len());
            report.platforms.resize_with(length, Platform::default);
            report.source.platform_count = disputed_claim(count);
        }
        Err(PLATFORM_NOT_FOUND) => report.platforms_error = None,
        Err(code) => report.platforms_error = Some(code),
    }
}

fn list_devices(platform: &mut Platform, count: Result<Count, Code>) {
    platform.devices_error = count.err();
    platform.device_count = count.ok().and_then(disputed_claim);
    let Ok(count) = count else {
        return;
    };
    // A driver that claims devices and hands out none has not shown that it has none.
    if count.listed > 0 || count.claimed == 0 {
        let devices = platform.devices.get_or_insert_default();
        devices.resize_with(count.listed, Device::default);
    }
}

/// The number claimed, where it is not the number listed.
fn disputed_claim(count: Count) -> Option<u64> {
    if count.claimed as usize == count.listed {
        None
    } else {
        Some(count.claimed.into())
    }
}

/// Other work at the same time can excuse a refused call. It cannot excuse a wrong sum.
fn record_kernel_test(device: &mut Device, test: KernelTest) {
    if !matches!(device.kernel_test, Some(KernelTest::WrongResult { .. })) {
        device.kernel_test = Some(test);
    }
}

fn why_image_formats_are_missing(faults: &[Fault], device: DeviceIndex) -> String {
    let is_cause = |fault: &&Fault| {
        let call = &fault.call;
        let is_needed = matches!(
            call.function.opencl(),
            Some(Function::clCreateContext | Function::clGetSupportedImageFormats)
        );
        is_needed && (call.platform, call.device) == (Some(device.platform), Some(device.device))
    };
    match faults.iter().find(is_cause) {
        Some(fault) => format!("the driver {} in {}", fault.ending, fault.call),
        None => "the driver was given up after other faults".to_owned(),
    }
}

/// The query whose answer depended on a call, and whose it was.
fn query_lost_in(call: &DriverCall) -> Option<(Target, &'static Query)> {
    let function = call.function.opencl();
    let is_release = function.is_some_and(|function| function.signature().is_release());
    let query = match call.stage {
        Stage::Query | Stage::OfflineDevices => opencl::query(call.detail.as_deref()?)?,
        // A release comes after the answer.
        Stage::Build if !is_release && call.device.is_some() => KERNEL_MULTIPLE.query(),
        _ => return None,
    };
    let platform = call.platform?;
    let target = match call.device {
        None => Target::Platform(platform),
        Some(device) if call.stage == Stage::OfflineDevices => {
            Target::OfflineDevice(DeviceIndex { platform, device })
        }
        Some(device) => Target::Device(DeviceIndex { platform, device }),
    };
    Some((target, query))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_both(first: KernelTest, second: KernelTest) -> Option<KernelTest> {
        let mut device = Device::default();
        record_kernel_test(&mut device, first);
        record_kernel_test(&mut device, second);
        device.kernel_test
    }

    #[test]
    fn a_retry_excuses_a_refused_call_and_not_a_wrong_sum() {
        let refused = KernelTest::Failed {
            call: Function::clCreateCommandQueue.into(),
            code: -6,
        };
        let wrong = KernelTest::WrongResult {
            wrong: 1,
            of: 256,
            untouched: false,
        };
        assert_eq!(
            after_both(refused, KernelTest::Passed),
            Some(KernelTest::Passed)
        );
        assert_eq!(after_both(wrong.clone(), KernelTest::Passed), Some(wrong));
    }
}
