//! The reasons that a survey writes into a report as text. Their wording is part of the snapshot
//! format, and is found only here.

use std::fmt;

use crate::opencl::Kind;
use crate::report::{Answer, Ending};

/// Why a query has neither a value nor an error code.
pub enum Unanswered {
    /// The size is beyond any real answer's.
    TooLarge { size: usize },
    /// That many bytes cannot be read as the declared type.
    WrongSize { size: usize, kind: Kind },
    /// The call did not return.
    Fault { ending: Ending, function: String },
}

impl Unanswered {
    /// Whether a reason that a report holds is `TooLarge` or `WrongSize`.
    pub fn is_about_size(reason: &str) -> bool {
        reason.contains(" bytes")
    }
}

impl fmt::Display for Unanswered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unanswered::TooLarge { size } => {
                write!(f, "the driver claims an answer of {size} bytes")
            }
            Unanswered::WrongSize { size, kind } => {
                let c_type = kind.c_type();
                write!(f, "the driver returned {size} bytes for a {c_type}")
            }
            Unanswered::Fault { ending, function } => {
                write!(f, "the driver {ending} in {function}")
            }
        }
    }
}

impl From<Unanswered> for Answer {
    fn from(reason: Unanswered) -> Answer {
        Answer::Unanswered(reason.to_string())
    }
}

/// What is wrong with a text that was read all the same.
pub enum Malformed {
    NotUtf8,
    NotTerminated,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Malformed::NotUtf8 => "not valid UTF-8",
            Malformed::NotTerminated => "not terminated",
        })
    }
}

/// Why a row of the NULL-platform section has no code, or makes no sense. The words are clinfo's,
/// wherever clinfo has any.
pub enum NullCallProblem {
    /// The call did not return, or was not made since one like it had not.
    NotAnswered,
    /// The loader's default platform has no device, and every platform has one.
    NoEmptyPlatform,
    /// The default platform has no device, which does not tell it from others.
    SeveralEmptyPlatforms,
    UnlistedDevice,
    NoOtherDevice,
    /// A device of the context gave this code in place of its name.
    NameRefused(i32),
}

impl fmt::Display for NullCallProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use NullCallProblem::*;
        match self {
            NotAnswered => write!(f, "not answered: the driver crashed or hung"),
            NoEmptyPlatform => write!(f, "error: 0 devices, no matching platform!"),
            SeveralEmptyPlatforms => write!(f, "error: 0 devices, multiple matching platforms!"),
            UnlistedDevice => write!(f, "error: the device belongs to no listed platform"),
            NoOtherDevice => write!(f, "error: no devices in non-default platforms"),
            NameRefused(code) => write!(
                f,
                "checkNullCtxFromType:4228: get CL_DEVICE_NAME : error {code}"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_about_size_is_known_by_its_text() {
        let is_about_size = |reason: Unanswered| Unanswered::is_about_size(&reason.to_string());
        assert!(is_about_size(Unanswered::TooLarge { size: 1 << 30 }));
        assert!(is_about_size(Unanswered::WrongSize {
            size: 3,
            kind: Kind::Uint
        }));
        assert!(!is_about_size(Unanswered::Fault {
            ending: Ending::Hung(2.0),
            function: "clGetDeviceInfo".into()
        }));
    }
}
