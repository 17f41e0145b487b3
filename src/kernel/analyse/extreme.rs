//! `min` and `max` of integers.

use super::number::{Number, unsigned};
use super::range::{Bound, FAR, Range};
use super::state::State;

/// Which of two values `min` or `max` takes.
#[derive(Clone, Copy)]
pub enum Extreme {
    Min,
    Max,
}

impl State<'_> {
    /// `min(a, b)` or `max(a, b)`.
    pub fn extreme(
        &self,
        extreme: Extreme,
        a: &Number,
        b: &Number,
        is_signed: bool,
        bits: u32,
    ) -> Number {
        if a.is_exact() && b.is_exact() {
            let pick = |a, b| extreme_exactly(extreme, a, b, is_signed, bits);
            return a.exact.zip(&b.exact, pick).into();
        }
        let range = |number: &Number| match self.range(number) {
            range if range.low.value < 0 && !is_signed => Range::within(0, FAR),
            range => range,
        };
        // `max(a, b)` is `-min(-a, -b)`.
        let sign = match extreme {
            Extreme::Min => 1,
            Extreme::Max => -1,
        };
        let result = range_of_min(range(a).scaled(sign), range(b).scaled(sign)).scaled(sign);
        Number::derived(result, self.number_taint(a) | self.number_taint(b))
    }
}

fn extreme_exactly(extreme: Extreme, a: i64, b: i64, is_signed: bool, bits: u32) -> i64 {
    let order = if is_signed {
        a.cmp(&b)
    } else {
        unsigned(a, bits).cmp(&unsigned(b, bits))
    };
    let takes_a = match extreme {
        Extreme::Min => order.is_le(),
        Extreme::Max => order.is_ge(),
    };
    if takes_a { a } else { b }
}

fn range_of_min(a: Range, b: Range) -> Range {
    let (limit, other) = if a.high.value <= b.high.value {
        (a, b)
    } else {
        (b, a)
    };
    // A limit is reached if it is a constant, or if the other value is known to get that far.
    let is_reached = limit.high.is_reached && (limit.is_single() || other.high.is_reached);
    Range {
        low: a.low.lower(b.low),
        high: Bound {
            value: limit.high.value,
            is_reached,
        },
    }
}
