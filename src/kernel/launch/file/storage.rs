//! What a launch file says of a storage's bytes: its `data`, and which are `unset` or `missing`.
//!
//! Nothing here takes memory or time by the size of the storage. Data files are read only where the
//! kernel touches them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::node::Node;
use super::number::{NumberType, read_hex};
use super::ranges::{self, SideFile};
use crate::kernel::launch::{ByteRanges, Contents, Storage};

/// Any offset within so many bytes fits into the engine's addresses.
pub const MAX_BYTES: u64 = 1 << 42;
/// The keys that describe the bytes.
pub const KEYS: [&str; 3] = ["data", "unset", "missing"];

/// Zeros, but for some pieces.
struct Sparse {
    /// In rising order, and apart.
    pieces: Vec<Piece>,
    missing: ByteRanges,
}

struct Piece {
    place: Range<u64>,
    source: Source,
}

enum Source {
    /// These bytes, again and again. There is at least one.
    Pattern(Vec<u8>),
    File {
        file: Arc<Mutex<File>>,
        from: u64,
    },
}

/// A number of bytes that a buffer may have.
pub fn read_size(node: &Node) -> Result<u64> {
    node.count_within(1, MAX_BYTES)
}

/// The storage that an object with `KEYS` describes, and its missing bytes.
pub fn read(node: &Node, size: u64, folder: &Path) -> Result<(Storage, ByteRanges)> {
    let byte_ranges = |key| -> Result<ByteRanges> {
        let listed = node.optional(key, |list| match list.value.as_bool() {
            Some(is_all) => Ok(Vec::from_iter(is_all.then_some(0..size))),
            None => ranges::read(list, size, folder),
        });
        Ok(listed?.into_iter().flatten().collect())
    };
    let set = byte_ranges("unset")?.gaps(&(0..size)).collect();
    let missing = byte_ranges("missing")?;
    let pieces = node.optional("data", |data| read_data(data, size, folder))?;
    let contents = Arc::new(Sparse {
        pieces: pieces.unwrap_or_default(),
        missing: missing.clone(),
    });
    let storage = Storage {
        size,
        set,
        contents,
    };
    Ok((storage, missing))
}

fn read_data(data: &Node, size: u64, folder: &Path) -> Result<Vec<Piece>> {
    let mut pieces: Vec<Piece> = Vec::new();
    for item in data.items() {
        if !item.value.is_object() {
            return Err(item.expected(r#"typed values, as in {"float": [1, 2]}, or a file"#));
        }
        if item.get("file").is_some() {
            pieces.extend(read_file(&item, size, folder)?);
        } else {
            let end_so_far = pieces.last().map_or(0, |last| last.place.end);
            pieces.extend(read_values(&item, end_so_far, size)?);
        }
    }
    pieces.sort_by_key(|piece| piece.place.start);
    let overlap = (pieces.windows(2)).find(|pair| pair[1].place.start < pair[0].place.end);
    match overlap {
        Some(pair) => Err(data.error(format!("byte {} is given twice", pair[1].place.start))),
        None => Ok(pieces),
    }
}

/// `{"at": 16, "float": [1, 2], "repeat": 8}`. Absent if there are no values.
fn read_values(node: &Node, default_start: u64, size: u64) -> Result<Option<Piece>> {
    let typed = |key| Some((key, NumberType::named(key)?));
    let (key, pattern) = match node.keys()?.into_iter().find_map(typed) {
        Some((key, ty)) => (key, ty.read_many(&node.need(key)?)?),
        None if node.get("bytes").is_some() => ("bytes", read_hex(&node.need("bytes")?)?),
        None => return Err(node.expected("a type such as `float`, or `bytes`, or `file`")),
    };
    node.allow_keys(&[key, "at", "repeat"])?;
    let start = node.optional("at", Node::count)?.unwrap_or(default_start);
    let repeats = node.optional("repeat", Node::count)?.unwrap_or(1);

    let end = u128::from(start) + u128::from(repeats) * pattern.len() as u128;
    let refusal = format!("these values end at byte {end}, but the buffer has {size} bytes");
    node.require(end <= size.into(), refusal)?;
    let place = start..end as u64;
    let source = Source::Pattern(pattern);
    Ok((!place.is_empty()).then_some(Piece { place, source }))
}

/// `{"file": "a.bin"}` holds the whole storage, or else its `ranges`, one after the other.
fn read_file(node: &Node, size: u64, folder: &Path) -> Result<Vec<Piece>> {
    node.allow_keys(&["file", "ranges"])?;
    let data = SideFile::open(&node.need("file")?, folder)?;
    let places = node.optional("ranges", |list| ranges::read(list, size, folder))?;
    let places = places.unwrap_or_else(|| Vec::from_iter(Some(0..size)));

    let file = Arc::new(Mutex::new(data.file));
    let mut pieces = Vec::new();
    let mut length = 0;
    for place in places {
        let (file, from) = (file.clone(), length);
        length += place.end - place.start;
        let source = Source::File { file, from };
        pieces.push(Piece { place, source });
    }
    let (path, actual) = (data.path.display(), data.size);
    let refusal = format!("{path} holds {actual} bytes, but must hold {length}");
    node.require(actual == length, refusal)?;
    Ok(pieces)
}

impl Contents for Sparse {
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let wanted = offset..offset + into.len() as u64;
        if !wanted.is_empty() && self.missing.overlaps(&wanted) {
            return Err(io::Error::other(
                "the launch was saved without the bytes that are needed now; save it again",
            ));
        }
        into.fill(0);
        let first = (self.pieces).partition_point(|piece| piece.place.end <= wanted.start);
        let pieces = self.pieces[first..].iter();
        for Piece { place, source } in pieces.take_while(|piece| piece.place.start < wanted.end) {
            let (start, end) = (place.start.max(wanted.start), place.end.min(wanted.end));
            let part = &mut into[(start - offset) as usize..(end - offset) as usize];
            source.read(start - place.start, part)?;
        }
        Ok(())
    }
}

impl Source {
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        match self {
            Source::Pattern(pattern) => {
                let phase = (offset % pattern.len() as u64) as usize;
                let bytes = pattern[phase..].iter().chain(pattern.iter().cycle());
                for (slot, byte) in into.iter_mut().zip(bytes) {
                    *slot = *byte;
                }
                Ok(())
            }
            Source::File { file, from } => {
                let mut file = file.lock().expect("no reader panics");
                file.seek(SeekFrom::Start(from + offset))?;
                file.read_exact(into)
            }
        }
    }
}
