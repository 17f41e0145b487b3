//! What a program runs in: its container or sandbox, its service and its cache folder.

use std::path::Path;

use super::root::{Root, Wanted};
use crate::host::Surroundings;
use crate::report::host::{Access, ContainerEngine, Folder, Isolation, Service};

/// The file that each engine leaves. Docker's is last, since images that it built may hold it.
const CONTAINER_FILES: [(&str, ContainerEngine); 3] = [
    ("/.singularity.d", ContainerEngine::Apptainer),
    ("/run/.containerenv", ContainerEngine::Podman),
    ("/.dockerenv", ContainerEngine::Docker),
];

/// A confined snap has its base as the root folder, and the host's files below another.
const CONFINED_SNAP_FILES: [&str; 2] = ["/meta/snap.yaml", "/var/lib/snapd/hostfs/usr"];

const SUDO_FILES: [&str; 4] = [
    "/usr/bin/sudo",
    "/bin/sudo",
    "/usr/local/bin/sudo",
    "/run/wrappers/bin/sudo",
];

/// The variables from which PoCL takes its cache folder, in its order, and what it appends to each.
const POCL_CACHE_PLACES: [(&str, &str); 3] = [
    ("POCL_CACHE_DIR", ""),
    ("XDG_CACHE_HOME", "/pocl/kcache"),
    ("HOME", "/.cache/pocl/kcache"),
];

/// Whatever stands between a program and the machine's drivers.
pub fn isolation(root: Root, kernel_release: Option<&str>) -> Vec<Isolation> {
    let mut found = Vec::new();
    if container_engine(root).is_some() {
        found.push(Isolation::Container);
    }
    if is_flatpak(root) {
        found.push(Isolation::Flatpak);
    }
    if is_confined_snap(root) {
        found.push(Isolation::Snap);
    }
    if kernel_release.is_some_and(|release| release.to_lowercase().contains("microsoft")) {
        found.push(Isolation::Wsl);
    }
    found
}

/// `None` outside a container.
pub fn container_engine(root: Root) -> Option<ContainerEngine> {
    if root.has_variable("KUBERNETES_SERVICE_HOST") {
        return Some(ContainerEngine::Kubernetes);
    }
    if let Some((_, engine)) = CONTAINER_FILES.iter().find(|(file, _)| root.exists(file)) {
        return Some(*engine);
    }
    match root.variable("container")?.as_str() {
        // These set the variable too, and nobody starts them from an image.
        "" | "flatpak" | "firejail" | "wsl" => None,
        "docker" => Some(ContainerEngine::Docker),
        "podman" => Some(ContainerEngine::Podman),
        _ => Some(ContainerEngine::Other),
    }
}

fn is_flatpak(root: Root) -> bool {
    root.exists("/.flatpak-info")
        || root.has_variable("FLATPAK_ID")
        || root.variable("container").as_deref() == Some("flatpak")
}

/// The variable alone proves nothing: a classic snap, such as an editor, sees the host's files and
/// passes it on to its terminal.
fn is_confined_snap(root: Root) -> bool {
    let Some(snap) = root.variable("SNAP") else {
        return false;
    };
    match root.text(format!("{snap}/meta/snap.yaml")) {
        Ok(manifest) => !manifest
            .lines()
            .any(|line| line.starts_with("confinement:") && line.contains("classic")),
        Err(_) => CONFINED_SNAP_FILES.iter().any(|file| root.exists(file)),
    }
}

/// A folder given to `--root` may hold only a part of a system, so there a missing file proves
/// nothing unless it is a container's.
pub fn lacks_sudo(root: Root) -> bool {
    let is_whole_system = root.surroundings.is_this_machine() || container_engine(root).is_some();
    is_whole_system && !SUDO_FILES.iter().any(|file| root.exists(file))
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
    let control_groups = &root.surroundings.control_groups;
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

#[cfg(test)]
mod tests {
    use super::super::testing::Image;
    use super::*;

    fn marks(image: Image) -> Vec<Isolation> {
        isolation(image.root(), None)
    }

    #[test]
    fn only_a_confined_snap_is_a_sandbox() {
        let snap = || Image::new().variable("SNAP", "/snap/app/2");
        let manifest = "/snap/app/2/meta/snap.yaml";
        assert_eq!(marks(snap()), []);
        assert_eq!(marks(snap().file(manifest, "confinement: classic\n")), []);
        let strict = snap().file(manifest, "confinement: strict\n");
        assert_eq!(marks(strict), [Isolation::Snap]);
        let on_its_base = snap().file("/meta/snap.yaml", "name: core24\n");
        assert_eq!(marks(on_its_base), [Isolation::Snap]);
    }

    #[test]
    fn a_flatpak_is_no_container() {
        let image = Image::new().variable("container", "flatpak");
        assert_eq!(marks(image), [Isolation::Flatpak]);
    }

    #[test]
    fn the_engine_is_told_by_its_own_mark_and_not_by_the_images() {
        let engine = |image: Image| container_engine(image.root());
        let docker = || Image::new().file("/.dockerenv", "");
        assert_eq!(engine(Image::new()), None);
        assert_eq!(engine(docker()), Some(ContainerEngine::Docker));
        let podman = docker().file("/run/.containerenv", "");
        assert_eq!(engine(podman), Some(ContainerEngine::Podman));
        let pod = docker().variable("KUBERNETES_SERVICE_HOST", "cluster");
        assert_eq!(engine(pod), Some(ContainerEngine::Kubernetes));
        let lxc = Image::new().variable("container", "lxc");
        assert_eq!(engine(lxc), Some(ContainerEngine::Other));
    }
}
