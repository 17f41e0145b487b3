//! The kinds and formats of images: their names, and the size of a pixel.

use super::ImageKind;
use crate::calls::image_formats::bytes_per_pixel;

/// The kinds, as OpenCL C's types name them between `image` and `_t`.
pub const KINDS: [(&str, ImageKind); 6] = [
    ("1d", ImageKind::OneD),
    ("1d_buffer", ImageKind::OneDBuffer),
    ("1d_array", ImageKind::OneDArray),
    ("2d", ImageKind::TwoD),
    ("2d_array", ImageKind::TwoDArray),
    ("3d", ImageKind::ThreeD),
];

/// Absent for a vendor's own format.
pub fn pixel_bytes(channel_order: u32, channel_type: u32) -> Option<u64> {
    bytes_per_pixel([channel_order, channel_type]).map(|bytes| bytes as u64)
}

impl ImageKind {
    /// As in `KINDS`.
    pub(super) fn short_name(self) -> &'static str {
        let row = KINDS.iter().find(|(_, kind)| *kind == self);
        row.expect("every kind has a row").0
    }
}
