//! Fixes that take a driver away from programs. Each says which devices go with it.

use super::trials::{Goal, Trials};
use super::{Case, advice};
use crate::finding::Fix;
use crate::host::nesting::is_temporary_icd;
use crate::text::first_names;

/// Both cures for a driver that is in the way: for one run, and for good. There is none for one
/// that `replay` or `run` has given the program.
pub fn hide(case: &Case, trials: &mut Trials, source: &str, goal: Goal) -> Vec<Fix> {
    if is_temporary_icd(source.as_ref()) {
        return Vec::new();
    }
    let mut fixes = advice::run_with_working_drivers(case, "For one run, without root:");
    fixes.push(Fix::advice("For good:"));
    fixes.extend(disable(case, trials, source, goal));
    fixes
}

/// Disables what this source registers, and says what came of trying that.
pub fn disable(case: &Case, trials: &mut Trials, source: &str, goal: Goal) -> Vec<Fix> {
    let mut fixes = vec![advice::disable_driver(case, source)];
    let mut drivers = case.drivers();
    drivers.retain(|driver| driver.source == source);
    if drivers.is_empty() {
        return fixes;
    }
    let setting = case.removing_driver(source);
    let is_seen_through = trials.outcome(&setting).is_some_and(|trial| !trial.faulted);
    fixes.extend(trials.result_for(&setting, goal));

    // A trial that got as far as a listing has said what is lost. Another copy of the driver stays
    // where the goal is to end a repeat.
    if !is_seen_through && !matches!(goal, Goal::NoRepeat) {
        let platforms = drivers.iter().flat_map(|driver| driver.platforms_alone());
        let lost: Vec<&String> = platforms.flat_map(|listing| &listing.devices).collect();
        if !lost.is_empty() {
            let names = first_names(&lost);
            fixes.push(Fix::advice(format!("That takes away {names}.")));
        }
    }
    fixes
}
