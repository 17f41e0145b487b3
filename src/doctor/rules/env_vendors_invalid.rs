//! Blames the variable that replaces the vendors folder, where the loader gets nothing from it.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "env-vendors-invalid",
        summary: "OCL_ICD_VENDORS or OPENCL_VENDOR_PATH names nothing that the loader can use.",
        details: "The variable replaces /etc/OpenCL/vendors, so a wrong value hides every \
            driver. It takes one folder, never a list. Only ocl-icd also takes a file or an \
            empty value, and NVIDIA's loader needs a closing slash.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::OneWithTrials(check),
};

/// What is wrong with the variable's value.
struct Mistake {
    description: &'static str,
    cure: Setting,
}

fn check(case: &Case, trials: &mut Trials) -> Option<Finding> {
    let host = case.linux()?;
    if !case.report.platforms.is_empty() || case.report.loader_error().is_some() {
        return None;
    }
    let folder = host.vendors_folder.as_ref()?;
    let variable = [VENDORS_VARIABLE, "OPENCL_VENDOR_PATH"]
        .into_iter()
        .find(|variable| host.variable(variable) == Some(&folder.path))?;
    let Mistake { description, cure } = find_mistake(case, trials, variable, folder)?;
    let message = format!("{variable} hides every driver: {description}");
    let finding = Finding::new(Error, message)
        .saw(format!("{variable}={}", folder.path))
        .means(format!("The loader reads it in place of {SYSTEM_VENDORS}."))
        .fix_all(advice::try_variables(case, trials, &cure, Goal::ADevice));
    // ocl-icd takes a value that is no folder for a library, which then fails to load.
    let drivers = case.drivers();
    let supposed_libraries = drivers.iter().filter(|driver| driver.source == variable);
    Some(
        finding.concerning_all(
            supposed_libraries.map(|driver| Subject::Registration(driver.identity())),
        ),
    )
}

fn find_mistake(
    case: &Case,
    trials: &mut Trials,
    variable: &str,
    folder: &Folder,
) -> Option<Mistake> {
    let exists = folder.access == Access::Granted;
    // ocl-icd does not mind a missing slash.
    let lacks_slash = !case.linux()?.may_use_ocl_icd() && !folder.path.ends_with('/');
    if leads_to_a_driver(case) {
        let cure = Setting::default().set(variable, &format!("{}/", folder.path));
        if exists && lacks_slash && trials.effect(&cure) == Effect::Helps {
            let description = "this loader needs a slash after the folder";
            return Some(Mistake { description, cure });
        }
        return None;
    }
    let description = match folder.access {
        Access::Granted if lacks_slash => "this loader takes only a folder, with a slash after it",
        // An empty folder is for `no-icd-installed`, and a locked one for `icd-file-unreadable`.
        Access::Granted | Access::Denied => return None,
        _ if folder.path.contains(':') => "no loader takes a list",
        _ => "there is no such folder",
    };
    let cure = Setting::default().unset(variable);
    Some(Mistake { description, cure })
}

/// Whether the value is a folder with an `.icd` file, such a file, or a library that exists.
fn leads_to_a_driver(case: &Case) -> bool {
    case.drivers().iter().any(|driver| {
        let is_found = driver
            .library()
            .is_some_and(|library| library.path.is_some());
        driver.source != VENDORS_VARIABLE || driver.has_loaded() || is_found
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn redirected(path: &str, access: Access) -> Scene {
        let folder = Folder {
            path: path.into(),
            access,
        };
        Scene::linux()
            .variable(VENDORS_VARIABLE, path)
            .with_host(|host| host.vendors_folder = Some(folder))
    }

    #[test]
    fn a_list_of_folders() {
        let unset = Setting::default().unset(VENDORS_VARIABLE);
        let scene = redirected("/a:/b", Access::Missing).tried(unset, 1);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[env-vendors-invalid]: OCL_ICD_VENDORS hides every driver: no loader takes a list
          seen    OCL_ICD_VENDORS=/a:/b
          means   The loader reads it in place of /etc/OpenCL/vendors.
          fix       $ unset OCL_ICD_VENDORS
                  checked: this gives 1 device
        ");
    }

    #[test]
    fn an_empty_folder_is_valid() {
        let scene = redirected("/opt/vendors", Access::Granted);
        scene.assert_silent(&RULE);
    }
}
