//! Puts a worker, or a thread of clscope, in a process's place.
//!
//! Whoever owns the process chooses code that the worker loads. So the worker must also lose what
//! it would inherit from clscope: open files, the terminal, the keys and the working folder.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd, RawFd};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::process::{self, DumpableBehavior};
use rustix::thread::{UnshareFlags, move_into_link_name_space, unshare_unsafe};

use super::control_groups;
use super::obstacle::{self, OWN_PROCESS, Obstacle, differs};
use super::rights::Rights;
use super::status::{Limit, Status, parse_limits};

/// Those that a thread can join. The namespace of process ids takes effect only in a child.
const NAMESPACES: [&str; 5] = ["ns/ipc", "ns/uts", "ns/net", "ns/cgroup", "ns/mnt"];

/// All that is needed to take a process's place. It stays valid if the process ends.
pub struct StandIn {
    devices_group: Option<File>,
    /// Only those that are not clscope's own.
    namespaces: Vec<File>,
    process_ids: Option<File>,
    /// Absent where it is clscope's own.
    root: Option<OwnedFd>,
    working_folder: OwnedFd,
    /// By the resource's number.
    limits: Vec<Limit>,
    rights: Rights,
    /// What clscope's own parent may have left open.
    descriptors: Vec<RawFd>,
}

impl StandIn {
    /// `process` is its folder in `/proc`.
    pub(super) fn prepare(process: &Path, status: &Status) -> Result<StandIn, Obstacle> {
        let own = own_status().map_err(Obstacle::refused("rights"))?;
        obstacle::check(process, status, &own)?;

        let mut namespaces = Vec::new();
        for link in NAMESPACES {
            namespaces.extend(other_namespace(process, link)?);
        }
        let open_folder = |link| {
            let flags = OFlags::PATH | OFlags::CLOEXEC;
            rustix::fs::open(process.join(link), flags, Mode::empty())
                .map_err(Obstacle::refused("files"))
        };
        // The last test is for a chroot into a second mount of the same folder.
        let has_other_root = differs(process, "ns/mnt")?
            || differs(process, "root")?
            || process.join("root").read_link().ok().as_deref() != Some(Path::new("/"));
        let stand_in = StandIn {
            devices_group: control_groups::devices_group(process)?,
            namespaces,
            process_ids: other_namespace(process, "ns/pid")?,
            root: has_other_root.then(|| open_folder("root")).transpose()?,
            working_folder: open_folder("cwd")?,
            limits: limits(process).map_err(Obstacle::refused("limits"))?,
            rights: Rights::of(status, &own),
            descriptors: own_descriptors().map_err(Obstacle::refused("open files"))?,
        };
        // A thread or a child with the process's rights has clscope's memory and open files. The
        // process could otherwise attach a debugger to it, and so gain clscope's rights.
        if own.identity.capabilities != 0 {
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)
                .map_err(Obstacle::refused("rights"))?;
        }
        // A rehearsal, since a worker that fails half-way could not say at which step.
        stand_in.act(|| ())?;
        Ok(stand_in)
    }

    /// Does some work on a thread that has the process's rights, and means the same files by an
    /// absolute path. The thread shares clscope's memory, so it must run no foreign code.
    pub fn act<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Obstacle> {
        let in_place = || {
            if self.root.is_some() {
                // SAFETY: only the root and the working folder are split off, and no descriptor.
                unsafe { unshare_unsafe(UnshareFlags::FS) }.map_err(Obstacle::refused("files"))?;
            }
            self.join_devices_group()
                .map_err(Obstacle::refused("control group"))?;
            self.enter()
                .map_err(Obstacle::refused("view of the machine"))?;
            self.rights.take().map_err(Obstacle::refused("rights"))?;
            Ok(work())
        };
        let ended = std::thread::scope(|scope| scope.spawn(in_place).join());
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Runs `spawn` so that its child is among the process's neighbours, and can signal no others.
    pub fn spawning<T>(&self, spawn: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let Some(process_ids) = &self.process_ids else {
            return spawn();
        };
        let own = File::open(Path::new(OWN_PROCESS).join("ns/pid"))?;
        move_into_link_name_space(process_ids.as_fd(), None)?;
        let child = spawn();
        // Until then this thread could start no other.
        move_into_link_name_space(own.as_fd(), None)?;
        child
    }

    /// For a child between fork and exec, so it allocates nothing. The child then leads a session.
    pub fn take_place(&self) -> io::Result<()> {
        process::setsid()?;
        self.leave_inheritance()?;
        self.join_devices_group()?;
        self.enter()?;
        // Root may be kept out of a user's network folder, and a user out of the folder in which
        // they were started. So this is tried as each, and the root folder is the last resort.
        process::chdir(c"/")?;
        let _ = process::fchdir(&self.working_folder);
        self.set_limits()?;
        self.rights.take()?;
        let _ = process::fchdir(&self.working_folder);
        Ok(())
    }

    fn join_devices_group(&self) -> rustix::io::Result<()> {
        if let Some(threads) = &self.devices_group {
            // 0 stands for the thread that writes.
            rustix::io::write(threads, b"0")?;
        }
        Ok(())
    }

    fn enter(&self) -> rustix::io::Result<()> {
        for namespace in &self.namespaces {
            move_into_link_name_space(namespace.as_fd(), None)?;
        }
        if let Some(root) = &self.root {
            process::fchdir(root)?;
            process::chroot(c".")?;
        }
        Ok(())
    }

    fn leave_inheritance(&self) -> io::Result<()> {
        for descriptor in &self.descriptors {
            // SAFETY: this changes only what an exec does. A number that is not open is refused.
            unsafe { libc::fcntl(*descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        let join = libc::KEYCTL_JOIN_SESSION_KEYRING as libc::c_long;
        // SAFETY: a null name asks for a new, empty ring of keys.
        if unsafe { libc::syscall(libc::SYS_keyctl, join, std::ptr::null::<u8>()) } >= 0 {
            return Ok(());
        }
        let error = io::Error::last_os_error();
        match error.raw_os_error() {
            // There are no keys here, or none that the worker could ask for.
            Some(libc::ENOSYS | libc::EPERM) => Ok(()),
            _ => Err(error),
        }
    }

    fn set_limits(&self) -> io::Result<()> {
        for (resource, limit) in self.limits.iter().enumerate() {
            let limit = libc::rlimit {
                rlim_cur: limit.soft as _,
                rlim_max: limit.hard as _,
            };
            // SAFETY: the limit is only read.
            if unsafe { libc::setrlimit(resource as _, &limit) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }
}

fn own_status() -> io::Result<Status> {
    let bytes = std::fs::read(Path::new(OWN_PROCESS).join("status"))?;
    Status::parse(&String::from_utf8_lossy(&bytes)).ok_or(io::ErrorKind::InvalidData.into())
}

fn other_namespace(process: &Path, link: &str) -> Result<Option<File>, Obstacle> {
    if !differs(process, link)? {
        return Ok(None);
    }
    let opened = File::open(process.join(link));
    opened.map(Some).map_err(Obstacle::refused("namespaces"))
}

/// The process's limits, as far as clscope's own allow.
fn limits(process: &Path) -> io::Result<Vec<Limit>> {
    let read = |folder: &Path| {
        let text = std::fs::read_to_string(folder.join("limits"))?;
        parse_limits(&text).ok_or(io::Error::from(io::ErrorKind::InvalidData))
    };
    let pairs = std::iter::zip(read(process)?, read(Path::new(OWN_PROCESS))?);
    let lower = |(limit, own): (Limit, Limit)| Limit {
        soft: limit.soft.min(own.hard),
        hard: limit.hard.min(own.hard),
    };
    Ok(pairs.map(lower).collect())
}

/// All but the three standard streams. Those that clscope opens later close at an exec anyway.
fn own_descriptors() -> io::Result<Vec<RawFd>> {
    let mut descriptors = Vec::new();
    for entry in std::fs::read_dir(Path::new(OWN_PROCESS).join("fd"))? {
        if let Ok(number @ 3..) = entry?.file_name().to_string_lossy().parse::<RawFd>() {
            descriptors.push(number);
        }
    }
    Ok(descriptors)
}
