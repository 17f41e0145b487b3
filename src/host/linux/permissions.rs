//! Whether another user may use a file, worked out as the kernel would.
//!
//! The kernel answers that only for the process that asks. Access control lists count as well as
//! the mode, because that is how logind gives the GPU to whoever sits at the machine.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::root::Wanted;
use crate::host::surroundings::Identity;

const SUPERUSER: u32 = 0;
// Where a mode has the three bits of the owner and of the group. The lowest three are everyone's.
const OWNER_SHIFT: u32 = 6;
const GROUP_SHIFT: u32 = 3;

const ACL_ATTRIBUTE: &str = "system.posix_acl_access";
const MAX_ACL_BYTES: usize = 1024;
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

impl Protection {
    fn allows(&self, identity: &Identity, wanted: Wanted) -> bool {
        #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
        let wanted = wanted.bits() as u32;
        let suffices = |permissions: u32| permissions & wanted == wanted;
        let group_permissions = self.mode >> GROUP_SHIFT;

        if identity.user == SUPERUSER {
            return true;
        }
        if identity.user == self.owner {
            return suffices(self.mode >> OWNER_SHIFT);
        }
        if self.acl.is_empty() && is_member(identity, self.group) {
            return suffices(group_permissions);
        }
        // In a file with a list, the group's bits are the most that any entry can grant.
        for entry in &self.acl {
            if self.applies(entry, identity) && suffices(entry.permissions & group_permissions) {
                return true;
            }
        }
        suffices(self.mode)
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
    identity.group == group || identity.groups.contains(&group)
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

    const RENDER_GROUP: u32 = 109;
    /// `user:1000:rw-`, as the kernel stores it.
    const SEAT_ENTRY: [u8; 8] = [2, 0, 6, 0, 0xe8, 3, 0, 0];

    fn may_use(user: u32, groups: &[u32], mode: u32, acl: &[[u8; 8]]) -> bool {
        let identity = Identity {
            user,
            group: user,
            groups: groups.into(),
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
}
