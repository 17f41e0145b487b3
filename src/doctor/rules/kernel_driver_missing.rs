//! Looks at which kernel module, if any, runs each GPU that OpenCL lacks.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "kernel-driver-missing",
        summary: "A GPU has no kernel driver, or not the one that its OpenCL runtime needs.",
        details: "NVIDIA's runtime needs the nvidia module, not nouveau, and ROCm needs amdgpu, \
            not radeon. Suspect a module that was not rebuilt for a new kernel, Secure Boot, \
            nomodeset, or a card reserved for a virtual machine.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::Many(check),
};

fn check(case: &Case) -> Vec<Finding> {
    if case.linux().is_none() {
        return Vec::new();
    }
    let gpus = case.unserved_gpus();
    gpus.iter().filter_map(|gpu| judge(case, gpu)).collect()
}

fn judge(case: &Case, gpu: &Gpu) -> Option<Finding> {
    let module = gpu.kernel_driver.as_deref();
    let state = match module {
        None => "has no kernel driver",
        Some(_) if gpu.is_reserved_for_guest() => "is reserved for a virtual machine by vfio-pci",
        Some("nouveau") => "runs on nouveau, and NVIDIA's OpenCL needs the nvidia module",
        Some("radeon") if case.is_registered(Family::Amd) => {
            "runs on radeon, and ROCm needs amdgpu"
        }
        Some(_) => return None,
    };
    // Somebody reserved it on purpose.
    let severity = if !gpu.is_reserved_for_guest() {
        case.severity_of_lost_gpu()
    } else if case.shows_a_gpu() {
        Note
    } else {
        Warning
    };
    let wanted = match gpu.vendor {
        NVIDIA => "nvidia",
        AMD => "amdgpu",
        _ => "i915",
    };
    let vendor = gpu.vendor;
    let message = format!("the {} GPU at {} {state}", vendor_name(vendor), gpu.address);
    let finding = Finding::new(severity, message)
        .concerning(Subject::Gpus { vendor })
        .saw(format!(
            "{}: kernel driver {}",
            gpu.label(),
            module.unwrap_or("none")
        ))
        .advise(format!(
            "Install or rebuild the {wanted} module for the running kernel, then restart. To see \
             why it does not load:"
        ))
        .command(format!("sudo modprobe {wanted}; sudo dmesg | tail"));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn nouveau_runs_the_card() {
        let scene = Scene::linux().gpu_on_bus(NVIDIA, 0x2204, "nouveau");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[kernel-driver-missing]: the NVIDIA GPU at 0000:01:00.0 runs on nouveau, and NVIDIA's OpenCL needs the nvidia module
          seen    0000:01:00.0 [10de:2204]: kernel driver nouveau
          fix     Install or rebuild the nvidia module for the running kernel, then restart. To see why it
                  does not load:
                    $ sudo modprobe nvidia; sudo dmesg | tail
        ");
    }

    #[test]
    fn mesa_works_with_radeon() {
        let scene = Scene::linux()
            .gpu_on_bus(AMD, 0x6798, "radeon")
            .registration("libMesaOpenCL.so.1");
        scene.assert_silent(&RULE);
    }
}
