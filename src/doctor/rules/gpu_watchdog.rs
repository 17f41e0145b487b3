use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "gpu-watchdog",
        summary: "A watchdog ends long kernels.",
        details: "On a GPU that drives a display, kernels that run for seconds are stopped, and the program gets \
            CL_OUT_OF_RESOURCES. That is normal, and clscope never provokes it. Resets in the kernel's log show \
            that it has happened.",
    },
    explains: &["kernel-run-failed"],
    check: Check::One(check),
};

const OUT_OF_RESOURCES: i32 = -5;

fn check(case: &Case) -> Option<Finding> {
    let resets = case.logged(&["GPU HANG", "context reset", "amdgpu_job_timedout"]);
    let cut_short = case
        .failures(&["clFinish", "clEnqueueReadBuffer"])
        .into_iter()
        .filter(|failure| failure.code == OUT_OF_RESOURCES);
    let finding = match any(cut_short.map(|failure| failure.describe()).chain(resets)) {
        Some(evidence) => Finding::new(
            Warning,
            "the GPU's work was cut short, as by a watchdog or a reset",
        )
        .saw_all(at_most(evidence)),
        None => {
            let watched = case.report.devices().find(|placed| {
                placed.answers.flag("CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV") == Some(true)
            })?;
            Finding::new(
                Note,
                format!(
                    "a watchdog ends long kernels on {}, as is normal with a display",
                    watched.label()
                ),
            )
            .saw("CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV is true")
        }
    };
    Some(
        finding.advise(
            "If long kernels fail, make them shorter, or use a GPU that drives no display.",
        ),
    )
}
