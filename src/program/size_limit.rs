//! The limit of `ulimit -f`, which is meant for the user's program and not for clscope's own files.

use libc::SIGXFSZ;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::inherited::set_ignored;

/// The most bytes that a file may be given, if there is such a limit.
pub fn size_limit() -> Option<u64> {
    getrlimit(Resource::Fsize).current
}

/// Runs `write` with the limit on a file's size as high as it may be set, since that limit is meant
/// for the program. From then on, a write beyond the limit fails and does not end clscope.
pub fn with_size_limit_lifted<T>(write: impl FnOnce() -> T) -> T {
    set_ignored(SIGXFSZ, true);
    let limit = getrlimit(Resource::Fsize);
    let lifted = Rlimit {
        current: limit.maximum,
        ..limit
    };
    // A process may always move its limit below the maximum.
    let _ = setrlimit(Resource::Fsize, lifted);
    let written = write();
    let _ = setrlimit(Resource::Fsize, limit);
    written
}
