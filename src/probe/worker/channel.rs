//! The worker's line to clscope. It arrives as standard input, which no driver writes to.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::probe::protocol::{Event, Request, Target};
use crate::report::{Answer, DriverCall};

const HEARTBEAT: Duration = Duration::from_millis(250);

pub struct Channel {
    pub request: Request,
    pipe: Mutex<BufWriter<File>>,
    next_id: AtomicU64,
}

impl Channel {
    pub fn take_over(request: Request) -> io::Result<&'static Channel> {
        let pipe = Mutex::new(BufWriter::new(system::take_pipe()?));
        let channel = Channel {
            request,
            pipe,
            next_id: AtomicU64::new(0),
        };
        let channel: &Channel = Box::leak(Box::new(channel));
        // A write fails once clscope is gone, however it went.
        std::thread::Builder::new().spawn(|| {
            loop {
                std::thread::sleep(HEARTBEAT);
                channel.write(b"\n", true);
            }
        })?;
        Ok(channel)
    }

    fn write(&self, bytes: &[u8], at_once: bool) {
        let mut pipe = self.pipe.lock().unwrap_or_else(PoisonError::into_inner);
        if pipe.write_all(bytes).is_err() || (at_once && pipe.flush().is_err()) {
            system::vanish_with_children();
        }
    }

    pub fn send(&self, event: Event) {
        self.write(&event.line(), true);
    }

    fn enter(&self, site: DriverCall) -> Option<u64> {
        if self.request.forbids(&site) {
            return None;
        }
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.send(Event::Enter(id, site));
        Some(id)
    }

    /// Announces a call and makes it, unless it has proved fatal before.
    pub fn guard<T>(&self, site: DriverCall, call: impl FnOnce() -> T) -> Option<T> {
        let id = self.enter(site)?;
        let result = call();
        self.send(Event::Leave(id));
        Some(result)
    }

    /// The same for a query. A write costs more than a query does, so the answer goes with the next announcement.
    pub fn guard_query(
        &self,
        site: DriverCall,
        target: Target,
        query: &str,
        ask: impl FnOnce() -> Answer,
    ) -> Option<Answer> {
        let id = self.enter(site)?;
        let answer = ask();
        for event in [
            Event::Leave(id),
            Event::Answer(target, query.into(), answer.clone()),
        ] {
            self.write(&event.line(), false);
        }
        Some(answer)
    }

    /// Ends the worker without unloading drivers, which is slow and where some crash.
    pub fn finish(&self) -> ! {
        system::close_output();
        self.send(Event::Done);
        system::vanish()
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;

    use rustix::process::{Resource, Rlimit, Signal};

    pub fn take_pipe() -> io::Result<File> {
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // A driver's crash is expected here, and should leave no core file in the user's folder.
        let _ = rustix::process::setrlimit(
            Resource::Core,
            Rlimit {
                current: Some(0),
                maximum: Some(0),
            },
        );
        let pipe = io::stdin().as_fd().try_clone_to_owned()?;
        rustix::stdio::dup2_stdin(io::pipe()?.0)?;
        Ok(pipe.into())
    }

    pub fn close_output() {
        // SAFETY: flushing every C stream is always allowed, and nothing uses the two descriptors afterwards.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::close(1);
            libc::close(2);
        }
    }

    pub fn vanish() -> ! {
        signal_hook::low_level::exit(0)
    }

    pub fn vanish_with_children() -> ! {
        if rustix::process::getpgrp() == rustix::process::getpid() {
            let _ = rustix::process::kill_current_process_group(Signal::KILL);
        }
        vanish()
    }
}

#[cfg(windows)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsHandle;

    use windows_sys::Win32::System::Diagnostics::Debug::{
        EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
        SetUnhandledExceptionFilter,
    };
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

    pub fn take_pipe() -> io::Result<File> {
        unsafe extern "system" fn end_with_code(exception: *const EXCEPTION_POINTERS) -> i32 {
            // SAFETY: Windows passes a valid record.
            terminate(unsafe { (*(*exception).ExceptionRecord).ExceptionCode } as u32)
        }
        // SAFETY: both only change how this process meets errors. A dialog or a debugger would look like a hang.
        unsafe {
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            SetUnhandledExceptionFilter(Some(end_with_code));
        }
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    }

    fn terminate(status: u32) -> ! {
        // SAFETY: a process may end itself. Unlike exit, this runs no library's clean-up.
        unsafe { TerminateProcess(GetCurrentProcess(), status) };
        std::process::abort()
    }

    pub fn close_output() {}

    pub fn vanish() -> ! {
        terminate(0)
    }

    pub use vanish as vanish_with_children;
}
