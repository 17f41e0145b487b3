//! Finds device nodes that the user may not open, and the group that would give access.

use std::collections::BTreeSet;

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "device-node-permission",
        summary: "The user may not open the GPU's device nodes.",
        details: "Drivers open /dev/dri/renderD*, /dev/kfd, /dev/nvidia* or /dev/mali0 for \
            reading and writing, and show no device if they cannot. OpenCL then works with sudo \
            only. A new group counts from the next login.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::One(check),
};

/// Parts of the names of NVIDIA's nodes that computing does not use.
const UNNEEDED: [&str; 4] = ["modeset", "uvm-tools", "nvswitch", "nvlink"];
const GROUP_READS_AND_WRITES: u32 = 0o060;
const ROOT_GROUP: u32 = 0;

fn check(case: &Case) -> Option<Finding> {
    if case.shows_a_gpu() && case.unserved_gpus().is_empty() {
        return None;
    }
    let Some(host) = case.linux() else {
        return from_log(case);
    };
    let denied: Vec<&Node> = host
        .nodes()
        .iter()
        .filter(|node| is_needed_and_denied(node))
        .collect();
    let first = denied.first()?;
    let vendors = denied.iter().flat_map(|node| vendors_behind(node));
    let finding = Finding::new(Error, format!("no permission to open {}", first.path))
        .concerning_all(vendors.map(|&vendor| Subject::Gpus { vendor }))
        .saw_all(first_few(denied.iter().map(|node| describe(node))))
        .means("The driver cannot reach the GPU, and shows no device for it.");
    Some(add_fix(finding, host, &denied))
}

fn from_log(case: &Case) -> Option<Finding> {
    let lines = case.logged(Symptom::DeviceNodeDenied);
    if lines.is_empty() {
        return None;
    }
    let finding = Finding::new(Warning, "a GPU's device node could not be opened")
        .saw_all(quoted(&lines))
        .command("sudo usermod -aG render,video \"$USER\"")
        .advise("Then log in again.");
    Some(finding)
}

fn is_needed_and_denied(node: &Node) -> bool {
    node.access == Access::Denied && !UNNEEDED.iter().any(|part| node.path.contains(part))
}

fn vendors_behind(node: &Node) -> &'static [u16] {
    if node.path.contains("nvidia") {
        &[NVIDIA]
    } else if node.path.contains("kfd") {
        &[AMD]
    } else {
        &[AMD, INTEL]
    }
}

fn describe(node: &Node) -> String {
    let group = group_of(node);
    format!(
        "{}: mode {:o}, group {group}, access denied",
        node.path, node.mode
    )
}

fn group_of(node: &Node) -> String {
    node.group.clone().unwrap_or(node.group_id.to_string())
}

/// The groups that may open these nodes, as `usermod` takes them. Nobody should join root's.
fn groups_to_join(nodes: &[&Node]) -> String {
    let mut groups = BTreeSet::new();
    for node in nodes {
        let group_may_open = node.mode & GROUP_READS_AND_WRITES == GROUP_READS_AND_WRITES;
        if group_may_open && node.group_id != ROOT_GROUP {
            groups.insert(group_of(node));
        }
    }
    Vec::from_iter(groups).join(",")
}

fn add_fix(finding: Finding, host: &Host, denied: &[&Node]) -> Finding {
    let groups = groups_to_join(denied);
    let user = match &host.service {
        Some(service) => format!("\"$(ps -o user:32= -p {})\"", service.pid),
        None => "\"$USER\"".to_owned(),
    };
    if denied.iter().all(|node| node.joined_since_login) {
        finding.advise(
            "The user is in the group already, but this process is older: log in again, or \
             restart the service.",
        )
    } else if groups.is_empty() {
        let node = shell(&denied[0].path);
        finding
            .advise("No group may open it. Correct the udev rule for it; until the next restart:")
            .command(format!("sudo setfacl -m u:{user}:rw {node}"))
    } else if host.runs_in(Isolation::Container) {
        finding.command(format!(
            "docker run --group-add {} IMAGE",
            denied[0].group_id
        ))
    } else {
        finding
            .command(format!("sudo usermod -aG {} {user}", shell(&groups)))
            .advise("Then log in again, or restart the service.")
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn denied(path: &str) -> Scene {
        let node = Node {
            path: path.into(),
            access: Access::Denied,
            mode: 0o660,
            group_id: 105,
            group: Some("render".into()),
            joined_since_login: false,
        };
        Scene::linux().with_host(|host| host.nodes = Some(vec![node]))
    }

    #[test]
    fn the_user_is_not_in_the_group() {
        let scene = denied("/dev/kfd");
        assert_snapshot!(scene.findings_of(&RULE), @r#"
        error[device-node-permission]: no permission to open /dev/kfd
          seen    /dev/kfd: mode 660, group render, access denied
          means   The driver cannot reach the GPU, and shows no device for it.
          fix       $ sudo usermod -aG render "$USER"
                  Then log in again, or restart the service.
        "#);
    }

    #[test]
    fn a_paste_shows_the_refusal() {
        let scene = Scene::paste().logged("Unable to open /dev/kfd read-write: Permission denied");
        assert_snapshot!(scene.findings_of(&RULE), @r#"
        error[device-node-permission]: a GPU's device node could not be opened
          seen    logged: Unable to open /dev/kfd read-write: Permission denied
          fix       $ sudo usermod -aG render,video "$USER"
                  Then log in again.
        "#);
    }

    #[test]
    fn computing_does_not_need_modeset() {
        let scene = denied("/dev/nvidia-modeset");
        scene.assert_silent(&RULE);
    }
}
