//! Holds each signature against a line of its kind.

use regex::Regex;

use super::Symptom::*;
use super::search::{ROWS, expanded};
use super::signatures::LOOKALIKES;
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
    (CompilerFailure, "fatal error: cannot open file '/opt/acme/builtins.bc'"),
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
    (BuildFailed, "clLinkProgram(): CL_LINK_PROGRAM_FAILURE"),
    (HashcatKernelNotBuilt, "* Device #1: Kernel C:/my tools/add.cl build failed."),
    (SelfTestFailed, "* Device #2: ATTENTION! OpenCL kernel self-test failed."),
    (CallFailed, "OpenCL CL_OUT_OF_RESOURCES (-5) error in add.c:7"),
    (PlatformListedTwice, "[opencl_init] possibly a multiple platform problem for `Acme'"),
    (BoincIsAService, "Running as a daemon (GPU computing disabled)"),
    (LoaderOlderThanPlatform, "NOTE: your OpenCL library only supports OpenCL 1.2,"),
    (LibraryNotOpened, "Error loading shared library libacme.so: No such file or directory"),
    (LibraryNotOpened, "dlopen failed: library \"libacme.so\" not found"),
    (LibraryNotOpened, "Shared object \"libacme.so\" not found, required by \"acme\""),
    (CallFailed, "dlopen failed: \"/vendor/lib/libOpenCL.so\" is 32-bit instead of 64-bit"),
    (LoaderLacksFunction, "The procedure entry point clSVMAlloc could not be located in a.exe"),
    (LoaderLacksFunction, "clGetDeviceIDs() missing from OpenCL library"),
    (GpuReset, "NVRM: Xid (PCI:0000:01:00): 109, pid=7, Ch 00000010, errorString CTX SWITCH TIMEOUT"),
    (GpuReset, "i915 0000:00:02.0: [drm] Resetting rcs0 for preemption time out"),
    (GpuReset, "Fence expiration time out i915-0000:03:00.0:acme[7]:2!"),
    (GpuReset, "xe 0000:03:00.0: [drm] GT0: Engine reset: engine_class=ccs, logical_mask: 0x1"),
    (GpuReset, "xe 0000:03:00.0: [drm] GT0: Timedout job: seqno=7, lrc_seqno=7"),
    (GpuReset, "amdgpu 0000:03:00.0: ring comp_1.0.0 timeout, signaled seq=7, emitted seq=9"),
    (GpuReset, "amdgpu 0000:03:00.0: amdgpu: ring gfx timeout, but soft recovered"),
    (GpuReset, "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!"),
    (GpuReset, "amdgpu: qcm fence wait loop timeout expired"),
    (GpuReset, "radeon 0000:01:00.0: GPU lockup (current fence id 0x7 last fence id 0x9 on ring 0)"),
    (GpuReset, "panfrost ff9a0000.gpu: gpu sched timeout, js=1, config=0x7300"),
    (GpuReset, "HW Exception by GPU node-1 (Agent handle: 0x7f00) reason :GPU Hang"),
    (GpuMemoryFault, "Memory access fault by GPU node-1 (Agent handle: 0x7f00) on address 0x7"),
    (DeviceNodeDenied, "Cannot access /dev/dri/card0: Permission denied."),
    (DeviceNodeDenied, "open(\"/dev/dri/renderD128\", O_RDWR) failed: Permission denied"),
    (SmallBar, "WARNING: Resizable BAR not detected for device 0000:03:00.0"),
    (CompilerFailure, "error: linker command failed with exit code 1"),
    (CompilerFailure, "ptxas fatal : Unresolved extern function 'acme'"),
    (SelfTestFailed, "kernel self-test failed."),
    (OtherBackendFailed, "* Device #1: ATTENTION! HIP kernel self-test failed."),
    (OtherBackendFailed, "nvrtcCompileProgram(): NVRTC_ERROR_COMPILATION"),
    (OtherBackendFailed, "hiprtcCompileProgram(): HIPRTC_ERROR_COMPILATION"),
    (OtherBackendFailed, "* Device #1: Kernel ./add.cl link failed. Error Log:"),
    (OtherBackendFailed, "hc_mtlCreateLibraryWithSource(): failed"),
    (RejectedByHashcat, "* Device #1: This device does not support base atomics."),
    (RejectedByHashcat, "* Device #1: This device's local mem size is too small."),
    (RejectedByHashcat, "* Device #1: No compiler is available for this device."),
    (RejectedByHashcat, "* Device #02: Unstable OpenCL driver detected!"),
    (RejectedByHashcat, "* Device #1: Unusable OpenCL include-path! (spaces detected)"),
    (RejectedByHashcat, "* Device #1: Outdated or broken AMD driver '1.2' detected!"),
    (RejectedByHashcat, "* Device #1: Not a native Intel OpenCL runtime."),
    (RejectedByHashcat, "* Device #1: Intel's OpenCL runtime (GPU only) is currently broken."),
    (CallFailed, "* Device #1: skipped, due to kernel autotune failure (-4)."),
    (TooLittleMemory, "* Device #1: Not enough allocatable device memory for this attack."),
    (HashcatHasNoDevice, "No devices found/left."),
    (NoOpenCl, "ATTENTION! No OpenCL, HIP or CUDA compatible platform found."),
    (NoOpenCl, "Cannot find an OpenCL ICD loader library."),
    (ContextOrQueueFailed, "Status: Queue creation error (CL_OUT_OF_HOST_MEMORY (-6))"),
    (ContextOrQueueFailed, "Error creating context for device 1 (0:0): CL_OUT_OF_HOST_MEMORY"),
    (ContextOrQueueFailed, "Device id 1 not working correctly, skipping."),
    (CallFailed, "0: OpenCL UNKNOWN OPENCL ERROR (-9999) error in add.c:7"),
    (NoOpenCl, "Cannot load OpenCL library"),
    (PlatformRejectedByDarktable, "[opencl_init] platform 'Acme' is not FULL_PROFILE"),
    (PlatformSwitchedOff, "[check platform] platform 'Acme' with key 'clplatform_acme' is NOT active"),
    (ContextOrQueueFailed, "*** could not create command queue *** Unknown OpenCL error"),
    (ContextOrQueueFailed, "[opencl_init] could not create context for device 0: -2"),
    (BuildFailed, "[opencl_build_program] could not build program: -11"),
    (BuildFailed, "[dt_opencl_device_init] failed to compile program `add.cl'!"),
    (CallFailed, "[opencl_pixelpipe] couldn't allocate output buffer for module acme"),
    (CallFailed, "[opencl] frequent opencl errors encountered; disabling opencl for this session!"),
    (DarktableHasNoOpenCl, "FINALLY: opencl PREFERENCE=ON is NOT AVAILABLE and NOT ENABLED."),
    (DarktableHasNoOpenCl, "FINALLY: opencl is NOT AVAILABLE on this system."),
    (OpenClSwitchedOff, "FINALLY: opencl PREFERENCE=OFF is AVAILABLE and NOT ENABLED."),
    (OpenClSwitchedOff, "[opencl_init] initial status of opencl enabled flag is OFF."),
    (OpenClSwitchedOff, "due to a slow GPU the opencl flag has been set to OFF."),
    (XidOfProgram, "NVRM: Xid (PCI:0000:01:00): 31, pid=7, name=acme, Ch 00000010"),
    (OpenClNotAskedFor, "[opencl_init] opencl disabled due to explicit user request"),
    (BoincHasNoGpu, "[---] No usable GPUs found"),
    (CallFailed, "Couldn't get Device IDs for platform #0: error -19"),
    (BoincDetectionFailed, "[---] GPU detection failed. error code 512"),
    (BoincTaskLacksGpu, "[Acme] Missing coprocessor for task a_1"),
    (BoincTaskLacksGpu, "[Acme] Application uses missing ATI GPU"),
    (BoincTaskLacksGpu, "[---] App version needs OpenCL but GPU doesn't support it"),
    (ImpossibleSpeed, "512MB available, 12345678 GFLOPS peak)"),
    (OtherBackendFailed, "cuStreamSynchronize(): the launch timed out and was terminated"),
    (OtherBackendFailed, "hipModuleLoadDataEx(): hipErrorInvalidImage"),
    (DeviceNotFound, "RuntimeError: clGetDeviceIDs failed: DEVICE_NOT_FOUND"),
    (DeviceNotFound, "OpenCL CL_DEVICE_NOT_FOUND error in add.c:7"),
    (DeviceNotFound, "ERROR: clGetDeviceIDs(-1)"),
    (CallFailed, "what(): CL_INVALID_WORK_GROUP_SIZE"),
    (CallFailed, "LogicError: clEnqueueReadBuffer failed: OUT_OF_RESOURCES"),
    (CallFailed, "clFinish() returned error code -5"),
    (CallFailed, "ERROR: clBuildProgram(-11)"),
    (CallFailed, "OpenCL error -36 at add.c:7"),
    (CallFailed, "Failed to get number of OpenCL platforms: -1001."),
    (CallFailed, "Error: Failed to build program executable!"),
    (NoOpenCl, "AcmeError: No OpenCL device found"),
    (NoOpenCl, "Error: No OpenCL-capable devices were detected by the installed OpenCL driver."),
    (NoOpenCl, "OpenCL is not available"),
];

/// Lines that only a driver's own output or its load error holds.
#[rustfmt::skip]
const CAPTURED: &[(Symptom, &str)] = &[
    (UnusualLinker, "Error loading shared library a.so: Exec format error"),
    (UnusualLinker, "dlopen failed: library \"a.so\" not found"),
    (UnusualLinker, "Shared object \"a.so\" not found"),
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

/// Lines that sound machines print.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "Max sub-groups <printDeviceInfo:7: get CL_INVALID_VALUE : error -30>",
    "CL_DEVICE_SPIR_VERSIONS: <CL_INVALID_VALUE>",
    "clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU) No devices found in platform",
    "clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, ...) <error: no devices in non-default platforms>",
    "if (status == CL_DEVICE_NOT_FOUND) continue;",
    "clFinish(): CL_SUCCESS",
    "This may cause \"CL_OUT_OF_RESOURCES\" or related errors.",
    "clGetDeviceIDs(): CL_DEVICE_NOT_FOUND",
    "OpenCL Platform #1: Acme, skipped or no OpenCL compatible devices found.",
    "No OpenCL devices were found on platform #0, clGetDeviceIDs() = CL_DEVICE_NOT_FOUND (-1)",
    "No OpenCL GPUs or Accelerators found",
    "Couldn't get Device IDs for platform #0: error -1",
    "[opencl_init] could not get device id: CL_DEVICE_NOT_FOUND",
    "could not load cached binary program from file 'a.bin' MD5: '7f'! (CL_INVALID_BINARY)",
    "[dt_dlopencl_init] could not find default opencl runtime library 'libOpenCL'",
    "[opencl_init] FINALLY: opencl PREFERENCE=ON is AVAILABLE and ENABLED.",
    "Running as a daemon",
    "512MB available, 104800 GFLOPS peak)",
    "cuInit(): no CUDA-capable device is detected",
    "hipInit(): hipErrorNoDevice",
    "Error Correction support No OpenCL C version",
    "amdgpu 0000:03:00.0: amdgpu: ring gfx_0.0.0 uses VM inv eng 0 on hub 0",
    "My build failed after a context reset. Is a Small BAR the cause? The self-test failed too.",
];

#[test]
fn a_line_shows_its_symptom() {
    for &(symptom, line) in PASTED.iter().chain(CAPTURED) {
        assert!(LogLine::read(line).shows(symptom), "{line}");
    }
}

#[test]
fn a_message_is_found_in_a_paste_and_shows_its_symptom_without_its_line() {
    for &(symptom, line) in PASTED {
        let mut places = pasted_messages(line).into_iter();
        let is_found = places.any(|place| LogLine::read(&line[place]).shows(symptom));
        assert!(is_found, "{line}");
    }
}

#[test]
fn every_signature_and_lookalike_has_an_example() {
    for row in ROWS.iter() {
        let mut examples = PASTED
            .iter()
            .chain(CAPTURED)
            .filter(|(symptom, line)| *symptom == row.signature.symptom && row.has_words_in(line));
        let has_example =
            examples.any(|(_, line)| row.pattern().is_none_or(|pattern| pattern.is_match(line)));
        assert!(has_example, "{:?}", row.signature.words);
    }
    for lookalike in LOOKALIKES {
        let pattern = Regex::new(&expanded(lookalike)).unwrap();
        assert!(
            HARMLESS.iter().any(|line| pattern.is_match(line)),
            "{lookalike}"
        );
    }
}

#[test]
fn a_harmless_line_is_no_message() {
    for line in HARMLESS {
        assert!(pasted_messages(line).is_empty(), "{line}");
        assert_eq!(LogLine::read(line).symptoms(), [], "{line}");
    }
}

#[test]
fn prose_that_names_an_error_says_only_that_something_failed() {
    let prose = "My build failed with CL_UNKNOWN_ERROR. Is a Small BAR or a context reset why?";
    assert_eq!(LogLine::read(prose).symptoms(), [CallFailed]);
}

#[test]
fn a_self_test_of_another_backend_is_not_opencls() {
    for backend in ["CUDA", "HIP", "Metal"] {
        let line = format!("* Device #1: ATTENTION! {backend} kernel self-test failed.");
        assert_eq!(LogLine::read(&line).symptoms(), [OtherBackendFailed]);
    }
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

#[test]
fn libraries_are_named_without_a_programs_words_in_each_linkers_message() {
    let line = LogLine::read(
        "OSError('liba.so: cannot open shared object file') dlopen failed: library \"libb.so\" \
         not found Error loading shared library libc.so: No such file or directory",
    );
    let names: Vec<&str> = line.unopened_libraries().collect();
    assert_eq!(names, ["liba.so", "libb.so", "libc.so"]);
}

#[test]
fn the_words_are_those_of_rows_and_of_their_patterns() {
    let words: Vec<&str> = words().collect();
    for word in ["amdgpu_job_timedout", "signaled", "ATTENTION", "cause"] {
        assert!(words.contains(&word), "{word}");
    }
}
