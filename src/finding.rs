//! The one type in which `doctor` and `check` give their verdicts.

use serde::Serialize;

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

/// Marks an item of `Finding::fix` as a command.
pub const PROMPT: &str = "$ ";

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
    pub fix: Vec<String>,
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

    pub fn fix(self, advice: impl Into<String>) -> Finding {
        self.fix_all([advice.into()])
    }

    pub fn fix_all(mut self, advice: impl IntoIterator<Item = String>) -> Finding {
        self.fix.extend(advice);
        self
    }

    /// Whatever in the command came from outside must have passed through `crate::text::escape::shell`.
    pub fn run(self, command: impl AsRef<str>) -> Finding {
        self.fix(format!("{PROMPT}{}", command.as_ref()))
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
