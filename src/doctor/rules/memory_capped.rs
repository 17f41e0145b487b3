//! Notes a GPU under one of AMD's old 32-bit drivers, and variables that lower AMD's memory limits.

use super::prelude::*;
use crate::text::units;

pub const RULE: Rule = Rule {
    about: About {
        id: "memory-capped",
        summary: "A GPU may show less memory than its box says.",
        details: "Memory is reported for each GPU, so a dual-GPU card's advertised size is two \
            separate halves. Catalyst-era AMD drivers also exposed only part of it, and \
            GPU_MAX_HEAP_SIZE and GPU_SINGLE_ALLOC_PERCENT lower it on purpose, as \
            GPU_MAX_ALLOC_PERCENT does in drivers before ROCm.",
    },
    explains: &[],
    check: Check::One(check),
};

// Each holds a percentage.
const HEAP_SIZE: &str = "GPU_MAX_HEAP_SIZE";
const ALLOCATION_BEFORE_ROCM: &str = "GPU_MAX_ALLOC_PERCENT";
const ALLOCATION: &str = "GPU_SINGLE_ALLOC_PERCENT";

fn check(case: &Case) -> Option<Finding> {
    let mut evidence = Vec::new();
    let mut cure = Setting::default();
    for device in case.report.devices().filter(is_under_32_bit_driver) {
        if let Some(memory) = device.answers.number(CL_DEVICE_GLOBAL_MEM_SIZE) {
            let memory = units::bytes(memory);
            evidence.push(format!(
                "{} shows {memory} through a 32-bit AMD driver",
                device.label()
            ));
            cure = cure
                .set(HEAP_SIZE, "100")
                .set(ALLOCATION_BEFORE_ROCM, "100");
        }
    }
    let has_old_driver = !evidence.is_empty();
    for variable in variables_that_are_read(case) {
        if let Some(value) = case.variable(variable)
            && let Ok(percent @ 0..100) = value.parse::<u32>()
        {
            evidence.push(format!("{variable}={percent}"));
            cure = cure.set(variable, "100");
        }
    }
    if evidence.is_empty() {
        return None;
    }
    let mut finding = Finding::new(Note, "the driver may expose only part of the GPU's memory")
        .saw_all(first_few(evidence));
    if has_old_driver {
        finding = finding.means(
            "Memory is per GPU, not per card: a dual-GPU card has two separate halves, and \
             should show as two devices.",
        );
    }
    finding = finding
        .advise("These are reported to lift the cap:")
        .fix_all(advice::assignments(case, &cure));
    if case.host().is_none() {
        finding = finding.advise("On Windows, set them among the environment variables.");
    }
    Some(finding)
}

/// Only AMD's drivers read any.
fn variables_that_are_read(case: &Case) -> Vec<&'static str> {
    if !case.is_registered(Family::Amd) {
        return Vec::new();
    }
    let is_rocm = case.report.devices().any(|device| {
        let version = device.answers.text(CL_DRIVER_VERSION);
        version.is_some_and(|version| version.contains("(HSA"))
    });
    if is_rocm {
        vec![HEAP_SIZE, ALLOCATION]
    } else {
        vec![HEAP_SIZE, ALLOCATION_BEFORE_ROCM, ALLOCATION]
    }
}

fn is_under_32_bit_driver(device: &NumberedDevice) -> bool {
    device.answers.is_gpu()
        && Family::of_platform(device.platform) == Family::Amd
        && device.answers.number(CL_DEVICE_ADDRESS_BITS) == Some(32)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn an_old_driver_and_a_lowered_limit() {
        let device = gpu()
            .with(CL_DEVICE_ADDRESS_BITS, 32u64)
            .with(CL_DEVICE_GLOBAL_MEM_SIZE, 1u64 << 30);
        let scene = Scene::linux()
            .platform(ROCM, [device])
            .variable("GPU_MAX_HEAP_SIZE", "50");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[memory-capped]: the driver may expose only part of the GPU's memory
          seen    0:0 Card shows 1 GiB through a 32-bit AMD driver
                  GPU_MAX_HEAP_SIZE=50
          means   Memory is per GPU, not per card: a dual-GPU card has two separate halves, and should show
                  as two devices.
          fix     These are reported to lift the cap:
                    $ export GPU_MAX_ALLOC_PERCENT=100
                    $ export GPU_MAX_HEAP_SIZE=100
        ");
    }

    #[test]
    fn a_limit_of_100_percent_caps_nothing() {
        let scene = Scene::linux()
            .platform(ROCM, [gpu()])
            .variable("GPU_MAX_HEAP_SIZE", "100");
        scene.assert_silent(&RULE);
    }

    #[test]
    fn the_fix_lifts_the_very_limit_that_is_set() {
        let device = gpu().with(CL_DRIVER_VERSION, "3602.0 (HSA1.1,LC)");
        let rocm = || Scene::linux().platform(ROCM, [device.clone()]);
        let fixes = rocm()
            .variable("GPU_SINGLE_ALLOC_PERCENT", "50")
            .fixes_of(&RULE);
        assert!(fixes.ends_with(":\n$ export GPU_SINGLE_ALLOC_PERCENT=100"));
        rocm()
            .variable("GPU_MAX_ALLOC_PERCENT", "50")
            .assert_silent(&RULE);
    }

    #[test]
    fn other_drivers_do_not_read_these() {
        let scene = Scene::linux()
            .platform(POCL, [gpu()])
            .variable("GPU_SINGLE_ALLOC_PERCENT", "50");
        scene.assert_silent(&RULE);
    }
}
