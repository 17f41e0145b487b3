//! Lists of ranges: `[[0, 16], [64, 80]]`, each without its end, where `5` stands for `[5, 6]`.
//!
//! A long list is `{"file": NAME}`, and that file holds each start and end in 8 bytes, the least
//! significant first.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rangemap::RangeSet;
use serde_json::{Value, json};

use super::node::Node;
use crate::files::write_atomically;
use crate::text::units;

/// A longer list is written to a file of its own.
const MOST_INLINE: usize = 64;
const BYTES_PER_RANGE: usize = 16;
const MAX_FILE_BYTES: u64 = 256 << 20;

/// A file that a launch file names.
pub struct SideFile {
    pub file: File,
    pub path: PathBuf,
    pub size: u64,
}

impl SideFile {
    pub fn open(name: &Node, folder: &Path) -> Result<SideFile> {
        let path = folder.join(name.text()?);
        let cannot_read = |why| name.error(format!("cannot read {}: {why}", path.display()));
        let metadata = path.metadata().map_err(cannot_read)?;
        // Opening a pipe may wait for ever.
        let refusal = format!("{} is not a regular file", path.display());
        name.require(metadata.is_file(), refusal)?;
        let file = File::open(&path).map_err(cannot_read)?;
        let size = metadata.len();
        Ok(SideFile { file, path, size })
    }
}

/// They keep their order. None is empty, overlaps another, or ends after `limit`.
pub fn read(node: &Node, limit: u64, folder: &Path) -> Result<Vec<Range<u64>>> {
    let ranges = if node.value.is_object() {
        read_file(node, folder)?
    } else {
        let ranges = node.list()?.map(|item| read_one(&item));
        ranges.collect::<Result<_>>()?
    };
    let mut earlier = RangeSet::new();
    for range in &ranges {
        let problem = if range.is_empty() {
            "is empty: a range is [start, end], without its end".to_owned()
        } else if range.end > limit {
            format!("reaches beyond {limit}, where they must end")
        } else if earlier.overlaps(range) {
            "overlaps an earlier range".to_owned()
        } else {
            earlier.insert(range.clone());
            continue;
        };
        return Err(node.error(format!("[{}, {}] {problem}", range.start, range.end)));
    }
    Ok(ranges)
}

fn read_one(node: &Node) -> Result<Range<u64>> {
    match node.counts()?[..] {
        [start, end] => Ok(start..end),
        [single] if !node.value.is_array() => Ok(single..single.saturating_add(1)),
        _ => Err(node.expected("a range, as in [0, 16]")),
    }
}

fn read_file(node: &Node, folder: &Path) -> Result<Vec<Range<u64>>> {
    node.allow_keys(&["file"])?;
    let SideFile { file, path, size } = SideFile::open(&node.need("file")?, folder)?;
    let (path, most) = (path.display(), units::bytes(MAX_FILE_BYTES));
    let refusal = format!("{path} is larger than the {most} that a list of ranges may be");
    node.require(size <= MAX_FILE_BYTES, refusal)?;

    let mut bytes = Vec::new();
    let read = file.take(size).read_to_end(&mut bytes);
    read.map_err(|why| node.error(format!("cannot read {path}: {why}")))?;
    let (ranges, rest) = bytes.as_chunks::<BYTES_PER_RANGE>();
    let refusal = format!("{path} ends in the middle of a range");
    node.require(rest.is_empty(), refusal)?;
    let pairs = ranges.iter().copied().map(u128::from_le_bytes);
    Ok(pairs.map(|pair| pair as u64..(pair >> 64) as u64).collect())
}

/// `side_file` is used only for a long list.
pub fn write(ranges: impl IntoIterator<Item = Range<u64>>, side_file: &Path) -> Result<Value> {
    let pairs: Vec<[u64; 2]> = ranges.into_iter().map(|r| [r.start, r.end]).collect();
    if pairs.len() <= MOST_INLINE {
        return Ok(json!(pairs));
    }
    let numbers = pairs.into_iter().flatten();
    let bytes: Vec<u8> = numbers.flat_map(u64::to_le_bytes).collect();
    write_atomically(side_file, bytes.as_slice())?;
    Ok(json!({ "file": name_beside(side_file) }))
}

/// How a launch file names a file in its own folder.
pub fn name_beside(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
