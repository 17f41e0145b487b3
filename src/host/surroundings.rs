use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Variables that loaders and drivers read, by the start of their names.
const RELEVANT: [&str; 22] = [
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
    pub root: PathBuf,
    variables: BTreeMap<OsString, OsString>,
    /// Absent for clscope's own.
    pub identity: Option<Identity>,
    pub pid: Option<u32>,
}

#[derive(Clone)]
#[cfg_attr(windows, allow(dead_code, reason = "only Linux has --pid"))]
pub struct Identity {
    pub user: u32,
    pub group: u32,
    pub groups: Vec<u32>,
}

impl Surroundings {
    pub fn own() -> Surroundings {
        Surroundings {
            root: "/".into(),
            variables: std::env::vars_os().collect(),
            identity: None,
            pid: None,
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
        })
    }

    /// These files as a running process has them, with its variables and groups.
    pub fn of_process(self, pid: u32) -> Result<Surroundings> {
        ensure!(
            cfg!(target_os = "linux"),
            "--pid is supported on Linux only"
        );
        let folder = self.root.join(format!("proc/{pid}"));
        ensure!(folder.exists(), "there is no process {pid}");
        let read = |name| {
            let path = folder.join(name);
            let bytes = std::fs::read(&path)
                .with_context(|| format!("cannot read {}; run clscope as root", path.display()))?;
            anyhow::Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        let (environment, status) = (read("environ")?, read("status")?);
        let pairs = environment
            .split('\0')
            .filter_map(|pair| pair.split_once('='));
        let numbers = |field: &str| -> Vec<u32> {
            let line = status
                .lines()
                .find_map(|line| line.strip_prefix(field))
                .unwrap_or_default();
            line.split_whitespace()
                .filter_map(|number| number.parse().ok())
                .collect()
        };
        let effective = |field| {
            numbers(field)
                .get(1)
                .copied()
                .with_context(|| format!("process {pid} shows no {field}"))
        };
        Ok(Surroundings {
            root: if self.is_this_machine() {
                folder.join("root")
            } else {
                self.root
            },
            variables: pairs
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            identity: Some(Identity {
                user: effective("Uid:")?,
                group: effective("Gid:")?,
                groups: numbers("Groups:"),
            }),
            pid: Some(pid),
        })
    }

    /// Whether a worker can run with this user and these groups.
    pub fn can_be_assumed(&self) -> bool {
        #[cfg(unix)]
        return self.identity.as_ref().is_none_or(|identity| {
            let own = rustix::process::getgroups().unwrap_or_default();
            rustix::process::geteuid().is_root()
                || own
                    .iter()
                    .map(|group| group.as_raw())
                    .eq(identity.groups.iter().copied())
        });
        #[cfg(not(unix))]
        true
    }

    pub fn is_this_machine(&self) -> bool {
        self.root == Path::new("/")
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables
            .get(OsStr::new(name))
            .map(|value| value.to_string_lossy().into_owned())
    }

    pub fn relevant_variables(&self) -> BTreeMap<String, String> {
        let text = |text: &OsString| text.to_string_lossy().into_owned();
        let all = self
            .variables
            .iter()
            .map(|(name, value)| (text(name), text(value)));
        all.filter(|(name, _)| RELEVANT.iter().any(|start| name.starts_with(start)))
            .collect()
    }

    pub fn change(&mut self, name: &str, value: Option<OsString>) {
        match value {
            Some(value) => self.variables.insert(name.into(), value),
            None => self.variables.remove(OsStr::new(name)),
        };
    }

    pub fn apply(&self, command: &mut Command) {
        command.env_clear().envs(&self.variables);
    }
}
