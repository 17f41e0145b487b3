//! The causes of failed calls. Each says what its command would show, were it the one.

use crate::report::host::{AMD, INTEL, NVIDIA, System};

#[derive(PartialEq)]
pub struct Cause {
    pub text: &'static str,
    /// The PCI vendor, if only its driver fails in this way.
    pub vendor: Option<u16>,
    command: Command,
}

/// What tells one cause from the others. A system that has no such command is not told the cause.
#[derive(PartialEq)]
struct Command {
    linux: Option<&'static str>,
    windows: Option<&'static str>,
    macos: Option<&'static str>,
}

impl Cause {
    /// A text that does not show its system is taken for Linux's, as most are.
    pub(super) fn command_on(&self, system: Option<&System>) -> Option<&'static str> {
        match system {
            Some(System::Windows) => self.command.windows,
            Some(System::MacOs) => self.command.macos,
            _ => self.command.linux,
        }
    }

    const fn only_with(mut self, vendor: u16) -> Cause {
        self.vendor = Some(vendor);
        self
    }
}

const fn cause(command: Command, text: &'static str) -> Cause {
    Cause {
        text,
        vendor: None,
        command,
    }
}

const fn each(linux: &'static str, windows: &'static str, macos: &'static str) -> Command {
    Command {
        linux: Some(linux),
        windows: Some(windows),
        macos: Some(macos),
    }
}

const fn anywhere(command: &'static str) -> Command {
    each(command, command, command)
}

const fn on_linux(command: &'static str) -> Command {
    Command {
        linux: Some(command),
        windows: None,
        macos: None,
    }
}

const fn not_on_macos(command: &'static str) -> Command {
    Command {
        macos: None,
        ..anywhere(command)
    }
}

const DOCTOR: Command = anywhere("clscope doctor");
const CHECK: Command = anywhere("clscope check FILE.cl");
const WATCH: Command = on_linux("clscope doctor -- PROGRAM");
const TRACE: Command = on_linux("clscope trace --errors -- PROGRAM");
const TRACE_ALL: Command = on_linux("clscope trace -- PROGRAM");
const SANITIZE: Command = on_linux("clscope sanitize -- PROGRAM");
const LIMITS: Command = anywhere("clscope info");
const SYSTEM_LOG: Command = each(
    "sudo dmesg | grep -iE 'xid|gpu (hang|reset)|ring .* timeout|page fault'",
    r#"wevtutil qe System /q:"*[System[(EventID=4101)]]" /c:3 /rd:true /f:text"#,
    "ls -lt /Library/Logs/DiagnosticReports",
);
const HOST_MEMORY: Command = each("free -h; ulimit -v", "systeminfo", "vm_stat");

// A kernel.
pub const BAD_ACCESS: Cause = cause(
    CHECK,
    "A kernel read or wrote outside its memory, or through a misaligned pointer. This looks for \
     the line in its source, and needs no GPU.",
);
pub const BAD_LAUNCH: Cause = cause(
    SANITIZE,
    "A kernel was given a buffer that is too small for its launch. This names the line, the \
     work-item and the argument.",
);
pub const WATCHDOG: Cause = cause(
    SYSTEM_LOG,
    "A kernel ran for seconds, and the system reset the GPU. Its log then has an entry from that \
     moment.",
);
pub const TOO_MUCH_PER_GROUP: Cause = cause(
    TRACE,
    "The work-group is too large for this kernel's registers. This shows the local size of the \
     launch; half of it would then work.",
);
pub const TOO_MUCH_LOCAL_MEMORY: Cause = cause(
    CHECK,
    "The kernel declares more local memory than the device has. This adds it up.",
);
pub const BAD_SOURCE: Cause = cause(
    CHECK,
    "The kernel's source has an error, or needs what the device lacks. clang then names the line.",
);

// The program.
pub const EARLIER_CALL: Cause = cause(
    TRACE,
    "An earlier call failed, and the program went on with what it never got. This lists every \
     call that fails, the first one first.",
);
pub const RELEASED: Cause = cause(
    TRACE_ALL,
    "The program released the object, or mixed those of two contexts. This shows where each was \
     made and released.",
);
pub const WRONG_ARGUMENT: Cause = cause(
    TRACE,
    "The program passed something that the call does not take. This shows the call with its \
     arguments.",
);
pub const ARGUMENT_NOT_SET: Cause = cause(
    TRACE_ALL,
    "The program never sets one of the kernel's arguments. This shows each clSetKernelArg, and \
     one index is then missing.",
);
pub const GROUP_TOO_LARGE: Cause = cause(
    LIMITS,
    "The program's local size is above the device's limit, in all or in one dimension. This \
     lists the limits, and a kernel's own may be lower. A smaller local size then works.",
);
pub const GROUP_DOES_NOT_FIT: Cause = cause(
    TRACE,
    "The local size does not divide the global size, or is not the one that the kernel requires. \
     This shows both sizes of the launch.",
);
pub const BEYOND_DEVICE: Cause = cause(
    LIMITS,
    "The program asks for more than this device offers. This lists its limits and features, to \
     compare with what the program requires.",
);
pub const UNREPORTED: Cause = cause(
    WATCH,
    "The fault is in this program or its surroundings. This shows the call and the code that the \
     program leaves out, and judges them.",
);
pub const LEAK: Cause = cause(
    TRACE_ALL,
    "The program never releases its buffers or events, and so fails only after a while. This \
     counts what it left behind.",
);
pub const SURROUNDINGS: Cause = cause(
    WATCH,
    "The driver works, but not inside this program, which has other libraries, variables or \
     rights. This judges what the program itself meets.",
);
pub const STALE_BINARY: Cause = cause(
    TRACE,
    "The program's cached kernels are from another driver. This then shows a binary being loaded, \
     and deleting the cache cures it.",
);
pub const FIRST_PLATFORM_ONLY: Cause = cause(
    anywhere("clscope"),
    "The program asks only one platform, or only for a GPU. This shows which platform has which \
     device.",
);

// Memory.
pub const DEVICE_FULL: Cause = cause(
    LIMITS,
    "The job does not fit the device's memory, or its largest allocation. This shows both.",
);
pub const GPU_TAKEN: Cause = cause(
    not_on_macos("nvidia-smi"),
    "Other programs hold the memory of an NVIDIA GPU. This lists them.",
)
.only_with(NVIDIA);
pub const HOST_FULL: Cause = cause(
    HOST_MEMORY,
    "The host has too little memory free, or the process has a limit. This shows what there is.",
);

// The driver and the machine.
pub const BROKEN_DRIVER: Cause = cause(
    DOCTOR,
    "The driver is broken, or cannot reach its device. A small test kernel then fails too, and \
     this says why.",
);
pub const NO_DRIVER: Cause = cause(
    DOCTOR,
    "No driver for the device is installed, or it does not load. This says which.",
);
pub const DRIVER_RELEASE: Cause = cause(
    DOCTOR,
    "This release of the driver has a bug that the program meets. This then finds nothing wrong, \
     and an older or a newer release is the cure.",
);
pub const NO_COMPILER: Cause = cause(
    DOCTOR,
    "The driver's compiler library is missing, or of another version than the driver. A small \
     test kernel then does not build either.",
);
pub const EXCLUSIVE_MODE: Cause = cause(
    not_on_macos("nvidia-smi --query-gpu=compute_mode --format=csv"),
    "An NVIDIA GPU is in exclusive mode, and another process has it. The mode is then not Default.",
)
.only_with(NVIDIA);
pub const MIXED_VERSIONS: Cause = cause(
    not_on_macos("nvidia-smi"),
    "NVIDIA's driver was updated, and its old kernel module still runs. This then fails too, and \
     a restart cures it.",
)
.only_with(NVIDIA);
pub const SUSPENDED: Cause = cause(
    on_linux("sudo modprobe -r nvidia_uvm && sudo modprobe nvidia_uvm"),
    "NVIDIA's module nvidia_uvm did not survive a suspend. The program then works again after this.",
)
.only_with(NVIDIA);
pub const HARDENED_SERVICE: Cause = cause(
    on_linux("systemctl show SERVICE -p ProtectSystem -p PrivateDevices -p SupplementaryGroups"),
    "The program runs as a service that is shut off from AMD's GPU or from /tmp. This shows its \
     unit's restrictions.",
)
.only_with(AMD);
pub const AMD_SET_UP: Cause = cause(
    on_linux("AMD_LOG_LEVEL=1 PROGRAM"),
    "AMD's driver cannot build its own kernels, as when its compiler library is of another \
     version. It then prints the compiler's error.",
)
.only_with(AMD);
pub const INTEL_COMPILER_IN_PROGRAM: Cause = cause(
    WATCH,
    "Intel's compiler does not load beside this program's own libraries. This names the library \
     that fails inside it.",
)
.only_with(INTEL);
pub const OTHER_GPU: Cause = cause(
    anywhere("clscope"),
    "The picture or the video is on another GPU than the OpenCL device. This lists the devices, \
     of which the program must use the one that draws or decodes.",
);
pub const NO_SHARING: Cause = cause(
    anywhere("clscope info"),
    "The driver cannot share with that interface. No extension with `sharing` in its name is then \
     listed for it.",
);
pub const TRUE_CODE: Cause = cause(
    TRACE,
    "The number is the program's own, or a variable that was never set. This shows what the \
     driver returned.",
);
