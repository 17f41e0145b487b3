use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "env-vendors-invalid",
        summary: "OCL_ICD_VENDORS or OPENCL_VENDOR_PATH names nothing that the loader can use.",
        details: "The variable replaces /etc/OpenCL/vendors, so a wrong value hides every driver. It takes one folder, \
            never a list. Only ocl-icd also takes a file or an empty value, and NVIDIA's loader needs a closing \
            slash.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case
        .linux()
        .filter(|_| case.report.platforms.is_empty() && case.report.loader_error().is_none())?;
    let folder = host.vendors_folder.as_ref()?;
    let name = [VENDORS_VARIABLE, "OPENCL_VENDOR_PATH"]
        .into_iter()
        .find(|name| host.variable(name) == Some(&folder.path))?;
    let is_ocl_icd = host.loaders.first().is_none_or(|loader| loader.is_ocl_icd);
    let names_driver = case.registered().iter().any(|found| {
        found.source != VENDORS_VARIABLE
            || found.has_loaded()
            || found
                .library()
                .is_some_and(|library| library.path.is_some())
    });
    let with_slash = Setting::default().set(name, &format!("{}/", folder.path));
    let (fault, cure) = match &folder.access {
        Access::Denied => return None,
        Access::Granted
            if !is_ocl_icd
                && names_driver
                && !folder.path.ends_with('/')
                && case.helps(&with_slash) == Some(true) =>
        {
            ("this loader needs a slash after the folder", with_slash)
        }
        _ if names_driver => return None,
        Access::Granted if is_ocl_icd || folder.path.ends_with('/') => return None,
        Access::Granted => (
            "this loader takes only a folder, with a slash after it",
            Setting::default().unset(name),
        ),
        _ if folder.path.contains(':') => {
            ("no loader takes a list", Setting::default().unset(name))
        }
        _ => ("there is no such folder", Setting::default().unset(name)),
    };
    Some(
        Finding::new(Error, format!("{name} hides every driver: {fault}"))
            .saw(format!("{name}={}", folder.path))
            .means(format!("The loader reads it in place of {SYSTEM_VENDORS}."))
            .fix_all(apply(case, &cure)),
    )
}
