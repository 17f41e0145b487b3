//! Debug metadata, which says where things are in the source. It stays text until a finding needs
//! it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::cursor::Cursor;

/// The number of a metadata node, as in `!dbg !12`.
pub type Node = u32;

/// Stands for the node of something that has none.
pub const NO_NODE: Node = 0;

/// A place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: PathBuf,
    /// Counted from 1; 0 where only the file is known.
    pub line: u32,
    /// Counted from 1; 0 where only the line is known.
    pub column: u32,
}

/// A member of a struct, as the source declares it.
pub struct Member {
    pub name: String,
    pub location: Location,
}

/// The text of a module's metadata nodes.
#[derive(Default)]
pub struct DebugInfo<'a> {
    nodes: HashMap<Node, &'a str>,
}

/// The node, unless it is `NO_NODE`.
pub fn present(node: Node) -> Option<Node> {
    (node != NO_NODE).then_some(node)
}

/// The node that a line of IR names after `!dbg`.
pub(super) fn attached_to(line: &str) -> Node {
    let number = Cursor(line).number_after("!dbg !");
    number.map_or(NO_NODE, |number| number as Node)
}

impl<'a> DebugInfo<'a> {
    pub(super) fn define(&mut self, node: Node, text: &'a str) {
        self.nodes.insert(node, text);
    }

    /// What the source calls a variable.
    pub fn name(&self, node: Node) -> Option<String> {
        text_field(self.unwrapped(node)?, "name")
    }

    pub fn location(&self, node: Node) -> Option<Location> {
        self.location_of_text(self.unwrapped(node)?)
    }

    /// The member with this offset and size in bytes. Clang names a member's address after it,
    /// with a number added to make the name unique, so the longest name that fits is taken.
    pub fn member(&self, address_name: &str, offset: i64, size: i64) -> Option<Member> {
        let mut candidates = Vec::new();
        for (&node, &text) in &self.nodes {
            let has_layout = text.contains("DW_TAG_member")
                && number_field(text, "offset").unwrap_or(0) == offset * 8
                && number_field(text, "size") == Some(size * 8);
            if has_layout
                && let Some(name) = text_field(text, "name")
                && address_name.starts_with(&name)
            {
                candidates.push((name, node));
            }
        }
        let (name, node) = candidates
            .into_iter()
            .min_by_key(|(name, node)| (Reverse(name.len()), *node))?;
        let location = self.location_of_text(self.nodes[&node])?;
        Some(Member { name, location })
    }

    /// The integers of a node such as `!{i32 64, i32 1, i32 1}`.
    pub(super) fn integers(&self, node: Node) -> Vec<u64> {
        let text = self.nodes.get(&node).copied().unwrap_or_default();
        let items = text.split("i32").skip(1);
        items.filter_map(|item| Cursor(item).number()).collect()
    }

    /// The text of a node. A global's node only wraps that of its variable, which is given instead.
    fn unwrapped(&self, node: Node) -> Option<&'a str> {
        let text = self.nodes.get(&node)?;
        Some(self.follow(text, "var").unwrap_or(text))
    }

    /// The text of the node that a field refers to.
    fn follow(&self, text: &str, name: &str) -> Option<&'a str> {
        let node: Node = field(text, name)?.strip_prefix('!')?.parse().ok()?;
        self.nodes.get(&node).copied()
    }

    fn location_of_text(&self, text: &str) -> Option<Location> {
        let file = match self.follow(text, "file") {
            Some(file) => file,
            None => self.follow(self.follow(text, "scope")?, "file")?,
        };
        let directory = text_field(file, "directory")?;
        Some(Location {
            file: Path::new(&directory).join(text_field(file, "filename")?),
            line: number_field(text, "line")? as u32,
            column: number_field(text, "column").unwrap_or(0) as u32,
        })
    }
}

/// The token after `name:` in a node's text.
fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut cursor = Cursor(text);
    cursor.skip_past(name)?;
    cursor.expect(":")?;
    Some(cursor.next())
}

fn text_field(text: &str, name: &str) -> Option<String> {
    let bytes = unquote(field(text, name)?);
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn number_field(text: &str, name: &str) -> Option<i64> {
    field(text, name)?.parse().ok()
}

/// The bytes of an IR string, in which `\XX` is one byte and `\\` is a backslash.
pub(super) fn unquote(token: &str) -> Vec<u8> {
    let mut rest = token.trim_start_matches('c').trim_matches('"').as_bytes();
    let mut bytes = Vec::new();
    while let [first, after @ ..] = rest {
        bytes.push(*first);
        rest = after;
        if *first != b'\\' {
            continue;
        }
        if let Some(escaped) = leading_hex_byte(after) {
            bytes.pop();
            bytes.push(escaped);
            rest = &after[2..];
        } else if after.starts_with(b"\\") {
            rest = &after[1..];
        }
    }
    bytes
}

fn leading_hex_byte(text: &[u8]) -> Option<u8> {
    let digits = std::str::from_utf8(text.get(..2)?).ok()?;
    u8::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::unquote;

    #[test]
    fn escapes_in_a_string_become_bytes() {
        assert_eq!(unquote(r#"c"a\00\FF\\41\z""#), b"a\0\xff\\41\\z");
    }
}
