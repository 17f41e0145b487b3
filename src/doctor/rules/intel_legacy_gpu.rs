//! Finds an Intel GPU that OpenCL lacks and that is, by its PCI id, too old for the installed
//! runtime.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "intel-legacy-gpu",
        summary: "Intel's current runtime has dropped this GPU.",
        details: "From release 24.35 on, Broadwell to Comet Lake, and Apollo, Gemini, Ice and \
            Elkhart Lake, are served by a separate legacy package. Haswell and Ivy Bridge never \
            were supported by it.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::One(check),
};

/// The high bytes of the PCI ids of generations 8 to 11.
const LEGACY: [u16; 12] = [
    0x16, 0x19, 0x22, 0x31, 0x3e, 0x45, 0x4e, 0x59, 0x5a, 0x87, 0x8a, 0x9b,
];
/// The same for the generations before those.
const ANCIENT: [u16; 5] = [0x01, 0x04, 0x0a, 0x0d, 0x0f];

fn check(case: &Case) -> Option<Finding> {
    let gpus = case.unserved_gpus();
    let gpu = gpus
        .iter()
        .find(|gpu| is_among(gpu, &LEGACY) || is_among(gpu, &ANCIENT))?;
    let drivers = case.drivers();
    let has_legacy_runtime = drivers.iter().any(|driver| driver.name.contains("legacy1"));
    if has_legacy_runtime || !case.can_reach_gpus() {
        return None;
    }
    let runtime = drivers
        .iter()
        .find(|driver| file_name(driver.name) == "libigdrcl.so" && driver.load_error().is_none())?;
    let severity = if case.were_drivers_run {
        case.severity_of_lost_gpu()
    } else {
        Note
    };
    let message = "Intel's current runtime probably does not support this GPU";
    let finding = Finding::new(severity, message)
        .concerning(Subject::Gpus { vendor: INTEL })
        .saw(format!(
            "{} is of generation 11 or older, and {} is the driver",
            gpu.label(),
            runtime.name
        ));
    Some(if is_among(gpu, &ANCIENT) {
        finding
            .means("Only the abandoned Beignet ever ran it.")
            .fix_all(packages::install(case, Package::Driver(Family::Pocl)))
    } else {
        finding
            .means("Releases from 24.35 on leave it out.")
            .advise(
                "Install Intel's intel-opencl-icd-legacy1, or use Mesa's rusticl with \
                 RUSTICL_ENABLE=iris.",
            )
    })
}

fn is_among(gpu: &Gpu, high_bytes: &[u16]) -> bool {
    gpu.vendor == INTEL && high_bytes.contains(&(gpu.device >> 8))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn unserved(pci_id: u16) -> Scene {
        Scene::linux()
            .gpu_on_bus(INTEL, pci_id, "i915")
            .driver("libigdrcl.so", DriverOutcome::NoPlatform)
    }

    #[test]
    fn coffee_lake() {
        let scene = unserved(0x3e9b);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[intel-legacy-gpu]: Intel's current runtime probably does not support this GPU
          seen    0000:01:00.0 [8086:3e9b] is of generation 11 or older, and libigdrcl.so is the driver
          means   Releases from 24.35 on leave it out.
          fix     Install Intel's intel-opencl-icd-legacy1, or use Mesa's rusticl with RUSTICL_ENABLE=iris.
        ");
    }

    #[test]
    fn tiger_lake_is_current() {
        let scene = unserved(0x9a49);
        scene.assert_silent(&RULE);
    }
}
