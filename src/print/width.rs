//! How wide prose may be.

use crate::text::escape::{prose, terminal};
use crate::text::wrapped;

/// The room for a result.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Width {
    /// A file or a pipe.
    #[default]
    Unknown,
    Columns(usize),
}

/// For a file or a pipe.
const USUAL_COLUMNS: usize = 100;
/// With less beside a margin, most lines would hold one word.
const FEWEST_COLUMNS: usize = 20;

impl Width {
    /// A paragraph's lines, escaped, for the room that is left beside a margin.
    pub fn paragraph(self, text: &str, margin: usize) -> Vec<String> {
        self.own_paragraph(&prose(&terminal(text)), margin)
    }

    /// The same for one whose first words are clscope's own.
    pub fn own_paragraph(self, text: &str, margin: usize) -> Vec<String> {
        let columns = match self {
            Width::Unknown => USUAL_COLUMNS,
            Width::Columns(columns) => columns,
        };
        let room = columns.saturating_sub(margin).max(FEWEST_COLUMNS);
        let mut lines = wrapped(&terminal(text), room);
        // Wrapping may bring any word to the start of a line, where it could pass for a command.
        for line in lines.iter_mut().skip(1) {
            *line = prose(line).into_owned();
        }
        lines
    }

    /// The same for a headline or an item. In a file or a pipe it stays one line, for `grep`.
    pub fn line(self, text: &str, margin: usize) -> Vec<String> {
        match self {
            Width::Unknown => vec![prose(&terminal(text)).into_owned()],
            Width::Columns(_) => self.paragraph(text, margin),
        }
    }
}
