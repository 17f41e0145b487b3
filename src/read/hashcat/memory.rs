//! hashcat's figures for a device's memory, which are not quite the driver's.

use crate::opencl::queries::*;
use crate::read::value::{Rounded, group_number};
use crate::report::{Answers, Platform};
use crate::text::pattern;
use crate::text::units::MIB;

/// Both figures are in whole MiB.
pub struct Memory {
    pub total: u64,
    /// The most that hashcat would put in one buffer.
    pub allocatable: Option<u64>,
}

pub fn is_nvidia(platform: &Platform) -> bool {
    platform.answers.text(CL_PLATFORM_VENDOR) == Some("NVIDIA Corporation")
}

impl Memory {
    /// Reads `8176 MB (limited to 2044 MB …`, or `2044/8176 MB` as older releases write it.
    pub fn in_row(text: &str) -> Option<Memory> {
        let row = pattern!(concat!(
            r"^(?:(?<old_limit>[0-9]+)/)?(?<total>[0-9]+) MB",
            r"(?: \(limited to (?<limit>[0-9]+) MB)?"
        ));
        let found = row.captures(text)?;
        Some(Memory {
            total: group_number(&found, "total")?,
            allocatable: group_number(&found, "limit").or(group_number(&found, "old_limit")),
        })
    }

    pub fn store(self, answers: &mut Answers, is_nvidia: bool) {
        mebibytes(self.total, 1).store(answers, CL_DEVICE_GLOBAL_MEM_SIZE);
        let Some(limit) = self.allocatable else {
            return;
        };
        // hashcat halves the limit where memory is shared with the host, so the driver's may be
        // as much again, and the rounding of both halves. A quarter of all is NVIDIA's own figure.
        let is_drivers_own = is_nvidia && limit == self.total / 4;
        let uncertainty = if is_drivers_own {
            1
        } else {
            limit.saturating_add(2)
        };
        mebibytes(limit, uncertainty).store(answers, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    }
}

fn mebibytes(figure: u64, uncertainty: u64) -> Rounded {
    Rounded {
        bytes: figure.saturating_mul(MIB),
        step: uncertainty.saturating_mul(MIB),
    }
}
