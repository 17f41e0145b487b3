//! Reports each platform on which `clGetDeviceIDs` failed.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "device-listing-failed",
        summary: "A platform fails when asked for its devices.",
        details: "clGetDeviceIDs returned an error other than \"not found\". Many programs, \
            clinfo among them, stop there and never reach the other platforms.",
    },
    explains: &[&["expected-device-missing"]],
    check: Check::Many(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let platforms = case.report.platforms.iter();
    platforms
        .filter_map(|platform| judge(case, platform))
        .collect()
}

fn judge(case: &Case, platform: &Platform) -> Option<Finding> {
    let error = errors::describe(platform.devices_error?);
    let message = format!("the platform {} cannot list its devices", platform.title());
    // It has no subject: programs stop here, so it concerns the other platforms too.
    let finding = Finding::new(Error, message)
        .saw(format!("clGetDeviceIDs returned {error}"))
        .advise("Restart, then reinstall its driver.")
        .fix_all(advice::run_with_working_drivers(
            case,
            "To let programs reach the other platforms:",
        ));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn out_of_memory(scene: Scene) -> Scene {
        scene
            .platform(ACME, [])
            .with_report(|report| report.platforms[0].devices_error = Some(-6))
    }

    #[test]
    fn a_platform_fails() {
        let scene = out_of_memory(Scene::linux());
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[device-listing-failed]: the platform Acme cannot list its devices
          seen    clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY (-6)
          fix     Restart, then reinstall its driver.
                  To let programs reach the other platforms:
                    $ clscope run -- PROGRAM
        ");
    }

    #[test]
    fn windows_is_not_offered_run() {
        let scene = out_of_memory(Scene::on(System::Windows));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[device-listing-failed]: the platform Acme cannot list its devices
          seen    clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY (-6)
          fix     Restart, then reinstall its driver.
        ");
    }

    #[test]
    fn having_no_device_is_no_failure() {
        let scene = Scene::linux().platform(ACME, []);
        scene.assert_silent(&RULE);
    }
}
