//! Global and constant memory, which all threads share.
//!
//! A region holds only the lines that were touched, and fetches a line's bytes only when one is
//! read. The lines of a page share a lock, which covers their bytes and their race shadow alike.

mod cursor;
mod line;
mod source;
mod tree;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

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
    /// A read can race only if the region may be written.
    are_reads_watched: AtomicBool,
}

impl<'l> Region<'l> {
    pub fn of_storage(storage: &'l Storage) -> Region<'l> {
        Region {
            set: Some(&storage.set),
            ..Region::of_variable(storage.size, &*storage.contents)
        }
    }

    pub fn of_variable(size: u64, contents: &'l dyn Contents) -> Region<'l> {
        Region {
            size,
            set: None,
            source: Source::new(contents, size),
            pages: Tree::new(size.div_ceil(PAGE_BYTES)),
            are_reads_watched: AtomicBool::new(false),
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// From now on, reads leave marks in the race shadow.
    #[inline]
    pub fn watch_reads(&self) {
        // A store would take the flag from every other core's cache.
        if !self.are_reads_watched() {
            self.are_reads_watched.store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn are_reads_watched(&self) -> bool {
        self.are_reads_watched.load(Relaxed)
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
        Box::new(Line::new(spans))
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
