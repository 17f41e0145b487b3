//! Reports work that was cut short, or else notes a GPU on which long kernels would be.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "gpu-watchdog",
        summary: "A watchdog ends long kernels.",
        details: "On a GPU that drives a display, kernels that run for seconds are stopped, and \
            the program gets CL_OUT_OF_RESOURCES. That is normal, and clscope never provokes it. \
            Resets in the kernel's log show that it has happened.",
    },
    explains: &[&["kernel-run-failed"]],
    check: Check::One(check),
};

const OUT_OF_RESOURCES: i32 = -5;

fn check(case: &Case) -> Option<Finding> {
    let finding = cut_short(case).or_else(|| watched_gpu(case))?;
    Some(
        finding.advise(
            "If long kernels fail, make them shorter, or use a GPU that drives no display.",
        ),
    )
}

fn cut_short(case: &Case) -> Option<Finding> {
    let mut failures = case.failures_in(&[TestPhase::Wait]);
    failures.retain(|failure| failure.code == OUT_OF_RESOURCES);
    let mut evidence: Vec<String> = failures.iter().map(Failure::describe).collect();
    evidence.extend(quoted(&case.logged(Symptom::GpuReset)));
    if evidence.is_empty() {
        return None;
    }
    let message = "the GPU's work was cut short, as by a watchdog or a reset";
    Some(Finding::new(Warning, message).saw_all(first_few(evidence)))
}

fn watched_gpu(case: &Case) -> Option<Finding> {
    let query = CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV;
    let device = case
        .report
        .devices()
        .find(|device| device.answers.flag(query) == Some(true))?;
    let message = format!(
        "a watchdog ends long kernels on {}, as is normal with a display",
        device.label()
    );
    Some(Finding::new(Note, message).saw(format!("{} is true", query.name)))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn waiting_for_the_test_kernel_fails() {
        let scene = Scene::paste().platform(CUDA, [gpu().failing_in(Function::clFinish, -5)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[gpu-watchdog]: the GPU's work was cut short, as by a watchdog or a reset
          seen    0:0 Card: clFinish returned CL_OUT_OF_RESOURCES (-5)
          fix     If long kernels fail, make them shorter, or use a GPU that drives no display.
        ");
    }

    #[test]
    fn a_paste_holds_the_kernels_message() {
        let paste = "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout\nPlatform #0: \
            Acme\n `-- Device #0: Card\n";
        let scene = Scene::paste()
            .with_report(|report| *report = crate::read::report(paste.as_bytes()).unwrap());
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[gpu-watchdog]: the GPU's work was cut short, as by a watchdog or a reset
          seen    logged: [drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout
          fix     If long kernels fail, make them shorter, or use a GPU that drives no display.
        ");
    }

    #[test]
    fn running_out_of_resources_before_the_launch_is_no_watchdog() {
        let scene = Scene::paste().platform(CUDA, [gpu().failing_in(Function::clCreateBuffer, -5)]);
        scene.assert_silent(&RULE);
    }
}
