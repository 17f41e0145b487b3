//! The faults of any number of launches, each once and with a count.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::finding::{Finding, Fix, Severity};
use crate::kernel::diagnostic::{Diagnostic, Mark, file_and_line};
use crate::kernel::execute::plan::Site;
use crate::kernel::{Checked, Sources};
use crate::text::first_names;
use crate::text::units::counted;

/// So many of a fault's other forms are told.
const MAX_ASIDES: usize = 3;

/// What was found in some launches, of one program or of several. It needs no IR.
#[derive(Default)]
pub struct Findings {
    cases: Vec<Case>,
    case_by_mark: HashMap<Fingerprint, usize>,
}

/// One fault.
#[derive(Clone)]
pub(super) struct Case {
    /// Its most telling example.
    diagnostic: Diagnostic,
    /// The texts that this example points into.
    sources: Sources,
    marks: BTreeSet<Fingerprint>,
    is_allowed: bool,
    /// The other examples in short, by topic.
    asides: BTreeMap<String, String>,
    /// In short, the findings of which it is the root.
    cured_too: Vec<String>,
    /// What was added to the rule's own fix.
    added_fixes: Vec<Fix>,
    count: u64,
    launches: u64,
    kernels: BTreeSet<String>,
}

/// A rule's mark, in a form that holds in every program that has the same lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Fingerprint(u64);

impl Findings {
    /// Each sighting is a fault, the instruction at which it was met, and how often. The read and
    /// the write of `x[i] += 1` meet one fault once, so it counts by its busiest instruction.
    pub(super) fn of_launch(sightings: &[(&Case, Site, u64)]) -> Findings {
        let mut findings = Findings::default();
        let mut counts = HashMap::new();
        let cases: Vec<&Case> = sightings.iter().map(|(case, ..)| *case).collect();
        let mut roots = cases.clone();
        roots.retain(|case| !case.follows_from(&cases));
        for (case, site, count) in sightings {
            if case.follows_from(&roots) {
                continue;
            }
            let index = findings.add((*case).clone());
            let at_site = counts.entry((index, site, case.way())).or_insert(0);
            *at_site += count;
            let merged = &mut findings.cases[index];
            merged.count = merged.count.max(*at_site);
            merged.launches = 1;
        }
        findings
    }

    /// Those that no comment allows, notes too. They are not counted yet.
    #[cfg(test)]
    pub fn faults(&self) -> impl Iterator<Item = &Finding> {
        let shown = self.cases.iter().filter(|case| !case.is_allowed);
        shown.map(|case| &case.diagnostic.finding)
    }

    /// Adds a line to the fix of the chosen findings, such as the command that repeats them.
    pub fn add_fix(&mut self, is_chosen: impl Fn(&Finding) -> bool, fix: Fix) {
        for case in &mut self.cases {
            if is_chosen(&case.diagnostic.finding) {
                case.added_fixes.push(fix.clone());
            }
        }
    }

    /// Whether the others have an error or a warning that is not among these, or is graver.
    pub fn would_be_new(&self, others: &Findings) -> bool {
        let mut cases = others.cases.iter();
        cases.any(|case| case.severity() > Severity::Note && self.is_news(case))
    }

    /// Takes in those of other launches, and gives the findings that are new or graver.
    pub fn absorb(&mut self, others: Findings) -> Vec<Finding> {
        let mut news = Vec::new();
        let mut launches_counted = HashMap::new();
        for mut case in others.cases {
            if self.is_news(&case) {
                news.push(case.diagnostic.finding.clone());
            }
            // Several of them may join one finding here, in which a launch still counts once.
            let index = self.kin_of(&case).unwrap_or(self.cases.len());
            let counted = launches_counted.entry(index).or_insert(0);
            case.launches = case.launches.saturating_sub(*counted);
            *counted += case.launches;
            self.add(case);
        }
        news
    }

    /// One for each fault, since each may point into other texts. The kernels are in the order
    /// of their files and lines, and within each a likely cause comes before what it may have brought
    /// about. The notes are last.
    pub fn finish(mut self) -> Vec<Checked> {
        self.cases.sort_by_cached_key(|case| {
            let (place, severity) = (&case.diagnostic.location, case.severity());
            let is_note = severity == Severity::Note;
            (is_note, place.file.clone(), place.line, Reverse(severity))
        });
        let mut first_of_kernel = HashMap::new();
        for (index, case) in self.cases.iter().enumerate() {
            let kernel = case.diagnostic.kernel().to_owned();
            first_of_kernel.entry(kernel).or_insert(index);
        }
        self.cases.sort_by_key(|case| {
            let Diagnostic { kinship, .. } = &case.diagnostic;
            match case.severity() {
                Severity::Note => (usize::MAX, kinship.stage),
                _ => (first_of_kernel[case.diagnostic.kernel()], kinship.stage),
            }
        });
        self.name_roots();
        self.cases.into_iter().map(Case::finish).collect()
    }

    /// Of the findings with one cure, the first speaks for the others.
    fn name_roots(&mut self) {
        let mut root_by_cure = HashMap::new();
        let mut roots = Vec::new();
        for (index, case) in self.cases.iter().enumerate() {
            let cures = case.fingerprints(&case.diagnostic.kinship.cures);
            let known = cures.iter().filter_map(|cure| root_by_cure.get(cure));
            let root = known.min().copied().unwrap_or(index);
            for cure in cures {
                root_by_cure.entry(cure).or_insert(root);
            }
            roots.push(root);
        }
        for (index, own_root) in roots.iter().enumerate() {
            let case = &self.cases[index];
            let borrowed = case.fingerprints(&case.diagnostic.kinship.borrowed_cures);
            let lender = borrowed.iter().find_map(|cure| root_by_cure.get(cure));
            let speaks_for_others = roots[index + 1..].contains(&index);
            match lender {
                Some(&lender) if *own_root == index && lender != index && !speaks_for_others => {
                    // Its own fix knows less, and would contradict the lender's.
                    let fix = self.cases[lender].diagnostic.finding.fix.clone();
                    self.cases[index].diagnostic.finding.fix = fix;
                    self.fold(index, lender);
                }
                _ if *own_root != index => self.fold(index, *own_root),
                _ => {}
            }
        }
    }

    fn fold(&mut self, index: usize, root: usize) {
        let diagnostic = &mut self.cases[index].diagnostic;
        diagnostic.finding.caused_by = Some(diagnostic.finding.id);
        let (place, message) = (&diagnostic.location, &diagnostic.finding.message);
        let aside = format!("the same cause at {}: {message}", file_and_line(place));
        self.cases[root].cured_too.push(aside);
    }

    fn is_news(&self, case: &Case) -> bool {
        let known = self.kin_of(case).map(|index| self.cases[index].severity());
        !case.is_allowed && known < Some(case.severity())
    }

    fn kin_of(&self, case: &Case) -> Option<usize> {
        let known = case.marks.iter().filter_map(|it| self.case_by_mark.get(it));
        known.min().copied()
    }

    /// Gives the index of the case that it has become, or become part of.
    fn add(&mut self, case: Case) -> usize {
        let index = self.kin_of(&case).unwrap_or(self.cases.len());
        for mark in &case.marks {
            self.case_by_mark.entry(*mark).or_insert(index);
        }
        match self.cases.get_mut(index) {
            Some(known) => known.absorb(case),
            None => self.cases.push(case),
        }
        index
    }
}

impl Case {
    pub fn new(mut diagnostic: Diagnostic, sources: &mut Sources) -> Case {
        if diagnostic.has_place() {
            diagnostic.name_files(sources);
        }
        diagnostic.complete_finding();
        let is_allowed = diagnostic.is_allowed(sources);
        let kind = (diagnostic.finding.id, is_allowed);
        let marks = diagnostic.kinship.marks.iter();
        let sightings = diagnostic.finding.sightings.iter();
        Case {
            marks: marks.map(|it| Fingerprint::of(it, kind, sources)).collect(),
            kernels: sightings.map(|seen| seen.kernel.clone()).collect(),
            diagnostic,
            sources: sources.clone(),
            is_allowed,
            asides: BTreeMap::new(),
            cured_too: Vec::new(),
            added_fixes: Vec::new(),
            count: 0,
            launches: 0,
        }
    }

    fn severity(&self) -> Severity {
        self.diagnostic.finding.severity
    }

    /// Whether it rests on values that one of the others spoils. What a comment allows is meant to
    /// happen, and so spoils nothing.
    fn follows_from(&self, others: &[&Case]) -> bool {
        let needed = &self.diagnostic.kinship.relies_on;
        let others = others.iter().filter(|other| !other.is_allowed);
        let mut spoilt = others.flat_map(|other| &other.diagnostic.kinship.spoils);
        !needed.is_empty() && spoilt.any(|values| needed.contains(values))
    }

    /// A root must be as grave as what it speaks for, and as little allowed.
    fn fingerprints(&self, cures: &[Mark]) -> Vec<(Fingerprint, &'static str)> {
        let kind = (self.diagnostic.finding.id, self.is_allowed);
        let cures = cures.iter();
        let fingerprints = cures.map(|cure| Fingerprint::of(cure, kind, &self.sources));
        fingerprints
            .map(|it| (it, self.severity().name()))
            .collect()
    }

    /// One access can meet a fault in several ways at once, as when it leaves both a field and its
    /// struct. The counts of different ways are not added up.
    fn way(&self) -> (&str, u8) {
        let diagnostic = &self.diagnostic;
        (&diagnostic.finding.message, diagnostic.kinship.weight)
    }

    /// Whether both ask only for more of one object, and this one for the greater size.
    fn needs_more_than(&self, other: &Case) -> bool {
        let [own, other] = [self, other].map(|case| {
            let kinship = &case.diagnostic.kinship;
            kinship.aside.as_ref().zip(kinship.needed_size)
        });
        own.zip(other)
            .is_some_and(|((own, more), (other, less))| own.topic == other.topic && more > less)
    }

    fn absorb(&mut self, mut other: Case) {
        let rank = |case: &Case| (case.severity(), case.diagnostic.kinship.weight);
        if rank(&other) > rank(self) || (rank(&other) == rank(self) && other.needs_more_than(self))
        {
            std::mem::swap(self, &mut other);
        }
        let covers = &mut self.diagnostic.covers;
        for place in other
            .diagnostic
            .covers
            .into_iter()
            .chain([other.diagnostic.location])
        {
            if !covers.contains(&place) {
                covers.push(place);
            }
        }
        let aside = other.diagnostic.kinship.aside;
        let own = aside.map(|aside| (aside.topic, aside.text));
        for (topic, text) in own.into_iter().chain(other.asides) {
            self.asides.entry(topic).or_insert(text);
        }
        if self.added_fixes.is_empty() {
            self.added_fixes = other.added_fixes;
        }
        self.marks.extend(other.marks);
        self.kernels.extend(other.kernels);
        self.count = self.count.saturating_add(other.count);
        self.launches += other.launches;
    }

    fn finish(mut self) -> Checked {
        if let Some(own) = &self.diagnostic.kinship.aside {
            self.asides.remove(&own.topic);
        }
        let tally = self.tally();
        let mut diagnostic = self.diagnostic;
        diagnostic
            .notes
            .extend(first_few(self.asides.into_values().collect()));
        diagnostic.notes.extend(first_few(self.cured_too));
        diagnostic.notes.extend(tally);
        diagnostic.finding.fix.extend(self.added_fixes);
        if let Some(sightings) = &mut diagnostic.finding.sightings {
            (sightings.count, sightings.launches) = (self.count, self.launches);
        }
        diagnostic.complete_finding();
        Checked::of_one(diagnostic, self.sources)
    }

    /// "seen 24 times, in 2 launches of `blur`"
    fn tally(&self) -> Option<String> {
        let launches = match self.launches {
            0 => return None,
            count => counted(count as usize, "launch"),
        };
        let kernels: Vec<String> = self.kernels.iter().map(|it| format!("`{it}`")).collect();
        let kernels = first_names(&kernels);
        if self.severity() == Severity::Note {
            return Some(format!("in {launches} of {kernels}"));
        }
        let times = match self.count {
            1 => "once".into(),
            many => format!("{many} times"),
        };
        Some(format!("seen {times}, in {launches} of {kernels}"))
    }
}

fn first_few(mut asides: Vec<String>) -> Vec<String> {
    if asides.len() > MAX_ASIDES {
        let untold = asides.split_off(MAX_ASIDES).len();
        asides.push(format!("and {untold} more of the kind"));
    }
    asides
}

impl Fingerprint {
    /// A source without a file is named after its text. A line's text tells apart two that share a
    /// name all the same.
    fn of(mark: &Mark, kind: (&str, bool), sources: &Sources) -> Fingerprint {
        let lines = mark.lines.iter();
        let lines = lines.map(|it| (&it.file, it.line, sources.line(&it.file, it.line)));
        let mut hasher = DefaultHasher::new();
        (kind, &mark.name, lines.collect::<BTreeSet<_>>()).hash(&mut hasher);
        Fingerprint(hasher.finish())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::kernel::Location;
    use crate::kernel::rules::not_checked;

    /// The findings of one launch, each with marks of these names.
    fn launch(findings: &[&[&str]]) -> Findings {
        let mut found = Findings::default();
        for names in findings {
            let about = &not_checked::ABOUT;
            let mut diagnostic = Diagnostic::new(about, Severity::Error, "", Location::default());
            let mark = |name: &&str| Mark {
                lines: Vec::new(),
                name: name.to_string(),
            };
            diagnostic.kinship.marks = names.iter().map(mark).collect();
            let mut case = Case::new(diagnostic, &mut Sources::new(Path::new(""), ""));
            case.launches = 1;
            found.add(case);
        }
        found
    }

    #[test]
    fn a_launch_counts_once_though_two_of_its_findings_join_one() {
        let mut all = launch(&[&["read", "write"]]);
        all.absorb(launch(&[&["read"], &["write"]]));
        let launches: Vec<u64> = all.cases.iter().map(|case| case.launches).collect();
        assert_eq!(launches, [2]);
    }
}
