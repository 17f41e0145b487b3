//! Writes a launch file, and its data files beside it.

use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::number::write_hex;
use super::{LaunchFile, NumberType, image, ranges, sampler};
use crate::files::write_atomically;
use crate::kernel::launch::{Argument, ByteRanges, Contents, Storage, View};
use crate::text::{escape, joined};

/// Data is copied in pieces of this size, and one that holds only zeros is left out.
const PIECE_BYTES: u64 = 64 << 10;

/// The JSON comes last, so it never names a file that is not there.
pub fn write(path: &Path, file: &LaunchFile) -> Result<()> {
    let (launch, grid) = (&file.launch, &file.launch.grid);
    let mut fields = vec![
        ("kernel", json!(launch.kernel)),
        ("global", json!(grid.used(&grid.global))),
        ("local", json!(grid.used(&grid.local))),
    ];
    if launch.is_local_size_chosen {
        fields.push(("local_is_chosen", json!(true)));
    }
    if grid.offset != [0; 3] {
        fields.push(("offset", json!(grid.used(&grid.offset))));
    }
    if let Some(groups) = file.only_groups.clone() {
        let side_file = path.with_extension("groups");
        fields.push(("only_groups", ranges::write(groups, &side_file)?));
    }

    let arguments = launch.arguments.iter().zip(&file.value_types);
    let arguments = arguments.map(|(argument, ty)| write_argument(argument, *ty));
    fields.push(("args", arguments.collect()));
    let mut storages = Vec::new();
    for (index, (storage, missing)) in launch.storages.iter().zip(&file.missing).enumerate() {
        let side_file = |ending: &str| path.with_extension(format!("{index}.{ending}"));
        storages.push(write_storage(storage, missing, side_file)?);
    }
    fields.push(("storages", storages.into()));
    if let Some(build) = &file.build {
        fields.push(("build", serde_json::to_value(build)?));
    }
    write_atomically(path, lay_out(&fields).as_bytes())
}

/// A line for each key, argument and storage, so that the file is easy to read and to change.
fn lay_out(fields: &[(&str, Value)]) -> String {
    let compact = |value: &Value| escape::json(value).trim_end().to_owned();
    let lines = fields.iter().map(|(key, value)| match value {
        Value::Array(items) if value[0].is_object() => {
            let items = joined(items.iter().map(compact), ",\n    ");
            format!("  \"{key}\": [\n    {items}\n  ]")
        }
        _ => format!("  \"{key}\": {}", compact(value)),
    });
    format!("{{\n{}\n}}\n", joined(lines, ",\n"))
}

fn write_argument(argument: &Argument, ty: Option<NumberType>) -> Value {
    let placed = |mut object: Value, view: &View| {
        object["storage"] = json!(view.storage);
        if view.origin > 0 {
            object["origin"] = json!(view.origin);
        }
        object
    };
    match argument {
        Argument::Buffer(view) => placed(json!({ "buffer": view.size }), view),
        Argument::Null => json!({ "buffer": null }),
        Argument::Local { bytes } => json!({ "local": bytes }),
        Argument::Value(bytes) => {
            let as_numbers = ty.and_then(|ty| ty.write(bytes));
            as_numbers.unwrap_or_else(|| write_hex(bytes))
        }
        Argument::Image(given) => placed(image::write(given), &given.view),
        Argument::Sampler(bits) => json!({ "sampler": sampler::write(*bits) }),
    }
}

fn write_storage(
    storage: &Storage,
    missing: &ByteRanges,
    side_file: impl Fn(&str) -> PathBuf,
) -> Result<Value> {
    let whole = 0..storage.size;
    let mut object = json!({ "size": storage.size });
    let unset = storage.set.gaps(&whole).collect();
    for (key, bytes) in [("unset", &unset), ("missing", missing)] {
        if !bytes.is_empty() {
            object[key] = ranges::write(bytes.iter().cloned(), &side_file(key))?;
        }
    }

    let mut packer = Packer {
        contents: &*storage.contents,
        pieces: missing.gaps(&whole).flat_map(pieces),
        current: Cursor::default(),
        packed: ByteRanges::new(),
    };
    if packer.advance().context("cannot read a buffer")? {
        let data_file = side_file("bin");
        write_atomically(&data_file, &mut packer)?;
        object["data"] = json!({ "file": ranges::name_beside(&data_file) });
        if packer.packed.gaps(&whole).next().is_some() {
            object["data"]["ranges"] = ranges::write(packer.packed, &side_file("ranges"))?;
        }
    }
    Ok(object)
}

fn pieces(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    let starts = range.step_by(PIECE_BYTES as usize);
    starts.map(move |start| start..end.min(start + PIECE_BYTES))
}

/// Gives those pieces of a storage that hold more than zeros, one after the other.
struct Packer<'c, I> {
    contents: &'c dyn Contents,
    pieces: I,
    current: Cursor<Vec<u8>>,
    /// Where the pieces so far came from.
    packed: ByteRanges,
}

impl<I: Iterator<Item = Range<u64>>> Packer<'_, I> {
    /// Says whether there was another piece.
    fn advance(&mut self) -> io::Result<bool> {
        for piece in &mut self.pieces {
            let mut bytes = vec![0; (piece.end - piece.start) as usize];
            self.contents.read(piece.start, &mut bytes)?;
            if bytes != vec![0; bytes.len()] {
                self.packed.insert(piece);
                self.current = Cursor::new(bytes);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl<I: Iterator<Item = Range<u64>>> Read for Packer<'_, I> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.advance()?;
        }
        self.current.read(into)
    }
}
