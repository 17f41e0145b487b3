//! Whether another user may use a file, worked out as the kernel would.
//!
//! The kernel answers that only for the process that asks. Access control lists count as well as
//! the mode, because that is how logind gives the GPU to whoever sits at the machine.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::root::Wanted;
use crate::host::surroundings::Identity;

// The capabilities that pass over a file's protection: for anything, and for all but writing.
const OVERRIDES_ALL: u64 = 1 << 1;
const OVERRIDES_READING: u64 = 1 << 2;
// Where a mode has the three bits of the owner and of the group. The lowest three are everyone's.
const OWNER_SHIFT: u32 = 6;
const GROUP_SHIFT: u32 = 3;
const PERMISSION_BITS: u32 = 0o7;

const ACL_ATTRIBUTE: &str = "system.posix_acl_access";
const MAX_ACL_BYTES: usize = 8192;
const ACL_HEADER_BYTES: usize = 4;
const ACL_ENTRY_BYTES: usize = 8;
// The tags of the entries that grant something beyond the mode.
const NAMED_USER: u16 = 2;
const OWNING_GROUP: u16 = 4;
const NAMED_GROUP: u16 = 8;

/// Who owns a file, and what it permits.
struct Protection {
    owner: u32,
    group: u32,
    mode: u32,
    acl: Vec<AclEntry>,
}

/// One line of an access control list.
struct AclEntry {
    tag: u16,
    permissions: u32,
    /// The user or the group, if the tag says that one is named.
    id: u32,
}

/// `path` is where clscope itself finds the file.
pub fn allows(identity: &Identity, path: &Path, wanted: Wanted) -> io::Result<bool> {
    let file = path.metadata()?;
    let protection = Protection {
        owner: file.uid(),
        group: file.gid(),
        mode: file.mode(),
        acl: read_acl(path),
    };
    Ok(protection.allows(identity, wanted))
}

/// Whether the file's mount stands in the way. A device can be written on any mount.
pub fn is_read_only(path: &Path, wanted: Wanted) -> bool {
    use rustix::fs::{StatVfsMountFlags, statvfs};
    wanted.contains(Wanted::WRITE_OK)
        && (path.is_dir() || path.is_file())
        && statvfs(path).is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::RDONLY))
}

impl Protection {
    fn allows(&self, identity: &Identity, wanted: Wanted) -> bool {
        let overriding = if wanted.contains(Wanted::WRITE_OK) {
            OVERRIDES_ALL
        } else {
            OVERRIDES_ALL | OVERRIDES_READING
        };
        #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
        let wanted = wanted.bits() as u32;
        let suffices = |permissions: u32| permissions & wanted == wanted;
        let group_permissions = self.mode >> GROUP_SHIFT;

        if identity.capabilities & overriding != 0 {
            return true;
        }
        if identity.user == self.owner {
            return suffices(self.mode >> OWNER_SHIFT);
        }
        // Linux does not look at a list whose mask is empty.
        if self.acl.is_empty() || group_permissions & PERMISSION_BITS == 0 {
            let is_in_group = is_member(identity, self.group);
            return suffices(if is_in_group {
                group_permissions
            } else {
                self.mode
            });
        }
        // In a file with a list, the group's bits are the most that any entry can grant.
        let grants = |entry: &&AclEntry| suffices(entry.permissions & group_permissions);
        let applies = |entry: &&AclEntry| self.applies(entry, identity);
        let applying: Vec<&AclEntry> = self.acl.iter().filter(applies).collect();
        // The user's own entry outranks their groups', and any of these outranks everyone's bits.
        match applying.iter().find(|entry| entry.tag == NAMED_USER) {
            Some(own) => grants(own),
            None if applying.is_empty() => suffices(self.mode),
            None => applying.iter().any(grants),
        }
    }

    fn applies(&self, entry: &AclEntry, identity: &Identity) -> bool {
        match entry.tag {
            NAMED_USER => entry.id == identity.user,
            OWNING_GROUP => is_member(identity, self.group),
            NAMED_GROUP => is_member(identity, entry.id),
            _ => false,
        }
    }
}

fn is_member(identity: &Identity, group: u32) -> bool {
    identity.group == group || identity.groups.binary_search(&group).is_ok()
}

/// Empty for a file that has none.
fn read_acl(path: &Path) -> Vec<AclEntry> {
    let mut buffer = [0; MAX_ACL_BYTES];
    let length = rustix::fs::getxattr(path, ACL_ATTRIBUTE, &mut buffer[..]).unwrap_or(0);
    let entries = buffer[..length].get(ACL_HEADER_BYTES..).unwrap_or_default();
    let (entries, _incomplete) = entries.as_chunks();
    entries.iter().map(AclEntry::decode).collect()
}

impl AclEntry {
    fn decode(bytes: &[u8; ACL_ENTRY_BYTES]) -> AclEntry {
        let [tag_low, tag_high, permissions, _, id @ ..] = *bytes;
        AclEntry {
            tag: u16::from_le_bytes([tag_low, tag_high]),
            permissions: permissions.into(),
            id: u32::from_le_bytes(id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUPERUSER: u32 = 0;
    const RENDER_GROUP: u32 = 109;
    /// `user:1000:rw-`, as the kernel stores it.
    const SEAT_ENTRY: [u8; 8] = [2, 0, 6, 0, 0xe8, 3, 0, 0];

    fn may_use(user: u32, groups: &[u32], mode: u32, acl: &[[u8; 8]]) -> bool {
        let identity = Identity {
            user,
            group: user,
            groups: groups.into(),
            capabilities: if user == SUPERUSER { u64::MAX } else { 0 },
        };
        let node = Protection {
            owner: SUPERUSER,
            group: RENDER_GROUP,
            mode,
            acl: acl.iter().map(AclEntry::decode).collect(),
        };
        node.allows(&identity, Wanted::READ_OK | Wanted::WRITE_OK)
    }

    #[test]
    fn without_a_list_the_mode_decides() {
        assert!(may_use(1000, &[RENDER_GROUP], 0o660, &[]));
        assert!(!may_use(1000, &[RENDER_GROUP], 0o646, &[]));
        assert!(!may_use(1000, &[], 0o660, &[]));
        assert!(may_use(1000, &[], 0o666, &[]));
        assert!(may_use(SUPERUSER, &[], 0o000, &[]));
    }

    #[test]
    fn a_list_admits_the_user_that_it_names_up_to_its_mask() {
        assert!(may_use(1000, &[], 0o660, &[SEAT_ENTRY]));
        assert!(!may_use(1001, &[], 0o660, &[SEAT_ENTRY]));
        assert!(!may_use(1000, &[], 0o640, &[SEAT_ENTRY]));
    }

    #[test]
    fn an_entry_that_denies_outranks_wider_ones() {
        let user_denied = [2, 0, 0, 0, 0xe8, 3, 0, 0];
        let owning_group = |permissions| [4, 0, permissions, 0, 0, 0, 0, 0];
        let member = &[RENDER_GROUP];
        assert!(!may_use(1000, &[], 0o666, &[user_denied]));
        assert!(may_use(1001, &[], 0o666, &[user_denied]));
        assert!(!may_use(
            1000,
            member,
            0o660,
            &[user_denied, owning_group(6)]
        ));
        assert!(!may_use(1000, member, 0o666, &[owning_group(4)]));
    }

    #[test]
    fn root_passes_by_its_capabilities_and_not_by_its_id() {
        let private = Protection {
            owner: 1000,
            group: 1000,
            mode: 0o600,
            acl: Vec::new(),
        };
        let root_with = |capabilities| Identity {
            user: SUPERUSER,
            group: 0,
            groups: Vec::new(),
            capabilities,
        };
        assert!(!private.allows(&root_with(0), Wanted::READ_OK));
        assert!(private.allows(&root_with(OVERRIDES_READING), Wanted::READ_OK));
        assert!(!private.allows(&root_with(OVERRIDES_READING), Wanted::WRITE_OK));
    }
}
