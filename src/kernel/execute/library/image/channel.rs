//! How one channel of a pixel is stored, and the conversions between it and a colour's component.
//!
//! A component is the word of a float, or of an integer of 32 bits if the channel holds one. To use
//! the function for another type is undefined, and here just passes those bits on.

use half::f16;

use crate::kernel::execute::word::{Word, low_bits, signed};

/// The meaning of a channel's bits, of which there are so many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    /// From -1 to 1.
    SignedFraction(u32),
    /// From 0 to 1.
    Fraction(u32),
    /// From 0 to 1 in a byte, along the curve of sRGB.
    Srgb,
    Signed(u32),
    Unsigned(u32),
    Half,
    Float,
}

impl Channel {
    pub fn bits(self) -> u32 {
        match self {
            Channel::SignedFraction(bits)
            | Channel::Fraction(bits)
            | Channel::Signed(bits)
            | Channel::Unsigned(bits) => bits,
            Channel::Srgb => 8,
            Channel::Half => 16,
            Channel::Float => 32,
        }
    }

    /// Whether a component is stored as it is.
    pub fn is_plain(self) -> bool {
        self.bits() == 32
    }

    /// The component that stands for full opacity.
    pub fn one(self) -> u64 {
        match self {
            Channel::Signed(_) | Channel::Unsigned(_) => 1,
            _ => 1f32.to_word(),
        }
    }

    /// Bits above the channel's own are ignored.
    #[inline]
    pub fn decode(self, stored: u64) -> u64 {
        let stored = stored & low_bits(self.bits());
        match self {
            Channel::SignedFraction(bits) => {
                let fraction = signed(stored, bits) as f32 / low_bits(bits - 1) as f32;
                fraction.max(-1.0).to_word()
            }
            Channel::Fraction(bits) => (stored as f32 / low_bits(bits) as f32).to_word(),
            Channel::Srgb => (linear_of(stored as f64 / 255.0) as f32).to_word(),
            Channel::Signed(bits) => (signed(stored, bits) as i32).to_word(),
            Channel::Half => f16::from_word(stored).to_f32().to_word(),
            Channel::Unsigned(_) | Channel::Float => stored,
        }
    }

    /// Rounds to the nearest, and saturates. NaN becomes 0, except in a float.
    #[inline]
    pub fn encode(self, component: u64) -> u64 {
        let float = f32::from_word(component);
        let scaled = |greatest: u64| (float * greatest as f32).round_ties_even() as i64;
        let as_signed = |value: i64, bits: u32| {
            let greatest = low_bits(bits - 1) as i64;
            value.clamp(-greatest - 1, greatest) as u64 & low_bits(bits)
        };
        match self {
            Channel::SignedFraction(bits) => as_signed(scaled(low_bits(bits - 1)), bits),
            Channel::Fraction(bits) => (scaled(low_bits(bits)).max(0) as u64).min(low_bits(bits)),
            Channel::Srgb => ((srgb_of(float.into()) * 255.0).round() as u8).into(),
            Channel::Signed(bits) => as_signed(signed(component, 32), bits),
            Channel::Unsigned(bits) => component.min(low_bits(bits)),
            Channel::Half => f16::from_f32(float).to_word(),
            Channel::Float => component,
        }
    }
}

fn linear_of(srgb: f64) -> f64 {
    if srgb <= 0.04045 {
        srgb / 12.92
    } else {
        libm::pow((srgb + 0.055) / 1.055, 2.4)
    }
}

fn srgb_of(linear: f64) -> f64 {
    if linear < 0.0031308 {
        linear * 12.92
    } else {
        1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
    }
}
