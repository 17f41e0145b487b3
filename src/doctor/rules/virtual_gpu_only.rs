use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "virtual-gpu-only",
        summary: "The only display adapters are emulated, or a server's management chip.",
        details: "No OpenCL driver exists for these. A virtual machine gets a real GPU only through PCI passthrough, \
            so installing a GPU vendor's package inside it does nothing.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

const ADAPTERS: [(u16, &str); 8] = [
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
    let host = case
        .host()
        .filter(|host| !host.runs_in(Isolation::Wsl) && !case.has_gpu())?;
    let describe = |gpu: &Gpu| {
        ADAPTERS
            .iter()
            .find(|(vendor, _)| *vendor == gpu.vendor)
            .map(|(_, maker)| format!("{} is from {maker}", gpu.label()))
    };
    let evidence = any(host
        .gpus()
        .iter()
        .map(describe)
        .collect::<Option<Vec<_>>>()?)?;
    let needs_pocl = case.device_count() == 0 && !case.is_registered(Family::Pocl);
    Some(
        Finding::new(
            if case.has_no_device() && needs_pocl {
                Warning
            } else {
                Note
            },
            "this machine has no GPU that can compute",
        )
        .saw_all(evidence)
        .advise("Use the CPU, or pass a real GPU through to this machine.")
        .fix_all(if needs_pocl {
            install(case, Package::Driver(Family::Pocl))
        } else {
            Vec::new()
        }),
    )
}
