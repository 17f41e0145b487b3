//! The folder in which a layer finds its channel, and the files that go there.
//!
//! A program may give up root before it loads OpenCL, so the files are open to every user. What
//! guards them is the folder's name, which cannot be listed or guessed and is only in the
//! program's environment.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::cannot_write;
use crate::host::nesting::Role;
use crate::program::process::StartTime;
use crate::program::shim;
use crate::program::size_limit::size_limit;
use crate::record::channel::Channel;
use crate::record::{CHANNEL_FILE, REFUSALS_FILE, SYNC_FILE, TIMING_FILE, mapping};

/// The channel's size where there is room. It holds about sixteen thousand calls, which the fastest
/// program makes while clscope waits for its turn on a core.
const CHANNEL_BYTES: u64 = Channel::bytes_for(1 << 15) as u64;
const LEAST_CHANNEL_BYTES: u64 = Channel::bytes_for(1 << 7) as u64;

/// The layer's library, with all that lies beside it.
pub struct Place {
    pub folder: PathBuf,
    pub library: PathBuf,
    pub channel: Channel<'static>,
    /// Absent on a file system that has no pipes.
    refusals: Option<File>,
}

impl Place {
    /// `private` is a folder of clscope's own.
    pub fn make_in(private: &Path, role: Role) -> Result<Place> {
        const ENTER_ONLY: u32 = 0o711;
        const READ_ONLY: u32 = 0o644;
        let folder = std::path::absolute(private)?.join(secret_name());
        set_mode(private, ENTER_ONLY);
        std::fs::create_dir(&folder).with_context(|| cannot_write(private))?;
        set_mode(&folder, ENTER_ONLY);

        let library = shim::path_in(&folder, role.library_name())?;
        shim::unpack(shim::LAYER, &library)?;
        set_mode(&library, READ_ONLY);
        let channel = make_channel(&folder).with_context(|| cannot_write(private))?;
        if let Some(name) = switch_of(role) {
            std::fs::write(folder.join(name), []).with_context(|| cannot_write(private))?;
        }
        Ok(Place {
            refusals: make_pipe(&folder.join(REFUSALS_FILE)),
            folder,
            library,
            channel,
        })
    }

    /// How many loaders the layer could not serve.
    pub fn take_refusals(&mut self) -> u64 {
        let mut bytes = Vec::new();
        if let Some(pipe) = &mut self.refusals {
            // An empty pipe ends the reading with an error.
            let _ = pipe.read_to_end(&mut bytes);
        }
        bytes.len() as u64
    }

    /// Whether a process had this layer in it when the channel was last emptied, with so many
    /// tickets drawn. One that has ended since has either drawn a ticket, or made no further call.
    pub fn is_outlived(&self, tickets_drawn: u64) -> bool {
        self.is_named_in("maps") || self.channel.tickets_drawn() != tickets_drawn
    }

    /// Whether a running process would get this layer if it, or a child of it, loaded OpenCL.
    pub fn is_still_inherited(&self) -> bool {
        self.is_named_in("environ")
    }

    /// Looks for the folder's name in this file of every other process in /proc.
    fn is_named_in(&self, file: &str) -> bool {
        let name = self.folder.file_name().unwrap_or_default();
        let has_name = |process: PathBuf| {
            let bytes = std::fs::read(process.join(file)).unwrap_or_default();
            memchr::memmem::find(&bytes, name.as_encoded_bytes()).is_some()
        };
        // An older process cannot have it, and reading the files of one that hangs may hang too.
        let own = Path::new("/proc/self").canonicalize().unwrap_or_default();
        let own_start = StartTime::of_folder(&own);
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|process| *process != own && !process.is_symlink())
            .filter(|process| StartTime::of_folder(process) >= own_start)
            .any(has_name)
    }
}

/// The empty file that turns on what the layer does in this role, besides recording.
fn switch_of(role: Role) -> Option<&'static str> {
    match role {
        Role::Profile => Some(TIMING_FILE),
        Role::TraceWithSync => Some(SYNC_FILE),
        _ => None,
    }
}

/// A hasher's keys come from the system's random numbers, unlike a temporary file's name.
fn secret_name() -> String {
    let keys = RandomState::new();
    format!("{:016x}{:016x}", keys.hash_one(0), keys.hash_one(1))
}

const OPEN_TO_ALL: u32 = 0o666;

fn make_channel(folder: &Path) -> io::Result<Channel<'static>> {
    let room = size_limit().unwrap_or(u64::MAX).min(free_space(folder) / 4);
    let bytes = room.clamp(LEAST_CHANNEL_BYTES, CHANNEL_BYTES);
    let file = make_shared_file(&folder.join(CHANNEL_FILE), bytes)?;
    Ok(Channel::new(mapping::map(&file)?).expect("the least size holds a slot"))
}

/// Every block is written here. A program that stored into a hole on a full disk would get SIGBUS.
pub fn make_shared_file(path: &Path, bytes: u64) -> io::Result<File> {
    let mut file = File::create_new(path)?;
    forbid_copy_on_write(&file);
    io::copy(&mut io::repeat(0).take(bytes), &mut file)?;
    set_mode(path, OPEN_TO_ALL);
    Ok(file)
}

/// Where a file system keeps no modes, only the owner's processes are traced.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn set_mode(path: &Path, mode: u32) {
    #[cfg(unix)]
    let _ = std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode));
}

/// In bytes. A file system that does not say, as one with no limit, counts as vast.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn free_space(folder: &Path) -> u64 {
    #[cfg(unix)]
    if let Ok(disk) = rustix::fs::statvfs(folder)
        && disk.f_blocks > 0
    {
        return disk.f_bavail.saturating_mul(disk.f_frsize);
    }
    u64::MAX
}

/// Btrfs would otherwise need a new block whenever a page is stored into. Others refuse the flag.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn forbid_copy_on_write(file: &File) {
    #[cfg(target_os = "linux")]
    if let Ok(flags) = rustix::fs::ioctl_getflags(file) {
        let _ = rustix::fs::ioctl_setflags(file, flags | rustix::fs::IFlags::NOCOW);
    }
}

/// The end for reading, which never waits.
#[cfg(target_os = "linux")]
fn make_pipe(path: &Path) -> Option<File> {
    use rustix::fs::{CWD, Mode, OFlags, mkfifoat, open};
    mkfifoat(CWD, path, Mode::empty()).ok()?;
    set_mode(path, OPEN_TO_ALL);
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    open(path, flags, Mode::empty()).ok().map(File::from)
}

#[cfg(not(target_os = "linux"))]
fn make_pipe(_: &Path) -> Option<File> {
    None
}
