//! Judges a report: why OpenCL does not work, and what to do about it.

mod advice;
mod case;
pub mod coverage;
pub mod examine;
mod family;
mod faults;
mod rules;

pub use case::Case;
pub use rules::RULES;

use crate::finding::{About, Finding, Severity};
use crate::report::{Report, Setting};

pub struct Rule {
    pub about: About,
    /// The findings of which this one can be the root cause.
    explains: &'static [&'static str],
    check: Check,
}

enum Check {
    One(fn(&Case) -> Option<Finding>),
    Each(fn(&Case) -> Vec<Finding>),
    /// Also gets the findings so far, to report what they leave out.
    Rest(fn(&Case, &[&Finding]) -> Vec<Finding>),
}

/// A root cause and its consequences.
pub struct Diagnosis {
    pub root: Finding,
    pub consequences: Vec<Finding>,
}

/// The gravest first.
pub fn diagnose(case: &Case) -> Vec<Diagnosis> {
    let mut diagnoses: Vec<(Diagnosis, &[&str])> = Vec::new();
    // The table lists causes before their symptoms, so a root is always known before its consequences.
    for rule in RULES {
        let found = match rule.check {
            Check::One(check) => check(case).into_iter().collect(),
            Check::Each(check) => check(case),
            Check::Rest(check) => check(
                case,
                &flatten(diagnoses.iter().map(|(diagnosis, _)| diagnosis)),
            ),
        };
        for finding in found {
            let mut finding = Finding {
                id: rule.about.id,
                ..finding
            };
            if case.host().is_some_and(|host| !host.is_linux()) {
                advice::drop_run_commands(&mut finding.fix);
            }
            match diagnoses.iter_mut().find(|(known, explains)| {
                explains.contains(&finding.id) && accounts_for(&known.root, &finding)
            }) {
                Some((known, _)) => {
                    known.root.severity = known.root.severity.max(finding.severity);
                    known.consequences.push(Finding {
                        caused_by: Some(known.root.id),
                        ..finding
                    });
                }
                None => diagnoses.push((
                    Diagnosis {
                        root: finding,
                        consequences: Vec::new(),
                    },
                    rule.explains,
                )),
            }
        }
    }
    diagnoses.sort_by_key(|(diagnosis, _)| std::cmp::Reverse(diagnosis.root.severity));
    diagnoses
        .into_iter()
        .map(|(diagnosis, _)| diagnosis)
        .collect()
}

fn accounts_for(root: &Finding, other: &Finding) -> bool {
    let is_related = root.topics.is_empty()
        || other.topics.is_empty()
        || root.topics.iter().any(|topic| other.topics.contains(topic));
    root.severity > Severity::Note && root.id != other.id && is_related
}

pub fn flatten<'a>(diagnoses: impl IntoIterator<Item = &'a Diagnosis>) -> Vec<&'a Finding> {
    diagnoses
        .into_iter()
        .flat_map(|diagnosis| std::iter::once(&diagnosis.root).chain(&diagnosis.consequences))
        .collect()
}

/// The settings whose outcome the rules would like to know.
pub fn settings_to_try(report: &Report) -> Vec<Setting> {
    let case = Case::new(report, true, None);
    diagnose(&case);
    case.into_wishes()
}
