use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "service-environment",
        summary: "OpenCL works in a shell and not in a service.",
        details: "A service has its own user, groups, variables and home folder, may be hardened by systemd, and may \
            start before the driver is ready. On Windows, a service cannot use the GPU at all.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    if let Some(evidence) = any(case.logged(&["Running as a daemon"])) {
        return Some(
            Finding::new(
                Error,
                "BOINC is installed as a Windows service, which cannot use GPUs",
            )
            .saw_all(evidence)
            .advise("Reinstall it without the service option."),
        );
    }
    let service = case.linux()?.service.as_ref()?;
    let in_shell = service
        .devices_in_shell
        .filter(|in_shell| *in_shell > case.device_count())?;
    let cure = service
        .shell_only
        .iter()
        .fold(Setting::default(), |cure, (name, value)| {
            cure.set(name, value)
        });
    let needed = service
        .shell_only
        .iter()
        .filter(|_| case.helps(&cure) != Some(false));
    Some(
        Finding::new(
            Error,
            format!(
                "process {} sees {} where this shell sees {in_shell}",
                service.pid,
                counted(case.device_count(), "device")
            ),
        )
        .saw_all(service.shell_only.iter().map(|(name, value)| format!("only the shell has {name}={value}")))
        .saw("the same loader was asked with each one's variables and groups")
        .command(format!("sudo systemctl edit -- {}", service.unit.as_deref().map_or("UNIT".into(), shell)))
        .advise("Under [Service], add what it lacks: SupplementaryGroups=render video, a writable home, or")
        .fix_all(needed.map(|(name, value)| Fix::Advice(format!("Environment={:?}", format!("{name}={value}")))))
        .fix_all((!service.shell_only.is_empty()).then(|| case.checked(&cure)).flatten()),
    )
}
