//! Turns a function of doubles into a computation in any precision, whose result is rounded once.

use smallvec::SmallVec;

use super::Precision;
use crate::kernel::execute::compute::Computation;

/// What a computation asks of its closure.
pub trait Shared: Send + Sync + 'static {}

impl<T: Send + Sync + 'static> Shared for T {}

pub fn of_one(precision: Precision, f: impl Fn(f64) -> f64 + Shared) -> Computation {
    of_words(precision, move |words| f(precision.value(words[0])))
}

pub fn of_two(precision: Precision, f: impl Fn(f64, f64) -> f64 + Shared) -> Computation {
    of_words(precision, move |words| {
        f(precision.value(words[0]), precision.value(words[1]))
    })
}

pub fn of_three(precision: Precision, f: impl Fn(f64, f64, f64) -> f64 + Shared) -> Computation {
    of_many(precision, move |x| f(x[0], x[1], x[2]))
}

pub fn of_many(precision: Precision, f: impl Fn(&[f64]) -> f64 + Shared) -> Computation {
    of_words(precision, move |words| {
        let values = words.iter().map(|word| precision.value(*word));
        f(&values.collect::<SmallVec<[f64; 8]>>())
    })
}

/// For a function that reads its inputs itself.
pub fn of_words(precision: Precision, f: impl Fn(&[u64]) -> f64 + Shared) -> Computation {
    Computation::per_lane(move |words| precision.nearest(f(words))).within(precision.bits())
}

/// This and the next two compile a loop for `float`, so they are for what is cheap and common.
pub fn quick_of_one(precision: Precision, f: impl Fn(f64) -> f64 + Shared) -> Computation {
    if precision != Precision::Single {
        return of_one(precision, f);
    }
    Computation::unary(move |a: f32| f(a.into()) as f32).within(32)
}

pub fn quick_of_two(precision: Precision, f: impl Fn(f64, f64) -> f64 + Shared) -> Computation {
    if precision != Precision::Single {
        return of_two(precision, f);
    }
    Computation::binary(move |a: f32, b: f32| f(a.into(), b.into()) as f32).within(32)
}

pub fn quick_of_three(
    precision: Precision,
    f: impl Fn(f64, f64, f64) -> f64 + Shared,
) -> Computation {
    if precision != Precision::Single {
        return of_three(precision, f);
    }
    let in_float = move |a: f32, b: f32, c: f32| f(a.into(), b.into(), c.into()) as f32;
    Computation::ternary(in_float).within(32)
}
