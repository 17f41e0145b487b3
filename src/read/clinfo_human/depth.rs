//! Tells the names in the NULL section from those above it, by how deep their rows stand.
//!
//! People post `clinfo | grep 'Device Name'`, which keeps those rows and drops their heading:
//!
//! ```text
//!   Device Name                                     Acme GT 100
//!     Device Name                                   Acme GT 100
//! ```
//!
//! Indentation is often lost, above all on the first line. The padding after the label tells too,
//! since all values begin in one column.

use super::Field;

/// What one level of depth adds before a label, and takes from its padding.
const LEVEL: usize = 2;
/// An outer row's label with its padding.
const OUTER_WIDTH: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Outer,
    Nested,
    Unknown,
}

/// Judges the rows of names, in their order.
#[derive(Default)]
pub struct Depths {
    /// That of the first, which is an outer row.
    first: Option<Spacing>,
}

#[derive(Clone, Copy)]
struct Spacing {
    indent: usize,
    /// The label with its padding. A name that begins with spaces adds to it.
    width: usize,
}

impl Depths {
    pub fn of(&mut self, name: &Field) -> Depth {
        if !is_padded(name) {
            return Depth::Unknown;
        }
        let padding = name.rest.len() - name.rest.trim_start_matches(' ').len();
        let row = Spacing {
            indent: name.margin.len() - name.margin.trim_end_matches(' ').len(),
            width: name.label_text.len() + padding,
        };
        let first = *self.first.get_or_insert(row);
        let is_narrower = row.width == OUTER_WIDTH - LEVEL && first.width >= OUTER_WIDTH;
        let is_further_in = row.indent == first.indent.max(LEVEL) + LEVEL;
        if row.width == OUTER_WIDTH {
            Depth::Outer
        } else if is_narrower || is_further_in {
            Depth::Nested
        } else {
            Depth::Unknown
        }
    }
}

pub fn is_padded(field: &Field) -> bool {
    field.rest.starts_with("    ")
}
