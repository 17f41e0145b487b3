//! The arithmetic that atomics and work-group functions share.

use super::maths::Precision;
use crate::kernel::builtins::{Combination, Scalar};
use crate::kernel::execute::word::{low_bits, signed};

/// A combination of two numbers of one type.
#[derive(Clone, Copy)]
pub struct Combiner {
    pub combination: Combination,
    pub scalar: Scalar,
}

impl Combiner {
    pub fn of(self, a: u64, b: u64) -> u64 {
        if let Some(precision) = self.precision() {
            // A double holds more than twice a float's digits, so rounding twice does no harm.
            return precision.nearest(self.of_floats(precision.value(a), precision.value(b)));
        }
        let is_less = if self.scalar.is_signed_integer() {
            signed(a, self.bits()) < signed(b, self.bits())
        } else {
            a < b
        };
        let result = match self.combination {
            Combination::Add => a.wrapping_add(b),
            Combination::Subtract => a.wrapping_sub(b),
            Combination::Multiply => a.wrapping_mul(b),
            Combination::Min if is_less => a,
            Combination::Max if !is_less => a,
            Combination::Min | Combination::Max => b,
            Combination::And => a & b,
            Combination::Or => a | b,
            Combination::Xor => a ^ b,
            Combination::LogicalAnd => (a != 0 && b != 0).into(),
            Combination::LogicalOr => (a != 0 || b != 0).into(),
            Combination::LogicalXor => ((a != 0) != (b != 0)).into(),
        };
        result & low_bits(self.bits())
    }

    /// The result for no values at all.
    pub fn identity(self) -> u64 {
        if let Some(precision) = self.precision() {
            return precision.nearest(match self.combination {
                Combination::Multiply => 1.0,
                Combination::Min => f64::INFINITY,
                Combination::Max => f64::NEG_INFINITY,
                _ => 0.0,
            });
        }
        let ones = low_bits(self.bits());
        let greatest = ones >> u32::from(self.scalar.is_signed_integer());
        match self.combination {
            Combination::Multiply | Combination::LogicalAnd => 1,
            Combination::Min => greatest,
            Combination::Max => ones & !greatest,
            Combination::And => ones,
            _ => 0,
        }
    }

    pub fn bits(self) -> u32 {
        self.scalar.bytes() * 8
    }

    /// `None` for integers.
    fn precision(self) -> Option<Precision> {
        Precision::of_bits(self.bits()).filter(|_| self.scalar.is_float())
    }

    /// No built-in combines the bits of floats.
    fn of_floats(self, a: f64, b: f64) -> f64 {
        match self.combination {
            Combination::Subtract => a - b,
            Combination::Multiply => a * b,
            Combination::Min => a.min(b),
            Combination::Max => a.max(b),
            _ => a + b,
        }
    }
}
