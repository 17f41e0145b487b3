//! Records that have left the channel, decoded a few at a time.

use super::watch::Gaps;
use crate::record::Record;

/// The most records that are decoded at once.
const MAX_RECORDS: usize = 512;

/// The bytes of whole records.
#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    /// How many of them have been handed over.
    decoded: usize,
}

impl Batch {
    pub fn new(bytes: Vec<u8>) -> Batch {
        Batch { bytes, decoded: 0 }
    }

    pub fn is_used_up(&self) -> bool {
        self.decoded == self.bytes.len()
    }

    /// The next few. One that cannot be decoded ends the batch, and is noted in `gaps`.
    pub fn decode_some(&mut self, gaps: &mut Gaps) -> Vec<Record> {
        let mut records = Vec::new();
        let mut rest = &self.bytes[self.decoded..];
        while !rest.is_empty() && records.len() < MAX_RECORDS {
            let Some(record) = Record::take_body(&mut rest).and_then(Record::decode) else {
                // Nothing says where the next one begins.
                gaps.is_damaged = true;
                rest = &[];
                break;
            };
            records.push(record);
        }
        self.decoded = self.bytes.len() - rest.len();
        records
    }
}
