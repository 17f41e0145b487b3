//! The interceptor that writes a record as each call begins, and another as it returns.

use std::sync::atomic::{AtomicU64, Ordering};

use super::chain::{Interceptor, Outcome, Pending};
use crate::border::input::List;
use crate::border::{Handle, Invocation, kinds};
use crate::calls::{Kind, Word};
use crate::record::channel::Channel;
use crate::record::{Content, Fact, Record, Stage, Thread, Topic};

/// A longer list is cut.
const MAX_HANDLES: usize = 64;

/// Sends the records to clscope, or counts them as lost.
pub struct Recorder {
    pub channel: Channel<'static>,
    /// Gives more facts for a call's first record.
    pub more_inputs: Option<fn(&Pending) -> Vec<Fact>>,
}

impl Interceptor for Recorder {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let call = pending.call();
        let mut facts = inputs(call);
        if let Some(more_inputs) = self.more_inputs {
            facts.extend(more_inputs(&pending));
        }
        let entered = Record {
            function: call.function(),
            thread: this_thread(),
            caller: pending.caller(),
            nanoseconds: super::now(),
            stage: Stage::Entered {
                arguments: call.words().to_vec(),
            },
            facts,
        };
        if !self.channel.send(&entered.encode()) {
            self.channel.count_lost_call();
            return pending.pass_on();
        }
        let mut outcome = pending.pass_on();
        let returned = Record {
            nanoseconds: outcome.returned_at,
            stage: Stage::Returned {
                result: outcome.result(),
                code: outcome.code(),
            },
            facts: std::mem::take(&mut outcome.facts),
            ..entered
        };
        if !self.channel.send(&returned.encode()) {
            self.channel.count_lost_result();
        }
        outcome
    }
}

pub fn this_thread() -> Thread {
    static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
    thread_local!(static NUMBER: u64 = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed));
    Thread {
        // Asked each time, since the program may have forked.
        process: std::process::id(),
        number: NUMBER.with(|number| *number),
    }
}

/// What the call's pointers lead to.
fn inputs(call: Invocation) -> Vec<Fact> {
    let mut facts = Vec::new();
    for position in 0..call.words().len() {
        if let Some(content) = input(call, position) {
            let topic = Topic::Parameter(position);
            facts.push(Fact { topic, content });
        }
    }
    facts
}

/// `None` for a null pointer, and for a parameter that leads to nothing worth recording.
fn input(call: Invocation, position: usize) -> Option<Content> {
    match call.signature().parameters[position].kind {
        Kind::Text => {
            let text = call.at::<kinds::Text>(position)??;
            Some(Content::Text(text.to_bytes().to_vec()))
        }
        Kind::Sources => {
            let sources = call.at::<kinds::Sources>(position)?;
            if sources.is_null() {
                return None;
            }
            Some(Content::Text(sources.joined()))
        }
        Kind::Devices => handles(call.at::<kinds::Devices>(position)?),
        Kind::Events => handles(call.at::<kinds::Events>(position)?),
        Kind::Mems => handles(call.at::<kinds::Mems>(position)?),
        Kind::Programs => handles(call.at::<kinds::Programs>(position)?),
        Kind::Dimensions => numbers(call.at::<kinds::Dimensions>(position)?),
        Kind::Triple => numbers(call.at::<kinds::Triple>(position)?),
        Kind::Region => numbers(call.at::<kinds::Region>(position)?),
        Kind::Format => numbers(call.at::<kinds::Format>(position)?),
        Kind::Argument => kernel_argument(call.at::<kinds::Argument>(position)?),
        _ => None,
    }
}

fn handles<K>(list: List<Handle<K>>) -> Option<Content> {
    if list.is_null() {
        return None;
    }
    let words = list.iter().take(MAX_HANDLES).map(Handle::word);
    Some(Content::Numbers(words.collect()))
}

fn numbers<T: Word + Copy>(list: List<T>) -> Option<Content> {
    if list.is_null() {
        return None;
    }
    Some(Content::Numbers(list.iter().map(T::to_word).collect()))
}

/// A scalar or a handle, as one number. Anything wider is left out.
fn kernel_argument(bytes: List<u8>) -> Option<Content> {
    let mut word = [0; size_of::<u64>()];
    if bytes.is_null() || bytes.len() > word.len() {
        return None;
    }
    for (place, byte) in word.iter_mut().zip(bytes.iter()) {
        *place = byte;
    }
    Some(Content::Numbers(vec![u64::from_le_bytes(word)]))
}
