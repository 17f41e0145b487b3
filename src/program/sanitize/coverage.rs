//! How much of what a program launched was executed.

use std::collections::HashMap;

use serde::Serialize;

/// In all, and for each kernel.
#[derive(Default, Serialize)]
pub struct Coverage {
    #[serde(flatten)]
    pub total: Tally,
    /// They are in no other count.
    pub launches_never_run: u64,
    /// In the order of their first launches. Kernels of one name share a row.
    pub kernels: Vec<KernelCoverage>,
    #[serde(skip)]
    rows: HashMap<String, usize>,
}

#[derive(Serialize)]
pub struct KernelCoverage {
    pub name: String,
    #[serde(flatten)]
    pub tally: Tally,
}

/// Each group is checked, left out, not chosen, or not executable.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub launches: u64,
    /// At least one group of each was executed to its end.
    pub launches_checked: u64,
    pub groups: u64,
    pub groups_checked: u64,
    /// By sampling.
    pub groups_left_out: u64,
    /// Their kernels were not among those that the user named.
    pub groups_not_chosen: u64,
    /// A note says why.
    pub groups_not_executable: u64,
}

/// Why some groups of a launch were not executed.
#[derive(Clone, Copy, PartialEq)]
pub enum Omission {
    LeftOut,
    NotChosen,
    NotExecutable,
}

impl Coverage {
    /// Counts one launch. `rest` holds for the groups that were not checked.
    pub(super) fn add(&mut self, kernel: &str, groups: u64, groups_checked: u64, rest: Omission) {
        if !self.rows.contains_key(kernel) {
            self.rows.insert(kernel.to_owned(), self.kernels.len());
            self.kernels.push(KernelCoverage {
                name: kernel.to_owned(),
                tally: Tally::default(),
            });
        }
        let row = &mut self.kernels[self.rows[kernel]];
        for tally in [&mut row.tally, &mut self.total] {
            tally.add(groups, groups_checked, rest);
        }
    }
}

impl Tally {
    fn add(&mut self, groups: u64, groups_checked: u64, rest: Omission) {
        self.launches += 1;
        self.launches_checked += u64::from(groups_checked > 0);
        self.groups = self.groups.saturating_add(groups);
        self.groups_checked += groups_checked;
        let omitted = match rest {
            Omission::LeftOut => &mut self.groups_left_out,
            Omission::NotChosen => &mut self.groups_not_chosen,
            Omission::NotExecutable => &mut self.groups_not_executable,
        };
        *omitted = omitted.saturating_add(groups - groups_checked);
    }
}
