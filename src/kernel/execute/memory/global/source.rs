//! Fetches what a region held when the launch began.
//!
//! Each fetch may be a round trip to another process, which costs about as much as copying a block.
//! So where accesses are dense, whole blocks are fetched, and a bounded number of them is kept.

use std::io;
use std::sync::Mutex;

use crate::kernel::execute::memory::ledger::Ledger;
use crate::kernel::launch::Contents;

const BLOCK_BYTES: u64 = 64 << 10;
const MAX_BLOCKS: u64 = 128;
/// A region of up to this size is fetched in blocks, however it is accessed.
const SMALL_REGION_BYTES: u64 = 2 << 20;
/// In a larger one, a block is fetched once so many pieces of it were asked for.
const REQUESTS_THAT_ARE_DENSE: u32 = 3;

pub struct Source<'l> {
    contents: &'l dyn Contents,
    size: u64,
    /// A block's number decides its slot.
    slots: Vec<Mutex<Slot>>,
}

#[derive(Default)]
struct Slot {
    /// The block that `bytes` holds.
    held: Option<u64>,
    bytes: Vec<u8>,
    /// The last block that was asked for in vain, and how many times in a row.
    wanted: u64,
    requests: u32,
}

impl<'l> Source<'l> {
    pub fn new(contents: &'l dyn Contents, size: u64) -> Source<'l> {
        let slots = size.div_ceil(BLOCK_BYTES).min(MAX_BLOCKS);
        Source {
            contents,
            size,
            slots: (0..slots).map(|_| Mutex::default()).collect(),
        }
    }

    /// The piece lies within the region, and within one block.
    pub fn read(&self, offset: u64, into: &mut [u8], ledger: &Ledger) -> io::Result<()> {
        let block = offset / BLOCK_BYTES;
        let slot = &self.slots[(block % MAX_BLOCKS) as usize];
        let mut slot = slot.lock().expect("no worker panics");
        if slot.held != Some(block) {
            let is_dense = slot.count_request(block) >= REQUESTS_THAT_ARE_DENSE;
            if !is_dense && self.size > SMALL_REGION_BYTES {
                return self.contents.read(offset, into);
            }
            let start = block * BLOCK_BYTES;
            let length = BLOCK_BYTES.min(self.size - start) as usize;
            ledger.add(length.saturating_sub(slot.bytes.capacity()));
            slot.held = None;
            slot.bytes.resize(length, 0);
            self.contents.read(start, &mut slot.bytes)?;
            slot.held = Some(block);
        }
        into.copy_from_slice(&slot.bytes[(offset % BLOCK_BYTES) as usize..][..into.len()]);
        Ok(())
    }

    #[cfg(test)]
    pub fn read_all(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size as usize];
        self.contents.read(0, &mut bytes).unwrap();
        bytes
    }
}

impl Slot {
    fn count_request(&mut self, block: u64) -> u32 {
        if self.wanted != block {
            (self.wanted, self.requests) = (block, 0);
        }
        self.requests = self.requests.saturating_add(1);
        self.requests
    }
}
