//! Opens another library, for good.

use std::ffi::CStr;

#[cfg_attr(not(unix), allow(dead_code))]
pub struct Library(usize);

#[cfg(unix)]
mod system {
    use std::ffi::{c_char, c_int};

    /// `RTLD_LAZY`, with which loaders open drivers.
    pub const LAZY: c_int = 1;

    unsafe extern "C" {
        pub fn dlopen(path: *const c_char, flags: c_int) -> usize;
        pub fn dlsym(library: usize, name: *const c_char) -> usize;
        pub fn dlerror() -> usize;
    }
}

#[cfg(unix)]
impl Library {
    /// The error is the dynamic linker's.
    pub fn open(path: &CStr) -> Result<Library, Vec<u8>> {
        // SAFETY: the path is a C string. The library is a driver, which a loader would open too.
        match unsafe { system::dlopen(path.as_ptr(), system::LAZY) } {
            0 => {
                // SAFETY: it gives null, or a C string that lasts until this thread's next call.
                let error = unsafe { crate::border::input::c_string(system::dlerror()) };
                Err(error.unwrap_or(c"").to_bytes().into())
            }
            library => Ok(Library(library)),
        }
    }

    /// The symbol's address, or 0.
    pub fn symbol(&self, name: &CStr) -> usize {
        // SAFETY: the library is open, and the name is a C string.
        unsafe { system::dlsym(self.0, name.as_ptr()) }
    }
}

/// `replay` runs no program on other systems.
#[cfg(not(unix))]
impl Library {
    pub fn open(_: &CStr) -> Result<Library, Vec<u8>> {
        Err("that needs Linux".into())
    }

    pub fn symbol(&self, _: &CStr) -> usize {
        0
    }
}
