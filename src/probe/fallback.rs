//! What to do when the loader dies while loading: it holds every driver, so each is tried alone to find the culprit.

use std::cmp::Reverse;

use anyhow::Result;

use super::{Plan, Prober, is_insurmountable};
use crate::host;
use crate::opencl::names::{CPU, GPU};
use crate::report::{Driver, DriverOutcome, Platform, Report, Setting};

pub fn without_culprits(prober: &Prober, plan: &Plan, mut failed: Report) -> Result<Report> {
    let mut drivers = std::mem::take(&mut failed.drivers);
    let alone = prober.each_alone(plan, &mut drivers)?;
    let (sound, faulty): (Vec<_>, Vec<_>) = drivers
        .into_iter()
        .zip(alone)
        .partition(|(_, report)| report.faults.is_empty());
    let (sound_drivers, sound_reports): (Vec<_>, Vec<_>) = sound.into_iter().unzip();

    let through_loader = if faulty.is_empty() {
        None
    } else {
        only(prober, plan, &sound_drivers)
    };
    let mut report = through_loader.unwrap_or_else(|| {
        let mut report = Report {
            loader: failed.loader,
            ..Report::default()
        };
        let mut pairs: Vec<_> = sound_drivers.into_iter().zip(sound_reports).collect();
        pairs.sort_by_key(|(_, alone)| Reverse(alone.platforms.iter().map(rank).max()));
        pairs
            .into_iter()
            .for_each(|(driver, alone)| append(&mut report, driver, alone));
        report
    });
    if faulty.is_empty() {
        report.faults = failed.faults;
    }
    faulty
        .into_iter()
        .for_each(|(driver, alone)| append(&mut report, driver, alone));
    report.source.notes.push(
        "programs that use the loader die or hang on this machine; what is listed was found without the culprit".into(),
    );
    Ok(report)
}

/// The loader's view of these drivers, with the order and the sections that only it can give.
fn only(prober: &Prober, plan: &Plan, drivers: &[Driver]) -> Option<Report> {
    if !host::HAS_VENDORS_FOLDER {
        return None;
    }
    let (prober, _folder) = prober
        .with(&Setting::only_drivers(
            drivers.iter().map(|driver| driver.library.clone()),
        ))
        .ok()?;
    prober
        .through_loader(plan, drivers.to_vec())
        .ok()
        .filter(|report| !report.faults.iter().any(is_insurmountable))
}

/// ocl-icd's order: most GPUs first, then most CPUs, then most devices.
fn rank(platform: &Platform) -> [usize; 3] {
    let count = |kind| {
        platform
            .devices()
            .iter()
            .filter(|device| device.answers.number("CL_DEVICE_TYPE").unwrap_or(0) & kind != 0)
            .count()
    };
    [count(GPU), count(CPU), platform.devices().len()]
}

fn append(report: &mut Report, mut driver: Driver, alone: Report) {
    for mut fault in alone.faults {
        fault.call.platform = fault
            .call
            .platform
            .map(|platform| platform + report.platforms.len());
        report.faults.push(fault);
    }
    report.platforms.extend(alone.platforms);
    report.log.extend(alone.log);
    driver.outcome = driver.alone.clone().unwrap_or(DriverOutcome::NotTried);
    report.drivers.push(driver);
}
