//! The rules, which turn what an engine saw into diagnostics. Each is one file, with its `explain`
//! text, a fault and a near miss. `tests/kernels` holds many more cases of both, and
//! `tests/launches` those that only a launch shows.

mod data_race;
mod divergent_barrier;
mod launch_wording;
#[cfg(test)]
mod launches_test;
mod local_memory_limit;
mod misaligned_access;
pub(super) mod missing_fp64;
pub(super) mod not_checked;
mod object_wording;
mod out_of_bounds;
mod scene;
#[cfg(test)]
pub(super) mod testing;
mod uninitialized_read;
mod wording;
mod work_group_limit;

use std::collections::BTreeSet;

use not_checked::Gaps;
use scene::Scene;

use super::code::CodeCache;
use super::diagnostic::Diagnostic;
use super::event::{Event, LaunchEvent, Observer, Occasion, Position};
use super::ir::debug::Node;
use super::ir::{FunctionId, Module};
use super::sources::Sources;
use crate::finding::About;
use crate::report::{Answers, Report};

/// What `explain` and SARIF list.
pub const ALL: [&About; 9] = [
    &misaligned_access::ABOUT,
    &out_of_bounds::ABOUT,
    &divergent_barrier::ABOUT,
    &data_race::ABOUT,
    &uninitialized_read::ABOUT,
    &local_memory_limit::ABOUT,
    &work_group_limit::ABOUT,
    &missing_fp64::ABOUT,
    &not_checked::ABOUT,
];

/// A rule that holds a kernel to a device.
struct TargetRule {
    id: &'static str,
    /// Whether a report says what the rule must know of a device.
    can_judge: fn(&Answers) -> bool,
}

const TARGET_RULES: [TargetRule; 3] = [
    TargetRule {
        id: local_memory_limit::ABOUT.id,
        can_judge: local_memory_limit::can_judge,
    },
    TargetRule {
        id: work_group_limit::ABOUT.id,
        can_judge: work_group_limit::can_judge,
    },
    TargetRule {
        id: missing_fp64::ABOUT.id,
        can_judge: missing_fp64::can_judge,
    },
];

/// Applies the rules to the kernels of one module.
pub(super) struct Judge<'j, 'a> {
    module: &'j Module<'a>,
    sources: &'j mut Sources,
    diagnostics: Vec<Diagnostic>,
    /// The instructions that have been reported, each with the rule's id.
    reported: BTreeSet<(Node, &'static str)>,
    gaps: Gaps,
}

impl<'j, 'a> Judge<'j, 'a> {
    pub fn new(module: &'j Module<'a>, sources: &'j mut Sources) -> Judge<'j, 'a> {
        Judge {
            module,
            sources,
            diagnostics: Vec::new(),
            reported: BTreeSet::new(),
            gaps: Gaps::default(),
        }
    }

    /// Applies the rules that compare a kernel's declarations with the target's limits.
    pub fn hold_to_limits(
        &mut self,
        kernel: FunctionId,
        code: &mut CodeCache<'a>,
        target: &Report,
    ) {
        let verdicts = [
            local_memory_limit::judge(self.module, kernel, target, code, &mut self.gaps),
            work_group_limit::judge(self.module, kernel, target),
        ];
        self.diagnostics.extend(verdicts.into_iter().flatten());
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        self.diagnostics.extend(self.gaps.into_notes(self.module));
        self.diagnostics
    }

    /// A rule reports an instruction once, with the first call chain that shows the fault.
    fn apply(
        &mut self,
        about: &About,
        position: Position,
        rule: impl FnOnce(&mut Scene) -> Option<Diagnostic>,
    ) {
        let key = (position.node, about.id);
        if self.reported.contains(&key) {
            return;
        }
        let mut scene = Scene::new(self.module, self.sources, position, None);
        if let Some(diagnostic) = rule(&mut scene) {
            self.reported.insert(key);
            self.diagnostics.push(diagnostic);
        }
    }
}

impl Observer for Judge<'_, '_> {
    fn observe(&mut self, event: Event, position: Position) {
        match event {
            Event::Access(access) => {
                self.apply(&out_of_bounds::ABOUT, position, |scene| {
                    out_of_bounds::judge(&access, scene)
                });
                self.apply(&misaligned_access::ABOUT, position, |scene| {
                    misaligned_access::judge(&access, scene)
                });
            }
            Event::Barrier(barrier) => {
                self.apply(&divergent_barrier::ABOUT, position, |scene| {
                    divergent_barrier::judge(&barrier, scene)
                });
            }
            Event::NotFollowed(gap) => {
                // A kernel that cannot be read is never entered.
                let is_meant = |id: &FunctionId| self.module.functions[*id].node() == position.node;
                let entered = position.stack.first().map(|kernel| kernel.function);
                let kernel = entered.or_else(|| self.module.kernels().into_iter().find(is_meant));
                self.gaps.add(&gap, position.node, kernel);
            }
        }
    }
}

/// Applies the rules to one event of a launch. The same fault may be met again, so the diagnostic
/// says what makes others its kin.
pub(super) fn judge_in_launch(
    event: &LaunchEvent,
    position: Position,
    occasion: &Occasion,
    module: &Module,
    sources: &mut Sources,
) -> Option<Diagnostic> {
    let scene = &mut Scene::new(module, sources, position, Some(occasion));
    let diagnostic = match event {
        LaunchEvent::General(Event::Access(access)) => out_of_bounds::judge(access, scene)
            .or_else(|| misaligned_access::judge(access, scene))?,
        LaunchEvent::General(Event::Barrier(barrier)) => divergent_barrier::judge(barrier, scene)?,
        LaunchEvent::General(Event::NotFollowed(gap)) => {
            return Some(not_checked::judge(gap, scene));
        }
        LaunchEvent::StrayAccess(access) => out_of_bounds::judge_stray(access, scene),
        LaunchEvent::StrayPixel(pixel) => out_of_bounds::judge_pixel(pixel, occasion, scene),
        LaunchEvent::Conflict(conflict) => data_race::judge(conflict, occasion, scene),
        LaunchEvent::UnsetUse(usage) => uninitialized_read::judge(usage, occasion, scene),
        LaunchEvent::Disagreement { function, argument } => {
            divergent_barrier::judge_disagreement(function, *argument, scene)
        }
    };
    Some(launch_wording::with_local_size(diagnostic, occasion))
}

/// A sentence for each rule that cannot be applied to the target, or for all if there is none.
pub fn skipped(target: Option<&Report>) -> Vec<String> {
    let Some(target) = target else {
        let [first, second, last] = TARGET_RULES.map(|rule| rule.id);
        return vec![format!(
            "{first}, {second} and {last} were skipped: they need --target"
        )];
    };
    let mut sentences = Vec::new();
    for TargetRule { id, can_judge } in TARGET_RULES {
        if let Some(device) = target.devices().find(|device| !can_judge(&device.answers)) {
            let device = device.label();
            sentences.push(format!(
                "{id} was skipped for {device}: the target does not say"
            ));
        }
    }
    sentences
}
