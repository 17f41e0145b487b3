//! The geometric functions. The `fast_` forms are as precise as the others.

use smallvec::SmallVec;

use super::formula::of_many;
use super::overload::{Number, Overload};
use super::{Precision, real};
use crate::kernel::execute::lower::{Emitter, Term, floats};
use crate::kernel::execute::plan::Value;
use crate::kernel::ir::FloatOperator;

/// In a smaller sum of squares, one that has underflowed may matter.
const LEAST_PRECISE_SUM: f64 = 1e-280;

type Vector = SmallVec<[f64; 4]>;

pub fn expand(name: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let Number::Float(precision) = overload.shared_type()? else {
        return None;
    };
    let name = name.strip_prefix("fast_").unwrap_or(name);
    let mut of_all = |f: fn(&[f64]) -> f64| {
        let scalar = emit.compute(of_many(precision, f), &overload.all_elements());
        Some(scalar.into())
    };
    match (name, &overload.operands[..]) {
        (_, [a, b]) if a.words.len() != b.words.len() => None,
        ("length", [_]) => of_all(length),
        ("distance", [_, _]) => of_all(distance),
        ("cross", [a, b]) => cross(precision, &a.words, &b.words, emit),
        ("dot", [a, b]) => dot(precision, &a.words, &b.words, emit).map(Term::from),
        ("normalize", [vector]) => Some(normalize(precision, &vector.words, emit)),
        _ => None,
    }
}

fn dot(precision: Precision, a: &[Value], b: &[Value], emit: &mut Emitter) -> Option<Value> {
    let mut pairs = a.iter().zip(b).map(|(a, b)| [*a, *b]);
    let multiply = floats(FloatOperator::Multiply, precision.bits());
    let mut sum = emit.compute(multiply, &pairs.next()?);
    for [a, b] in pairs {
        sum = emit.compute(real::multiply_add(precision), &[a, b, sum]);
    }
    Some(sum)
}

/// The fourth elements are not read, and that of the result is 0.
fn cross(precision: Precision, a: &[Value], b: &[Value], emit: &mut Emitter) -> Option<Term> {
    if !matches!(a.len(), 3 | 4) {
        return None;
    }
    let mut product = Term::default();
    for (i, j) in [(1, 2), (2, 0), (0, 1)] {
        let determinant = of_many(precision, |x| x[0] * x[1] - x[2] * x[3]);
        let element = emit.compute(determinant, &[a[i], b[j], a[j], b[i]]);
        product.words.push(element);
    }
    product.words.resize(a.len(), Value::Constant(0));
    Some(product)
}

fn normalize(precision: Precision, vector: &[Value], emit: &mut Emitter) -> Term {
    let element = |index| {
        let of_direction = of_many(precision, move |vector| direction_along(vector, index));
        emit.compute(of_direction, vector)
    };
    (0..vector.len()).map(element).collect()
}

/// `points` are the coordinates of one, and then those of the other.
fn distance(points: &[f64]) -> f64 {
    let (from, to) = points.split_at(points.len() / 2);
    let difference: Vector = from.iter().zip(to).map(|(from, to)| from - to).collect();
    length(&difference)
}

/// It overflows or underflows only if the length itself does.
fn length(vector: &[f64]) -> f64 {
    let sum: f64 = vector.iter().map(|x| x * x).sum();
    if sum < LEAST_PRECISE_SUM || sum.is_infinite() {
        vector.iter().copied().fold(0.0, libm::hypot)
    } else {
        sum.sqrt()
    }
}

/// A vector of zeros is its own direction, and infinite elements count as equally large.
fn direction_along(vector: &[f64], index: usize) -> f64 {
    let norm = length(vector);
    if norm == 0.0 {
        return vector[index];
    }
    if norm.is_normal() || norm.is_nan() {
        return vector[index] / norm;
    }
    let largest = vector.iter().map(|x| x.abs()).fold(0.0, f64::max);
    let shrink = |x: &f64| {
        if x.is_infinite() {
            x.signum()
        } else {
            x / largest
        }
    };
    let scaled: Vector = vector.iter().map(shrink).collect();
    scaled[index] / length(&scaled)
}
