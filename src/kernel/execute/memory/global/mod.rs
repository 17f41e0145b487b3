//! Global and constant memory, which all threads share.
//!
//! A region holds only the lines that were touched, and fetches a line's bytes only when one is
//! read. The lines of a page share a lock, which covers their bytes and their race shadow alike.
//!
//! A read can race only in a region that is written, and most kernels show in their first group
//! which those are. So later groups read any other without leaving marks. If it is written after
//! all, `has_missed_reads` says so.

mod copies;
mod cursor;
mod line;
mod source;
mod tree;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

pub use copies::Copies;
pub use cursor::Cursor;
use line::{LINE_BYTES, Line};
use source::Source;
use tree::Tree;

use super::ledger::Ledger;
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::launch::{ByteRanges, Contents, Storage};

const LINES_PER_PAGE: usize = 16;
const PAGE_BYTES: u64 = (LINES_PER_PAGE * LINE_BYTES) as u64;

type Page = [Option<Box<Line>>; LINES_PER_PAGE];

/// A storage, a struct argument or a variable of the program.
pub struct Region<'l> {
    size: u64,
    /// The bytes that were set when the launch began. Absent if all were.
    set: Option<&'l ByteRanges>,
    source: Source<'l>,
    pages: Tree<Mutex<Page>>,
    /// The kernel has the right to write it.
    pub is_writable: bool,
    is_written: Flag,
    has_unmarked_reads: Flag,
}

/// Any thread may raise it, and it stays so.
#[derive(Default)]
struct Flag(AtomicBool);

impl Flag {
    #[inline(always)]
    fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    fn raise(&self) {
        // A store would take the flag from every other core's cache.
        if !self.is_raised() {
            self.0.store(true, Relaxed);
        }
    }
}

impl<'l> Region<'l> {
    pub fn of_storage(storage: &'l Storage) -> Region<'l> {
        Region {
            set: Some(&storage.set),
            ..Region::of_variable(storage.size, &*storage.contents, true)
        }
    }

    pub fn of_variable(size: u64, contents: &'l dyn Contents, is_writable: bool) -> Region<'l> {
        Region {
            size,
            set: None,
            source: Source::new(contents, size),
            pages: Tree::new(size.div_ceil(PAGE_BYTES)),
            is_writable,
            is_written: Flag::default(),
            has_unmarked_reads: Flag::default(),
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    #[inline(always)]
    pub fn is_written(&self) -> bool {
        self.is_written.is_raised()
    }

    /// Whether a read that left no mark may have raced. Exact once all threads have ended.
    pub fn has_missed_reads(&self) -> bool {
        self.is_writable && self.is_written() && self.has_unmarked_reads.is_raised()
    }

    pub fn written(&self) -> ByteRanges {
        let mut spans: Vec<Range<u64>> = Vec::new();
        self.for_each_written(|start, bytes| {
            let end = start + bytes.len() as u64;
            match spans.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => spans.push(start..end),
            }
        });
        spans.into_iter().collect()
    }

    #[cfg(test)]
    pub fn contents(&self) -> Vec<u8> {
        let mut all = self.source.read_all();
        self.for_each_written(|start, bytes| super::bytes::put(&mut all, start as usize, bytes));
        all
    }

    /// Frees the lines that can be fetched again.
    pub fn shed(&self, ledger: &Ledger) {
        self.pages.for_each(|_, page| {
            for slot in lock(page).iter_mut() {
                if slot.take_if(|line| line.is_dispensable()).is_some() {
                    ledger.remove(size_of::<Line>());
                }
            }
        });
    }

    /// Gives each written piece with its offset, in rising order.
    fn for_each_written(&self, mut work: impl FnMut(u64, &[u8])) {
        self.pages.for_each(|number, page| {
            for (index, line) in lock(page).iter().enumerate() {
                let Some(line) = line else { continue };
                let start = number * PAGE_BYTES + (index * LINE_BYTES) as u64;
                for span in line.written() {
                    work(start + span.start as u64, &line.bytes[span]);
                }
            }
        });
    }

    fn lock_page(&self, number: u64, ledger: &Ledger) -> MutexGuard<'_, Page> {
        lock(self.pages.get_or_add(number, ledger))
    }

    #[cold]
    fn new_line(&self, start: u64, ledger: &Ledger) -> Box<Line> {
        ledger.add(size_of::<Line>());
        let Some(set) = self.set else {
            return Box::new(Line::new(std::iter::once(0..LINE_BYTES)));
        };
        let whole = start..start.saturating_add(LINE_BYTES as u64);
        let within = |offset: u64| (offset.clamp(whole.start, whole.end) - start) as usize;
        let spans = set.overlapping(&whole);
        let spans = spans.map(|span| within(span.start)..within(span.end));
        // No access gets beyond the end, so the last line has no gap there.
        let beyond = within(self.size)..LINE_BYTES;
        Box::new(Line::new(spans.chain([beyond])))
    }

    fn fetch(&self, start: u64, ledger: &Ledger) -> Result<[u8; LINE_BYTES], Obstacle> {
        let mut bytes = [0; LINE_BYTES];
        let length = (self.size - start).min(LINE_BYTES as u64) as usize;
        match self.source.read(start, &mut bytes[..length], ledger) {
            Ok(()) => Ok(bytes),
            Err(error) => Err(Obstacle::ContentsLost(error.to_string())),
        }
    }
}

#[inline]
fn lock(page: &Mutex<Page>) -> MutexGuard<'_, Page> {
    page.lock().expect("no worker panics")
}
