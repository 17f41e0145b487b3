//! A launch as a file: JSON, with any large data in files beside it.
//!
//! ```json
//! {"kernel": "scale", "global": [1024], "local": [64],
//!  "args": [{"buffer": 4096, "data": {"float": [1, 2]}}, {"local": 256}, {"int": 1000}]}
//! ```
//!
//! Whatever is read can be executed, once it fits its kernel. Anything else is refused with the
//! file's name and the place in it. What `write` wrote is read as the same launch.

mod arguments;
mod image;
mod node;
mod number;
mod ranges;
mod sampler;
mod storage;
mod write;

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use arguments::Arguments;
use node::Node;
pub use number::NumberType;
pub use write::write;

use super::{ByteRanges, Grid, Launch, choose_local_size};
use crate::kernel::build::SavedBuild;
use crate::text::units::{self, counted};
use crate::text::{escape, first_names};

const MAX_BYTES: u64 = 16 << 20;
const KEYS: [&str; 9] = [
    "kernel",
    "global",
    "local",
    "offset",
    "args",
    "storages",
    "local_is_chosen",
    "only_groups",
    "build",
];

/// All that a launch file says.
pub struct LaunchFile {
    pub launch: Launch,
    /// By argument: the type of a value that is given as numbers.
    pub value_types: Vec<Option<NumberType>>,
    /// By storage: the bytes that were left out when the launch was saved. Reading one fails.
    pub missing: Vec<ByteRanges>,
    /// The groups to execute, in this order, where the data serves only some.
    pub only_groups: Option<Vec<Range<u64>>>,
    /// How the program had built the source.
    pub build: Option<SavedBuild>,
}

pub fn read(path: &Path) -> Result<LaunchFile> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    parse(&bytes, folder_of(path)).with_context(|| path.display().to_string())
}

/// Where the files lie that a launch file names.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Data files are sought in `folder`.
pub fn parse(bytes: &[u8], folder: &Path) -> Result<LaunchFile> {
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        r#"larger than the {} that a launch file may be; move its data to files, as in "data": {{"file": "in.bin"}}"#,
        units::bytes(MAX_BYTES)
    );
    // A byte order mark overrides the encoding that is asked for.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let json = node::parse(&text)?;
    refuse_collection(&json)?;
    let root = Node::root(&json);
    root.allow_keys(&KEYS)?;

    let kernel = root.need("kernel")?.text()?.to_owned();
    let grid = read_grid(&root)?;
    let is_said_to_be_chosen = root.optional("local_is_chosen", Node::flag)? == Some(true);
    let all = Arguments::read(&root, folder)?;
    Ok(LaunchFile {
        launch: Launch {
            kernel,
            grid,
            is_local_size_chosen: is_said_to_be_chosen || root.get("local").is_none(),
            arguments: all.arguments,
            storages: all.storages,
        },
        value_types: all.value_types,
        missing: all.missing,
        only_groups: root.optional("only_groups", |list| {
            list.require(root.get("local").is_some(), "this needs `local` too")?;
            let groups = ranges::read(list, grid.groups(), folder)?;
            list.require(!groups.is_empty(), "no group is listed")?;
            Ok(groups)
        })?,
        build: root.optional("build", |build| {
            let hint =
                "`sanitize --save` writes this; give build options after `--` on the command line";
            build.require(build.value.is_object(), hint)?;
            SavedBuild::deserialize(build.value).map_err(|error| build.error(error))
        })?,
    })
}

fn read_grid(root: &Node) -> Result<Grid> {
    let global = root.need("global")?.counts()?;
    let offset = root.optional("offset", Node::counts)?.unwrap_or_default();
    let local = root.optional("local", Node::counts)?;
    let local = local.unwrap_or_else(|| choose_local_size(&global, u64::MAX));
    Grid::new(&offset, &global, &local)
}

/// People keep their launches together, in a list or by name, and may pass that whole file.
fn refuse_collection(json: &Value) -> Result<()> {
    let is_launch = |value: &Value| value.get("kernel").is_some();
    let (launches, first) = match json {
        Value::Array(list) if list.iter().any(is_launch) => {
            let launches = format!("a list of {}", counted(list.len(), "value"));
            (launches, ".[0]".to_owned())
        }
        Value::Object(named) if !named.is_empty() && named.values().all(is_launch) => {
            let names: Vec<&String> = named.keys().collect();
            let launches = format!("launches by name ({})", first_names(&names));
            (launches, format!(".{}", Value::from(names[0].as_str())))
        }
        _ => return Ok(()),
    };
    bail!(
        "it holds {launches}, but must hold one launch; take one out, as with `jq {}`",
        escape::shell(&first)
    )
}

impl LaunchFile {
    /// The groups to execute, in their order.
    pub fn groups(&self) -> Vec<Range<u64>> {
        let all = || Vec::from_iter(Some(0..self.launch.grid.groups()));
        self.only_groups.clone().unwrap_or_else(all)
    }

    pub fn group_count(&self) -> u64 {
        self.groups().iter().map(|run| run.end - run.start).sum()
    }
}

#[cfg(test)]
mod tests;
