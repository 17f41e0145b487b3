//! Maps a file into memory that several processes share.

use std::fs::File;
use std::io;
use std::sync::atomic::AtomicU64;

/// The file's words. They stay mapped for the life of the process and of its forks, whatever
/// becomes of the descriptor, the path, the process's rights or its limit on a file's size.
#[cfg(unix)]
pub fn map(file: &File) -> io::Result<&'static [AtomicU64]> {
    use std::ffi::{c_int, c_long, c_void};
    use std::os::fd::AsRawFd;

    const PROT_READ_WRITE: c_int = 3;
    const MAP_SHARED: c_int = 1;
    const MAP_FAILED: usize = usize::MAX;

    unsafe extern "C" {
        fn mmap(
            address: *mut c_void,
            length: usize,
            protection: c_int,
            flags: c_int,
            descriptor: c_int,
            offset: c_long,
        ) -> *mut c_void;
    }

    let bytes = file.metadata()?.len() as usize;
    let anywhere = std::ptr::null_mut();
    // SAFETY: the system chooses the address, so no memory in use is touched.
    let start = unsafe {
        mmap(
            anywhere,
            bytes,
            PROT_READ_WRITE,
            MAP_SHARED,
            file.as_raw_fd(),
            0,
        )
    };
    if start as usize == MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: a mapping is aligned, this one is never undone, and atomics may change at any time.
    Ok(unsafe { std::slice::from_raw_parts(start.cast(), bytes / size_of::<AtomicU64>()) })
}

#[cfg(not(unix))]
pub fn map(_: &File) -> io::Result<&'static [AtomicU64]> {
    Err(io::ErrorKind::Unsupported.into())
}
