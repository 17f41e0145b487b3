//! One label with the text after it, and how much of that text is the label's value.

use super::{Wrapping, flatten, is_foreign, is_prompt};
use crate::text::{pattern, prefix};

/// No tool prints a longer value. The limit keeps a reader's work on one field small.
const MAX_VALUE_BYTES: usize = 1 << 16;
/// A longer margin is wider than any wrapped line, and need not be measured.
const MAX_MARGIN_BYTES: usize = 200;
/// The real width of wrapping may be this much less than the longest line suggests.
const WIDTH_TOLERANCE: usize = 2;

/// A label, and everything up to the next one. The methods that give text give it flattened.
pub struct Field<'a, L> {
    pub label: &'a L,
    /// What stands before the label on its line, as far back as the previous label.
    pub margin: &'a str,
    /// The label as it is written here.
    pub label_text: &'a str,
    /// The text between this label and the next, untouched.
    pub rest: &'a str,
    /// The label of the field after this one.
    pub next_label: Option<&'a L>,
    pub(super) wrapping: Wrapping,
}

/// How far a value may reach beyond its label's line. `Field` has a method for each.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Text,
    Block,
    List,
}

/// What a line after the label's own is to the value.
enum LineRole {
    Continues,
    /// It is no part of the value, which may go on after it.
    Interrupts,
    Ends,
}

impl<L> Field<'_, L> {
    pub fn is_last(&self) -> bool {
        self.next_label.is_none()
    }

    /// The first number inside the label.
    pub fn label_number(&self) -> Option<usize> {
        let digits = pattern!("[0-9]+").find(self.label_text)?;
        digits.as_str().parse().ok()
    }

    /// Whether the text ends inside this field's line, so that the value may be cut short.
    pub fn is_open_ended(&self) -> bool {
        self.is_last()
            && !self.rest.trim_start_matches('\n').contains('\n')
            && (!self.rest.ends_with(['\n', ' ']) || self.rest.trim_matches(' ').is_empty())
    }

    /// For free text, such as a name: the label's line, and those that wrapping split from it.
    pub fn text(&self) -> String {
        let mut text = self.value(Reach::Text);
        if self.is_last()
            && let Some(end) = end_of_listing(&text)
        {
            text.truncate(end);
        }
        text.trim_end_matches('`').trim_end().to_owned()
    }

    /// For a value whose form shows where it ends, such as a number: the lines up to a blank one,
    /// without the foreign ones.
    pub fn block(&self) -> String {
        self.value(Reach::Block)
    }

    /// For a list with one item a line, in which wrapping leaves blank lines: all the lines but
    /// the foreign ones.
    pub fn list(&self) -> String {
        self.value(Reach::List)
    }

    /// Everything up to the next label.
    pub fn all(&self) -> String {
        flatten(prefix(self.rest, MAX_VALUE_BYTES))
    }

    fn value(&self, reach: Reach) -> String {
        let mut rest = prefix(self.rest, MAX_VALUE_BYTES);
        if reach != Reach::List {
            rest = self.without_next_margin(rest);
        }
        let Some((first_line, others)) = rest.split_once('\n') else {
            return flatten(rest);
        };
        let mut value = PartialValue::default();
        value.push(first_line);
        value.last_line_width += self.value_column();
        for line in others.split('\n') {
            match self.role_of(line, &value, reach) {
                LineRole::Continues => value.push(line),
                LineRole::Interrupts => {}
                LineRole::Ends => break,
            }
        }
        flatten(&value.text)
    }

    /// What stands before the next label on its line, such as a tree's branch, belongs to that
    /// label. In wrapped text, though, words there may be the end of this value.
    fn without_next_margin<'t>(&self, rest: &'t str) -> &'t str {
        if !self.is_last()
            && let Some((before, margin)) = rest.rsplit_once('\n')
            && (self.wrapping == Wrapping::None || !margin.contains(char::is_alphanumeric))
        {
            return before;
        }
        rest
    }

    /// The column at which the label ends.
    fn value_column(&self) -> usize {
        if let Some((_, last_line)) = self.label_text.rsplit_once('\n') {
            return last_line.len();
        }
        prefix(self.margin, MAX_MARGIN_BYTES).chars().count() + self.label_text.chars().count()
    }

    fn role_of(&self, line: &str, value: &PartialValue, reach: Reach) -> LineRole {
        let is_list = reach == Reach::List;
        if line.trim().is_empty() {
            if value.has_begun && !is_list {
                return LineRole::Ends;
            }
            return LineRole::Interrupts;
        }
        if value.is_inside_placeholder && !is_list {
            return LineRole::Continues;
        }
        if is_foreign(line) {
            if (self.is_last() && !is_list) || is_prompt(line) {
                return LineRole::Ends;
            }
            return LineRole::Interrupts;
        }
        if reach == Reach::Text && !self.was_wrapped_before(line, value) {
            return LineRole::Ends;
        }
        LineRole::Continues
    }

    /// Whether the break between the value so far and this line is one that wrapping made.
    fn was_wrapped_before(&self, line: &str, value: &PartialValue) -> bool {
        if !value.has_begun {
            return true;
        }
        if self.shares_prefix_with(line) {
            return false;
        }
        match self.wrapping {
            Wrapping::None => false,
            Wrapping::Collapsed => true,
            // The longest line is always full, and after a listing anything may follow.
            Wrapping::Perhaps(_) if self.is_last() => value.awaits_more(),
            Wrapping::Perhaps(width) | Wrapping::AtWidth(width) => {
                let next_word = line.split_whitespace().next().unwrap_or_default();
                let needed = value.last_line_width + " ".len() + next_word.chars().count();
                needed + WIDTH_TOLERANCE > width || value.awaits_more()
            }
        }
    }

    /// Whether the line begins with the same `node1:` or `web |` as the label's, which a script
    /// puts before every line that it passes on.
    fn shares_prefix_with(&self, line: &str) -> bool {
        let script_prefix = pattern!(r"^ *[\w.-]+(?::| +\|)");
        let own = script_prefix.find(prefix(self.margin, MAX_MARGIN_BYTES));
        own.is_some_and(|own| line.starts_with(own.as_str()))
    }
}

/// Where a prompt or a sentence begins inside the last value. If all lines were joined, only its
/// first word shows that.
fn end_of_listing(last_value: &str) -> Option<usize> {
    let prompt_or_sentence = pattern!(concat!(
        r" (?:[\w.-]+@[\w.-]+[: ]|\$(?: |$)",
        r"|(?:Any|Thanks?|What|Why|How|Can|Please|The|This|My|I) )"
    ));
    Some(prompt_or_sentence.find(last_value)?.start())
}

/// The lines of a value that have been taken so far. What is asked about them is kept up to date
/// line by line, so that no line is read twice.
#[derive(Default)]
struct PartialValue {
    text: String,
    /// It holds more than spaces.
    has_begun: bool,
    /// The column at which its last line ends.
    last_line_width: usize,
    /// Opening brackets less closing ones.
    open_brackets: isize,
    /// A `<` has not been closed.
    is_inside_placeholder: bool,
}

impl PartialValue {
    fn push(&mut self, line: &str) {
        self.text.push(' ');
        self.text.push_str(line);
        self.last_line_width = line.trim_end().chars().count();
        self.has_begun |= self.last_line_width > 0;
        for byte in line.bytes() {
            match byte {
                b'(' => self.open_brackets += 1,
                b')' => self.open_brackets -= 1,
                b'<' => self.is_inside_placeholder = true,
                b'>' => self.is_inside_placeholder = false,
                _ => {}
            }
        }
    }

    fn awaits_more(&self) -> bool {
        self.open_brackets > 0 || self.text.trim_end().ends_with(',')
    }
}
