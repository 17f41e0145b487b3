//! Holds each signature against a line of its kind.

use super::Symptom::*;
use super::*;

/// Lines as a paste holds them.
#[rustfmt::skip]
const PASTED: &[(Symptom, &str)] = &[
    (LibraryNotOpened, "libacme.so.1: cannot open shared object file: No such file or directory"),
    (UndefinedSymbol, "/opt/acme/libacme.so: undefined symbol: acme_start"),
    (SymbolVersionMissing, "libc.so.6: version `GLIBC_2.99' not found (required by libacme.so)"),
    (WrongWordSize, "libacme.so: wrong ELF class: ELFCLASS32"),
    (NvidiaVersionMismatch, "[7.1] NVRM: API mismatch: the client has the version 1.2"),
    (NvidiaVersionMismatch, "Failed to initialize NVML: Driver/library version mismatch"),
    (NvidiaXid, "NVRM: Xid (PCI:0000:01:00): 79, GPU has fallen off the bus."),
    (GpuReset, "i915 0000:00:02.0: [drm] GPU HANG: ecode 9:1:0"),
    (GpuReset, "i915 0000:00:02.0: [drm] acme[7] context reset due to GPU hang"),
    (GpuReset, "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring comp_1.0.0 timeout"),
    (PcieAtomicsRejected, "kfd kfd: skipped device 1002:67df, PCI rejects atomics"),
    (DeviceNodeDenied, "Unable to open /dev/kfd read-write: Permission denied"),
    (SmallBar, "WARNING: Small BAR detected for device 0000:03:00.0"),
    (Crashed, "Abort was called at 7 line in file:"),
    (Crashed, "Caught SIGSEGV in OpenCL detection"),
    (Crashed, "Segmentation fault (core dumped)"),
    (Aborted, "Aborted (core dumped)"),
    (AssertionFailed, "acme: a.c:7: main: Assertion `devices > 0' failed."),
    (RocmKernelMismatch, "Incompatible kernel and userspace, Acme disabled. Upgrade amdgpu."),
    (DrmVersionRefused, "amdgpu_device_initialize: DRM version is 2.50.0"),
    (PoclCacheNotMade, "Could not create top directory (/proc/pocl) for cache."),
    (CompilerFailure, "Final linking of kernel add failed."),
    (CompilerFailure, "LLVM ERROR: Cannot select: t7: i64 = add"),
    (CompilerFailure, "ld.lld: error: unable to find library -lm"),
    (LlvmOptionRejected, ": CommandLine Error: Option 'h' is unknown"),
    (LlvmOptionRegisteredTwice, ": CommandLine Error: Option 'h' registered more than once!"),
    (LlvmOptionRegisteredTwice, "LLVM ERROR: inconsistency in registered CommandLine options"),
    (UnknownTargetCpu, "error: unknown target CPU 'generic'"),
    (LibclcFileMissing, "<built-in>:1:10: fatal error: 'clc/clc.h' file not found"),
    (LibclcFileMissing, "fatal error: cannot open file '/usr/lib/clc/gfx1-acme.bc'"),
    (ContextOrQueueFailed, "clCreateContext(): CL_DEVICE_NOT_AVAILABLE"),
    (ContextOrQueueFailed, "clCreateCommandQueue(): CL_OUT_OF_HOST_MEMORY"),
    (UnknownErrorCode, "clWaitForEvents(): CL_UNKNOWN_ERROR"),
    (BuildFailed, "clBuildProgram(): CL_BUILD_PROGRAM_FAILURE"),
    (BuildFailed, "clCompileProgram(): CL_COMPILE_PROGRAM_FAILURE"),
    (BuildFailed, "* Device #1: Kernel ./add.cl build failed."),
    (SelfTestFailed, "* Device #2: ATTENTION! OpenCL kernel self-test failed."),
    (CallFailed, "OpenCL CL_OUT_OF_RESOURCES (-5) error in add.c:7"),
    (PlatformListedTwice, "[opencl_init] possibly a multiple platform problem for `Acme'"),
    (BoincIsAService, "Running as a daemon (GPU computing disabled)"),
    (LoaderOlderThanPlatform, "NOTE: your OpenCL library only supports OpenCL 1.2,"),
];

/// Lines that only a driver's own output or its load error holds.
#[rustfmt::skip]
const CAPTURED: &[(Symptom, &str)] = &[
    (NotALibrary, "/a.so: invalid ELF header"),
    (NotALibrary, "/a.so: file too short"),
    (NotALibrary, "/a: cannot read file data: Is a directory"),
    (SegmentNotMapped, "/a.so: failed to map segment from shared object"),
    (NoRoomForThreadStorage, "/a.so: cannot allocate memory in static TLS block"),
    (ExecutableStackRefused, "/a.so: cannot enable executable stack as shared object requires"),
    (DllOrFunctionMissing, "No such module. (os error 126)"),
    (DllOrFunctionMissing, "No such procedure. (os error 127)"),
    (DllUnusable, "Bad format. (os error 193)"),
    (DllCrashedAtStart, "Bad access. (os error 998)"),
    (DllFailedAtStart, "Start-up failed. (os error 1114)"),
    (CompilerFailure, "#3 0x7f00 llvm::report_fatal_error"),
    (CompilerFailure, "#4 0x7f00 clang::ParseAST"),
];

#[test]
fn a_line_shows_its_symptom() {
    for &(symptom, line) in PASTED.iter().chain(CAPTURED) {
        assert!(LogLine::read(line).shows(symptom), "{line}");
    }
}

#[test]
fn what_is_kept_from_a_paste_still_shows_its_symptom() {
    for &(symptom, line) in PASTED {
        let found = finder().find(line).unwrap_or_else(|| panic!("{line}"));
        let kept = &line[found.start()..];
        assert!(LogLine::read(kept).shows(symptom), "{kept}");
    }
}

#[test]
fn every_signature_has_an_example() {
    for row in SIGNATURES {
        let has_example = match row.pattern() {
            Some(pattern) => {
                let pattern = Regex::new(&pattern).unwrap();
                PASTED
                    .iter()
                    .any(|(_, line)| row.matches(line) && pattern.is_match(line))
            }
            None => CAPTURED.iter().any(|(_, line)| row.matches(line)),
        };
        assert!(has_example, "{:?}", row.words);
    }
}

#[test]
fn a_symptom_is_asked_for_by_doctor_or_is_known_to_be_only_kept() {
    const ONLY_KEPT: [Symptom; 8] = [
        DrmVersionRefused,
        PoclCacheNotMade,
        LoaderOlderThanPlatform,
        LlvmOptionRejected,
        CallFailed,
        NvidiaXid,
        AssertionFailed,
        Aborted,
    ];
    let folder = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let mut doctor = String::new();
    for file in glob::glob(&format!("{folder}/src/doctor/**/*.rs")).unwrap() {
        doctor += &std::fs::read_to_string(file.unwrap()).unwrap();
    }
    for Signature { symptom, .. } in SIGNATURES {
        let is_asked_for = doctor.contains(&format!("Symptom::{symptom:?}"));
        assert_ne!(is_asked_for, ONLY_KEPT.contains(symptom), "{symptom:?}");
    }
}

#[test]
fn a_reporters_own_words_are_no_message() {
    let prose = "My build failed after a context reset. Is a Small BAR the cause of the \
        CL_UNKNOWN_ERROR? The self-test failed too, and llvm::Module is in the backtrace.";
    assert!(finder().find(prose).is_none());
}

#[test]
fn only_the_kernels_messages_are_kept_from_its_log() {
    assert!(is_kernel_trouble("NVRM: Xid (PCI:0000:01:00): 79"));
    assert!(!is_kernel_trouble(
        "systemd[1]: acme.service: Segmentation fault"
    ));
}

#[test]
fn a_library_that_was_not_opened_is_named() {
    let line = LogLine::read("/my drivers/liba.so: cannot open shared object file");
    assert_eq!(line.unopened_library(), Some("/my drivers/liba.so"));
    assert_eq!(
        LogLine::read("liba.so: file too short").unopened_library(),
        None
    );
}
