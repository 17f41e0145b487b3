use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "empty-platform",
        summary: "A platform has no device.",
        details: "Mesa, PoCL and ROCm offer a platform even without a device. That is harmless, unless it stands \
            before one with devices: programs that stop at the first empty platform, such as John the Ripper 1.8 \
            and hashcat 3.00, then fail with CL_DEVICE_NOT_FOUND.",
    },
    explains: &[],
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    const MAX_REPORTED: usize = 16;
    let empty = case
        .report
        .numbered_platforms()
        .filter(|(_, platform)| platform.is_empty());
    empty
        .take(MAX_REPORTED)
        .map(|(number, platform)| judge(case, number, platform))
        .collect()
}

fn judge(case: &Case, number: usize, platform: &Platform) -> Finding {
    let family = Family::of_platform(platform);
    let finding = |severity, rest: &str| {
        Finding::new(
            severity,
            format!(
                "platform {number}, {}, has no device{rest}",
                platform.title()
            ),
        )
        .saw("clGetDeviceIDs finds none")
        .about(family.topics())
    };
    let is_ordered = crate::read::knowledge(case.report).keeps_platform_order;
    let later = case
        .report
        .devices()
        .find(|placed| placed.platform_number > number && is_ordered);
    let has_hardware = family == Family::Pocl || case.has_unserved_gpu_for(family);
    match later {
        Some(later) => finding(Warning, ", and comes before one that has")
            .saw(format!("{} is on a later platform", later.label()))
            .means("Programs that stop at the first empty platform, such as John the Ripper 1.8, fail with CL_DEVICE_NOT_FOUND and never reach it.")
            .fix_all(hide_platform(case, platform, family)),
        None if has_hardware || (case.has_no_device() && !case.is_bystander(family)) => finding(if case.has_no_device() { Error } else { Warning }, "")
            .means("The driver loads, and finds no hardware that it supports and may open.")
            .fix_all(if case.host().is_some() { install_suitable_driver(case) } else { vec![Fix::Advice("On that machine, `clscope doctor` checks permissions, variables and the GPU's age.".into())] }),
        None => Finding { evidence: Vec::new(), ..finding(Note, ", which is harmless unless you expected one there") },
    }
}

fn hide_platform(case: &Case, platform: &Platform, family: Family) -> Vec<Fix> {
    let is_its_driver = |found: &Registered| {
        found.driver.is_some_and(|driver| {
            driver
                .platforms_alone
                .iter()
                .any(|listed| listed.platform == platform.title())
        })
    };
    let usual = [
        (Family::Clover, "mesa"),
        (Family::Rusticl, "rusticl"),
        (Family::Pocl, "pocl"),
    ]
    .into_iter()
    .find(|(known, _)| *known == family);
    let source = case
        .registered()
        .into_iter()
        .find(is_its_driver)
        .map(|found| found.source.to_owned());
    hide(
        case,
        &source
            .or(usual.map(|(_, name)| format!("{SYSTEM_VENDORS}/{name}.icd")))
            .unwrap_or(format!("{SYSTEM_VENDORS}, or uninstall its driver")),
    )
}
