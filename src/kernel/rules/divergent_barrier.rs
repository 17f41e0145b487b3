//! A barrier, or another call that needs a whole group, that only some work-items reach.

use super::scene::Scene;
use crate::finding::{About, Severity};
use crate::kernel::diagnostic::{Diagnostic, Mark};
use crate::kernel::event::{Attendance, Barrier, Group, Headcount};

pub const ABOUT: About = About {
    id: "divergent-barrier",
    summary: "Only some work-items of a group reach a barrier.",
    details: "All must reach the same barrier the same number of times, or the kernel hangs or \
        computes garbage. It happens under a branch, an early return or a loop bound that depends \
        on a local or global id, or on data read by one. Conditions on arguments and group ids \
        are the same for the whole group. The same holds for the work_group_ functions, the \
        asynchronous copies and wait_group_events, and within a sub-group for its barrier, votes, \
        broadcast, reductions and scans. In a launch it is reported where a group really parts, \
        and also where all come to a copy or a broadcast with different arguments.",
};

pub fn judge(barrier: &Barrier, scene: &Scene) -> Option<Diagnostic> {
    let Attendance::Split {
        parted_at,
        headcount,
        ends_loop,
    } = &barrier.attendance
    else {
        return None;
    };
    let label = match headcount {
        Some(Headcount { present, group }) => {
            format!("reached by {present} of the {group} work-items")
        }
        None => "some work-items may wait here for others that never come".into(),
    };
    let group = match barrier.group {
        Group::WorkGroup => "group",
        Group::SubGroup => "sub-group",
    };
    let call = if barrier.function.ends_with("barrier") {
        "barrier".to_owned()
    } else {
        format!("call of `{}`", barrier.function.trim_start_matches('_'))
    };
    let message = format!("not every work-item of a {group} reaches this {call}");
    let (remedy, the_call) = match ends_loop {
        true => (
            "make the same number of trips".into(),
            format!("the {call}"),
        ),
        false => (format!("reach the {call}"), "it".into()),
    };
    let branch = scene.module.debug.location(*parted_at);
    let mut diagnostic = scene
        .diagnostic(&ABOUT, Severity::Error, message)
        .label(label)
        .remark(branch.clone(), "work-items part here")
        .note(scene.circumstances())
        .advise(format!(
            "let every work-item {remedy}, and put the condition around the work before and after \
             {the_call}"
        ));
    // The calls that one branch keeps from some work-items are one fault.
    let marks = branch.map(|branch| Mark::of_lines([branch]));
    diagnostic.kinship.marks.extend(marks);
    let line = scene.location().line;
    let aside = format!("some also miss the {call} on line {line}");
    Some(match headcount {
        Some(_) => diagnostic.in_short(line.to_string(), aside),
        None => diagnostic.left_open(),
    })
}

pub fn judge_disagreement(function: &str, argument: usize, scene: &Scene) -> Diagnostic {
    let message = format!("the work-items of a group give `{function}` different arguments");
    scene
        .diagnostic(&ABOUT, Severity::Error, message)
        .label(format!(
            "they differ in its argument number {}",
            argument + 1
        ))
        .note(scene.circumstances())
        .advise(
            "the group makes this call as one, so compute its arguments from the group's id, and \
             not from a local or global id",
        )
}

#[cfg(test)]
mod tests {
    use crate::kernel::rules::testing::printed;

    fn barrier_after_return_if(condition: &str) -> String {
        let source = format!(
            "__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(void) {{\n    \
                if ({condition}) return;\n    \
                barrier(CLK_LOCAL_MEM_FENCE);\n\
            }}"
        );
        printed(&source, None)
    }

    #[test]
    fn some_work_items_return_before_the_barrier() {
        insta::assert_snapshot!(barrier_after_return_if("get_local_id(0) >= 48"), @r"
        error[divergent-barrier]: not every work-item of a group reaches this barrier
         --> k.cl:3:5
          |
        2 |     if (get_local_id(0) >= 48) return;
          |     ---------------------------------- work-items part here
        3 |     barrier(CLK_LOCAL_MEM_FENCE);
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ reached by 48 of the 64 work-items
          |
          = help: let every work-item reach the barrier, and put the condition around the work before and after it
        ");
    }

    #[test]
    fn another_call_that_needs_the_group_is_named() {
        let source = "__kernel void k(void) {
            event_t copied;
            if (get_local_id(0) == 0) wait_group_events(1, &copied);
        }";
        let message = "not every work-item of a group reaches this call of `wait_group_events`";
        assert!(printed(source, None).contains(message));
    }

    #[test]
    fn whole_groups_may_return() {
        assert_eq!(barrier_after_return_if("get_group_id(0) >= 48"), "");
    }
}
