//! What stands for `inherited.rs` on systems where clscope starts no program.

use std::process::Command;

pub fn hand_down(_: &mut Command) {}

pub fn size_limit() -> Option<u64> {
    None
}

pub fn with_size_limit_lifted<T>(write: impl FnOnce() -> T) -> T {
    write()
}
