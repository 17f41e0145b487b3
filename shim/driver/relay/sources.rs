//! Makes the real compiler read a source as a reported device's would: with its macros, and without
//! the types that it lacks.

use std::collections::BTreeSet;

use super::devices::Device;
use crate::imitation::{Ability, NEEDS};

/// A header of `clCompileProgram` has the preamble too, where it must do nothing more.
const GUARD: &str = "CLSCOPE_REPLAY";
/// A compiler skips it only at the very beginning.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// No macro can keep a source from enabling `half`, so that pragma gets a name that is unknown.
pub const HALVES: &str = "cl_khr_fp16";
pub const ABSENT_HALVES: &str = "absent_cl_khr_fp16";

/// What a compiler's log is to call the program's own lines. Under this name, they have their own
/// numbers.
pub const SOURCE_NAME: &str = "<source>";

/// All the lines that go before a source.
pub fn preamble(device: &Device) -> String {
    let lines = device.limits.preamble.iter();
    let lines = String::from_iter(lines.flat_map(|line| [line, "\n"]));
    format!("#ifndef {GUARD}\n#define {GUARD}\n{lines}#endif\n#line 1 \"{SOURCE_NAME}\"\n")
}

/// The source that the real compiler gets.
pub fn with_preamble(source: &[u8], device: &Device) -> Vec<u8> {
    let tested = macros_tested(source);
    let mut whole = Vec::new();
    for line in preamble(device).lines() {
        // A source that asks whether such a word is a macro means to define it for itself.
        let renamed = line
            .strip_prefix("#define ")
            .filter(|_| line.contains(NEEDS));
        let word = renamed.and_then(|rest| rest.split(' ').next());
        if word.is_none_or(|word| !tested.contains(word.as_bytes())) {
            whole.extend(line.bytes());
        }
        whole.push(b'\n');
    }
    let source = source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source);
    for line in source.split_inclusive(|byte| *byte == b'\n') {
        match std::str::from_utf8(line) {
            Ok(line) if device.lacks(Ability::Halves) && is_extension_pragma(line) => {
                whole.extend(line.replacen(HALVES, ABSENT_HALVES, 1).bytes());
            }
            _ => whole.extend(line),
        }
    }
    whole
}

/// The names after `ifdef`, `ifndef` and `defined`, in the lines that are directives.
fn macros_tested(source: &[u8]) -> BTreeSet<&[u8]> {
    let lines = source.split(|byte| *byte == b'\n');
    let directives = lines.filter(|line| line.trim_ascii_start().starts_with(b"#"));
    let is_between_words = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
    let words = directives.flat_map(move |line| line.split(is_between_words));
    let words = words.filter(|word| !word.is_empty());
    let is_test = |word: &[u8]| matches!(word, b"ifdef" | b"ifndef" | b"defined");
    let tests = words
        .clone()
        .zip(words.skip(1))
        .filter(|(word, _)| is_test(word));
    tests.map(|(_, name)| name).collect()
}

fn is_extension_pragma(line: &str) -> bool {
    let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
    (directive.split_whitespace().take(3)).eq(["pragma", "OPENCL", "EXTENSION"])
}
