use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "context-failed",
        summary: "A device is listed and cannot be opened.",
        details: "clCreateContext or the creation of a queue fails. On NVIDIA, -33 or -2 suggests exclusive compute \
            mode with another process on the GPU. On AMD, -6 for a queue suggests a hardened service.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let failures = case.failures(&["clCreateContext", "clCreateCommandQueue"]);
    let unavailable = case
        .report
        .devices()
        .filter(|placed| placed.answers.flag("CL_DEVICE_AVAILABLE") == Some(false))
        .map(|placed| format!("{} says that it is not available", placed.label()));
    let logged = case.logged(&["clCreateContext(): CL_", "clCreateCommandQueue(): CL_"]);
    let evidence = any(failures
        .iter()
        .map(Failure::describe)
        .chain(logged)
        .chain(unavailable))?;
    let what = failures
        .first()
        .map_or("a device".into(), |failure| failure.placed.label());
    let others = if failures.len() > 1 {
        format!(" and {} more", failures.len() - 1)
    } else {
        String::new()
    };
    let finding =
        Finding::new(Error, format!("{what}{others} cannot be opened")).saw_all(at_most(evidence));
    let finding = finding.about(
        failures
            .iter()
            .flat_map(|failure| failure.family().topics()),
    );
    Some(
        match failures
            .first()
            .map(|failure| (failure.family(), failure.code))
        {
            Some((Family::Nvidia, -33 | -2)) => finding
                .means("The GPU may be in exclusive mode, with another process on it.")
                .advise("Close that process, or allow sharing:")
                .command("sudo nvidia-smi -c 0"),
            Some((Family::Amd, -6)) => finding
                .means("A hardened service gets this from AMD's driver.")
                .advise(
                    "Relax ProtectSystem and PrivateDevices in the unit, or restart the machine.",
                ),
            _ => finding.advise("Restart the machine. If it stays, reinstall the driver."),
        },
    )
}
