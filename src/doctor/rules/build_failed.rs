use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "build-failed",
        summary: "A device cannot build a trivial kernel.",
        details: "The device is listed, but programs fail with -11 or -15, and clinfo shows \"create kernel : error \
            -46\". The build log says why. If clscope's kernel builds and a program's does not, the fault is in \
            the program's kernel.",
    },
    explains: &[],
    check: Check::One(check),
};

const LOG_LINES: usize = 10;

fn check(case: &Case) -> Option<Finding> {
    let failures = case.failures(&[
        "clCreateProgramWithSource",
        "clBuildProgram",
        "clCreateKernel",
    ]);
    let Some(first) = failures.first() else {
        return from_log(case);
    };
    let log = failures
        .iter()
        .find_map(|failure| failure.placed.build_log.as_deref())
        .unwrap_or_default();
    let is_by_design = failures
        .iter()
        .all(|failure| failure.placed.answers.flag("CL_DEVICE_COMPILER_AVAILABLE") == Some(false));
    let finding = Finding::new(
        if is_by_design { Note } else { Error },
        format!(
            "a trivial kernel does not build on {}",
            first.placed.label()
        ),
    )
    .saw_all(at_most(failures.iter().map(Failure::describe)))
    .saw_all(
        log.lines()
            .filter(|line| !line.trim().is_empty())
            .take(LOG_LINES)
            .map(|line| format!("log: {line}")),
    )
    .about(
        failures
            .iter()
            .flat_map(|failure| failure.family().topics()),
    );
    let without_flags = case
        .host()
        .and_then(|host| host.variable("POCL_EXTRA_BUILD_FLAGS"));
    Some(match without_flags {
        _ if is_by_design => {
            finding.means("The device has no compiler, as is usual for an FPGA board, and runs prebuilt binaries only.")
        }
        Some(flags) => finding.saw(format!("POCL_EXTRA_BUILD_FLAGS={flags}")).command("unset POCL_EXTRA_BUILD_FLAGS"),
        None => finding
            .means("The driver's compiler is broken, so no program can use the device.")
            .advise("Follow the log, or reinstall the driver with its compiler libraries."),
    })
}

/// A compiler that aborts leaves no error code.
fn from_log(case: &Case) -> Option<Finding> {
    let has_died = case.report.source.cut || !case.report.faults.is_empty();
    let aborts = case.logged(&[
        "LLVM ERROR",
        "Cannot select:",
        "Final linking",
        "unable to find library",
        "cannot open file",
        "llvm::",
        "clang::",
    ]);
    let aborts = aborts
        .into_iter()
        .filter(|line| has_died && !line.contains("CommandLine"));
    let evidence = any(aborts.chain(case.logged(&[
        "build failed",
        "CL_BUILD_PROGRAM_FAILURE",
        "CL_COMPILE_PROGRAM_FAILURE",
    ])))?;
    let finding = Finding::new(
        if has_died { Error } else { Warning },
        "a kernel build failed",
    )
    .saw_all(evidence);
    Some(finding.advise("If `clscope doctor` builds its trivial kernel on that machine, the program's kernel is at fault; if not, the driver. PoCL's link errors call for the C library's development files."))
}
