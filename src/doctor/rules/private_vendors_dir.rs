use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "private-vendors-dir",
        summary: "The loader in use reads a vendors folder of its own.",
        details: "The loaders of conda, Nix and cluster modules have another folder compiled in, so drivers registered \
            in /etc/OpenCL/vendors work for system programs and not for theirs.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case
        .linux()
        .filter(|host| host.variable(VENDORS_VARIABLE).is_none_or(str::is_empty))?;
    let loader = host.loaders.first()?;
    let folder = loader
        .default_folder
        .as_ref()
        .filter(|folder| *folder != SYSTEM_VENDORS)?;
    let unseen = any(case
        .unread_registrations(Ignored::OtherFolder)
        .into_iter()
        .map(|(registration, _)| format!("{} is not in it", registration.source)))?;
    let cure = Setting::default().set(VENDORS_VARIABLE, &format!("{SYSTEM_VENDORS}/"));
    (case.helps(&cure) != Some(false)).then(|| {
        Finding::new(
            Warning,
            "the loader in use does not read the system's drivers",
        )
        .saw(format!("{} reads {folder}", loader.path))
        .saw_all(unseen)
        .fix_all(apply(case, &cure))
        .advise("In a conda environment, `conda install ocl-icd-system` does the same for good.")
    })
}
