use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "gpu-count-mismatch",
        summary: "The PCI bus holds more GPUs of a vendor than OpenCL shows.",
        details: "The missing ones are named where the driver gives PCI addresses. Look at permissions on single \
            nodes, variables that choose devices, a slot without PCIe atomics and a card that fell off the bus. \
            In a container or under a scheduler it is usually meant.",
    },
    explains: &["expected-device-missing", "empty-platform", "no-platforms"],
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    known_vendors()
        .filter(|vendor| case.is_whole() && case.has_driver_for(*vendor))
        .filter_map(|vendor| judge(case, vendor))
        .collect()
}

fn judge(case: &Case, vendor: u16) -> Option<Finding> {
    let host = case.host()?;
    let mut gpus = case.bus_gpus(vendor);
    gpus.retain(|gpu| gpu.kernel_driver.as_deref() != Some("vfio-pci"));
    let shown = Some(case.shown_gpus(vendor)).filter(|shown| *shown < gpus.len())?;
    let unmatched: Vec<_> = gpus
        .iter()
        .filter(|gpu| !case.is_shown(gpu))
        .map(|gpu| gpu.label())
        .collect();
    let is_chosen = DEVICE_FILTERS
        .iter()
        .any(|(name, family)| host.variable(name).is_some() && family.vendors().contains(&vendor));
    let severity = match shown {
        0 => case.severity_of_lost_gpu(),
        _ if is_chosen || host.runs_in(Isolation::Container) => Note,
        _ => Error,
    };
    let finding = Finding::new(severity, format!("the PCI bus holds {} and OpenCL shows {shown}", counted(gpus.len(), &format!("{} GPU", vendor_name(vendor)))))
        .saw(match unmatched.len() == gpus.len() - shown {
            true => format!("missing: {}", unmatched.join(", ")),
            false => format!("on the bus: {}; the driver gives no PCI address that tells which are missing", unmatched.join(", ")),
        })
        .means("Likely causes: no permission for some device nodes, a variable that chooses devices, a card that this driver does not support, or one that failed.")
        .command("sudo dmesg | grep -iE 'amdgpu|kfd|nvrm|i915|radeon|fglrx'")
        .about([vendor_name(vendor)]);
    let is_catalyst = case.report.devices().any(|placed| {
        placed
            .answers
            .text("CL_DRIVER_VERSION")
            .is_some_and(|version| version.starts_with("CAL"))
    });
    Some(finding.fix_all(is_catalyst.then(|| {
        Fix::Advice("Catalyst is said to list only adapters in the X configuration: aticonfig --adapter=all --initial".into())
    })))
}
