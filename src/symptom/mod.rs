//! Turns a line that a driver, a compiler, the kernel or a program printed into typed symptoms.
//!
//! Every message that clscope knows is one row of `signatures.rs`. That table decides which lines
//! are kept from a paste and from the kernel's log, and what a kept line means. Rules ask for a
//! `Symptom`, and never search a line for words.

mod search;
mod signatures;

#[cfg_attr(windows, allow(unused_imports, reason = "no such log is read there"))]
pub use search::is_kernel_trouble;
pub use search::pasted_messages;

use crate::text::pattern;
use signatures::{DRIVER_LIBRARIES, LOOKALIKES, OPENCL_SPEAKERS, SIGNATURES};

/// What a line says went wrong. Why it did is for `doctor`'s rules to judge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symptom {
    // Loading a library.
    /// `LogLine::unopened_library` says which.
    LibraryNotOpened,
    /// The linker is musl's, Android's or FreeBSD's, so the usual systems' packages do not apply.
    UnusualLinker,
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
    LoaderLacksFunction,
    LoaderOlderThanPlatform,

    // Reaching the GPU.
    DeviceNodeDenied,
    SmallBar,
    RocmKernelMismatch,
    NvidiaVersionMismatch,
    PcieAtomicsRejected,
    PlatformListedTwice,
    BoincIsAService,
    DrmVersionRefused,
    PoclCacheNotMade,
    /// A call gave `CL_DEVICE_NOT_FOUND`.
    DeviceNotFound,

    // What a program makes of the devices.
    RejectedByHashcat,
    PlatformRejectedByDarktable,
    /// In darktable's preferences. Some platforms are so from the start.
    PlatformSwitchedOff,
    /// darktable has a device, and is told not to use it.
    OpenClSwitchedOff,
    /// darktable was started with `--disable-opencl`, and looks for no device.
    OpenClNotAskedFor,
    /// darktable's closing verdict.
    DarktableHasNoOpenCl,
    HashcatHasNoDevice,
    BoincHasNoGpu,
    /// The process in which BOINC looks for GPUs died, or ended with an error.
    BoincDetectionFailed,
    /// A task was fetched for a GPU that BOINC does not find.
    BoincTaskLacksGpu,
    /// BOINC's estimate of a GPU's speed, which it computes from the driver's answers.
    ImpossibleSpeed,
    /// Any other program's word that there is no OpenCL for it.
    NoOpenCl,

    // Building a kernel.
    /// The sign of two copies of LLVM in one process.
    LlvmOptionRegisteredTwice,
    LlvmOptionRejected,
    /// What a compiler prints as it gives up. It may print the same and go on.
    CompilerFailure,
    UnknownTargetCpu,
    LibclcFileMissing,
    BuildFailed,
    /// hashcat says this of CUDA, HIP and Metal too.
    HashcatKernelNotBuilt,

    // Running.
    ContextOrQueueFailed,
    /// hashcat's word for a code that OpenCL does not define.
    UnknownErrorCode,
    /// Of hashcat's OpenCL kernels.
    SelfTestFailed,
    /// A call, a build or a self-test failed under CUDA, HIP or Metal.
    OtherBackendFailed,
    TooLittleMemory,
    GpuReset,
    /// An error that NVIDIA's kernel driver logged, of whatever kind.
    NvidiaXid,
    /// One of the kinds that a program's faulty kernel causes.
    XidOfProgram,
    GpuMemoryFault,
    Crashed,
    AssertionFailed,
    Aborted,

    /// Something of OpenCL failed. A line that says more also shows a symptom that does.
    CallFailed,
}

/// A line of a log, or a load error, with what it shows.
#[derive(Clone)]
pub struct LogLine<'a> {
    pub text: &'a str,
    symptoms: Vec<Symptom>,
}

impl<'a> LogLine<'a> {
    pub fn read(text: &'a str) -> LogLine<'a> {
        let symptoms = search::symptoms_in(text);
        LogLine { text, symptoms }
    }

    pub fn symptoms(&self) -> &[Symptom] {
        &self.symptoms
    }

    pub fn shows(&self, symptom: Symptom) -> bool {
        self.symptoms.contains(&symptom)
    }

    pub fn shows_anything(&self) -> bool {
        !self.symptoms.is_empty()
    }

    /// For a complaint of the dynamic linker: whether this part of it names a library that OpenCL's
    /// drivers use, or a loader or a driver passed it on. Desktops print many that are neither.
    pub fn concerns_drivers(&self, part: &str) -> bool {
        DRIVER_LIBRARIES.iter().any(|name| part.contains(name))
            || OPENCL_SPEAKERS
                .iter()
                .any(|words| self.text.contains(words))
    }

    /// The library that could not be opened, with whatever stands before its name on the line. A
    /// load error has nothing there, so the name is whole even if it holds a space.
    pub fn unopened_library(&self) -> Option<&'a str> {
        match self.text.split_once(signatures::CANNOT_OPEN) {
            Some((before, _)) => before.strip_suffix(": "),
            None => self.unopened_libraries().next(),
        }
    }

    /// The same without a program's own words, and for each message where lines were joined.
    pub fn unopened_libraries(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let message = pattern!(concat!(
            r"([a-zA-Z0-9_./+-]+): cannot open shared object",
            r"|Error loading shared library ([^ ]+): No such file",
            r#"|(?:dlopen failed: library|Shared object) "([^ "]+)" not found"#,
        ));
        message.captures_iter(self.text).map(|found| {
            let (_, [name]) = found.extract();
            name
        })
    }
}

/// Each run of letters, digits and underscores that the table holds. None is anybody's name.
pub fn words() -> impl Iterator<Item = &'static str> {
    let of_rows = SIGNATURES
        .iter()
        .flat_map(|row| row.words.iter().chain(&row.in_paste));
    let texts = of_rows.chain(LOOKALIKES);
    texts.flat_map(|text| {
        pattern!("[A-Za-z0-9_]+")
            .find_iter(text)
            .map(|word| word.as_str())
    })
}

#[cfg(test)]
mod tests;
