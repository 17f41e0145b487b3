//! Where a trace is written. A failure to write waits until the program has ended.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Line, formats};
use crate::files::{cannot_write, write_atomically};

/// Grows in place, so that it can be followed, and holds the last calls if the machine goes down.
pub struct Log {
    /// Absent for standard error.
    file: Option<(File, PathBuf)>,
    error: Option<io::Error>,
}

impl Log {
    /// An earlier log is kept until `begin`, in case the program does not start.
    pub fn open(path: Option<&Path>) -> Result<Log> {
        let open = |path: &Path| {
            let file = File::options().append(true).create(true).open(path);
            file.map(|file| (file, path.to_owned()))
                .with_context(|| cannot_write(path))
        };
        Ok(Log {
            file: path.map(open).transpose()?,
            error: None,
        })
    }

    pub fn begin(&mut self) {
        // A terminal or a pipe has no length.
        let _ = self.file.as_ref().map(|(file, _)| file.set_len(0));
    }

    /// In one piece, so that the lines do not mix with the program's.
    pub fn write(&mut self, lines: impl IntoIterator<Item = String>) {
        let mut text = String::new();
        lines
            .into_iter()
            .for_each(|line| text.extend([line.trim_end(), "\n"]));
        match &mut self.file {
            Some((file, _)) => {
                self.error = self.error.take().or(file.write_all(text.as_bytes()).err())
            }
            None => drop(io::stderr().write_all(text.as_bytes())),
        }
    }

    pub fn close(self) -> Result<()> {
        match self.error.zip(self.file) {
            Some((error, (_, path))) => Err(error).context(cannot_write(&path)),
            None => Ok(()),
        }
    }
}

/// One JSON document, which replaces its file only once it is whole.
pub struct Timeline {
    /// Open from the start, so that a bad path is refused before the program runs, and a pipe keeps its reader.
    _target: Log,
    draft: Log,
}

impl Timeline {
    pub fn open(path: &Path, scratch: &Path) -> Result<Timeline> {
        let file = tempfile::tempfile_in(scratch).with_context(|| cannot_write(scratch))?;
        let mut draft = Log {
            file: Some((file, path.to_owned())),
            error: None,
        };
        draft.write([r#"{"traceEvents":["#.to_owned()]);
        Ok(Timeline {
            _target: Log::open(Some(path))?,
            draft,
        })
    }

    pub fn write(&mut self, lines: &[Line]) {
        self.draft.write(
            lines
                .iter()
                .map(|line| format!("{},", formats::timeline_event(line).trim_end())),
        );
    }

    pub fn close(mut self) -> Result<()> {
        self.draft.write([
            r#"{"name":"trace_end","ph":"M","pid":0,"tid":0,"ts":0,"args":{}}]}"#.to_owned(),
        ]);
        match self.draft {
            Log {
                file: Some((mut file, path)),
                error: None,
            } => {
                file.rewind().with_context(|| cannot_write(&path))?;
                write_atomically(&path, file)
            }
            failed => failed.close(),
        }
    }
}
