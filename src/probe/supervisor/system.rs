//! What a worker needs from the operating system: to die quietly, and to leave without clean-up.
#![allow(unsafe_code)]

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;

    use rustix::process::{self, Resource, Rlimit, Signal};

    /// Prepares the process for drivers, and takes the pipe to clscope from standard input.
    pub fn become_worker() -> io::Result<File> {
        #[cfg(target_os = "linux")]
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // A driver's crash is expected here, and should leave no core file in the user's folder.
        let no_core = Rlimit {
            current: Some(0),
            maximum: Some(0),
        };
        let _ = process::setrlimit(Resource::Core, no_core);
        let pipe = io::stdin().as_fd().try_clone_to_owned()?;
        // A driver that reads standard input finds it at its end.
        let (empty, _) = io::pipe()?;
        rustix::stdio::dup2_stdin(empty)?;
        Ok(pipe.into())
    }

    /// Writes out what drivers have printed through C's buffers, and closes the log's pipe.
    pub fn close_output() {
        // SAFETY: flushing every C stream is always allowed, and nothing uses the two descriptors
        // afterwards.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::close(libc::STDOUT_FILENO);
            libc::close(libc::STDERR_FILENO);
        }
    }

    /// Ends the process without running any library's clean-up.
    pub fn exit_at_once() -> ! {
        signal_hook::low_level::exit(0)
    }

    /// The same, and kills the processes that drivers have started.
    pub fn exit_with_children() -> ! {
        let leads_group = process::getpgrp() == process::getpid();
        if leads_group {
            let _ = process::kill_current_process_group(Signal::KILL);
        }
        exit_at_once()
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsHandle;

    use windows_sys::Win32::System::Diagnostics::Debug::{
        EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
        SetUnhandledExceptionFilter,
    };
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

    /// Prepares the process for drivers, and takes the pipe to clscope from standard input.
    pub fn become_worker() -> io::Result<File> {
        // A dialog or a debugger after a crash would look like a hang.
        // SAFETY: both calls only change how this process meets errors.
        unsafe {
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            SetUnhandledExceptionFilter(Some(exit_with_exception_code));
        }
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    }

    unsafe extern "system" fn exit_with_exception_code(
        exception: *const EXCEPTION_POINTERS,
    ) -> i32 {
        // SAFETY: Windows passes a valid record.
        let code = unsafe { (*(*exception).ExceptionRecord).ExceptionCode };
        terminate(code as u32)
    }

    fn terminate(status: u32) -> ! {
        // SAFETY: a process may end itself.
        unsafe { TerminateProcess(GetCurrentProcess(), status) };
        std::process::abort()
    }

    /// Each driver has its own C runtime here, whose buffers cannot be reached.
    pub fn close_output() {}

    /// Ends the process without running any library's clean-up.
    pub fn exit_at_once() -> ! {
        terminate(0)
    }

    /// The processes that drivers have started are in clscope's job, and end with it.
    pub fn exit_with_children() -> ! {
        exit_at_once()
    }
}
