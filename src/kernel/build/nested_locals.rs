//! Moves `local` variables out of a kernel's inner blocks, where NVIDIA's compiler allows them and
//! clang does not.
//!
//! A declaration goes just before the outermost statement that holds it, and every token keeps its
//! line and column. One stays where it is if a name might then mean something else.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

const ERROR: &str = "error: variables in the local address space can only be declared in the \
                     outermost scope";

/// Comments, literals and pragmas, in which a brace or a semicolon means nothing.
static NO_CODE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r#"//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#\s*pragma.*"#;
    Regex::new(&format!("(?-u){forms}")).unwrap()
});
/// Words, stars and sizes, with no call and no initialiser.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^(?:[\w\s,*]|\[[^\]#]*\]|__attribute__\s*\(\([^;#]*\)\))+;$").unwrap()
});
/// A directive, a type, or a constant that is given by a number.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)#|\b(?:typedef|enum|struct|union)\b|\bconst\b[^;=]*=[\s(]*[0-9]").unwrap()
});
/// What may go on with the statement before it.
static CONTINUATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^\s*(?:else|while)\b").unwrap());
/// Any directives, each to the end of its last line.
static DIRECTIVES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^(?:\s*#(?:.*\\\n)*.*\n)*").unwrap());
static LINE_DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)#\s*(?:line\b|[0-9])").unwrap());
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w+").unwrap());

/// A declaration, and the offset to which it goes.
#[derive(PartialEq)]
struct Move {
    declaration: Range<usize>,
    to: usize,
}

/// The text without the faults of this kind that `errors` find in it. `None` if none can be mended.
pub fn hoisted(text: &[u8], name: &Path, errors: &str) -> Option<Vec<u8>> {
    // With its own `#line`, clang's numbers do not lead to a place in the text.
    if !errors.contains(ERROR) || LINE_DIRECTIVE.is_match(text) {
        return None;
    }
    let code = NO_CODE.replace_all(text, |found: &Captures| blanks(&found[0]));
    let variables = errors.lines().filter_map(|it| offset_of(it, name, text));
    let moves = variables.map(|variable| Move::of(variable, &code));
    let mut moves: Vec<Move> = moves.collect::<Option<_>>()?;
    moves.sort_by_key(|it| (it.to, it.declaration.start));
    moves.dedup();

    let mut changed = text.to_vec();
    for Move { declaration, .. } in &moves {
        changed[declaration.clone()].copy_from_slice(&blanks(&text[declaration.clone()]));
    }
    for Move { declaration, to } in moves.iter().rev() {
        let (there, back) = (jump(text, declaration.start), jump(text, *to));
        let inserted = [
            there.as_bytes(),
            &code[declaration.clone()],
            back.as_bytes(),
        ];
        changed.splice(to..to, inserted.concat());
    }
    (!moves.is_empty()).then_some(changed)
}

impl Move {
    /// For the variable whose name is at this offset.
    fn of(variable: usize, code: &[u8]) -> Option<Move> {
        let start = code[..variable]
            .iter()
            .rposition(|it| b";{}".contains(it))?
            + 1;
        let end = variable + memchr::memchr(b';', &code[variable..])? + 1;
        let to = start_of_outermost_statement(code, start)?;

        // The code that it crosses may use its name for something else, or define its type or size.
        let crossed = &code[to..start];
        let name = WORD.find_at(code, variable)?.as_bytes();
        let is_safe = DECLARATION.is_match(&code[start..end])
            && !DEFINITION.is_match(crossed)
            && !WORD.find_iter(crossed).any(|word| word.as_bytes() == name);
        let declaration = start..end;
        is_safe.then_some(Move { declaration, to })
    }
}

/// The last place before `limit` at which a statement of a function's own block may begin.
fn start_of_outermost_statement(code: &[u8], limit: usize) -> Option<usize> {
    let mut start = None;
    let (mut braces, mut parentheses) = (0i64, 0i64);
    for (offset, byte) in code[..limit].iter().enumerate() {
        match byte {
            b'{' => braces += 1,
            b'}' => braces -= 1,
            b'(' => parentheses += 1,
            b')' => parentheses -= 1,
            _ => {}
        }
        let ends_statement = b";{}".contains(byte) && (braces, parentheses) == (1, 0);
        if ends_statement && !CONTINUATION.is_match(&code[offset + 1..]) {
            start = Some(offset + 1);
        }
    }
    let start = start?;
    Some(start + DIRECTIVES.find(&code[start..limit])?.end())
}

/// Where one of clang's lines finds such a variable in the text of this name.
fn offset_of(error: &str, name: &Path, text: &[u8]) -> Option<usize> {
    let (place, _) = error.split_once(ERROR)?;
    let numbers = place.strip_prefix(name.to_str()?)?.trim_matches([':', ' ']);
    let (line, column) = numbers.split_once(':')?;
    let (line, column): (usize, usize) = (line.parse().ok()?, column.parse().ok()?);
    let lines = text.split_inclusive(|byte| *byte == b'\n');
    let before: usize = lines.take(line.checked_sub(1)?).map(<[u8]>::len).sum();
    let offset = before.checked_add(column.checked_sub(1)?)?;
    (offset < text.len()).then_some(offset)
}

/// What makes clang go on at the line and column of this offset.
fn jump(text: &[u8], offset: usize) -> String {
    let before = &text[..offset];
    let line = memchr::memchr_iter(b'\n', before).count() + 1;
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    format!("\n#line {line}\n{}", " ".repeat(offset - line_start))
}

/// As many bytes, in as many lines.
fn blanks(text: &[u8]) -> Vec<u8> {
    let blank = |byte: &u8| if *byte == b'\n' { b'\n' } else { b' ' };
    text.iter().map(blank).collect()
}
