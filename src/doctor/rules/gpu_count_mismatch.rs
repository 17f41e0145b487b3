//! Counts each vendor's GPUs on the PCI bus and in OpenCL, where the vendor has a driver here.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "gpu-count-mismatch",
        summary: "The PCI bus holds more GPUs of a vendor than OpenCL shows.",
        details: "The missing ones are named where the driver gives PCI addresses. Look at \
            permissions on single nodes, variables that choose devices, a slot without PCIe \
            atomics and a card that fell off the bus. In a container or under a scheduler it is \
            usually meant.",
    },
    explains: &[&["expected-device-missing", "empty-platform", "no-platforms"]],
    check: Check::Many(check),
};

fn check(case: &Case) -> Vec<Finding> {
    if !case.lists_every_device() {
        return Vec::new();
    }
    GPU_VENDORS
        .into_iter()
        .filter_map(|vendor| judge(case, vendor))
        .collect()
}

fn judge(case: &Case, vendor: u16) -> Option<Finding> {
    let host = case.host()?;
    let mut on_bus = case.gpus_on_bus(vendor);
    on_bus.retain(|gpu| !gpu.is_reserved_for_guest());
    let shown = case.shown_gpus(vendor);
    if shown >= on_bus.len() || !case.has_driver_for(vendor) {
        return None;
    }
    if case.passed_in_place_of(vendor).is_some() {
        return None;
    }
    let severity = if shown == 0 {
        case.severity_of_lost_gpu()
    } else if is_probably_meant(host, vendor) {
        Note
    } else {
        Error
    };
    let gpus = counted(on_bus.len(), &format!("{} GPU", vendor_name(vendor)));
    let message = format!("the PCI bus holds {gpus} and OpenCL shows {shown}");
    let mut finding = Finding::new(severity, message)
        .concerning(Subject::Gpus { vendor })
        .saw(which_are_missing(case, &on_bus, shown))
        .means(
            "Likely causes: no permission for some device nodes, a variable that chooses \
             devices, a card that this driver does not support, or one that failed.",
        )
        .fix_all(advice::show_gpu_log(case));
    if host.is_linux()
        && case
            .report
            .devices()
            .any(|device| runs_on_catalyst(&device))
    {
        finding = finding.advise(
            "Catalyst is said to list only adapters in the X configuration, which \
             `aticonfig --adapter=all --initial` writes anew.",
        );
    }
    Some(finding)
}

/// Schedulers and containers hand out a part of a machine's GPUs on purpose.
fn is_probably_meant(host: &Host, vendor: u16) -> bool {
    let is_filtered = DEVICE_FILTERS
        .iter()
        .any(|(variable, family)| host.variable(variable).is_some() && family.serves(vendor));
    is_filtered || host.is_container()
}

fn which_are_missing(case: &Case, on_bus: &[&Gpu], shown: usize) -> String {
    let unmatched: Vec<_> = on_bus
        .iter()
        .filter(|gpu| !case.is_shown(gpu))
        .map(|gpu| gpu.label())
        .collect();
    let list = unmatched.join(", ");
    if unmatched.len() == on_bus.len() - shown {
        format!("missing: {list}")
    } else {
        format!("on the bus: {list}; the driver gives no PCI address that tells which are missing")
    }
}

fn runs_on_catalyst(device: &NumberedDevice) -> bool {
    let version = device.answers.text(CL_DRIVER_VERSION);
    version.is_some_and(|version| version.starts_with("CAL"))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn two_cards() -> Scene {
        Scene::linux()
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
    }

    fn at(address: &str) -> Device {
        gpu().with(CL_DEVICE_PCI_BUS_INFO_KHR, address)
    }

    #[test]
    fn the_missing_card_is_named() {
        let scene = two_cards().platform(ROCM, [at("0000:01:00.0")]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[gpu-count-mismatch]: the PCI bus holds 2 AMD GPUs and OpenCL shows 1
          seen    missing: 0000:02:00.0 [1002:744c]
          means   Likely causes: no permission for some device nodes, a variable that chooses devices, a
                  card that this driver does not support, or one that failed.
          fix       $ sudo dmesg | grep -iE 'nvrm|amdgpu|kfd|radeon|fglrx|i915|\bxe\b'
        ");
    }

    #[test]
    fn without_addresses_none_is_named() {
        let scene = two_cards().platform(ROCM, [gpu()]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[gpu-count-mismatch]: the PCI bus holds 2 AMD GPUs and OpenCL shows 1
          seen    on the bus: 0000:01:00.0 [1002:744c], 0000:02:00.0 [1002:744c]; the driver gives no PCI
                  address that tells which are missing
          means   Likely causes: no permission for some device nodes, a variable that chooses devices, a
                  card that this driver does not support, or one that failed.
          fix       $ sudo dmesg | grep -iE 'nvrm|amdgpu|kfd|radeon|fglrx|i915|\bxe\b'
        ");
    }

    #[test]
    fn both_are_shown() {
        let scene = two_cards().platform(ROCM, [at("0000:01:00.0"), at("0000:02:00.0")]);
        scene.assert_silent(&RULE);
    }
}
