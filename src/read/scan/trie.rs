//! Matches all of a dialect's labels at once, at one place in a text.

use super::is_space;

/// In a label, stands for a number.
const ANY_NUMBER: u8 = b'%';
const ROOT: usize = 0;

/// What may be added to a label or lost from it: tools pad with dots, and Markdown eats
/// underscores.
fn is_filler(byte: u8) -> bool {
    is_space(byte) || byte == b'.' || byte == b'_'
}

/// A prefix tree over the bytes of labels, without their filler.
pub struct Trie<L> {
    nodes: Vec<Node<L>>,
}

struct Node<L> {
    /// Each byte that can come next, and the index of its node.
    children: Vec<(u8, usize)>,
    /// The label that ends here.
    label: Option<L>,
}

impl<L> Trie<L> {
    pub fn new() -> Trie<L> {
        let mut trie = Trie { nodes: Vec::new() };
        trie.add_node();
        trie
    }

    /// Does nothing if a label with this text is there already.
    pub fn insert(&mut self, text: &str, label: L) {
        let mut node = ROOT;
        for byte in text.bytes().filter(|byte| !is_filler(*byte)) {
            node = match self.child(node, byte) {
                Some(child) => child,
                None => {
                    let child = self.add_node();
                    self.nodes[node].children.push((byte, child));
                    child
                }
            };
        }
        self.nodes[node].label.get_or_insert(label);
    }

    /// The longest label that begins at `start`, ends a word and fits the text after it, and
    /// where it ends.
    pub fn longest(
        &self,
        text: &str,
        start: usize,
        fits: fn(&L, &str) -> bool,
    ) -> Option<(&L, usize)> {
        let bytes = text.as_bytes();
        let mut node = ROOT;
        let mut at = start;
        let mut longest = None;
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            if is_filler(byte) && node != ROOT {
                continue;
            }
            if byte != ANY_NUMBER
                && let Some(child) = self.child(node, byte)
            {
                node = child;
            } else if byte.is_ascii_digit()
                && let Some(child) = self.child(node, ANY_NUMBER)
            {
                node = child;
                while bytes.get(at).is_some_and(u8::is_ascii_digit) {
                    at += 1;
                }
            } else {
                break;
            }
            if let Some(label) = &self.nodes[node].label
                && ends_word(bytes, at)
                && fits(label, &text[at..])
            {
                longest = Some((label, at));
            }
        }
        longest
    }

    fn add_node(&mut self) -> usize {
        self.nodes.push(Node {
            children: Vec::new(),
            label: None,
        });
        self.nodes.len() - 1
    }

    fn child(&self, node: usize, byte: u8) -> Option<usize> {
        let children = &self.nodes[node].children;
        let (_, child) = children.iter().find(|(next, _)| *next == byte)?;
        Some(*child)
    }
}

/// A label that ends in punctuation needs no space after it.
fn ends_word(bytes: &[u8], end: usize) -> bool {
    matches!(bytes[end - 1], b':' | b'"' | b'(' | b'\'' | b'`')
        || bytes.get(end).is_none_or(|next| is_space(*next))
}
