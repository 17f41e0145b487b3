//! Ranges of integers, each end of which says whether the value is known to get there.

use std::cmp::{Reverse, max_by_key};

/// Stands for no bound. It leaves room to add bounds without overflow.
pub const FAR: i64 = 1 << 60;

/// One end of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub value: i64,
    /// The code shows that the value can be this, as a mask, a guard or a count does. Otherwise it
    /// is only known not to go beyond.
    pub is_reached: bool,
}

/// Both ends belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: Bound,
    pub high: Bound,
}

impl Bound {
    pub const fn reached(value: i64) -> Bound {
        let is_reached = true;
        Bound { value, is_reached }
    }

    pub const fn unreached(value: i64) -> Bound {
        let is_reached = false;
        Bound { value, is_reached }
    }

    /// Whether it is as good as no bound.
    pub fn is_far(self) -> bool {
        self.value.unsigned_abs() >= FAR as u64 / 2
    }

    /// Changes the value, unless it is far.
    pub fn map(self, change: impl Fn(i64) -> i64) -> Bound {
        if self.is_far() {
            return self;
        }
        let value = change(self.value).clamp(-FAR, FAR);
        Bound { value, ..self }
    }

    /// Of two equal values, one that is reached wins.
    pub fn lower(self, other: Bound) -> Bound {
        max_by_key(self, other, |end| (Reverse(end.value), end.is_reached))
    }

    /// Of two equal values, one that is reached wins.
    fn higher(self, other: Bound) -> Bound {
        max_by_key(self, other, |end| (end.value, end.is_reached))
    }

    fn scaled(self, factor: i64) -> Bound {
        if self.is_far() {
            return Bound::unreached(FAR * self.value.signum() * factor.signum());
        }
        self.map(|value| value.saturating_mul(factor))
    }

    /// `None` if either is far.
    fn plus(self, other: Bound) -> Option<Bound> {
        if self.is_far() || other.is_far() {
            return None;
        }
        Some(Bound {
            value: self.value + other.value,
            is_reached: self.is_reached && other.is_reached,
        })
    }
}

impl Range {
    pub const ANY: Range = Range::within(-FAR, FAR);
    /// What an id or a counter takes: 0, and then who knows how many more.
    pub const FROM_ZERO: Range = Range {
        low: Bound::reached(0),
        high: Bound::unreached(FAR),
    };

    /// A range whose ends are both reached.
    pub fn reached(low: i64, high: i64) -> Range {
        Range {
            low: Bound::reached(low),
            high: Bound::reached(high),
        }
    }

    /// A range of which neither end is known to be reached.
    pub const fn within(low: i64, high: i64) -> Range {
        Range {
            low: Bound::unreached(low),
            high: Bound::unreached(high),
        }
    }

    pub fn unreached(self) -> Range {
        Range::within(self.low.value, self.high.value)
    }

    pub fn is_single(self) -> bool {
        self.low.value == self.high.value
    }

    /// The smallest range that holds both.
    pub fn hull(self, other: Range) -> Range {
        Range {
            low: self.low.lower(other.low),
            high: self.high.higher(other.high),
        }
    }

    /// Changes both ends, by a function that keeps their order.
    pub fn map(self, change: impl Fn(i64) -> i64) -> Range {
        Range {
            low: self.low.map(&change),
            high: self.high.map(&change),
        }
    }

    pub fn scaled(self, factor: i64) -> Range {
        let mut low = self.low.scaled(factor);
        let mut high = self.high.scaled(factor);
        if factor < 0 {
            std::mem::swap(&mut low, &mut high);
        }
        Range { low, high }
    }

    /// The range of a sum of two independent values.
    pub fn plus(self, other: Range) -> Range {
        Range {
            low: self.low.plus(other.low).unwrap_or(Range::ANY.low),
            high: self.high.plus(other.high).unwrap_or(Range::ANY.high),
        }
    }
}
