use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "device-listing-failed",
        summary: "A platform fails when asked for its devices.",
        details: "clGetDeviceIDs returned an error other than \"not found\". Many programs, clinfo among them, stop \
            there and never reach the other platforms.",
    },
    explains: &["expected-device-missing"],
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let finding = |platform: &Platform| {
        Some(
            Finding::new(
                Error,
                format!("the platform {} cannot list its devices", platform.title()),
            )
            .saw(format!(
                "clGetDeviceIDs returned {}",
                errors::describe(platform.devices_error?)
            ))
            .advise("Restart, then reinstall its driver.")
            .advise("To let programs reach the other platforms:")
            .command("clscope run -- PROGRAM"),
        )
    };
    case.report.platforms.iter().filter_map(finding).collect()
}
