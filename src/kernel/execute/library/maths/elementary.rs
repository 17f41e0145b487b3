//! Functions of doubles that `libm` lacks, or whose edge cases OpenCL C settles in its own way.

use std::f64::consts::PI;

#[inline(always)]
pub fn fmax(x: f64, y: f64) -> f64 {
    if x < y || x.is_nan() { y } else { x }
}

#[inline(always)]
pub fn fmin(x: f64, y: f64) -> f64 {
    if y < x || x.is_nan() { y } else { x }
}

pub fn maxmag(x: f64, y: f64) -> f64 {
    if x.abs() > y.abs() {
        x
    } else if y.abs() > x.abs() {
        y
    } else {
        fmax(x, y)
    }
}

pub fn minmag(x: f64, y: f64) -> f64 {
    if x.abs() < y.abs() {
        x
    } else if y.abs() < x.abs() {
        y
    } else {
        fmin(x, y)
    }
}

/// `libm` gives a number for some negative arguments.
pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// The argument is reduced exactly before π comes in, so a whole number gives a zero of its sign.
pub fn sinpi(x: f64) -> f64 {
    let turn = libm::fmod(x.abs(), 2.0);
    let sine = if turn == 1.0 {
        0.0
    } else if turn > 1.0 {
        -sinpi_up_to_one(turn - 1.0)
    } else {
        sinpi_up_to_one(turn)
    };
    if x.is_sign_negative() { -sine } else { sine }
}

fn sinpi_up_to_one(x: f64) -> f64 {
    libm::sin(PI * x.min(1.0 - x))
}

/// Halfway between two whole numbers, it is +0.
pub fn cospi(x: f64) -> f64 {
    let turn = libm::fmod(x.abs(), 2.0);
    let angle = turn.min(2.0 - turn);
    if angle < 0.25 {
        libm::cos(PI * angle)
    } else {
        libm::sin(PI * (0.5 - angle))
    }
}

/// `exp(y * log(x))`, which is not defined in some cases where `pow` is.
pub fn powr(x: f64, y: f64) -> f64 {
    if (y * libm::log(x)).is_nan() {
        f64::NAN
    } else {
        libm::pow(x.abs(), y)
    }
}

pub fn rootn(x: f64, n: i32) -> f64 {
    let is_odd = n % 2 != 0;
    if n == 0 || (x < 0.0 && !is_odd) {
        return f64::NAN;
    }
    let n = f64::from(n);
    let exponent = n.recip();
    let mut root = libm::pow(x.abs(), exponent);
    if root.is_normal() {
        // What rounding took from the exponent is worth hundreds of ulps for a large `x`.
        let lost = exponent.mul_add(-n, 1.0) / n;
        root += root * lost * libm::log(x.abs());
    }
    if is_odd { root.copysign(x) } else { root }
}

/// A NaN gives `FP_ILOGBNAN` as clang defines it.
pub fn ilogb(x: f64) -> i32 {
    if x.is_nan() { i32::MAX } else { libm::ilogb(x) }
}

pub fn logb(x: f64) -> f64 {
    if x == 0.0 {
        f64::NEG_INFINITY
    } else if x.is_finite() {
        libm::ilogb(x).into()
    } else {
        x.abs()
    }
}

/// What lies above the floor, which rounding may bring up to 1.
pub fn fraction(x: f64) -> f64 {
    if x == 0.0 || x.is_infinite() {
        0f64.copysign(x)
    } else {
        x - x.floor()
    }
}

/// The sign of the gamma function, or 0 at its poles.
pub fn sign_of_gamma(x: f64) -> i32 {
    let is_pole = x <= 0.0 && x == x.floor();
    if is_pole { 0 } else { libm::lgamma_r(x).1 }
}
