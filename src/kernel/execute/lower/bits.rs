//! Reads the same bits as elements of another width, as `as_int(char4)` does.

use super::{Emitter, Lowering, Term, unsupported};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::word::low_bits;

/// The first element holds the lowest bits.
pub fn regroup(emit: &mut Emitter, term: Term, from_bits: u32, to_bits: u32) -> Lowering<Term> {
    if from_bits == to_bits {
        Ok(term)
    } else if from_bits.is_multiple_of(to_bits) {
        Ok(split(emit, &term, from_bits, to_bits))
    } else if to_bits.is_multiple_of(from_bits) {
        Ok(join(emit, &term, from_bits, to_bits))
    } else {
        Err(unsupported("a cast between integers of odd widths"))
    }
}

fn split(emit: &mut Emitter, term: &Term, from_bits: u32, to_bits: u32) -> Term {
    let width = low_bits(to_bits);
    let mut pieces = Term::default();
    for &whole in &term.words {
        for shift in (0..from_bits).step_by(to_bits as usize) {
            let piece = Computation::unary(move |word: u64| word >> shift & width);
            let piece = emit.compute(piece.spreading(Spread::Moved), &[whole]);
            pieces.words.push(piece);
        }
    }
    pieces
}

fn join(emit: &mut Emitter, term: &Term, from_bits: u32, to_bits: u32) -> Term {
    let mut wholes = Term::default();
    for pieces in term.words.chunks((to_bits / from_bits) as usize) {
        let mut whole = pieces[0];
        for (index, &piece) in pieces.iter().enumerate().skip(1) {
            let shift = index as u32 * from_bits;
            let (below, width) = (low_bits(shift), low_bits(from_bits));
            let stack = Computation::binary(move |low: u64, high: u64| {
                low & below | (high & width) << shift
            });
            whole = emit.compute(stack.spreading(Spread::Moved), &[whole, piece]);
        }
        wholes.words.push(whole);
    }
    wholes
}
