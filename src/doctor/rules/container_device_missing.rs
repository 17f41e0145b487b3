use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "container-device-missing",
        summary: "The host's GPU was not passed into the container.",
        details: "A container sees the host's PCI bus, but can use a GPU only through device nodes that it was given \
            at start. AMD's and Intel's runtimes must also be installed inside the image.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

const NODES: [(u16, &str, &str); 3] = [
    (
        NVIDIA,
        "/dev/nvidia",
        "--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility",
    ),
    (AMD, "/dev/dri", "--device /dev/kfd --device /dev/dri"),
    (INTEL, "/dev/dri", "--device /dev/dri"),
];

fn check(case: &Case) -> Vec<Finding> {
    let Some(host) = case
        .linux()
        .filter(|host| host.runs_in(Isolation::Container) && !host.runs_in(Isolation::Wsl))
    else {
        return Vec::new();
    };
    let finding = |(vendor, node, flags): (u16, &str, &str)| {
        let gpus = any(case.bus_gpus(vendor)).filter(|_| case.shown_gpus(vendor) == 0)?;
        let needs_kfd = vendor == AMD && case.is_registered(Family::Amd);
        let node = [node]
            .into_iter()
            .chain(needs_kfd.then_some("/dev/kfd"))
            .find(|node| host.has_node(node) == Some(false))?;
        Some(
            Finding::new(
                if case.has_gpu() { Note } else { Error },
                format!(
                    "the {} GPU was not passed into this container",
                    vendor_name(vendor)
                ),
            )
            .saw_all(at_most(
                gpus.iter()
                    .map(|gpu| format!("the PCI bus holds {}", gpu.label())),
            ))
            .saw(format!("this is a container, and there is no {node}*"))
            .command(format!("docker run {flags} IMAGE"))
            .about([vendor_name(vendor)]),
        )
    };
    NODES.into_iter().filter_map(finding).collect()
}
