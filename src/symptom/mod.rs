//! Turns a line that a driver, a compiler, the kernel or a program printed into typed symptoms.
//!
//! Every message that clscope knows is one row of `signatures.rs`. That table decides which lines
//! are kept from a paste and from the kernel's log, and what a kept line means. Rules ask for a
//! `Symptom`, and never search a line for words.

mod signatures;

use std::sync::LazyLock;

use regex::Regex;

use signatures::{Origin, SIGNATURES, Signature};

/// What a line says went wrong. Why it did is for `doctor`'s rules to judge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symptom {
    // Loading a library.
    /// `LogLine::unopened_library` says which.
    LibraryNotOpened,
    UndefinedSymbol,
    SymbolVersionMissing,
    /// A 32-bit library in a 64-bit program, or the reverse.
    WrongWordSize,
    NotALibrary,
    SegmentNotMapped,
    NoRoomForThreadStorage,
    ExecutableStackRefused,
    /// Windows does not say which library or function it missed.
    DllOrFunctionMissing,
    DllUnusable,
    DllCrashedAtStart,
    DllFailedAtStart,

    // Reaching the GPU.
    DeviceNodeDenied,
    SmallBar,
    RocmKernelMismatch,
    NvidiaVersionMismatch,
    PcieAtomicsRejected,
    PlatformListedTwice,
    BoincIsAService,

    // Building a kernel.
    /// The sign of two copies of LLVM in one process.
    LlvmOptionRegisteredTwice,
    /// What a compiler prints as it gives up. It may print the same and go on.
    CompilerFailure,
    UnknownTargetCpu,
    LibclcFileMissing,
    BuildFailed,

    // Running.
    ContextOrQueueFailed,
    /// hashcat's word for a code that OpenCL does not define.
    UnknownErrorCode,
    SelfTestFailed,
    GpuReset,
    Crashed,

    // No rule asks for these. Their lines are kept for whoever reads the snapshot.
    DrmVersionRefused,
    PoclCacheNotMade,
    LoaderOlderThanPlatform,
    LlvmOptionRejected,
    CallFailed,
    NvidiaXid,
    AssertionFailed,
    Aborted,
}

/// A line of a log, or a load error, with what it shows.
#[derive(Clone)]
pub struct LogLine<'a> {
    pub text: &'a str,
    symptoms: Vec<Symptom>,
}

impl<'a> LogLine<'a> {
    pub fn read(text: &'a str) -> LogLine<'a> {
        let matching = SIGNATURES.iter().filter(|row| row.matches(text));
        let symptoms = matching.map(|row| row.symptom).collect();
        LogLine { text, symptoms }
    }

    pub fn shows(&self, symptom: Symptom) -> bool {
        self.symptoms.contains(&symptom)
    }

    pub fn shows_anything(&self) -> bool {
        !self.symptoms.is_empty()
    }

    /// The library that could not be opened, with whatever stands before its name on the line. A
    /// load error has nothing there, so the name is whole even if it holds a space.
    pub fn unopened_library(&self) -> Option<&'a str> {
        let (before, _) = self.text.split_once(signatures::CANNOT_OPEN)?;
        before.strip_suffix(": ")
    }
}

/// Whether a line of the kernel's log tells of trouble with a GPU.
#[cfg_attr(windows, allow(dead_code, reason = "no such log is read there"))]
pub fn is_kernel_trouble(line: &str) -> bool {
    let is_from_kernel = |row: &&Signature| row.origin == Origin::Kernel;
    SIGNATURES
        .iter()
        .filter(is_from_kernel)
        .any(|row| row.matches(line))
}

/// Finds the start of each known message in free text.
pub fn finder() -> &'static Regex {
    static FINDER: LazyLock<Regex> = LazyLock::new(|| {
        let patterns: Vec<String> = SIGNATURES.iter().filter_map(Signature::pattern).collect();
        Regex::new(&patterns.join("|")).expect("a test compiles the table's patterns")
    });
    &FINDER
}

#[cfg(test)]
mod tests;
