//! Every message that clscope knows, one row each.

use super::Symptom::{self, *};
use Origin::*;

/// How a message is told.
pub struct Signature {
    pub symptom: Symptom,
    pub origin: Origin,
    /// A line shows the symptom only if it holds all of these.
    pub words: &'static [&'static str],
    /// A paste also holds what people wrote, so the words must stand as this regular expression
    /// has them. Each `{}` stands for the next of the words. Without one, no paste is searched.
    pub in_paste: Option<&'static str>,
}

/// Who prints a message.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The dynamic linker.
    Linker,
    /// Its loader of programs, or `LoadLibrary` as Rust words its error.
    Windows,
    Kernel,
    Driver,
    /// LLVM or clang, inside a driver.
    Compiler,
    /// A program that uses OpenCL, or the shell that ran it.
    Program,
}

const fn row(
    symptom: Symptom,
    origin: Origin,
    words: &'static [&'static str],
    in_paste: Option<&'static str>,
) -> Signature {
    Signature {
        symptom,
        origin,
        words,
        in_paste,
    }
}

/// Nobody writes these words but to quote the message.
const ANYWHERE: Option<&str> = Some("{}");
/// No line of a paste is kept for these words. Drivers print them, or fail to load with them.
const NEVER: Option<&str> = None;

pub const CANNOT_OPEN: &str = "cannot open shared object";

/// In a pattern, `FILE` stands for a library's name or path, `CALL` for an OpenCL function, `CODE`
/// for the name of an OpenCL error, `GAP` for a few words, and `CARD` for hashcat's `* Device #2: `.
#[rustfmt::skip]
pub static SIGNATURES: &[Signature] = &[
    // glibc
    row(LibraryNotOpened, Linker, &[CANNOT_OPEN], Some("FILE: {}")),
    row(UndefinedSymbol, Linker, &["undefined symbol"], Some("FILE: {}")),
    row(SymbolVersionMissing, Linker, &["version ", " not found"], Some("FILE: {}.[A-Za-z_0-9.]{1,60}.{}")),
    row(WrongWordSize, Linker, &["wrong ELF class"], Some("FILE: {}")),
    row(NotALibrary, Linker, &["invalid ELF header"], NEVER),
    row(NotALibrary, Linker, &["file too short"], NEVER),
    row(NotALibrary, Linker, &["Is a directory"], NEVER),
    row(SegmentNotMapped, Linker, &["failed to map segment"], NEVER),
    row(NoRoomForThreadStorage, Linker, &["static TLS block"], NEVER),
    row(ExecutableStackRefused, Linker, &["executable stack"], NEVER),
    // musl, Android and FreeBSD
    row(LibraryNotOpened, Linker, &["Error loading shared library "], Some("{}FILE: No such file")),
    row(LibraryNotOpened, Linker, &["dlopen failed: library "], Some(r#"{}"FILE" not found"#)),
    row(LibraryNotOpened, Linker, &["Shared object "], Some(r#"{}"FILE" not found"#)),
    row(UnusualLinker, Linker, &["Error loading shared library "], NEVER),
    row(UnusualLinker, Linker, &["dlopen failed: library \""], NEVER),
    row(UnusualLinker, Linker, &["Shared object \""], NEVER),
    row(CallFailed, Linker, &["dlopen", "libOpenCL"], Some(r#"{} (?:failed: GAP|"){}"#)),

    row(DllOrFunctionMissing, Windows, &["(os error 126)"], NEVER),
    row(DllOrFunctionMissing, Windows, &["(os error 127)"], NEVER),
    row(DllUnusable, Windows, &["(os error 193)"], NEVER),
    row(DllCrashedAtStart, Windows, &["(os error 998)"], NEVER),
    row(DllFailedAtStart, Windows, &["(os error 1114)"], NEVER),
    row(LoaderLacksFunction, Windows, &[" could not be located"], Some("entry point CALL{}")),

    // nvidia. Xid 8 and 109 are its timeouts.
    row(NvidiaVersionMismatch, Kernel, &["NVRM: API mismatch"], ANYWHERE),
    row(NvidiaXid, Kernel, &["NVRM: Xid"], ANYWHERE),
    row(GpuReset, Kernel, &["NVRM: Xid"], Some(r"{} \([!-~]{1,40}\): (?:8|109),")),
    row(XidOfProgram, Kernel, &["NVRM: Xid"], Some(r"{} \([!-~]{1,40}\): (?:13|31|43|45),")),
    // i915
    row(GpuReset, Kernel, &["GPU HANG"], ANYWHERE),
    row(GpuReset, Kernel, &["context reset"], Some("{} due to GPU hang")),
    row(GpuReset, Kernel, &["Resetting "], Some("{}[a-z0-9]{3,6} for (?:preemption time out|stopped heartbeat|hang on|no progress)")),
    row(GpuReset, Kernel, &["Fence expiration time out"], ANYWHERE),
    // xe
    row(GpuReset, Kernel, &["Engine reset: engine_class="], ANYWHERE),
    row(GpuReset, Kernel, &["Timedout job: seqno="], ANYWHERE),
    // amdgpu. Only older kernels name the function.
    row(GpuReset, Kernel, &["amdgpu_job_timedout"], ANYWHERE),
    row(GpuReset, Kernel, &[" timeout, "], Some("ring FILE{}(?:(?:last )?signaled|but soft recovered)")),
    row(GpuReset, Kernel, &["GPU reset begin!"], ANYWHERE),
    row(GpuReset, Kernel, &["qcm fence wait loop timeout expired"], ANYWHERE),
    row(PcieAtomicsRejected, Kernel, &["PCI rejects atomics"], ANYWHERE),
    // radeon and panfrost
    row(GpuReset, Kernel, &["GPU lockup ("], ANYWHERE),
    row(GpuReset, Kernel, &["gpu sched timeout, js="], ANYWHERE),

    row(DeviceNodeDenied, Driver, &["/dev/", "Permission denied"], Some("(?:open|access)(?:ing)?[ (]GAP{}GAP{}")),
    // Intel's compute runtime
    row(SmallBar, Driver, &["Small BAR"], Some("WARNING: {}")),
    row(SmallBar, Driver, &["Resizable BAR not detected"], Some("WARNING: {}")),
    row(Crashed, Driver, &["Abort was called"], ANYWHERE),
    // ROCm and libdrm
    row(RocmKernelMismatch, Driver, &["Incompatible kernel and userspace"], ANYWHERE),
    row(GpuReset, Driver, &["HW Exception by GPU", "GPU Hang"], Some("{}GAP{}")),
    row(GpuMemoryFault, Driver, &["Memory access fault by GPU"], ANYWHERE),
    row(DrmVersionRefused, Driver, &["DRM version is"], ANYWHERE),
    // PoCL
    row(PoclCacheNotMade, Driver, &["Could not create top"], ANYWHERE),
    row(CompilerFailure, Driver, &["Final linking"], Some("{} of kernel")),

    row(LlvmOptionRejected, Compiler, &["CommandLine Error"], ANYWHERE),
    row(LlvmOptionRegisteredTwice, Compiler, &["registered more than once"], Some("Option FILE {}")),
    row(LlvmOptionRegisteredTwice, Compiler, &["inconsistency in registered CommandLine"], ANYWHERE),
    row(CompilerFailure, Compiler, &["LLVM ERROR"], ANYWHERE),
    row(CompilerFailure, Compiler, &["Cannot select:"], ANYWHERE),
    row(CompilerFailure, Compiler, &["unable to find library"], Some("error: {}")),
    row(CompilerFailure, Compiler, &["cannot open file"], Some("(?:fatal )?error: {}")),
    row(CompilerFailure, Compiler, &["error: linker command failed"], ANYWHERE),
    row(CompilerFailure, Compiler, &["ptxas fatal"], ANYWHERE),
    // The function named by a failed assertion or a backtrace.
    row(CompilerFailure, Compiler, &["llvm::"], NEVER),
    row(CompilerFailure, Compiler, &["clang::"], NEVER),
    row(UnknownTargetCpu, Compiler, &["unknown target CPU"], Some("(?:fatal )?error: {}")),
    row(LibclcFileMissing, Compiler, &["clc/clc.h"], Some("(?:fatal )?error: .{}")),
    row(LibclcFileMissing, Compiler, &["/clc/"], Some("(?:fatal )?error: cannot open file FILE{}")),

    // hashcat
    row(ContextOrQueueFailed, Program, &["clCreateContext(): CL_"], ANYWHERE),
    row(ContextOrQueueFailed, Program, &["clCreateCommandQueue(): CL_"], ANYWHERE),
    row(UnknownErrorCode, Program, &["CL_UNKNOWN_ERROR"], Some(r"CALL\(\): {}")),
    row(BuildFailed, Program, &["_PROGRAM_FAILURE"], Some(r"CALL\(\) ?:(?: -[0-9]+ :)? CL_(?:BUILD|COMPILE|LINK){}")),
    row(HashcatKernelNotBuilt, Program, &["Kernel ", " failed"], Some("(?:CARD{}GAP (?:build|create)|Kernel FILE build){}")),
    // A snapshot may hold this line without its start.
    row(SelfTestFailed, Program, &["kernel self-test failed"], Some("(?:(?:CARDATTENTION! )?OpenCL |^){}")),
    row(OtherBackendFailed, Program, &["kernel self-test failed"], Some("(?:CARDATTENTION! )?(?:CUDA|HIP|Metal) {}")),
    row(OtherBackendFailed, Program, &["nvrtcCompileProgram(): "], ANYWHERE),
    row(OtherBackendFailed, Program, &["hiprtcCompileProgram(): "], ANYWHERE),
    row(OtherBackendFailed, Program, &["Kernel ", " failed. Error Log"], Some("CARD{}GAP (?:link|load){}")),
    row(OtherBackendFailed, Program, &["hc_mtlCreateLibraryWithSource(): "], ANYWHERE),
    row(OtherBackendFailed, Program, &["(): "], Some(r"\b(?:cu|hip)[A-Z][A-Za-z0-9_]{3,40}{}")),
    row(RejectedByHashcat, Program, &["This device"], Some("CARD{}(?: is not | does not |'s [a-z ]{1,20} is too small)")),
    row(RejectedByHashcat, Program, &["No compiler is available"], Some("CARD{}")),
    row(RejectedByHashcat, Program, &["Unstable OpenCL driver detected"], Some("CARD{}")),
    row(RejectedByHashcat, Program, &["Unusable OpenCL include-path"], Some("CARD{}")),
    row(RejectedByHashcat, Program, &["Outdated ", " detected"], Some("CARD{}(?:POCL|or broken)GAP{}")),
    row(RejectedByHashcat, Program, &["Not a native Intel OpenCL runtime"], Some("CARD{}")),
    row(RejectedByHashcat, Program, &["is currently broken"], Some("CARDIntel's OpenCL runtime GAP{}")),
    row(CallFailed, Program, &["skipped, due to kernel autotune failure"], Some("CARD{}")),
    row(TooLittleMemory, Program, &["Not enough allocatable device memory"], Some("(?:CARD)?{}")),
    row(HashcatHasNoDevice, Program, &["No devices found/left"], ANYWHERE),
    row(NoOpenCl, Program, &["ATTENTION! No OpenCL"], ANYWHERE),
    row(NoOpenCl, Program, &["Cannot find an OpenCL ICD loader"], ANYWHERE),
    // John the Ripper
    row(ContextOrQueueFailed, Program, &[" creation error ("], Some("(?:Context|Queue){}(?:CL_|UNKNOWN OPENCL)")),
    row(ContextOrQueueFailed, Program, &["Error creating ", " for device "], Some("{}(?:context|command queue){}")),
    row(ContextOrQueueFailed, Program, &[" not working correctly, skipping"], Some("Device id [0-9]+{}")),
    row(CallFailed, Program, &["UNKNOWN OPENCL ERROR"], ANYWHERE),
    row(NoOpenCl, Program, &["Cannot load OpenCL library"], ANYWHERE),
    // darktable
    row(PlatformListedTwice, Program, &["multiple platform"], Some("possibly a {}")),
    row(PlatformRejectedByDarktable, Program, &["' is not FULL_PROFILE"], Some("platform .GAP{}")),
    row(PlatformSwitchedOff, Program, &[" is NOT active"], Some("platform .GAP with key FILE{}")),
    row(ContextOrQueueFailed, Program, &["could not create "], Some(r"{}(?:context|command queue) (?:\*\*\*|for device)")),
    row(BuildFailed, Program, &["could not build program: "], ANYWHERE),
    row(BuildFailed, Program, &["failed to compile program "], Some("{}[`']")),
    row(CallFailed, Program, &["opencl_", "] could"], Some(r"\[(?:dt_)?{}(?:device_init|create_kernel|enqueue_kernel_2d|pixelpipe){}(?: not|n't)")),
    row(CallFailed, Program, &["frequent opencl errors encountered"], ANYWHERE),
    row(DarktableHasNoOpenCl, Program, &["FINALLY: opencl "], Some("{}(?:PREFERENCE=[A-Z]+ )?is NOT AVAILABLE")),
    row(OpenClSwitchedOff, Program, &["FINALLY: opencl "], Some("{}(?:PREFERENCE=[A-Z]+ )?is AVAILABLE (?:and|but) NOT ENABLED")),
    row(OpenClSwitchedOff, Program, &["initial status of opencl enabled flag is OFF"], ANYWHERE),
    row(OpenClSwitchedOff, Program, &["the opencl flag has been set to OFF"], ANYWHERE),
    row(OpenClNotAskedFor, Program, &["due to explicit user request"], Some("opencl (?:disabled |support )?{}")),
    // BOINC
    row(BoincIsAService, Program, &["Running as a daemon (GPU computing disabled)"], ANYWHERE),
    row(BoincHasNoGpu, Program, &["No usable GPUs found"], ANYWHERE),
    row(Crashed, Program, &["Caught SIGSEGV"], ANYWHERE),
    row(LoaderLacksFunction, Program, &["() missing from OpenCL library"], Some("CALL{}")),
    row(CallFailed, Program, &["Couldn't get ", " for platform #"], Some("{}[A-Za-z_ ]{1,20}{}")),
    row(BoincDetectionFailed, Program, &["GPU detection failed"], Some("{}(?:: process was terminated by signal [0-9]+)?")),
    row(BoincTaskLacksGpu, Program, &["Missing coprocessor for task"], ANYWHERE),
    row(BoincTaskLacksGpu, Program, &["Application uses missing "], Some("{}GAP GPU")),
    row(BoincTaskLacksGpu, Program, &["App version needs OpenCL but GPU doesn"], ANYWHERE),
    // The fastest GPU has about a tenth of the least figure of seven digits.
    row(ImpossibleSpeed, Program, &[" GFLOPS peak"], Some("[1-9][0-9]{6,20}{}")),
    // clinfo
    row(LoaderOlderThanPlatform, Program, &["your OpenCL library only supports"], ANYWHERE),
    // nvidia-smi
    row(NvidiaVersionMismatch, Program, &["Driver/library version mismatch"], ANYWHERE),
    // glibc's assert, and the shell
    row(AssertionFailed, Program, &["Assertion ", " failed"], Some("{}[`']GAPGAP{}")),
    row(Aborted, Program, &["Aborted (core"], ANYWHERE),
    row(Crashed, Program, &["Segmentation fault"], ANYWHERE),

    // Any program
    row(DeviceNotFound, Program, &["DEVICE_NOT_FOUND"], Some("(?:CL_|CALL failed: ){}")),
    row(DeviceNotFound, Program, &["clGetDeviceIDs(-1)"], ANYWHERE),
    row(CallFailed, Program, &["CL_"], Some("CODE|CL_UNKNOWN_ERROR")),
    row(CallFailed, Program, &["cl", " failed"], Some(r"CALL(?:\(\))?:? failed")),
    row(CallFailed, Program, &["cl", "-"], Some(r"CALL(?:\(\))?(?::? (?:returned|error|code)){1,3}:? \(?-[0-9]")),
    row(CallFailed, Program, &["cl"], Some("(?:ERROR|Error|error|Failed|failed)(?::| in| calling| to call):? CALL")),
    row(CallFailed, Program, &["OpenCL "], Some(r"{}(?:ERROR|Error|error)(?: code)?(?::| ?[(#]| -?[0-9])")),
    row(CallFailed, Program, &["OpenCL"], Some("(?:Failed|failed) to (?:[a-z]{1,12} ){1,4}{}")),
    row(CallFailed, Program, &[" to build program"], Some("(?:Failed|failed){}")),
    row(NoOpenCl, Program, &["OpenCL"], Some(r"\b(?:No|no) (?:[a-z]{1,10} )?{}(?:[ -][A-Za-z]{1,10}){1,3} (?:found|available|detected)")),
    row(NoOpenCl, Program, &["OpenCL"], Some("{} (?:is )?(?:not |un)available")),
];

/// What holds the words of a message, and tells of no failure. Nothing within one is a message.
#[rustfmt::skip]
pub static LOOKALIKES: &[&str] = &[
    // A listing's placeholder for a query that failed.
    "<[A-Za-z]{1,40}:[0-9]{1,6}:[ -;=?-~]{1,200}>",
    "<(?:error: )?CODE>",
    // Source code.
    "(?:[=!]= ?|case |define |return )CODE",
    // hashcat's standing warning about the watchdog.
    r#"(?:may cause "|errors of code )CL_OUT_OF_RESOURCES"#,
    // hashcat, John, BOINC and darktable say these of an empty platform, and go on to the next.
    r"clGetDeviceIDs\(\): CL_DEVICE_NOT_FOUND",
    "skipped(?: or no|! No) OpenCL compatible devices found",
    r"No OpenCL devices (?:was|were) found on platform #[0-9]+(?:, clGetDeviceIDs\(\) = CL_DEVICE_NOT_FOUND)?",
    "No OpenCL GPUs or Accelerators found",
    r"Couldn't get (?:CPU )?Device IDs for platform #[0-9]+: error -1\b",
    "could not get device id(?: size)?: CL_DEVICE_NOT_FOUND",
    // hashcat says these where it has CUDA's or HIP's library and no card for it, and goes on.
    r"cuInit\(\): no CUDA-capable device",
    r"hip(?:Init|GetDeviceCount|DeviceGetCount|DeviceGetAttribute)\(\): ",
    // darktable builds the kernel afresh.
    r"could not load cached binary program from file FILE MD5: FILE \(CODE\)",
];

/// Parts of the paths of OpenCL's own libraries, and of those that its drivers are known to need.
#[rustfmt::skip]
pub static DRIVER_LIBRARIES: &[&str] = &[
    "OpenCL", "opencl",
    // Compilers, and what they need.
    "libLLVM", "libclang", "libSPIRV", "libstdc++", "libtinfo", "libncurses", "libedit", "libffi",
    "libxml2", "libz.", "libzstd", "libz3", "libelf",
    // Mesa, and the kernel's interface.
    "libdrm", "libgallium", "gallium-pipe", "libexpat",
    // AMD
    "rocm", "amdgpu", "libamd_", "libamdhip", "amdocl", "libati", "libhsa", "librocprofiler",
    "libnuma",
    // Intel
    "libigc", "libigd", "libiga", "intelocl", "libze_", "libtbb", "libsvml", "libimf", "libintlc",
    "libirng", "libcommon_clang", "beignet",
    // NVIDIA
    "libnvidia-", "libcuda", "libnvrtc",
    // PoCL and Arm
    "pocl", "libhwloc", "libltdl", "libmali",
];

/// What shows that a complaint of the dynamic linker is about OpenCL, whatever library it names.
pub static OPENCL_SPEAKERS: &[&str] = &[
    "KHR ICD trace",
    "ocl-icd(",
    "dlopening the IDL",
    "POCL: ",
    // ROCm
    "dlerror: ",
    // BOINC
    "OpenCL: ",
    "clinfo: ",
    "undefined symbol: cl",
];
