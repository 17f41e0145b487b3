use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-not-a-driver",
        summary: "An .icd file names something that is no OpenCL driver.",
        details: "A driver hands out clIcdGetPlatformIDsKHR through clGetExtensionFunctionAddress. A file that names \
            libOpenCL.so makes the loader load a loader, which can hang every program. ocl-icd also drops a \
            driver whose platform lacks cl_khr_icd.",
    },
    explains: MISREGISTRATION,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    case.registered()
        .iter()
        .filter(|found| found.wrong_architecture(case).is_none())
        .filter_map(|found| judge(case, found))
        .collect()
}

fn judge(case: &Case, found: &Registered) -> Option<Finding> {
    // Another loader may simply not have been told of the driver.
    let is_ocl_icd = case
        .linux()
        .and_then(|host| host.loaders.first())
        .is_some_and(|loader| loader.is_ocl_icd);
    let is_dropped = |driver: &Driver| {
        driver.outcome == DriverOutcome::NoPlatform
            && driver.alone == Some(DriverOutcome::Listed)
            && driver.unresolved.is_none()
    };
    let is_no_library = |error: &&str| {
        ["invalid ELF header", "file too short", "Is a directory"]
            .iter()
            .any(|mark| error.contains(mark))
    };
    let evidence = match (
        found.load_error().filter(is_no_library),
        found.library().and_then(|library| library.role),
    ) {
        _ if is_ocl_icd && found.driver.is_some_and(is_dropped) => {
            "alone it gives a platform, and the loader drops it; a platform needs cl_khr_icd and an ICD suffix"
        }
        _ if found.has_loaded() => return None,
        (Some(error), _) => error,
        (_, Some(Role::Loader)) => "it is an OpenCL loader",
        (_, Some(Role::NoLibrary)) => "it is not a shared library",
        (_, Some(Role::OtherLibrary)) if found.load_error().is_none() => {
            "it does not define clGetExtensionFunctionAddress"
        }
        _ if found.had(&DriverOutcome::NotADriver) => {
            "it loads, and does not offer clIcdGetPlatformIDsKHR"
        }
        _ => return None,
    };
    Some(
        Finding::new(
            Warning,
            format!("{} is not a driver that the loader accepts", found.name),
        )
        .saw(format!("{} names it", found.source))
        .saw(evidence)
        .advise("Name the vendor's driver library there, never libOpenCL, or take the file away:")
        .fix(disable(found.source)),
    )
}
