//! Compares what each driver lists alone with what it lists through the loader.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "driver-conflict",
        summary: "A driver has devices when loaded alone, and none beside the other drivers.",
        details: "The loader puts every driver into one process, which holds one copy of each \
            library. A driver that brings its own libstdc++, or a second release of the same \
            driver, gets the copy that was loaded first.",
    },
    explains: &[&[
        "icd-dependency-missing",
        "empty-platform",
        "gpu-count-mismatch",
        "expected-device-missing",
    ]],
    check: Check::ManyWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Vec<Finding> {
    let drivers = case.drivers();
    if drivers.len() < 2 {
        return Vec::new();
    }
    drivers
        .iter()
        .filter_map(|driver| judge(case, trials, driver, &drivers))
        .collect()
}

fn judge(
    case: &Case,
    trials: &mut Trials,
    driver: &RegisteredDriver,
    all: &[RegisteredDriver],
) -> Option<Finding> {
    let probed = driver.probed?;
    let lost = case.report.seen_only_alone(probed)?;
    let is_emptied = |platform: &Platform| platform.is_empty() && platform.title() == lost.platform;
    let beside_others = if let DriverOutcome::LoadFailed(error) = &probed.outcome {
        format!("beside the others it does not load: {error}")
    } else if case.report.platforms.iter().any(is_emptied) {
        "beside the others its platform has no device".into()
    } else {
        return None;
    };
    let message = format!(
        "the driver {} works only without the other drivers",
        driver.name
    );
    let finding = Finding::new(Warning, message)
        .concerning(driver.subject())
        .saw(format!(
            "alone it gives {}: {}",
            lost.platform,
            lost.devices.join(", ")
        ))
        .saw(beside_others)
        .means("Another driver probably loads a library of the same name first.");
    // Intel's runtimes for the GPU and the CPU give their platforms one name, and are no twins.
    let twin = all.iter().find(|other| {
        other.source != driver.source
            && other.family() == driver.family()
            && other.gives_platform(&lost.platform)
    });
    Some(match twin {
        Some(twin) => finding
            .advise(format!(
                "The driver {} gives the same platform. Keep one of the two, for example:",
                twin.name
            ))
            .fix_all(removal::disable(
                case,
                trials,
                twin.source,
                Goal::Platform(lost),
            )),
        None => finding
            .fix_all(advice::run_with_only(
                case,
                "Give the program that driver alone:",
                &lost.platform,
            ))
            .advise("For good, take all drivers from one source, such as the distribution."),
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn two_drivers() -> Scene {
        Scene::linux()
            .working_driver("libacme.so", ACME, [gpu()])
            .working_driver("libother.so", "Other One", [gpu()])
    }

    #[test]
    fn the_second_gets_the_firsts_library() {
        let error = "libshared.so.1: version `NEW' not found (required by libother.so)";
        let scene = two_drivers().with_report(|report| {
            report.platforms.pop();
            report.drivers[1].outcome = DriverOutcome::LoadFailed(error.into());
        });
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[driver-conflict]: the driver libother.so works only without the other drivers
          seen    alone it gives Other One: Card
                  beside the others it does not load: libshared.so.1: version `NEW' not found (required by
                  libother.so)
          means   Another driver probably loads a library of the same name first.
          fix     Give the program that driver alone:
                    $ clscope run --only 'Other One' -- PROGRAM
                  For good, take all drivers from one source, such as the distribution.
        ");
    }

    #[test]
    fn both_work_together() {
        let scene = two_drivers();
        scene.assert_silent(&RULE);
    }
}
