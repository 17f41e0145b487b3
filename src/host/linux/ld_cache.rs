//! Reads `/etc/ld.so.cache`, the index of libraries that glibc's `ldconfig` writes.
//!
//! The file is a header, a table of entries and then their strings. An entry points to its strings
//! by their offsets from the start of the header.

use std::ffi::CStr;
use std::path::PathBuf;

/// The start of the header. A table in an older format may stand before it.
const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_BYTES: usize = 48;
const ENTRY_BYTES: usize = 24;

/// Where the header has the number of entries.
const COUNT_FIELD: usize = 20;
// Where an entry has the offsets of its strings.
const NAME_FIELD: usize = 4;
const PATH_FIELD: usize = 8;

/// A library that the dynamic linker finds without searching.
#[derive(Debug, PartialEq)]
pub struct Entry {
    /// The name by which programs ask for it.
    pub name: String,
    pub path: PathBuf,
}

/// `None` for a file that is damaged or in another format.
pub fn parse(file: &[u8]) -> Option<Vec<Entry>> {
    let cache = &file[memchr::memmem::find(file, MAGIC)?..];
    let mut entries = Vec::new();
    for index in 0..number_at(cache, COUNT_FIELD)? {
        let entry = HEADER_BYTES + index * ENTRY_BYTES;
        entries.push(Entry {
            name: string_named_at(cache, entry + NAME_FIELD)?,
            path: string_named_at(cache, entry + PATH_FIELD)?.into(),
        });
    }
    Some(entries)
}

fn number_at(cache: &[u8], offset: usize) -> Option<usize> {
    let bytes = cache.get(offset..)?.first_chunk()?;
    Some(u32::from_ne_bytes(*bytes) as usize)
}

/// The string whose offset is stored in a field.
fn string_named_at(cache: &[u8], field: usize) -> Option<String> {
    let start = number_at(cache, field)?;
    let string = CStr::from_bytes_until_nul(cache.get(start..)?).ok()?;
    Some(string.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_read_and_a_cut_file_is_refused() {
        let mut file = b"older table|glibc-ld.so.cache1.1".to_vec();
        let count_and_rest_of_header = [1, 0, 0, 0, 0, 0, 0];
        let entry = [0, 77, 72, 0, 0, 0];
        for number in count_and_rest_of_header.into_iter().chain(entry) {
            file.extend(u32::to_ne_bytes(number));
        }
        file.extend(b"/lib/libz.so.1\0");

        let expected = Entry {
            name: "libz.so.1".into(),
            path: "/lib/libz.so.1".into(),
        };
        assert_eq!(parse(&file), Some(vec![expected]));
        assert_eq!(parse(&file[..file.len() - 1]), None);
    }
}
