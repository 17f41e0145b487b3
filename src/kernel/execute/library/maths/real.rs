//! The specification's maths functions. The `native_` and `half_` forms are as precise as the others.

use std::f64::consts::PI;

use half::f16;

use super::formula::{of_one, of_three, of_two, of_words, quick_of_one, quick_of_two};
use super::overload::{Number, Overload};
use super::{Precision, elementary};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::word::low_bits;

pub fn computation(name: &str, overload: &Overload) -> Option<Computation> {
    use Number::{Float, Integer};

    let relaxed = name.strip_prefix("native_").or(name.strip_prefix("half_"));
    let name = relaxed.unwrap_or(name);
    let bits = overload.result_bits;
    let computation = match (name, &overload.types[..], overload.shared_type()) {
        ("ilogb", &[Float(precision)], _) if bits == 32 => Computation::per_lane(move |words| {
            (elementary::ilogb(precision.value(words[0])) as u32).into()
        }),
        ("nan", [_], Some(Integer(_))) => nan(Precision::of_bits(bits)?),
        (_, [_], Some(Float(precision))) => unary(name, precision)?,
        (_, [_, _], Some(Float(precision))) => binary(name, precision)?,
        ("fma", [_, _, _], Some(Float(precision))) => fused_multiply_add(precision),
        ("mad", [_, _, _], Some(Float(precision))) => multiply_add(precision),
        (_, &[Float(precision), Integer(n)], _) if n.bits == 32 && precision.bits() == bits => {
            with_integer(name, precision)?
        }
        _ => return None,
    };
    Some(computation.within(bits))
}

fn unary(name: &str, precision: Precision) -> Option<Computation> {
    let magnitude = precision.sign_bit() - 1;
    Some(match name {
        "fabs" => Computation::unary(move |x: u64| x & magnitude).spreading(Spread::Moved),
        "floor" => quick_of_one(precision, f64::floor),
        "recip" => quick_of_one(precision, f64::recip),
        "rsqrt" => quick_of_one(precision, |x| x.sqrt().recip()),
        "sqrt" => quick_of_one(precision, f64::sqrt),
        _ => of_one(precision, function_of_one(name)?),
    })
}

fn function_of_one(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "acos" => libm::acos,
        "acosh" => elementary::acosh,
        "acospi" => |x| libm::acos(x) / PI,
        "asin" => libm::asin,
        "asinh" => libm::asinh,
        "asinpi" => |x| libm::asin(x) / PI,
        "atan" => libm::atan,
        "atanh" => libm::atanh,
        "atanpi" => |x| libm::atan(x) / PI,
        "cbrt" => libm::cbrt,
        "ceil" => f64::ceil,
        "cos" => libm::cos,
        "cosh" => libm::cosh,
        "cospi" => elementary::cospi,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        "exp" => libm::exp,
        "exp10" => |x| libm::pow(10.0, x),
        "exp2" => libm::exp2,
        "expm1" => libm::expm1,
        "lgamma" => libm::lgamma,
        "log" => libm::log,
        "log10" => libm::log10,
        "log1p" => libm::log1p,
        "log2" => libm::log2,
        "logb" => elementary::logb,
        "rint" => f64::round_ties_even,
        "round" => f64::round,
        "sin" => libm::sin,
        "sinh" => libm::sinh,
        "sinpi" => elementary::sinpi,
        "tan" => libm::tan,
        "tanh" => libm::tanh,
        "tanpi" => |x| elementary::sinpi(x) / elementary::cospi(x),
        "tgamma" => libm::tgamma,
        "trunc" => f64::trunc,
        _ => return None,
    })
}

fn binary(name: &str, precision: Precision) -> Option<Computation> {
    let sign = precision.sign_bit();
    Some(match name {
        "copysign" => Computation::binary(move |x: u64, y: u64| x & (sign - 1) | y & sign)
            .spreading(Spread::Moved),
        "divide" => quick_of_two(precision, |x, y| x / y),
        "fmax" => quick_of_two(precision, elementary::fmax),
        "fmin" => quick_of_two(precision, elementary::fmin),
        "nextafter" => Computation::per_lane(move |words| next(precision, words[0], words[1])),
        _ => of_two(precision, function_of_two(name)?),
    })
}

fn function_of_two(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "atan2" => libm::atan2,
        "atan2pi" => |y, x| libm::atan2(y, x) / PI,
        "fdim" => |x, y| if x <= y { 0.0 } else { x - y },
        "fmod" => libm::fmod,
        "hypot" => libm::hypot,
        "maxmag" => elementary::maxmag,
        "minmag" => elementary::minmag,
        "pow" => libm::pow,
        "powr" => elementary::powr,
        "remainder" => libm::remainder,
        _ => return None,
    })
}

fn with_integer(name: &str, precision: Precision) -> Option<Computation> {
    let f: fn(f64, i32) -> f64 = match name {
        "ldexp" => libm::ldexp,
        "pown" => |x, n| libm::pow(x, n.into()),
        "rootn" => elementary::rootn,
        _ => return None,
    };
    Some(of_words(precision, move |words| {
        f(precision.value(words[0]), words[1] as i32)
    }))
}

/// Rounds the product, and then the sum.
pub fn multiply_add(precision: Precision) -> Computation {
    let computation = match precision {
        Precision::Half => Computation::ternary(|a: f16, b: f16, c: f16| a * b + c),
        Precision::Single => Computation::ternary(|a: f32, b: f32, c: f32| a * b + c),
        Precision::Double => Computation::ternary(|a: f64, b: f64, c: f64| a * b + c),
    };
    computation.within(precision.bits())
}

/// Going through a double would round a float twice. For a half, the first rounding loses nothing
/// that decides the second.
fn fused_multiply_add(precision: Precision) -> Computation {
    match precision {
        Precision::Half => of_three(precision, f64::mul_add),
        Precision::Single => Computation::ternary(f32::mul_add),
        Precision::Double => Computation::ternary(f64::mul_add),
    }
}

/// A quiet NaN, which carries as much of the code as fits.
fn nan(precision: Precision) -> Computation {
    let quiet_nan = precision.infinity() | precision.quiet_bit();
    Computation::per_lane(move |words| quiet_nan | words[0] & (precision.quiet_bit() - 1))
}

/// The words of one sign are in the order of their magnitudes.
fn next(precision: Precision, from: u64, toward: u64) -> u64 {
    let (x, y) = (precision.value(from), precision.value(toward));
    let next = if x.is_nan() || y.is_nan() {
        precision.nearest(f64::NAN)
    } else if x == y {
        toward
    } else if x == 0.0 {
        toward & precision.sign_bit() | 1
    } else if (x < y) == (x > 0.0) {
        from.wrapping_add(1)
    } else {
        from.wrapping_sub(1)
    };
    next & low_bits(precision.bits())
}
