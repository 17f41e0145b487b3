//! Numbers, flags, sizes and codes. Each function ignores what follows the value.

use regex::Captures;

use crate::opencl::{Key, errors};
use crate::report::Answers;
use crate::text::pattern;

/// The number with which the text starts: `4098`, `0x1002` or `1002h`.
pub fn number(text: &str) -> Option<u64> {
    let text = text.trim_start();
    if let Some(after_prefix) = text.strip_prefix("0x") {
        return u64::from_str_radix(leading_digits(after_prefix, 16), 16).ok();
    }
    let hex_digits = leading_digits(text, 16);
    let suffix = text[hex_digits.len()..].split(' ').next();
    if suffix == Some("h") {
        return u64::from_str_radix(hex_digits, 16).ok();
    }
    leading_digits(text, 10).parse().ok()
}

fn leading_digits(text: &str, radix: u32) -> &str {
    let end = text.find(|character: char| !character.is_digit(radix));
    &text[..end.unwrap_or(text.len())]
}

/// The number in a regular expression's named group, if that group took part in the match.
pub fn group_number(found: &Captures, group: &str) -> Option<u64> {
    number(found.name(group)?.as_str())
}

/// The flag that the first word gives. A byte order counts, as the answer to "little-endian?".
pub fn flag(text: &str) -> Option<bool> {
    let word = text
        .split(|character| !is_word_character(character))
        .next()?;
    match word.to_lowercase().as_str() {
        "yes" | "cl_true" | "true" | "little" | "1" => Some(true),
        "no" | "cl_false" | "false" | "big" | "0" => Some(false),
        _ => None,
    }
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The UUID, or the shorter LUID, with which the text starts.
pub fn uuid(text: &str) -> Option<&str> {
    let found = pattern!("^[0-9a-f]{4,8}(?:-[0-9a-f]{4})*-[0-9a-f]{12}").find(text)?;
    Some(found.as_str())
}

/// The first OpenCL code in the text, as a number or by its name.
pub fn error_code(text: &str) -> Option<i32> {
    let name_or_number = pattern!(r"CL_[A-Z_]+|-?[0-9]+");
    let mut words = name_or_number.find_iter(text).map(|word| word.as_str());
    words.find_map(|word| word.parse().ok().or_else(|| errors::code_named(word)))
}

/// A size that a tool did not print exactly.
pub struct Rounded {
    pub bytes: u64,
    /// The real size is less than this many bytes away.
    pub step: u64,
}

impl Rounded {
    /// Stores the size as the answer to the query, together with how exact it is.
    pub fn store(self, answers: &mut Answers, query: Key<u64>) {
        answers.set(query, self.bytes);
        if self.step > 1 {
            answers.rounded.insert(query.name.to_owned(), self.step);
        }
    }
}

/// Reads `5672 MiB` or `7.98GB`. All the tools that are read mean powers of 1024 by either.
pub fn size(text: &str) -> Option<Rounded> {
    let size = pattern!(r"^(?<whole>[0-9]+)(?:[.,](?<decimals>[0-9]+))? ?(?<unit>[KMGT]?)i?B");
    let found = size.captures(text)?;
    let unit: u64 = match &found["unit"] {
        "K" => 1 << 10,
        "M" => 1 << 20,
        "G" => 1 << 30,
        "T" => 1 << 40,
        _ => 1,
    };
    let decimals = found.name("decimals").map_or("", |digits| digits.as_str());
    let figure: f64 = format!("{}.{decimals}0", &found["whole"]).parse().ok()?;
    Some(Rounded {
        bytes: (figure * unit as f64) as u64,
        step: unit.div_ceil(10u64.saturating_pow(decimals.len() as u32)),
    })
}
