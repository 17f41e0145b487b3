//! Reports each variable that chooses among devices or drivers, unless unsetting it changes
//! nothing.

use super::prelude::*;
use crate::doctor::program::words;
use crate::host::nesting::{LAYERS_VARIABLE, Layers, Role};

pub const RULE: Rule = Rule {
    about: About {
        id: "env-hides-devices",
        summary: "A variable hides devices or drivers.",
        details: "CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, GPU_DEVICE_ORDINAL, \
            ZE_AFFINITY_MASK and POCL_DEVICES choose devices, and OCL_ICD_VENDORS chooses \
            drivers. Schedulers set them on purpose, so this is a note unless nothing is left.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::ManyWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (variable, family) in DEVICE_FILTERS {
        findings.extend(device_filter(case, trials, variable, family));
    }
    let of_program = changed_by_program(case, trials);
    if of_program.is_empty() && !case.has_temporary_vendors_folder() {
        findings.extend(other_vendors_folder(case));
    }
    findings.extend(of_program);
    findings
}

/// A script that starts the real program may set a variable, or drop one that a driver needs.
fn changed_by_program(case: &Case, trials: &mut Trials) -> Vec<Finding> {
    let mut findings = Vec::new();
    if case.devices_lost_to_program().is_empty() {
        return findings;
    }
    for (name, given) in case.variables_changed_by_program() {
        let is_filter = DEVICE_FILTERS.iter().any(|(filter, _)| *filter == name);
        let cure = match given {
            Some(value) => Setting::default().set(name, value),
            None => Setting::default().unset(name),
        };
        if is_filter || is_set_by_run(case, name) || trials.effect(&cure) != Effect::Helps {
            continue;
        }
        let severity = if case.has_no_device() { Warning } else { Note };
        let finding = Finding::new(severity, format!("the program's own {name} hides devices"))
            .saw(words::changed_variable(case, name, given))
            .fix_all(advice::try_variables(case, trials, &cure, Goal::ADevice));
        findings.push(finding);
    }
    findings
}

/// Whether the variable leads to the temporary files of a `clscope run`.
fn is_set_by_run(case: &Case, name: &str) -> bool {
    match name {
        VENDORS_VARIABLE => case.has_temporary_vendors_folder(),
        LAYERS_VARIABLE => Layers::listed_in(case.variable(name).map(Into::into)).has(Role::Filter),
        _ => false,
    }
}

fn device_filter(
    case: &Case,
    trials: &mut Trials,
    variable: &str,
    family: Family,
) -> Option<Finding> {
    let value = case.variable(variable)?;
    let cure = Setting::default().unset(variable);
    let verb = match trials.effect(&cure) {
        Effect::Helps => "hides",
        Effect::NotTried if case.is_registered(family) => "may hide",
        Effect::NotTried | Effect::DoesNotHelp => return None,
    };
    let severity = if case.has_no_device() { Warning } else { Note };
    let finding = Finding::new(severity, format!("{variable} {verb} devices"))
        .saw(format!("{variable}={value}"))
        .advise("If that is not meant:")
        .fix_all(advice::try_variables(case, trials, &cure, Goal::ADevice));
    Some(finding)
}

fn other_vendors_folder(case: &Case) -> Option<Finding> {
    let value = case.variable(VENDORS_VARIABLE)?;
    let folder = case.host()?.vendors_folder.as_ref()?;
    let hidden = case.overlooked_drivers(Ignored::OtherFolder);
    if folder.access != Access::Granted || hidden.is_empty() {
        return None;
    }
    let files: Vec<_> = hidden
        .iter()
        .map(|driver| file_name(driver.source))
        .collect();
    let message = format!(
        "{VENDORS_VARIABLE} leaves out the system's {}",
        files.join(", ")
    );
    Some(Finding::new(Note, message).saw(format!("{VENDORS_VARIABLE}={value}")))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn filtered(devices_without: usize) -> Scene {
        let unset = Setting::default().unset("POCL_DEVICES");
        Scene::linux()
            .platform(POCL, [])
            .variable("POCL_DEVICES", "cpu")
            .tried(unset, devices_without)
    }

    #[test]
    fn unsetting_it_gives_a_device() {
        let scene = filtered(1);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[env-hides-devices]: POCL_DEVICES hides devices
          seen    POCL_DEVICES=cpu
          fix     If that is not meant:
                    $ unset POCL_DEVICES
                  checked: this gives 1 device
        ");
    }

    #[test]
    fn unsetting_it_changes_nothing() {
        let scene = filtered(0);
        scene.assert_silent(&RULE);
    }

    #[test]
    fn windows_has_no_unset() {
        let scene = Scene::on(System::Windows)
            .platform(CUDA, [gpu()])
            .variable("CUDA_VISIBLE_DEVICES", "0");
        assert_snapshot!(scene.fixes_of(&RULE), @r"
        If that is not meant:
        Delete the environment variable CUDA_VISIBLE_DEVICES.
        ");
    }
}
