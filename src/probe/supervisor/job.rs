//! Makes Windows end the workers when clscope ends. A worker cannot see to that itself while it is
//! still starting, or while a driver holds the system's loader lock.
#![allow(unsafe_code)]

use std::ptr::null;
use std::sync::Once;

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

/// clscope joins the job itself, so that each child is in it from its first moment.
pub fn end_children_with_clscope() {
    static JOINED: Once = Once::new();
    JOINED.call_once(|| {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let address = (&raw const limits).cast();
        let size = size_of_val(&limits) as u32;
        // SAFETY: the limits go with their size, and the handle stays open until the process ends.
        unsafe {
            let job = CreateJobObjectW(null(), null());
            SetInformationJobObject(job, JobObjectExtendedLimitInformation, address, size);
            AssignProcessToJobObject(job, GetCurrentProcess());
        }
    });
}
