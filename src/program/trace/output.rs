//! The files that a trace is written to. A bad path is refused before the program starts, and the
//! files are as they were unless it does. A failure to write is held back until the program has
//! ended, so that it runs undisturbed.

use std::fs::{File, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{cannot_write, ensure_writable_folder, write_atomically};

/// A file that the user named, open for writing and not yet changed. If it had to be made and is
/// dropped unused, it is removed again.
pub struct Target {
    path: PathBuf,
    file: File,
    /// It is standard output or error, so the program writes there too and nothing may be replaced.
    is_shared: bool,
    is_new_and_unused: bool,
}

impl Target {
    pub fn open(path: &Path) -> Result<Target> {
        let existing = path.metadata().ok();
        let stream = existing.as_ref().and_then(standard_stream_into);
        let is_shared = stream.is_some();
        let open = || File::options().append(true).create(true).open(path);
        Ok(Target {
            path: path.to_owned(),
            file: stream
                .map_or_else(open, Ok)
                .with_context(|| cannot_write(path))?,
            is_shared,
            is_new_and_unused: existing.is_none(),
        })
    }

    /// Whether the path leads to this same plain file, by any name.
    pub fn is_file_at(&self, path: &Path) -> bool {
        match (self.file.metadata(), path.metadata()) {
            (Ok(own), Ok(other)) => own.is_file() && is_same_file(&own, &other),
            _ => false,
        }
    }

    /// Fails if `replace` could not put its draft beside the file.
    pub fn ensure_replaceable(&self) -> Result<()> {
        if self.is_shared || !self.path.is_file() {
            return Ok(());
        }
        let file = (self.path.canonicalize()).with_context(|| cannot_write(&self.path))?;
        file.parent().map_or(Ok(()), ensure_writable_folder)
    }

    /// Gives the file these contents, all at once unless the program writes there too.
    pub fn replace(&self, mut contents: impl io::Read) -> Result<()> {
        if !self.is_shared {
            return write_atomically(&self.path, contents);
        }
        io::copy(&mut contents, &mut &self.file).with_context(|| cannot_write(&self.path))?;
        Ok(())
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        // Through a link, it is the target that was made. The program may have written it since.
        if self.is_new_and_unused
            && let Ok(made) = self.path.canonicalize()
            && made.metadata().is_ok_and(|file| file.len() == 0)
        {
            let _ = std::fs::remove_file(made);
        }
    }
}

/// A copy of standard output or error, if one of them goes into this file. It shares their offset.
#[cfg(unix)]
fn standard_stream_into(file: &Metadata) -> Option<File> {
    let streams = [rustix::stdio::stdout(), rustix::stdio::stderr()];
    let copies = streams
        .into_iter()
        .filter_map(|stream| stream.try_clone_to_owned().ok());
    let goes_there = |copy: &File| copy.metadata().is_ok_and(|own| is_same_file(&own, file));
    copies.map(File::from).find(goes_there)
}

#[cfg(unix)]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
fn standard_stream_into(_: &Metadata) -> Option<File> {
    None
}

#[cfg(not(unix))]
fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    false
}

/// The log of calls. A file grows in place, so that it can be followed, and so that it holds the
/// last calls if the machine goes down.
pub enum Log {
    StandardError,
    File(Target, FirstError),
}

impl Log {
    /// Empties the file. With none, the log goes to standard error.
    pub fn begin(target: Option<Target>) -> Log {
        let Some(mut target) = target else {
            return Log::StandardError;
        };
        target.is_new_and_unused = false;
        if !target.is_shared {
            // A terminal or a pipe has no length.
            let _ = target.file.set_len(0);
        }
        Log::File(target, FirstError::default())
    }

    /// Writes the lines in one piece, so that they do not mix with the program's.
    pub fn write(&mut self, lines: impl IntoIterator<Item = String>) {
        let text = joined(lines, "\n");
        match self {
            Log::File(target, error) => error.write(&target.file, &text),
            Log::StandardError => {
                // There is nowhere to report that this failed.
                let _ = io::stderr().write_all(text.as_bytes());
            }
        }
    }

    pub fn close(self) -> Result<()> {
        match self {
            Log::File(target, error) => error
                .into_result()
                .with_context(|| format!("the log is cut short: {}", cannot_write(&target.path))),
            Log::StandardError => Ok(()),
        }
    }
}

/// One JSON document in the Chrome trace format, which replaces its file only once it is whole.
pub struct Timeline {
    /// Open from the start, so that a pipe keeps its reader.
    target: Target,
    draft: File,
    error: FirstError,
}

impl Timeline {
    /// The draft is kept in the folder `scratch`.
    pub fn open(target: Target, scratch: &Path) -> Result<Timeline> {
        Ok(Timeline {
            target,
            draft: tempfile::tempfile_in(scratch).with_context(|| cannot_write(scratch))?,
            error: FirstError::default(),
        })
    }

    /// Each event is a JSON object.
    pub fn write(&mut self, events: impl IntoIterator<Item = String>) {
        self.error.write(&self.draft, &joined(events, ",\n"));
    }

    /// `last_event` is followed by no comma.
    pub fn close(mut self, last_event: &str) -> Result<()> {
        let path = &self.target.path;
        self.error.write(&self.draft, &format!("{last_event}]}}\n"));
        let drafted = self.error.into_result().and_then(|()| self.draft.rewind());
        drafted
            .with_context(|| format!("{}, as its draft in TMPDIR failed", cannot_write(path)))?;

        let whole = io::Read::chain("{\"traceEvents\":[\n".as_bytes(), self.draft);
        self.target.replace(whole)
    }
}

/// Keeps the first error in writing a file. Nothing is written after it, so the file has no hole.
#[derive(Default)]
pub struct FirstError(Option<io::Error>);

impl FirstError {
    fn write(&mut self, mut file: &File, text: &str) {
        if self.0.is_none() {
            self.0 = file.write_all(text.as_bytes()).err();
        }
    }

    fn into_result(self) -> io::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}

fn joined(lines: impl IntoIterator<Item = String>, terminator: &str) -> String {
    let mut text = String::new();
    for line in lines {
        text += line.trim_end();
        text += terminator;
    }
    text
}
