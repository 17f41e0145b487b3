use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "device-node-permission",
        summary: "The user may not open the GPU's device nodes.",
        details: "Drivers open /dev/dri/renderD*, /dev/kfd, /dev/nvidia* or /dev/mali0 for reading and writing, and \
            show no device if they cannot. OpenCL then works with sudo only. A new group counts from the next \
            login.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

/// Nodes that computing does not use.
const UNNEEDED: [&str; 4] = ["modeset", "uvm-tools", "nvswitch", "nvlink"];

fn check(case: &Case) -> Option<Finding> {
    if case.has_gpu() && case.unserved_gpus().is_empty() {
        return None;
    }
    let Some(host) = case.linux() else {
        let lines = any(case
            .logged(&["/dev/"])
            .into_iter()
            .filter(|line| line.contains("Permission denied")))?;
        return Some(
            Finding::new(Warning, "a GPU's device node could not be opened")
                .saw_all(lines)
                .command("sudo usermod -aG render,video \"$USER\"")
                .advise("Then log in again."),
        );
    };
    let is_barred = |node: &&Node| {
        node.access == Access::Denied && !UNNEEDED.iter().any(|part| node.path.contains(part))
    };
    let denied = any(host.nodes.iter().flatten().filter(is_barred))?;
    let group = |node: &Node| node.group.clone().unwrap_or(node.group_id.to_string());
    let vendors = |node: &&Node| -> &[u16] {
        if node.path.contains("nvidia") {
            &[NVIDIA]
        } else if node.path.contains("kfd") {
            &[AMD]
        } else {
            &[AMD, INTEL]
        }
    };
    let finding = Finding::new(Error, format!("no permission to open {}", denied[0].path))
        .saw_all(at_most(denied.iter().map(|node| {
            format!(
                "{}: mode {:o}, group {}, access denied",
                node.path,
                node.mode,
                group(node)
            )
        })))
        .means("The driver cannot reach the GPU, and shows no device for it.")
        .about(
            denied
                .iter()
                .flat_map(vendors)
                .map(|vendor| vendor_name(*vendor)),
        );
    let groups: std::collections::BTreeSet<_> = denied
        .iter()
        .filter(|node| node.mode & 0o060 == 0o060 && node.group_id != 0)
        .map(|node| group(node))
        .collect();
    let groups = groups.into_iter().collect::<Vec<_>>().join(",");
    let user = host
        .service
        .as_ref()
        .map_or("\"$USER\"".to_owned(), |service| {
            format!("\"$(ps -o user:32= -p {})\"", service.pid)
        });
    Some(if denied.iter().all(|node| node.joined_since_login) {
        finding
            .advise("The user is in the group already, but this process is older: log in again, or restart the service.")
    } else if groups.is_empty() {
        finding
            .advise("No group may open it. Correct the udev rule for it; until the next restart:")
            .command(format!(
                "sudo setfacl -m u:{user}:rw {}",
                shell(&denied[0].path)
            ))
    } else if host.runs_in(Isolation::Container) {
        finding.command(format!(
            "docker run --group-add {} IMAGE",
            denied[0].group_id
        ))
    } else {
        finding
            .command(format!("sudo usermod -aG {} {user}", shell(&groups)))
            .advise("Then log in again, or restart the service.")
    })
}
