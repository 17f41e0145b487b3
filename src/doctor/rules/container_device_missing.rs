//! Finds a GPU that a container sees on the PCI bus, and has no device node for.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "container-device-missing",
        summary: "The host's GPU was not passed into the container.",
        details: "A container sees the host's PCI bus, but can use a GPU only through device \
            nodes that it was given at start. AMD's and Intel's runtimes must also be installed \
            inside the image.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::Many(check),
};

/// How a vendor's GPUs get into a container.
struct Passage {
    vendor: u16,
    /// The start of the path of the node that every driver for them needs.
    node: &'static str,
    docker_flags: &'static str,
}

const PASSAGES: [Passage; 3] = [
    Passage {
        vendor: NVIDIA,
        node: "/dev/nvidia",
        docker_flags: "--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility",
    },
    Passage {
        vendor: AMD,
        node: "/dev/dri",
        docker_flags: "--device /dev/kfd --device /dev/dri",
    },
    Passage {
        vendor: INTEL,
        node: "/dev/dri",
        docker_flags: "--device /dev/dri",
    },
];

fn check(case: &Case) -> Vec<Finding> {
    let Some(host) = case.linux() else {
        return Vec::new();
    };
    // WSL reaches GPUs through a node of its own.
    if !host.runs_in(Isolation::Container) || host.runs_in(Isolation::Wsl) {
        return Vec::new();
    }
    PASSAGES
        .iter()
        .filter_map(|passage| judge(case, host, passage))
        .collect()
}

fn judge(case: &Case, host: &Host, passage: &Passage) -> Option<Finding> {
    let vendor = passage.vendor;
    let gpus = case.gpus_on_bus(vendor);
    if gpus.is_empty() || case.shown_gpus(vendor) > 0 {
        return None;
    }
    let mut needed = vec![passage.node];
    if vendor == AMD && case.is_registered(Family::Amd) {
        needed.push("/dev/kfd");
    }
    let missing = needed
        .iter()
        .find(|node| host.has_node(node) == Some(false))?;
    let severity = if case.shows_a_gpu() { Note } else { Error };
    let name = vendor_name(vendor);
    let on_bus = gpus
        .iter()
        .map(|gpu| format!("the PCI bus holds {}", gpu.label()));
    let message = format!("the {name} GPU was not passed into this container");
    let finding = Finding::new(severity, message)
        .concerning(Subject::Gpus { vendor })
        .saw_all(first_few(on_bus))
        .saw(format!("this is a container, and there is no {missing}*"))
        .command(format!("docker run {} IMAGE", passage.docker_flags));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn container() -> Scene {
        Scene::linux()
            .inside(Isolation::Container)
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
            .node("/dev/dri/renderD128")
    }

    #[test]
    fn rocm_needs_kfd_too() {
        let scene = container().working_driver("libamdocl64.so", ROCM, []);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[container-device-missing]: the AMD GPU was not passed into this container
          seen    the PCI bus holds 0000:01:00.0 [1002:744c]
                  this is a container, and there is no /dev/kfd*
          fix       $ docker run --device /dev/kfd --device /dev/dri IMAGE
        ");
    }

    #[test]
    fn mesa_needs_only_the_render_node() {
        let scene = container().working_driver("libRusticlOpenCL.so.1", "rusticl", []);
        scene.assert_silent(&RULE);
    }
}
