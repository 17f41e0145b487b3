//! Debug metadata, which says where things are in the source. It stays text until a finding needs
//! it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cursor::Cursor;
use super::source_type::SourceType;

/// The number of a metadata node, as in `!dbg !12`.
pub type Node = u32;

/// Stands for the node of something that has none.
pub const NO_NODE: Node = Node::MAX;

/// How many typedefs and qualifiers are followed to the type behind them.
const MAX_TYPE_LINKS: usize = 32;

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

/// The type of a variable's elements, as the source names it.
pub struct ElementType {
    pub name: String,
    /// In bytes.
    pub size: i64,
    pub is_unsigned: bool,
}

/// A typedef with `__attribute__((aligned))`, which may ask for less than its type's alignment.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct AlignedTypedef {
    /// In bytes.
    pub align: i64,
    /// In bytes. Absent for a struct or an array, whose parts of any size inherit the alignment.
    pub size: Option<i64>,
}

/// The name of a member, and its offset and size in bits.
type MemberKey = (String, i64, i64);

/// The text of a module's metadata nodes.
#[derive(Default)]
pub struct DebugInfo<'a> {
    nodes: HashMap<Node, &'a str>,
    /// The first node of each member. Like the typedefs, they are gathered when first needed.
    members: OnceCell<HashMap<MemberKey, Node>>,
    aligned_typedefs: OnceCell<BTreeSet<AlignedTypedef>>,
    /// The types that have been asked for. `None` for one that is not understood.
    pub(super) source_types: RefCell<HashMap<Node, Option<Arc<SourceType>>>>,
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
        let members = self.members.get_or_init(|| self.gather_members());
        let mut name = address_name;
        loop {
            if let Some(node) = members.get(&(name.to_owned(), offset * 8, size * 8)) {
                let location = self.location_of_text(self.nodes[node])?;
                let name = name.to_owned();
                return Some(Member { name, location });
            }
            name = name.strip_suffix(|last: char| last.is_ascii_digit())?;
        }
    }

    fn gather_members(&self) -> HashMap<MemberKey, Node> {
        let mut members = HashMap::new();
        for (&node, &text) in &self.nodes {
            if text.contains("DW_TAG_member")
                && let Some(name) = text_field(text, "name")
                && let Some(size) = number_field(text, "size")
            {
                let offset = number_field(text, "offset").unwrap_or(0);
                let first = members.entry((name, offset, size)).or_insert(node);
                *first = node.min(*first);
            }
        }
        members
    }

    pub fn aligned_typedefs(&self) -> &BTreeSet<AlignedTypedef> {
        self.aligned_typedefs.get_or_init(|| {
            let texts = self.nodes.values();
            let typedefs = texts.filter(|text| text.contains("DW_TAG_typedef"));
            let aligned = typedefs.filter_map(|text| {
                Some(AlignedTypedef {
                    align: number_field(text, "align")? / 8,
                    size: self.size_of_scalar_or_vector(text),
                })
            });
            aligned.collect()
        })
    }

    /// In bytes, of the type behind any typedefs and qualifiers.
    fn size_of_scalar_or_vector(&self, mut text: &'a str) -> Option<i64> {
        for _ in 0..MAX_TYPE_LINKS {
            if let Some(bits) = number_field(text, "size") {
                let is_aggregate =
                    text.contains("DICompositeType") && !text.contains("DIFlagVector");
                return (!is_aggregate).then_some(bits / 8);
            }
            text = self.follow(text, "baseType")?;
        }
        None
    }

    /// The integers of a node such as `!{i32 64, i32 1, i32 1}`.
    pub(super) fn integers(&self, node: Node) -> Vec<u64> {
        let text = self.nodes.get(&node).copied().unwrap_or_default();
        let items = text.split("i32").skip(1);
        items.filter_map(|item| Cursor(item).number()).collect()
    }

    /// The strings of a node such as `!{!"a", !"b"}`.
    pub(super) fn strings(&self, node: Node) -> Vec<String> {
        let quoted = self.text_of(node).unwrap_or_default().split('"');
        let strings = quoted.skip(1).step_by(2);
        let strings = strings.map(|string| unquote(&format!("\"{string}")));
        strings
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .collect()
    }

    /// The nodes of a list such as `!{null, !3, !4}`.
    pub(super) fn items(&self, node: Node) -> Vec<Option<Node>> {
        let list = self.text_of(node).unwrap_or_default();
        let items = list.split(['{', ',', '}']).skip(1).map(str::trim);
        let items = items.filter(|item| !item.is_empty());
        items
            .map(|item| item.strip_prefix('!')?.parse().ok())
            .collect()
    }

    pub(super) fn nodes_mentioning(&self, word: &str) -> impl Iterator<Item = (Node, &'a str)> {
        let nodes = self.nodes.iter().map(|(node, text)| (*node, *text));
        nodes.filter(move |(_, text)| text.contains(word))
    }

    pub(super) fn text_of(&self, node: Node) -> Option<&'a str> {
        self.nodes.get(&node).copied()
    }

    /// The text of a node. A global's node only wraps that of its variable, which is given instead.
    pub(super) fn unwrapped(&self, node: Node) -> Option<&'a str> {
        let text = self.nodes.get(&node)?;
        Some(self.follow(text, "var").unwrap_or(text))
    }

    /// The text of the node that a field refers to.
    fn follow(&self, text: &str, name: &str) -> Option<&'a str> {
        self.text_of(node_field(text, name)?)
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
pub(super) fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut cursor = Cursor(text);
    cursor.skip_past(name)?;
    cursor.expect(":")?;
    Some(cursor.next())
}

pub(super) fn node_field(text: &str, name: &str) -> Option<Node> {
    field(text, name)?.strip_prefix('!')?.parse().ok()
}

pub(super) fn text_field(text: &str, name: &str) -> Option<String> {
    let bytes = unquote(field(text, name)?);
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn number_field(text: &str, name: &str) -> Option<i64> {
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
