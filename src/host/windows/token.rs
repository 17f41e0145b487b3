//! What Windows says of this process's rights.
#![allow(unsafe_code)]

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::Security::{
    GetSidSubAuthority, GetSidSubAuthorityCount, GetTokenInformation, TOKEN_MANDATORY_LABEL,
    TokenIntegrityLevel,
};

/// Stands for this process's token, which then need not be opened.
const OWN_TOKEN: HANDLE = -4isize as HANDLE;
/// That of an ordinary user's programs.
const MEDIUM_INTEGRITY: u32 = 0x2000;

/// Whether it runs above an ordinary user's level, which is the test that the loader makes.
pub fn is_elevated() -> bool {
    // Room for the label and the longest identifier, in words for their alignment.
    let mut answer = [0usize; 32];
    let room = size_of_val(&answer) as u32;
    let label: *mut TOKEN_MANDATORY_LABEL = answer.as_mut_ptr().cast();
    let mut size = 0;
    // SAFETY: the buffer goes with its size. After success it holds a label, whose identifier has
    // the level as its last part.
    unsafe {
        if GetTokenInformation(
            OWN_TOKEN,
            TokenIntegrityLevel,
            label.cast(),
            room,
            &mut size,
        ) == 0
        {
            return false;
        }
        let identifier = (*label).Label.Sid;
        let last = u32::from(*GetSidSubAuthorityCount(identifier)).saturating_sub(1);
        *GetSidSubAuthority(identifier, last) > MEDIUM_INTEGRITY
    }
}
