//! Integer operations. Exact values wrap as the hardware does; symbols are taken not to overflow.

use super::number::{Bound, Exact, Number, Origin, Range, Taint};
use super::state::{State, Value, derived};
use crate::kernel::ir::{Arithmetic, Cast};

const MAX_TERMS: usize = 4;
/// A shift that leaves no more bits than this picks out a field, as a mask does.
const FIELD_BITS: u32 = 12;

/// Exact values are kept sign-extended, and truth values as 0 or 1.
fn wrapped(value: i64, bits: u32) -> i64 {
    if bits == 1 {
        value & 1
    } else {
        value << (64 - bits) >> (64 - bits)
    }
}

pub fn unsigned(value: i64, bits: u32) -> u64 {
    value as u64 & u64::MAX >> (64 - bits)
}

fn exactly(operator: Arithmetic, a: i64, b: i64, bits: u32) -> i64 {
    let (left, right, shift) = (unsigned(a, bits), unsigned(b, bits), b as u32 % bits);
    let result = match operator {
        Arithmetic::Add => a.wrapping_add(b),
        Arithmetic::Subtract => a.wrapping_sub(b),
        Arithmetic::Multiply => a.wrapping_mul(b),
        Arithmetic::Divide { is_signed: true } => a.checked_div(b).unwrap_or(0),
        Arithmetic::Divide { .. } => left.checked_div(right).unwrap_or(0) as i64,
        Arithmetic::Remainder { is_signed: true } => a.checked_rem(b).unwrap_or(0),
        Arithmetic::Remainder { .. } => left.checked_rem(right).unwrap_or(0) as i64,
        Arithmetic::ShiftLeft => a << shift,
        Arithmetic::ShiftRight { is_signed: true } => a >> shift,
        Arithmetic::ShiftRight { .. } => (left >> shift) as i64,
        Arithmetic::And => a & b,
        Arithmetic::Or => a | b,
        Arithmetic::Xor => a ^ b,
    };
    wrapped(result, bits)
}

impl<'a> State<'a> {
    pub fn arithmetic(
        &self,
        operator: Arithmetic,
        a: &Value<'a>,
        b: &Value<'a>,
        bits: u32,
    ) -> Value<'a> {
        let constant = |value: &Value| {
            if let Value::Number(number) = value {
                number.constant()
            } else {
                None
            }
        };
        let unknown = || Value::Unknown(self.taint(a) | self.taint(b));
        match (a, b) {
            (Value::Number(a), Value::Number(b)) if a.is_exact() && b.is_exact() => {
                return Value::Number(
                    a.exact
                        .zip(&b.exact, |a, b| exactly(operator, a, b, bits))
                        .into(),
                );
            }
            (Value::Test(test), _) if operator == Arithmetic::Xor && constant(b) == Some(1) => {
                return Value::Test(test.negated().into());
            }
            _ => {}
        }
        let is_commutative = matches!(
            operator,
            Arithmetic::Multiply | Arithmetic::And | Arithmetic::Or
        );
        let (a, b) = if is_commutative && constant(a).is_some() {
            (b, a)
        } else {
            (a, b)
        };
        let result = match (operator, constant(b)) {
            (Arithmetic::Add | Arithmetic::Subtract, _) => Some(self.number(a, bits).plus(
                if operator == Arithmetic::Add { 1 } else { -1 },
                &self.number(b, bits),
            ))
            .map(|sum| self.simplified(sum)),
            (Arithmetic::Multiply, None) => {
                Some(self.product(&self.number(a, bits), &self.number(b, bits)))
            }
            (Arithmetic::Divide { .. }, None) => {
                group_number(&self.number(a, bits), &self.number(b, bits))
            }
            (Arithmetic::Xor, _) | (_, None) => None,
            (_, Some(amount)) => self.by_constant(operator, &self.number(a, bits), amount, bits),
        };
        match result {
            Some(number) if bits < 32 => {
                self.cast(Cast::Truncate, &Value::Number(number), 64, bits)
            }
            Some(number) => Value::Number(number),
            None => unknown(),
        }
    }

    /// Keeps sums short, and sees that a global id less its local id is the same for a whole group.
    pub fn simplified(&self, mut sum: Number) -> Number {
        let has = |sum: &Number, factor: i64, origin| {
            sum.terms
                .iter()
                .any(|(own, symbol)| *own == factor && symbol.origin == origin)
        };
        for dimension in 0..3 {
            let ids = [Origin::GlobalId(dimension), Origin::LocalId(dimension)];
            if has(&sum, 1, ids[0]) && has(&sum, -1, ids[1]) {
                sum.terms
                    .retain(|(_, symbol)| !ids.contains(&symbol.origin));
                sum = sum.plus(1, &derived(Range::FROM_ZERO, Taint::default()));
            }
        }
        if sum.terms.len() <= MAX_TERMS {
            return sum;
        }
        let unknown = Number {
            exact: Exact::Same(0),
            terms: sum.terms,
        };
        Number::from(sum.exact).plus(
            unknown.stride(),
            &derived(Range::ANY, self.taint_of(&unknown)),
        )
    }

    fn product(&self, a: &Number, b: &Number) -> Number {
        let multiple = |number: &Number| {
            self.active_values(&number.exact)
                .fold(number.stride(), super::number::gcd)
                .max(1)
        };
        derived(Range::ANY, self.taint_of(a) | self.taint_of(b))
            .times(multiple(a).wrapping_mul(multiple(b)))
    }

    fn by_constant(
        &self,
        operator: Arithmetic,
        number: &Number,
        amount: i64,
        bits: u32,
    ) -> Option<Number> {
        let power = Some(amount)
            .filter(|shift| (0..i64::from(bits.min(60))).contains(shift))
            .map(|shift| 1i64 << shift);
        match operator {
            Arithmetic::Multiply => Some(number.times(amount)),
            Arithmetic::ShiftLeft if i64::from(bits) - amount > 8 || bits < 32 => {
                Some(number.times(power?))
            }
            Arithmetic::ShiftRight { is_signed } => {
                let left = bits - power.map(|_| amount as u32)?;
                let range = self.range(number);
                match !is_signed
                    && bits >= 32
                    && (range.low.value < 0 || range.high.value >> (bits - 1) > 0)
                {
                    true if left <= FIELD_BITS && range.high.is_far() => Some(derived(
                        Range::reached(0, (1 << left) - 1),
                        self.taint_of(number),
                    )),
                    true => Some(derived(
                        Range::within(0, super::number::FAR),
                        self.taint_of(number),
                    )),
                    false => Some(self.quotient(number, power?)),
                }
            }
            Arithmetic::Divide { .. } if amount > 0 && self.range(number).low.value >= 0 => {
                Some(self.quotient(number, amount))
            }
            Arithmetic::Remainder { is_signed } if amount > 0 => {
                Some(self.remainder(number, amount, is_signed))
            }
            Arithmetic::And => self.masked(number, amount),
            // Setting bits that are known to be clear adds them.
            Arithmetic::Or
                if amount >= 0
                    && self.product(number, &1.into()).stride().trailing_zeros()
                        >= 64 - amount.leading_zeros() =>
            {
                Some(number.shifted(amount))
            }
            _ => None,
        }
    }

    fn quotient(&self, number: &Number, divisor: i64) -> Number {
        if number.stride() % divisor == 0 {
            let terms = number
                .terms
                .iter()
                .map(|(factor, symbol)| (factor / divisor, symbol.clone()))
                .collect();
            return Number {
                exact: number.exact.map(|value| value.div_euclid(divisor)),
                terms,
            };
        }
        let (range, divide) = (self.range(number), |bound: Bound| {
            bound.map(|value| value.div_euclid(divisor))
        });
        derived(
            Range {
                low: divide(range.low),
                high: divide(range.high),
            },
            self.taint_of(number),
        )
    }

    fn remainder(&self, number: &Number, modulus: i64, is_signed: bool) -> Number {
        let range = self.range(number);
        let may_be_negative = range.low.value < 0;
        if !may_be_negative && range.high.value < modulus {
            return number.clone();
        }
        if may_be_negative && is_signed {
            let low = if range.low.is_reached {
                Bound::reached(range.low.value.max(1 - modulus))
            } else {
                Bound::at(1 - modulus)
            };
            return derived(
                Range {
                    low,
                    high: Bound {
                        value: modulus - 1,
                        is_reached: range.high.value >= modulus,
                    },
                },
                self.taint_of(number),
            );
        }
        // The unknown part steps through the residues by what it has in common with the modulus.
        let step = super::number::gcd(number.stride(), modulus);
        let last = modulus / step - 1;
        let steps_taken = (range.high.value - range.low.value) / number.stride().max(1);
        let is_covered = steps_taken >= last && (range.high.is_far() || range.high.is_reached);
        let turns = if is_covered {
            Range::reached(0, last)
        } else {
            Range::within(0, last)
        };
        Number::from(number.exact.map(|value| value.rem_euclid(step)))
            .plus(step, &derived(turns, self.taint_of(number)))
    }

    fn masked(&self, number: &Number, mask: i64) -> Option<Number> {
        let Some(step) = 1i64
            .checked_shl(mask.trailing_zeros())
            .filter(|step| *step > 0)
        else {
            return Some(0.into());
        };
        let shifted = if step == 1 {
            number.clone()
        } else {
            self.quotient(number, step)
        };
        let kept = match mask / step {
            -1 => shifted,
            ones @ 1..super::number::FAR if ones & (ones + 1) == 0 => {
                self.remainder(&shifted, ones + 1, false)
            }
            some @ 1..super::number::FAR => derived(Range::within(0, some), self.taint_of(number)),
            _ => return None,
        };
        Some(kept.times(step))
    }

    pub fn cast(&self, cast: Cast, value: &Value<'a>, from: u32, to: u32) -> Value<'a> {
        let fits = |number: &Number, bits: u32| {
            let range = self.range(number);
            range.low.value >= 0 && range.high.value < 1 << bits
        };
        match (cast, value) {
            // An address that was turned into a number may be rounded, so it is followed no further.
            (Cast::PointerToInteger, _) => Value::Unknown(
                self.taint(value)
                    | Taint {
                        varies: false,
                        roots: !0,
                    },
            ),
            (Cast::Same, _) | (Cast::ZeroExtend | Cast::Truncate, Value::Test(_)) => value.clone(),
            (_, Value::Number(number)) if number.is_exact() => {
                Value::Number(Number::from(number.exact.map(|value| match cast {
                    Cast::ZeroExtend => unsigned(value, from) as i64,
                    Cast::SignExtend if from == 1 => -value,
                    _ => wrapped(value, to),
                })))
            }
            (Cast::ZeroExtend, Value::Unknown(_)) => Value::Number(self.number(value, from)),
            (Cast::Truncate, Value::Number(number)) if to >= 32 || fits(number, to) => {
                value.clone()
            }
            (Cast::SignExtend, Value::Number(number)) if from >= 32 || fits(number, from - 1) => {
                value.clone()
            }
            (Cast::ZeroExtend, Value::Number(number)) if from >= 32 || fits(number, from) => {
                value.clone()
            }
            _ => Value::Unknown(self.taint(value)),
        }
    }

    /// `min` with `sign` 1, `max` with -1.
    pub fn limited(&self, a: &Number, b: &Number, sign: i64, is_signed: bool, bits: u32) -> Number {
        if a.is_exact() && b.is_exact() {
            let key = |value: i64| {
                i128::from(sign)
                    * if is_signed {
                        i128::from(value)
                    } else {
                        unsigned(value, bits).into()
                    }
            };
            return a
                .exact
                .zip(&b.exact, |a, b| {
                    std::cmp::min_by_key(a, b, |value| key(*value))
                })
                .into();
        }
        let range = |number: &Number| match self.range(number) {
            range if range.low.value < 0 && !is_signed => Range::within(0, super::number::FAR),
            range => range,
        };
        let (first, second) = (range(a).scaled(sign), range(b).scaled(sign));
        let (tighter, looser) = if first.high.value <= second.high.value {
            (first, second)
        } else {
            (second, first)
        };
        // A limit is reached if it is a constant, or if the other value is known to get that far.
        let is_reached = tighter.high.is_reached
            && (tighter.low.value == tighter.high.value || looser.high.is_reached);
        let limited = Range {
            low: first.low.outer(second.low, -1),
            high: Bound {
                is_reached,
                ..tighter.high
            },
        };
        derived(limited.scaled(sign), self.taint_of(a) | self.taint_of(b))
    }
}

/// A global id over the group's size is the same for the whole group.
fn group_number(dividend: &Number, divisor: &Number) -> Option<Number> {
    match (&dividend.terms[..], &divisor.terms[..], &dividend.exact) {
        ([(1, id)], [(1, size)], Exact::Same(0)) => {
            let is_group = (0..3).any(|dimension| {
                id.origin == Origin::GlobalId(dimension)
                    && size.origin == Origin::LocalSize(dimension)
            });
            is_group.then(|| derived(Range::FROM_ZERO, Taint::default()))
        }
        _ => None,
    }
}
