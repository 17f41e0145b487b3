//! Every message that clscope knows, one row each.

use super::Symptom::{self, *};
use Origin::*;

/// How a message is told.
pub struct Signature {
    pub symptom: Symptom,
    pub origin: Origin,
    /// A line shows the symptom if it holds all of these.
    pub words: &'static [&'static str],
    /// A paste also holds what people wrote, so a message is kept from one only where this regular
    /// expression finds it, and from where it begins. Each `{}` stands for the next of the words.
    pub in_paste: Option<&'static str>,
}

/// Who prints a message.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// glibc's dynamic linker.
    Linker,
    /// `LoadLibrary`, as Rust words its error.
    Windows,
    Kernel,
    Driver,
    /// LLVM or clang, inside a driver.
    Compiler,
    /// A program that uses OpenCL, or the shell that ran it.
    Program,
}

impl Signature {
    pub fn matches(&self, line: &str) -> bool {
        self.words.iter().all(|words| line.contains(words))
    }

    /// The regular expression that finds it in a paste.
    pub fn pattern(&self) -> Option<String> {
        let mut pattern = self.in_paste?.replace("FILE", "[a-zA-Z0-9_./+-]+");
        for words in self.words {
            pattern = pattern.replacen("{}", &regex::escape(words), 1);
        }
        Some(pattern)
    }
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

/// In a pattern, `FILE` stands for a library's name or path.
#[rustfmt::skip]
pub static SIGNATURES: &[Signature] = &[
    row(LibraryNotOpened, Linker, &[CANNOT_OPEN], Some("FILE: {}")),
    row(UndefinedSymbol, Linker, &["undefined symbol"], Some("FILE: {}")),
    row(SymbolVersionMissing, Linker, &["version ", " not found"], Some("FILE: {}.[A-Z_0-9.]+.{}")),
    row(WrongWordSize, Linker, &["wrong ELF class"], Some("FILE: {}")),
    row(NotALibrary, Linker, &["invalid ELF header"], NEVER),
    row(NotALibrary, Linker, &["file too short"], NEVER),
    row(NotALibrary, Linker, &["Is a directory"], NEVER),
    row(SegmentNotMapped, Linker, &["failed to map segment"], NEVER),
    row(NoRoomForThreadStorage, Linker, &["static TLS block"], NEVER),
    row(ExecutableStackRefused, Linker, &["executable stack"], NEVER),

    row(DllOrFunctionMissing, Windows, &["(os error 126)"], NEVER),
    row(DllOrFunctionMissing, Windows, &["(os error 127)"], NEVER),
    row(DllUnusable, Windows, &["(os error 193)"], NEVER),
    row(DllCrashedAtStart, Windows, &["(os error 998)"], NEVER),
    row(DllFailedAtStart, Windows, &["(os error 1114)"], NEVER),

    // nvidia
    row(NvidiaVersionMismatch, Kernel, &["NVRM: API mismatch"], ANYWHERE),
    row(NvidiaXid, Kernel, &["NVRM: Xid"], ANYWHERE),
    // i915
    row(GpuReset, Kernel, &["GPU HANG"], ANYWHERE),
    row(GpuReset, Kernel, &["context reset"], Some("{} due to GPU hang")),
    // amdgpu
    row(GpuReset, Kernel, &["amdgpu_job_timedout"], ANYWHERE),
    row(PcieAtomicsRejected, Kernel, &["PCI rejects atomics"], ANYWHERE),

    row(DeviceNodeDenied, Driver, &["/dev/", "Permission denied"], Some("(?:Unable to open|Cannot access|[Ff]ailed to open) {}")),
    // Intel's compute runtime
    row(SmallBar, Driver, &["Small BAR"], Some("WARNING: {}")),
    row(Crashed, Driver, &["Abort was called"], ANYWHERE),
    // ROCm and libdrm
    row(RocmKernelMismatch, Driver, &["Incompatible kernel and userspace"], ANYWHERE),
    row(DrmVersionRefused, Driver, &["DRM version is"], ANYWHERE),
    // PoCL
    row(PoclCacheNotMade, Driver, &["Could not create top"], ANYWHERE),
    row(CompilerFailure, Driver, &["Final linking"], Some("{} of kernel")),

    row(LlvmOptionRejected, Compiler, &["CommandLine Error"], ANYWHERE),
    row(LlvmOptionRegisteredTwice, Compiler, &["registered more than once"], Some(r"Option \S+ {}")),
    row(LlvmOptionRegisteredTwice, Compiler, &["inconsistency in registered CommandLine"], ANYWHERE),
    row(CompilerFailure, Compiler, &["LLVM ERROR"], ANYWHERE),
    row(CompilerFailure, Compiler, &["Cannot select:"], ANYWHERE),
    row(CompilerFailure, Compiler, &["unable to find library"], Some("error: {}")),
    row(CompilerFailure, Compiler, &["cannot open file"], Some("(?:fatal )?error: {}")),
    // The function named by a failed assertion or a backtrace.
    row(CompilerFailure, Compiler, &["llvm::"], NEVER),
    row(CompilerFailure, Compiler, &["clang::"], NEVER),
    row(UnknownTargetCpu, Compiler, &["unknown target CPU"], Some("(?:fatal )?error: {}")),
    row(LibclcFileMissing, Compiler, &["clc/clc.h"], Some("(?:fatal )?error: .{}")),
    row(LibclcFileMissing, Compiler, &["/clc/"], Some(r"(?:fatal )?error: cannot open file \S*{}")),

    // hashcat
    row(CallFailed, Program, &["(): CL_"], Some("cl[A-Z][A-Za-z]+{}[A-Z_]+")),
    row(ContextOrQueueFailed, Program, &["clCreateContext(): CL_"], ANYWHERE),
    row(ContextOrQueueFailed, Program, &["clCreateCommandQueue(): CL_"], ANYWHERE),
    row(UnknownErrorCode, Program, &["CL_UNKNOWN_ERROR"], Some(r"cl[A-Z][A-Za-z]+\(\): {}")),
    row(BuildFailed, Program, &["CL_BUILD_PROGRAM_FAILURE"], Some(r"cl[A-Z][A-Za-z]+\(\): {}")),
    row(BuildFailed, Program, &["CL_COMPILE_PROGRAM_FAILURE"], Some(r"cl[A-Z][A-Za-z]+\(\): {}")),
    row(BuildFailed, Program, &["build failed"], Some(r"Kernel \S+ {}")),
    row(SelfTestFailed, Program, &["self-test failed"], Some("kernel {}")),
    // John the Ripper
    row(CallFailed, Program, &["OpenCL CL_", " error"], Some(r"{}[A-Z_]+(?: \(-[0-9]+\))?{}")),
    // darktable
    row(PlatformListedTwice, Program, &["multiple platform"], Some("possibly a {}")),
    // BOINC
    row(BoincIsAService, Program, &["Running as a daemon"], ANYWHERE),
    row(Crashed, Program, &["Caught SIGSEGV"], ANYWHERE),
    // clinfo
    row(LoaderOlderThanPlatform, Program, &["your OpenCL library only supports"], ANYWHERE),
    // nvidia-smi
    row(NvidiaVersionMismatch, Program, &["Driver/library version mismatch"], ANYWHERE),
    // glibc's assert, and the shell
    row(AssertionFailed, Program, &["Assertion ", " failed"], Some(r"{}.[^\n]{1,200}{}")),
    row(Aborted, Program, &["Aborted (core"], ANYWHERE),
    row(Crashed, Program, &["Segmentation fault"], ANYWHERE),
];
