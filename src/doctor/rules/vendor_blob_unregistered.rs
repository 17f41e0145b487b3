use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "vendor-blob-unregistered",
        summary: "An Arm board's GPU library is installed, and no .icd file names it.",
        details: "Mali GPUs are not on the PCI bus, and their OpenCL comes as a libmali library that packages often do \
            not register. It must match the kernel's Mali driver, and does not work with Panthor or Panfrost.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.linux().filter(|host| {
        host.has_node("/dev/mali") == Some(true)
            && !case.is_registered(Family::Mali)
            && !case.has_gpu()
    })?;
    let blob = host
        .installed_drivers
        .iter()
        .find(|library| Family::of_library(&library.name) == Family::Mali)?;
    Some(
        Finding::new(
            Error,
            "the Mali GPU's library is installed but no .icd file names it",
        )
        .saw(format!("/dev/mali* and {} exist", blob.name))
        .fix_all(register("mali", &blob.name))
        .fix_all(case.checked(&case.with_drivers(&[], &[&blob.name]))),
    )
}
