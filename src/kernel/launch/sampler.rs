//! OpenCL C's constants for samplers. A sampler has one from each of three fields of bits.

pub const COORDINATES: u32 = 0x01;
pub const CLK_NORMALIZED_COORDS_FALSE: u32 = 0x00;
pub const CLK_NORMALIZED_COORDS_TRUE: u32 = 0x01;

pub const ADDRESSING: u32 = 0x0e;
pub const CLK_ADDRESS_NONE: u32 = 0x00;
pub const CLK_ADDRESS_CLAMP_TO_EDGE: u32 = 0x02;
pub const CLK_ADDRESS_CLAMP: u32 = 0x04;
pub const CLK_ADDRESS_REPEAT: u32 = 0x06;
pub const CLK_ADDRESS_MIRRORED_REPEAT: u32 = 0x08;

pub const FILTER: u32 = 0x30;
pub const CLK_FILTER_NEAREST: u32 = 0x10;
pub const CLK_FILTER_LINEAR: u32 = 0x20;
