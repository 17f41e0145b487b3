use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-library-missing",
        summary: "An .icd file names a library that is not there.",
        details: "An upgrade moved the library or a removal left the file behind. A bare name is looked up as any \
            library is, not in the vendors folder. Loaders skip such a driver in silence.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let registered = case.registered();
    let in_paste = case.unloadable_in_log().into_iter().filter(|(library, _)| {
        registered.is_empty() && Family::of_library(library) != Family::Other
    });
    let in_paste = in_paste.map(|(library, line)| {
        let finding = Finding::new(
            case.severity_of_logged(),
            format!("the driver {library} was not found"),
        )
        .saw(line);
        finding
            .advise("Reinstall that driver, or write its full path into its .icd file.")
            .about(Family::of_library(&library).topics())
    });
    registered
        .iter()
        .filter(|_| case.host().is_none_or(Host::is_linux))
        .filter_map(|found| judge(case, found))
        .chain(in_paste)
        .collect()
}

fn judge(case: &Case, found: &Registered) -> Option<Finding> {
    let is_missing = match found.library() {
        Some(library) => {
            matches!(library.access, Access::Missing | Access::DanglingLink)
                && !found.has_loaded()
                && !found.had(&DriverOutcome::Faulted)
        }
        None => found
            .load_error()?
            .starts_with(&format!("{}: cannot open", found.name)),
    };
    if !is_missing
        || found.registration.is_some_and(|registration| {
            registration
                .content_fault()
                .is_some_and(|fault| !fault.contains("second line"))
        })
    {
        return None;
    }
    let finding = Finding::new(Warning, format!("the driver {} does not exist", found.name))
        .saw(format!("{} names it", found.source))
        .saw(
            found
                .load_error()
                .unwrap_or("the dynamic linker would not find it"),
        )
        .means("The loader skips this driver in silence.")
        .about(found.family().topics());
    Some(
        match found
            .library()
            .and_then(|library| library.found_at.as_deref())
        {
            Some(copy) if found.source.ends_with(".icd") => finding
                .saw(format!("there is a copy at {copy}"))
                .fix(write_icd(found.source, copy))
                .fix_all(case.checked(&case.with_drivers(&[found.source], &[copy]))),
            _ => finding
                .advise("If the driver is still wanted, reinstall it.")
                .fix_all(install(case, Package::Driver(found.family())))
                .advise("If it was removed on purpose:")
                .fix(disable(found.source)),
        },
    )
}
