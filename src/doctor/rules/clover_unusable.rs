use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "clover-unusable",
        summary: "A GPU is served by Mesa's old Clover.",
        details: "Clover offers OpenCL 1.1 without images, which most programs reject, and it needs libclc files that \
            do not exist for newer GPUs. Mesa 25.2 dropped it in favour of rusticl.",
    },
    explains: &["build-failed"],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let device = case
        .report
        .devices()
        .find(|placed| Family::of_platform(placed.platform) == Family::Clover)?;
    let lacking = case.logged(&["/clc/", "clc/clc.h"]);
    let finding = match lacking.is_empty() {
        true => Finding::new(
            Note,
            format!(
                "{} is served by Clover, which many programs reject",
                device.label()
            ),
        ),
        false => Finding::new(
            Error,
            "Clover cannot build kernels: a libclc file is missing",
        ),
    };
    let finding = finding
        .saw_all(
            device
                .answers
                .text("CL_DEVICE_VERSION")
                .map(|version| format!("the device reports {version}")),
        )
        .saw_all(lacking);
    Some(finding.advise("Use rusticl (RUSTICL_ENABLE=radeonsi) or the vendor's runtime. For a card too old for both, reinstall libclc.").about(Family::Clover.topics()))
}
