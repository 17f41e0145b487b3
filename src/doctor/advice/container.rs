//! How each container engine and sandbox is told to let a program reach a GPU.

use ContainerEngine::*;
use Request::*;

use crate::finding::Fix;
use crate::report::host::{AMD, ContainerEngine, Host, INTEL, Isolation, NVIDIA};

/// What an engine must be told, to pass in a vendor's GPUs.
struct Passage {
    engine: ContainerEngine,
    vendor: u16,
    request: Request,
}

#[derive(Clone, Copy)]
enum Request {
    /// The flags of its `run` command.
    Flags(&'static str),
    /// What a pod must request.
    Resource(&'static str),
}

/// NVIDIA's flags bring in the host's libraries too.
#[rustfmt::skip]
const PASSAGES: [Passage; 11] = [
    Passage { engine: Docker,     vendor: NVIDIA, request: Flags("--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility") },
    Passage { engine: Docker,     vendor: AMD,    request: Flags("--device /dev/kfd --device /dev/dri") },
    Passage { engine: Docker,     vendor: INTEL,  request: Flags("--device /dev/dri") },
    Passage { engine: Podman,     vendor: NVIDIA, request: Flags("--device nvidia.com/gpu=all") },
    Passage { engine: Podman,     vendor: AMD,    request: Flags("--device /dev/kfd --device /dev/dri") },
    Passage { engine: Podman,     vendor: INTEL,  request: Flags("--device /dev/dri") },
    Passage { engine: Apptainer,  vendor: NVIDIA, request: Flags("--nv -B /etc/OpenCL") },
    Passage { engine: Apptainer,  vendor: AMD,    request: Flags("--rocm -B /etc/OpenCL") },
    Passage { engine: Kubernetes, vendor: NVIDIA, request: Resource("nvidia.com/gpu") },
    Passage { engine: Kubernetes, vendor: AMD,    request: Resource("amd.com/gpu") },
    Passage { engine: Kubernetes, vendor: INTEL,  request: Resource("gpu.intel.com/i915 or gpu.intel.com/xe") },
];

/// How to start the container with a vendor's GPUs, and with those of `beside`, which it has.
pub fn pass_gpus(host: &Host, vendor: u16, beside: Option<u16>) -> Vec<Fix> {
    match request_for(host, vendor) {
        Some(Flags(flags)) => match beside.and_then(|other| request_for(host, other)) {
            Some(Flags(kept)) => start_with(host, &format!("{kept} {flags}")),
            _ => start_with(host, flags),
        },
        Some(Resource(resource)) => vec![Fix::Advice(format!(
            "Request {resource} among the limits of the pod's resources."
        ))],
        None => vec![Fix::advice(
            "Pass the GPU in, through the container's settings on the host.",
        )],
    }
}

fn request_for(host: &Host, vendor: u16) -> Option<Request> {
    let mut rows = PASSAGES.iter();
    let row = rows.find(|row| row.engine == engine(host) && row.vendor == vendor)?;
    Some(row.request)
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
