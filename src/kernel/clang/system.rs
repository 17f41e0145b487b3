//! What the operating system does to keep clang within its memory, and to end it with clscope.
#![allow(unsafe_code)]

#[cfg(unix)]
pub use unix::Confinement;
#[cfg(windows)]
pub use windows::Confinement;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    use crate::kernel::clang::process::Limits;

    /// The part of the memory that is set aside for clang's code and stack. A limit on data does
    /// not count them, and one on addresses would also count what is only reserved.
    const CODE_BYTES: u64 = 192 << 20;

    /// On Linux, the child's whole process group is killed when this is dropped or clscope ends.
    pub struct Confinement {
        #[cfg(target_os = "linux")]
        _lifeline: io::PipeWriter,
    }

    impl Confinement {
        pub fn spawn(mut command: Command, limits: Limits) -> io::Result<(Child, Confinement)> {
            let set_limits = move || {
                lower(
                    Resource::Data,
                    limits.memory_bytes.saturating_sub(CODE_BYTES),
                );
                lower(Resource::Core, 0);
                // The deadline comes first. This ends a clang that has outlived clscope on macOS.
                lower(Resource::Cpu, 2 * limits.time.as_secs() + 1);
                Ok(())
            };
            // SAFETY: the closure only makes system calls, which is allowed after a fork.
            unsafe { command.pre_exec(set_limits) };
            let confinement = Confinement {
                #[cfg(target_os = "linux")]
                _lifeline: tie_lifeline(&mut command)?,
            };
            Ok((command.spawn()?, confinement))
        }
    }

    /// A limit of the user's that is lower still stays. macOS refuses some, and clang runs anyway.
    fn lower(resource: Resource, limit: u64) {
        let inherited = getrlimit(resource).current.unwrap_or(u64::MAX);
        let limit = Some(limit.min(inherited));
        let both = Rlimit {
            current: limit,
            maximum: limit,
        };
        let _ = setrlimit(resource, both);
    }

    /// Gives the child a process group and a pipe, whose closing makes Linux kill that group. The
    /// parent-death signal would miss a clang that a wrapper script runs as its child.
    #[cfg(target_os = "linux")]
    fn tie_lifeline(command: &mut Command) -> io::Result<io::PipeWriter> {
        use std::os::fd::AsRawFd;

        /// From `<asm-generic/fcntl.h>`. The `libc` crate lacks it.
        const F_SETSIG: libc::c_int = 10;

        let (reader, writer) = io::pipe()?;
        let tie = move || {
            let own_group = -rustix::process::getpid().as_raw_nonzero().get();
            let settings = [
                (libc::F_SETOWN, own_group),
                (F_SETSIG, libc::SIGKILL),
                (libc::F_SETFL, libc::O_ASYNC),
                // Keeps it open across the exec.
                (libc::F_SETFD, 0),
            ];
            for (setting, value) in settings {
                // SAFETY: the descriptor is open, and each of these settings takes one integer.
                // A sandbox that refuses one still leaves the deadline in force.
                unsafe { libc::fcntl(reader.as_raw_fd(), setting, value) };
            }
            Ok(())
        };
        // SAFETY: the closure only makes system calls, which is allowed after a fork.
        unsafe { command.process_group(0).pre_exec(tie) };
        Ok(writer)
    }
}

#[cfg(windows)]
mod windows {
    use std::io;
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
    use std::process::{Child, Command};
    use std::ptr::null;

    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_JOB_MEMORY,
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
        JobObjectExtendedLimitInformation, SetInformationJobObject,
    };

    use crate::kernel::clang::process::Limits;

    /// A job, whose processes are killed when this is dropped or clscope ends.
    pub struct Confinement {
        _job: OwnedHandle,
    }

    impl Confinement {
        pub fn spawn(mut command: Command, limits: Limits) -> io::Result<(Child, Confinement)> {
            // SAFETY: a job needs neither attributes nor a name.
            let job = unsafe { CreateJobObjectW(null(), null()) };
            if job.is_null() {
                return Err(io::Error::last_os_error());
            }
            // SAFETY: the handle is new, and nothing else owns it.
            let _job = unsafe { OwnedHandle::from_raw_handle(job) };

            let mut settings = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
                JobMemoryLimit: limits.memory_bytes as usize,
                ..Default::default()
            };
            settings.BasicLimitInformation.LimitFlags =
                JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_JOB_MEMORY;
            let address = (&raw const settings).cast();
            let size = size_of_val(&settings) as u32;
            let child = command.spawn()?;
            // SAFETY: both handles are open, and the settings go with their size.
            unsafe {
                SetInformationJobObject(job, JobObjectExtendedLimitInformation, address, size);
                AssignProcessToJobObject(job, child.as_raw_handle());
            }
            Ok((child, Confinement { _job }))
        }
    }
}
