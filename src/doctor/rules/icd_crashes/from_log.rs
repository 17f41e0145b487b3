//! Judges a crash from a log alone. It blames a driver only as far as the log does.

use crate::doctor::rules::prelude::*;
use crate::report::Report;
use crate::report::pasted_host::Stop;
use crate::symptom::crash::Site;
use crate::symptom::loading::LibraryRole;

/// The dialects in which a program that computes tells of its own run.
const PROGRAMS_LOGS: [&str; 6] = [
    Report::LOG_DIALECT,
    "hashcat",
    "darktable",
    "clpeak",
    "ggml",
    "pyopencl",
];

pub fn finding(case: &Case) -> Option<Finding> {
    // Drivers end the process after a fault of the GPU, which has a finding of its own.
    let follows_gpu_fault =
        |line: &LogLine| line.shows(Hardware::GpuMemoryFault) || line.shows(Hardware::QueueAborted);
    if !case.logged_where(follows_gpu_fault).is_empty() {
        return None;
    }
    if let Some(finding) = by_drivers_word(case).or_else(|| by_strace(case)) {
        return Some(finding);
    }
    match case.crash_site() {
        Some((site, line)) => at_site(case, site, line),
        None => while_listing(case).or_else(|| somewhere(case)),
    }
}

fn by_drivers_word(case: &Case) -> Option<Finding> {
    let lines = case.logged(Crash::DriverAborted);
    if lines.is_empty() {
        return None;
    }
    let finding = Finding::new(Error, "a driver ended the program")
        .saw_all(quoted(&lines))
        .means("It met a state that it did not expect, and gave up.");
    Some(with_causes(finding, case))
}

fn by_strace(case: &Case) -> Option<Finding> {
    let calls = case.report.pasted_host.strace.as_ref()?;
    let (Stop::Crashed(signal), last) = calls.stop_while_loading()? else {
        return None;
    };
    let finding = Finding::new(Error, "the program crashed while its drivers were loading")
        .saw(format!("strace: {signal}, after {} was opened", last.path));
    Some(with_causes(finding, case))
}

fn at_site(case: &Case, site: Site, line: &LogLine) -> Option<Finding> {
    let place = match site.role? {
        LibraryRole::Loader => "the OpenCL loader",
        // `windows-compat-layer` reports that crash, with its own cure.
        LibraryRole::CompatibilityLayer => return None,
        role if role.is_part_of_driver() => "a driver",
        _ => return None,
    };
    let endings =
        case.logged_where(|line| line.shows(Crash::Crashed) || line.shows(Crash::Aborted));
    let has_crashed = line.shows(Crash::CrashedInModule) || !endings.is_empty();
    let (severity, what) = if has_crashed {
        (Error, "the program crashed")
    } else {
        (Warning, "the backtrace ends")
    };
    let other_ending = endings.into_iter().find(|ending| ending.text != line.text);
    let finding = Finding::new(severity, format!("{what} inside {place}, in {}", site.name))
        .saw_all(other_ending.map(quote))
        .saw(quote(line));
    Some(with_causes(finding, case))
}

fn while_listing(case: &Case) -> Option<Finding> {
    let in_call = case.logged(Crash::CrashedInCall);
    if !in_call.is_empty() {
        let finding = Finding::new(Error, "the program crashed inside a call of OpenCL's");
        return Some(with_causes(finding.saw_all(quoted(&in_call)), case));
    }
    let mut lines = case.logged(Crash::ListingCrashed);
    // Beside a whole listing, a crash was some other program's.
    let report = case.report;
    if !is_programs_log(case) && (report.source.cut || report.platforms.is_empty()) {
        lines = case
            .logged_where(|line| line.shows(Crash::Crashed) || line.shows(Crash::ListingCrashed));
    }
    if lines.is_empty() {
        return None;
    }
    let message = "the reporting tool crashed, probably inside a driver";
    let finding = Finding::new(Warning, message)
        .saw_all(quoted(&lines))
        .advise("On that machine, this loads each driver alone and names the culprit:")
        .command("clscope doctor");
    Some(finding)
}

/// A crash with nothing else to go by. After another failure, it is more likely that one's sequel.
fn somewhere(case: &Case) -> Option<Finding> {
    let lines = case.logged(Crash::Crashed);
    let is_of_crash = |line: &LogLine| {
        let mut symptoms = line.symptoms().iter();
        symptoms.all(|symptom| matches!(symptom, Symptom::Crash(_)))
    };
    let is_all = case.lines_left_by(&[]).into_iter().all(is_of_crash);
    if lines.is_empty() || !is_programs_log(case) || !is_all {
        return None;
    }
    let message = "the program crashed, and the text does not say whether in a driver";
    let finding = Finding::new(Warning, message)
        .concerning(Subject::LateCall)
        .saw_all(quoted(&lines));
    let finding = with_causes(finding, case);
    Some(Finding {
        fix: Vec::new(),
        ..finding
    })
}

fn is_programs_log(case: &Case) -> bool {
    let dialect = case.report.source.dialect.as_deref();
    dialect.is_some_and(|dialect| PROGRAMS_LOGS.contains(&dialect))
}

fn with_causes(finding: Finding, case: &Case) -> Finding {
    let finding = finding.may_be(
        "A driver is broken, is left over from an old installation, or does not fit its \
         libraries. This loads each one alone, and then meets the crash too.",
        "clscope doctor",
    );
    let finding = if case.may_be_linux() {
        finding
            .may_be(
                "A driver clashes with a library that the program has loaded, such as its own \
                 LLVM. This then shows the crash while the drivers load.",
                "clscope doctor -- PROGRAM",
            )
            .may_be(
                "The fault is the program's: a bad pointer, or an object that it has released. \
                 This then shows its last call.",
                "clscope trace --sync -- PROGRAM",
            )
    } else {
        finding
    };
    finding
        .may_be(
            "A kernel writes outside its buffers, which on a CPU device ends the program. This \
             then names the line.",
            commands::find_kernel_fault(case),
        )
        .advise("Update the driver or, if an update brought this, go back to the release before.")
}

#[cfg(test)]
mod tests {
    use super::super::RULE;
    use crate::doctor::testing::*;

    fn event(module: &str) -> Scene {
        Scene::log(&format!(
            "It uses OpenCL.\n\
             Faulting application name: acme.exe, version: 1.0.0.0, time stamp: 0x1\n\
             Faulting module name: {module}, version: 1.0.0.7, time stamp: 0x2\n\
             Exception code: 0xc0000005"
        ))
    }

    #[test]
    fn windows_names_a_drivers_module() {
        assert_snapshot!(event("amdocl64.dll").findings_of(&RULE), @r"
        error[icd-crashes]: the program crashed inside a driver, in amdocl64.dll
          seen    logged: Exception code: 0xc0000005
                  logged: Faulting module name: amdocl64.dll, version: 1.0.0.7, time stamp: 0x2
          likely  1. A driver is broken, is left over from an old installation, or does not fit its
                     libraries. This loads each one alone, and then meets the crash too.
                       $ clscope doctor
                  2. A kernel writes outside its buffers, which on a CPU device ends the program. This then
                     names the line.
                       $ clscope check FILE.cl
          fix     Update the driver or, if an update brought this, go back to the release before.
        ");
    }

    #[test]
    fn another_module_blames_no_driver() {
        event("Qt5Core.dll").assert_silent(&RULE);
        event("acme.exe").assert_silent(&RULE);
    }

    #[test]
    fn gdb_breaks_a_frame_before_its_library() {
        let scene = Scene::log(
            "Thread 1 received signal SIGABRT, Aborted.\n\
             #0  0x00007f0000001000 in raise () from /lib/libc.so.6\n\
             #1  0x00007f0000002000 in start() ()\n   from /usr/lib/libigdrcl.so\n\
             #2  0x0000000000401000 in main ()",
        );
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[icd-crashes]: the program crashed inside a driver, in libigdrcl.so
          seen    logged: Thread 1 received signal SIGABRT, Aborted.
                  logged: #1 0x00007f0000002000 in start() () from /usr/lib/libigdrcl.so
          likely  1. A driver is broken, is left over from an old installation, or does not fit its
                     libraries. This loads each one alone, and then meets the crash too.
                       $ clscope doctor
                  2. A driver clashes with a library that the program has loaded, such as its own LLVM. This
                     then shows the crash while the drivers load.
                       $ clscope doctor -- PROGRAM
                  3. The fault is the program's: a bad pointer, or an object that it has released. This then
                     shows its last call.
                       $ clscope trace --sync -- PROGRAM
                  4. A kernel writes outside its buffers, which on a CPU device ends the program. This then
                     names the line.
                       $ clscope sanitize -- PROGRAM
          fix     Update the driver or, if an update brought this, go back to the release before.
        ");
    }

    #[test]
    fn a_bare_crash_is_not_said_to_be_a_drivers() {
        let scene = Scene::log("Using OpenCL\nSegmentation fault (core dumped)");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[icd-crashes]: the program crashed, and the text does not say whether in a driver
          seen    logged: Segmentation fault (core dumped)
          likely  1. A driver is broken, is left over from an old installation, or does not fit its
                     libraries. This loads each one alone, and then meets the crash too.
                       $ clscope doctor
                  2. A driver clashes with a library that the program has loaded, such as its own LLVM. This
                     then shows the crash while the drivers load.
                       $ clscope doctor -- PROGRAM
                  3. The fault is the program's: a bad pointer, or an object that it has released. This then
                     shows its last call.
                       $ clscope trace --sync -- PROGRAM
                  4. A kernel writes outside its buffers, which on a CPU device ends the program. This then
                     names the line.
                       $ clscope sanitize -- PROGRAM
        ");
    }

    #[test]
    fn a_crash_after_a_failure_is_its_sequel() {
        let scene = Scene::log("clCreateBuffer(): CL_INVALID_VALUE\nSegmentation fault");
        scene.assert_silent(&RULE);
    }

    #[test]
    fn intels_runtime_aborts_by_itself_or_after_a_kernels_fault() {
        let abort = "Abort was called at 7 line in file:\n./shared/source/acme.cpp";
        assert_eq!(Scene::log(abort).roots(), ["icd-crashes"]);
        let after_fault = format!("Segmentation fault from GPU at 0x7000, aborting.\n{abort}");
        assert_eq!(Scene::log(&after_fault).roots(), ["kernel-run-failed"]);
    }

    #[test]
    fn strace_shows_the_last_driver_that_was_turned_to() {
        let scene = Scene::log(
            "openat(AT_FDCWD, \"/etc/OpenCL/vendors/a.icd\", O_RDONLY) = 4\n\
             --- SIGSEGV {si_signo=SIGSEGV, si_code=SEGV_MAPERR, si_addr=NULL} ---\n\
             +++ killed by SIGSEGV +++",
        );
        assert!(
            scene
                .findings_of(&RULE)
                .contains("SIGSEGV, after /etc/OpenCL/vendors/a.icd")
        );
    }

    #[test]
    fn a_program_lists_its_devices_and_may_crash_later() {
        let scene = Scene::paste()
            .with_report(|report| report.source.dialect = Some("hashcat".into()))
            .platform(ACME, [gpu()])
            .logged("Segmentation fault (core dumped)");
        assert!(
            scene
                .findings_of(&RULE)
                .contains("does not say whether in a driver")
        );
    }
}
