//! How each container engine and sandbox is told to let a program reach a GPU.

use ContainerEngine::*;

use crate::finding::Fix;
use crate::report::host::{AMD, ContainerEngine, Host, INTEL, Isolation, NVIDIA};

/// What an engine must be told, to pass in a vendor's GPUs.
enum Passage {
    /// The flags of its `run` command.
    Flags(&'static str),
    /// What a pod must request.
    Resource(&'static str),
}

/// NVIDIA's flags bring in the host's libraries too.
#[rustfmt::skip]
const PASSAGES: [(ContainerEngine, u16, Passage); 11] = [
    (Docker,     NVIDIA, Passage::Flags("--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility")),
    (Docker,     AMD,    Passage::Flags("--device /dev/kfd --device /dev/dri")),
    (Docker,     INTEL,  Passage::Flags("--device /dev/dri")),
    (Podman,     NVIDIA, Passage::Flags("--device nvidia.com/gpu=all")),
    (Podman,     AMD,    Passage::Flags("--device /dev/kfd --device /dev/dri")),
    (Podman,     INTEL,  Passage::Flags("--device /dev/dri")),
    (Apptainer,  NVIDIA, Passage::Flags("--nv -B /etc/OpenCL")),
    (Apptainer,  AMD,    Passage::Flags("--rocm -B /etc/OpenCL")),
    (Kubernetes, NVIDIA, Passage::Resource("nvidia.com/gpu")),
    (Kubernetes, AMD,    Passage::Resource("amd.com/gpu")),
    (Kubernetes, INTEL,  Passage::Resource("gpu.intel.com/i915 or gpu.intel.com/xe")),
];

/// How to start the container with a vendor's GPUs.
pub fn pass_gpus(host: &Host, vendor: u16) -> Vec<Fix> {
    let row = PASSAGES
        .iter()
        .find(|row| row.0 == engine(host) && row.1 == vendor);
    match row {
        Some((_, _, Passage::Flags(flags))) => start_with(host, flags),
        Some((_, _, Passage::Resource(resource))) => vec![Fix::Advice(format!(
            "Request {resource} among the limits of the pod's resources."
        ))],
        None => vec![Fix::advice(
            "Pass the GPU in, through the container's settings on the host.",
        )],
    }
}

/// How to give the container's user these groups of the host's.
pub fn pass_groups(host: &Host, group_ids: &[u32]) -> Vec<Fix> {
    match engine(host) {
        Docker => {
            let flags: Vec<String> = group_ids
                .iter()
                .map(|id| format!("--group-add {id}"))
                .collect();
            start_with(host, &flags.join(" "))
        }
        // Without root, Podman maps ids, so the number seen inside is not the host's.
        Podman => {
            let mut fixes = start_with(host, "--group-add keep-groups");
            fixes.push(Fix::advice(
                "Whoever starts it must be in the node's group on the host.",
            ));
            fixes
        }
        Kubernetes => vec![Fix::advice(
            "Add the node's group id to supplementalGroups in the pod's securityContext.",
        )],
        Apptainer | Other => vec![Fix::advice(
            "On the host, put the container's user into the node's group.",
        )],
    }
}

/// How to let a sandboxed program open the GPU's device nodes.
pub fn open_sandbox(host: &Host) -> Fix {
    Fix::Command(if host.runs_in(Isolation::Flatpak) {
        "flatpak override --user --device=all APP".into()
    } else {
        "sudo snap connect APP:opengl".into()
    })
}

/// Some snapshots do not say. They get Docker's command, which names its engine.
fn engine(host: &Host) -> ContainerEngine {
    host.container_engine.unwrap_or(Docker)
}

fn start_with(host: &Host, flags: &str) -> Vec<Fix> {
    let program = match engine(host) {
        Podman => "podman",
        Apptainer => "apptainer",
        _ => "docker",
    };
    vec![
        Fix::advice("On the host, add these flags where the container is started:"),
        Fix::Command(format!("{program} run {flags} IMAGE")),
    ]
}
