//! Finds an AMD GPU that ROCm passes over, by its PCI id or by the kernel's complaint.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "amd-gpu-unsupported",
        summary: "ROCm does not support this AMD GPU.",
        details: "ROCm 7 rejects cards before Vega, such as the RX 400 and 500 series, and \
            earlier releases need a variable and PCIe atomics for them. Its platform is then \
            empty. Mesa's rusticl runs these cards.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::One(check),
};

/// The PCI ids from Southern Islands to Polaris.
const BEFORE_VEGA: [std::ops::RangeInclusive<u16>; 6] = [
    0x6600..=0x666f,
    0x6780..=0x683f,
    0x6900..=0x694f,
    0x6980..=0x699f,
    0x6fdf..=0x6fdf,
    0x7300..=0x730f,
];

fn check(case: &Case) -> Option<Finding> {
    if !case.is_registered(Family::Amd) || !case.can_reach_gpus() {
        return None;
    }
    let complaints = case.logged(Symptom::PcieAtomicsRejected);
    // Catalyst and AMDGPU-PRO have ROCm's platform name, and did run these cards.
    if case.shown_gpus(AMD) > 0 && complaints.is_empty() {
        return None;
    }
    let old_gpus: Vec<_> = case
        .unserved_gpus()
        .into_iter()
        .filter(|gpu| is_before_vega(gpu))
        .collect();
    if old_gpus.is_empty() && complaints.is_empty() {
        return None;
    }
    let severity = if case.were_drivers_run {
        case.severity_of_lost_gpu()
    } else {
        Warning
    };
    let finding = Finding::new(severity, "AMD's runtime probably does not support this GPU")
        .concerning(Subject::Gpus { vendor: AMD })
        .saw_all(
            old_gpus
                .iter()
                .map(|gpu| format!("{} is older than Vega", gpu.label())),
        )
        .saw_all(quoted(&complaints))
        .means("ROCm 7 rejects such cards, and earlier releases need PCIe atomics for them.")
        .advise("Use Mesa's rusticl:")
        .fix_all(packages::install(case, Package::Driver(Family::Rusticl)))
        .command("export RUSTICL_ENABLE=radeonsi")
        .advise("Or ROCm 6.4 or older, with ROC_ENABLE_PRE_VEGA=1.");
    Some(finding)
}

fn is_before_vega(gpu: &Gpu) -> bool {
    gpu.vendor == AMD && BEFORE_VEGA.iter().any(|ids| ids.contains(&gpu.device))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn an_rx_580_under_rocm() {
        let scene = Scene::linux()
            .gpu_on_bus(AMD, 0x67df, "amdgpu")
            .working_driver("libamdocl64.so", ROCM, []);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[amd-gpu-unsupported]: AMD's runtime probably does not support this GPU
          seen    0000:01:00.0 [1002:67df] is older than Vega
          means   ROCm 7 rejects such cards, and earlier releases need PCIe atomics for them.
          fix     Use Mesa's rusticl:
                    $ sudo apt install mesa-opencl-icd
                    $ export RUSTICL_ENABLE=radeonsi
                  Or ROCm 6.4 or older, with ROC_ENABLE_PRE_VEGA=1.
        ");
    }

    #[test]
    fn an_rx_7900_is_not_too_old() {
        let scene = Scene::linux()
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
            .working_driver("libamdocl64.so", ROCM, []);
        scene.assert_silent(&RULE);
    }
}
