//! The files that a trace is written to. A bad path is refused before the program starts, but a
//! failure to write is held back until the program has ended, so that it runs undisturbed.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{cannot_write, write_atomically};

/// The log of calls. A file grows in place, so that it can be followed, and so that it holds the
/// last calls if the machine goes down.
pub enum Log {
    StandardError,
    File(PatientFile),
}

impl Log {
    /// With no path, the log goes to standard error. An earlier log is kept until `clear`, in case
    /// the program does not start.
    pub fn open(path: Option<&Path>) -> Result<Log> {
        let Some(path) = path else {
            return Ok(Log::StandardError);
        };
        Ok(Log::File(PatientFile::new(open_unchanged(path)?, path)))
    }

    pub fn clear(&mut self) {
        if let Log::File(log) = self {
            // A terminal or a pipe has no length.
            let _ = log.file.set_len(0);
        }
    }

    /// Writes the lines in one piece, so that they do not mix with the program's.
    pub fn write(&mut self, lines: impl IntoIterator<Item = String>) {
        let text = joined(lines, "\n");
        match self {
            Log::File(log) => log.write(&text),
            Log::StandardError => {
                // There is nowhere to report that this failed.
                let _ = io::stderr().write_all(text.as_bytes());
            }
        }
    }

    pub fn close(self) -> Result<()> {
        if let Log::File(log) = self {
            log.into_file()?;
        }
        Ok(())
    }
}

/// One JSON document in the Chrome trace format, which replaces its file only once it is whole.
pub struct Timeline {
    /// Open from the start, so that a pipe keeps its reader.
    _target: File,
    draft: PatientFile,
}

impl Timeline {
    const OPENING: &str = "{\"traceEvents\":[\n";
    /// Begins with an event that shows nothing, since each before it is followed by a comma.
    const CLOSING: &str = concat!(
        r#"{"name":"trace_end","ph":"M","pid":0,"tid":0,"ts":0,"args":{}}]}"#,
        "\n"
    );

    /// The draft is kept in the folder `scratch`.
    pub fn open(path: &Path, scratch: &Path) -> Result<Timeline> {
        let file = tempfile::tempfile_in(scratch).with_context(|| cannot_write(scratch))?;
        let mut draft = PatientFile::new(file, path);
        draft.write(Timeline::OPENING);
        Ok(Timeline {
            _target: open_unchanged(path)?,
            draft,
        })
    }

    /// Each event is a JSON object.
    pub fn write(&mut self, events: impl IntoIterator<Item = String>) {
        self.draft.write(&joined(events, ",\n"));
    }

    pub fn close(mut self) -> Result<()> {
        self.draft.write(Timeline::CLOSING);
        let path = self.draft.path.clone();
        let mut draft = self.draft.into_file()?;
        draft.rewind().with_context(|| cannot_write(&path))?;
        write_atomically(&path, draft)
    }
}

/// A file that keeps its first error for later.
pub struct PatientFile {
    file: File,
    /// The path that the user gave, for the error's message.
    path: PathBuf,
    error: Option<io::Error>,
}

impl PatientFile {
    fn new(file: File, path: &Path) -> PatientFile {
        PatientFile {
            file,
            path: path.to_owned(),
            error: None,
        }
    }

    fn write(&mut self, text: &str) {
        if let Err(error) = self.file.write_all(text.as_bytes()) {
            self.error.get_or_insert(error);
        }
    }

    /// Fails if any write did.
    fn into_file(self) -> Result<File> {
        match self.error {
            Some(error) => Err(error).context(cannot_write(&self.path)),
            None => Ok(self.file),
        }
    }
}

/// Opens a file for writing, and leaves what it holds.
fn open_unchanged(path: &Path) -> Result<File> {
    let opened = File::options().append(true).create(true).open(path);
    opened.with_context(|| cannot_write(path))
}

fn joined(lines: impl IntoIterator<Item = String>, terminator: &str) -> String {
    let mut text = String::new();
    for line in lines {
        text += line.trim_end();
        text += terminator;
    }
    text
}
