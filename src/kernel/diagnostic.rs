//! A finding about a kernel, with the places in the source that it points to.

use super::ir::debug::{Location, Node};
use super::sources::Sources;
use crate::finding::{About, Finding, Severity};

/// What a compiler would show of a finding: a line, a label under it, and other lines that matter.
#[derive(Clone)]
pub struct Diagnostic {
    /// Its evidence and its place are filled in by `complete_finding`.
    pub finding: Finding,
    pub location: Location,
    /// What is said under the line itself.
    pub label: Option<String>,
    /// Declarations and branches that bear on it.
    pub related: Vec<Remark>,
    /// From the kernel inwards.
    pub callers: Vec<Caller>,
    /// Facts that belong to no one line, such as the work-item.
    pub notes: Vec<String>,
    /// The other line of the fault. A comment there silences it too.
    pub(super) counterpart: Option<Location>,
    pub(super) kinship: Kinship,
    /// The lines of the other diagnostics that this one has come to stand for.
    pub(super) covers: Vec<Location>,
    /// The kernels whose launch, if it is executed whole, settles what this leaves open. Empty if it
    /// holds whatever one launch does.
    pub(super) open_for: Vec<String>,
}

/// How a rule tells that several of its diagnostics, from launches, are of one fault.
#[derive(Clone, Default)]
pub(super) struct Kinship {
    /// Diagnostics that share a mark become one finding.
    pub marks: Vec<Mark>,
    /// Of those with the greatest severity, the first with the greatest weight is shown.
    pub weight: u8,
    /// The size that its fix asks for, if that is all it knows. Of two with one weight and one topic,
    /// the greater is shown, since it cures both.
    pub needed_size: Option<i64>,
    pub stage: Stage,
    /// What is said of it if another is shown.
    pub aside: Option<Aside>,
    /// Findings on several lines that share one of these have one cure. The first is their root.
    pub cures: Vec<Mark>,
    /// Cures that it has no grounds to name, and that mend it too if another finding names them.
    pub borrowed_cures: Vec<Mark>,
    /// What cannot be trusted in a launch that has this fault.
    pub spoils: Vec<Values>,
    /// It is only a consequence if another fault of its launch spoils one of these.
    pub relies_on: Vec<Values>,
}

/// A fault often brings about those of a later stage, so a kernel's findings are told in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// A wrong address, or a barrier that is missed.
    #[default]
    Execution,
    Race,
    UnsetValue,
}

/// What is read from an object.
#[derive(Clone, PartialEq)]
pub(super) struct Values {
    pub object: String,
    scope: Scope,
}

/// Which of an object's values are meant.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    All,
    ReadOnLine(u32),
    UnsetInLaterGroups,
    StoredTwiceBy(Node),
}

/// Some lines, in any order, and a name.
#[derive(Clone)]
pub(super) struct Mark {
    pub lines: Vec<Location>,
    pub name: String,
}

/// A diagnostic in one sentence.
#[derive(Clone)]
pub(super) struct Aside {
    /// Of those with one topic, only one is told.
    pub topic: String,
    pub text: String,
}

/// Words about one place.
#[derive(Clone)]
pub struct Remark {
    pub location: Location,
    pub text: String,
    /// The name on its line that it is about, if not the whole line is meant.
    pub word: Option<String>,
}

/// One function of a call chain.
#[derive(Clone)]
pub struct Caller {
    pub function: String,
    /// Absent for the kernel.
    pub called_at: Option<Location>,
}

impl Diagnostic {
    pub(super) fn new(
        about: &About,
        severity: Severity,
        message: impl Into<String>,
        location: Location,
    ) -> Diagnostic {
        let mut finding = Finding::new(severity, message);
        finding.id = about.id;
        let kinship = Kinship {
            marks: vec![Mark::of_lines([location.clone()])],
            ..Kinship::default()
        };
        Diagnostic {
            finding,
            location,
            label: None,
            related: Vec::new(),
            callers: Vec::new(),
            notes: Vec::new(),
            counterpart: None,
            kinship,
            covers: Vec::new(),
            open_for: Vec::new(),
        }
    }

    pub(super) fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.label = Some(label.into());
        self
    }

    /// Points to another place as well, if that is known.
    pub(super) fn remark(
        mut self,
        location: Option<Location>,
        text: impl Into<String>,
    ) -> Diagnostic {
        if let Some(location) = location {
            let text = text.into();
            self.related.push(Remark {
                location,
                text,
                word: None,
            });
        }
        self
    }

    pub(super) fn advise(mut self, advice: impl Into<String>) -> Diagnostic {
        self.finding = self.finding.advise(advice);
        self
    }

    /// Adds the sentences, if there are any.
    pub(super) fn note(mut self, notes: impl IntoIterator<Item = String>) -> Diagnostic {
        self.notes.extend(notes);
        self
    }

    /// Says what is told of it if another diagnostic of the same fault is shown.
    pub(super) fn in_short(mut self, topic: impl Into<String>, text: String) -> Diagnostic {
        let topic = topic.into();
        self.kinship.aside = Some(Aside { topic, text });
        self
    }

    /// Names something whose mending cures it, and whatever else of its kernel has the same name.
    pub(super) fn cured_by(mut self, name: String, lines: Vec<Location>) -> Diagnostic {
        let cure = self.cure(&name, lines);
        self.kinship.cures.push(cure);
        self
    }

    /// Names a cure that counts only if another finding is `cured_by` it.
    pub(super) fn also_cured_by(mut self, name: &str) -> Diagnostic {
        let cure = self.cure(name, Vec::new());
        self.kinship.borrowed_cures.push(cure);
        self
    }

    fn cure(&self, name: &str, lines: Vec<Location>) -> Mark {
        let name = format!("{} {} {name}", self.location.file.display(), self.kernel());
        Mark { lines, name }
    }

    /// The name of the kernel that it was found in. Empty if it belongs to none.
    pub(super) fn kernel(&self) -> &str {
        self.callers.first().map_or("", |kernel| &kernel.function)
    }

    /// The text shows such a finding only as a note on its root.
    pub fn is_folded(&self) -> bool {
        self.finding.caused_by.is_some()
    }

    /// Marks it as what the code allows, and a launch of its kernel may never do.
    pub(super) fn left_open(mut self) -> Diagnostic {
        let kernel = self.callers.first().map(|kernel| kernel.function.clone());
        self.open_for.extend(kernel);
        self
    }

    /// The call chain, if the place is in another function than the kernel, and then the notes.
    pub fn all_notes(&self) -> Vec<String> {
        let chain = Caller::chain(&self.callers).map(|chain| format!("call chain: {chain}"));
        chain.into_iter().chain(self.notes.clone()).collect()
    }

    /// False for a note about a program that has no source.
    pub fn has_place(&self) -> bool {
        !self.location.file.as_os_str().is_empty()
    }

    /// Whether a comment on its line, or on that of its counterpart, silences it.
    pub(super) fn is_allowed(&self, sources: &Sources) -> bool {
        let mut places = self.counterpart.iter().chain([&self.location]);
        places.any(|place| sources.allows(self.finding.id, place))
    }

    /// Loads every file that it points into, and calls it as the user does.
    pub(super) fn name_files(&mut self, sources: &mut Sources) {
        for location in self.locations_mut() {
            location.file = sources.load(&location.file);
        }
    }

    /// Every place that it names.
    fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let related = self.related.iter_mut().map(|remark| &mut remark.location);
        let calls = self
            .callers
            .iter_mut()
            .flat_map(|caller| &mut caller.called_at);
        let marks = self.kinship.marks.iter_mut().chain(&mut self.kinship.cures);
        let marked = marks.flat_map(|mark| &mut mark.lines);
        let others = related.chain(calls).chain(&mut self.counterpart);
        others.chain(marked).chain([&mut self.location])
    }

    /// Writes the label and the places into the finding, so that its JSON stands alone.
    pub(super) fn complete_finding(&mut self) {
        let mut evidence = Vec::new();
        if let Some(label) = &self.label {
            evidence.push(label.clone());
        }
        for Remark { location, text, .. } in &self.related {
            evidence.push(format!("{}: {text}", file_and_line(location)));
        }
        evidence.extend(self.all_notes());
        let Location { file, line, column } = &self.location;
        self.finding.evidence = evidence;
        self.finding.file = self
            .has_place()
            .then(|| file.to_string_lossy().into_owned());
        self.finding.line = (*line > 0).then_some(*line);
        self.finding.column = (*column > 0).then_some(*column);
    }
}

impl Values {
    pub fn all_of(object: &str) -> Values {
        Values {
            object: object.into(),
            scope: Scope::All,
        }
    }

    pub fn read_at(object: &str, place: &Location) -> Values {
        Values {
            object: object.into(),
            scope: Scope::ReadOnLine(place.line),
        }
    }

    /// The places that several work-items write with one instruction.
    pub fn stored_twice_by(object: &str, store: Node) -> Values {
        Values {
            object: object.into(),
            scope: Scope::StoredTwiceBy(store),
        }
    }

    /// What the groups after the first find unset in their local memory.
    pub fn unset_in_later_groups(object: &str) -> Values {
        Values {
            object: object.into(),
            scope: Scope::UnsetInLaterGroups,
        }
    }
}

impl Mark {
    pub fn of_lines(lines: impl Into<Vec<Location>>) -> Mark {
        Mark {
            lines: lines.into(),
            name: String::new(),
        }
    }
}

impl Caller {
    /// How the kernel gets to the last of them. `None` if that is the kernel.
    pub(super) fn chain(callers: &[Caller]) -> Option<String> {
        let links: Vec<String> = callers.iter().map(Caller::describe).collect();
        (links.len() > 1).then(|| links.join(" -> "))
    }

    fn describe(&self) -> String {
        match &self.called_at {
            Some(call) => format!("{} (called at {})", self.function, file_and_line(call)),
            None => format!("kernel {}", self.function),
        }
    }
}

pub(super) fn file_and_line(location: &Location) -> String {
    format!("{}:{}", location.file.display(), location.line)
}
