//! Samplers, which turn coordinates into the pixels that are read.

use crate::kernel::execute::group::{At, Group};
use crate::kernel::execute::incident::Usage;
use crate::kernel::execute::register::Input;
use crate::kernel::execute::word::Word;
use crate::kernel::launch::sampler::*;

#[derive(Clone, Copy)]
pub struct Sampler {
    is_normalised: bool,
    addressing: Addressing,
    pub is_linear: bool,
}

/// What becomes of a position outside the image.
#[derive(Clone, Copy, PartialEq)]
enum Addressing {
    /// The kernel promises that there is none.
    None,
    ClampToEdge,
    /// It has the border's colour.
    Clamp,
    Repeat,
    MirroredRepeat,
}

/// What a call says of where each work-item reads or writes. An array's layer follows the others.
#[derive(Clone, Copy)]
pub struct Coordinates<'c> {
    pub inputs: [Input<'c>; 3],
    pub are_floats: bool,
}

/// The two pixels between which a position lies along one axis.
#[derive(Clone, Copy)]
pub struct Neighbours {
    pub indices: [i64; 2],
    pub weights: [f32; 2],
}

impl Sampler {
    /// The flags with which a function that takes no sampler behaves.
    pub const ABSENT: u64 = 0;

    pub fn of(flags: u64) -> Sampler {
        let flags = flags as u32;
        Sampler {
            is_normalised: flags & CLK_NORMALIZED_COORDS_TRUE != 0,
            addressing: match flags & ADDRESSING {
                CLK_ADDRESS_CLAMP_TO_EDGE => Addressing::ClampToEdge,
                CLK_ADDRESS_CLAMP => Addressing::Clamp,
                CLK_ADDRESS_REPEAT => Addressing::Repeat,
                CLK_ADDRESS_MIRRORED_REPEAT => Addressing::MirroredRepeat,
                _ => Addressing::None,
            },
            is_linear: flags & CLK_FILTER_LINEAR != 0,
        }
    }

    /// Whether it is right for an index to be left outside the image.
    pub fn has_border(self) -> bool {
        self.addressing == Addressing::Clamp
    }

    /// The index of the pixel that holds a coordinate, along an axis of so many pixels.
    #[inline]
    pub fn nearest(self, coordinate: f32, size: i64) -> i64 {
        self.bring_back(self.in_pixels(coordinate, size).floor() as i64, size)
    }

    pub fn neighbours(self, coordinate: f32, size: i64) -> Neighbours {
        let from_centre = self.in_pixels(coordinate, size) - 0.5;
        let lower = from_centre.floor();
        // An infinite coordinate would give NaN.
        let fraction = (from_centre - lower).max(0.0);
        let indices = [lower as i64, (lower as i64).saturating_add(1)];
        Neighbours {
            indices: indices.map(|index| self.bring_back(index, size)),
            weights: [1.0 - fraction, fraction],
        }
    }

    /// `size` is at least 1.
    #[inline(always)]
    pub fn bring_back(self, index: i64, size: i64) -> i64 {
        match self.addressing {
            Addressing::None | Addressing::Clamp => index,
            Addressing::ClampToEdge | Addressing::MirroredRepeat => index.clamp(0, size - 1),
            Addressing::Repeat => index.rem_euclid(size),
        }
    }

    #[inline]
    fn in_pixels(self, coordinate: f32, size: i64) -> f32 {
        if !self.is_normalised {
            return coordinate;
        }
        let fraction = match self.addressing {
            Addressing::Repeat => coordinate - coordinate.floor(),
            Addressing::MirroredRepeat => {
                (coordinate - 2.0 * (0.5 * coordinate).round_ties_even()).abs()
            }
            _ => coordinate,
        };
        fraction * size as f32
    }
}

impl Coordinates<'_> {
    /// Of the first so many.
    pub fn require_set(self, group: &mut Group, at: At, count: usize) {
        for input in &self.inputs[..count] {
            group.require_set(at, *input, Usage::Address);
        }
    }

    #[inline(always)]
    pub fn float(&self, axis: usize, lane: usize) -> f32 {
        f32::from_word(self.inputs[axis].get(lane))
    }

    /// A float is rounded to the nearest, as a layer's number is.
    #[inline(always)]
    pub fn whole(&self, axis: usize, lane: usize) -> i64 {
        if self.are_floats {
            self.float(axis, lane).round_ties_even() as i64
        } else {
            i32::from_word(self.inputs[axis].get(lane)).into()
        }
    }
}
