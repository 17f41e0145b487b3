//! The family of `vload4`, `vstore_half2_rte` and `vloada_half3`.

use crate::kernel::event::Direction;

const MAX_LENGTH: i64 = 16;
const HALF_SIZE: i64 = 2;

/// One function of the family.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VectorAccess {
    pub direction: Direction,
    /// The number of elements.
    pub length: i64,
    pub layout: VectorLayout,
}

/// How a `VectorAccess` finds its elements in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VectorLayout {
    /// As the vector's own element type, with that type's alignment.
    Elements,
    /// As halves, with a half's alignment.
    Halves,
    /// As halves, with the whole vector's alignment. A vector of three takes the room of four.
    AlignedHalves,
}

/// How the vectors of an access lie in memory, in bytes.
pub struct Footprint {
    pub element_size: i64,
    /// From one offset to the next.
    pub stride: i64,
    pub align: i64,
}

impl VectorAccess {
    pub(super) fn named(direction: Direction, name: &str) -> VectorAccess {
        let digits: String = name.matches(char::is_numeric).collect();
        let layout = if name.contains("a_half") {
            VectorLayout::AlignedHalves
        } else if name.contains("_half") {
            VectorLayout::Halves
        } else {
            VectorLayout::Elements
        };
        VectorAccess {
            direction,
            length: digits.parse().unwrap_or(1).min(MAX_LENGTH),
            layout,
        }
    }

    /// `size_in_value` is that of an element of the vector that the call takes or gives.
    pub fn footprint(self, size_in_value: i64) -> Footprint {
        let element_size = match self.layout {
            VectorLayout::Elements => size_in_value,
            VectorLayout::Halves | VectorLayout::AlignedHalves => HALF_SIZE,
        };
        let is_aligned = self.layout == VectorLayout::AlignedHalves;
        let is_padded = is_aligned && self.length == 3;
        let stride = element_size * if is_padded { 4 } else { self.length };
        Footprint {
            element_size,
            stride,
            align: if is_aligned { stride } else { element_size },
        }
    }
}
