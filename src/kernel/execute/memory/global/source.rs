//! Fetches what a region held when the launch began.
//!
//! Each fetch may be a round trip to another process, which costs about as much as copying a block.
//! So where accesses are dense, whole blocks are fetched, and the latest of them are kept.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::Mutex;

use crate::kernel::execute::memory::ledger::Ledger;
use crate::kernel::launch::Contents;

const BLOCK_BYTES: u64 = 64 << 10;
const MAX_BLOCKS: usize = 192;
/// A region of up to this size is fetched in blocks, however it is accessed.
const SMALL_REGION_BYTES: u64 = 2 << 20;
/// In a larger one, a block is fetched once so many pieces of it were asked for.
const REQUESTS_THAT_ARE_DENSE: u8 = 3;

pub struct Source<'l> {
    contents: &'l dyn Contents,
    size: u64,
    blocks: Mutex<Blocks>,
}

/// All are known by their numbers.
#[derive(Default)]
struct Blocks {
    held: HashMap<u64, Vec<u8>>,
    /// Of those that are held, with the oldest first.
    order: VecDeque<u64>,
    /// How many pieces have been asked for, of those that are not held.
    requests: HashMap<u64, u8>,
}

impl<'l> Source<'l> {
    pub fn new(contents: &'l dyn Contents, size: u64) -> Source<'l> {
        Source {
            contents,
            size,
            blocks: Mutex::default(),
        }
    }

    /// The piece lies within the region, and within one block.
    pub fn read(&self, offset: u64, into: &mut [u8], ledger: &Ledger) -> io::Result<()> {
        let number = offset / BLOCK_BYTES;
        let mut blocks = self.blocks.lock().expect("no worker panics");
        if !blocks.held.contains_key(&number) {
            ledger.count_fetch();
            if self.size > SMALL_REGION_BYTES && !blocks.is_dense_with_one_more(number) {
                return self.contents.read(offset, into);
            }
            let start = number * BLOCK_BYTES;
            let mut bytes = blocks.make_room(BLOCK_BYTES.min(self.size - start) as usize, ledger);
            self.contents.read(start, &mut bytes)?;
            blocks.requests.remove(&number);
            blocks.order.push_back(number);
            blocks.held.insert(number, bytes);
        }
        let from_offset = &blocks.held[&number][(offset % BLOCK_BYTES) as usize..];
        into.copy_from_slice(&from_offset[..into.len()]);
        Ok(())
    }

    #[cfg(test)]
    pub fn read_all(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size as usize];
        self.contents.read(0, &mut bytes).unwrap();
        bytes
    }
}

impl Blocks {
    fn is_dense_with_one_more(&mut self, number: u64) -> bool {
        let requests = self.requests.entry(number).or_default();
        *requests = requests.saturating_add(1);
        *requests >= REQUESTS_THAT_ARE_DENSE
    }

    /// Room for a block, which is that of the oldest if there are enough.
    fn make_room(&mut self, length: usize, ledger: &Ledger) -> Vec<u8> {
        let is_full = self.order.len() == MAX_BLOCKS;
        let oldest = is_full.then(|| self.order.pop_front()).flatten();
        let mut bytes = (oldest.and_then(|it| self.held.remove(&it))).unwrap_or_default();
        ledger.add(length.saturating_sub(bytes.capacity()));
        bytes.resize(length, 0);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_at_any_distance_leave_each_other_their_blocks() {
        const STREAM_BYTES: u64 = 1 << 20;
        let (zeros, ledger) = (Vec::new(), Ledger::new(u64::MAX));
        for distance in (20..32).map(|bits| 1 << bits) {
            let source = Source::new(&zeros, 1 << 40);
            for offset in (0..STREAM_BYTES).step_by(256) {
                for stream in 0..3 {
                    let offset = stream * distance + offset;
                    source.read(offset, &mut [0; 256], &ledger).unwrap();
                }
            }
            let blocks = 3 * STREAM_BYTES / BLOCK_BYTES;
            let fetches = blocks * u64::from(REQUESTS_THAT_ARE_DENSE);
            assert_eq!(ledger.take_fetches(), fetches);
        }
    }
}
