//! What stands for `size_limit.rs` on systems where clscope starts no program.

pub fn size_limit() -> Option<u64> {
    None
}

pub fn with_size_limit_lifted<T>(write: impl FnOnce() -> T) -> T {
    write()
}
