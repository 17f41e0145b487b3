//! The three widths of float, and the four ways of rounding to one.
//!
//! A double holds every half and every float exactly, so values are passed as doubles.

use std::cmp::Ordering;

use half::f16;

use crate::kernel::execute::word::Word;

/// `half`, `float` or `double`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Half,
    Single,
    Double,
}

/// Which of its two neighbours stands for a value that a type cannot hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

const SUFFIXES: [(&str, Rounding); 4] = [
    ("_rte", Rounding::NearestEven),
    ("_rtz", Rounding::TowardZero),
    ("_rtp", Rounding::Up),
    ("_rtn", Rounding::Down),
];

impl Rounding {
    /// Splits `vstore_half4_rtz` into `vstore_half4` and the rounding that it asks for.
    pub fn split_from(name: &str) -> (&str, Option<Rounding>) {
        for (suffix, rounding) in SUFFIXES {
            if let Some(stem) = name.strip_suffix(suffix) {
                return (stem, Some(rounding));
            }
        }
        (name, None)
    }

    #[inline(always)]
    pub fn to_whole(self, value: f64) -> f64 {
        match self {
            Rounding::NearestEven => value.round_ties_even(),
            Rounding::TowardZero => value.trunc(),
            Rounding::Up => value.ceil(),
            Rounding::Down => value.floor(),
        }
    }
}

impl Precision {
    pub fn of_bits(bits: u32) -> Option<Precision> {
        match bits {
            16 => Some(Precision::Half),
            32 => Some(Precision::Single),
            64 => Some(Precision::Double),
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Precision::Half => 16,
            Precision::Single => 32,
            Precision::Double => 64,
        }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The word of positive infinity, which is the bits of the exponent.
    pub fn infinity(self) -> u64 {
        self.sign_bit() - 2 * self.quiet_bit()
    }

    /// The highest bit of the fraction, which makes a NaN quiet.
    pub fn quiet_bit(self) -> u64 {
        let digits = match self {
            Precision::Half => f16::MANTISSA_DIGITS,
            Precision::Single => f32::MANTISSA_DIGITS,
            Precision::Double => f64::MANTISSA_DIGITS,
        };
        1 << (digits - 2)
    }

    /// The value that a register's word holds.
    #[inline(always)]
    pub fn value(self, word: u64) -> f64 {
        match self {
            Precision::Half => f16::from_word(word).to_f64(),
            Precision::Single => f32::from_word(word).into(),
            Precision::Double => f64::from_word(word),
        }
    }

    /// The word of the nearest float, or of the even one of two.
    #[inline(always)]
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            Precision::Half => nearest_half(value).to_word(),
            Precision::Single => (value as f32).to_word(),
            Precision::Double => value.to_word(),
        }
    }

    /// The word of the value, rounded once.
    pub fn rounded(self, value: f64, rounding: Rounding) -> u64 {
        let nearest = self.nearest(value);
        match self.value(nearest).partial_cmp(&value) {
            Some(error) => self.redirected(nearest, error, rounding),
            None => nearest,
        }
    }

    /// Takes the other neighbour if the nearest lies on the wrong side. `error` is how the nearest
    /// compares with the true value.
    pub fn redirected(self, nearest: u64, error: Ordering, rounding: Rounding) -> u64 {
        let is_negative = nearest & self.sign_bit() != 0;
        let is_too_far_out = error.is_lt() == is_negative;
        let is_on_wrong_side = match rounding {
            Rounding::NearestEven => false,
            Rounding::TowardZero => error.is_ne() && is_too_far_out,
            Rounding::Up => error.is_lt(),
            Rounding::Down => error.is_gt(),
        };
        // The words of one sign are in the order of their magnitudes, up to infinity.
        match (is_on_wrong_side, is_too_far_out) {
            (false, _) => nearest,
            (true, true) => nearest - 1,
            (true, false) => nearest + 1,
        }
    }
}

/// `f16::from_f64` rounds twice, and so can miss. A float whose last bit tells whether anything was
/// lost is rounded to the same half as the value itself.
fn nearest_half(value: f64) -> f16 {
    let truncated = Precision::Single.rounded(value, Rounding::TowardZero);
    let is_inexact = Precision::Single.value(truncated) != value;
    f16::from_f32(f32::from_word(truncated | u64::from(is_inexact)))
}

#[cfg(test)]
mod tests {
    use super::Precision::Half;
    use super::Rounding::*;

    #[test]
    fn a_value_between_any_two_halves_is_rounded_as_asked() {
        for below in 0..Half.infinity() {
            let above = below + 1;
            // Rounding treats infinity as the next power of two.
            let (low, high) = (Half.value(below), Half.value(above).min(65536.0));
            let middle = (low + high) / 2.0;
            for (value, nearest) in [
                (low.next_up(), below),
                (middle.next_down(), below),
                (middle, above & !1),
                (middle.next_up(), above),
            ] {
                let in_each_mode = |value| {
                    [NearestEven, TowardZero, Up, Down].map(|mode| Half.rounded(value, mode))
                };
                assert_eq!(in_each_mode(value), [nearest, below, above, below]);
                let negative = [nearest, below, below, above].map(|word| word | Half.sign_bit());
                assert_eq!(in_each_mode(-value), negative);
            }
        }
    }
}
