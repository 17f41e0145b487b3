//! Finds that every display adapter is from a maker of emulated ones or of management chips.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "virtual-gpu-only",
        summary: "The only display adapters are emulated, or a server's management chip.",
        details: "No OpenCL driver exists for these. A virtual machine gets a real GPU only \
            through PCI passthrough, so installing a GPU vendor's package inside it does \
            nothing.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::One(check),
};

/// By PCI vendor.
const MAKERS: [(u16, &str); 8] = [
    (0x15ad, "VMware"),
    (0x80ee, "VirtualBox"),
    (0x1234, "QEMU"),
    (0x1b36, "QEMU"),
    (0x1af4, "virtio"),
    (0x1414, "Hyper-V"),
    (0x1a03, "ASPEED"),
    (0x102b, "Matrox"),
];

fn check(case: &Case) -> Option<Finding> {
    let host = case.host()?;
    // WSL's virtual adapter does lead to a real GPU.
    if host.gpus().is_empty() || host.runs_in(Isolation::Wsl) || case.shows_a_gpu() {
        return None;
    }
    let mut evidence = Vec::new();
    for gpu in host.gpus() {
        // One adapter from any other maker ends the rule.
        let (_, maker) = MAKERS.iter().find(|(vendor, _)| *vendor == gpu.vendor)?;
        evidence.push(format!("{} is from {maker}", gpu.label()));
    }
    let needs_pocl = case.device_count() == 0 && !case.is_registered(Family::Pocl);
    let severity = if case.has_no_device() && needs_pocl {
        Warning
    } else {
        Note
    };
    let mut finding = Finding::new(severity, "this machine has no GPU that can compute")
        .saw_all(evidence)
        .advise("Use the CPU, or pass a real GPU through to this machine.");
    if needs_pocl {
        finding = finding.fix_all(packages::install(case, Package::Driver(Family::Pocl)));
    }
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn a_virtual_machine() {
        let scene = Scene::linux()
            .gpu_on_bus(0x15ad, 0x0405, "vmwgfx")
            .unlisted();
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[virtual-gpu-only]: this machine has no GPU that can compute
          seen    0000:01:00.0 [15ad:0405] is from VMware
          fix     Use the CPU, or pass a real GPU through to this machine.
                    $ sudo apt install pocl-opencl-icd --no-remove
        ");
    }

    #[test]
    fn a_server_with_a_real_gpu_too() {
        let scene = Scene::linux()
            .gpu_on_bus(0x1a03, 0x2000, "ast")
            .gpu_on_bus(AMD, 0x744c, "amdgpu");
        scene.assert_silent(&RULE);
    }
}
