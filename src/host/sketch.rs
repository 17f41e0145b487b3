//! Turns any bytes into the files of a machine, for the fuzzer of `doctor --root` and its tests.
//!
//! A sketch is a series of parts. Each starts with a line such as `@@ file /etc/os-release`, and
//! what follows is the file's contents or the link's target. Only the paths of `PATHS` can be
//! made. None of them lies in another, so nothing is ever written through a link.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use memchr::memmem;
use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::{Depth, Surroundings};
use crate::report::Report;

const PART_MARK: &[u8] = b"\n@@ ";
const PID: u32 = 7;
const PATHS: [&str; 32] = [
    "/bin/sh",
    "/dev/dri/renderD128",
    "/dev/kmsg",
    "/dev/nvidia0",
    "/etc/OpenCL/layers/a.lay",
    "/etc/OpenCL/vendors/a.icd",
    "/etc/OpenCL/vendors/b.icd",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/os-release",
    "/etc/passwd",
    "/lib",
    "/opt/rocm",
    "/proc/7/cgroup",
    "/proc/7/environ",
    "/proc/7/status",
    "/proc/driver/nvidia/version",
    "/proc/modules",
    "/proc/sys/kernel/osrelease",
    "/sys/bus/pci/devices/0000:01:00.0/class",
    "/sys/bus/pci/devices/0000:01:00.0/device",
    "/sys/bus/pci/devices/0000:01:00.0/driver",
    "/sys/bus/pci/devices/0000:01:00.0/vendor",
    "/sys/power/suspend_stats/success",
    "/usr/lib/libOpenCL.so",
    "/usr/lib/libOpenCL.so.1",
    "/usr/lib/liba.so",
    "/usr/lib/libnvidia-opencl.so.1",
    "/var/lib/dpkg/status",
    "/var/lib/pacman/local",
];

/// What `doctor --root` gathers from the sketched machine, with `--pid` if it has a process.
pub fn report(sketch: &[u8]) -> Report {
    // In memory, a machine is made several times as fast as on a disk.
    let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir());
    let folder = folder.expect("there is a temporary folder");
    let mut rest = sketch;
    while let Some(mark) = memmem::rfind(rest, PART_MARK) {
        // A part that cannot be made, such as a second one for a path, is left out.
        let _ = make(folder.path(), &rest[mark + PART_MARK.len()..]);
        rest = &rest[..mark];
    }
    let image = Surroundings::below(folder.path()).expect("the folder is there");
    let surroundings = image.clone().of_process(PID).unwrap_or(image);
    Report {
        host: super::facts_within_limits(&surroundings, Depth::Deep).ok(),
        ..Report::default()
    }
}

fn make(root: &Path, part: &[u8]) -> io::Result<()> {
    let mut pieces = part.splitn(2, |byte| *byte == b'\n');
    let heading = String::from_utf8_lossy(pieces.next().unwrap_or_default());
    let contents = pieces.next().unwrap_or_default();
    let (kind, path) = heading.split_once(' ').unwrap_or_default();
    if !PATHS.contains(&path) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let path = root.join(path.trim_start_matches('/'));
    std::fs::create_dir_all(path.parent().unwrap_or(root))?;
    match kind {
        "link" => std::os::unix::fs::symlink(OsStr::from_bytes(contents), path),
        "folder" => std::fs::create_dir(path),
        "pipe" => Ok(mknodat(CWD, path, FileType::Fifo, Mode::RWXU, 0)?),
        _ => io::Write::write_all(&mut std::fs::File::create_new(path)?, contents),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::doctor::{self, Case};

    const SAMPLE: &[u8] = include_bytes!("../../tests/fixtures/machine.sketch");

    fn finding_ids(sketch: &[u8]) -> Vec<&'static str> {
        let report = report(sketch);
        let diagnoses = doctor::diagnose(&Case::of_image(&report));
        let findings = doctor::flatten(&diagnoses);
        findings.iter().map(|finding| finding.id).collect()
    }

    #[test]
    fn no_path_lies_in_another() {
        for path in PATHS {
            let holders = PATHS
                .iter()
                .filter(|other| Path::new(path).starts_with(other));
            assert_eq!(holders.count(), 1, "{path}");
        }
    }

    #[test]
    fn the_sample_reaches_the_readers_and_the_rules() {
        let host = report(SAMPLE).host.unwrap();
        assert_eq!(host.variable("LD_LIBRARY_PATH"), Some("/opt/rocm"));
        assert_eq!((host.gpus().len(), host.nodes().len()), (1, 1));
        assert!(finding_ids(SAMPLE).contains(&"icd-library-missing"));
    }

    #[test]
    fn nothing_waits_on_a_pipe_or_goes_round_a_loop() {
        for path in PATHS {
            for part in [format!("pipe {path}\n"), format!("link {path}\n{path}")] {
                let sketch = [SAMPLE, PART_MARK, part.as_bytes()].concat();
                assert!(!finding_ids(&sketch).is_empty(), "{part}");
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_damaged_machine_is_judged_and_can_be_stored(
            changes in prop::collection::vec((0..SAMPLE.len(), any::<u8>()), 1..12),
        ) {
            let mut sketch = SAMPLE.to_vec();
            for (offset, byte) in changes {
                sketch[offset] = byte;
            }
            let report = report(&sketch);
            doctor::diagnose(&Case::of_image(&report));
            let stored = serde_json::to_string(&report).unwrap();
            prop_assert_eq!(serde_json::from_str::<Report>(&stored).unwrap(), report);
        }
    }
}
