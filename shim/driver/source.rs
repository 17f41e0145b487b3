//! Counts a kernel's parameters from its source, with no compiler.
//!
//! Comments, literals and the insides of functions do not count. No macro is expanded and no file
//! included. A condition is decided if it is a number or asks whether a macro is defined, and is
//! otherwise taken to hold.

use std::collections::HashSet;

/// A word, a literal, or one other character.
type Token<'a> = &'a [u8];

/// `None` if the source declares no function of this name. `options` are those of its build.
pub fn count_parameters(source: &[u8], options: &[u8], name: &[u8]) -> Option<usize> {
    let code = code_of(source, options);
    let mut depth = 0usize;
    let mut is_marked_kernel = false;
    // Programs that also compile for CUDA hide the word `kernel` in a macro.
    let mut unmarked = None;
    for (index, token) in code.iter().enumerate() {
        match *token {
            b"{" | b"(" => depth += 1,
            b")" => depth = depth.saturating_sub(1),
            b"}" | b";" => {
                depth = depth.saturating_sub(usize::from(*token == b"}"));
                is_marked_kernel = false;
            }
            b"kernel" | b"__kernel" => is_marked_kernel = true,
            word if word == name && depth == 0 => match items_in_list(&code[index + 1..]) {
                Some(count) if is_marked_kernel => return Some(count),
                count => unmarked = unmarked.or(count),
            },
            _ => {}
        }
    }
    unmarked
}

/// `None` unless the tokens begin with a whole list in parentheses.
fn items_in_list(tokens: &[Token]) -> Option<usize> {
    let inside = match tokens {
        [b"(", b")", ..] | [b"(", b"void", b")", ..] => return Some(0),
        [b"(", inside @ ..] => inside,
        _ => return None,
    };
    let mut depth = 0;
    let mut items = 1;
    for token in inside {
        match *token {
            b")" if depth == 0 => return Some(items),
            b"," if depth == 0 => items += 1,
            b"(" => depth += 1,
            b")" => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The tokens that are neither directives nor left out by them.
fn code_of<'a>(source: &'a [u8], options: &'a [u8]) -> Vec<Token<'a>> {
    let mut preprocessor = Preprocessor::default();
    let options = tokens(options);
    for start in 0..options.len() {
        let name = match options[start..] {
            [b"-", b"D", name, ..] => Some(name),
            [b"-", joined, ..] => joined.strip_prefix(b"D"),
            _ => None,
        };
        preprocessor.defined.extend(name);
    }
    let mut code = Vec::new();
    for line in tokens(source).split(|token| *token == b"\n") {
        match line {
            [b"#", directive @ ..] => preprocessor.obey(directive),
            _ if preprocessor.is_reading() => code.extend(line),
            _ => {}
        }
    }
    code
}

#[derive(Default)]
struct Preprocessor<'a> {
    defined: HashSet<Token<'a>>,
    /// The `#if`s that are open, the innermost last.
    branches: Vec<Branch>,
}

/// Where an `#if` stands among its branches.
#[derive(PartialEq)]
enum Branch {
    NoneTakenYet,
    Taken,
    /// An earlier one was taken, or the whole `#if` is left out.
    PassedOver,
}

impl<'a> Preprocessor<'a> {
    fn is_reading(&self) -> bool {
        self.branches
            .last()
            .is_none_or(|branch| *branch == Branch::Taken)
    }

    fn obey(&mut self, directive: &[Token<'a>]) {
        match *directive {
            [b"define", name, ..] if self.is_reading() => {
                self.defined.insert(name);
            }
            [b"undef", name] if self.is_reading() => {
                self.defined.remove(name);
            }
            [b"ifdef", name] => self.open(self.is_defined(name)),
            [b"ifndef", name] => self.open(!self.is_defined(name)),
            [b"if", ref condition @ ..] => self.open(self.holds(condition)),
            [b"elif", ref condition @ ..] => self.go_to_next(self.holds(condition)),
            [b"else"] => self.go_to_next(true),
            [b"endif", ..] => {
                self.branches.pop();
            }
            _ => {}
        }
    }

    fn open(&mut self, holds: bool) {
        if self.is_reading() {
            self.branches.push(Branch::NoneTakenYet);
            self.go_to_next(holds);
        } else {
            self.branches.push(Branch::PassedOver);
        }
    }

    fn go_to_next(&mut self, holds: bool) {
        match self.branches.last_mut() {
            Some(branch @ Branch::NoneTakenYet) if holds => *branch = Branch::Taken,
            Some(branch @ Branch::Taken) => *branch = Branch::PassedOver,
            _ => {}
        }
    }

    fn holds(&self, condition: &[Token]) -> bool {
        match *condition {
            [b"0"] => false,
            [b"defined", name] | [b"defined", b"(", name, b")"] => self.is_defined(name),
            [b"!", b"defined", name] | [b"!", b"defined", b"(", name, b")"] => {
                !self.is_defined(name)
            }
            _ => true,
        }
    }

    /// The compiler's own macros are taken to be those of a device with every extension.
    fn is_defined(&self, name: Token) -> bool {
        let built_in: [&[u8]; 4] = [b"__OPENCL_", b"__opencl_c_", b"cl_", b"CL_VERSION_"];
        self.defined.contains(name) || built_in.iter().any(|start| name.starts_with(start))
    }
}

/// Leaves out comments and spaces. The end of a line is a token, unless a backslash continues it.
fn tokens(mut rest: &[u8]) -> Vec<Token<'_>> {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let mut tokens = Vec::new();
    while !rest.is_empty() {
        let (length, is_token) = match rest {
            [b'/', b'/', ..] => (length_before(rest, b"\n"), false),
            [b'/', b'*', inside @ ..] => (length_before(inside, b"*/") + "/**/".len(), false),
            [b'\\', b'\n', ..] => (2, false),
            [b'\\', b'\r', b'\n', ..] => (3, false),
            [b' ' | b'\t' | b'\r' | b'\0', ..] => (1, false),
            [b'"' | b'\'', ..] => (length_of_literal(rest), true),
            _ => (rest.iter().take_while(is_in_word).count().max(1), true),
        };
        let (taken, after) = rest.split_at(length.min(rest.len()));
        if is_token {
            tokens.push(taken);
        }
        rest = after;
    }
    tokens
}

fn length_before(text: &[u8], end: &[u8]) -> usize {
    let position = text.windows(end.len()).position(|window| window == end);
    position.unwrap_or(text.len())
}

/// The text begins with the opening quote. A literal that is not closed ends with its line.
fn length_of_literal(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.get(length) {
        match byte {
            b'\n' => break,
            b'\\' => length += 2,
            _ if byte == text[0] => return length + 1,
            _ => length += 1,
        }
    }
    length
}
