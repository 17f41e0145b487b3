//! Which library an address lies in.

use std::path::PathBuf;

#[cfg(unix)]
pub fn file_holding(address: usize) -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
    use std::os::unix::ffi::OsStrExt;

    unsafe extern "C" {
        /// `Dl_info` is four pointers, the file name first.
        fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> c_int;
    }
    let mut info = [std::ptr::null(); 4];
    // SAFETY: dladdr takes any address, and on success the name is null or a C string that the linker keeps.
    let name = unsafe {
        (dladdr(address as _, &mut info) != 0 && !info[0].is_null())
            .then(|| CStr::from_ptr(info[0]))
    };
    Some(OsStr::from_bytes(name?.to_bytes()).into())
}

#[cfg(windows)]
pub fn file_holding(address: usize) -> Option<PathBuf> {
    use std::os::windows::ffi::OsStringExt;

    const FROM_ADDRESS_WITHOUT_REFERENCE: u32 = 4 | 2;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: usize, module: *mut usize) -> i32;
        fn GetModuleFileNameW(module: usize, name: *mut u16, size: u32) -> u32;
    }
    let (mut module, mut name) = (0, vec![0; 32768]);
    // SAFETY: the first call takes any address, and the second is told the buffer's length.
    let length = unsafe {
        (GetModuleHandleExW(FROM_ADDRESS_WITHOUT_REFERENCE, address, &mut module) != 0)
            .then(|| GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32))
    };
    Some(std::ffi::OsString::from_wide(&name[..length? as usize]).into())
}
