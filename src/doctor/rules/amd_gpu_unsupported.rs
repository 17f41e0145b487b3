use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "amd-gpu-unsupported",
        summary: "ROCm does not support this AMD GPU.",
        details: "ROCm 7 rejects cards before Vega, such as the RX 400 and 500 series, and earlier releases need a \
            variable and PCIe atomics for them. Its platform is then empty. Mesa's rusticl runs these cards.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

/// Southern Islands to Polaris.
const BEFORE_VEGA: [std::ops::RangeInclusive<u16>; 6] = [
    0x6600..=0x666f,
    0x6780..=0x683f,
    0x6900..=0x694f,
    0x6980..=0x699f,
    0x6fdf..=0x6fdf,
    0x7300..=0x730f,
];

fn check(case: &Case) -> Option<Finding> {
    let is_old =
        |gpu: &&Gpu| gpu.vendor == AMD && BEFORE_VEGA.iter().any(|ids| ids.contains(&gpu.device));
    let old = case
        .unserved_gpus()
        .into_iter()
        .filter(is_old)
        .map(|gpu| format!("{} is older than Vega", gpu.label()));
    // Catalyst and AMDGPU-PRO, which have the same platform name, did run these cards.
    let is_refused = (case.shown_gpus(AMD) == 0 || !case.logged(&["rejects atomics"]).is_empty())
        && case.is_registered(Family::Amd)
        && case.can_reach_gpus();
    let evidence = any(old.chain(case.logged(&["PCI rejects atomics"]))).filter(|_| is_refused)?;
    Some(
        Finding::new(
            if case.is_listed {
                case.severity_of_lost_gpu()
            } else {
                Warning
            },
            "AMD's runtime probably does not support this GPU",
        )
        .saw_all(evidence)
        .means("ROCm 7 rejects such cards, and earlier releases need PCIe atomics for them.")
        .advise("Use Mesa's rusticl:")
        .fix_all(install(case, Package::Driver(Family::Rusticl)))
        .command("export RUSTICL_ENABLE=radeonsi")
        .advise("Or ROCm 6.4 or older, with ROC_ENABLE_PRE_VEGA=1.")
        .about([vendor_name(AMD)]),
    )
}
