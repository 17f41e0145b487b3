//! Looks at all the addresses of a step at once, with no branch for each.

use super::simd::vectorised;

/// What is known of some addresses, whose offsets from a start should lie in `0..=last`.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    /// Its top bit is set if some offset lies outside.
    excess: u64,
    /// The bits that some offset has.
    in_any: u64,
    /// The bits that some offset lacks.
    not_in_all: u64,
}

impl Survey {
    #[inline(always)]
    pub fn of(addresses: &[u64], start: u64, last: u64) -> Survey {
        survey(addresses, start, last)
    }

    /// Takes in one more.
    #[inline(always)]
    pub fn with(self, offset: u64, last: u64) -> Survey {
        Survey {
            excess: self.excess | excess(offset, last),
            in_any: self.in_any | offset,
            not_in_all: self.not_in_all | !offset,
        }
    }

    pub fn are_all_inside(self) -> bool {
        self.excess >> 63 == 0
    }

    /// `align` is a power of two.
    pub fn are_all_aligned(self, align: u64) -> bool {
        self.in_any & align.saturating_sub(1) == 0
    }

    pub fn are_all_equal(self) -> bool {
        self.in_any & self.not_in_all == 0
    }
}

vectorised! {
    fn survey(addresses: &[u64], start: u64, last: u64) -> Survey {
        let mut survey = Survey::default();
        for address in addresses {
            survey = survey.with(address.wrapping_sub(start), last);
        }
        survey
    }
}

vectorised! {
    /// Whether each address lies `0..=last` bytes after its own start.
    pub fn are_within(addresses: &[u64], starts: &[u64], last: u64) -> bool {
        let mut any = 0;
        for (address, start) in addresses.iter().zip(starts) {
            any |= excess(address.wrapping_sub(*start), last);
        }
        any >> 63 == 0
    }
}

/// Only for an offset in `0..=last` is the top bit of both terms clear.
#[inline(always)]
fn excess(offset: u64, last: u64) -> u64 {
    offset | last.wrapping_sub(offset)
}
