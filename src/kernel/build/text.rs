//! Source texts. They stay bytes, since a driver takes any encoding that leaves ASCII alone.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;

use crate::kernel::sources;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// One text, with `\n` for every line ending, and with no NUL and no byte order mark.
pub fn join(strings: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut joined = Vec::new();
    let mut previous = 0;
    for string in strings {
        let string = string.as_ref();
        let string = string.strip_prefix(BYTE_ORDER_MARK).unwrap_or(string);
        for &byte in without_leftovers(string) {
            match byte {
                b'\n' if previous == b'\r' => {}
                b'\r' => joined.push(b'\n'),
                0 => joined.push(b' '),
                _ => joined.push(byte),
            }
            previous = byte;
        }
    }
    joined
}

/// A length often counts the closing NUL, or a whole buffer with whatever lay in it. What follows
/// a NUL is kept only if it is text.
fn without_leftovers(string: &[u8]) -> &[u8] {
    let Some(first_nul) = memchr::memchr(0, string) else {
        return string;
    };
    let is_text = |c: char| c == '\0' || c.is_whitespace() || !c.is_control();
    match std::str::from_utf8(&string[first_nul..]) {
        Ok(rest) if rest.chars().all(is_text) => {
            &string[..first_nul + rest.trim_end_matches('\0').len()]
        }
        _ => &string[..first_nul],
    }
}

/// Fails if the file cannot be read, or is too large for a source.
pub fn of_file(path: &Path) -> Result<Vec<u8>> {
    let bytes = sources::read_bytes(path)?;
    Ok(match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
            join(&[encoding.decode(&bytes).0.as_bytes()])
        }
        _ => join(&[bytes]),
    })
}

/// With `?` for each byte that is not UTF-8, so that clang's columns still fit.
pub fn shown(text: &[u8]) -> String {
    let mut shown = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        shown.push_str(chunk.valid());
        shown.extend(chunk.invalid().iter().map(|_| '?'));
    }
    shown
}

pub fn mentions(text: &[u8], word: &str) -> bool {
    memmem::find(text, word.as_bytes()).is_some()
}

/// The folder with no link in its path, so that `..` leads where it seems to. On Windows it always
/// does, and clang does not understand a resolved path.
pub fn real_folder(folder: &Path) -> PathBuf {
    match folder.canonicalize() {
        Ok(real) if !cfg!(windows) => real,
        _ => sources::without_dots(folder),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_joined_without_marks_nuls_and_carriage_returns() {
        let strings: [&[u8]; 5] = [
            b"\xef\xbb\xbfa\r",
            b"\nb\rc\0\0",
            b"\xef\xbb\xbfd\0e\0",
            b"f\xe9\0\x01\xff left over",
            b"",
        ];
        assert_eq!(join(&strings), b"a\nb\ncd ef\xe9");
    }

    #[test]
    fn a_byte_that_is_not_utf8_stays_one_byte() {
        assert_eq!(shown(b"/* caf\xe9 \xc3\xa9 */"), "/* caf? \u{e9} */");
    }
}
