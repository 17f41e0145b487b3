//! Gives a thread a process's user, groups and capabilities, in a way that an exec does not undo.

use rustix::io::Result;
use rustix::thread::{self, CapabilitySet, CapabilitySets, Gid, Uid};

use super::status::Status;

/// What a thread must change to have no more rights than a process.
pub struct Rights {
    /// Each of these is absent where it is clscope's own, since only root may set them.
    user: Option<Uid>,
    groups: Option<Vec<Gid>>,
    group: Gid,
    out_of_bounds: u64,
    effective: u64,
    inheritable: u64,
    ambient: u64,
    no_new_privileges: bool,
}

impl Rights {
    /// No set holds more than the process's own, or more than it has in effect.
    pub fn of(process: &Status, own: &Status) -> Rights {
        let (identity, own_identity) = (&process.identity, &own.identity);
        let effective = identity.capabilities & own_identity.capabilities;
        let mut bounding = process.bounding & own.bounding;
        // An exec gives root its whole bounding set.
        if identity.user == 0 {
            bounding &= effective;
        }
        let inheritable = process.inheritable & effective & bounding;
        let groups = identity.groups.iter().map(|id| Gid::from_raw(*id));
        let is_own_user = identity.user == own_identity.user
            && identity.user == rustix::process::getuid().as_raw();
        Rights {
            user: (!is_own_user).then(|| Uid::from_raw(identity.user)),
            groups: (identity.groups != own_identity.groups).then(|| groups.collect()),
            group: Gid::from_raw(identity.group),
            out_of_bounds: own.bounding & !bounding,
            effective,
            inheritable,
            ambient: process.ambient & inheritable,
            no_new_privileges: process.no_new_privileges,
        }
    }

    /// Changes the calling thread alone, and allocates nothing. Each step needs a right that a
    /// later one gives up.
    pub fn take(&self) -> Result<()> {
        for capability in each_of(self.out_of_bounds) {
            thread::remove_capability_from_bounding_set(capability)?;
        }
        if let Some(groups) = &self.groups {
            thread::set_thread_groups(groups)?;
        }
        thread::set_thread_res_gid(self.group, self.group, self.group)?;
        if let Some(user) = self.user {
            thread::set_keep_capabilities(true)?;
            thread::set_thread_res_uid(user, user, user)?;
        }
        let sets = CapabilitySets {
            effective: CapabilitySet::from_bits_retain(self.effective),
            permitted: CapabilitySet::from_bits_retain(self.effective),
            inheritable: CapabilitySet::from_bits_retain(self.inheritable),
        };
        thread::set_capabilities(None, sets)?;
        thread::clear_ambient_capability_set()?;
        for capability in each_of(self.ambient) {
            thread::configure_capability_in_ambient_set(capability, true)?;
        }
        if self.no_new_privileges {
            thread::set_no_new_privs(true)?;
        }
        Ok(())
    }
}

fn each_of(set: u64) -> impl Iterator<Item = CapabilitySet> {
    let bits = (0..u64::BITS).map(|number| 1 << number);
    bits.filter(move |bit| set & bit != 0)
        .map(CapabilitySet::from_bits_retain)
}
