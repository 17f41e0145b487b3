//! A record as 64-bit words, and back.
//!
//! ```text
//! function, caller and stage | process and thread | time | the stage's words | facts
//! ```
//!
//! A fact begins with a word for its topic and its length. A `Writer` hands each word on as it is
//! made, so that recording a call allocates nothing.

use super::{Caller, Content, Execution, Fact, Record, SiteId, Stage, Step, Thread, Topic};
use crate::calls::{ALL_CALLS, Function};

pub const WORD: usize = size_of::<u64>();

/// The byte that tells each enum's variants apart.
mod tag {
    pub const ENTERED: u8 = 0;
    pub const RETURNED: u8 = 1;
    pub const HELD: u8 = 2;
    pub const EXECUTED: u8 = 3;

    pub const PARAMETER: u8 = 0;
    pub const ANSWER: u8 = 1;
    pub const KERNEL_MADE: u8 = 2;
    pub const ANSWER_ON: u8 = 3;
    pub const DRIVER: u8 = 4;
    pub const PARAMETER_COUNT: u8 = 5;
    pub const VALUE: u8 = 6;
    pub const WORKING_FOLDER: u8 = 7;
    pub const HEADER: u8 = 8;
    pub const BINARY: u8 = 9;
    pub const COMMAND: u8 = 10;
    pub const FRAME: u8 = 11;
    pub const FILE_STAMP: u8 = 12;
    pub const WRAPPED: u8 = 13;
    pub const IMAGE: u8 = 14;
    pub const REFUSAL: u8 = 15;

    pub const PROGRAM: u8 = 0;
    pub const LAYER: u8 = 1;

    pub const NUMBERS: u8 = 0;
    pub const TEXT: u8 = 1;
}

/// Two tags and a number, which share a word.
struct Tagged(u8, u8, u64);

impl Tagged {
    fn to_word(&self) -> u64 {
        let Tagged(first, second, number) = *self;
        number << 16 | u64::from(second) << 8 | u64::from(first)
    }

    fn from_word(word: u64) -> Tagged {
        Tagged(word as u8, (word >> 8) as u8, word >> 16)
    }
}

/// Takes the words of one record.
pub trait Sink {
    fn put(&mut self, word: u64);
}

impl Sink for Vec<u8> {
    fn put(&mut self, word: u64) {
        self.extend(word.to_ne_bytes());
    }
}

/// What every record begins with.
#[derive(Clone, Copy)]
pub struct Head {
    pub function: Function,
    pub thread: Thread,
    pub caller: Caller,
    pub nanoseconds: u64,
}

/// A record of which only facts are still to come.
pub struct Writer<'a, S>(&'a mut S);

impl<'a, S: Sink> Writer<'a, S> {
    pub fn entered(sink: &'a mut S, head: Head, site: SiteId, arguments: &[u64]) -> Self {
        let mut writer = Writer::begin(sink, head, tag::ENTERED, &[site.0]);
        writer.words(arguments);
        writer
    }

    pub fn returned(sink: &'a mut S, head: Head, result: u64, code: i32) -> Self {
        Writer::begin(sink, head, tag::RETURNED, &[result, code as u64])
    }

    fn begin(sink: &'a mut S, head: Head, stage: u8, words: &[u64]) -> Self {
        let caller = match head.caller {
            Caller::Program => tag::PROGRAM,
            Caller::Layer => tag::LAYER,
        };
        let mut writer = Writer(sink);
        writer.words(&[
            Tagged(stage, caller, head.function as u64).to_word(),
            u64::from(head.thread.process) << 32 | u64::from(head.thread.number),
            head.nanoseconds,
        ]);
        writer.words(words);
        writer
    }

    pub fn facts(&mut self, facts: &[Fact]) {
        for Fact { topic, content } in facts {
            match content {
                Content::Numbers(numbers) => self.numbers(*topic, numbers.iter().copied()),
                Content::Text(text) => self.text(*topic, text),
            }
        }
    }

    pub fn numbers(&mut self, topic: Topic, numbers: impl ExactSizeIterator<Item = u64>) {
        self.begin_fact(topic, tag::NUMBERS, numbers.len());
        for number in numbers {
            self.0.put(number);
        }
    }

    /// Zeros fill its last word.
    pub fn text(&mut self, topic: Topic, text: &[u8]) {
        self.begin_fact(topic, tag::TEXT, text.len());
        for bytes in text.chunks(WORD) {
            let mut word = [0; WORD];
            word[..bytes.len()].copy_from_slice(bytes);
            self.0.put(u64::from_ne_bytes(word));
        }
    }

    fn begin_fact(&mut self, topic: Topic, content: u8, length: usize) {
        let (topic, subjects): (u8, &[u64]) = match topic {
            Topic::Parameter(position) => (tag::PARAMETER, &[position as u64]),
            Topic::Answer(query) => (tag::ANSWER, &[query.into()]),
            Topic::AnswerOn { device, query } => (tag::ANSWER_ON, &[device, query.into()]),
            Topic::Driver => (tag::DRIVER, &[]),
            Topic::Image => (tag::IMAGE, &[]),
            Topic::KernelMade(handle) => (tag::KERNEL_MADE, &[handle]),
            Topic::ParameterCount(handle) => (tag::PARAMETER_COUNT, &[handle]),
            Topic::Value => (tag::VALUE, &[]),
            Topic::WorkingFolder => (tag::WORKING_FOLDER, &[]),
            Topic::Header(handle) => (tag::HEADER, &[handle]),
            Topic::Binary(device) => (tag::BINARY, &[device]),
            Topic::Command => (tag::COMMAND, &[]),
            Topic::Frame(address) => (tag::FRAME, &[address]),
            Topic::FileStamp => (tag::FILE_STAMP, &[]),
            Topic::Wrapped => (tag::WRAPPED, &[]),
            Topic::Refusal => (tag::REFUSAL, &[]),
        };
        self.0.put(Tagged(topic, content, length as u64).to_word());
        self.words(subjects);
    }

    fn words(&mut self, words: &[u64]) {
        for word in words {
            self.0.put(*word);
        }
    }
}

impl Record {
    pub fn encode(&self, sink: &mut impl Sink) {
        let head = Head {
            function: self.function,
            thread: self.thread,
            caller: self.caller,
            nanoseconds: self.nanoseconds,
        };
        let mut writer = match &self.stage {
            Stage::Entered { arguments, site } => Writer::entered(sink, head, *site, arguments),
            Stage::Returned { result, code } => Writer::returned(sink, head, *result, *code),
            Stage::Held(step) => Writer::begin(sink, head, tag::HELD, &step.to_words()),
            Stage::Executed(execution) => {
                Writer::begin(sink, head, tag::EXECUTED, &execution.to_words())
            }
        };
        writer.facts(&self.facts);
    }

    /// `None` if the bytes are damaged.
    pub fn decode(bytes: &[u8]) -> Option<Record> {
        let mut reader = Reader(bytes.as_chunks().0);
        let [first, thread, nanoseconds] = reader.array()?;
        let Tagged(stage, caller, slot) = Tagged::from_word(first);
        let signature = ALL_CALLS.get(usize::try_from(slot).ok()?)?;
        let caller = match caller {
            tag::PROGRAM => Caller::Program,
            tag::LAYER => Caller::Layer,
            _ => return None,
        };
        let stage = match stage {
            tag::ENTERED => Stage::Entered {
                site: SiteId(reader.word()?),
                arguments: reader.words(signature.parameters.len())?,
            },
            tag::RETURNED => Stage::Returned {
                result: reader.word()?,
                code: reader.word()? as i32,
            },
            tag::HELD => Stage::Held(Step::from_words(reader.array()?)?),
            tag::EXECUTED => Stage::Executed(Execution::from_words(reader.array()?)),
            _ => return None,
        };
        let mut facts = Vec::new();
        while !reader.0.is_empty() {
            facts.push(reader.fact()?);
        }
        Some(Record {
            function: signature.function,
            thread: Thread {
                process: (thread >> 32) as u32,
                number: thread as u32,
            },
            caller,
            nanoseconds,
            stage,
            facts,
        })
    }
}

/// The words that are left to read. Each method gives `None` if they are too few.
struct Reader<'a>(&'a [[u8; WORD]]);

impl Reader<'_> {
    fn word(&mut self) -> Option<u64> {
        Some(u64::from_ne_bytes(*self.0.split_off_first()?))
    }

    fn array<const COUNT: usize>(&mut self) -> Option<[u64; COUNT]> {
        let (words, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(words.map(u64::from_ne_bytes))
    }

    fn words(&mut self, count: usize) -> Option<Vec<u64>> {
        let words = self.0.split_off(..count)?;
        Some(words.iter().copied().map(u64::from_ne_bytes).collect())
    }

    fn text(&mut self, length: usize) -> Option<Vec<u8>> {
        let words = self.0.split_off(..length.div_ceil(WORD))?;
        Some(words.as_flattened()[..length].to_vec())
    }

    fn fact(&mut self) -> Option<Fact> {
        let Tagged(topic, content, length) = Tagged::from_word(self.word()?);
        let topic = match topic {
            tag::PARAMETER => Topic::Parameter(self.word()? as usize),
            tag::ANSWER => Topic::Answer(self.word()? as u32),
            tag::ANSWER_ON => Topic::AnswerOn {
                device: self.word()?,
                query: self.word()? as u32,
            },
            tag::DRIVER => Topic::Driver,
            tag::IMAGE => Topic::Image,
            tag::KERNEL_MADE => Topic::KernelMade(self.word()?),
            tag::PARAMETER_COUNT => Topic::ParameterCount(self.word()?),
            tag::VALUE => Topic::Value,
            tag::WORKING_FOLDER => Topic::WorkingFolder,
            tag::HEADER => Topic::Header(self.word()?),
            tag::BINARY => Topic::Binary(self.word()?),
            tag::COMMAND => Topic::Command,
            tag::FRAME => Topic::Frame(self.word()?),
            tag::FILE_STAMP => Topic::FileStamp,
            tag::WRAPPED => Topic::Wrapped,
            tag::REFUSAL => Topic::Refusal,
            _ => return None,
        };
        let length = usize::try_from(length).ok()?;
        let content = match content {
            tag::NUMBERS => Content::Numbers(self.words(length)?),
            tag::TEXT => Content::Text(self.text(length)?),
            _ => return None,
        };
        Some(Fact { topic, content })
    }
}
