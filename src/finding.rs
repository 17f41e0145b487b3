//! The one type in which `doctor` and `check` give their verdicts.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::text::escape;
use crate::text::units::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Note,
    Warning,
    /// A device cannot be used, or a kernel is proved faulty.
    Error,
}

/// What `explain` and the docs say of a rule.
pub struct About {
    pub id: &'static str,
    pub summary: &'static str,
    pub details: &'static str,
}

/// One line of what to do about a finding.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    /// A sentence.
    Advice(String),
    /// A line for a shell. Whatever in it came from outside has passed through `escape::shell`.
    Command(String),
    /// What happened when clscope tried the fix above.
    Tried(TrialResult),
}

/// What the loader did under a fix that was tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrialResult {
    Devices(usize),
    CrashedOrHung,
}

/// As in the JSON, where a command is told by its `$ `, and so advice never begins with one.
impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fix::Advice(advice) => f.write_str(&escape::prompt(advice)),
            Fix::Command(command) => write!(f, "$ {command}"),
            Fix::Tried(TrialResult::Devices(count)) => {
                write!(f, "checked: this gives {}", counted(*count, "device"))
            }
            Fix::Tried(TrialResult::CrashedOrHung) => {
                f.write_str("checked: this alone is not enough; loading still crashes or hangs")
            }
        }
    }
}

impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    pub message: String,
    /// Only what was observed.
    pub evidence: Vec<String>,
    /// What is inferred from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    pub fix: Vec<Fix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caused_by: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// What it concerns, to match a cause with its consequences. Empty is everything.
    #[serde(skip)]
    pub topics: Vec<&'static str>,
}

impl Finding {
    pub fn new(severity: Severity, message: impl Into<String>) -> Finding {
        Finding {
            severity,
            message: message.into(),
            ..Finding::default()
        }
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.evidence
            .iter()
            .chain([&self.message])
            .any(|line| line.contains(text))
    }

    pub fn saw(self, evidence: impl Into<String>) -> Finding {
        self.saw_all([evidence.into()])
    }

    pub fn saw_all(mut self, evidence: impl IntoIterator<Item = String>) -> Finding {
        self.evidence.extend(evidence);
        self
    }

    pub fn means(self, meaning: impl Into<String>) -> Finding {
        Finding {
            meaning: Some(meaning.into()),
            ..self
        }
    }

    pub fn advise(self, advice: impl Into<String>) -> Finding {
        self.fix(Fix::Advice(advice.into()))
    }

    /// Whatever in the command came from outside must have passed through `escape::shell`.
    pub fn command(self, command: impl Into<String>) -> Finding {
        self.fix(Fix::Command(command.into()))
    }

    pub fn fix(self, fix: Fix) -> Finding {
        self.fix_all([fix])
    }

    pub fn fix_all(mut self, fixes: impl IntoIterator<Item = Fix>) -> Finding {
        self.fix.extend(fixes);
        self
    }

    pub fn about(mut self, topics: impl IntoIterator<Item = &'static str>) -> Finding {
        self.topics.extend(topics);
        self
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}
