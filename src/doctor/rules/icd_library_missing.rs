//! Finds a registered driver whose own file is not there, or one that a pasted log did not find.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-library-missing",
        summary: "An .icd file names a library that is not there.",
        details: "An upgrade moved the library or a removal left the file behind. A bare name is \
            looked up as any library is, not in the vendors folder. Loaders skip such a driver \
            in silence.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::ManyWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Vec<Finding> {
    let drivers = case.drivers();
    if drivers.is_empty() {
        return from_log(case);
    }
    // Windows has a rule of its own, with its own fix.
    if case.host().is_some_and(|host| !host.is_linux()) {
        return Vec::new();
    }
    let missing = drivers
        .iter()
        .filter(|driver| is_missing(driver) && !is_name_garbled(driver));
    missing
        .map(|driver| describe(case, trials, driver))
        .collect()
}

fn from_log(case: &Case) -> Vec<Finding> {
    let mut findings = Vec::new();
    for library in case.unopened_libraries() {
        let name = library.name;
        if Family::of_library(name) == Family::Other {
            continue;
        }
        let driver = DriverName {
            registration: None,
            library: Some(name.into()),
        };
        let message = format!("the driver {name} was not found");
        let finding = Finding::new(case.severity_of_complaint(), message)
            .concerning(Subject::Driver(driver))
            .saw(quote(library.line))
            .advise("Reinstall that driver, or write its full path into its .icd file.");
        findings.push(finding);
    }
    findings
}

fn is_missing(driver: &RegisteredDriver) -> bool {
    let Some(library) = driver.library() else {
        let error = driver.load_error();
        return error.is_some_and(|error| error.unopened_library() == Some(driver.name));
    };
    // The linker may look where clscope does not, and a library that ran was found.
    let has_run = driver.has_loaded() || driver.had(&DriverOutcome::Faulted);
    matches!(library.access, Access::Missing | Access::DanglingLink) && !has_run
}

/// A fault of the file that changes the library's name is for `icd-file-malformed`.
fn is_name_garbled(driver: &RegisteredDriver) -> bool {
    let fault = driver.registration.and_then(Registration::content_fault);
    fault.is_some_and(|fault| fault != ContentFault::SecondLine)
}

fn describe(case: &Case, trials: &mut Trials, driver: &RegisteredDriver) -> Finding {
    let evidence = match driver.load_error() {
        Some(error) => error.text,
        None => "the dynamic linker would not find it",
    };
    let message = format!("the driver {} does not exist", driver.name);
    let finding = Finding::new(case.severity_of_lost_driver(driver), message)
        .concerning(driver.subject())
        .saw(driver.named_by())
        .saw(evidence)
        .means("The loader skips this driver in silence.");
    match driver
        .library()
        .and_then(|library| library.found_at.as_deref())
    {
        Some(copy) if driver.has_icd_file() => finding
            .saw(format!("there is a copy at {copy}"))
            .fix_all(advice::replace_icd(
                case,
                driver.source,
                driver.source,
                copy,
            ))
            .fix_all(trials.result_for(
                &case.replacing_driver(driver.source, copy),
                Goal::ADeviceOf(driver.family()),
            )),
        _ => finding
            .advise("If the driver is still wanted, reinstall it.")
            .fix_all(packages::reinstall(case, driver.name))
            .advise("If it was removed on purpose:")
            .fix(advice::disable_driver(case, driver.source)),
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn the_library_was_removed() {
        let scene = Scene::linux().missing_driver("libpocl.so.2");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[icd-library-missing]: the driver libpocl.so.2 does not exist
          seen    /etc/OpenCL/vendors/pocl.icd names it
                  libpocl.so.2: cannot open shared object file: No such file or directory
          means   The loader skips this driver in silence.
          fix     If the driver is still wanted, reinstall it.
                    $ sudo apt install pocl-opencl-icd --no-remove --reinstall
                  If it was removed on purpose:
                    $ sudo mv -- /etc/OpenCL/vendors/pocl.icd /etc/OpenCL/vendors/pocl.icd.disabled
        ");
    }

    #[test]
    fn the_library_has_moved() {
        let scene = Scene::linux()
            .missing_driver("libamdocl64.so")
            .with_library(|library| library.found_at = Some("/opt/rocm/lib/libamdocl64.so".into()));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[icd-library-missing]: the driver libamdocl64.so does not exist
          seen    /etc/OpenCL/vendors/amdocl64.icd names it
                  libamdocl64.so: cannot open shared object file: No such file or directory
                  there is a copy at /opt/rocm/lib/libamdocl64.so
          means   The loader skips this driver in silence.
          fix       $ sudo mv -- /etc/OpenCL/vendors/amdocl64.icd /etc/OpenCL/vendors/amdocl64.icd.disabled
                    $ printf '%s\n' /opt/rocm/lib/libamdocl64.so | sudo tee -- /etc/OpenCL/vendors/amdocl64.icd
        ");
    }

    #[test]
    fn a_driver_counts_however_many_complaints_precede_it() {
        let mut scene = Scene::paste();
        for library in ["liba.so", "libb.so", "libc.so", "libd.so", "libamdocl64.so"] {
            scene = scene.logged(&not_opened(library));
        }
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[icd-library-missing]: the driver libamdocl64.so was not found
          seen    logged: libamdocl64.so: cannot open shared object file: No such file or directory
          fix     Reinstall that driver, or write its full path into its .icd file.
        ");
    }

    #[test]
    fn a_missing_dependency_is_not_the_driver() {
        let scene = Scene::linux().unloadable_driver("libacme.so", &not_opened("libtinfo.so.5"));
        scene.assert_silent(&RULE);
    }

    #[test]
    fn an_image_that_is_left_with_no_driver_is_in_error() {
        let is_error = |scene: Scene| scene.unlisted().findings_of(&RULE).starts_with("error");
        let without_pocl = Scene::linux().missing_driver("libpocl.so.2");
        assert!(is_error(without_pocl.clone()));
        assert!(!is_error(without_pocl.registration("libacme.so")));

        let not_started = Scene::linux().missing_driver(NVIDIA_LIBRARY);
        assert!(!is_error(not_started.clone()));
        assert!(is_error(not_started.gpu_on_bus(NVIDIA, 0x2204, "nvidia")));
    }
}
