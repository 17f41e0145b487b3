//! Integer operations. Exact values wrap as the hardware does; symbols are taken not to overflow.

use std::rc::Rc;

use super::launch::DIMENSIONS;
use super::number::{Exact, Number, Term, gcd, unsigned, wrapped};
use super::range::{Bound, FAR, Range};
use super::state::{INT_BITS, State, Value};
use super::symbol::{Origin, Taint};
use crate::kernel::ir::{Cast, Conversion, Operator};

/// A longer sum is replaced by one symbol.
const MAX_TERMS: usize = 4;
/// A shift right that leaves no more bits than this picks out a field, as a mask does.
const FIELD_BITS: u32 = 12;
/// The same for a signed value. A wider rest is more often the whole part of a fixed-point number.
const SIGNED_FIELD_BITS: u32 = 6;
/// A shift left that keeps no more bits than this is meant to drop the others, not to multiply.
const TOP_BITS: i64 = 8;

impl<'a> State<'a> {
    pub fn arithmetic(
        &self,
        operator: Operator,
        a: &Value<'a>,
        b: &Value<'a>,
        bits: u32,
    ) -> Value<'a> {
        match (a, b) {
            (Value::Number(a), Value::Number(b)) if a.is_exact() && b.is_exact() => {
                let result = a.exact.zip(&b.exact, |a, b| exactly(operator, a, b, bits));
                return Value::Number(result.into());
            }
            // Clang writes `!test` so.
            (Value::Test(test), _) if operator == Operator::Xor && b.constant() == Some(1) => {
                return Value::Test(Rc::new(test.negated()));
            }
            _ => {}
        }
        let is_commutative = matches!(operator, Operator::Multiply | Operator::And | Operator::Or);
        let result = if is_commutative && a.constant().is_some() {
            self.symbolically(operator, b, a, bits)
        } else {
            self.symbolically(operator, a, b, bits)
        };
        match result {
            Some(number) if bits >= INT_BITS => Value::Number(number),
            Some(number) => {
                let truncation = Cast {
                    conversion: Conversion::Truncate,
                    from_bits: 64,
                    to_bits: bits,
                };
                self.cast(truncation, &Value::Number(number))
            }
            None => self.unknown_from([a, b]),
        }
    }

    /// `None` if nothing is known of the result.
    fn symbolically(&self, operator: Operator, a: &Value, b: &Value, bits: u32) -> Option<Number> {
        let number = |value| self.as_number(value, bits);
        match (operator, b.constant()) {
            (Operator::Add, _) => Some(self.simplified(number(a).plus_multiple(1, &number(b)))),
            (Operator::Subtract, _) => {
                let (a, b) = (number(a), number(b));
                let distance = self.address_distance(&a, &b);
                Some(distance.unwrap_or_else(|| self.simplified(a.minus(&b))))
            }
            (Operator::ShiftLeft, None) => self.doubled(a.constant()?, &number(b), bits),
            (Operator::Multiply, None) => Some(self.product(&number(a), &number(b))),
            (Operator::Divide { .. }, None) => group_number(&number(a), &number(b)),
            (Operator::Xor, _) | (_, None) => None,
            (_, Some(amount)) => self.with_constant(operator, &number(a), amount, bits),
        }
    }

    /// Keeps a sum short, and sees that a global id less its local id is one value for a group.
    pub fn simplified(&self, mut sum: Number) -> Number {
        for dimension in 0..DIMENSIONS {
            let global = Origin::GlobalId(dimension);
            let local = Origin::LocalId(dimension);
            if has_term(&sum, 1, global) && has_term(&sum, -1, local) {
                let is_either = |origin| origin == global || origin == local;
                sum.terms.retain(|term| !is_either(term.symbol.origin));
                sum = sum.plus_multiple(1, &Number::derived(Range::FROM_ZERO, Taint::NONE));
            }
        }
        if sum.terms.len() <= MAX_TERMS {
            return sum;
        }
        let unknown_part = Number::from_terms(sum.terms);
        let steps = Number::derived(Range::ANY, self.number_taint(&unknown_part));
        Number::from(sum.exact).plus_multiple(unknown_part.stride(), &steps)
    }

    /// Of a product of unknowns, only what it is a multiple of is kept.
    fn product(&self, a: &Number, b: &Number) -> Number {
        let divisor = |number: &Number| {
            let values = self.active_values(&number.exact);
            values.fold(number.stride(), gcd).max(1)
        };
        let taint = self.number_taint(a) | self.number_taint(b);
        Number::derived(Range::ANY, taint).times(divisor(a).wrapping_mul(divisor(b)))
    }

    /// `constant << times`, if the code keeps that from overflowing.
    fn doubled(&self, constant: i64, times: &Number, bits: u32) -> Option<Number> {
        let range = self.range(times);
        let spare_bits = i64::from(bits.min(INT_BITS) - 1) - i64::from(constant.checked_ilog2()?);
        if range.low.value < 0 || range.high.value >= spare_bits {
            return None;
        }
        let result = range.map(|times| constant << times);
        Some(Number::derived(result, self.number_taint(times)))
    }

    fn with_constant(
        &self,
        operator: Operator,
        number: &Number,
        constant: i64,
        bits: u32,
    ) -> Option<Number> {
        let is_valid_shift = (0..i64::from(bits.min(FAR.ilog2()))).contains(&constant);
        match operator {
            Operator::Multiply => Some(number.times(constant)),
            Operator::ShiftLeft
                if is_valid_shift && (bits < INT_BITS || i64::from(bits) - constant > TOP_BITS) =>
            {
                Some(number.times(1 << constant))
            }
            Operator::ShiftRight { is_signed } if is_valid_shift => {
                Some(self.shifted_right(number, constant as u32, is_signed, bits))
            }
            Operator::Divide { .. } if constant > 0 && self.range(number).low.value >= 0 => {
                Some(self.quotient(number, constant))
            }
            // It rounds towards zero, which keeps the order of the ends.
            Operator::Divide { is_signed: true } if constant > 0 => {
                let range = self.range(number).map(|value| value / constant);
                Some(Number::derived(range, self.number_taint(number)))
            }
            Operator::Remainder { is_signed } if constant > 0 => {
                Some(self.remainder(number, constant, is_signed))
            }
            Operator::And => self.masked(number, constant),
            Operator::Or if constant >= 0 => self.with_bits_set(number, constant),
            _ => None,
        }
    }

    fn shifted_right(&self, number: &Number, shift: u32, is_signed: bool, bits: u32) -> Number {
        let range = self.range(number);
        let may_have_top_bit = range.low.value < 0 || range.high.value >> (bits - 1) > 0;
        let bits_left = bits - shift;
        if is_signed && bits_left <= SIGNED_FIELD_BITS && range.high.is_far() {
            let half = 1 << (bits_left - 1);
            let result = Range {
                low: Bound::unreached(if range.low.value < 0 { -half } else { 0 }),
                high: Bound::reached(half - 1),
            };
            return Number::derived(result, self.number_taint(number));
        }
        if is_signed || bits < INT_BITS || !may_have_top_bit {
            return self.quotient(number, 1 << shift);
        }
        let result = if bits_left <= FIELD_BITS && range.high.is_far() {
            Range::reached(0, (1 << bits_left) - 1)
        } else {
            Range::within(0, FAR)
        };
        Number::derived(result, self.number_taint(number))
    }

    /// Rounds down. The divisor is positive.
    fn quotient(&self, number: &Number, divisor: i64) -> Number {
        let divide = |value: i64| value.div_euclid(divisor);
        if number.stride() % divisor != 0 {
            return Number::derived(self.range(number).map(divide), self.number_taint(number));
        }
        let mut terms = number.terms.clone();
        for term in &mut terms {
            term.factor /= divisor;
        }
        let exact = number.exact.map(divide);
        Number { exact, terms }
    }

    /// The modulus is positive.
    fn remainder(&self, number: &Number, modulus: i64, is_signed: bool) -> Number {
        if let Some(low_bits) = self.address_remainder(number, modulus) {
            return low_bits;
        }
        let range = self.range(number);
        let may_be_negative = range.low.value < 0;
        if !may_be_negative && range.high.value < modulus {
            return number.clone();
        }
        let taint = self.number_taint(number);
        if may_be_negative && is_signed {
            return Number::derived(signed_remainder_range(range, modulus), taint);
        }
        // The unknown part steps through the residues by what it has in common with the modulus.
        let step = gcd(number.stride(), modulus);
        let last_residue = modulus / step - 1;
        let steps_taken = (range.high.value - range.low.value) / number.stride().max(1);
        let takes_all =
            steps_taken >= last_residue && (range.high.is_far() || range.high.is_reached);
        let residues = if takes_all {
            Range::reached(0, last_residue)
        } else {
            Range::within(0, last_residue)
        };
        let exact = number.exact.map(|value| value.rem_euclid(step));
        Number::from(exact).plus_multiple(step, &Number::derived(residues, taint))
    }

    /// `number & mask`, as a division that drops the low bits and a remainder that drops the high.
    fn masked(&self, number: &Number, mask: i64) -> Option<Number> {
        match mask {
            0 => return Some(0.into()),
            // The sign bit alone is no positive divisor.
            i64::MIN => return None,
            _ => {}
        }
        let lowest_bit = 1 << mask.trailing_zeros();
        let shifted = match lowest_bit {
            1 => number.clone(),
            _ => self.quotient(number, lowest_bit),
        };
        let kept = match mask / lowest_bit {
            -1 => shifted,
            ones @ 1..FAR if ones & (ones + 1) == 0 => self.remainder(&shifted, ones + 1, false),
            with_holes @ 1..FAR => {
                Number::derived(Range::within(0, with_holes), self.number_taint(number))
            }
            _ => return None,
        };
        Some(kept.times(lowest_bit))
    }

    /// `number | constant`. Setting bits that are known to be clear adds them.
    fn with_bits_set(&self, number: &Number, constant: i64) -> Option<Number> {
        let clear_bits = self.product(number, &1.into()).stride().trailing_zeros();
        let constant_bits = i64::BITS - constant.leading_zeros();
        (clear_bits >= constant_bits).then(|| number.plus_constant(constant))
    }

    pub fn cast(&self, cast: Cast, value: &Value<'a>) -> Value<'a> {
        match (cast.conversion, value) {
            (Conversion::Reinterpret, _) => value.clone(),
            (Conversion::PointerToInteger, _) => self.address_as_integer(value),
            (Conversion::ZeroExtend | Conversion::Truncate, Value::Test(_)) => value.clone(),
            (_, Value::Number(number)) if number.is_exact() => {
                Value::Number(number.exact.map(|value| cast_exactly(cast, value)).into())
            }
            (_, Value::Number(number)) if self.survives(cast, number) => value.clone(),
            (Conversion::ZeroExtend, Value::Unknown(_)) => {
                Value::Number(self.as_number(value, cast.from_bits))
            }
            _ => Value::Unknown(self.taint(value)),
        }
    }

    /// Whether a truncation or an extension leaves the number as it is.
    fn survives(&self, cast: Cast, number: &Number) -> bool {
        let narrow_bits = match cast.conversion {
            Conversion::Truncate => cast.to_bits,
            _ => cast.from_bits,
        };
        let sign_bits = u32::from(cast.conversion == Conversion::SignExtend);
        if narrow_bits >= INT_BITS || self.fits(number, narrow_bits - sign_bits) {
            return true;
        }
        // A narrow value with no upper bound is a loop's counter, which is taken not to wrap.
        let Range { low, high } = self.range(number);
        cast.conversion != Conversion::Truncate && low.value >= 0 && high.is_far()
    }

    /// Whether the number is sure to lie in the range of an unsigned integer of this width.
    fn fits(&self, number: &Number, bits: u32) -> bool {
        let range = self.range(number);
        range.low.value >= 0 && range.high.value < 1 << bits
    }
}

/// Division by zero gives 0.
fn exactly(operator: Operator, a: i64, b: i64, bits: u32) -> i64 {
    let unsigned_a = unsigned(a, bits);
    let unsigned_b = unsigned(b, bits);
    let shift = b as u32 % bits;
    let result = match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide { is_signed: true } => a.checked_div(b).unwrap_or(0),
        Operator::Divide { .. } => unsigned_a.checked_div(unsigned_b).unwrap_or(0) as i64,
        Operator::Remainder { is_signed: true } => a.checked_rem(b).unwrap_or(0),
        Operator::Remainder { .. } => unsigned_a.checked_rem(unsigned_b).unwrap_or(0) as i64,
        Operator::ShiftLeft => a << shift,
        Operator::ShiftRight { is_signed: true } => a >> shift,
        Operator::ShiftRight { .. } => (unsigned_a >> shift) as i64,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
    };
    wrapped(result, bits)
}

fn cast_exactly(cast: Cast, value: i64) -> i64 {
    match cast.conversion {
        Conversion::ZeroExtend => unsigned(value, cast.from_bits) as i64,
        Conversion::SignExtend if cast.from_bits == 1 => -value,
        _ => wrapped(value, cast.to_bits),
    }
}

/// A signed remainder has the sign of its dividend, which here may be negative.
fn signed_remainder_range(dividend: Range, modulus: i64) -> Range {
    let low = if dividend.low.is_reached {
        Bound::reached(dividend.low.value.max(1 - modulus))
    } else {
        Bound::unreached(1 - modulus)
    };
    let high = Bound {
        value: modulus - 1,
        is_reached: dividend.high.value >= modulus,
    };
    Range { low, high }
}

fn has_term(sum: &Number, factor: i64, origin: Origin) -> bool {
    let mut terms = sum.terms.iter();
    terms.any(|term| term.factor == factor && term.symbol.origin == origin)
}

/// A global id over the group's size is the same for the whole group.
fn group_number(dividend: &Number, divisor: &Number) -> Option<Number> {
    let sole_origin = |number: &Number| match &number.terms[..] {
        [Term { factor: 1, symbol }] => Some(symbol.origin),
        _ => None,
    };
    match (sole_origin(dividend)?, sole_origin(divisor)?) {
        (Origin::GlobalId(of_id), Origin::LocalSize(of_size))
            if of_id == of_size && dividend.exact == Exact::Same(0) =>
        {
            Some(Number::derived(Range::FROM_ZERO, Taint::NONE))
        }
        _ => None,
    }
}
