//! A fix of `doctor`'s, in the form in which `run` applies it: for one program, and with no change
//! to the machine. This also says which fixes `run` leaves to the user.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use super::environment::Environment;
use super::examination::{Examination, Request};
use crate::host::nesting::LAYERS_VARIABLE;
use crate::host::{PATH_VARIABLE, PRELOAD_VARIABLE, Surroundings, VENDORS_VARIABLE};
use crate::report::host::{Library, Registration};
use crate::report::{Driver, Setting};

/// What stands for the `.icd` file of a driver that has none.
const NO_FILE: &str = "registered for this run";
/// These say where the loader finds its drivers.
pub const FOLDER_VARIABLES: [&str; 2] = [VENDORS_VARIABLE, "OPENCL_VENDOR_PATH"];
/// A trial shows that the drivers can do without these, and not that the program can.
const PROGRAMS_OWN: [&str; 3] = [PATH_VARIABLE, PRELOAD_VARIABLE, LAYERS_VARIABLE];
/// Slurm, PBS, LSF, Grid Engine, HTCondor, Flux and Kubernetes set these in a job. The devices that
/// are hidden from one are another's.
const SIGNS_OF_A_JOB: [&str; 7] = [
    "SLURM_JOB_ID",
    "PBS_JOBID",
    "LSB_JOBID",
    "SGE_TASK_ID",
    "_CONDOR_JOB_AD",
    "FLUX_JOB_ID",
    "KUBERNETES_SERVICE_HOST",
];
/// The customary ways to say "no GPU" in a variable such as `CUDA_VISIBLE_DEVICES`.
const NO_GPU: [&str; 3] = ["", "-1", "NoDevFiles"];

#[derive(Clone, Default)]
pub struct Remedy {
    /// As in a `Setting`.
    pub variables: BTreeMap<String, Option<String>>,
    /// Libraries that the loader gets as well.
    pub added: Vec<String>,
    /// The driver in whose place it gets them.
    pub replaced: Option<Driver>,
    /// The headline of the finding that it cures.
    pub reason: String,
    /// The devices that work with it and did not before. None for one that only paves the way.
    pub gained: Vec<String>,
}

impl Remedy {
    /// `None` for a setting that only hides a driver, for which `run` has its own grounds, or that
    /// would undo a choice.
    pub fn of(setting: &Setting, machine: &Examination, request: &Request) -> Option<Remedy> {
        let applicable = Setting {
            variables: setting.variables.clone(),
            drivers: setting.drivers.clone(),
            ..Setting::default()
        };
        let undoes_a_choice = |(name, cure): (&String, &Option<String>)| {
            request.environment.has_changed(name) || is_choice(name, cure.is_none(), machine)
        };
        if applicable != *setting || setting.variables.iter().any(undoes_a_choice) {
            return None;
        }
        let mut remedy = Remedy {
            variables: applicable.variables,
            ..Remedy::default()
        };
        if let Some(libraries) = applicable.drivers {
            let mut present = machine.together.drivers.iter();
            remedy.replaced = present
                .find(|one| !libraries.contains(&one.library))
                .cloned();
            let is_new = |name: &String| machine.drivers.iter().all(|one| one.library != *name);
            remedy.added = libraries.into_iter().filter(is_new).collect();
        }
        (remedy.adds_drivers() || !remedy.variables.is_empty()).then_some(remedy)
    }

    pub fn adds_drivers(&self) -> bool {
        !self.added.is_empty()
    }

    /// Whether a variable is to name a new folder.
    pub fn needs_folder(&self) -> bool {
        let mut values = self.variables.values().flatten();
        values.any(|value| value == Setting::FRESH_FOLDER)
    }

    pub fn set_variables(&self, environment: &mut Environment, fresh_folder: Option<&Path>) {
        for (name, value) in &self.variables {
            let value = match value.as_deref() {
                Some(Setting::FRESH_FOLDER) => fresh_folder.map(OsString::from),
                other => other.map(OsString::from),
            };
            environment.set(name, value);
        }
    }

    pub fn register_in(&self, registrations: &mut Vec<Registration>) {
        let mut source = NO_FILE;
        if let Some(replaced) = &self.replaced {
            registrations.retain(|one| one.source != replaced.registration);
            source = &replaced.registration;
        }
        registrations.extend(self.added.iter().map(|name| Registration {
            source: source.into(),
            content: Some(format!("{name}\n")),
            library: Some(Library {
                name: name.clone(),
                ..Library::default()
            }),
            ..Registration::default()
        }));
    }
}

/// Whether the variable's present value is plainly meant.
fn is_choice(name: &str, is_to_be_unset: bool, machine: &Examination) -> bool {
    let surroundings = &machine.view.surroundings;
    let Some(value) = surroundings.variable(name) else {
        return false;
    };
    if PROGRAMS_OWN.contains(&name) {
        return true;
    }
    if !is_to_be_unset {
        return false;
    }
    if FOLDER_VARIABLES.contains(&name) {
        // An empty folder is how OpenCL is switched off.
        return Path::new(&value).is_dir();
    }
    // Any other is unset because it chooses among devices.
    let asks_for_no_gpu = name.ends_with("_VISIBLE_DEVICES") && NO_GPU.contains(&value.as_str());
    let leaves_a_device = machine
        .platforms_alone()
        .any(|(_, one)| !one.devices().is_empty());
    asks_for_no_gpu || leaves_a_device || is_a_job(surroundings)
}

fn is_a_job(surroundings: &Surroundings) -> bool {
    let mut signs = SIGNS_OF_A_JOB.iter();
    signs.any(|name| surroundings.variable(name).is_some())
}
