//! Reads the `args` of a launch file, and the `storages` that they may share.

use std::path::Path;

use anyhow::Result;

use super::node::Node;
use super::number::{NumberType, read_hex};
use super::{image, sampler, storage};
use crate::kernel::launch::{Argument, ByteRanges, Storage, View};

const FORMS: &str = r#"an argument, such as {"buffer": 1024}, {"local": 256}, {"int": 7}, {"float4": [1, 2, 3, 4]} or {"bytes": "00ff"}, or one with the key `image` or `sampler`"#;
/// The keys that put a buffer or an image into one of the listed storages.
const SHARING_KEYS: [&str; 2] = ["storage", "origin"];

/// The arguments, and all that they bring along.
#[derive(Default)]
pub struct Arguments {
    pub arguments: Vec<Argument>,
    /// By argument.
    pub value_types: Vec<Option<NumberType>>,
    /// The listed ones, and then those that belong to one argument.
    pub storages: Vec<Storage>,
    /// By storage.
    pub missing: Vec<ByteRanges>,
    listed_storages: usize,
}

impl Arguments {
    pub fn read(launch: &Node, folder: &Path) -> Result<Arguments> {
        let mut all = Arguments::default();
        if let Some(storages) = launch.get("storages") {
            for node in storages.list()? {
                node.allow_keys(&[&["size"][..], &storage::KEYS].concat())?;
                let size = storage::read_size(&node.need("size")?)?;
                all.add_storage(&node, size, folder)?;
            }
        }
        all.listed_storages = all.storages.len();

        if let Some(arguments) = launch.get("args") {
            for node in arguments.list()? {
                let (argument, value_type) = all.read_argument(&node, folder)?;
                all.arguments.push(argument);
                all.value_types.push(value_type);
            }
        }
        Ok(all)
    }

    fn read_argument(
        &mut self,
        node: &Node,
        folder: &Path,
    ) -> Result<(Argument, Option<NumberType>)> {
        let is_form = |key: &&str| {
            ["buffer", "image", "local", "sampler", "bytes"].contains(key)
                || NumberType::named(key).is_some()
        };
        let form = node.keys().unwrap_or_default().into_iter().find(is_form);
        let form = form.ok_or_else(|| node.expected(FORMS))?;
        let value = node.need(form)?;

        let memory_keys = match node.get("storage") {
            Some(_) => &SHARING_KEYS[..],
            None => &[&storage::KEYS[..], &["storage"]].concat(),
        };
        node.allow_keys(&match form {
            "buffer" if !value.value.is_null() => [&[form][..], memory_keys].concat(),
            "image" => [&image::keys(node)?[..], memory_keys].concat(),
            _ => vec![form],
        })?;

        if let Some(ty) = NumberType::named(form) {
            return Ok((Argument::Value(ty.read(&value)?), Some(ty)));
        }
        let argument = match form {
            "buffer" if value.value.is_null() => Argument::Null,
            "buffer" => Argument::Buffer(self.place(node, storage::read_size(&value)?, folder)?),
            "image" => Argument::Image(image::read(node, |size| self.place(node, size, folder))?),
            "local" => Argument::Local {
                bytes: storage::read_size(&value)?,
            },
            "sampler" => Argument::Sampler(sampler::read(&value)?),
            _ => Argument::Value(read_hex(&value)?),
        };
        Ok((argument, None))
    }

    /// Where a buffer or an image lies: in the storage that it names, or in a new one.
    fn place(&mut self, node: &Node, size: u64, folder: &Path) -> Result<View> {
        let origin = node.optional("origin", Node::count)?.unwrap_or(0);
        let storage = match node.get("storage") {
            Some(index) => {
                let (number, listed) = (index.count()?, self.listed_storages);
                let refusal = format!(
                    "there is no storage {number}: `storages` lists {listed}, counted from 0"
                );
                index.require(number < listed as u64, refusal)?;
                number as usize
            }
            None => self.add_storage(node, size, folder)?,
        };
        let room = self.storages[storage].size;
        let refusal = format!("{size} bytes from {origin} on do not fit into a storage of {room}");
        node.require(origin.saturating_add(size) <= room, refusal)?;
        Ok(View {
            storage,
            origin,
            size,
        })
    }

    /// Returns its index.
    fn add_storage(&mut self, node: &Node, size: u64, folder: &Path) -> Result<usize> {
        let (storage, missing) = storage::read(node, size, folder)?;
        self.storages.push(storage);
        self.missing.push(missing);
        Ok(self.storages.len() - 1)
    }
}
