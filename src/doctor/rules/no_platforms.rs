use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "no-platforms",
        summary: "The loader lists no platform.",
        details: "Programs see CL_PLATFORM_NOT_FOUND_KHR (-1001) or \"Number of platforms 0\". Many causes end this \
            way, since loaders drop a broken driver in silence; where one can be proved, it is reported as the \
            root.",
    },
    explains: &["expected-device-missing"],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let report = case.report;
    let outcomes = report
        .drivers
        .iter()
        .filter(|driver| driver.outcome == DriverOutcome::NoPlatform);
    let finding = Finding::new(Error, "there is no OpenCL platform")
        .saw(
            report
                .platforms_error
                .map_or("the loader lists none".into(), |code| {
                    format!("clGetPlatformIDs returned {}", errors::describe(code))
                }),
        )
        .saw_all(outcomes.map(|driver| format!("{} loads and offers none", driver.label())))
        .saw_all(report.drivers.iter().filter_map(|driver| {
            Some(format!(
                "{} does not load: {}",
                driver.label(),
                driver.load_error()?
            ))
        }));
    (case.is_whole() && report.platforms.is_empty()).then(|| match case.host() {
        Some(_) => finding
            .means("NVIDIA's and Intel's drivers offer no platform when they find no GPU that they can use.")
            .fix_all(install_suitable_driver(case)),
        None => finding
            .means("No driver is installed, or the loader dropped one that failed. A listing cannot tell which.")
            .advise("On that machine, this names the cause:")
            .command("clscope doctor"),
    })
}
