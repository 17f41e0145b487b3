//! Splits one line of LLVM IR into tokens. Any text is accepted, and none makes it panic.

/// The largest alignment that is believed, which keeps sums of offsets far from overflow.
const MAX_ALIGNMENT: u64 = 1 << 30;

/// What is left of a line.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    /// A word, a name with its sigil, a string, or one punctuation mark. Empty at the end.
    pub fn next(&mut self) -> &'a str {
        let text = self.0.trim_ascii_start();
        let (token, rest) = text.split_at(token_length(text));
        self.0 = rest;
        token
    }

    pub fn peek(mut self) -> &'a str {
        self.next()
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        let is_there = ahead.next() == token;
        if is_there {
            *self = ahead;
        }
        is_there
    }

    /// `eat`, for use with `?`.
    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    pub fn number(&mut self) -> Option<u64> {
        self.next().parse().ok()
    }

    /// Takes tokens up to and including this one. `None` if the line ends first.
    pub fn skip_past(&mut self, wanted: &str) -> Option<()> {
        loop {
            match self.next() {
                "" => return None,
                token if token == wanted => return Some(()),
                _ => {}
            }
        }
    }

    /// Skips to the end of a bracket that is already open.
    pub fn close_bracket(&mut self) -> Option<()> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.next() {
                "" => return None,
                "(" | "[" | "{" | "<" => depth += 1,
                ")" | "]" | "}" | ">" => depth -= 1,
                _ => {}
            }
        }
        Some(())
    }

    /// The text that was taken since the cursor stood at `start`.
    pub fn taken_since(self, start: Cursor<'a>) -> &'a str {
        &start.0[..start.0.len() - self.0.len()]
    }

    /// The number after the last `mark` in the rest of the line.
    pub fn number_after(self, mark: &str) -> Option<u64> {
        let (_, after) = self.0.rsplit_once(mark)?;
        Cursor(after).number()
    }

    /// The alignment after the last `mark`, or 1 if none is stated.
    pub fn alignment_after(self, mark: &str) -> i64 {
        let stated = self.number_after(mark).unwrap_or(1);
        stated.clamp(1, MAX_ALIGNMENT) as i64
    }
}

/// The length in bytes of the token with which `text` begins.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let has_sigil = matches!(bytes, [b'%' | b'@' | b'!' | b'#', ..] | [b'c', b'"', ..]);
    let start = usize::from(has_sigil);
    if bytes.get(start) == Some(&b'"') {
        let contents = start + 1;
        return match text[contents..].find('"') {
            Some(length) => contents + length + 1,
            None => text.len(),
        };
    }
    let mut end = start;
    while end < bytes.len() && is_word_byte(bytes[end]) {
        end += 1;
    }
    if end > 0 {
        return end;
    }
    text.chars().next().map_or(0, char::len_utf8)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+')
}
