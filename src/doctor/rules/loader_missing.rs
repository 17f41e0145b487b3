use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "loader-missing",
        summary: "There is no OpenCL loader.",
        details: "Programs reach drivers through libOpenCL.so.1, or OpenCL.dll on Windows. Without it they fail to \
            start or report no OpenCL, whatever drivers are installed. It comes in a package of its own; on \
            Windows, with the GPU's driver.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let in_files = case
        .linux()
        .filter(|host| !case.is_listed && host.loaders.is_empty());
    let in_log = case
        .logged(&["libOpenCL.so.1: cannot open"])
        .into_iter()
        .filter(|_| case.report.platforms.is_empty());
    let in_files = in_files.map(|_| "libOpenCL.so.1 is not in the linker's search path".to_owned());
    let evidence = any(case
        .report
        .loader_error()
        .map(String::from)
        .into_iter()
        .chain(in_files)
        .chain(in_log))?;
    let waiting = case
        .report
        .drivers
        .iter()
        .flat_map(|driver| &driver.platforms_alone)
        .flat_map(|platform| &platform.devices);
    Some(
        Finding::new(Error, "no OpenCL loader is installed")
            .saw_all(evidence)
            .saw_all(at_most(waiting.map(|device| {
                format!("without the loader, a driver lists {device}")
            })))
            .means("Programs reach every driver through the loader, so none can use OpenCL.")
            .fix_all(install(case, Package::Loader)),
    )
}
