//! Follows the calls of a running program, and says which one failed and why.

mod causes;
mod decode;
pub mod formats;
pub mod layer;
mod objects;
pub mod output;
pub mod verdict;

use std::collections::BTreeMap;

use crate::calls::{CALLS, Call, Kind};
use crate::record::{Record, words_of};
pub use decode::Line;
use objects::Objects;
pub use objects::{Launch, Source};

/// Distinct failures that are kept for the end: the first ones, and the last.
const MAX_FAILURES: usize = 8;

/// One call. `left` is absent if it never returned.
pub struct Seen {
    call: &'static Call,
    entered: Record,
    left: Option<Record>,
}

impl Seen {
    fn named(&self, parameter: &str) -> Option<u64> {
        self.call
            .position(parameter)
            .map(|at| self.entered.words[at])
    }

    fn of(&self, kind: Kind) -> Option<u64> {
        self.call.position_of(kind).map(|at| self.entered.words[at])
    }

    fn result(&self) -> Option<u64> {
        self.left.as_ref()?.words.first().copied()
    }

    fn code(&self) -> Option<i32> {
        self.left.as_ref()?.words.get(1).map(|code| *code as i32)
    }

    fn fact(&self, name: &str) -> Option<&[u8]> {
        self.entered
            .fact(name)
            .or_else(|| self.left.as_ref()?.fact(name))
    }

    fn list(&self, name: &str) -> Vec<u64> {
        self.fact(name).map_or(Vec::new(), words_of)
    }

    fn number(&self, name: &str) -> Option<u64> {
        let bytes = self.fact(name)?;
        bytes
            .try_into()
            .map(u64::from_ne_bytes)
            .or(bytes
                .try_into()
                .map(|bytes| u32::from_ne_bytes(bytes).into()))
            .ok()
    }

    fn text(&self, name: &str) -> Option<String> {
        self.fact(name).map(text_of)
    }

    /// Healthy programs provoke these failures to learn what a machine has.
    fn is_probing(&self) -> bool {
        let code = self.code().unwrap_or(0);
        match self.call.name {
            "clGetDeviceIDs" | "clCreateContextFromType" | "clGetPlatformIDs" => {
                matches!(code, -1 | -31 | -1001)
            }
            "clGetDeviceInfo" | "clGetPlatformInfo" | "clGetKernelArgInfo" => true,
            _ => false,
        }
    }
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .trim_end_matches('\0')
        .to_owned()
}

pub struct Failure {
    pub line: Line,
    pub times: u64,
    /// The kernels in flight, where the error may be theirs.
    pub suspects: Vec<Launch>,
}

#[derive(Default)]
pub struct Tracer {
    processes: BTreeMap<u32, Objects>,
    /// By process and thread. A callback may call OpenCL inside a call.
    open: BTreeMap<(u32, u64), Vec<Record>>,
    origin: Option<u64>,
    calls: u64,
    failed: u64,
    probing: u64,
    failures: Vec<Failure>,
    /// The last search for devices, if it found none and no context was ever made.
    empty_search: Option<Line>,
    has_context: bool,
}

impl Tracer {
    /// Returns the line of a call that has returned.
    pub fn take(&mut self, record: Record) -> Option<Line> {
        let call = CALLS.get(record.slot)?;
        let thread = (record.process, record.thread);
        if !record.is_return {
            let record =
                Some(record).filter(|record| record.words.len() == call.parameters.len())?;
            self.origin.get_or_insert(record.nanoseconds);
            self.open.entry(thread).or_default().push(record);
            return None;
        }
        let entered = self
            .open
            .get_mut(&thread)?
            .pop_if(|entered| entered.slot == record.slot)?;
        self.open.retain(|_, calls| !calls.is_empty());
        Some(self.note(&Seen {
            call,
            entered,
            left: Some(record),
        }))
    }

    /// The calls that never returned.
    pub fn unfinished(&mut self) -> Vec<Line> {
        let records = std::mem::take(&mut self.open).into_values().flatten();
        records
            .map(|entered| {
                self.note(&Seen {
                    call: &CALLS[entered.slot],
                    entered,
                    left: None,
                })
            })
            .collect()
    }

    fn note(&mut self, seen: &Seen) -> Line {
        let objects = self.processes.entry(seen.entered.process).or_default();
        self.calls += 1;
        objects.before(seen);
        let mut line = decode::line(seen, objects, self.origin.unwrap_or(0));
        let in_flight = line.has_failed().then(|| objects.in_flight());
        objects.after(seen);
        if matches!(
            seen.call.name,
            "clGetPlatformIDs" | "clGetDeviceIDs" | "clCreateContextFromType"
        ) {
            self.empty_search = seen.is_probing().then(|| line.clone());
        }
        self.has_context |= seen.call.result == Kind::Context && seen.code() == Some(0);
        let Some(in_flight) = in_flight else {
            return line;
        };
        self.failed += 1;
        if seen.is_probing() {
            self.probing += 1;
            return line;
        }
        line.cause = causes::explain(seen, objects);
        let may_be_late = line.cause.is_none() && causes::may_come_from_a_kernel(seen);
        self.remember(Failure {
            line: line.clone(),
            times: 1,
            suspects: if may_be_late { in_flight } else { Vec::new() },
        });
        line
    }

    fn remember(&mut self, failure: Failure) {
        let key = |line: &Line| (line.call, line.code, line.cause.clone());
        match self
            .failures
            .iter_mut()
            .find(|known| key(&known.line) == key(&failure.line))
        {
            Some(known) => known.times += 1,
            None => {
                self.failures.truncate(MAX_FAILURES - 1);
                self.failures.push(failure);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn any_call_survives_its_encoding_and_gets_a_line(
            slot in 0..CALLS.len(),
            words in vec(prop_oneof![0..4u64, any::<u64>()], 16),
            bytes in vec(any::<u8>(), 0..30),
            code in -72..=0i64,
        ) {
            let call = &CALLS[slot];
            let facts = call.parameters.iter().map(|(name, _)| (name.to_string(), bytes.clone())).collect();
            let entered = Record { slot, words: words[..call.parameters.len()].to_vec(), facts, ..Record::default() };
            let encoded = entered.encode();
            prop_assert_eq!(crate::record::take(&mut &encoded[..]).and_then(Record::decode), Some(entered.clone()));
            prop_assert_eq!(crate::record::take(&mut &encoded[..encoded.len() - 1]), None);
            let mut tracer = Tracer::default();
            tracer.take(entered);
            let line = tracer.take(Record { slot, is_return: true, words: vec![words[15], code as u64], ..Record::default() });
            prop_assert_eq!(line.map(|line| (line.call, line.code)), Some((call.name, Some(code as i32))));
        }
    }
}
