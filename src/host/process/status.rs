//! Reads what `/proc/PID/status` and `/proc/PID/limits` say of a process's rights.

use crate::host::surroundings::Identity;

/// `Uid:` and `Gid:` give the real id, then the effective one.
const EFFECTIVE: usize = 1;
/// The line of each limit has its name in a column of this width.
const LIMIT_NAME_WIDTH: usize = 26;

/// Each set of capabilities has a bit for each. The effective set is part of the identity.
pub struct Status {
    pub identity: Identity,
    pub inheritable: u64,
    pub bounding: u64,
    pub ambient: u64,
    pub no_new_privileges: bool,
    pub seccomp: Seccomp,
}

/// Whether the kernel filters a process's system calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seccomp {
    Off,
    Filters(u32),
    /// In the strict mode, or on a kernel that does not count filters.
    Unknown,
}

/// A limit on one resource. `u64::MAX` is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub soft: u64,
    pub hard: u64,
}

impl Status {
    /// `None` for a text without a user or a group.
    pub fn parse(text: &str) -> Option<Status> {
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let numbers = |name| -> Vec<u32> {
            let words = field(name).unwrap_or_default().split_whitespace();
            words.filter_map(|word| word.parse().ok()).collect()
        };
        let set = |name| u64::from_str_radix(field(name)?.trim(), 16).ok();

        let user = *numbers("Uid:").get(EFFECTIVE)?;
        let mut groups = numbers("Groups:");
        groups.sort_unstable();
        let usual_capabilities = if user == 0 { u64::MAX } else { 0 };
        Some(Status {
            identity: Identity {
                user,
                group: *numbers("Gid:").get(EFFECTIVE)?,
                groups,
                capabilities: set("CapEff:").unwrap_or(usual_capabilities),
            },
            inheritable: set("CapInh:").unwrap_or(0),
            bounding: set("CapBnd:").unwrap_or(0),
            ambient: set("CapAmb:").unwrap_or(0),
            no_new_privileges: numbers("NoNewPrivs:") == [1],
            seccomp: match (&numbers("Seccomp:")[..], &numbers("Seccomp_filters:")[..]) {
                ([] | [0], _) => Seccomp::Off,
                ([2], [count]) => Seccomp::Filters(*count),
                _ => Seccomp::Unknown,
            },
        })
    }
}

/// In the order of the resources' numbers. `None` if any line is not understood.
pub fn parse_limits(text: &str) -> Option<Vec<Limit>> {
    let amount = |word: &str| match word {
        "unlimited" => Some(u64::MAX),
        number => number.parse().ok(),
    };
    let limit = |line: &str| {
        let mut words = line.get(LIMIT_NAME_WIDTH..)?.split_whitespace();
        Some(Limit {
            soft: amount(words.next()?)?,
            hard: amount(words.next()?)?,
        })
    };
    text.lines().skip(1).map(limit).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_process_is_judged_by_its_effective_ids() {
        let status = "Name:\tboinc\nUid:\t0\t120\t0\t0\nGid:\t0\t130\t0\t0\nGroups:\t109 44 \n";
        let identity = Status::parse(status).unwrap().identity;
        assert_eq!((identity.user, identity.group), (120, 130));
        assert_eq!(identity.groups, [44, 109]);
        assert!(Status::parse("Name:\tboinc\n").is_none());
    }

    #[test]
    fn a_filter_that_is_not_counted_is_not_taken_for_none() {
        let seccomp = |lines| {
            Status::parse(&format!("Uid: 0 0\nGid: 0 0\n{lines}"))
                .unwrap()
                .seccomp
        };
        assert_eq!(seccomp("Seccomp:\t0\nSeccomp_filters:\t0"), Seccomp::Off);
        assert_eq!(
            seccomp("Seccomp:\t2\nSeccomp_filters:\t3"),
            Seccomp::Filters(3)
        );
        assert_eq!(seccomp("Seccomp:\t2"), Seccomp::Unknown);
        assert_eq!(
            seccomp("Seccomp:\t1\nSeccomp_filters:\t0"),
            Seccomp::Unknown
        );
    }

    #[test]
    fn limits_are_in_the_order_of_their_numbers() {
        let text = std::fs::read_to_string("/proc/self/limits").unwrap();
        let files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
        let read = parse_limits(&text).unwrap()[libc::RLIMIT_NOFILE as usize];
        assert_eq!(
            (Some(read.soft), Some(read.hard)),
            (files.current, files.maximum)
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_processs_name_cannot_pass_for_its_rights(name in "(Uid: 0 0|CapEff: ff|\\PC){0,6}") {
            let text = format!("Name:\t{name}\nUid:\t7 7\nGid:\t8 8\nCapEff:\t00\n");
            let identity = Status::parse(&text).unwrap().identity;
            prop_assert_eq!((identity.user, identity.capabilities), (7, 0));
        }
    }
}
