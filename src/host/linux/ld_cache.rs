//! Reads `/etc/ld.so.cache`, the index of libraries that glibc's `ldconfig` writes.
//!
//! The file is a header, a table of entries and then their strings. An entry points to its strings
//! by their offsets from the start of the header. Any number of entries may share a string, so
//! none is copied until it is asked for.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The start of the header. A table in an older format may stand before it.
const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_BYTES: usize = 48;
const ENTRY_BYTES: usize = 24;

/// Where the header has the number of entries.
const COUNT_FIELD: usize = 20;
// Where an entry has the offsets of its strings.
const NAME_FIELD: usize = 4;
const PATH_FIELD: usize = 8;

/// A desktop has a few thousand.
const MAX_ENTRIES: usize = 100_000;
/// No file can be opened by a longer path.
const MAX_STRING_BYTES: usize = 4096;

/// The libraries that the dynamic linker finds without searching.
#[derive(Default)]
pub struct Cache {
    /// From the header on.
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

struct Entry {
    /// The name by which programs ask for the library.
    name: Range<usize>,
    path: Range<usize>,
}

impl Cache {
    /// `None` for a file that is damaged or in another format.
    pub fn parse(mut bytes: Vec<u8>) -> Option<Cache> {
        bytes.drain(..memchr::memmem::find(&bytes, MAGIC)?);
        let count = number_at(&bytes, COUNT_FIELD).filter(|count| *count <= MAX_ENTRIES)?;
        let mut entries = Vec::new();
        for index in 0..count {
            let entry = HEADER_BYTES + index * ENTRY_BYTES;
            entries.push(Entry {
                name: string_named_at(&bytes, entry + NAME_FIELD)?,
                path: string_named_at(&bytes, entry + PATH_FIELD)?,
            });
        }
        Some(Cache { bytes, entries })
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Each library's name and path, in the linker's order.
    pub fn libraries(&self) -> impl Iterator<Item = (&[u8], &Path)> {
        self.entries.iter().map(|entry| {
            let path = OsStr::from_bytes(&self.bytes[entry.path.clone()]);
            (&self.bytes[entry.name.clone()], Path::new(path))
        })
    }
}

fn number_at(cache: &[u8], offset: usize) -> Option<usize> {
    let bytes = cache.get(offset..)?.first_chunk()?;
    Some(u32::from_ne_bytes(*bytes) as usize)
}

/// Where the string lies whose offset is stored in a field.
fn string_named_at(cache: &[u8], field: usize) -> Option<Range<usize>> {
    let start = number_at(cache, field)?;
    let rest = cache.get(start..)?;
    let length = memchr::memchr(0, &rest[..rest.len().min(MAX_STRING_BYTES)])?;
    Some(start..start + length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each entry is the offsets of a name and a path within `strings`.
    fn file(entries: &[(usize, usize)], strings: &[u8]) -> Vec<u8> {
        let start = HEADER_BYTES + entries.len() * ENTRY_BYTES;
        let mut numbers = vec![entries.len(), 0, 0, 0, 0, 0, 0];
        for (name, path) in entries {
            numbers.extend([0, start + name, start + path, 0, 0, 0]);
        }
        let mut file = [b"older table|", MAGIC].concat();
        file.extend(numbers.iter().flat_map(|n| (*n as u32).to_ne_bytes()));
        file.extend(strings);
        file
    }

    #[test]
    fn an_entry_is_read_and_a_cut_file_is_refused() {
        let whole = file(&[(5, 0)], b"/lib/libz.so.1\0");
        let cache = Cache::parse(whole.clone()).unwrap();
        assert_eq!(
            Vec::from_iter(cache.libraries()),
            [(&b"libz.so.1"[..], Path::new("/lib/libz.so.1"))]
        );
        assert!(Cache::parse(whole[..whole.len() - 1].to_vec()).is_none());
    }

    #[test]
    fn a_string_longer_than_any_path_is_damage() {
        let with_length = |length| file(&[(0, 0)], &[vec![b'a'; length], vec![0]].concat());
        assert!(Cache::parse(with_length(MAX_STRING_BYTES - 1)).is_some());
        assert!(Cache::parse(with_length(MAX_STRING_BYTES)).is_none());
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_file_is_read_if_and_only_if_every_string_ends_in_it(
            entries in prop::collection::vec((0..40usize, 0..40usize), 0..4),
            strings in prop::collection::vec(0..4u8, 0..48),
        ) {
            let ends = |offset: usize| strings.iter().skip(offset).any(|byte| *byte == 0);
            let is_whole = entries.iter().all(|(name, path)| ends(*name) && ends(*path));
            let count = Cache::parse(file(&entries, &strings)).map(|c| c.libraries().count());
            prop_assert_eq!(count, is_whole.then_some(entries.len()));
        }
    }
}
