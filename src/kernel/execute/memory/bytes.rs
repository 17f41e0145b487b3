//! Turns the words of registers into bytes of memory, and back.

use super::access::Shape;
use crate::kernel::execute::register::{Input, Unset};
use crate::kernel::execute::word;

/// One scalar in memory.
#[derive(Clone, Copy, Default)]
pub struct Scalar {
    pub word: u64,
    pub unset: Unset,
}

/// What an atomic function makes of a lane and the scalar that it finds. `None` leaves that.
pub type Change<'c> = &'c mut dyn FnMut(usize, Scalar) -> Option<Scalar>;

/// Room for the bytes that one lane stores.
pub struct Staging([u8; 8 * Shape::MAX_ELEMENTS]);

impl Staging {
    #[inline(always)]
    pub fn new() -> Staging {
        Staging([0; 8 * Shape::MAX_ELEMENTS])
    }

    /// The lane's values side by side, each `width` bytes long.
    #[inline(always)]
    pub fn lay_out(&mut self, values: &[Input], width: usize, lane: usize) -> &[u8] {
        for (element, value) in values.iter().enumerate() {
            // The next element overwrites what is too much.
            self.0[element * width..][..8].copy_from_slice(&value.get(lane).to_le_bytes());
        }
        &self.0[..values.len() * width]
    }
}

/// Evaluates an expression with a scalar's width as a constant, so that a loop over the lanes need
/// not ask for it.
macro_rules! for_width {
    ($width:expr, $name:ident => $work:expr) => {
        for_width!($width, $name => $work, 1 2 4 8)
    };
    ($width:expr, $name:ident => $work:expr, $($bytes:literal)*) => {
        match $width {
            $($bytes => {
                const $name: usize = $bytes;
                $work
            })*
            other => unreachable!("no scalar has {other} bytes"),
        }
    };
}

pub(super) use for_width;

/// The word of `width` bytes at an offset.
#[inline(always)]
pub fn word_at(bytes: &[u8], offset: usize, width: usize) -> u64 {
    // A length that the compiler knows needs no call.
    match width {
        4 => word::from_bytes(&bytes[offset..][..4]),
        1 => bytes[offset].into(),
        8 => word::from_bytes(&bytes[offset..][..8]),
        2 => word::from_bytes(&bytes[offset..][..2]),
        _ => word::from_bytes(&bytes[offset..][..width]),
    }
}

#[inline(always)]
pub fn put(bytes: &mut [u8], offset: usize, new: &[u8]) {
    match new.len() {
        4 => bytes[offset..][..4].copy_from_slice(new),
        1 => bytes[offset] = new[0],
        length => bytes[offset..][..length].copy_from_slice(new),
    }
}

/// All bits of a word of so many bytes.
#[inline(always)]
pub fn bits_of(width: usize) -> u64 {
    word::low_bits(8 * width as u32)
}
