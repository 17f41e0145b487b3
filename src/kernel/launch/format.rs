//! The kinds and formats of images: their names, and the size of a pixel.

use super::ImageKind;

/// The kinds, as OpenCL C's types name them between `image` and `_t`.
pub const KINDS: [(&str, ImageKind); 6] = [
    ("1d", ImageKind::OneD),
    ("1d_buffer", ImageKind::OneDBuffer),
    ("1d_array", ImageKind::OneDArray),
    ("2d", ImageKind::TwoD),
    ("2d_array", ImageKind::TwoDArray),
    ("3d", ImageKind::ThreeD),
];

/// Each `cl_channel_order`, with the channels that it stores.
pub const CHANNEL_ORDERS: [(&str, u32, u64); 20] = [
    ("CL_R", 0x10b0, 1),
    ("CL_A", 0x10b1, 1),
    ("CL_RG", 0x10b2, 2),
    ("CL_RA", 0x10b3, 2),
    ("CL_RGB", 0x10b4, 3),
    ("CL_RGBA", 0x10b5, 4),
    ("CL_BGRA", 0x10b6, 4),
    ("CL_ARGB", 0x10b7, 4),
    ("CL_INTENSITY", 0x10b8, 1),
    ("CL_LUMINANCE", 0x10b9, 1),
    ("CL_Rx", 0x10ba, 2),
    ("CL_RGx", 0x10bb, 3),
    ("CL_RGBx", 0x10bc, 4),
    ("CL_DEPTH", 0x10bd, 1),
    ("CL_DEPTH_STENCIL", 0x10be, 2),
    ("CL_sRGB", 0x10bf, 3),
    ("CL_sRGBx", 0x10c0, 4),
    ("CL_sRGBA", 0x10c1, 4),
    ("CL_sBGRA", 0x10c2, 4),
    ("CL_ABGR", 0x10c3, 4),
];

/// The bytes that a channel type takes.
#[derive(Clone, Copy)]
pub enum Packing {
    Channel(u64),
    Pixel(u64),
}

/// Each `cl_channel_type`.
pub const CHANNEL_TYPES: [(&str, u32, Packing); 17] = [
    ("CL_SNORM_INT8", 0x10d0, Packing::Channel(1)),
    ("CL_SNORM_INT16", 0x10d1, Packing::Channel(2)),
    ("CL_UNORM_INT8", 0x10d2, Packing::Channel(1)),
    ("CL_UNORM_INT16", 0x10d3, Packing::Channel(2)),
    ("CL_UNORM_SHORT_565", 0x10d4, Packing::Pixel(2)),
    ("CL_UNORM_SHORT_555", 0x10d5, Packing::Pixel(2)),
    ("CL_UNORM_INT_101010", 0x10d6, Packing::Pixel(4)),
    ("CL_SIGNED_INT8", 0x10d7, Packing::Channel(1)),
    ("CL_SIGNED_INT16", 0x10d8, Packing::Channel(2)),
    ("CL_SIGNED_INT32", 0x10d9, Packing::Channel(4)),
    ("CL_UNSIGNED_INT8", 0x10da, Packing::Channel(1)),
    ("CL_UNSIGNED_INT16", 0x10db, Packing::Channel(2)),
    ("CL_UNSIGNED_INT32", 0x10dc, Packing::Channel(4)),
    ("CL_HALF_FLOAT", 0x10dd, Packing::Channel(2)),
    ("CL_FLOAT", 0x10de, Packing::Channel(4)),
    ("CL_UNORM_INT24", 0x10df, Packing::Pixel(4)),
    ("CL_UNORM_INT_101010_2", 0x10e0, Packing::Pixel(4)),
];

/// Absent for a vendor's own format.
pub fn pixel_bytes(channel_order: u32, channel_type: u32) -> Option<u64> {
    let (.., channels) = CHANNEL_ORDERS.iter().find(|row| row.1 == channel_order)?;
    let (.., packing) = CHANNEL_TYPES.iter().find(|row| row.1 == channel_type)?;
    Some(match packing {
        Packing::Channel(bytes) => bytes * channels,
        Packing::Pixel(bytes) => *bytes,
    })
}

impl ImageKind {
    /// As in `KINDS`.
    pub(super) fn short_name(self) -> &'static str {
        let row = KINDS.iter().find(|(_, kind)| *kind == self);
        row.expect("every kind has a row").0
    }
}
