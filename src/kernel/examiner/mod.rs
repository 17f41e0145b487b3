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
    /// For each storage, the bytes that those groups wrote.
    pub written: Vec<ByteRanges>,
    /// What kept a group from its end. A note says so too.
    pub stop: Option<Obstacle>,
    /// The local size was clscope's choice, and the kernel can tell. So a device may do otherwise.
    pub depends_on_local_size: bool,
}

/// What is kept of a kernel from one launch to the next.
struct Kernel {
    function: FunctionId,
    plan: Plan,
    /// Those that it can write.
    program_variables: Vec<String>,
    /// Worked out when it first matters.
    tells_groups_apart: Option<bool>,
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

        let storages = 0..launch.storages.len();
        Ok(Examined {
            found: Findings::of_launch(&sightings),
            groups_completed: execution.groups_completed,
            steps: execution.steps,
            written: storages.map(|it| execution.memory.written(it)).collect(),
            stop: execution.incidents.iter().find_map(obstacle_in),
            depends_on_local_size,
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
        let mut kernels = module.kernels().into_iter();
        let function = kernels.find(|id| module.functions[*id].name == name);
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
}

fn obstacle_in(incident: &Incident) -> Option<Obstacle> {
    match &incident.fault {
        Fault::Halted(obstacle) => Some(obstacle.clone()),
        _ => None,
    }
}
