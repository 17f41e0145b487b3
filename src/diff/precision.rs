//! How exactly two reports are compared: as far as both tools show, and less so across a fleet.

use crate::opencl::names::DEVICE_KINDS;
use crate::opencl::queries::{CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, CL_DEVICE_TYPE};
use crate::opencl::{Query, Unit};
use crate::read::{Knowledge, knowledge};
use crate::report::{QueueFamily, Report};
use crate::text::units::MIB;

/// Twin cards differ by less, since the driver keeps some memory for itself or for a display.
const TRIFLE: u64 = 2 * MIB;
/// A smaller size, such as that of a cache, is fixed by the chip.
const MIN_VARYING_SIZE: u64 = 16 * TRIFLE;

/// How far two sizes of memory may be apart and count as one.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    None,
    Trifles,
}

/// What counts as the same value in two reports.
#[derive(Clone, Copy)]
pub struct Precision {
    before: Knowledge,
    after: Knowledge,
    tolerance: Tolerance,
}

impl Precision {
    pub fn of(before: &Report, after: &Report, tolerance: Tolerance) -> Precision {
        Precision {
            before: knowledge(before),
            after: knowledge(after),
            tolerance,
        }
    }

    /// `rounding` is that of the coarser report, if either rounded the figure.
    pub fn is_same_number(&self, query: &Query, old: u64, new: u64, rounding: Option<u64>) -> bool {
        if query == CL_DEVICE_TYPE {
            return self.is_same_kind(old & DEVICE_KINDS, new & DEVICE_KINDS);
        }
        let known_before = (self.before.shown_bits)(query) | old;
        let known_after = (self.after.shown_bits)(query) | new;
        let known = known_before & known_after;
        let mut margin = rounding.unwrap_or(1);
        if self.tolerance == Tolerance::Trifles && is_varying_size(query, old.min(new)) {
            margin = margin.saturating_add(TRIFLE - 1);
        }
        (old & known).abs_diff(new & known) < margin.max(1)
    }

    /// Most tools leave out whether a device is the default one, so only the kinds are given.
    fn is_same_kind(&self, old: u64, new: u64) -> bool {
        let is_whole = self.before.names_every_device_kind && self.after.names_every_device_kind;
        old == new || (!is_whole && old & new != 0)
    }

    pub fn is_same_list(&self, old: &[u64], new: &[u64]) -> bool {
        old == new
            || (!self.before.shows_whole_lists && new.starts_with(old))
            || (!self.after.shows_whole_lists && old.starts_with(new))
    }

    /// clinfo prints a family's properties again in place of its capabilities.
    pub fn are_same_families(&self, old: &[QueueFamily], new: &[QueueFamily]) -> bool {
        let may_be_copy = |family: &QueueFamily, source: Knowledge| {
            !source.is_first_hand && family.capabilities == family.properties
        };
        let is_same = |(old, new): (&QueueFamily, &QueueFamily)| {
            (&old.name, old.count, old.properties) == (&new.name, new.count, new.properties)
                && (old.capabilities == new.capabilities
                    || may_be_copy(old, self.before)
                    || may_be_copy(new, self.after))
        };
        old.len() == new.len() && old.iter().zip(new).all(is_same)
    }
}

/// Whether the answer is a device's memory, or one of the limits that drivers derive from that.
pub fn is_varying_size(query: &Query, answer: u64) -> bool {
    let is_size = query.unit == Unit::Memory || query == CL_DEVICE_IMAGE_MAX_BUFFER_SIZE;
    is_size && answer >= MIN_VARYING_SIZE
}
