use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "gpu-without-driver",
        summary: "A GPU has a kernel driver and no OpenCL driver.",
        details: "Graphics packages do not include OpenCL. Intel's CPU runtime does not serve Intel GPUs, and PoCL as \
            distributions build it serves only the CPU.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let finding = |vendor: u16| {
        let gpus = any(case
            .bus_gpus(vendor)
            .into_iter()
            .filter(|gpu| gpu.is_driven()))
        .filter(|_| case.linux().is_some() && !case.has_driver_for(vendor))?;
        let evidence = gpus.iter().map(|gpu| {
            format!(
                "{} runs on {}",
                gpu.label(),
                gpu.kernel_driver.as_deref().unwrap_or_default()
            )
        });
        Some(
            Finding::new(
                case.severity_of_lost_gpu(),
                format!(
                    "no OpenCL driver is installed for the {} GPU",
                    vendor_name(vendor)
                ),
            )
            .saw_all(at_most(evidence))
            .saw("no registered library is one for this vendor's GPUs")
            .fix_all(install(case, Package::Driver(Family::of_vendor(vendor)?)))
            .about([vendor_name(vendor)]),
        )
    };
    known_vendors().filter_map(finding).collect()
}
