//! Integers of 128 bits, each held as a low and a high word.
//!
//! Kernels hardly mean to use them, but in OpenCL C one literal such as `1ULL` makes its whole
//! expression that wide. As a rule the result is cut to 64 bits again. So the low word is computed
//! on its own where it can be, and `tidy` drops the high one.

use super::arithmetic::{self, float_value, float_word};
use super::term::bits_of;
use super::{Emitter, Term};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::plan::Value;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{Comparison, Conversion, FloatConversion, Formula, Operator, Predicate};

const WORD_BITS: u32 = 64;
/// Where the low and the high word begin.
const WORD_SHIFTS: [u32; 2] = [0, WORD_BITS];

type Wide = [Value; 2];

/// `None` unless the formula takes or gives such an integer, and cannot treat its words as the
/// elements of a vector. `from` is the type of the operands.
pub fn calculate(
    formula: &Formula,
    from: &Type,
    terms: &[Term],
    emit: &mut Emitter,
) -> Option<Term> {
    let words_of = |index: usize| Wide::try_from(&terms.get(index)?.words[..]).ok();
    if !from.is_wide_integer() {
        let words = widen(formula, bits_of(from), terms.first()?.scalar()?, emit)?;
        return Some(words.into_iter().collect());
    }
    match formula {
        Formula::Integers(operator) => {
            let words = operate(*operator, words_of(0)?, words_of(1)?, emit);
            Some(words.into_iter().collect())
        }
        Formula::CompareIntegers(comparison) => {
            let inputs = [words_of(0)?, words_of(1)?].concat();
            Some(emit.compute(compare(*comparison), &inputs).into())
        }
        Formula::Cast {
            conversion: Conversion::Truncate,
            to,
        } if to.is_integer() => {
            let [low, _] = words_of(0)?;
            Some(emit.compute(arithmetic::truncate(to.bits()), &[low]).into())
        }
        Formula::Convert {
            conversion: FloatConversion::FromInteger { is_signed },
            to,
        } => {
            let conversion = to_float(*is_signed, bits_of(to));
            Some(emit.compute(conversion, &words_of(0)?).into())
        }
        _ => None,
    }
}

/// Makes one of a scalar of so many bits.
fn widen(formula: &Formula, bits: u32, word: Value, emit: &mut Emitter) -> Option<Wide> {
    match formula {
        Formula::Cast { conversion, to } if to.is_wide_integer() => {
            if *conversion != Conversion::SignExtend {
                let low = emit.compute(arithmetic::truncate(bits), &[word]);
                return Some([low, Value::Constant(0)]);
            }
            let low = emit.compute(arithmetic::extend_sign(bits, WORD_BITS), &[word]);
            let signs = Computation::unary(|low: i64| low >> 63).spreading(Spread::Moved);
            Some([low, emit.compute(signs, &[low])])
        }
        Formula::Convert {
            conversion: FloatConversion::ToInteger { is_signed },
            to,
        } if to.is_wide_integer() => {
            let is_signed = *is_signed;
            let whole = move |words: &[u64]| match float_value(words[0], bits) {
                value if is_signed => value as i128 as u128,
                value => value as u128,
            };
            Some(WORD_SHIFTS.map(|shift| emit.compute(word_of(whole, shift), &[word])))
        }
        _ => None,
    }
}

fn operate(operator: Operator, a: Wide, b: Wide, emit: &mut Emitter) -> Wide {
    let narrow = || arithmetic::integers(operator, WORD_BITS);
    let of_both = move |words: &[u64]| apply(operator, joined(words), joined(&words[2..]));
    let both = [a, b].concat();
    match operator {
        Operator::And | Operator::Or | Operator::Xor => {
            [0, 1].map(|index| emit.compute(narrow(), &[a[index], b[index]]))
        }
        Operator::Add | Operator::Subtract | Operator::Multiply => [
            emit.compute(narrow(), &[a[0], b[0]]),
            emit.compute(word_of(of_both, WORD_BITS), &both),
        ],
        Operator::Divide { .. } | Operator::Remainder { .. } => {
            WORD_SHIFTS.map(|shift| emit.compute(word_of(of_both, shift), &both))
        }
        Operator::ShiftLeft | Operator::ShiftRight { .. } => WORD_SHIFTS.map(|shift| {
            let shifted = move |words: &[u64]| apply(operator, joined(words), words[2].into());
            let word = word_of(shifted, shift).spreading(Spread::Steered);
            emit.compute(word, &[a[0], a[1], b[0]])
        }),
    }
}

/// A division that is not defined gives 0, as a narrow one does.
fn apply(operator: Operator, a: u128, b: u128) -> u128 {
    let (signed_a, signed_b) = (a as i128, b as i128);
    match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide { is_signed: false } => a.checked_div(b).unwrap_or(0),
        Operator::Divide { is_signed: true } => signed_a.checked_div(signed_b).unwrap_or(0) as u128,
        Operator::Remainder { is_signed: false } => a.checked_rem(b).unwrap_or(0),
        Operator::Remainder { is_signed: true } => {
            signed_a.checked_rem(signed_b).unwrap_or(0) as u128
        }
        Operator::ShiftLeft => a.wrapping_shl(b as u32),
        Operator::ShiftRight { is_signed: false } => a.wrapping_shr(b as u32),
        Operator::ShiftRight { is_signed: true } => signed_a.wrapping_shr(b as u32) as u128,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
    }
}

fn compare(comparison: Comparison) -> Computation {
    // With its sign bit turned over, a signed integer is ordered as an unsigned one.
    let sign = u128::from(comparison.is_signed) << 127;
    let test = Computation::per_lane(move |words| {
        let (a, b) = (joined(words) ^ sign, joined(&words[2..]) ^ sign);
        u64::from(match comparison.predicate {
            Predicate::Equal => a == b,
            Predicate::Unequal => a != b,
            Predicate::Less => a < b,
            Predicate::AtMost => a <= b,
            Predicate::Greater => a > b,
            Predicate::AtLeast => a >= b,
        })
    });
    test.within(1)
}

/// Going through a double would round a float twice.
fn to_float(is_signed: bool, bits: u32) -> Computation {
    let conversion = Computation::per_lane(move |words| {
        let whole = joined(words);
        let value = match (is_signed, bits) {
            (true, 32) => (whole as i128 as f32).into(),
            (false, 32) => (whole as f32).into(),
            (true, _) => whole as i128 as f64,
            (false, _) => whole as f64,
        };
        float_word(value, bits)
    });
    conversion.within(bits)
}

/// The word of a result that begins at this bit.
fn word_of(result: impl Fn(&[u64]) -> u128 + Send + Sync + 'static, shift: u32) -> Computation {
    Computation::per_lane(move |words| (result(words) >> shift) as u64)
}

/// The integer with which the words begin.
fn joined(words: &[u64]) -> u128 {
    u128::from(words[1]) << WORD_BITS | u128::from(words[0])
}
