//! Makes sure that a crash is blamed on the driver that caused it, or on none.
//!
//! A crash is first put down to the call that was in flight. But another driver's thread may have
//! crashed meanwhile, or a layer on the way to the driver. Where that is possible, the blame stands
//! only if the driver also crashes alone.

use anyhow::Result;

use super::fallback::{self, Alone};
use super::supervisor::{Origin, outside_any_call};
use super::survey::Surveyed;
use super::{Plan, Prober};
use crate::host;
use crate::report::{Ending, Fault, Report};

/// The survey's report, with no blame that is in doubt.
pub fn with_blame_confirmed(prober: &Prober, plan: &Plan, surveyed: Surveyed) -> Result<Report> {
    let mut doubtful = doubtful_faults(prober, &surveyed);
    if doubtful.is_empty() {
        return Ok(surveyed.report);
    }
    // The NULL platform's contexts cannot be made without the loader. These take their place.
    let with_contexts = Plan {
        contexts: plan.contexts || plan.null_calls,
        ..plan.clone()
    };
    let alone = fallback::each_alone(prober, &with_contexts, &surveyed)?;
    let mut report = surveyed.report;

    let crashed: Vec<&String> = (alone.iter().filter(|one| has_crashed(one)))
        .map(|one| &one.driver.registration)
        .collect();
    let is_blamed = |fault: &Fault, driver: &String| fault.registration.as_ref() == Some(driver);
    doubtful.retain(|(index, _)| {
        let fault = &report.faults[*index];
        !crashed.iter().any(|driver| is_blamed(fault, driver))
    });
    let has_new_culprit =
        (crashed.iter()).any(|driver| !report.faults.iter().any(|fault| is_blamed(fault, driver)));
    if has_new_culprit && !doubtful.is_empty() {
        return Ok(fallback::without_culprits(prober, plan, report, alone));
    }

    for (index, origin) in doubtful {
        let fault = &mut report.faults[index];
        fault.library = None;
        fault.registration = None;
        if origin == Origin::AnotherThread {
            fault.call = outside_any_call();
        }
    }
    Ok(report)
}

/// The places in the report of the crashes that name a driver, and may not be its doing.
fn doubtful_faults(prober: &Prober, surveyed: &Surveyed) -> Vec<(usize, Origin)> {
    let report = &surveyed.report;
    let origins = surveyed.origins.iter().copied().enumerate();
    let names_a_driver = |fault: &Fault| is_crash(fault) && fault.registration.is_some();
    let mut crashes: Vec<_> = origins
        .filter(|(index, _)| names_a_driver(&report.faults[*index]))
        .collect();
    if !crashes.is_empty() && !has_layers(prober) {
        crashes.retain(|(_, origin)| *origin != Origin::TheCall && report.drivers.len() > 1);
    }
    crashes
}

fn has_layers(prober: &Prober) -> bool {
    let facts = host::facts_within_limits(&prober.surroundings, host::Depth::Quick);
    facts.is_ok_and(|facts| !facts.layers.is_empty())
}

fn has_crashed(alone: &Alone) -> bool {
    alone.report.faults.iter().any(is_crash)
}

fn is_crash(fault: &Fault) -> bool {
    !matches!(fault.ending, Ending::Hung(_))
}
