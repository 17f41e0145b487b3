//! The reasons that a snapshot stores as sentences, and that code needs to tell apart.
//!
//! Each is worded and recognised only here. A sentence that is not recognised is kept whole, so
//! every text is stored again as it was read.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a query has neither a value nor an error code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Unanswered {
    /// The driver claims a size beyond any real answer's.
    TooLarge { size: u64 },
    /// That many bytes cannot be read as the declared type.
    WrongSize { size: u64, c_type: String },
    /// A crash or a hang, or the words of a pasted listing.
    Other(String),
}

impl Unanswered {
    pub fn is_about_size(&self) -> bool {
        !matches!(self, Unanswered::Other(_))
    }

    fn recognise(text: &str) -> Option<Unanswered> {
        if let Some(rest) = text.strip_prefix("the driver claims an answer of ") {
            let size = rest.strip_suffix(" bytes")?.parse().ok()?;
            return Some(Unanswered::TooLarge { size });
        }
        let rest = text.strip_prefix("the driver returned ")?;
        let (size, c_type) = rest.split_once(" bytes for a ")?;
        Some(Unanswered::WrongSize {
            size: size.parse().ok()?,
            c_type: c_type.to_owned(),
        })
    }
}

impl fmt::Display for Unanswered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unanswered::TooLarge { size } => {
                write!(f, "the driver claims an answer of {size} bytes")
            }
            Unanswered::WrongSize { size, c_type } => {
                write!(f, "the driver returned {size} bytes for a {c_type}")
            }
            Unanswered::Other(text) => f.write_str(text),
        }
    }
}

impl From<String> for Unanswered {
    fn from(text: String) -> Unanswered {
        match Unanswered::recognise(&text) {
            // A number such as `+3` parses, and would be stored differently.
            Some(reason) if reason.to_string() == text => reason,
            _ => Unanswered::Other(text),
        }
    }
}

impl From<Unanswered> for String {
    fn from(reason: Unanswered) -> String {
        reason.to_string()
    }
}

/// What a pasted program said of a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Remark {
    RejectedByDarktable { reason: String },
    RejectedByHashcat { reason: String },
    FailedHashcatSelfTest,
    Other(String),
}

const DARKTABLE_REJECTS: &str = "darktable rejects it: ";
const HASHCAT_REJECTS: &str = "hashcat rejects it: ";
const FAILED_HASHCAT_SELF_TEST: &str = "it fails hashcat's self-test";

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Remark::RejectedByDarktable { reason } => write!(f, "{DARKTABLE_REJECTS}{reason}"),
            Remark::RejectedByHashcat { reason } => write!(f, "{HASHCAT_REJECTS}{reason}"),
            Remark::FailedHashcatSelfTest => f.write_str(FAILED_HASHCAT_SELF_TEST),
            Remark::Other(text) => f.write_str(text),
        }
    }
}

impl From<String> for Remark {
    fn from(text: String) -> Remark {
        let reason_after = |opening| text.strip_prefix(opening).map(str::to_owned);
        if let Some(reason) = reason_after(DARKTABLE_REJECTS) {
            Remark::RejectedByDarktable { reason }
        } else if let Some(reason) = reason_after(HASHCAT_REJECTS) {
            Remark::RejectedByHashcat { reason }
        } else if text == FAILED_HASHCAT_SELF_TEST {
            Remark::FailedHashcatSelfTest
        } else {
            Remark::Other(text)
        }
    }
}

impl From<Remark> for String {
    fn from(remark: Remark) -> String {
        remark.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentences_of_format_1_are_recognised() {
        let read = |text: &str| Unanswered::from(text.to_owned());
        assert_eq!(
            read("the driver claims an answer of 1073741824 bytes"),
            Unanswered::TooLarge { size: 1 << 30 }
        );
        assert!(read("the driver returned 3 bytes for a cl_uint").is_about_size());
        assert!(!read("the driver crashed (SIGSEGV) in clGetDeviceInfo").is_about_size());
        assert_eq!(
            Remark::from("darktable rejects it: a CPU".to_owned()),
            Remark::RejectedByDarktable {
                reason: "a CPU".into()
            }
        );
    }

    #[test]
    fn every_sentence_is_stored_as_it_was_read() {
        for text in [
            "the driver claims an answer of 9 bytes",
            "the driver claims an answer of +9 bytes",
            "the driver returned 03 bytes for a cl_uint",
            "the driver returned 3 bytes for a cl_uint",
            "darktable rejects it: a CPU",
            "hashcat rejects it: Unstable OpenCL driver detected!",
            "it fails hashcat's self-test",
            "BOINC: not used",
            "",
        ] {
            assert_eq!(Unanswered::from(text.to_owned()).to_string(), text);
            assert_eq!(Remark::from(text.to_owned()).to_string(), text);
        }
    }
}
