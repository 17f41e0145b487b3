//! Every function of the dispatch table, and those of extensions that make or use objects, each
//! with its signature, written once for the shim and for clscope. Entry points, typed arguments and
//! the decoding of records are all made from it.

pub mod constants;
mod extension_table;
pub mod extensions;
pub mod image_formats;
pub mod origins;
pub mod parameters;
mod table;

pub(crate) use extension_table::with_all_calls;
use parameters::ParameterName;
pub(crate) use table::with_calls;

/// What a parameter or a result means. Each has the machine type of the same name in `types`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Platform,
    Device,
    Context,
    Queue,
    Mem,
    Program,
    Kernel,
    Event,
    Sampler,
    CommandBuffer,
    Semaphore,
    Accelerator,

    Uint,
    Size,
    Bool,
    /// Whether the call returns only when its command has ended.
    Blocking,
    /// An error code or an execution status.
    Code,
    /// A bit field whose bits are not named.
    Flags,
    MemFlags,
    QueueFlags,
    DeviceType,
    /// The number of a query.
    Info,
    /// An address that is never followed.
    Pointer,
    /// The result of a function that has none.
    Nothing,

    /// A C string.
    Text,
    /// A list whose length is the parameter before. So are the next five.
    Devices,
    Events,
    Mems,
    Programs,
    Queues,
    Semaphores,
    /// `work_dim` sizes.
    Dimensions,
    /// Three sizes: an origin or an extent.
    Triple,
    /// Two sizes: a sub-buffer's offset and length.
    Region,
    /// A `cl_image_format`.
    Format,
    /// A `cl_image_desc`.
    ImageDescription,
    /// Strings whose number is the parameter before, and whose lengths are the one after.
    Sources,
    /// A kernel argument's bytes, whose number is the parameter before.
    Argument,
    /// Pairs of a key and a value, up to the key 0.
    ContextProperties,
    /// A function to call when a build has ended, with the parameter after.
    BuildCallback,
    /// A function to call when an object is destroyed, with the parameter after.
    Destructor,
    /// A function to call when an event reaches a status, with the parameter after.
    EventCallback,
    /// A function that frees the list before it, whose length is before that. It is called with
    /// the parameter after.
    FreeCallback,
    /// Addresses that are never followed, whose number is the parameter before.
    Addresses,

    /// Room for one error code.
    CodeOut,
    /// Room for one `cl_uint`.
    CountOut,
    /// Room for one `size_t`.
    SizeOut,
    /// Room for one event.
    EventOut,
    /// Room for as many bytes as the parameter before says.
    BytesOut,
    /// Room for as many handles as the parameter before says.
    HandlesOut,
}

impl Kind {
    /// For a handle, the word for the kind of object that it names.
    pub fn noun(self) -> Option<&'static str> {
        Some(match self {
            Kind::Platform => "platform",
            Kind::Device => "device",
            Kind::Context => "context",
            Kind::Queue => "queue",
            Kind::Mem => "mem",
            Kind::Program => "program",
            Kind::Kernel => "kernel",
            Kind::Event => "event",
            Kind::Sampler => "sampler",
            Kind::CommandBuffer => "commandbuffer",
            Kind::Semaphore => "semaphore",
            Kind::Accelerator => "accelerator",
            _ => return None,
        })
    }

    pub fn is_handle(self) -> bool {
        self.noun().is_some()
    }

    /// The kind of the handles in a list of them.
    pub fn item(self) -> Option<Kind> {
        Some(match self {
            Kind::Devices => Kind::Device,
            Kind::Events => Kind::Event,
            Kind::Mems => Kind::Mem,
            Kind::Programs => Kind::Program,
            Kind::Queues => Kind::Queue,
            Kind::Semaphores => Kind::Semaphore,
            _ => return None,
        })
    }

    const fn bit(self) -> u128 {
        1 << self as u32
    }
}

/// The machine type in which C passes each `Kind`.
pub mod types {
    macro_rules! aliases {
        ($($machine:ty: $($name:ident)*;)*) => { $($(pub type $name = $machine;)*)* };
    }

    aliases! {
        usize: Platform Device Context Queue Mem Program Kernel Event Sampler Size Pointer
            Text Devices Events Mems Programs Dimensions Triple Region Format Sources Argument
            ImageDescription ContextProperties BuildCallback Destructor EventCallback FreeCallback
            Addresses CodeOut CountOut SizeOut EventOut BytesOut HandlesOut
            CommandBuffer Semaphore Accelerator Queues Semaphores;
        u32: Uint Bool Blocking Info;
        i32: Code;
        u64: Flags MemFlags QueueFlags DeviceType;
        (): Nothing;
    }
}

/// A machine type that travels as 64 bits.
pub trait Word {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($($machine:ty)*) => {
        $(impl Word for $machine {
            fn to_word(self) -> u64 {
                self as u64
            }

            fn from_word(word: u64) -> Self {
                word as Self
            }
        })*
    };
}

words!(usize u32 i32 u64);

impl Word for () {
    fn to_word(self) -> u64 {
        0
    }

    fn from_word(_: u64) {}
}

/// The signature of one function.
#[derive(Debug)]
pub struct Call {
    pub function: Function,
    /// Its place in `ALL_CALLS`, and in the dispatch table if it has one there.
    pub slot: usize,
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub result: Kind,
    /// This and the next are worked out as the table is compiled, since every call asks for them.
    verb: Verb,
    /// A bit for the `Kind` of each parameter.
    kinds: u128,
}

/// What a function does, as the beginning of its name says.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Enqueue,
    Get,
    Retain,
    Release,
    Other,
}

impl Verb {
    const fn of(name: &str) -> Verb {
        match name.as_bytes() {
            [b'c', b'l', b'E', b'n', b'q', b'u', b'e', b'u', b'e', ..] => Verb::Enqueue,
            [b'c', b'l', b'G', b'e', b't', ..] => Verb::Get,
            [b'c', b'l', b'R', b'e', b't', b'a', b'i', b'n', ..] => Verb::Retain,
            [b'c', b'l', b'R', b'e', b'l', b'e', b'a', b's', b'e', ..] => Verb::Release,
            _ => Verb::Other,
        }
    }
}

/// One parameter of a signature.
#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
}

impl Call {
    /// Only a function of the dispatch table is found.
    pub fn named(name: &str) -> Option<&'static Call> {
        CALLS.iter().find(|call| call.name == name)
    }

    pub fn position(&self, wanted: ParameterName) -> Option<usize> {
        let mut parameters = self.parameters.iter();
        parameters.position(|parameter| parameter.name == wanted.as_str())
    }

    /// The position of the first parameter of a kind.
    pub fn position_of(&self, wanted: Kind) -> Option<usize> {
        if !self.takes(wanted) {
            return None;
        }
        let mut parameters = self.parameters.iter();
        parameters.position(|parameter| parameter.kind == wanted)
    }

    pub fn takes(&self, kind: Kind) -> bool {
        self.kinds & kind.bit() != 0
    }

    /// Whether it runs a kernel of a program.
    pub fn is_launch(&self) -> bool {
        matches!(
            self.function,
            Function::clEnqueueNDRangeKernel | Function::clEnqueueTask
        )
    }

    pub fn is_enqueue(&self) -> bool {
        self.verb == Verb::Enqueue
    }

    /// Whether it enqueues a command that keeps a device busy, as a marker or a barrier does not.
    pub fn is_timed(&self) -> bool {
        use Function::*;
        let only_orders = matches!(
            self.function,
            clEnqueueMarker
                | clEnqueueMarkerWithWaitList
                | clEnqueueBarrierWithWaitList
                | clEnqueueWaitSemaphoresKHR
                | clEnqueueSignalSemaphoresKHR
        );
        self.is_enqueue() && self.takes(Kind::EventOut) && !only_orders
    }

    /// Whether it only asks for something.
    pub fn is_getter(&self) -> bool {
        self.verb == Verb::Get
    }

    /// Whether it adds a reference to its only argument.
    pub fn is_retain(&self) -> bool {
        self.verb == Verb::Retain
    }

    /// Whether it takes a reference from its only argument.
    pub fn is_release(&self) -> bool {
        self.verb == Verb::Release
    }

    /// Whether it shares objects with OpenGL, EGL, Direct3D, VA-API or Android's Gralloc.
    pub fn needs_graphics(&self) -> bool {
        let interfaces = ["GL", "D3D", "DX9", "VA_API", "Gralloc"];
        interfaces.iter().any(|word| self.name.contains(word))
    }

    /// Whether it comes from an extension. Its name then ends in a vendor's mark, or has `GL` in it.
    pub const fn is_of_extension(&self) -> bool {
        let mut name = self.name.as_bytes();
        if self.slot >= CALLS.len()
            || matches!(name, [.., b'K', b'H', b'R'] | [.., b'E', b'X', b'T'])
        {
            return true;
        }
        while let [first, rest @ ..] = name {
            if *first == b'G' && matches!(rest, [b'L', ..]) {
                return true;
            }
            name = rest;
        }
        false
    }
}

impl Function {
    pub fn signature(self) -> &'static Call {
        &ALL_CALLS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.signature().name
    }

    /// Whether a program learns an error code from it, and not only that it has failed.
    pub fn gives_code(self) -> bool {
        self.signature().result == Kind::Code || self.signature().takes(Kind::CodeOut)
    }
}

macro_rules! describe {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        /// A function, under its Khronos name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(non_camel_case_types, clippy::enum_variant_names)]
        pub enum Function {
            $($name = $slot),*
        }

        /// Every signature, by slot.
        pub static ALL_CALLS: &[Call] = &[$(Call {
            function: Function::$name,
            slot: $slot,
            name: name_of_row(stringify!($name)),
            parameters: &[$(Parameter { name: stringify!($parameter), kind: Kind::$kind }),*],
            result: Kind::$result,
            verb: Verb::of(stringify!($name)),
            kinds: 0 $(| Kind::$kind.bit())*,
        }),*];
    };
}

with_all_calls!(describe);

pub const FUNCTION_COUNT: usize = ALL_CALLS.len();

/// Those of the dispatch table.
pub static CALLS: &[Call] = {
    let last = Function::clSetContextDestructorCallback;
    ALL_CALLS.split_at(last as usize + 1).0
};

/// A function's earlier form has a row of its own, and the same name.
const fn name_of_row(row: &str) -> &str {
    match row.as_bytes() {
        [name @ .., b'_', b'e', b'a', b'r', b'l', b'y'] => row.split_at(name.len()).0,
        _ => row,
    }
}
