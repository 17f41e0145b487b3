//! Finds drivers that only `OCL_ICD_FILENAMES` names, under a loader that does not read it.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "env-ignored-by-loader",
        summary: "A variable names a driver, and the loader in use does not read it.",
        details: "ocl-icd ignores OCL_ICD_FILENAMES before release 2.3.5, while the Khronos and \
            NVIDIA loaders read it. So two programs in one shell can see different platforms.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::OneWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Option<Finding> {
    let loader = case.linux()?.loaders.first()?;
    let overlooked = case.overlooked_drivers(Ignored::UnreadVariable);
    if overlooked.is_empty() {
        return None;
    }
    let libraries: Vec<&str> = overlooked.iter().map(|driver| driver.name).collect();
    let message = format!("the loader in use ignores {FILENAMES_VARIABLE}");
    let finding = Finding::new(Warning, message)
        .saw(format!(
            "the variable names {}, and no .icd file does",
            libraries.join(", ")
        ))
        .saw(format!("{} does not hold the variable's name", loader.path));
    let files: Vec<(&str, &str)> = libraries
        .iter()
        .map(|library| (short_name(library), *library))
        .collect();
    Some(finding.fix_all(advice::register_and_try(
        case,
        trials,
        &files,
        Goal::ADevice,
    )))
}

/// `acme` for `/opt/libacme.so.1`.
fn short_name(library: &str) -> &str {
    let name = file_name(library).trim_start_matches("lib");
    name.split('.').next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn named_by_variable() -> Scene {
        Scene::linux()
            .registration("libacme.so.1")
            .with_registration(|registration| {
                registration.source = FILENAMES_VARIABLE.into();
                registration.content = None;
                registration.ignored = Some(Ignored::UnreadVariable);
            })
    }

    #[test]
    fn only_the_variable_names_it() {
        let scene = named_by_variable();
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[env-ignored-by-loader]: the loader in use ignores OCL_ICD_FILENAMES
          seen    the variable names libacme.so.1, and no .icd file does
                  /usr/lib/libOpenCL.so.1 does not hold the variable's name
          fix       $ sudo mkdir -p /etc/OpenCL/vendors
                    $ printf '%s\n' libacme.so.1 | sudo tee -- /etc/OpenCL/vendors/acme.icd
        ");
    }

    #[test]
    fn a_file_names_it_too() {
        let scene = named_by_variable().working_driver("libacme.so.1", ACME, [gpu()]);
        scene.assert_silent(&RULE);
    }

    #[test]
    fn the_file_goes_where_the_loader_looks() {
        let scene = named_by_variable()
            .with_host(|host| host.vendors_folder.as_mut().unwrap().path = "/opt/own/".into());
        assert_snapshot!(scene.fixes_of(&RULE), @r"
        $ printf '%s\n' libacme.so.1 | sudo tee -- /opt/own/acme.icd
        ");
    }
}
