//! Finds a dialect's labels in a text, however it is spaced, wrapped or joined, and cuts out their values.

use super::damage::SOFT_BREAK;
use crate::text::{pattern, prefix};

/// In a label, stands for a number.
const NUMBER: u8 = b'%';
/// No value that a tool prints is longer, so a longer one is cut rather than copied again and again.
const MAX_VALUE_BYTES: usize = 1 << 16;
/// Lines no longer than this may have been wrapped even where nothing shows it.
const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 36..=100;

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == SOFT_BREAK as u8
}

/// Tools pad labels with dots, and Markdown eats underscores.
fn is_filler(byte: u8) -> bool {
    is_space(byte) || byte == b'.' || byte == b'_'
}

pub struct Labels<T> {
    /// A trie over the labels without their filler. Node 0 is the root.
    children: Vec<Vec<(u8, usize)>>,
    meanings: Vec<Option<T>>,
    /// Whether a label can be meant, given the text after it.
    fits: fn(&T, &str) -> bool,
}

/// A label and everything up to the next one.
pub struct Field<'a, T> {
    pub meaning: &'a T,
    /// What stands before the label on its line, as far back as the previous label.
    pub margin: &'a str,
    pub label: &'a str,
    pub rest: &'a str,
    is_last: bool,
    wrapping: Wrapping,
}

#[derive(Clone, Copy, Default)]
struct Wrapping {
    /// The longest line, where lines may have been wrapped.
    width: Option<usize>,
    /// Lines were wrapped and then had their spaces collapsed, so lengths tell nothing.
    is_blind: bool,
}

struct Hit {
    node: usize,
    start: usize,
    end: usize,
    begins_line: bool,
}

impl<T> Labels<T> {
    /// Of two equal labels, the first stands.
    pub fn new<S: AsRef<str>>(labels: impl IntoIterator<Item = (S, T)>) -> Labels<T> {
        let mut trie = Labels {
            children: vec![Vec::new()],
            meanings: vec![None],
            fits: |_, _| true,
        };
        for (label, meaning) in labels {
            let node = label
                .as_ref()
                .bytes()
                .filter(|byte| !is_filler(*byte))
                .fold(0, |node, byte| {
                    trie.child(node, byte).unwrap_or_else(|| {
                        let new = trie.children.len();
                        trie.children[node].push((byte, new));
                        trie.children.push(Vec::new());
                        trie.meanings.push(None);
                        new
                    })
                });
            trie.meanings[node].get_or_insert(meaning);
        }
        trie
    }

    pub fn only_where(self, fits: fn(&T, &str) -> bool) -> Labels<T> {
        Labels { fits, ..self }
    }

    fn child(&self, node: usize, byte: u8) -> Option<usize> {
        self.children[node]
            .iter()
            .find(|(key, _)| *key == byte)
            .map(|(_, child)| *child)
    }

    /// The longest label that starts here, and its end.
    fn longest(&self, text: &str, start: usize) -> Option<(usize, usize)> {
        let bytes = text.as_bytes();
        let (mut node, mut at, mut best) = (0, start, None);
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            if is_filler(byte) && node != 0 {
                continue;
            }
            node = match (self.child(node, byte), self.child(node, NUMBER)) {
                (Some(child), _) if byte != NUMBER => child,
                (_, Some(child)) if byte.is_ascii_digit() => {
                    at += bytes[at..]
                        .iter()
                        .take_while(|byte| byte.is_ascii_digit())
                        .count();
                    child
                }
                _ => break,
            };
            let ends_word = matches!(byte, b':' | b'"' | b'(' | b'\'' | b'`')
                || bytes.get(at).is_none_or(|next| is_space(*next));
            if ends_word
                && self.meanings[node]
                    .as_ref()
                    .is_some_and(|meaning| (self.fits)(meaning, &text[at..]))
            {
                best = Some((node, at));
            }
        }
        best
    }

    fn hits(&self, text: &str) -> Vec<Hit> {
        let bytes = text.as_bytes();
        let (mut hits, mut at, mut begins_line) = (Vec::new(), 0, true);
        while let Some(&byte) = bytes.get(at) {
            let begins_word = at == 0
                || is_space(bytes[at - 1])
                || matches!(bytes[at - 1], b'{' | b',' | b'[' | b'`');
            if let Some((node, end)) = begins_word.then(|| self.longest(text, at)).flatten() {
                hits.push(Hit {
                    node,
                    start: at,
                    end,
                    begins_line,
                });
                (at, begins_line) = (end, false);
                continue;
            }
            // An error's placeholder repeats a label.
            if byte == b'<'
                && let Some(found) = placeholder_length(&text[at..])
            {
                at += found - 1;
            }
            begins_line = byte == b'\n'
                || byte == SOFT_BREAK as u8
                || (begins_line && !byte.is_ascii_alphanumeric());
            at += 1;
        }
        // Where the lines are intact, a label inside one is part of a value or of prose.
        let inside = hits.iter().filter(|hit| !hit.begins_line).count();
        if inside * 5 <= hits.len() {
            let is_padded =
                |hit: &Hit| text[..hit.start].ends_with("  ") && text[hit.end..].starts_with("  ");
            let mut previous_is_counted = false;
            hits.retain(|hit| {
                let is_heading = text[hit.start..hit.end].starts_with(['[', '"']);
                let kept = hit.begins_line || is_padded(hit) || is_heading || previous_is_counted;
                // After a bare number or a Yes, a value cannot go on.
                previous_is_counted = kept
                    && pattern!(r"^\s+(?:[0-9]+|Yes|No) +[A-Z]")
                        .is_match(prefix(&text[hit.end..], 80));
                kept
            });
        }
        hits
    }

    pub fn fields<'a>(&'a self, text: &'a str) -> Vec<Field<'a, T>> {
        let hits = self.hits(text);
        let mut fields: Vec<_> = (0..hits.len())
            .map(|index| {
                let (hit, next) = (&hits[index], hits.get(index + 1));
                let before = &text[index
                    .checked_sub(1)
                    .map_or(0, |previous| hits[previous].end)
                    ..hit.start];
                Field {
                    meaning: self.meanings[hit.node].as_ref().expect("a hit is a label"),
                    margin: before.rsplit('\n').next().unwrap_or_default(),
                    label: &text[hit.start..hit.end],
                    rest: &text[hit.end..next.map_or(text.len(), |next| next.start)],
                    is_last: next.is_none(),
                    wrapping: Wrapping::default(),
                }
            })
            .collect();
        if let (Some(first), Some(last)) = (hits.first(), hits.last()) {
            let start = text[..first.start].rfind('\n').map_or(0, |at| at + 1);
            let end = text[last.end..]
                .find('\n')
                .map_or(text.len(), |at| last.end + at);
            let wrapping = Wrapping::of(&text[start..end], &fields);
            fields
                .iter_mut()
                .for_each(|field| field.wrapping = wrapping);
        }
        fields
    }
}

fn placeholder_length(text: &str) -> Option<usize> {
    Some(
        pattern!(r"^<[A-Za-z\x1f]+:[0-9\x1f]+:[^<>]*>")
            .find(prefix(text, 300))?
            .end(),
    )
}

impl Wrapping {
    fn of<T>(report: &str, fields: &[Field<T>]) -> Wrapping {
        if report.contains(SOFT_BREAK) {
            return Wrapping::default();
        }
        // Telling a foreign line is slow, and matters only for one that is the longest so far.
        let width = report.lines().fold(None, |widest, line| {
            let width = Some(line.trim_end().chars().count());
            if width > widest && line.trim().contains(' ') && !is_foreign(line) {
                width
            } else {
                widest
            }
        });
        let has_wrapped_list = || {
            pattern!(r"\n *cl_[a-z0-9_]+ +cl_").is_match(report)
                || fields.iter().any(|field| field.label.contains('\n'))
        };
        let is_collapsed = || {
            !fields
                .iter()
                .any(|field| field.rest.starts_with("  ") || field.rest.starts_with('\t'))
        };
        let has_wrapped_list = width.is_some() && has_wrapped_list();
        Wrapping {
            width: width.filter(|width| WRAP_WIDTHS.contains(width) || has_wrapped_list),
            is_blind: has_wrapped_list && is_collapsed(),
        }
    }
}

pub fn is_prompt(line: &str) -> bool {
    pattern!(r"^\s*(?:\([\w.-]+\) ?)?(?:[\[┌─(]*[\w.-]+[@㉿][\w.-]+[:\s)\]]|[$#%❯➜](?: |$)|PS [A-Z]:|[A-Z]:\\|~[\w/.-]* ?[$#]|[\w.-]+[$#] )").is_match(line)
}

/// Whether a line is a prompt, a driver's message or somebody's words, and so no part of a value.
fn is_foreign(line: &str) -> bool {
    let message = pattern!(
        r"(?x)^\s*(?:\[[a-z_\ ]+\]|\[\s*[0-9]+\.[0-9]+\]|\[[A-Z]+\]|[=*-]{3}|--\ ?$|(?:[A-Za-z][\w./+-]*\ ){0,3}[A-Za-z][\w./+-]*(?:\[[0-9]+\])?:\ [a-zA-Z/'])
        |(?i:\b(?:warning|failed|fatal|cannot|unable|denied|abort|thanks?|regards|cheers|hello|please|help|ideas?)\b)
        |(?:^|\ )(?:[Tt]he|[Tt]his|that|is|was|are|of|I|[Mm]y|[Aa]ny|to|it|you|but|not|for\ [a-z]+|[Ww]hat|[Ww]hy|[Hh]ow|[Hh]ere)\b[\ ',?]
        |[?!]\s*$"
    );
    (is_prompt(line) || message.is_match(line))
        && !pattern!("HSTR:|commit #|Branch:|version: OpenCL|of order|out of$|(?:buffer|image) to|to (?:image|buffer)")
            .is_match(line)
}

/// Without soft breaks, and with single spaces.
pub fn flatten(text: &str) -> String {
    let mut flat = String::with_capacity(text.len());
    for word in text
        .split_ascii_whitespace()
        .filter(|word| !word.trim_matches(SOFT_BREAK).is_empty())
    {
        flat.extend(
            (!flat.is_empty())
                .then_some(" ")
                .into_iter()
                .chain(word.split(SOFT_BREAK)),
        );
    }
    flat
}

/// The same for what follows a label, without other programs' lines.
pub fn flatten_own(text: &str) -> String {
    let own = text
        .lines()
        .enumerate()
        .filter(|(number, line)| *number == 0 || !is_foreign(line));
    flatten(&own.map(|(_, line)| line).collect::<Vec<_>>().join("\n"))
}

impl<T> Field<'_, T> {
    /// The first number inside the label.
    pub fn label_number(&self) -> Option<usize> {
        pattern!("[0-9]+").find(self.label)?.as_str().parse().ok()
    }

    /// The text ends inside this field's line, so its value may be cut short.
    pub fn is_open_ended(&self) -> bool {
        self.is_last
            && !self.rest.trim_start_matches('\n').contains('\n')
            && !self.rest.ends_with(['\n', ' '])
    }

    /// Everything up to the next label.
    pub fn all(&self) -> String {
        flatten(prefix(self.rest, MAX_VALUE_BYTES))
    }

    /// The same without other programs' lines, for a value that wrapping leaves with blank lines inside.
    pub fn own_lines(&self) -> String {
        flatten_own(prefix(self.rest, MAX_VALUE_BYTES))
    }

    /// The label's line and those that may continue it, for a value whose own form shows where it ends.
    pub fn block(&self) -> String {
        self.lines_while(|_, _, _| true)
    }

    /// The label's line and those that wrapping must have split from it, for free text.
    pub fn text(&self) -> String {
        let mut text = self.lines_while(|so_far, length, next| {
            let next_word = next
                .split_whitespace()
                .next()
                .map_or(0, |word| word.chars().count());
            let had_no_room = self
                .wrapping
                .width
                .is_some_and(|width| length + 1 + next_word + 2 > width);
            let is_open = so_far.matches('(').count() > so_far.matches(')').count()
                || so_far.trim_end().ends_with(',');
            so_far.trim().is_empty()
                || had_no_room
                || self.wrapping.is_blind
                || (is_open && self.wrapping.width.is_some())
        });
        // On one line, only its words tell the prose that follows a report.
        if self.is_last
            && let Some(prose) =
                pattern!(r" (?:[\w.-]+@[\w.-]+[: ]|\$(?: |$)|(?:Any|Thanks?|What|Why|How|Can|Please|The|This|My|I) )")
                    .find(&text)
        {
            text.truncate(prose.start());
        }
        text.trim_end_matches('`').trim_end().to_owned()
    }

    /// `continues` gets the value so far, the length of its last line, and the next line.
    fn lines_while(&self, continues: impl Fn(&str, usize, &str) -> bool) -> String {
        let mut rest = prefix(self.rest, MAX_VALUE_BYTES);
        // What stands before the next label on its line, such as a tree's branch, belongs to that label.
        if let Some((before, margin)) = rest.rsplit_once('\n').filter(|_| !self.is_last)
            && (!margin.contains(char::is_alphanumeric) || self.wrapping.width.is_none())
        {
            rest = before;
        }
        let mut lines = rest.split('\n');
        let mut value = lines.next().unwrap_or_default().to_owned();
        let head = prefix(self.margin, 200).chars().count() + self.label.chars().count();
        let mut length = self
            .label
            .rsplit_once('\n')
            .map_or(head, |(_, tail)| tail.len())
            + value.trim_end().chars().count();
        for line in lines {
            let is_inside_placeholder = value.rfind('<') > value.rfind('>');
            if line.trim().is_empty() && !value.trim().is_empty() {
                break;
            } else if !line.trim().is_empty() && (is_inside_placeholder || !is_foreign(line)) {
                if !is_inside_placeholder && !continues(&value, length, line) {
                    break;
                }
                value.extend([" ", line]);
                length = line.trim_end().chars().count();
            } else if self.is_last && !line.trim().is_empty() {
                break;
            }
        }
        flatten(&value)
    }
}
