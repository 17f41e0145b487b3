//! Finds that nothing is registered where the loader looks.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "no-icd-installed",
        summary: "No OpenCL driver is registered.",
        details: "The loader, the headers and clinfo are not drivers. Each GPU vendor's OpenCL \
            comes in a package apart from its graphics driver, and registers itself with a file \
            in /etc/OpenCL/vendors.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::OneWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Option<Finding> {
    let host = case.host()?;
    // Apple's framework needs no registration.
    if host.system == System::MacOs
        || host.active().next().is_some()
        || !case.report.platforms.is_empty()
    {
        return None;
    }
    let evidence = match &host.vendors_folder {
        None => "the registry names no OpenCL driver".into(),
        Some(Folder { path, access }) => match access {
            Access::Granted => format!("{path} holds no .icd file"),
            Access::Missing => format!("{path} does not exist"),
            // Nobody knows what it holds.
            _ => return None,
        },
    };
    let is_redirected = host.variable(VENDORS_VARIABLE).is_some()
        && !case.overlooked_drivers(Ignored::OtherFolder).is_empty();
    let finding = if is_redirected {
        let message =
            format!("no OpenCL driver is installed in the folder that {VENDORS_VARIABLE} names");
        let cure = Setting::default().unset(VENDORS_VARIABLE);
        Finding::new(Error, message)
            .advise(format!("Use the drivers in {SYSTEM_VENDORS}:"))
            .fix_all(advice::try_variables(case, trials, &cure, Goal::ADevice))
    } else {
        Finding::new(Error, "no OpenCL driver is installed")
    };
    Some(
        finding
            .saw(evidence)
            .fix_all(packages::install_suitable_driver(case)),
    )
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn the_folder_is_empty() {
        let scene = Scene::linux();
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[no-icd-installed]: no OpenCL driver is installed
          seen    /etc/OpenCL/vendors holds no .icd file
          fix     Install the GPU vendor's OpenCL driver or, to use the CPU, PoCL:
                    $ sudo apt install pocl-opencl-icd --no-remove
        ");
    }

    #[test]
    fn a_broken_driver_is_still_installed() {
        let scene = Scene::linux().missing_driver("libacme.so");
        scene.assert_silent(&RULE);
    }
}
