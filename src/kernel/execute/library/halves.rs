//! Between the halves in memory and the wider floats in registers.

use half::f16;

use super::maths::{Precision, Rounding};
use crate::kernel::execute::compute::Computation;

/// From a half to a float.
pub fn widening() -> Computation {
    Computation::unary(f16::to_f32).within(32)
}

/// To a half from a float of so many bytes.
pub fn narrowing(bytes: i64, rounding: Rounding) -> Option<Computation> {
    let from = Precision::of_bits(u32::try_from(bytes * 8).ok()?)?;
    let narrow = move |word: u64| Precision::Half.rounded(from.value(word), rounding);
    Some(Computation::unary(narrow).within(16))
}
