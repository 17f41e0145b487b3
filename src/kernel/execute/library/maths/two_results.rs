//! The maths functions that store a second result through a pointer, in any address space.

use super::formula::{of_one, of_two};
use super::overload::{Number, Overload};
use super::{Precision, elementary};
use crate::kernel::execute::compute::Computation;
use crate::kernel::execute::group::Pointer;
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::memory::Shape;
use crate::kernel::execute::plan::Value;

/// `remquo` gives the seven lowest bits of its quotient.
const QUOTIENT_MODULUS: i32 = 128;

/// How one element of each result is computed.
struct Results {
    returned: Computation,
    stored: Stored,
}

/// The second result.
enum Stored {
    /// As precise as the first.
    Float(fn(f64) -> f64),
    /// An `int`, from the first and the last operand.
    Int(fn(f64, f64) -> i32),
}

pub fn expand(
    name: &str,
    overload: &Overload,
    pointer: Pointer<Value>,
    emit: &mut Emitter,
) -> Option<Term> {
    let Number::Float(precision) = overload.shared_type()? else {
        return None;
    };
    let results = || results(name, overload.operands.len(), precision);
    let stored = results()?.stored;
    let returned = overload.each_element(emit, |emit, inputs| {
        Some(emit.compute(results()?.returned, inputs))
    })?;
    let second = overload.each_element(emit, |emit, inputs| {
        Some(emit.compute(stored.computation(precision), inputs))
    })?;

    let element_bytes = stored.bytes(precision);
    let align = element_bytes * overload.length.next_power_of_two() as u64;
    let shape = Shape::new(element_bytes, overload.length, align);
    emit.store(pointer, shape, &second.words);
    Some(returned)
}

fn results(name: &str, operands: usize, precision: Precision) -> Option<Results> {
    use Stored::{Float, Int};

    let unary = |f: fn(f64) -> f64| of_one(precision, f);
    let (returned, stored) = match (name, operands) {
        ("fract", 1) => (fract(precision), Float(f64::floor)),
        ("frexp", 1) => (unary(|x| libm::frexp(x).0), Int(|x, _| libm::frexp(x).1)),
        ("lgamma_r", 1) => (
            unary(libm::lgamma),
            Int(|x, _| elementary::sign_of_gamma(x)),
        ),
        ("modf", 1) => (unary(|x| libm::modf(x).0), Float(f64::trunc)),
        ("remquo", 2) => (
            of_two(precision, libm::remainder),
            Int(|x, y| libm::remquo(x, y).1 % QUOTIENT_MODULUS),
        ),
        ("sincos", 1) => (unary(libm::sin), Float(libm::cos)),
        _ => return None,
    };
    Some(Results { returned, stored })
}

/// It stays below 1, however near a negative number is to 0.
fn fract(precision: Precision) -> Computation {
    let below_one = precision.value(precision.nearest(1.0) - 1);
    of_one(precision, move |x| {
        elementary::fraction(x).clamp(-0.0, below_one)
    })
}

impl Stored {
    fn computation(&self, precision: Precision) -> Computation {
        match *self {
            Stored::Float(f) => of_one(precision, f),
            Stored::Int(f) => Computation::per_lane(move |words| {
                let (first, last) = (words[0], words[words.len() - 1]);
                (f(precision.value(first), precision.value(last)) as u32).into()
            })
            .within(32),
        }
    }

    fn bytes(&self, precision: Precision) -> u64 {
        match self {
            Stored::Float(_) => u64::from(precision.bits() / 8),
            Stored::Int(_) => 4,
        }
    }
}
