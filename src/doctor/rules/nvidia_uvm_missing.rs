use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "nvidia-uvm-missing",
        summary: "NVIDIA's nvidia_uvm module or its device node is missing.",
        details: "Computing needs /dev/nvidia-uvm, which graphics does not. The driver makes it on demand through the \
            setuid helper nvidia-modprobe. Without that, OpenCL works only after root has run an OpenCL program, \
            until the next restart.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case
        .linux()
        .filter(|host| !host.runs_in(Isolation::Wsl) && case.shown_gpus(NVIDIA) == 0)?;
    let is_loaded = |module: &str| {
        host.modules
            .as_ref()
            .map(|modules| modules.iter().any(|name| name == module))
    };
    let has_control = host.has_node("/dev/nvidiactl")?;
    let has_node = host
        .nodes
        .iter()
        .flatten()
        .any(|node| node.path == "/dev/nvidia-uvm");
    let lacks_module = is_loaded("nvidia") == Some(true) && is_loaded("nvidia_uvm") == Some(false);
    if !(has_control || (is_loaded("nvidia") == Some(true) && !host.runs_in(Isolation::Container)))
        || (has_node && !lacks_module)
    {
        return None;
    }
    let finding = Finding::new(
        if case.is_listed && case.is_registered(Family::Nvidia) {
            Error
        } else {
            Warning
        },
        "NVIDIA's unified memory module is not ready",
    )
    .saw(if has_node {
        "nvidia is loaded and nvidia_uvm is not"
    } else {
        "NVIDIA's kernel driver is there and /dev/nvidia-uvm is not"
    })
    .means("OpenCL needs it, and only root or nvidia-modprobe can make it.")
    .about(Family::Nvidia.topics());
    Some(match host.runs_in(Isolation::Container) {
        true => finding.advise("Run `nvidia-modprobe -u -c=0` on the host, and pass /dev/nvidia-uvm into the container."),
        false => finding.fix_all(install(case, Package::NvidiaModprobe)).command("nvidia-modprobe -u -c=0"),
    })
}
