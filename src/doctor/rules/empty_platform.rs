//! Judges each platform that has no device, by where it stands and whether it should have one.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "empty-platform",
        summary: "A platform has no device.",
        details: "Mesa, PoCL and ROCm offer a platform even without a device. That is harmless, \
            unless it stands before one with devices: programs that stop at the first empty \
            platform, such as John the Ripper 1.8 and hashcat 3.00, then fail with \
            CL_DEVICE_NOT_FOUND.",
    },
    explains: &[],
    check: Check::ManyWithTrials(check),
};

const MAX_REPORTED: usize = 16;

fn check(case: &Case, trials: &mut Trials) -> Vec<Finding> {
    let platforms = case.report.numbered_platforms();
    let empty = platforms.filter(|(_, platform)| platform.is_empty());
    let mut findings = Vec::new();
    for (number, platform) in empty.take(MAX_REPORTED) {
        let finding = judge(case, trials, number, platform);
        findings.push(finding.concerning(Subject::Platform(number)));
    }
    findings
}

fn judge(case: &Case, trials: &mut Trials, number: usize, platform: &Platform) -> Finding {
    let headline = format!("platform {number}, {}, has no device", platform.title());
    if let Some(later) = first_device_after(case, number) {
        let source = registration_of(case, platform);
        let message = format!("{headline}, and comes before one that has");
        return Finding::new(Warning, message)
            .saw("clGetDeviceIDs finds none")
            .saw(format!("{} is on a later platform", later.label()))
            .means(
                "Programs that stop at the first empty platform, such as John the Ripper 1.8, \
                 fail with CL_DEVICE_NOT_FOUND and never reach it.",
            )
            .fix_all(advice::hide_driver(case, trials, &source));
    }
    if !should_have_device(case, Family::of_platform(platform)) {
        let message = format!("{headline}, which is harmless unless you expected one there");
        return Finding::new(Note, message);
    }
    let severity = if case.has_no_device() { Error } else { Warning };
    let finding = Finding::new(severity, headline)
        .saw("clGetDeviceIDs finds none")
        .means("The driver loads, and finds no hardware that it supports and may open.");
    if case.host().is_some() {
        finding.fix_all(packages::install_suitable_driver(case))
    } else {
        finding.advise(
            "On that machine, `clscope doctor` checks permissions, variables and the GPU's age.",
        )
    }
}

fn first_device_after<'a>(case: &Case<'a>, platform: usize) -> Option<NumberedDevice<'a>> {
    if !crate::read::knowledge(case.report).keeps_platform_order {
        return None;
    }
    case.report
        .devices()
        .find(|device| device.platform_number > platform)
}

fn should_have_device(case: &Case, family: Family) -> bool {
    // PoCL's device is the processor.
    let has_hardware = family == Family::Pocl || case.has_unserved_gpu_for(family);
    has_hardware || (case.has_no_device() && !case.is_bystander(family))
}

/// The file that registers the platform's driver or, failing that, words to stand in its place.
fn registration_of(case: &Case, platform: &Platform) -> String {
    let drivers = case.drivers();
    if let Some(driver) = drivers
        .iter()
        .find(|driver| driver.gives_platform(platform.title()))
    {
        return driver.source.to_owned();
    }
    let usual_name = match Family::of_platform(platform) {
        Family::Clover => "mesa",
        Family::Rusticl => "rusticl",
        Family::Pocl => "pocl",
        _ => return format!("{SYSTEM_VENDORS}, or uninstall its driver"),
    };
    format!("{SYSTEM_VENDORS}/{usual_name}.icd")
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn before_a_platform_with_devices_it_stops_programs() {
        let scene = Scene::paste()
            .platform("Clover", [])
            .platform(CUDA, [gpu()]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[empty-platform]: platform 0, Clover, has no device, and comes before one that has
          seen    clGetDeviceIDs finds none
                  1:0 Card is on a later platform
          means   Programs that stop at the first empty platform, such as John the Ripper 1.8, fail with
                  CL_DEVICE_NOT_FOUND and never reach it.
          fix     For one run, without root:
                    $ clscope run -- PROGRAM
                  For good:
                    $ sudo mv -- /etc/OpenCL/vendors/mesa.icd /etc/OpenCL/vendors/mesa.icd.disabled
        ");
    }

    #[test]
    fn after_one_it_is_harmless() {
        let scene = Scene::paste()
            .platform(CUDA, [gpu()])
            .platform("Clover", []);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[empty-platform]: platform 1, Clover, has no device, which is harmless unless you expected one there
        ");
    }

    #[test]
    fn darktable_does_not_tell_the_order() {
        let scene = Scene::paste()
            .platform("Clover", [])
            .platform(CUDA, [gpu()])
            .with_report(|report| report.source.dialect = Some("darktable".into()));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[empty-platform]: platform 0, Clover, has no device, which is harmless unless you expected one there
        ");
    }

    #[test]
    fn a_paste_that_stops_before_the_devices_does_not_say() {
        let scene = Scene::paste()
            .platform("Clover", [])
            .with_report(|report| report.platforms[0].devices = None);
        scene.assert_silent(&RULE);
    }
}
