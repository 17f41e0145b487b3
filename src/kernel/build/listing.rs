//! Decides under which name and number each line is reported, and keeps its text.
//!
//! A name and a number stand for one text only, so a finding never shows a wrong line. `#line`
//! directives are followed where they allow that. Where they do not, they are switched off, and the
//! file's own numbers count.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::text;
use crate::kernel::sources::{self, Sources, Text};

static MAYBE_DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"#[ \t]*(line|[0-9]|/\*)").unwrap());
static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*#\s*([a-z]+|[0-9])").unwrap());
/// A directive that needs neither macros nor escapes to be understood.
static PLAIN_DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*#\s*(?:line\s)?\s*([0-9]{1,9})\s*(?:"((?:[^"\\]|\\\\)+)"[\s0-9]*)?$"#)
        .unwrap()
});

/// The texts of a build so far.
#[derive(Clone, Default)]
pub struct Listing {
    /// The name of the file at each path that the debug information may give.
    names: HashMap<PathBuf, PathBuf>,
    texts: HashMap<PathBuf, Arc<Text>>,
}

/// A file, or what a directive calls one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Title {
    pub path: PathBuf,
    pub name: PathBuf,
}

/// What a line is to the preprocessor.
#[derive(PartialEq)]
enum Role {
    /// A finding may point at it.
    Code,
    /// Blank, a comment or some other directive.
    Other,
    /// `#line`, with the number and the name that it gives the next line.
    Renumbering(u32, Option<String>),
    /// `#line` under a condition, or in a form that only the preprocessor understands.
    Unclear,
}

impl Listing {
    /// Takes in a file. Returns what clang must get in its place, if it cannot have it as it is.
    /// The names in its directives start from `folder`.
    pub fn add(&mut self, title: &Title, bytes: &[u8], folder: &Path) -> Option<Vec<u8>> {
        let text = text::shown(bytes);
        let roles = if MAYBE_DIRECTIVE.is_match(&text) {
            roles(&text)
        } else {
            Vec::new()
        };
        let mut changed = None;
        if roles.iter().any(Role::is_line_directive) {
            if renumbered(title, &text, &roles, folder).is_some_and(|files| self.claim(files)) {
                return None;
            }
            changed = Some(without_directives(bytes, &roles));
        }

        let text = Arc::new(Text::new(text));
        if self.claim(vec![(title.clone(), text.clone())]) {
            return changed;
        }
        // Another unit had another text under this name.
        let other = (2..).find_map(|count| {
            let name = format!("{} ({count})", title.name.display());
            let other = Title::relative_to(folder, &name);
            self.claim(vec![(other, text.clone())]).then_some(name)
        })?;
        let rest = changed.as_deref().unwrap_or(bytes);
        Some([first_line_of(Path::new(&other)).as_bytes(), rest].concat())
    }

    pub fn sources(&self, main: &Path) -> Sources {
        Sources::of_texts(main, self.names.clone(), self.texts.clone())
    }

    /// Takes all of the files, unless a path or a name already stands for something else.
    fn claim(&mut self, files: Vec<(Title, Arc<Text>)>) -> bool {
        let is_free = |(title, text): &(Title, Arc<Text>)| {
            let name = self.names.get(&title.path).unwrap_or(&title.name);
            self.texts.get(name).is_none_or(|known| known == text)
        };
        if !files.iter().all(is_free) {
            return false;
        }
        for (title, text) in files {
            let name = self.names.entry(title.path).or_insert(title.name);
            self.texts.insert(name.clone(), text);
        }
        true
    }
}

impl Title {
    pub fn relative_to(folder: &Path, name: impl AsRef<Path>) -> Title {
        Title {
            path: sources::without_dots(&folder.join(&name)),
            name: name.as_ref().to_owned(),
        }
    }
}

impl Role {
    fn is_line_directive(&self) -> bool {
        matches!(self, Role::Renumbering(..) | Role::Unclear)
    }
}

/// The directive that makes the next line the first of a file with this name.
pub fn first_line_of(name: &Path) -> String {
    let mut directive = String::from("#line 1 \"");
    for c in name.to_string_lossy().chars() {
        match c {
            '"' | '\\' | '?' | '\0'..' ' => directive += &format!("\\{:03o}", c as u32),
            _ => directive.push(c),
        }
    }
    directive + "\"\n"
}

/// The files that the directives make of a text. `None` if one is unclear, or if two lines of code
/// get one number.
fn renumbered(
    title: &Title,
    text: &str,
    roles: &[Role],
    folder: &Path,
) -> Option<Vec<(Title, Arc<Text>)>> {
    type Lines<'t> = BTreeMap<u32, (&'t str, &'t Role)>;
    let mut files: HashMap<PathBuf, (Title, Lines)> = HashMap::new();
    let mut current = title.clone();
    let mut number = 1;
    for (line, role) in text.split('\n').zip(roles) {
        match role {
            Role::Unclear => return None,
            Role::Renumbering(next, name) => {
                number = *next;
                if let Some(name) = name {
                    current = Title::relative_to(folder, name);
                }
                continue;
            }
            Role::Code | Role::Other => {}
        }
        let file = files.entry(current.path.clone());
        let (_, lines) = file.or_insert_with(|| (current.clone(), Lines::new()));
        match lines.get(&number) {
            Some((other, Role::Code)) if *role == Role::Code && *other != line => return None,
            Some((_, Role::Code)) => {}
            _ => drop(lines.insert(number, (line, role))),
        }
        number += 1;
    }
    let files = files.into_values().map(|(title, lines)| {
        let lines = lines.into_iter().map(|(number, (line, _))| (number, line));
        (title, Arc::new(Text::of_numbered_lines(lines)))
    });
    Some(files.collect())
}

/// Each `#line` becomes a pragma, which clang passes over with whatever continues it.
fn without_directives(bytes: &[u8], roles: &[Role]) -> Vec<u8> {
    let mut changed = Vec::with_capacity(bytes.len());
    for (line, role) in bytes.split_inclusive(|byte| *byte == b'\n').zip(roles) {
        match memchr::memchr(b'#', line).filter(|_| role.is_line_directive()) {
            Some(hash) => {
                changed.extend([&line[..=hash], b"pragma no ", &line[hash + 1..]].concat())
            }
            None => changed.extend(line),
        }
    }
    changed
}

/// One for each line.
fn roles(text: &str) -> Vec<Role> {
    let mut roles = Vec::new();
    let mut comments = Comments::default();
    let mut open_conditions = 0usize;
    // Whether the line before ended in a backslash, and if so, whether it was part of a directive.
    let mut continued: Option<bool> = None;
    for line in text.split('\n') {
        let code = comments.remove_from(line);
        let goes_on = line.trim_end().ends_with('\\');
        let directive = DIRECTIVE.captures(&code).filter(|_| continued.is_none());
        let is_directive = directive.is_some() || continued == Some(true);
        let word = directive.as_ref().map_or("", |found| &found[1]);
        if word.starts_with("if") {
            open_conditions += 1;
        } else if word == "endif" {
            open_conditions = open_conditions.saturating_sub(1);
        }
        roles.push(if word == "line" || word.parse::<u8>().is_ok() {
            let is_certain = open_conditions == 0 && !goes_on && !comments.is_in_block;
            let role = renumbering(&code).filter(|_| is_certain);
            role.unwrap_or(Role::Unclear)
        } else if is_directive || code.trim().is_empty() {
            Role::Other
        } else {
            Role::Code
        });
        continued = goes_on.then_some(is_directive);
    }
    roles
}

fn renumbering(directive: &str) -> Option<Role> {
    let parts = PLAIN_DIRECTIVE.captures(directive)?;
    let name = parts.get(2).map(|name| name.as_str().replace(r"\\", r"\"));
    Some(Role::Renumbering(parts[1].parse().ok()?, name))
}

/// Follows comments from line to line.
#[derive(Default)]
struct Comments {
    is_in_block: bool,
}

impl Comments {
    fn remove_from(&mut self, line: &str) -> String {
        let mut code = String::new();
        let mut quote = None;
        let mut rest = line.chars().peekable();
        while let Some(next) = rest.next() {
            if self.is_in_block {
                self.is_in_block = !(next == '*' && rest.next_if_eq(&'/').is_some());
                continue;
            }
            match (next, quote) {
                ('/', None) if rest.peek() == Some(&'/') => break,
                ('/', None) if rest.next_if_eq(&'*').is_some() => {
                    self.is_in_block = true;
                    code.push(' ');
                    continue;
                }
                ('"' | '\'', None) => quote = Some(next),
                (_, Some(mark)) if next == mark => quote = None,
                _ => {}
            }
            code.push(next);
            if next == '\\' {
                code.extend(rest.next());
            }
        }
        code
    }
}
