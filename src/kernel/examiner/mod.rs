//! Executes launches of one program, and turns what goes wrong in them into findings.
//!
//! ```text
//! Launch -> execute -> Incident -> events -> rules -> Diagnostic -> Findings
//! ```
//!
//! The IR can be tens of mebibytes, so it is indexed only to decode a kernel or to word a fault for
//! the first time. A launch that meets the fault again only counts it.

mod events;
mod findings;
mod key;
mod values;

use std::cell::LazyCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::{Context, Result};

use events::Reporter;
use findings::Case;
pub use findings::Findings;
use key::{Key, reportable};

use super::Sources;
use super::build::Compiled;
use super::execute::incident::{Fault, Incident, Obstacle};
use super::execute::plan::{Home, Plan, Site};
use super::execute::{Budget, execute, lower};
use super::ir::{FunctionId, Module};
use super::launch::{Argument, ByteRanges, Launch};
use super::slice::Slicer;

/// Executes the launches of one program.
pub struct Examiner {
    compiled: Compiled,
    sources: Sources,
    kernels: HashMap<String, Kernel>,
}

/// What came of one launch.
pub struct Examined {
    pub found: Findings,
    /// How many groups were executed to their end.
    pub groups_completed: u64,
    pub steps: u64,
    /// For each storage, the bytes that the launch writes on any device. Absent if they are not
    /// known, or if all were set before.
    pub written: Option<Vec<ByteRanges>>,
    /// What kept a group from its end. A note says so too.
    pub stop: Option<Obstacle>,
}

/// What is kept of a kernel from one launch to the next.
struct Kernel {
    function: FunctionId,
    plan: Plan,
    /// Those that it can write.
    program_variables: Vec<String>,
    /// These two are worked out when they first matter.
    tells_groups_apart: Option<bool>,
    has_atomics: Option<bool>,
    /// What the rules made of each kind of incident. `None` if they saw no fault in it.
    worded: HashMap<Key, Option<Case>>,
}

impl Examiner {
    pub fn new(compiled: Compiled) -> Examiner {
        Examiner {
            sources: compiled.sources(),
            compiled,
            kernels: HashMap::new(),
        }
    }

    pub fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    /// The variables of the program's scope that a kernel uses, and that a launch may change.
    pub fn program_variables(&mut self, kernel: &str) -> Result<Vec<String>> {
        let module = LazyCell::new(|| Module::index(self.compiled.ir()));
        let kernel = prepare(&mut self.kernels, kernel, || &module)?;
        Ok(kernel.program_variables.clone())
    }

    /// Lets the next launch that meets a fault word it anew, with its own sizes and arguments.
    pub fn forget_wording(&mut self) {
        for kernel in self.kernels.values_mut() {
            kernel.worded.clear();
        }
    }

    /// Executes these groups of a launch that fits its kernel, as far as the budget goes. Fails if
    /// the program has no such kernel.
    pub fn examine(
        &mut self,
        launch: &Launch,
        groups: impl Iterator<Item = u64> + Send,
        budget: Budget,
    ) -> Result<Examined> {
        let module = LazyCell::new(|| Module::index(self.compiled.ir()));
        let kernel = prepare(&mut self.kernels, &launch.kernel, || &module)?;
        let depends_on_local_size =
            launch.is_local_size_chosen && kernel.tells_groups_apart(launch, || &module);
        let may_tell_writes = launch.has_unset_bytes()
            && !depends_on_local_size
            && !kernel.has_atomics(launch, || &module);
        let plan = &kernel.plan;
        let execution = execute(plan, launch, groups, budget);
        let places = &execution.places;

        let mut reporter = None;
        let mut met: Vec<(Key, u64)> = Vec::new();
        for incident in reportable(&execution.incidents, plan, launch) {
            let key = Key::of(incident, plan, places, depends_on_local_size);
            if let Entry::Vacant(entry) = kernel.worded.entry(key) {
                let reporter = reporter.get_or_insert_with(|| {
                    let function = kernel.function;
                    Reporter::new(
                        &module,
                        function,
                        plan,
                        places,
                        launch,
                        depends_on_local_size,
                    )
                });
                let diagnostic = reporter.judge(incident, &mut self.sources);
                entry.insert(diagnostic.map(|it| Case::new(it, &mut self.sources)));
            }
            met.push((key, incident.count));
        }
        let sightings = met.iter().filter_map(|(key, count)| {
            let case = kernel.worded[key].as_ref()?;
            Some((case, key.instruction(), *count))
        });
        let sightings: Vec<(&Case, Site, u64)> = sightings.collect();

        // Atomics and races let the order of the work-items decide, and a device has its own.
        let are_writes_known = may_tell_writes
            && execution.groups_completed == launch.grid.groups()
            && !execution.incidents.iter().any(is_harmful_race);
        let written = (0..launch.storages.len()).map(|it| execution.memory.written(it));
        Ok(Examined {
            found: Findings::of_launch(&sightings),
            groups_completed: execution.groups_completed,
            steps: execution.steps,
            written: are_writes_known.then(|| written.collect()),
            stop: execution.incidents.iter().find_map(obstacle_in),
        })
    }
}

/// Decodes the kernel, unless that was done before.
fn prepare<'k, 'm, 'a: 'm>(
    kernels: &'k mut HashMap<String, Kernel>,
    name: &str,
    module: impl FnOnce() -> &'m Module<'a>,
) -> Result<&'k mut Kernel> {
    Ok(match kernels.entry(name.to_owned()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(entry) => entry.insert(Kernel::new(module(), name)?),
    })
}

impl Kernel {
    fn new(module: &Module, name: &str) -> Result<Kernel> {
        let function = module.kernel_named(name);
        let function = function.with_context(|| format!("the program has no kernel `{name}`"))?;
        let plan = lower(module, function);
        let mut program_variables = Vec::new();
        for object in &plan.objects {
            if let Home::Program { is_constant, .. } = object.home
                && !is_constant
            {
                let name = object.declaration.and_then(|node| module.debug.name(node));
                program_variables.push(name.unwrap_or_else(|| object.ir_name.clone()));
            }
        }
        Ok(Kernel {
            function,
            plan,
            program_variables,
            tells_groups_apart: None,
            has_atomics: None,
            worded: HashMap::new(),
        })
    }

    /// Whether it may do something else with another local size.
    fn tells_groups_apart<'m, 'a: 'm>(
        &mut self,
        launch: &Launch,
        module: impl FnOnce() -> &'m Module<'a>,
    ) -> bool {
        *self.tells_groups_apart.get_or_insert_with(|| {
            let mut homes = self.plan.objects.iter().map(|object| &object.home);
            let mut arguments = launch.arguments.iter();
            homes.any(|home| matches!(home, Home::Local(_)))
                || arguments.any(|argument| matches!(argument, Argument::Local { .. }))
                || Slicer::new(module(), self.function, launch)
                    .is_none_or(|mut slicer| slicer.asks_about_groups())
        })
    }

    fn has_atomics<'m, 'a: 'm>(
        &mut self,
        launch: &Launch,
        module: impl FnOnce() -> &'m Module<'a>,
    ) -> bool {
        *self.has_atomics.get_or_insert_with(|| {
            let slicer = Slicer::new(module(), self.function, launch);
            slicer.is_none_or(|mut slicer| slicer.has_atomics())
        })
    }
}

fn is_harmful_race(incident: &Incident) -> bool {
    matches!(incident.fault, Fault::Race { is_same_value, .. } if !is_same_value)
}

fn obstacle_in(incident: &Incident) -> Option<Obstacle> {
    match &incident.fault {
        Fault::Halted(obstacle) => Some(obstacle.clone()),
        _ => None,
    }
}
