//! The formats of images: Khronos's names for them, and the size of a pixel.

use super::constants::*;

/// A `cl_image_format` as it lies in memory: a channel order, and then a channel type.
pub type ImageFormat = [u32; 2];

/// One of Khronos's channel orders or channel types.
pub struct Constant<Size> {
    pub name: &'static str,
    pub number: u32,
    /// Its part in the size of a pixel.
    size: Size,
}

const fn row<Size>(name: &'static str, number: u32, size: Size) -> Constant<Size> {
    Constant { name, number, size }
}

/// Each `cl_channel_order`, with the number of channels that it stores.
pub const CHANNEL_ORDERS: [Constant<u64>; 20] = [
    row("CL_R", 0x10b0, 1),
    row("CL_A", 0x10b1, 1),
    row("CL_RG", 0x10b2, 2),
    row("CL_RA", 0x10b3, 2),
    row("CL_RGB", 0x10b4, 3),
    row("CL_RGBA", 0x10b5, 4),
    row("CL_BGRA", 0x10b6, 4),
    row("CL_ARGB", 0x10b7, 4),
    row("CL_INTENSITY", 0x10b8, 1),
    row("CL_LUMINANCE", 0x10b9, 1),
    row("CL_Rx", 0x10ba, 2),
    row("CL_RGx", 0x10bb, 3),
    row("CL_RGBx", 0x10bc, 4),
    row("CL_DEPTH", 0x10bd, 1),
    row("CL_DEPTH_STENCIL", 0x10be, 2),
    row("CL_sRGB", 0x10bf, 3),
    row("CL_sRGBx", 0x10c0, 4),
    row("CL_sRGBA", 0x10c1, 4),
    row("CL_sBGRA", 0x10c2, 4),
    row("CL_ABGR", 0x10c3, 4),
];

/// The bytes that a channel type takes.
#[derive(Clone, Copy)]
pub enum Packing {
    Channel(u64),
    Pixel(u64),
}

/// Each `cl_channel_type`.
pub const CHANNEL_TYPES: [Constant<Packing>; 17] = [
    row("CL_SNORM_INT8", 0x10d0, Packing::Channel(1)),
    row("CL_SNORM_INT16", 0x10d1, Packing::Channel(2)),
    row("CL_UNORM_INT8", 0x10d2, Packing::Channel(1)),
    row("CL_UNORM_INT16", 0x10d3, Packing::Channel(2)),
    row("CL_UNORM_SHORT_565", 0x10d4, Packing::Pixel(2)),
    row("CL_UNORM_SHORT_555", 0x10d5, Packing::Pixel(2)),
    row("CL_UNORM_INT_101010", 0x10d6, Packing::Pixel(4)),
    row("CL_SIGNED_INT8", 0x10d7, Packing::Channel(1)),
    row("CL_SIGNED_INT16", 0x10d8, Packing::Channel(2)),
    row("CL_SIGNED_INT32", 0x10d9, Packing::Channel(4)),
    row("CL_UNSIGNED_INT8", 0x10da, Packing::Channel(1)),
    row("CL_UNSIGNED_INT16", 0x10db, Packing::Channel(2)),
    row("CL_UNSIGNED_INT32", 0x10dc, Packing::Channel(4)),
    row("CL_HALF_FLOAT", 0x10dd, Packing::Channel(2)),
    row("CL_FLOAT", 0x10de, Packing::Channel(4)),
    row("CL_UNORM_INT24", 0x10df, Packing::Pixel(4)),
    row("CL_UNORM_INT_101010_2", 0x10e0, Packing::Pixel(4)),
];

/// Absent for a vendor's own format.
pub fn bytes_per_pixel([channel_order, channel_type]: ImageFormat) -> Option<usize> {
    let channels = numbered(&CHANNEL_ORDERS, channel_order)?.size;
    Some(match numbered(&CHANNEL_TYPES, channel_type)?.size {
        Packing::Channel(bytes) => bytes * channels,
        Packing::Pixel(bytes) => bytes,
    } as usize)
}

/// `CL_RGBA CL_FLOAT`. A number that Khronos has not named is in hex.
pub fn name([channel_order, channel_type]: ImageFormat) -> String {
    format!("{} {}", order_name(channel_order), type_name(channel_type))
}

pub fn order_name(channel_order: u32) -> String {
    name_in(&CHANNEL_ORDERS, channel_order)
}

pub fn type_name(channel_type: u32) -> String {
    name_in(&CHANNEL_TYPES, channel_type)
}

/// Reads what `order_name` wrote.
pub fn order_named(name: &str) -> Option<u32> {
    number_in(&CHANNEL_ORDERS, name)
}

/// Reads what `type_name` wrote.
pub fn type_named(name: &str) -> Option<u32> {
    number_in(&CHANNEL_TYPES, name)
}

/// `None` for a vendor's own number.
pub fn numbered<T>(table: &[Constant<T>], number: u32) -> Option<&Constant<T>> {
    table.iter().find(|row| row.number == number)
}

fn name_in<T>(table: &[Constant<T>], number: u32) -> String {
    match numbered(table, number) {
        Some(row) => row.name.into(),
        None => format!("{number:#x}"),
    }
}

fn number_in<T>(table: &[Constant<T>], name: &str) -> Option<u32> {
    match name.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => Some(table.iter().find(|row| row.name == name)?.number),
    }
}

/// The one flag that decides which formats an image with these `cl_mem_flags` may have.
pub fn access_in(mem_flags: u64) -> u64 {
    [
        CL_MEM_KERNEL_READ_AND_WRITE,
        CL_MEM_READ_ONLY,
        CL_MEM_WRITE_ONLY,
    ]
    .into_iter()
    .find(|access| mem_flags & access != 0)
    .unwrap_or(CL_MEM_READ_WRITE)
}
