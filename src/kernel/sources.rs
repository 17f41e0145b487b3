//! The text of the file being checked, and of the headers in which something was found.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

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
pub struct Sources {
    /// The file being checked, as the user spelt it.
    main: PathBuf,
    texts: HashMap<PathBuf, Text>,
}

/// A file's text, made ready for the questions that each of many findings asks.
#[derive(Default)]
struct Text {
    whole: String,
    lines: Vec<Range<usize>>,
    /// For each word that was looked for, whether it is there.
    searches: HashMap<String, bool>,
}

pub fn read(path: &Path) -> Result<SourceFile> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{}: larger than the {MAX_MEBIBYTES} MiB that a source file may be",
        path.display()
    );
    // A byte order mark overrides the encoding that is asked for.
    let (text, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(SourceFile {
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        was_utf16: encoding != encoding_rs::UTF_8,
    })
}

impl Text {
    fn new(whole: String) -> Text {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in whole.split_inclusive('\n') {
            lines.push(start..start + line.trim_end_matches(['\r', '\n']).len());
            start += line.len();
        }
        Text {
            whole,
            lines,
            searches: HashMap::new(),
        }
    }
}

impl Sources {
    pub(super) fn new(main: &Path, text: &str) -> Sources {
        Sources {
            main: main.to_owned(),
            texts: HashMap::from([(main.to_owned(), Text::new(text.to_owned()))]),
        }
    }

    /// A line, counted from 1, of a file under the name that `load` gave.
    pub fn line(&self, name: &Path, number: u32) -> Option<&str> {
        let text = self.texts.get(name)?;
        let span = text.lines.get(number.checked_sub(1)? as usize)?;
        Some(&text.whole[span.clone()])
    }

    /// Whether a file under the name that `load` gave has this word anywhere.
    pub(super) fn mentions(&mut self, name: &Path, word: &str) -> bool {
        let Some(text) = self.texts.get_mut(name) else {
            return false;
        };
        let search = text.searches.entry(word.to_owned());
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
            self.texts.insert(name.clone(), text);
        }
        name
    }

    /// A header is named relative to the current folder, if it lies below that.
    fn name_of(&self, file: &Path) -> PathBuf {
        // This fails for the empty name of a finding that has no place.
        let Ok(absolute) = std::path::absolute(file) else {
            return self.main.clone();
        };
        if std::path::absolute(&self.main).is_ok_and(|main| main == absolute) {
            return self.main.clone();
        }
        let current = std::env::current_dir().unwrap_or_default();
        let relative = absolute.strip_prefix(current).unwrap_or(&absolute);
        relative.to_owned()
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
