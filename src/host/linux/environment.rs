//! What a program runs in: its distribution, its sandbox, its service and its cache folder.

use std::path::Path;

use super::root::{Root, Wanted};
use crate::host::Surroundings;
use crate::report::host::{Access, Folder, Isolation, Service};

/// Docker, Podman and Singularity each leave one of these.
const CONTAINER_FILES: [&str; 3] = ["/.dockerenv", "/run/.containerenv", "/.singularity.d"];
const CONTAINER_VARIABLES: [&str; 2] = ["KUBERNETES_SERVICE_HOST", "container"];

/// The variables from which PoCL takes its cache folder, in its order, and what it appends to each.
const POCL_CACHE_PLACES: [(&str, &str); 3] = [
    ("POCL_CACHE_DIR", ""),
    ("XDG_CACHE_HOME", "/pocl/kcache"),
    ("HOME", "/.cache/pocl/kcache"),
];

/// The distribution's id, then the ids of those that it is like.
pub fn distribution(root: Root) -> Vec<String> {
    let os_release = root
        .text("/etc/os-release")
        .or_else(|_| root.text("/usr/lib/os-release"))
        .unwrap_or_default();
    let mut ids = Vec::new();
    for field in ["ID=", "ID_LIKE="] {
        if let Some(value) = os_release.lines().find_map(|line| line.strip_prefix(field)) {
            let unquoted = value.trim_matches(['"', '\'']);
            ids.extend(unquoted.split_whitespace().map(String::from));
        }
    }
    ids
}

/// Whatever stands between a program and the machine's drivers.
pub fn isolation(root: Root, kernel_release: Option<&str>) -> Vec<Isolation> {
    let mut found = Vec::new();
    if CONTAINER_FILES.iter().any(|file| root.exists(file))
        || CONTAINER_VARIABLES
            .iter()
            .any(|name| root.has_variable(name))
    {
        found.push(Isolation::Container);
    }
    if root.exists("/.flatpak-info") || root.has_variable("FLATPAK_ID") {
        found.push(Isolation::Flatpak);
    }
    if root.has_variable("SNAP") {
        found.push(Isolation::Snap);
    }
    if kernel_release.is_some_and(|release| release.to_lowercase().contains("microsoft")) {
        found.push(Isolation::Wsl);
    }
    found
}

/// The folder in which PoCL keeps compiled kernels, and whether it can write there.
pub fn pocl_cache(root: Root) -> Option<Folder> {
    let path = pocl_cache_path(root)?;
    // PoCL makes the folder if it can, so the nearest part that exists decides.
    let nearest = Path::new(&path)
        .ancestors()
        .find(|part| root.exists(part))?;
    let access = if root.is_folder(nearest) {
        root.access(nearest, Wanted::WRITE_OK | Wanted::EXEC_OK)
    } else {
        Access::Failed(format!("{} is not a folder", nearest.display()))
    };
    Some(Folder { path, access })
}

fn pocl_cache_path(root: Root) -> Option<String> {
    for (variable, ending) in POCL_CACHE_PLACES {
        if let Some(folder) = root.variable(variable)
            && !folder.is_empty()
        {
            return Some(folder + ending);
        }
    }
    None
}

/// The systemd unit of a process, and how its variables fall short of those of clscope's shell.
pub fn service(root: Root, pid: u32) -> Service {
    let control_groups = root.text(format!("/proc/{pid}/cgroup")).unwrap_or_default();
    let unit = control_groups
        .lines()
        .filter_map(|line| line.rsplit('/').next())
        .find(|name| name.ends_with(".service"));

    let mut shell_only = Surroundings::own().relevant_variables();
    shell_only.retain(|name, value| root.variable(name).as_ref() != Some(value));
    Service {
        pid,
        unit: unit.map(String::from),
        shell_only,
        devices_in_shell: None,
    }
}
