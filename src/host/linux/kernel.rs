//! What the running kernel says of itself and of its GPU drivers.

use std::fs::Metadata;
use std::io::{self, Read};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use super::root::{Root, open_without_waiting};
use crate::{symptom, text};

/// The modules that drive GPUs, or hand them to a virtual machine.
const GPU_MODULES: [&str; 12] = [
    "nvidia",
    "nvidia_uvm",
    "nouveau",
    "amdgpu",
    "radeon",
    "i915",
    "xe",
    "panfrost",
    "panthor",
    "msm",
    "asahi",
    "vfio_pci",
];
/// How many of their messages are kept, counting from the newest.
const MAX_LOG_LINES: usize = 10;
const MAX_LOG_BYTES: usize = 8 << 20;
/// One read of `/dev/kmsg` gives one record, and fails if the record does not fit.
const MAX_RECORD_BYTES: usize = 8192;
/// Major 1 and minor 11, as Linux packs them.
const LOG_DEVICE: u64 = 0x10b;

/// As `uname -r` prints it.
pub fn release(root: Root) -> Option<String> {
    let text = root
        .text("/proc/sys/kernel/osrelease")
        .or_else(|_| root.text("/proc/version"))
        .ok()?;
    let mut words = text.trim_start_matches("Linux version ").split_whitespace();
    words.next().map(String::from)
}

/// How often the machine has slept since it started.
pub fn suspend_count(root: Root) -> Option<u64> {
    let text = root.text("/sys/power/suspend_stats/success").ok()?;
    text.trim().parse().ok()
}

/// Those of `GPU_MODULES` that are loaded.
pub fn gpu_modules(root: Root) -> io::Result<Vec<String>> {
    let text = root.text("/proc/modules")?;
    let mut loaded: Vec<String> = Vec::new();
    for name in text.lines().filter_map(|line| line.split(' ').next()) {
        if GPU_MODULES.contains(&name) && !loaded.iter().any(|known| known == name) {
            loaded.push(name.to_owned());
        }
    }
    Ok(loaded)
}

/// The version of NVIDIA's module that is loaded, which after an update is not the one installed.
pub fn nvidia_module_version(root: Root) -> Option<String> {
    let is_version =
        |word: &&str| word.contains('.') && word.chars().all(|c| c.is_ascii_digit() || c == '.');
    let text = root.text("/proc/driver/nvidia/version").ok()?;
    let first_line = text.lines().next()?;
    first_line
        .split_whitespace()
        .find(is_version)
        .map(String::from)
}

/// The newest messages in the kernel's log that report trouble with a GPU.
pub fn gpu_log(root: Root) -> io::Result<Vec<String>> {
    let log = read_log(root)?;
    let mut messages = Vec::new();
    for record in String::from_utf8_lossy(&log).lines() {
        let message = match record.split_once(';') {
            Some((_priority_and_time, message)) => message,
            None => record,
        };
        let message = text::prefix(message, MAX_RECORD_BYTES);
        if symptom::is_kernel_trouble(message) {
            messages.push(message.to_owned());
        }
    }
    Ok(messages.split_off(messages.len().saturating_sub(MAX_LOG_LINES)))
}

fn read_log(root: Root) -> io::Result<Vec<u8>> {
    let located = root.locate("/dev/kmsg")?;
    if !can_hold_log(&located.metadata()?) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut device = open_without_waiting(&located)?;
    let mut log = Vec::new();
    let mut record = [0; MAX_RECORD_BYTES];
    while log.len() < MAX_LOG_BYTES {
        match device.read(&mut record) {
            Ok(0) | Err(_) => break,
            Ok(length) => log.extend(&record[..length]),
        }
    }
    Ok(log)
}

/// An image may have any device under the log's name, and opening a watchdog starts it.
fn can_hold_log(file: &Metadata) -> bool {
    file.is_file() || (file.file_type().is_char_device() && file.rdev() == LOG_DEVICE)
}

#[cfg(test)]
mod tests {
    use super::super::testing::Image;
    use super::*;

    #[test]
    fn only_the_newest_trouble_is_kept_from_the_log() {
        let log: String = (0..12)
            .map(|n| format!("4,{n},0,-;NVRM: Xid {n}\n6,{n},0,-;usb 1-1: new device\n"))
            .collect();
        let image = Image::new().file("/dev/kmsg", &log);
        let expected: Vec<_> = (2..12).map(|n| format!("NVRM: Xid {n}")).collect();
        assert_eq!(gpu_log(image.root()).unwrap(), expected);
    }
}
