//! Debug metadata: where things are in the source. It is read only for what is reported.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::cursor::Cursor;

/// The number of a metadata node; 0 is none.
pub type Node = u32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: PathBuf,
    pub line: u32,
    /// 0 where only the line is known.
    pub column: u32,
}

#[derive(Default)]
pub struct Debug<'a> {
    pub nodes: HashMap<Node, &'a str>,
}

fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let mut cursor = Cursor(node);
    std::iter::from_fn(|| Some(cursor.next()).filter(|token| !token.is_empty()))
        .find(|token| *token == name)?;
    cursor.expect(":")?;
    Some(cursor.next())
}

/// The bytes of an IR string, in which `\XX` is one byte.
pub fn unquote(token: &str) -> Vec<u8> {
    let mut rest = token.trim_start_matches('c').trim_matches('"').as_bytes();
    let mut bytes = Vec::new();
    while let [first, after @ ..] = rest {
        let escaped = after
            .get(..2)
            .filter(|_| *first == b'\\')
            .and_then(|hex| u8::from_str_radix(std::str::from_utf8(hex).ok()?, 16).ok());
        bytes.push(escaped.unwrap_or(*first));
        rest = &after[if escaped.is_some() {
            2
        } else {
            usize::from(*first == b'\\' && after.first() == Some(&b'\\'))
        }..];
    }
    bytes
}

fn text(node: &str, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&unquote(field(node, name)?)).into_owned())
}

fn number(node: &str, name: &str) -> Option<i64> {
    field(node, name)?.parse().ok()
}

impl<'a> Debug<'a> {
    fn follow(&self, node: &str, name: &str) -> Option<&'a str> {
        self.nodes
            .get(&field(node, name)?.strip_prefix('!')?.parse().ok()?)
            .copied()
    }

    /// A global's node only wraps its variable.
    fn node(&self, node: Node) -> Option<&'a str> {
        let text = self.nodes.get(&node)?;
        self.follow(text, "var").or(Some(text))
    }

    pub fn name(&self, node: Node) -> Option<String> {
        text(self.node(node)?, "name")
    }

    pub fn location(&self, node: Node) -> Option<Location> {
        self.locate(self.node(node)?)
    }

    fn locate(&self, node: &str) -> Option<Location> {
        let file = self
            .follow(node, "file")
            .or_else(|| self.follow(self.follow(node, "scope")?, "file"))?;
        Some(Location {
            file: Path::new(&text(file, "directory")?).join(text(file, "filename")?),
            line: number(node, "line")? as u32,
            column: number(node, "column").unwrap_or(0) as u32,
        })
    }

    /// The name and place of a struct's member. Clang names a member's address after it, with a number to make it unique.
    pub fn member(&self, address_name: &str, offset: i64, size: i64) -> Option<(String, Location)> {
        let has_layout = |node: &str| {
            number(node, "offset").unwrap_or(0) == offset * 8
                && number(node, "size") == Some(size * 8)
        };
        let members = self
            .nodes
            .iter()
            .filter(|(_, node)| node.contains("DW_TAG_member") && has_layout(node));
        let named = members.filter_map(|(id, node)| {
            Some((
                text(node, "name").filter(|name| address_name.starts_with(name))?,
                id,
                node,
            ))
        });
        let (name, _, node) =
            named.min_by_key(|(name, id, _)| (std::cmp::Reverse(name.len()), **id))?;
        Some((name, self.locate(node)?))
    }

    /// The integers of a node such as `!{i32 64, i32 1, i32 1}`.
    pub fn integers(&self, node: Node) -> Vec<u64> {
        self.nodes.get(&node).map_or(Vec::new(), |text| {
            text.split("i32")
                .skip(1)
                .filter_map(|item| Cursor(item).number())
                .collect()
        })
    }
}
