//! GPUs on the PCI bus, their device nodes and their kernel modules.

use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use rustix::fs::Access as Wanted;

use super::root::{Root, text_of};
use crate::report::host::{AMD, Access, Gpu, Node};

const DISPLAY_CLASS: u32 = 0x03;
/// AMD's Instinct cards call themselves processing accelerators.
const ACCELERATOR_CLASS: u32 = 0x12;
const NODES: [&str; 6] = [
    "/dev/dri/renderD*",
    "/dev/kfd",
    "/dev/nvidia*",
    "/dev/mali*",
    "/dev/dxg",
    "/dev/kgsl-3d0",
];
const MODULES: [&str; 10] = [
    "nvidia",
    "nvidia_uvm",
    "nouveau",
    "amdgpu",
    "radeon",
    "i915",
    "xe",
    "panfrost",
    "panthor",
    "vfio_pci",
];
const LOG_MARKS: [&str; 6] = [
    "NVRM: API mismatch",
    "NVRM: Xid",
    "GPU HANG",
    "context reset",
    "PCI rejects atomics",
    "amdgpu_job_timedout",
];
const LOG_LINES: usize = 10;

pub fn gpus(root: Root) -> io::Result<Vec<Gpu>> {
    let mut slots = root.entries("/sys/bus/pci/devices")?;
    slots.sort();
    let mut gpus = Vec::new();
    for slot in slots {
        let number = |file| {
            let text = root.text(slot.join(file))?;
            u32::from_str_radix(text.trim().trim_start_matches("0x"), 16).map_err(io::Error::other)
        };
        let class = number("class")? >> 16;
        let is_gpu = class == DISPLAY_CLASS
            || (class == ACCELERATOR_CLASS && number("vendor")? == u32::from(AMD));
        // A virtual function is a slice of a GPU that is listed already.
        if is_gpu && root.link_target(&slot.join("physfn")).is_none() {
            let name = |path: &Path| {
                path.file_name()
                    .map(|name| name.to_string_lossy().into_owned())
            };
            gpus.push(Gpu {
                address: name(&slot).unwrap_or_default(),
                vendor: number("vendor")? as u16,
                device: number("device")? as u16,
                kernel_driver: root
                    .link_target(&slot.join("driver"))
                    .and_then(|target| name(&target)),
            });
        }
    }
    Ok(gpus)
}

/// Access is tested without opening, which would wake a sleeping GPU.
pub fn nodes(root: Root) -> io::Result<Vec<Node>> {
    root.entries("/dev")?;
    let groups = root.text("/etc/group").unwrap_or_default();
    let user = super::account(
        root,
        root.0
            .identity
            .as_ref()
            .map_or(rustix::process::geteuid().as_raw(), |identity| {
                identity.user
            }),
    );
    let own_groups = || {
        rustix::process::getgroups()
            .unwrap_or_default()
            .iter()
            .map(|group| group.as_raw())
            .collect()
    };
    let process_groups: Vec<u32> = root
        .0
        .identity
        .as_ref()
        .map_or_else(own_groups, |identity| identity.groups.clone());
    let node = |path: std::path::PathBuf| {
        let file = root
            .locate(&path)
            .ok()?
            .metadata()
            .ok()
            .filter(|file| !file.is_dir())?;
        let entry = groups
            .lines()
            .map(|line| line.split(':').collect::<Vec<_>>())
            .find(|entry| entry.get(2) == Some(&&*file.gid().to_string()));
        let access = root.access(&path, Wanted::READ_OK | Wanted::WRITE_OK);
        let is_listed = |entry: &Vec<&str>| {
            entry.get(3).is_some_and(|members| {
                members
                    .split(',')
                    .any(|name| user.as_ref().is_some_and(|user| user.0 == name))
            })
        };
        Some(Node {
            path: text_of(&path),
            mode: file.mode() & 0o777,
            group_id: file.gid(),
            joined_since_login: access == Access::Denied
                && !process_groups.contains(&file.gid())
                && entry.as_ref().is_some_and(is_listed),
            group: entry
                .filter(|_| file.gid() < 1000)
                .map(|entry| entry[0].to_owned()),
            access,
        })
    };
    Ok(NODES
        .iter()
        .flat_map(|pattern| root.glob(pattern))
        .filter_map(node)
        .collect())
}

pub fn modules(root: Root) -> io::Result<Vec<String>> {
    let text = root.text("/proc/modules")?;
    Ok(text
        .lines()
        .filter_map(|line| line.split(' ').next())
        .filter(|name| MODULES.contains(name))
        .map(String::from)
        .collect())
}

pub fn nvidia_module_version(root: Root) -> Option<String> {
    let text = root.text("/proc/driver/nvidia/version").ok()?;
    let is_version =
        |word: &&str| word.contains('.') && word.chars().all(|c| c.is_ascii_digit() || c == '.');
    text.lines()
        .next()?
        .split_whitespace()
        .find(is_version)
        .map(String::from)
}

pub fn kernel_log(root: Root) -> io::Result<Vec<String>> {
    const MAX_BYTES: usize = 8 << 20;
    let mut device = std::fs::File::options()
        .read(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(root.locate("/dev/kmsg")?)?;
    let (mut all, mut record) = (Vec::new(), [0; 8192]);
    while let (true, Ok(length @ 1..)) = (all.len() < MAX_BYTES, device.read(&mut record)) {
        all.extend(&record[..length]);
    }
    let text = String::from_utf8_lossy(&all);
    let messages = text
        .lines()
        .map(|line| line.split_once(';').map_or(line, |(_, message)| message));
    let about_gpus: Vec<_> = messages
        .filter(|line| LOG_MARKS.iter().any(|mark| line.contains(mark)))
        .map(String::from)
        .collect();
    Ok(about_gpus[about_gpus.len().saturating_sub(LOG_LINES)..].to_vec())
}
