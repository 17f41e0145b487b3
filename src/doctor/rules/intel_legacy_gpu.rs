use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "intel-legacy-gpu",
        summary: "Intel's current runtime has dropped this GPU.",
        details: "From release 24.35 on, Broadwell to Comet Lake, and Apollo, Gemini, Ice and Elkhart Lake, are served \
            by a separate legacy package. Haswell and Ivy Bridge never were supported by it.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

/// The high byte of the PCI ids of generations 8 to 11, then of those before.
const LEGACY: [u16; 12] = [
    0x16, 0x19, 0x22, 0x31, 0x3e, 0x45, 0x4e, 0x59, 0x5a, 0x87, 0x8a, 0x9b,
];
const ANCIENT: [u16; 5] = [0x01, 0x04, 0x0a, 0x0d, 0x0f];

fn check(case: &Case) -> Option<Finding> {
    let is_old = |gpu: &&Gpu| {
        gpu.vendor == INTEL
            && [&LEGACY[..], &ANCIENT]
                .concat()
                .contains(&(gpu.device >> 8))
    };
    let gpu = case
        .unserved_gpus()
        .into_iter()
        .find(is_old)
        .filter(|_| case.can_reach_gpus())?;
    let registered = case.registered();
    let runtime = registered
        .iter()
        .find(|found| file_name(found.name) == "libigdrcl.so" && found.load_error().is_none())?;
    let finding = Finding::new(
        if case.is_listed {
            case.severity_of_lost_gpu()
        } else {
            Note
        },
        "Intel's current runtime probably does not support this GPU",
    )
    .saw(format!(
        "{} is of generation 11 or older, and {} is the driver",
        gpu.label(),
        runtime.name
    ))
    .about([vendor_name(INTEL)]);
    (!registered.iter().any(|found| found.name.contains("legacy1"))).then(|| {
        match ANCIENT.contains(&(gpu.device >> 8)) {
            true => finding
                .means("Only the abandoned Beignet ever ran it.")
                .fix_all(install(case, Package::Driver(Family::Pocl))),
            false => finding
                .means("Releases from 24.35 on leave it out.")
                .advise("Install Intel's intel-opencl-icd-legacy1, or use Mesa's rusticl with RUSTICL_ENABLE=iris."),
        }
    })
}
