//! The C library's `errno`, which a program must find as it or its driver left it.

use std::ffi::c_int;

unsafe extern "C" {
    #[cfg_attr(target_os = "macos", link_name = "__error")]
    #[cfg_attr(windows, link_name = "_errno")]
    safe fn __errno_location() -> *mut c_int;
}

/// The value that this thread's `errno` had at some time.
#[derive(Clone, Copy)]
pub struct Errno(c_int);

impl Errno {
    pub fn now() -> Errno {
        // SAFETY: the C library gives the address of this thread's own variable.
        Errno(unsafe { __errno_location().read() })
    }

    pub fn restore(self) {
        // SAFETY: as above.
        unsafe { __errno_location().write(self.0) }
    }
}

/// Leaves `errno` as it was before.
pub fn kept<T>(work: impl FnOnce() -> T) -> T {
    let before = Errno::now();
    let result = work();
    before.restore();
    result
}
