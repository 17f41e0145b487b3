//! Notes drivers that are registered on macOS, where Apple's framework does not read registrations.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "macos-framework-split",
        summary: "On macOS, a program sees either Apple's devices or other drivers'.",
        details: "Apple's framework is no installable driver and loads none, so PoCL and Apple's \
            GPU never appear together unless a wrapper joins them.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.host()?;
    if host.system != System::MacOs || host.registrations.is_empty() {
        return None;
    }
    let evidence = host
        .registrations
        .iter()
        .map(|registration| format!("{} is registered for another loader", registration.source));
    let message = "Apple's framework does not list the other installed drivers";
    let finding = Finding::new(Note, message).saw_all(evidence).advise(format!(
        "Link the program against the loader that it should use, or join the two with conda's {}.",
        packages::CONDA_APPLE_WRAPPER
    ));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn pocl_is_installed_too() {
        let scene = Scene::on(System::MacOs).registration("libpocl.dylib");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[macos-framework-split]: Apple's framework does not list the other installed drivers
          seen    /etc/OpenCL/vendors/pocl.icd is registered for another loader
          fix     Link the program against the loader that it should use, or join the two with conda's
                  ocl_icd_wrapper_apple.
        ");
    }

    #[test]
    fn apples_framework_is_all_there_is() {
        let scene = Scene::on(System::MacOs);
        scene.assert_silent(&RULE);
    }
}
