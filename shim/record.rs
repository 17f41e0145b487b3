//! What the layer writes and clscope reads: one record as a call begins, and one as it returns.
//! In between may come the steps of a call that is held, which clscope answers in the `office`.
//!
//! They travel through a `channel`. Both sides come from one build, so the format has no version.
//! It is made of 64-bit words, and a record, a list or a text begins with its length.

// The paths are spelt out, since clscope compiles this file from outside its own tree.
#[path = "record/bell.rs"]
#[allow(unsafe_code)]
pub mod bell;
#[path = "record/channel.rs"]
pub mod channel;
#[path = "record/mapping.rs"]
#[allow(unsafe_code)]
pub mod mapping;
#[path = "record/office.rs"]
pub mod office;
#[path = "record/sieve.rs"]
pub mod sieve;
#[path = "record/step.rs"]
mod step;

use crate::calls::{CALLS, Function};
pub use step::{HOLD_PATIENCE, HOLD_TIMED_OUT, READ_PATIENCE, READ_TIMED_OUT, Step};

/// The file of the channel, beside the layer's library. Without it the layer refuses to start.
pub const CHANNEL_FILE: &str = "channel";
/// A pipe beside it, which gets a byte from each layer that cannot record. Unlike the channel, it
/// can be written on a read-only mount and takes no memory.
pub const REFUSALS_FILE: &str = "refusals";
/// If it is set, the layer waits after each launch.
pub const SYNC_VARIABLE: &str = "CLSCOPE_TRACE_SYNC";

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Thread {
    pub process: u32,
    /// From 1, in the order of the threads' first calls.
    pub number: u64,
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
    /// There is one word for each parameter.
    Entered {
        arguments: Vec<u64>,
    },
    Held(Step),
    Returned {
        result: u64,
        code: i32,
    },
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

/// The word that tells each enum's variants apart.
mod tag {
    pub const ENTERED: u64 = 0;
    pub const RETURNED: u64 = 1;
    pub const HELD: u64 = 2;

    pub const PARAMETER: u64 = 0;
    pub const ANSWER: u64 = 1;
    pub const KERNEL_MADE: u64 = 2;
    pub const ANSWER_ON: u64 = 3;
    pub const DRIVER: u64 = 4;
    pub const PARAMETER_COUNT: u64 = 5;
    pub const VALUE: u64 = 6;
    pub const WORKING_FOLDER: u64 = 7;
    pub const HEADER: u64 = 8;
    pub const BINARY: u64 = 9;

    pub const PROGRAM: u64 = 0;
    pub const LAYER: u64 = 1;

    pub const NUMBERS: u64 = 0;
    pub const TEXT: u64 = 1;
}

const WORD: usize = size_of::<u64>();

impl Record {
    pub fn encode(&self) -> Vec<u8> {
        const USUAL_LENGTH: usize = 256;
        let mut writer = Writer(Vec::with_capacity(USUAL_LENGTH));
        let length_to_come = 0;
        writer.words(&[
            length_to_come,
            self.function as u64,
            self.thread.process.into(),
            self.thread.number,
            match self.caller {
                Caller::Program => tag::PROGRAM,
                Caller::Layer => tag::LAYER,
            },
            self.nanoseconds,
        ]);
        match &self.stage {
            Stage::Entered { arguments } => {
                writer.words(&[tag::ENTERED]);
                writer.words(arguments);
            }
            Stage::Held(step) => {
                writer.words(&[tag::HELD]);
                writer.words(&step.to_words());
            }
            Stage::Returned { result, code } => {
                writer.words(&[tag::RETURNED, *result, *code as u64]);
            }
        }
        for fact in &self.facts {
            writer.fact(fact);
        }
        let Writer(mut bytes) = writer;
        let length = (bytes.len() - WORD) as u64;
        bytes[..WORD].copy_from_slice(&length.to_ne_bytes());
        bytes
    }

    /// Takes the body of the first record off `bytes`, if all of it is there.
    pub fn take_body<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
        let mut reader = Reader(bytes);
        let body = reader.bytes()?;
        *bytes = reader.0;
        Some(body)
    }

    /// `None` if the body is damaged.
    pub fn decode(body: &[u8]) -> Option<Record> {
        let mut reader = Reader(body);
        let signature = CALLS.get(reader.size()?)?;
        let thread = Thread {
            process: reader.word()? as u32,
            number: reader.word()?,
        };
        let caller = match reader.word()? {
            tag::PROGRAM => Caller::Program,
            tag::LAYER => Caller::Layer,
            _ => return None,
        };
        let nanoseconds = reader.word()?;
        let stage = match reader.word()? {
            tag::ENTERED => Stage::Entered {
                arguments: reader.words(signature.parameters.len())?,
            },
            tag::HELD => {
                let words = reader.words(Step::WORDS)?;
                Stage::Held(Step::from_words(words.try_into().ok()?)?)
            }
            tag::RETURNED => Stage::Returned {
                result: reader.word()?,
                code: reader.word()? as i32,
            },
            _ => return None,
        };
        Some(Record {
            function: signature.function,
            thread,
            caller,
            nanoseconds,
            stage,
            facts: std::iter::from_fn(|| reader.fact()).collect(),
        })
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn words(&mut self, words: &[u64]) {
        for word in words {
            self.0.extend(word.to_ne_bytes());
        }
    }

    fn fact(&mut self, fact: &Fact) {
        match fact.topic {
            Topic::Parameter(position) => self.words(&[tag::PARAMETER, position as u64]),
            Topic::Answer(query) => self.words(&[tag::ANSWER, query.into()]),
            Topic::AnswerOn { device, query } => {
                self.words(&[tag::ANSWER_ON, device, query.into()])
            }
            Topic::Driver => self.words(&[tag::DRIVER]),
            Topic::KernelMade(handle) => self.words(&[tag::KERNEL_MADE, handle]),
            Topic::ParameterCount(handle) => self.words(&[tag::PARAMETER_COUNT, handle]),
            Topic::Value => self.words(&[tag::VALUE]),
            Topic::WorkingFolder => self.words(&[tag::WORKING_FOLDER]),
            Topic::Header(handle) => self.words(&[tag::HEADER, handle]),
            Topic::Binary(device) => self.words(&[tag::BINARY, device]),
        }
        match &fact.content {
            Content::Numbers(numbers) => {
                self.words(&[tag::NUMBERS, numbers.len() as u64]);
                self.words(numbers);
            }
            Content::Text(text) => {
                self.words(&[tag::TEXT, text.len() as u64]);
                self.0.extend(text);
            }
        }
    }
}

/// What is left to read. Each method gives `None` if that is too little.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn word(&mut self) -> Option<u64> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u64::from_ne_bytes(*word))
    }

    fn size(&mut self) -> Option<usize> {
        self.word()?.try_into().ok()
    }

    fn words(&mut self, count: usize) -> Option<Vec<u64>> {
        let bytes = self.0.split_off(..count.checked_mul(WORD)?)?;
        let (words, _) = bytes.as_chunks();
        Some(words.iter().copied().map(u64::from_ne_bytes).collect())
    }

    /// A length, and that many bytes.
    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.size()?;
        self.0.split_off(..length)
    }

    fn fact(&mut self) -> Option<Fact> {
        let topic = match self.word()? {
            tag::PARAMETER => Topic::Parameter(self.size()?),
            tag::ANSWER => Topic::Answer(self.word()? as u32),
            tag::ANSWER_ON => Topic::AnswerOn {
                device: self.word()?,
                query: self.word()? as u32,
            },
            tag::DRIVER => Topic::Driver,
            tag::KERNEL_MADE => Topic::KernelMade(self.word()?),
            tag::PARAMETER_COUNT => Topic::ParameterCount(self.word()?),
            tag::VALUE => Topic::Value,
            tag::WORKING_FOLDER => Topic::WorkingFolder,
            tag::HEADER => Topic::Header(self.word()?),
            tag::BINARY => Topic::Binary(self.word()?),
            _ => return None,
        };
        let content = match self.word()? {
            tag::NUMBERS => {
                let count = self.size()?;
                Content::Numbers(self.words(count)?)
            }
            tag::TEXT => Content::Text(self.bytes()?.to_vec()),
            _ => return None,
        };
        Some(Fact { topic, content })
    }
}
