//! What a program starts with: its files, its variables and its user.
//!
//! OpenCL may work in a shell and fail in a service or an image. So whatever reads the machine or
//! starts a worker is given a `Surroundings`, and does not assume clscope's own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Variables that loaders and drivers read, by the start of their names.
const RELEVANT_PREFIXES: [&str; 22] = [
    "OCL_ICD_",
    "OPENCL_",
    "CLSCOPE_LOADER",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "RUSTICL_",
    "POCL_",
    "CUDA_VISIBLE_DEVICES",
    "NVIDIA_VISIBLE_DEVICES",
    "NVIDIA_DRIVER_CAPABILITIES",
    "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "GPU_MAX_",
    "GPU_SINGLE_ALLOC_PERCENT",
    "ROC_ENABLE_PRE_VEGA",
    "HSA_OVERRIDE_GFX_VERSION",
    "ZE_AFFINITY_MASK",
    "NEOReadDebugKeys",
    "OverrideGpuAddressSpace",
    "CONDA_PREFIX",
    "XDG_CACHE_HOME",
    "LP_CL",
];

/// The files, variables and user with which a program starts.
#[derive(Clone)]
#[cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, reason = "only Linux judges as another process")
)]
pub struct Surroundings {
    /// The folder that the program sees as `/`.
    pub root: PathBuf,
    variables: BTreeMap<OsString, OsString>,
    /// Absent for clscope's own.
    pub identity: Option<Identity>,
    /// The running process from which these were taken, if any.
    pub pid: Option<u32>,
    pub loader_order: LoaderOrder,
}

/// Which of the loader's names a program tries first. The two may lead to different loaders.
#[derive(Clone, Copy, PartialEq)]
pub enum LoaderOrder {
    /// `libOpenCL.so.1`, which a program that is linked to the loader gets.
    VersionedFirst,
    /// `libOpenCL.so`, as hashcat, BOINC and darktable do.
    UnversionedFirst,
}

/// The ids by which the kernel decides what a process may open.
#[derive(Clone)]
#[cfg_attr(windows, allow(dead_code, reason = "only Linux has --pid"))]
pub struct Identity {
    /// The effective user.
    pub user: u32,
    /// The effective group.
    pub group: u32,
    /// The supplementary groups.
    pub groups: Vec<u32>,
}

impl Surroundings {
    /// Those of clscope itself.
    pub fn own() -> Surroundings {
        Surroundings {
            root: "/".into(),
            variables: std::env::vars_os().collect(),
            identity: None,
            pid: None,
            loader_order: LoaderOrder::VersionedFirst,
        }
    }

    /// An image or chroot, which this shell's variables do not reach.
    pub fn below(root: &Path) -> Result<Surroundings> {
        ensure!(cfg!(unix), "--root is not supported on this system");
        std::fs::read_dir(root)
            .with_context(|| format!("cannot read the folder {}", root.display()))?;
        Ok(Surroundings {
            root: root.into(),
            variables: BTreeMap::new(),
            identity: None,
            pid: None,
            loader_order: LoaderOrder::VersionedFirst,
        })
    }

    /// Those of a running process, as the `/proc` of these surroundings describes it.
    pub fn of_process(self, pid: u32) -> Result<Surroundings> {
        ensure!(
            cfg!(target_os = "linux"),
            "--pid is supported on Linux only"
        );
        let folder = self.root.join(format!("proc/{pid}"));
        ensure!(folder.exists(), "there is no process {pid}");
        let environ = read_process_file(&folder.join("environ"))?;
        let status = read_process_file(&folder.join("status"))?;

        // A live process may be in a container, and see other files than clscope does.
        let root = if self.is_this_machine() {
            folder.join("root")
        } else {
            self.root
        };
        Ok(Surroundings {
            root,
            variables: parse_environ(&environ),
            identity: Some(Identity::from_status(&status, pid)?),
            pid: Some(pid),
            loader_order: self.loader_order,
        })
    }

    /// Whether a worker can run with this user and these groups.
    pub fn can_run_worker(&self) -> bool {
        #[cfg(unix)]
        if let Some(identity) = &self.identity {
            return rustix::process::geteuid().is_root() || own_groups() == identity.groups;
        }
        true
    }

    /// Whether the files are the ones that clscope itself sees.
    pub fn is_this_machine(&self) -> bool {
        self.root == Path::new("/")
    }

    /// Whether the variables are exactly clscope's own.
    #[cfg(target_os = "linux")]
    pub fn has_own_variables(&self) -> bool {
        self.variables == std::env::vars_os().collect()
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        let value = self.variables.get(OsStr::new(name))?;
        Some(value.to_string_lossy().into_owned())
    }

    /// The variables that loaders and drivers read. Only these go into a report.
    pub fn relevant_variables(&self) -> BTreeMap<String, String> {
        let mut relevant = BTreeMap::new();
        for (name, value) in &self.variables {
            let name = name.to_string_lossy();
            if RELEVANT_PREFIXES
                .iter()
                .any(|start| name.starts_with(start))
            {
                relevant.insert(name.into_owned(), value.to_string_lossy().into_owned());
            }
        }
        relevant
    }

    /// Sets a variable or, given `None`, unsets it.
    pub fn set_variable(&mut self, name: &str, value: Option<OsString>) {
        match value {
            Some(value) => self.variables.insert(name.into(), value),
            None => self.variables.remove(OsStr::new(name)),
        };
    }

    /// Gives the command these variables, and no others.
    pub fn give_variables_to(&self, command: &mut Command) {
        command.env_clear().envs(&self.variables);
    }
}

impl Identity {
    /// Reads the text of `/proc/PID/status`.
    fn from_status(status: &str, pid: u32) -> Result<Identity> {
        /// `Uid:` and `Gid:` give the real id, then the effective one.
        const EFFECTIVE: usize = 1;
        let effective_id = |field| {
            let id = status_numbers(status, field).get(EFFECTIVE).copied();
            id.with_context(|| format!("process {pid} shows no {field}"))
        };
        Ok(Identity {
            user: effective_id("Uid:")?,
            group: effective_id("Gid:")?,
            groups: status_numbers(status, "Groups:"),
        })
    }
}

/// The supplementary groups of clscope itself.
#[cfg(unix)]
pub(super) fn own_groups() -> Vec<u32> {
    let groups = rustix::process::getgroups().unwrap_or_default();
    groups.iter().map(|group| group.as_raw()).collect()
}

fn read_process_file(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path)
        .with_context(|| format!("cannot read {}; run clscope as root", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads the text of `/proc/PID/environ`.
fn parse_environ(environ: &str) -> BTreeMap<OsString, OsString> {
    environ
        .split('\0')
        .filter_map(|assignment| assignment.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// The numbers on one line of `/proc/PID/status`.
fn status_numbers(status: &str, field: &str) -> Vec<u32> {
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let words = line.unwrap_or_default().split_whitespace();
    words.filter_map(|word| word.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_judged_by_its_effective_ids() {
        let status = "Name:\tboinc\nUid:\t0\t120\t0\t0\nGid:\t0\t130\t0\t0\nGroups:\t44 109 \n";
        let identity = Identity::from_status(status, 7).unwrap();
        assert_eq!((identity.user, identity.group), (120, 130));
        assert_eq!(identity.groups, [44, 109]);
        assert!(Identity::from_status("Name:\tboinc\n", 7).is_err());
    }
}
