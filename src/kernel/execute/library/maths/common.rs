//! The specification's common functions, which are those on floats that shading languages have too.

use super::elementary::{fmax, fmin};
use super::formula::{of_one, of_three, of_two, quick_of_three, quick_of_two};
use super::overload::{Number, Overload};
use crate::kernel::execute::compute::Computation;

pub fn computation(name: &str, overload: &Overload) -> Option<Computation> {
    let Number::Float(precision) = overload.shared_type()? else {
        return None;
    };
    Some(match (name, overload.operands.len()) {
        ("clamp", 3) => quick_of_three(precision, clamp),
        ("degrees", 1) => of_one(precision, f64::to_degrees),
        ("max", 2) => quick_of_two(precision, fmax),
        ("min", 2) => quick_of_two(precision, fmin),
        ("mix", 3) => quick_of_three(precision, |x, y, share| x + (y - x) * share),
        ("radians", 1) => of_one(precision, f64::to_radians),
        ("sign", 1) => of_one(precision, sign),
        ("smoothstep", 3) => of_three(precision, smoothstep),
        ("step", 2) => of_two(precision, |edge, x| if x < edge { 0.0 } else { 1.0 }),
        _ => return None,
    })
}

/// Unlike `f64::clamp`, it takes any bounds, and gives the lower one for a NaN.
#[inline(always)]
fn clamp(x: f64, least: f64, greatest: f64) -> f64 {
    fmin(fmax(x, least), greatest)
}

fn sign(x: f64) -> f64 {
    if x.is_nan() {
        0.0
    } else if x == 0.0 {
        x
    } else {
        x.signum()
    }
}

fn smoothstep(start: f64, end: f64, x: f64) -> f64 {
    let share = clamp((x - start) / (end - start), 0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
