//! What can be wrong with a text or a NULL-platform call, and the words that a snapshot stores.

use std::fmt;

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
