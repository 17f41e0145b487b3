use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "kernel-driver-missing",
        summary: "A GPU has no kernel driver, or not the one that its OpenCL runtime needs.",
        details: "NVIDIA's runtime needs the nvidia module, not nouveau, and ROCm needs amdgpu, not radeon. Suspect a \
            module that was not rebuilt for a new kernel, Secure Boot, nomodeset, or a card reserved for a \
            virtual machine.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let finding = |gpu: &Gpu| {
        let wanted = match gpu.vendor {
            NVIDIA => "nvidia",
            AMD => "amdgpu",
            _ => "i915",
        };
        let (severity, state) = match gpu.kernel_driver.as_deref() {
            None => (
                case.severity_of_lost_gpu(),
                "has no kernel driver".to_owned(),
            ),
            Some("vfio-pci") => (
                if case.has_gpu() { Note } else { Warning },
                "is reserved for a virtual machine by vfio-pci".into(),
            ),
            Some("nouveau") => (
                case.severity_of_lost_gpu(),
                "runs on nouveau, and NVIDIA's OpenCL needs the nvidia module".into(),
            ),
            Some("radeon") if case.is_registered(Family::Amd) => (
                case.severity_of_lost_gpu(),
                "runs on radeon, and ROCm needs amdgpu".into(),
            ),
            Some(_) => return None,
        };
        Some(
            Finding::new(severity, format!("the {} GPU at {} {state}", vendor_name(gpu.vendor), gpu.address))
                .saw(format!("{}: kernel driver {}", gpu.label(), gpu.kernel_driver.as_deref().unwrap_or("none")))
                .advise(format!("Install or rebuild the {wanted} module for the running kernel, then restart. To see why it does not load:"))
                .command(format!("sudo modprobe {wanted}; sudo dmesg | tail"))
                .about([vendor_name(gpu.vendor)]),
        )
    };
    case.unserved_gpus()
        .into_iter()
        .filter(|_| case.linux().is_some())
        .filter_map(finding)
        .collect()
}
