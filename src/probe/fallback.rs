//! What to do when the loader dies while loading. It loads every driver in one call, so each is
//! tried alone to find the culprit, and the machine is listed without it.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;

use super::prober::died_while_loading;
use super::survey::Surveyed;
use super::{Plan, Prober};
use crate::host;
use crate::opencl::names::{CPU, GPU};
use crate::opencl::queries::CL_DEVICE_TYPE;
use crate::report::{Driver, DriverOutcome, Loader, Platform, Report, Setting};

const NOTE: &str = "programs that use the loader die or hang on this machine; \
    what is listed was found without the culprit";
/// A driver's thread gets as long as it took to end the loader's worker, half as long again, and
/// this much more, up to the limit.
const LINGER_MARGIN: Duration = Duration::from_millis(100);
const MAX_LINGER: Duration = Duration::from_secs(10);

/// A driver, and what it showed without the loader.
pub struct Alone {
    pub driver: Driver,
    pub report: Report,
}

/// Surveys each driver of a survey that died, without the others.
pub fn each_alone(prober: &Prober, plan: &Plan, failed: &Surveyed) -> Result<Vec<Alone>> {
    let linger = |age: Duration| (age + age / 2 + LINGER_MARGIN).min(MAX_LINGER);
    let plan = Plan {
        linger: failed.stray_death_age.map(linger).unwrap_or_default(),
        ..plan.clone()
    };
    let mut drivers = failed.report.drivers.clone();
    let reports = prober.each_alone(&plan, &mut drivers)?;
    let pairs = std::iter::zip(drivers, reports);
    Ok(Vec::from_iter(
        pairs.map(|(driver, report)| Alone { driver, report }),
    ))
}

/// `failed` is the report of the survey that died.
pub fn without_culprits(prober: &Prober, plan: &Plan, failed: Report, all: Vec<Alone>) -> Report {
    let is_sound = |alone: &Alone| alone.report.faults.is_empty();
    let (sound, culprits): (Vec<_>, Vec<_>) = all.into_iter().partition(is_sound);

    let mut report = if culprits.is_empty() {
        // The fault is the loader's, a layer's, or that of the drivers together.
        Report {
            faults: failed.faults,
            ..pieced_together(failed.loader, sound)
        }
    } else {
        through_loader(prober, plan, &sound)
            .unwrap_or_else(|| pieced_together(failed.loader, sound))
    };
    for culprit in culprits {
        append(&mut report, culprit);
    }
    report.source.notes.push(NOTE.into());
    report
}

/// The loader's view of these drivers, with the order and the sections that only it can give.
/// `None` where it cannot be kept to them, or dies again.
fn through_loader(prober: &Prober, plan: &Plan, sound: &[Alone]) -> Option<Report> {
    if !host::HAS_VENDORS_FOLDER {
        return None;
    }
    let drivers: Vec<Driver> = sound.iter().map(|alone| alone.driver.clone()).collect();
    let setting = Setting::only_drivers(drivers.iter().map(|driver| driver.library.clone()));
    let adjusted = prober.adjusted_by(&setting).ok()?;
    let report = adjusted.prober.through_loader(plan, drivers).ok()?;
    if died_while_loading(&report) {
        return None;
    }
    Some(report)
}

/// One report from the drivers' own, in the order that the loader would have given.
fn pieced_together(loader: Option<Loader>, mut drivers: Vec<Alone>) -> Report {
    drivers.sort_by_key(|alone| Reverse(alone.report.platforms.iter().map(Rank::of).max()));
    let mut report = Report {
        loader,
        ..Report::default()
    };
    for alone in drivers {
        append(&mut report, alone);
    }
    report
}

/// What ocl-icd sorts platforms by, the greatest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    gpus: usize,
    cpus: usize,
    devices: usize,
}

impl Rank {
    fn of(platform: &Platform) -> Rank {
        Rank {
            gpus: count_devices(platform, GPU),
            cpus: count_devices(platform, CPU),
            devices: platform.devices().len(),
        }
    }
}

fn count_devices(platform: &Platform, type_bit: u64) -> usize {
    let devices = platform.devices().iter();
    let types = devices.filter_map(|device| device.answers.number(CL_DEVICE_TYPE));
    types.filter(|bits| bits & type_bit != 0).count()
}

/// Adds a driver, with its platforms after those that the report has.
fn append(report: &mut Report, alone: Alone) {
    for mut fault in alone.report.faults {
        if let Some(platform) = &mut fault.call.platform {
            *platform += report.platforms.len();
        }
        report.faults.push(fault);
    }
    report.platforms.extend(alone.report.platforms);
    report.log.extend(alone.report.log);
    let mut driver = alone.driver;
    driver.outcome = driver.alone.clone().unwrap_or(DriverOutcome::NotTried);
    report.drivers.push(driver);
}
