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

/// For each vendor, the start of the path of the node that every driver for its GPUs needs.
const NODES: [(u16, &str); 3] = [
    (NVIDIA, "/dev/nvidia"),
    (AMD, "/dev/dri"),
    (INTEL, "/dev/dri"),
];

fn check(case: &Case) -> Vec<Finding> {
    let Some(host) = case.linux() else {
        return Vec::new();
    };
    // WSL reaches GPUs through a node of its own.
    if !host.is_container() || host.runs_in(Isolation::Wsl) {
        return Vec::new();
    }
    NODES
        .into_iter()
        .filter_map(|(vendor, node)| judge(case, host, vendor, node))
        .collect()
}

fn judge(case: &Case, host: &Host, vendor: u16, node: &str) -> Option<Finding> {
    let gpus = case.gpus_on_bus(vendor);
    if gpus.is_empty() || case.shown_gpus(vendor) > 0 {
        return None;
    }
    let mut needed = vec![node];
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
        .fix_all(advice::container::pass_gpus(host, vendor));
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
          fix     On the host, add these flags where the container is started:
                    $ docker run --device /dev/kfd --device /dev/dri IMAGE
        ");
    }

    #[test]
    fn mesa_needs_only_the_render_node() {
        let scene = container().working_driver("libRusticlOpenCL.so.1", "rusticl", []);
        scene.assert_silent(&RULE);
    }

    #[test]
    fn each_engine_gets_its_own_words() {
        let fixes = [
            ContainerEngine::Podman,
            ContainerEngine::Apptainer,
            ContainerEngine::Kubernetes,
            ContainerEngine::Other,
        ]
        .map(|engine| {
            let scene = Scene::linux().started_by(engine);
            scene.gpu_on_bus(NVIDIA, 0x2204, "nvidia").fixes_of(&RULE)
        });
        assert_snapshot!(fixes.join("\n"), @r"
        On the host, add these flags where the container is started:
        $ podman run --device nvidia.com/gpu=all IMAGE
        On the host, add these flags where the container is started:
        $ apptainer run --nv -B /etc/OpenCL IMAGE
        Request nvidia.com/gpu among the limits of the pod's resources.
        Pass the GPU in, through the container's settings on the host.
        ");
    }

    #[test]
    fn a_flatpak_that_is_also_marked_as_a_container() {
        let scene = Scene::linux()
            .inside(Isolation::Container)
            .inside(Isolation::Flatpak)
            .gpu_on_bus(AMD, 0x744c, "amdgpu");
        scene.assert_silent(&RULE);
    }
}
