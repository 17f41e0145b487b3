use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "runtime-kernel-mismatch",
        summary: "A GPU runtime is too old or too new for the kernel.",
        details: "Intel's runtime up to release 24.05 finds no GPU on Linux 6.8 and later, which two debug variables \
            work around. ROCm says \"Incompatible kernel and userspace\" when amdgpu is too old for it.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    if let Some(evidence) = any(case.logged(&["Incompatible kernel and userspace"])) {
        let finding =
            Finding::new(Warning, "ROCm does not match the kernel's amdgpu").saw_all(evidence);
        return Some(
            finding
                .advise("Update the kernel, or amdgpu-dkms, to what this ROCm release needs.")
                .about(Family::Amd.topics()),
        );
    }
    let may_be_intel = |found: &&Registered| {
        matches!(found.family(), Family::IntelGpu | Family::Other)
            && found.had(&DriverOutcome::NoPlatform)
    };
    let registered = case.registered();
    let driver = registered.iter().find(may_be_intel)?;
    let stopgap = Setting::default()
        .set("NEOReadDebugKeys", "1")
        .set("OverrideGpuAddressSpace", "48");
    case.helps(&stopgap)?.then(|| {
        Finding::new(Error, "Intel's runtime is too old for this kernel")
            .saw(format!(
                "{} gives no platform, and gives one with a 48-bit address space forced",
                driver.name
            ))
            .advise("Update Intel's compute runtime past release 24.05. Until then:")
            .fix_all(apply(case, &stopgap))
    })
}
