//! Takes each launch from the capture to the engine, and accounts for every one.

use std::any::Any;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::coverage::{Coverage, Omission};
use super::faults::{Faults, Suspicion};
use super::hindrance::{Hindered, Hindrance, Hindrances};
use super::interruption::Interruption;
use super::programs::{ProgramId, Programs};
use super::schedule::{Sample, Schedule};
use super::variables::FirstLaunches;
use super::{News, Options, arguments, groups};
use crate::kernel::Checked;
use crate::kernel::build::Signature;
use crate::kernel::clang::Clang;
use crate::kernel::execute::Obstacle;
use crate::kernel::launch::{ByteRanges, Storage};
use crate::program::capture::{CapturedLaunch, Fate, Watcher};
use crate::program::ledger::Recipe;
use crate::report::Answers;

/// The name in the coverage of a kernel that no recorded call made.
const UNKNOWN_KERNEL: &str = "(unknown)";

pub struct Sanitizer<'a> {
    options: &'a Options,
    programs: Programs,
    kernels: HashMap<KernelKey, Kernel>,
    first_launches: FirstLaunches,
    /// The launches that were wanted and are not yet settled, by their ids.
    wanted: HashMap<u64, Progress>,
    interruption: OnceCell<Interruption>,
    faults: Faults<'a>,
    hindrances: Hindrances,
    coverage: Coverage,
}

type KernelKey = (ProgramId, Rc<str>);

/// What is kept of one kernel of one build.
#[derive(Default)]
struct Kernel {
    schedule: Schedule,
    /// Known from its first execution on.
    signature: Option<Signature>,
    /// What keeps all its launches from being executed.
    lasting_hindrance: Option<Hindrance>,
}

/// How far a wanted launch has come.
enum Progress {
    /// With no sample, all of it is executed.
    Admitted(Option<Sample>),
    Executed(Executed),
    Hindered(Hindrance),
}

struct Executed {
    suspicion: Suspicion,
    groups_completed: u64,
    /// Why any others were not.
    rest: Omission,
}

impl Watcher for Sanitizer<'_> {
    fn build_begins(&mut self, recipe: &Rc<Recipe>, device: &Rc<Answers>) {
        // Most programs hold none of the kernels that the user has named.
        let is_likely_needed = self.options.kernels.is_empty();
        if let Some(program) = self.programs.identify(recipe, device)
            && is_likely_needed
        {
            self.programs.compile_ahead(program);
        }
    }

    fn build_ends(&mut self, recipe: &Rc<Recipe>, device: &Rc<Answers>) {
        self.programs.keep_headers(recipe, device);
    }

    fn wants(&mut self, launch: &CapturedLaunch) -> bool {
        let Some(admitted) = self.admit(launch) else {
            return false;
        };
        self.wanted.insert(launch.id, admitted);
        true
    }

    fn examine(&mut self, launch: &CapturedLaunch, storages: Vec<Storage>) -> Vec<ByteRanges> {
        let (Some(key), Some(&Progress::Admitted(sample))) =
            (self.key_of(launch), self.wanted.get(&launch.id))
        else {
            return self.may_write(launch);
        };
        // A fault of clscope's own costs one kernel, and not the run.
        let execute = AssertUnwindSafe(|| self.execute(launch, &key, storages, sample));
        let result = catch_unwind(execute).unwrap_or_else(|panic| Err(own_failure(&*panic)));
        let (progress, written) = match result {
            Ok((executed, written)) => (Progress::Executed(executed), written),
            Err(hindrance) => {
                if hindrance.is_lasting() {
                    self.kernels.entry(key).or_default().lasting_hindrance =
                        Some(hindrance.clone());
                }
                (Progress::Hindered(hindrance), None)
            }
        };
        self.wanted.insert(launch.id, progress);
        written.unwrap_or_else(|| self.may_write(launch))
    }

    fn may_write(&mut self, launch: &CapturedLaunch) -> Vec<ByteRanges> {
        arguments::writable(launch, self.signature_of(launch))
    }

    fn settle(&mut self, launch: &CapturedLaunch, fate: Fate) {
        let progress = self.wanted.remove(&launch.id);
        if fate == Fate::NeverRan {
            self.coverage.launches_never_run += 1;
            return self.dismiss(launch, progress);
        }
        self.first_launches.note(launch);
        let (groups_checked, rest) = self.conclude(launch, fate, progress);
        let groups = arguments::count_groups(launch, self.signature_of(launch));
        let name = launch.kernel.as_deref().unwrap_or(UNKNOWN_KERNEL);
        self.coverage.add(name, groups, groups_checked, rest);
    }
}

impl<'a> Sanitizer<'a> {
    pub fn new(clang: Clang, options: &'a Options, tell: &'a dyn Fn(News)) -> Sanitizer<'a> {
        Sanitizer {
            options,
            programs: Programs::new(clang),
            kernels: HashMap::new(),
            first_launches: FirstLaunches::default(),
            wanted: HashMap::new(),
            interruption: OnceCell::new(),
            faults: Faults::new(options, tell),
            hindrances: Hindrances::default(),
            coverage: Coverage::default(),
        }
    }

    pub fn finish(self) -> (Vec<Checked>, Vec<Hindered>, Coverage) {
        let hindered = self.hindrances.into_list();
        (self.faults.finish(), hindered, self.coverage)
    }

    /// Absent for a kernel that has no source.
    fn key_of(&mut self, launch: &CapturedLaunch) -> Option<KernelKey> {
        let program = self.programs.identify(&launch.recipe, &launch.device)?;
        Some((program, launch.kernel.clone()?))
    }

    fn kernel_of(&mut self, launch: &CapturedLaunch) -> Option<&mut Kernel> {
        let key = self.key_of(launch)?;
        Some(self.kernels.entry(key).or_default())
    }

    fn signature_of(&mut self, launch: &CapturedLaunch) -> Option<&Signature> {
        self.kernel_of(launch)?.signature.as_ref()
    }

    fn is_chosen(&self, launch: &CapturedLaunch) -> bool {
        let name = launch.kernel.as_deref();
        name.is_none_or(|name| self.options.chooses(name))
    }

    /// Absent if the launch is not to be executed.
    fn admit(&mut self, launch: &CapturedLaunch) -> Option<Progress> {
        let (options, is_chosen) = (self.options, self.is_chosen(launch));
        let kernel = self.kernel_of(launch)?;
        if !is_chosen || kernel.lasting_hindrance.is_some() {
            return None;
        }
        if options.executes_all {
            return Some(Progress::Admitted(None));
        }
        let sample = kernel.schedule.admit(arguments::likeness(launch))?;
        Some(Progress::Admitted(Some(sample)))
    }

    /// Also gives the bytes that the launch writes, if they are known exactly.
    fn execute(
        &mut self,
        captured: &CapturedLaunch,
        key: &KernelKey,
        storages: Vec<Storage>,
        sample: Option<Sample>,
    ) -> Result<(Executed, Option<Vec<ByteRanges>>), Hindrance> {
        let failed = |error: anyhow::Error| Hindrance::OwnFailure(format!("{error:#}").into());
        let (program, name) = key;
        let examiner = self.programs.examiner(*program)?;
        let kernel = self.kernels.entry(key.clone()).or_default();
        if kernel.signature.is_none() {
            kernel.signature = examiner.compiled().signature(name);
        }
        let signature = kernel.signature.as_ref().ok_or(Hindrance::NoSuchKernel)?;
        let mut launch = arguments::to_launch(captured, name, signature, storages)
            .map_err(|error| Hindrance::DoesNotFit(format!("{error:#}").into()))?;
        let unknown = self
            .first_launches
            .unknown_variable(captured, name, examiner);
        if let Some(variable) = unknown.map_err(failed)? {
            return Err(Hindrance::UnknownVariable(variable.into()));
        }

        let mut budget = self.options.budget;
        if let Some(sample) = sample {
            budget.steps = sample.share.steps;
        }
        let recorder = self.faults.record(&mut launch);
        let interruption = self.interruption.get_or_init(Interruption::listen);
        let groups = interruption.cut_short(groups::order(&launch.grid, sample));
        let groups = groups.inspect(|group| {
            if let Some(recorder) = &recorder {
                recorder.note_group(*group);
            }
        });
        let examined = examiner.examine(&launch, groups, budget).map_err(failed)?;
        kernel.schedule.charge(budget.steps, examined.steps);
        if examined.stop == Some(Obstacle::OutOfSteps) {
            self.faults.warn_of_endless(name);
        }

        let compiled = examiner.compiled();
        let executed = Executed {
            suspicion: (self.faults).suspect(examined.found, recorder, compiled, &launch),
            groups_completed: examined.groups_completed,
            rest: match examined.stop {
                Some(_) => Omission::NotExecutable,
                None => Omission::LeftOut,
            },
        };
        Ok((executed, examined.written))
    }

    /// For a launch that has run: how many of its groups were checked, and why no more.
    fn conclude(
        &mut self,
        launch: &CapturedLaunch,
        fate: Fate,
        progress: Option<Progress>,
    ) -> (u64, Omission) {
        if !self.is_chosen(launch) {
            return (0, Omission::NotChosen);
        }
        let hindrance = match (progress, fate) {
            (Some(Progress::Executed(executed)), Fate::Examined) => {
                self.faults.confirm(executed.suspicion);
                return (executed.groups_completed, executed.rest);
            }
            (Some(Progress::Hindered(hindrance)), _) => Some(hindrance),
            (progress, Fate::Hindered(obstacle)) => {
                self.dismiss(launch, progress);
                Some(Hindrance::NotCaptured(obstacle))
            }
            _ => (self.kernel_of(launch)).and_then(|kernel| kernel.lasting_hindrance.clone()),
        };
        let Some(hindrance) = hindrance else {
            return (0, Omission::LeftOut);
        };
        self.hindrances.add(launch.kernel.clone(), hindrance);
        (0, Omission::NotExecutable)
    }

    /// Drops whatever was found in the launch.
    fn dismiss(&mut self, launch: &CapturedLaunch, progress: Option<Progress>) {
        let Some(Progress::Executed(executed)) = progress else {
            return;
        };
        executed.suspicion.dismiss();
        if let Some((program, _)) = self.key_of(launch)
            && let Ok(examiner) = self.programs.examiner(program)
        {
            examiner.forget_wording();
        }
    }
}

fn own_failure(panic: &(dyn Any + Send)) -> Hindrance {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied());
    Hindrance::OwnFailure(message.unwrap_or("it panicked").into())
}
