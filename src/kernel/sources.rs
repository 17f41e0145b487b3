//! The text of the file being checked, and of the headers in which something was found.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::ir::debug::Location;

const MAX_MEBIBYTES: u64 = 16;
const MAX_BYTES: u64 = MAX_MEBIBYTES << 20;

/// A source file, decoded, with `\n` for every line ending.
pub struct SourceFile {
    pub text: String,
    /// Clang does not read UTF-16.
    pub was_utf16: bool,
}

/// Source texts, under the names that the user knows them by.
#[derive(Clone)]
pub struct Sources {
    /// The file being checked, as the user spelt it.
    main: PathBuf,
    /// The names of the files whose texts were kept from their compilation, by clang's paths.
    kept: HashMap<PathBuf, PathBuf>,
    texts: HashMap<PathBuf, Arc<Text>>,
    /// For each file and word that was looked for, whether it is there.
    searches: HashMap<(PathBuf, String), bool>,
}

/// A file's text, made ready for the questions that each of many findings asks.
#[derive(Default, PartialEq)]
pub(super) struct Text {
    whole: String,
    lines: Vec<Range<usize>>,
    /// The number of each line, rising, if they do not simply count from 1.
    numbers: Option<Vec<u32>>,
}

/// Fails if the file cannot be read, or is too large for a source.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{}: larger than the {MAX_MEBIBYTES} MiB that a source file may be",
        path.display()
    );
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<SourceFile> {
    let bytes = read_bytes(path)?;
    // A byte order mark overrides the encoding that is asked for.
    let (text, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(SourceFile {
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        was_utf16: encoding != encoding_rs::UTF_8,
    })
}

/// The path with `.` and `..` worked out, whether or not it exists.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.has_root() => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    plain
}

/// A file is named relative to the current folder, if it lies below that.
pub fn shown_name(absolute: &Path) -> PathBuf {
    let current = std::env::current_dir().unwrap_or_default();
    let relative = absolute.strip_prefix(current).unwrap_or(absolute);
    relative.to_owned()
}

impl Text {
    pub fn new(whole: String) -> Text {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in whole.split_inclusive('\n') {
            lines.push(start..start + line.trim_end_matches(['\r', '\n']).len());
            start += line.len();
        }
        Text {
            whole,
            lines,
            numbers: None,
        }
    }

    /// The numbers must rise.
    pub fn of_numbered_lines<'l>(lines: impl Iterator<Item = (u32, &'l str)>) -> Text {
        let mut whole = String::new();
        let mut numbers = Vec::new();
        for (number, line) in lines {
            whole.extend([line, "\n"]);
            numbers.push(number);
        }
        Text {
            numbers: Some(numbers),
            ..Text::new(whole)
        }
    }

    fn line(&self, number: u32) -> Option<&str> {
        let index = match &self.numbers {
            Some(numbers) => numbers.binary_search(&number).ok()?,
            None => number.checked_sub(1)? as usize,
        };
        Some(&self.whole[self.lines.get(index)?.clone()])
    }
}

impl Sources {
    pub(super) fn new(main: &Path, text: &str) -> Sources {
        let text = Arc::new(Text::new(text.to_owned()));
        let texts = HashMap::from([(main.to_owned(), text)]);
        Sources::of_texts(main, HashMap::new(), texts)
    }

    /// `kept` gives the name under which `texts` has the file at a path.
    pub(super) fn of_texts(
        main: &Path,
        kept: HashMap<PathBuf, PathBuf>,
        texts: HashMap<PathBuf, Arc<Text>>,
    ) -> Sources {
        Sources {
            main: main.to_owned(),
            kept,
            texts,
            searches: HashMap::new(),
        }
    }

    /// A line, counted from 1, of a file under the name that `load` gave.
    pub fn line(&self, name: &Path, number: u32) -> Option<&str> {
        self.texts.get(name)?.line(number)
    }

    /// Whether a file under the name that `load` gave has this word anywhere.
    pub(super) fn mentions(&mut self, name: &Path, word: &str) -> bool {
        let Some(text) = self.texts.get(name) else {
            return false;
        };
        let search = self.searches.entry((name.to_owned(), word.to_owned()));
        *search.or_insert_with(|| text.whole.contains(word))
    }

    /// Reads a file that clang named, unless that was done before, and returns the user's name for
    /// it.
    pub(super) fn load(&mut self, file: &Path) -> PathBuf {
        let name = self.name_of(file);
        if !self.texts.contains_key(&name) {
            // `#line` can name anything, and opening a pipe or a device may wait for ever.
            let file = name.is_file().then(|| read(&name).ok()).flatten();
            let text = file.map(|file| Text::new(file.text)).unwrap_or_default();
            self.texts.insert(name.clone(), Arc::new(text));
        }
        name
    }

    fn name_of(&self, file: &Path) -> PathBuf {
        if let Some(name) = self.kept.get(&without_dots(file)) {
            return name.clone();
        }
        if file.is_relative() && self.texts.contains_key(file) {
            return file.to_owned();
        }
        // This fails for the empty name of a finding that has no place.
        let Ok(absolute) = std::path::absolute(file) else {
            return self.main.clone();
        };
        if std::path::absolute(&self.main).is_ok_and(|main| main == absolute) {
            return self.main.clone();
        }
        shown_name(&absolute)
    }

    /// Whether `// clscope: allow(ID)` ends the line, or stands alone on the one before.
    pub(super) fn allows(&self, id: &str, location: &Location) -> bool {
        let line = |number| self.line(&location.file, number);
        let own = line(location.line).unwrap_or_default();
        let before = line(location.line.saturating_sub(1)).unwrap_or_default();
        let is_comment = before.trim_start().starts_with(['/', '*']);
        line_allows(own, id) || (is_comment && line_allows(before, id))
    }
}

fn line_allows(line: &str, id: &str) -> bool {
    let Some((_, rest)) = line.split_once("clscope: allow(") else {
        return false;
    };
    let list = rest.split_once(')').map_or(rest, |(list, _)| list);
    list.split(',').any(|allowed| allowed.trim() == id)
}
