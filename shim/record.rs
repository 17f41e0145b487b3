//! What the layer writes and clscope reads: one record as a call begins, and one as it returns.
//! In between may come the steps of a call that is held, which clscope answers in the `office`.
//! Under `profile`, one more says when the device executed the call's command.
//!
//! They travel through a `channel`, in the words that `encoding` gives them. Both sides come from
//! one build, so the format has no version.

// The paths are spelt out, since clscope compiles this file from outside its own tree.
#[path = "record/bell.rs"]
#[allow(unsafe_code)]
pub mod bell;
#[path = "record/channel.rs"]
pub mod channel;
#[path = "record/encoding.rs"]
pub mod encoding;
#[path = "record/execution.rs"]
mod execution;
#[path = "record/mapping.rs"]
#[allow(unsafe_code)]
pub mod mapping;
#[path = "record/office.rs"]
pub mod office;
#[path = "record/sieve.rs"]
pub mod sieve;
#[path = "record/step.rs"]
mod step;

use crate::calls::Function;
pub use execution::Execution;
pub use step::{HOLD_PATIENCE, HOLD_TIMED_OUT, READ_PATIENCE, READ_TIMED_OUT, Step};

/// The file of the channel, beside the layer's library. Without it the layer refuses to start.
pub const CHANNEL_FILE: &str = "channel";
/// A pipe beside it, which gets a byte from each layer that cannot record. Unlike the channel, it
/// can be written on a read-only mount and takes no memory.
pub const REFUSALS_FILE: &str = "refusals";
/// An empty file beside it. If it is there, the layer times commands and names no callers.
pub const TIMING_FILE: &str = "timing";
/// Another such file. If it is there, the layer waits after each launch.
pub const SYNC_FILE: &str = "sync";

/// Lists the libraries that a loader takes in as layers.
pub const LAYERS_VARIABLE: &str = "OPENCL_LAYERS";
/// The same list, if it has several. A loader spoils the first as it reads it.
pub const LAYERS_COPY_VARIABLE: &str = "CLSCOPE_LAYERS";

/// The time, as a record holds it.
pub fn now() -> u64 {
    let since_1970 = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    since_1970.as_nanos() as u64
}

/// The beginning or the end of one call, or a step in between.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub function: Function,
    pub thread: Thread,
    pub caller: Caller,
    /// Since 1970, the one origin that processes share.
    pub nanoseconds: u64,
    pub stage: Stage,
    pub facts: Vec<Fact>,
}

/// A thread of the program or of one of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Thread {
    pub process: u32,
    /// From 1, in the order of the threads' first calls.
    pub number: u32,
}

/// A place in the program's code from which it calls OpenCL, with the calls that led there. It
/// means the same in every process of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(pub u64);

impl SiteId {
    pub const UNKNOWN: SiteId = SiteId(0);
}

/// Who wanted a call made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caller {
    Program,
    /// The layer added it, as `--sync` does.
    Layer,
}

/// How far the call has come.
#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    Entered {
        /// One word for each parameter.
        arguments: Vec<u64>,
        site: SiteId,
    },
    Held(Step),
    Returned {
        result: u64,
        code: i32,
    },
    /// The command that the call enqueued has ended. This may come before the call's return.
    Executed(Execution),
}

/// Something about a call that its arguments and its result do not show.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub topic: Topic,
    pub content: Content,
}

/// What a fact is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// The memory behind the parameter at this position.
    Parameter(usize),
    /// The driver's answer when the layer put this query about the call's objects.
    Answer(u32),
    /// Its answer to this query about one device among several.
    AnswerOn { device: u64, query: u32 },
    /// The name of the kernel with this handle, which the call made among others.
    KernelMade(u64),
    /// The file of the driver whose object the call made.
    Driver,
    /// A number that changes when the process runs another program. It comes with each context.
    Image,
    /// The number of parameters of the kernel with this handle, which the call made.
    ParameterCount(u64),
    /// All bytes of the argument that the call gave a kernel.
    Value,
    /// The process's working folder.
    WorkingFolder,
    /// The name under which the program with this handle can be included.
    Header(u64),
    /// A digest of the binary that the call took or gave for this device.
    Binary(u64),
    /// The number by which an `Execution` will name the call's command.
    Command,
    /// The file of a module, in which one frame of the call's site returns to this address. A
    /// site's frames come innermost first, and only with a thread's first call from there.
    Frame(u64),
    /// The `Stamp` that the file of the frame before had while the program ran.
    FileStamp,
    /// The call gave the address of a wrapper, so the calls of that function are recorded too.
    Wrapped,
    /// Why `replay --on` has refused the call.
    Refusal,
}

/// What a fact says.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Numbers(Vec<u64>),
    /// In any encoding.
    Text(Vec<u8>),
}

impl Content {
    /// A text has none.
    pub fn numbers(&self) -> &[u64] {
        match self {
            Content::Numbers(numbers) => numbers,
            Content::Text(_) => &[],
        }
    }

    /// A text's bytes, as they were.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Content::Numbers(_) => None,
            Content::Text(bytes) => Some(bytes),
        }
    }

    /// A text as UTF-8, without its closing NUL.
    pub fn text(&self) -> Option<String> {
        let text = String::from_utf8_lossy(self.bytes()?);
        Some(text.trim_end_matches('\0').to_owned())
    }
}
