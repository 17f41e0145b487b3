use super::Fault;
use crate::finding::{About, Severity};
use crate::kernel::analyse::state::State;
use crate::kernel::ir::Module;

pub const ABOUT: About = About {
    id: "divergent-barrier",
    summary: "Only some work-items of a group reach a barrier.",
    details: "All must reach the same barrier the same number of times, or the kernel hangs or computes garbage. It happens \
        under a branch, an early return or a loop bound that depends on a local or global id, or on data read by one. \
        Conditions on arguments and group ids are the same for the whole group.",
};

pub fn judge(state: &State, module: &Module) -> Option<Fault> {
    let divider = state.guards.iter().rfind(|guard| guard.taint.varies)?;
    let label = match &state.active {
        Some(active) => format!(
            "reached by {} of the {} work-items",
            active.iter().filter(|is_here| **is_here).count(),
            active.len()
        ),
        None => "some work-items may wait here for others that never come".into(),
    };
    let mut fault = Fault::new(
        &ABOUT,
        Severity::Error,
        "not every work-item of a group reaches this barrier".into(),
        label,
    );
    fault.related.extend(
        module
            .debug
            .location(divider.node)
            .map(|place| (place, "work-items part here".into())),
    );
    Some(fault.advise("let every work-item reach the barrier, and put the condition around the work before and after it"))
}
