//! The functions on a run of bits: those of `cl_khr_extended_bit_ops`, and `amd_bfe`.
//!
//! A field's offset and count are first joined in one word, which then steers the bits. So unset
//! bits outside the field do no harm.

use super::overload::{Integer, Number, Overload};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::lower::{Emitter, Term};

/// A run of bits that lies within its integer.
#[derive(Clone, Copy)]
struct Field {
    offset: u32,
    count: u32,
}

pub fn expand(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let &Number::Integer(Integer { bits, is_signed }) = overload.types.first()? else {
        return None;
    };
    if bits != overload.result_bits {
        return None;
    }
    // AMD reads five bits of the offset and the count.
    let read = if name == "amd_bfe" { 31 } else { u32::MAX };
    overload.each_element(emit, |emit, inputs| {
        let (values, place) = inputs.split_last_chunk::<2>()?;
        let computation = match (name, values.len()) {
            ("amd_bfe", 1) => extract(bits, is_signed),
            ("bitfield_extract_signed", 1) => extract(bits, true),
            ("bitfield_extract_unsigned", 1) => extract(bits, false),
            ("bitfield_insert", 2) => Computation::per_lane(insert),
            _ => return None,
        };
        let join = Computation::per_lane(move |words| {
            Field::within(bits, words[0] as u32 & read, words[1] as u32 & read).to_word()
        });
        let inputs = [values, &[emit.compute(join, place)]].concat();
        Some(emit.compute(computation.spreading(Spread::Steered).within(bits), &inputs))
    })
}

fn extract(bits: u32, is_signed: bool) -> Computation {
    Computation::binary(move |base: u64, field: u64| {
        let field = Field::from_word(field);
        if field.count == 0 {
            return 0;
        }
        let of_field = Integer {
            bits: field.count,
            is_signed,
        };
        Integer::unsigned(bits).wrapped(of_field.value(base.wrapping_shr(field.offset)))
    })
}

/// `(base, inserted, field)`
fn insert(words: &[u64]) -> u64 {
    let Field { offset, count } = Field::from_word(words[2]);
    let mask = (((1u128 << count) - 1) << offset) as u64;
    (words[0] & !mask) | (words[1].wrapping_shl(offset) & mask)
}

impl Field {
    /// Cuts off what lies past the integer's end.
    fn within(bits: u32, offset: u32, count: u32) -> Field {
        let offset = offset.min(bits);
        let count = count.min(bits - offset);
        Field { offset, count }
    }

    fn to_word(self) -> u64 {
        (u64::from(self.offset) << 32) | u64::from(self.count)
    }

    fn from_word(word: u64) -> Field {
        Field::within(64, (word >> 32) as u32, word as u32)
    }
}
