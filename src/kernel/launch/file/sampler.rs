//! A sampler in a launch file, as OpenCL C writes one: `"CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR"`.

use anyhow::Result;

use super::node::Node;
use crate::text::joined;

const COORDINATES: u32 = 0x01;
const ADDRESSING: u32 = 0x0e;
const FILTER: u32 = 0x30;
const NEAREST: u32 = 0x10;

/// Each with the bits that it decides, and their value.
const CONSTANTS: [(&str, u32, u32); 9] = [
    ("CLK_NORMALIZED_COORDS_FALSE", COORDINATES, 0),
    ("CLK_NORMALIZED_COORDS_TRUE", COORDINATES, 1),
    ("CLK_ADDRESS_NONE", ADDRESSING, 0),
    ("CLK_ADDRESS_CLAMP_TO_EDGE", ADDRESSING, 2),
    ("CLK_ADDRESS_CLAMP", ADDRESSING, 4),
    ("CLK_ADDRESS_REPEAT", ADDRESSING, 6),
    ("CLK_ADDRESS_MIRRORED_REPEAT", ADDRESSING, 8),
    ("CLK_FILTER_NEAREST", FILTER, NEAREST),
    ("CLK_FILTER_LINEAR", FILTER, 0x20),
];

pub fn read(node: &Node) -> Result<u32> {
    let (mut bits, mut decided) = (0, 0);
    for word in node.text()?.split('|').map(str::trim) {
        let Some((_, field, value)) = CONSTANTS.iter().find(|(name, ..)| *name == word) else {
            let names = joined(CONSTANTS.map(|(name, ..)| name), ", ");
            return Err(node.expected(format!("constants joined by `|`, of {names}")));
        };
        let refusal = format!("{word} decides what an earlier constant has decided");
        node.require(decided & field == 0, refusal)?;
        decided |= field;
        bits |= value;
    }
    if decided & FILTER == 0 {
        bits |= NEAREST;
    }
    Ok(bits)
}

pub fn write(bits: u32) -> String {
    let chosen = (CONSTANTS.iter()).filter(|(_, field, value)| bits & field == *value);
    joined(chosen.map(|(name, ..)| name), " | ")
}
