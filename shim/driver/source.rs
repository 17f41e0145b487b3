//! Counts a kernel's parameters from its source, with no compiler.
//!
//! Comments, literals and the insides of functions do not count. No macro is expanded and no file
//! included. A condition is decided if it is a number or asks whether a macro is defined, and is
//! otherwise taken to hold. A count that any of this may have made wrong is marked as a guess.

use std::collections::HashSet;

/// A word, a literal, or one other character.
type Token<'a> = &'a [u8];

/// How many parameters a kernel has.
#[derive(Clone, Copy)]
pub struct Parameters {
    pub count: usize,
    pub is_guess: bool,
}

impl Parameters {
    /// For a kernel whose declaration is not found.
    pub const UNKNOWN: Parameters = Parameters {
        count: 0,
        is_guess: true,
    };
}

/// `options` are those of the source's build.
pub fn count_parameters(source: &[u8], options: &[u8], name: &[u8]) -> Parameters {
    let mut preprocessor = Preprocessor::default();
    let code = preprocessor.code_of(source, options);
    let Some(items) = declared_items(&code, name) else {
        return Parameters::UNKNOWN;
    };
    // A parameter has at least a type and a name, and a macro may stand for any number of them.
    let is_plain = |item: &&[Token]| {
        item.len() >= 2 && !item.iter().any(|token| preprocessor.macros.contains(token))
    };
    Parameters {
        count: items.len(),
        is_guess: preprocessor.has_guessed || !items.iter().all(is_plain),
    }
}

/// The tokens of each parameter. `None` if the code declares no function of this name.
fn declared_items<'a>(code: &'a [Token<'a>], name: &[u8]) -> Option<Vec<&'a [Token<'a>]>> {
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
                Some(items) if is_marked_kernel => return Some(items),
                items => unmarked = unmarked.or(items),
            },
            _ => {}
        }
    }
    unmarked
}

/// `None` unless the tokens begin with a whole list in parentheses.
fn items_in_list<'a>(tokens: &'a [Token<'a>]) -> Option<Vec<&'a [Token<'a>]>> {
    let inside = match tokens {
        [b"(", b")", ..] | [b"(", b"void", b")", ..] => return Some(Vec::new()),
        [b"(", inside @ ..] => inside,
        _ => return None,
    };
    let mut depth = 0;
    let mut items = Vec::new();
    let mut start = 0;
    for (index, token) in inside.iter().enumerate() {
        match *token {
            b")" if depth == 0 => {
                items.push(&inside[start..index]);
                return Some(items);
            }
            b"," if depth == 0 => {
                items.push(&inside[start..index]);
                start = index + 1;
            }
            b"(" => depth += 1,
            b")" => depth -= 1,
            _ => {}
        }
    }
    None
}

#[derive(Default)]
struct Preprocessor<'a> {
    defined: HashSet<Token<'a>>,
    /// Those that have been defined at any time.
    macros: HashSet<Token<'a>>,
    /// The `#if`s that are open, the innermost last.
    branches: Vec<Branch>,
    /// It has passed over an `#include`, or met a condition that it cannot decide.
    has_guessed: bool,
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
    /// The tokens that are neither directives nor left out by them.
    fn code_of(&mut self, source: &'a [u8], options: &'a [u8]) -> Vec<Token<'a>> {
        let options = tokens(options);
        for start in 0..options.len() {
            let name = match options[start..] {
                [b"-", b"D", name, ..] => Some(name),
                [b"-", joined, ..] => joined.strip_prefix(b"D"),
                _ => None,
            };
            self.defined.extend(name);
            self.macros.extend(name);
        }
        let mut code = Vec::new();
        for line in tokens(source).split(|token| *token == b"\n") {
            match line {
                [b"#", directive @ ..] => self.obey(directive),
                _ if self.is_reading() => code.extend(line),
                _ => {}
            }
        }
        code
    }

    fn is_reading(&self) -> bool {
        self.branches
            .last()
            .is_none_or(|branch| *branch == Branch::Taken)
    }

    fn obey(&mut self, directive: &[Token<'a>]) {
        match *directive {
            [b"define", name, ..] if self.is_reading() => {
                self.defined.insert(name);
                self.macros.insert(name);
            }
            [b"include", ..] if self.is_reading() => self.has_guessed = true,
            [b"undef", name] if self.is_reading() => {
                self.defined.remove(name);
            }
            [b"ifdef", name] => self.open(&[b"defined", name]),
            [b"ifndef", name] => self.open(&[b"!", b"defined", name]),
            [b"if", ref condition @ ..] => self.open(condition),
            [b"elif", ref condition @ ..] => self.go_to_next(condition),
            [b"else"] => self.go_to_next(&[b"1"]),
            [b"endif", ..] => {
                self.branches.pop();
            }
            _ => {}
        }
    }

    fn open(&mut self, condition: &[Token]) {
        if self.is_reading() {
            self.branches.push(Branch::NoneTakenYet);
            self.go_to_next(condition);
        } else {
            self.branches.push(Branch::PassedOver);
        }
    }

    fn go_to_next(&mut self, condition: &[Token]) {
        let next = match self.branches.pop() {
            None => return,
            Some(Branch::NoneTakenYet) if self.holds(condition) => Branch::Taken,
            Some(Branch::NoneTakenYet) => Branch::NoneTakenYet,
            Some(Branch::Taken | Branch::PassedOver) => Branch::PassedOver,
        };
        self.branches.push(next);
    }

    fn holds(&mut self, condition: &[Token]) -> bool {
        match *condition {
            [b"0"] => false,
            [b"1"] => true,
            [b"defined", name] | [b"defined", b"(", name, b")"] => self.is_defined(name),
            [b"!", b"defined", name] | [b"!", b"defined", b"(", name, b")"] => {
                !self.is_defined(name)
            }
            _ => {
                self.has_guessed = true;
                true
            }
        }
    }

    /// The compiler's own macros are taken to be those of a device with every extension.
    fn is_defined(&mut self, name: Token) -> bool {
        if self.defined.contains(name) {
            return true;
        }
        let built_in: [&[u8]; 4] = [b"__OPENCL_", b"__opencl_c_", b"cl_", b"CL_VERSION_"];
        let is_built_in = built_in.iter().any(|start| name.starts_with(start));
        self.has_guessed |= is_built_in || name.starts_with(b"__");
        is_built_in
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
