use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "nvidia-uvm-stale",
        summary: "NVIDIA's driver is in place and finds no GPU.",
        details: "With matching versions and usable device nodes, the usual cause left is that nvidia_uvm did not \
            survive a suspend. Reloading the module or restarting cures that.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.linux().filter(|host| {
        case.is_whole() && case.can_reach_gpus() && host.has_node("/dev/nvidia-uvm") == Some(true)
    })?;
    let is_in_order = |found: &Registered| {
        found.had(&DriverOutcome::NoPlatform)
            || (found.driver.is_none()
                && found
                    .library()
                    .is_some_and(|library| library.access == Access::Granted))
    };
    let driver = case
        .registered()
        .into_iter()
        .find(|found| found.family() == Family::Nvidia && is_in_order(found))?;
    (case.platforms(Family::Nvidia).next().is_none()
        && host.variable("CUDA_VISIBLE_DEVICES").is_none())
    .then(|| {
        Finding::new(
            Error,
            "NVIDIA's driver finds no GPU, although its device nodes are in order",
        )
        .saw(format!("{} gives no platform", driver.name))
        .saw_all(host.suspends.filter(|count| *count > 0).map(|count| {
            format!(
                "the machine has been suspended {}",
                counted(count as usize, "time")
            )
        }))
        .means("A likely cause is that nvidia_uvm did not survive a suspend.")
        .advise("Close programs that use the GPU, then reload the module, or restart:")
        .command("sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm")
        .about(Family::Nvidia.topics())
    })
}
