use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "rusticl-not-enabled",
        summary: "Mesa's rusticl shows no device until it is told which drivers to use.",
        details: "RUSTICL_ENABLE takes driver names: radeonsi for AMD, iris for Intel, llvmpipe for the CPU. The value \
            1 is not valid. It is not needed where another platform serves the GPU. A service does not inherit \
            it from a shell.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    case.platforms(Family::Rusticl)
        .find(|platform| platform.is_empty())?;
    let current = case.host().and_then(|host| host.variable("RUSTICL_ENABLE"));
    let has_unserved = |vendor| case.unserved_gpus().iter().any(|gpu| gpu.vendor == vendor);
    let mut wanted: Vec<_> = [(AMD, "radeonsi"), (INTEL, "iris")]
        .into_iter()
        .filter(|(vendor, _)| has_unserved(*vendor))
        .map(|(_, name)| name)
        .collect();
    let is_for_gpu = !wanted.is_empty();
    let is_last_hope = case.has_no_device() && !case.is_bystander(Family::Rusticl);
    match case.host() {
        None if case
            .report
            .devices()
            .all(|placed| placed.answers.number("CL_DEVICE_TYPE") == Some(names::CPU)) =>
        {
            wanted = vec!["radeonsi", "iris"]
        }
        Some(_) if !is_for_gpu && (is_last_hope || current.is_some()) => wanted = vec!["llvmpipe"],
        _ => {}
    }
    let cure = Setting::default().set("RUSTICL_ENABLE", &any(wanted)?.join(","));
    let helps = case.helps(&cure);
    let severity = match helps {
        Some(false) => return None,
        None if current.is_some_and(|current| {
            Some(current) == cure.variables["RUSTICL_ENABLE"].as_deref()
        }) =>
        {
            return None;
        }
        Some(true) if is_for_gpu => Error,
        _ if is_for_gpu || is_last_hope => Warning,
        _ => Note,
    };
    Some(
        Finding::new(severity, format!("rusticl {} not enabled for any device", if helps.is_some() { "is" } else { "is probably" }))
            .saw("the platform rusticl has no device")
            .saw_all(case.host().map(|_| current.map_or("RUSTICL_ENABLE is not set".into(), |value| format!("RUSTICL_ENABLE={value}"))))
            .fix_all(apply(case, &cure))
            .advise("To keep it, put that line without `export` into ~/.config/environment.d/opencl.conf, or into the service's unit.")
            .about(Family::Rusticl.topics()),
    )
}
