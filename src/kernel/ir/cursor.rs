//! The words of one line of LLVM IR.

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a str);

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+')
}

impl<'a> Cursor<'a> {
    /// A word, a name with its sigil, a string, or one mark. Empty at the end.
    pub fn next(&mut self) -> &'a str {
        let text = self.0.trim_ascii_start();
        let bytes = text.as_bytes();
        let sigil = usize::from(matches!(
            bytes,
            [b'%' | b'@' | b'!' | b'#', ..] | [b'c', b'"', ..]
        ));
        let length = match bytes.get(sigil) {
            Some(b'"') => text[sigil + 1..]
                .find('"')
                .map_or(text.len(), |end| sigil + end + 2),
            _ => {
                sigil
                    + bytes[sigil..]
                        .iter()
                        .take_while(|byte| is_word(**byte))
                        .count()
            }
        };
        let (token, rest) = text.split_at(if length == 0 {
            text.chars().next().map_or(0, char::len_utf8)
        } else {
            length
        });
        self.0 = rest;
        token
    }

    pub fn peek(mut self) -> &'a str {
        self.next()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        let is_there = ahead.next() == token;
        if is_there {
            *self = ahead;
        }
        is_there
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    pub fn number(&mut self) -> Option<u64> {
        self.next().parse().ok()
    }

    /// Skips to the end of a bracket that is already open.
    pub fn close(&mut self) -> Option<()> {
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

    /// The number after the last `mark` in the rest of the line.
    pub fn number_after(self, mark: &str) -> Option<u64> {
        Cursor(self.0.rsplit_once(mark)?.1).number()
    }
}
