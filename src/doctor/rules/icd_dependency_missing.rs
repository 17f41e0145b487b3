use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-dependency-missing",
        summary: "A driver needs a library or a symbol that is missing.",
        details: "The driver's own file exists, but dlopen fails on another: one that is not installed, or an older \
            copy that comes first in the search path. An undefined function stops only the Khronos and NVIDIA \
            loaders, since ocl-icd binds late.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let registered = case.registered();
    let is_dependency = |library: &str| {
        Family::of_library(library) == Family::Other
            && !["libOpenCL", "libamd_comgr", "libcuda", "libaticalrt"]
                .iter()
                .any(|own| library.contains(own))
    };
    let in_paste = case
        .unloadable_in_log()
        .into_iter()
        .filter(|(library, _)| registered.is_empty() && is_dependency(library))
        .map(|(library, line)| {
            let finding = Finding::new(
                case.severity_of_logged(),
                format!("{library} could not be loaded"),
            )
            .saw(line);
            finding
                .means("A driver that needs it is skipped.")
                .advise("Install the package with exactly that file:")
                .fix(find_package_of(case, &library))
        });
    registered
        .iter()
        .filter_map(|found| judge(case, found))
        .chain(in_paste)
        .collect()
}

fn judge(case: &Case, found: &Registered) -> Option<Finding> {
    let error = found
        .load_error()
        .or(found.driver.and_then(|driver| driver.unresolved.as_deref()));
    let by_files = found
        .library()
        .filter(|_| found.driver.is_none())
        .and_then(|library| library.missing_dependencies.first());
    let missing = error
        .and_then(|error| Some(error.split_once(": cannot open")?.0))
        .filter(|missing| *missing != found.name);
    let finding = |what: String| {
        let evidence = error
            .map(String::from)
            .or(by_files.map(|library| format!("{library} is not in the linker's search path")));
        Finding::new(Warning, format!("the driver {} {what}", found.name))
            .saw(format!("{} names it", found.source))
            .saw_all(evidence)
            .about(found.family().topics())
    };
    if let Some(library) = missing.or(by_files.map(String::as_str)) {
        let finding = finding(format!("needs {library}, which is missing"))
            .means("The loader skips this driver in silence.");
        return Some(
            finding
                .advise("Install the package with exactly that file:")
                .fix(find_package_of(case, library)),
        );
    }
    // Windows says that a module, or a function, was not found, and not which.
    let is_there = found
        .library()
        .is_some_and(|library| library.access == Access::Granted);
    if is_there
        && error.is_some_and(|error| {
            error.ends_with("(os error 126)") || error.ends_with("(os error 127)")
        })
    {
        let finding = finding("needs a library that is missing or too old".into());
        return Some(
            finding
                .means("The loader skips this driver in silence.")
                .advise("Reinstall the driver, and restart."),
        );
    }
    error.filter(|error| {
        error.contains("undefined symbol") || error.contains("not found (required by")
    })?;
    let without_path = Setting::default().unset("LD_LIBRARY_PATH");
    let is_shadowed = case
        .host()
        .is_some_and(|host| host.variable("LD_LIBRARY_PATH").is_some())
        && case.helps(&without_path) == Some(true);
    let finding = finding("needs a symbol that its libraries lack".into()).means(match found.load_error().is_none() {
        true => "ocl-icd loads it all the same, until that function is called; the Khronos and NVIDIA loaders skip it.",
        false => {
            "An older copy of a library comes first in the search path, or the driver was built for a newer system."
        }
    });
    Some(if is_shadowed {
        finding.fix_all(apply(case, &without_path))
    } else {
        finding.advise("Update the driver together with its libraries, and take bundled copies off LD_LIBRARY_PATH.")
    })
}
