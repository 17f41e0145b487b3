use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "driver-conflict",
        summary: "A driver has devices when loaded alone, and none beside the other drivers.",
        details: "The loader puts every driver into one process, which holds one copy of each library. A driver that \
            brings its own libstdc++, or a second release of the same driver, gets the copy that was loaded first.",
    },
    explains: &[
        "icd-dependency-missing",
        "empty-platform",
        "gpu-count-mismatch",
        "expected-device-missing",
    ],
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let registered = case.registered();
    registered
        .iter()
        .filter(|_| registered.len() > 1)
        .filter_map(|found| judge(case, found, &registered))
        .collect()
}

fn judge(case: &Case, found: &Registered, all: &[Registered]) -> Option<Finding> {
    let lost = case.report.seen_only_alone(found.driver?)?;
    let is_emptied = |platform: &Platform| platform.is_empty() && platform.title() == lost.platform;
    let beside_others = match &found.driver?.outcome {
        DriverOutcome::LoadFailed(error) => format!("beside the others it does not load: {error}"),
        _ if case.report.platforms.iter().any(is_emptied) => {
            "beside the others its platform has no device".into()
        }
        _ => return None,
    };
    let finding = Finding::new(
        Warning,
        format!(
            "the driver {} works only without the other drivers",
            found.name
        ),
    )
    .saw(format!(
        "alone it gives {}: {}",
        lost.platform,
        lost.devices.join(", ")
    ))
    .saw(beside_others)
    .means("Another driver probably loads a library of the same name first.")
    .about(found.family().topics());
    let has_same_name = |other: &&Registered| {
        let mut names = other
            .driver
            .into_iter()
            .flat_map(|driver| &driver.platforms_alone);
        other.source != found.source && names.any(|listed| listed.platform == lost.platform)
    };
    Some(match all.iter().find(has_same_name) {
        Some(twin) => finding
            .advise(format!(
                "{} gives the same platform. Keep one of the two, for example:",
                twin.name
            ))
            .fix(disable(twin.source))
            .fix_all(case.checked(&case.with_drivers(&[twin.source], &[]))),
        None => finding
            .advise("Give the program that driver alone:")
            .command(format!(
                "clscope run --only {} -- PROGRAM",
                shell(&lost.platform)
            ))
            .advise("For good, take all drivers from one source, such as the distribution."),
    })
}
