//! The device nodes through which drivers reach GPUs, and whether the user may open them.
//!
//! No node is opened, since that would wake a sleeping GPU.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::accounts::{self, Group, Groups};
use super::root::{Root, Wanted, text_of};
use crate::host::surroundings::own_groups;
use crate::report::host::{Access, Node};

const GPU_NODES: [&str; 6] = [
    "/dev/dri/renderD*",
    "/dev/kfd",
    "/dev/nvidia*",
    "/dev/mali*",
    "/dev/dxg",
    "/dev/kgsl-3d0",
];
const PERMISSION_BITS: u32 = 0o777;
/// From this id on a group is usually a person's own, and has that person's name.
const FIRST_PERSONAL_GROUP: u32 = 1000;

/// The user for whom the nodes are judged.
struct Visitor {
    name: Option<String>,
    /// The groups that the process has, which are those that the user had at login.
    groups: Vec<u32>,
}

/// Fails if `/dev` cannot be listed, where finding no node would prove nothing.
pub fn of_gpus(root: Root) -> io::Result<Vec<Node>> {
    std::fs::read_dir(root.locate("/dev")?)?;
    let paths = root.glob_all(&GPU_NODES);
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let groups = Groups::read(root);
    let visitor = Visitor::of(root);
    let describe_node = |path: &PathBuf| describe(root, path, &groups, &visitor);
    Ok(paths.iter().filter_map(describe_node).collect())
}

/// `None` for a folder, such as `/dev/nvidia-caps`.
fn describe(root: Root, path: &Path, groups: &Groups, visitor: &Visitor) -> Option<Node> {
    root.budget().spend_on_item().ok()?;
    let file = root.locate(path).ok()?.metadata().ok()?;
    if file.is_dir() {
        return None;
    }
    let mut node = Node {
        path: text_of(path),
        access: root.access(path, Wanted::READ_OK | Wanted::WRITE_OK),
        mode: file.mode() & PERMISSION_BITS,
        group_id: file.gid(),
        group: None,
        joined_since_login: false,
    };
    root.budget().spend_on_bytes(groups.file_size()).ok()?;
    if let Some(group) = groups.get(node.group_id) {
        node.joined_since_login = node.access == Access::Denied
            && visitor.is_listed_in(&group)
            && !visitor.groups.contains(&node.group_id);
        if node.group_id < FIRST_PERSONAL_GROUP {
            node.group = Some(group.name);
        }
    }
    Some(node)
}

impl Visitor {
    fn of(root: Root) -> Visitor {
        let (user_id, groups) = match &root.surroundings.identity {
            Some(identity) => (identity.user, identity.groups.clone()),
            None => (rustix::process::geteuid().as_raw(), own_groups()),
        };
        let name = accounts::user(root, user_id).map(|user| user.name);
        Visitor { name, groups }
    }

    fn is_listed_in(&self, group: &Group) -> bool {
        self.name
            .as_ref()
            .is_some_and(|name| group.members.contains(name))
    }
}
