//! Whether a process's control group keeps it from devices that clscope may open.
//!
//! The first version of control groups has a tree for devices alone, which a worker joins. The
//! second has one tree for everything. There a worker's memory would count against the process's
//! limit, and could get it killed, so a filter on its devices is an obstacle.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use super::obstacle::{OWN_PROCESS, Obstacle};

const DEVICES_TREE: &str = "/sys/fs/cgroup/devices";
/// Where the one tree is mounted: beside the trees of the first version, or alone.
const UNIFIED_TREES: [&str; 2] = ["/sys/fs/cgroup/unified", "/sys/fs/cgroup"];

/// The file through which a worker joins the process's group of devices, if it has to.
pub fn devices_group(process: &Path) -> Result<Option<File>, Obstacle> {
    let refused = Obstacle::refused("control group");
    let read = |folder: &Path| match std::fs::read_to_string(folder.join("cgroup")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        other => other.map_err(&refused),
    };
    let (theirs, ours) = (read(process)?, read(Path::new(OWN_PROCESS))?);

    if let (Some(group), Some(own)) = (group_in(&theirs, ""), group_in(&ours, ""))
        && group != own
    {
        match has_further_filter(group, own) {
            Ok(false) => {}
            Ok(true) => return Err(Obstacle::DeviceFilter),
            // Only root may ask. But a user cannot set such a filter on their own programs either.
            Err(_) if user_slice(group).is_some() && user_slice(group) == user_slice(own) => {}
            Err(error) => return Err(refused(error)),
        }
    }
    match group_in(&theirs, "devices") {
        Some(group) if group_in(&ours, "devices") != Some(group) => {
            let threads = format!("{DEVICES_TREE}{group}/tasks");
            let opened = File::options().write(true).open(threads);
            opened.map(Some).map_err(refused)
        }
        _ => Ok(None),
    }
}

/// A process's group in the tree of one controller. The unified tree has an empty name.
fn group_in<'a>(text: &'a str, controller: &str) -> Option<&'a str> {
    text.lines().find_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let mut names = controllers.split(',');
        names.any(|name| name == controller).then_some(group)
    })
}

/// The part of systemd's tree that holds one user's sessions and services.
fn user_slice(group: &str) -> Option<&str> {
    group.strip_prefix("/user.slice/")?.split('/').next()
}

fn has_further_filter(group: &str, own_group: &str) -> io::Result<bool> {
    let is_mounted = |tree: &&str| Path::new(tree).join("cgroup.controllers").exists();
    let tree = UNIFIED_TREES.into_iter().find(is_mounted);
    let tree = tree.ok_or(io::ErrorKind::NotFound)?;
    let filters = device_filters(&File::open(format!("{tree}{group}"))?)?;
    let own = device_filters(&File::open(format!("{tree}{own_group}"))?)?;
    Ok(filters.iter().any(|filter| !own.contains(filter)))
}

/// The part of the kernel's `bpf_attr` for a query, with room for what later kernels write back.
#[repr(C)]
#[derive(Default)]
struct FilterQuery {
    group: u32,
    attach_type: u32,
    flags: u32,
    attach_flags: u32,
    ids: u64,
    count: u32,
    later_fields: [u32; 25],
}

/// The ids of the programs that decide which devices a group may open, with the inherited ones.
fn device_filters(group: &File) -> io::Result<Vec<u32>> {
    const BPF_PROG_QUERY: libc::c_long = 16;
    const BPF_CGROUP_DEVICE: u32 = 6;
    const BPF_F_QUERY_EFFECTIVE: u32 = 1;
    let mut ids = vec![0u32; 256];
    let mut query = FilterQuery {
        group: group.as_raw_fd() as u32,
        attach_type: BPF_CGROUP_DEVICE,
        flags: BPF_F_QUERY_EFFECTIVE,
        ids: ids.as_mut_ptr() as u64,
        count: ids.len() as u32,
        ..FilterQuery::default()
    };
    let size = size_of::<FilterQuery>();
    // SAFETY: the query goes with its size, and the list with its length.
    if unsafe { libc::syscall(libc::SYS_bpf, BPF_PROG_QUERY, &raw mut query, size) } == 0 {
        ids.truncate(query.count as usize);
        return Ok(ids);
    }
    let error = io::Error::last_os_error();
    match error.raw_os_error() {
        // This kernel has no such filters.
        Some(libc::ENOSYS | libc::EINVAL) => Ok(Vec::new()),
        _ => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tree_gives_its_own_group() {
        let text = "6:name=systemd:/a\n5:freezer,devices:/b:c\n0::/user.slice/user-7.slice/d\n";
        assert_eq!(group_in(text, "devices"), Some("/b:c"));
        assert_eq!(
            group_in(text, "").and_then(user_slice),
            Some("user-7.slice")
        );
        assert_eq!(group_in("0::/e\n", "devices"), None);
        assert_eq!(user_slice("/system.slice/boinc.service"), None);
    }
}
