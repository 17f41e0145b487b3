//! What the layer writes and clscope reads: two records a call, each appended to one file by a single write, so that
//! threads and processes never interleave and a crash loses nothing.

pub const FILE_VARIABLE: &str = "CLSCOPE_TRACE_FILE";
pub const SYNC_VARIABLE: &str = "CLSCOPE_TRACE_SYNC";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub is_return: bool,
    pub slot: usize,
    pub process: u32,
    pub thread: u64,
    /// Since 1970, the one origin that processes share.
    pub nanoseconds: u64,
    /// The arguments; on return the result and the error code.
    pub words: Vec<u64>,
    /// Memory behind a parameter, by the parameter's name, or the driver's answer to a question of the layer's.
    pub facts: Vec<(String, Vec<u8>)>,
}

pub fn words_of(bytes: &[u8]) -> Vec<u64> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|word| u64::from_ne_bytes(*word))
        .collect()
}

pub fn bytes_of(words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words.into_iter().flat_map(u64::to_ne_bytes).collect()
}

fn put(into: &mut Vec<u8>, field: &[u8]) {
    into.extend((field.len() as u64).to_ne_bytes());
    into.extend(field);
}

/// Takes a length and that many bytes, if they are all there.
pub fn take<'a>(from: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = from.split_first_chunk()?;
    let (field, rest) =
        rest.split_at_checked(usize::try_from(u64::from_ne_bytes(*length)).ok()?)?;
    *from = rest;
    Some(field)
}

impl Record {
    pub fn encode(&self) -> Vec<u8> {
        let head = [
            self.is_return.into(),
            self.slot as u64,
            self.process.into(),
            self.thread,
            self.nanoseconds,
        ];
        let mut body = Vec::with_capacity(256);
        put(
            &mut body,
            &bytes_of(head.into_iter().chain(self.words.iter().copied())),
        );
        for (name, bytes) in &self.facts {
            put(&mut body, name.as_bytes());
            put(&mut body, bytes);
        }
        let mut whole = Vec::with_capacity(body.len() + 8);
        put(&mut whole, &body);
        whole
    }

    pub fn decode(mut body: &[u8]) -> Option<Record> {
        let all = words_of(take(&mut body)?);
        let (&[is_return, slot, process, thread, nanoseconds], words) = all.split_first_chunk()?;
        let fact = || {
            Some((
                String::from_utf8_lossy(take(&mut body)?).into_owned(),
                take(&mut body)?.to_vec(),
            ))
        };
        Some(Record {
            is_return: is_return != 0,
            slot: slot as usize,
            process: process as u32,
            thread,
            nanoseconds,
            words: words.to_vec(),
            facts: std::iter::from_fn(fact).collect(),
        })
    }

    pub fn fact(&self, name: &str) -> Option<&[u8]> {
        self.facts
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, bytes)| &bytes[..])
    }
}
