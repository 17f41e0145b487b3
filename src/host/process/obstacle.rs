//! What confines a process and cannot be given to a worker. With any of these, no driver is run.
//!
//! Linux does not show a Landlock sandbox to other processes, so that one is not noticed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fmt, io};

use super::status::{Seccomp, Status};

pub const OWN_PROCESS: &str = "/proc/self";
/// The second has AppArmor's label where another module has the first.
const LABEL_FILES: [&str; 2] = ["attr/current", "attr/apparmor/current"];

/// Why no worker can take a process's place.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    UserNamespace,
    Seccomp,
    SecurityLabel(String),
    DeviceFilter,
    /// The dynamic linker then ignores variables that it would obey in a worker.
    GainedRights,
    /// It started another program while it was being read.
    Changed,
    /// The system would not show this part of it, or give it to a worker.
    Refused {
        part: &'static str,
        error: String,
    },
}

impl Obstacle {
    /// For `map_err`.
    pub fn refused<E: Into<io::Error>>(part: &'static str) -> impl Fn(E) -> Obstacle {
        move |error| Obstacle::Refused {
            part,
            error: error.into().to_string(),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let what = match self {
            Obstacle::UserNamespace => "a user namespace of its own".into(),
            Obstacle::Seccomp => "a seccomp filter".into(),
            Obstacle::SecurityLabel(label) => format!("the security label {label}"),
            Obstacle::DeviceFilter => "a control group that limits its devices".into(),
            Obstacle::GainedRights => {
                return f.write_str("the process gained rights as it started, as sudo does");
            }
            Obstacle::Changed => return f.write_str("the process changed while it was read"),
            Obstacle::Refused { part, error } => {
                write!(f, "clscope cannot take on the process's {part}: {error}")?;
                if !rustix::process::geteuid().is_root() {
                    f.write_str("; run it as root")?;
                }
                return Ok(());
            }
        };
        write!(f, "the process has {what}, which clscope cannot take on")
    }
}

impl std::error::Error for Obstacle {}

/// `process` is its folder in `/proc`.
pub fn check(process: &Path, status: &Status, own: &Status) -> Result<(), Obstacle> {
    if differs(process, "ns/user")? {
        return Err(Obstacle::UserNamespace);
    }
    // Filters cannot be read. Within one container, as many filters are taken for the container's.
    let has_own_filters = matches!(status.seccomp, Seccomp::Filters(_))
        && status.seccomp == own.seccomp
        && !differs(process, "ns/pid")?
        && !differs(process, "ns/mnt")?;
    if status.seccomp != Seccomp::Off && !has_own_filters {
        return Err(Obstacle::Seccomp);
    }
    for file in LABEL_FILES {
        if let Some(label) = label_in(&process.join(file))
            && !is_unconfined(&label)
            && label_in(&Path::new(OWN_PROCESS).join(file)).as_ref() != Some(&label)
        {
            return Err(Obstacle::SecurityLabel(label));
        }
    }
    let vector = std::fs::read(process.join("auxv")).map_err(Obstacle::refused("rights"))?;
    if !started_plainly(&vector) {
        return Err(Obstacle::GainedRights);
    }
    Ok(())
}

/// Whether a link in a process's folder leads elsewhere than clscope's own. A kernel may lack a
/// kind of namespace altogether.
pub fn differs(process: &Path, link: &str) -> Result<bool, Obstacle> {
    let identify = |folder: &Path| folder.join(link).metadata().map(|f| (f.dev(), f.ino()));
    match identify(Path::new(OWN_PROCESS)) {
        Ok(own) => Ok(identify(process).map_err(Obstacle::refused("namespaces"))? != own),
        Err(_) => Ok(false),
    }
}

fn label_in(file: &Path) -> Option<String> {
    let bytes = std::fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.trim_end_matches(['\0', '\n']).to_owned())
}

/// AppArmor has a word for it. SELinux has types for it, which are a label's third part.
fn is_unconfined(label: &str) -> bool {
    let selinux_type = label.split(':').nth(2);
    label == "unconfined"
        || label.ends_with(" (unconfined)")
        || matches!(selinux_type, Some("unconfined_t" | "unconfined_service_t"))
}

/// Whether the auxiliary vector says that the program gained no rights by being started. It is a
/// list of keys and values, each of the program's own width.
fn started_plainly(vector: &[u8]) -> bool {
    const SECURE_KEY: u32 = 23;
    /// Keys are small. A wide one is large where it is really a narrow key and its value.
    const KEY_LIMIT: u64 = 1 << 16;
    let wide: Vec<u64> =
        Vec::from_iter(vector.as_chunks().0.iter().map(|w| u64::from_ne_bytes(*w)));
    if wide.iter().step_by(2).all(|key| *key < KEY_LIMIT) {
        return wide.chunks(2).any(|pair| pair == [SECURE_KEY.into(), 0]);
    }
    let narrow = Vec::from_iter(vector.as_chunks().0.iter().map(|w| u32::from_ne_bytes(*w)));
    narrow.chunks(2).any(|pair| pair == [SECURE_KEY, 0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_label_that_confines_nothing_is_passed_over() {
        assert!(is_unconfined("unconfined"));
        assert!(is_unconfined("vscode (unconfined)"));
        assert!(is_unconfined("system_u:system_r:unconfined_service_t:s0"));
        assert!(!is_unconfined("docker-default (enforce)"));
        assert!(!is_unconfined("unconfined_u:unconfined_r:mozilla_t:s0"));
    }

    #[test]
    fn the_secure_flag_is_read_at_either_width() {
        for (flag, is_plain) in [(0, true), (1, false)] {
            let words = [6u32, 4096, 11, 23, 23, flag, 0, 0];
            let narrow = words.map(u32::to_ne_bytes).concat();
            let wide = words.map(|word| u64::from(word).to_ne_bytes()).concat();
            assert_eq!(started_plainly(&narrow), is_plain);
            assert_eq!(started_plainly(&wide), is_plain);
        }
        assert!(!started_plainly(&[]));
    }
}
