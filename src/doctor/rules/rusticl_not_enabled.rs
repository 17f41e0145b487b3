//! Works out which of Mesa's drivers an empty rusticl should be told to use, and has that tried.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "rusticl-not-enabled",
        summary: "Mesa's rusticl shows no device until it is told which drivers to use.",
        details: "RUSTICL_ENABLE takes driver names: radeonsi for AMD, iris for Intel, llvmpipe \
            for the CPU. The value 1 is not valid. It is not needed where another platform \
            serves the GPU. A service does not inherit it from a shell.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::OneWithTrials(check),
};

const VARIABLE: &str = "RUSTICL_ENABLE";
/// Mesa's driver for each vendor's GPUs.
const GPU_DRIVERS: [(u16, &str); 2] = [(AMD, "radeonsi"), (INTEL, "iris")];
const CPU_DRIVER: &str = "llvmpipe";

/// Why rusticl should have a device.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// A GPU on the bus is not in OpenCL.
    UnservedGpu,
    /// Nothing else gives a device.
    LastHope,
    /// It would only add one.
    Optional,
}

fn check(case: &Case, trials: &mut Trials) -> Option<Finding> {
    if !case.has_empty_platform(Family::Rusticl) {
        return None;
    }
    let need = need(case);
    let value = drivers_to_enable(case, need)?.join(",");
    let current = case.variable(VARIABLE);
    let cure = Setting::default().set(VARIABLE, &value);
    let effect = trials.effect(&cure);
    let verb = match effect {
        Effect::Helps => "is",
        Effect::NotTried if current != Some(&value) => "is probably",
        Effect::NotTried | Effect::DoesNotHelp => return None,
    };
    let severity = match need {
        Need::UnservedGpu if effect == Effect::Helps => Error,
        Need::UnservedGpu | Need::LastHope => Warning,
        Need::Optional => Note,
    };
    let message = format!("rusticl {verb} not enabled for any device");
    let mut finding = Finding::new(severity, message)
        .concerning_all(case.subjects_of(Family::Rusticl))
        .saw("the platform rusticl has no device");
    if let Some(current) = current {
        finding = finding.saw(format!("{VARIABLE}={current}"));
    } else if case.host().is_some() {
        finding = finding.saw(format!("{VARIABLE} is not set"));
    }
    let finding = finding
        .fix_all(advice::set_variables(trials, &cure))
        .advise(
            "To keep it, put that line without `export` into \
             ~/.config/environment.d/opencl.conf, or into the service's unit.",
        );
    Some(finding)
}

fn need(case: &Case) -> Need {
    if case.has_unserved_gpu_for(Family::Rusticl) {
        Need::UnservedGpu
    } else if case.has_no_device() && !case.is_bystander(Family::Rusticl) {
        Need::LastHope
    } else {
        Need::Optional
    }
}

/// `None` where nobody would miss rusticl's devices.
fn drivers_to_enable(case: &Case, need: Need) -> Option<Vec<&'static str>> {
    if case.host().is_none() {
        // A paste does not show the bus, so any GPU may be waiting.
        let is_cpu =
            |device: NumberedDevice| device.answers.number(CL_DEVICE_TYPE) == Some(names::CPU);
        if !case.report.devices().all(is_cpu) {
            return None;
        }
        return Some(GPU_DRIVERS.map(|(_, driver)| driver).into());
    }
    match need {
        Need::UnservedGpu => {
            let gpus = case.unserved_gpus();
            let wanted = GPU_DRIVERS
                .iter()
                .filter(|(vendor, _)| gpus.iter().any(|gpu| gpu.vendor == *vendor));
            Some(wanted.map(|(_, driver)| *driver).collect())
        }
        Need::LastHope => Some(vec![CPU_DRIVER]),
        // Somebody who set the variable wanted a device from it.
        Need::Optional if case.variable(VARIABLE).is_some() => Some(vec![CPU_DRIVER]),
        Need::Optional => None,
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn empty_rusticl() -> Scene {
        Scene::linux().working_driver("libRusticlOpenCL.so.1", "rusticl", [])
    }

    #[test]
    fn an_amd_gpu_waits() {
        let cure = Setting::default().set("RUSTICL_ENABLE", "radeonsi");
        let scene = empty_rusticl()
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
            .tried(cure, 1);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[rusticl-not-enabled]: rusticl is not enabled for any device
          seen    the platform rusticl has no device
                  RUSTICL_ENABLE is not set
          fix       $ export RUSTICL_ENABLE=radeonsi
                  checked: this gives 1 device
                  To keep it, put that line without `export` into ~/.config/environment.d/opencl.conf, or
                  into the service's unit.
        ");
    }

    #[test]
    fn a_paste_can_only_guess() {
        let scene = Scene::paste().platform("rusticl", []);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[rusticl-not-enabled]: rusticl is probably not enabled for any device
          seen    the platform rusticl has no device
          fix       $ export RUSTICL_ENABLE='radeonsi,iris'
                  To keep it, put that line without `export` into ~/.config/environment.d/opencl.conf, or
                  into the service's unit.
        ");
    }

    #[test]
    fn another_platform_serves_the_gpu() {
        let scene = empty_rusticl()
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
            .platform(ROCM, [gpu()]);
        scene.assert_silent(&RULE);
    }
}
